"""The strings that name the project's code by its dotted path: in settings, in `mock.patch` and in entry points."""

from synapses_graph.languages.python.framework_names import Handed
from synapses_graph.model import Confidence, EdgeKind, SymbolKind
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.values import Member, Namespace, TypeOrInstance, ValueSet, union
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse, edges_to


def resolve_path(use: NameUse) -> tuple[list[ValueSet], bool]:
    """Return what each name on a path refers to, as far as that is the project's, and whether all of them do."""
    first, *names = use.text.replace(":", ".").split(".")
    members, steps = use.resolver.members, [use.resolver.modules.resolve_import(use.file, first)]
    for name in names:
        if not _is_own(steps[-1]):
            break
        steps.append(union([members.lookup(v, name, use.file) for v in members.variables_to_values(steps[-1])]))
    own = [values for values in steps if _is_own(values)]
    return own, len(own) == len(names) + 1


def _is_own(values: ValueSet) -> bool:
    return any(
        isinstance(value, Namespace) or (isinstance(value, Member | TypeOrInstance) and not value.entity.is_library)
        for value in values
    )


def _modules(use: NameUse, values: ValueSet) -> list[LoadedFile]:
    modules = (value.module for value in values if isinstance(value, Namespace) and not value.ambiguous)
    return [entity.file for module in modules for entity in use.resolver.modules.module_entities(module)]


def _read_path(use: NameUse) -> None:
    steps, is_whole = resolve_path(use)
    if is_whole:
        for values in steps:
            use.use_all(values)
        for module in _modules(use, steps[-1]) if use.place != Handed.PATH_KEY else ():
            use.use(module.entity(0), kind=EdgeKind.IMPORTS)
        if use.place == Handed.APPLICATION:
            _use_configuration(use, steps[-1])


def _use_configuration(use: NameUse, application: ValueSet) -> None:
    """Django takes the one configuration class in an application's `apps` module."""
    packages = (value for value in application if isinstance(value, Namespace))
    for module in _modules(use, union([use.resolver.members.lookup(p, "apps", use.file) for p in packages])):
        declarations = enumerate(module.outline.declarations)
        classes = [n for n, d in declarations if d.kind is SymbolKind.CLASS and not d.parent and d.bases]
        if len(classes) == 1:
            use.use(module.entity(classes[0]), Confidence.LIKELY)


def _read_patched(use: NameUse) -> None:
    """A mock imports its target and does not run it. The path may leave the project, as `task.delay` does."""
    steps, is_whole = resolve_path(use)
    for values in steps:
        use.emit(*edges_to(values, Confidence.EXACT, EdgeKind.IMPORTS))
    for module in _modules(use, steps[-1]) if is_whole else ():
        use.use(module.entity(0), kind=EdgeKind.IMPORTS)


FRAMEWORK = Framework(
    name="Dotted paths",
    name_readers={
        f"{{{Handed.PATH},{Handed.PATH_KEY},{Handed.APPLICATION}}}": _read_path,
        Handed.PATCHED: _read_patched,
    },
)
