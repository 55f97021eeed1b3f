"""The health check."""

from synapses.operations.base.operation import Operation, Topic
from synapses.project import Project
from synapses_graph.context.reply import Reply


class Doctor(Operation):
    """Check the index, watcher, hook, agents, model and sandbox, and say how to fix each."""

    command, topic = "doctor", Topic.SETUP
    examples = ("",)
    success_field = "passed"

    def run(self, project: Project) -> Reply:
        from synapses.health.doctor import run_health_checks

        return run_health_checks(project)
