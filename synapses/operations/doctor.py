"""The health check."""

from synapses import Project, Reply
from synapses.operations.base import HelpTopic, Operation


class Doctor(Operation):
    """Check the index, watcher, hook, agents, model and sandbox, and say how to fix each."""

    command, topic = "doctor", HelpTopic.SETUP
    examples = ("",)
    success_field = "passed"

    def run(self, project: Project) -> Reply:
        from synapses.health.doctor import run_health_checks

        return run_health_checks(project)
