"""Celery, RQ, Dramatiq, Huey and Django's tasks: a call that queues a task leads to the task's function."""

from synapses_graph.frameworks.python._decorators import CalledBy
from synapses_graph.frameworks.python.dotted_paths import resolve_path
from synapses_graph.languages.python.framework_names import Handed
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.values import function_values
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, UsesRow
from synapses_graph.wiring.written_names import NameUse, edges_to

_TASKS = "task"
_HUEY = "huey.{contrib.djhuey,{,Redis,Sqlite,Memory,File,PriorityRedis}Huey()}"
_HUEY_TASKS = "{task,periodic_task,db_task,db_periodic_task,on_commit_task,context_task}"
_HUEY_HOOKS = "{on_startup,on_shutdown,signal,pre_execute,post_execute}"


def _provide_name(call: Call, task: Definition) -> None:
    if name := call.known_text("name|actor_name"):
        call.emit(ProvidesRow(_TASKS, name, task.key))


def _call_task(use: NameUse) -> None:
    """A plain function has no method such as `delay`, so one that is given it has been made a task."""
    use.emit(*edges_to(tuple(function_values(use.subject())), Confidence.EXACT, EdgeKind.CALLS))


def _call_queued(use: NameUse) -> None:
    use.emit(*edges_to(tuple(function_values(use.subject())), Confidence.LIKELY, EdgeKind.CALLS))


def _call_by_name(use: NameUse) -> None:
    """A task's name is its dotted path, unless its decorator gives it another."""
    steps, is_whole = resolve_path(use) if use.text[0].isalpha() else ([], False)
    edges = list(edges_to(steps[-1], Confidence.EXACT, EdgeKind.CALLS)) if is_whole else []
    use.emit(*edges, *([] if edges else [UsesRow(_TASKS, use.text)]))


FRAMEWORK = Framework(
    name="Task queues",
    rules=[
        CalledBy("celery.{shared_task,task,app.shared_task,Celery().task,current_app.task}", "Celery", _provide_name),
        CalledBy("{rq.decorators,django_rq,django_rq.decorators}.job", "RQ"),
        CalledBy("dramatiq.actor", "Dramatiq", _provide_name),
        CalledBy(f"{_HUEY}.{_HUEY_TASKS}", "Huey"),
        CalledBy(f"{_HUEY}.{_HUEY_HOOKS}", "Huey"),
        CalledBy("{django.tasks,django_tasks}.task", "Django's task backend"),
        # The application object often comes from a factory, and `job` from `functools.partial`.
        CalledBy("*.{task,periodic_task,actor,scheduled_job}", "a task queue", _provide_name),
        CalledBy("**.job", "a task queue"),
    ],
    name_readers={Handed.TASK_METHOD: _call_task, Handed.QUEUED: _call_queued, Handed.TASK_NAME: _call_by_name},
)
