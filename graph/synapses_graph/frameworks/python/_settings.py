"""Read the constants of a project's settings modules, which frameworks load by a name that is given at run time."""

from collections.abc import Iterator

from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.python.settings import is_base_settings, setting_key
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.strings import has_hole, is_blank
from synapses_graph.wiring.values import ListValue, Object, Record, Value


def setting(evaluator: TermEvaluator, name: str) -> Value:
    """Return a setting's value in the nearest settings that know it. The base settings win over an environment's."""
    known = (v for v in _values(evaluator, name) if isinstance(v, str | ListValue | Record))
    return next((value for value in known if not (isinstance(value, str) and is_blank(value))), None)


def read_setting(evaluator: TermEvaluator, _: Object, name: str) -> Value:
    return setting(evaluator, name) if name.isupper() else None


def import_string(evaluator: TermEvaluator, dotted: Value) -> Value:
    """Return what a dotted name such as `shop.middleware.Timing` refers to."""
    if not isinstance(dotted, str) or has_hole(dotted) or not all(dotted.rpartition(".")):
        return None
    module, _, name = dotted.rpartition(".")
    return evaluator.members.of(evaluator.imported(module), name)


def _values(evaluator: TermEvaluator, name: str) -> Iterator[Value]:
    loader, reader = evaluator.resolver.loader, evaluator.file

    def rank(entry: str) -> tuple[bool, int, bool, int]:
        path, _, class_name = entry.rpartition("::")
        is_for_tests = reader.language.is_test(path) or "test" in f"{path.rpartition('/')[2]} {class_name}".lower()
        project = path.rpartition("/")[0].rpartition("/")[0] + "/"
        return is_for_tests, -path_proximity(project, reader.path), not is_base_settings(path, class_name), len(entry)

    for entry in sorted(loader.lookup(setting_key(name)), key=rank):
        path, _, class_name = entry.rpartition("::")
        if (file := loader.load_file(path)) is not None:
            module = evaluator.definition_of(file.entity(0))
            yield evaluator.members.of(module.member(class_name) if class_name else module, name)
