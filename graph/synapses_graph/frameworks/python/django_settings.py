"""Django's settings: their values, the root of the URLs, and the middleware."""

from synapses_graph.frameworks.python._django_urls import entries_of, mount_rows, url_module
from synapses_graph.frameworks.python._settings import import_string, read_setting, setting
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import MiddlewareRow, RouterRow, Step
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import ListValue, Value

_ENTRY_POINTS = ("__call__", "process_request", "process_view", "process_response")


def _root_id(module_name: str) -> str:
    return f"django:{module_name}"


def _read_file(file: SourceFile) -> None:
    evaluator = file.evaluator
    for owner, values in file.assignments("ROOT_URLCONF"):
        for name in (value for value in values if isinstance(value, str)):
            entries = entries_of(evaluator, url_module(evaluator, name))
            file.emit(
                owner, RouterRow(_root_id(name), is_application=True), *mount_rows(_root_id(name), entries, Path())
            )
    for owner, values in file.assignments("MIDDLEWARE"):
        steps = [_own_middleware(evaluator, item) for item in evaluator.members.items(ListValue(tuple(values[:16])))]
        if any(steps) and isinstance(root := setting(evaluator, "ROOT_URLCONF"), str):
            file.emit(owner, MiddlewareRow(_root_id(root), tuple(dict.fromkeys(filter(None, steps)))))


def _own_middleware(evaluator: TermEvaluator, dotted: Value) -> Step | None:
    """Django's own middleware is left out, as it would fill the description of every route."""
    found = import_string(evaluator, dotted)
    if not isinstance(found, Definition):
        return None
    methods = found.methods() if found.is_class else {}
    return Step(found.name, next((methods[entry] for entry in _ENTRY_POINTS if entry in methods), found).key)


FRAMEWORK = Framework(
    name="Django settings", member_readers={"django.conf.settings": read_setting}, read_file=_read_file
)
