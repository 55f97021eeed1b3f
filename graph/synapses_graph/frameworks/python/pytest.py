"""pytest: which fixture a name means, and the functions that pytest calls.

`languages/python/fixtures.py` finds the fixtures and their uses.
"""

from collections.abc import Iterator, Sequence

from synapses_graph.languages.paths import folder_and_ancestors, folder_of, path_proximity
from synapses_graph.languages.python.fixtures import (
    AUTOUSE,
    AUTOUSE_PLACE,
    OUTER_FIXTURES,
    VISIBLE_FIXTURES,
    fixture_key,
)
from synapses_graph.model import Confidence, SymbolKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.packages import declarations_under_key
from synapses_graph.resolve.values import (
    OPAQUE,
    FunctionValue,
    Member,
    TypeOrInstance,
    ValueSet,
    Variable,
    as_inferred,
    entity_value,
    has_known_value,
    union,
)
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import EntryPointRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.written_names import NameUse

_GENERATORS = frozenset({"Iterator", "Iterable", "Generator", "AsyncIterator", "AsyncIterable", "AsyncGenerator"})


def _scopes(resolver: Resolver, place: DeclarationRef) -> Iterator[DeclarationRef]:
    """Yield the classes around a place, then its module, and then each `conftest.py` from its folder upwards."""
    while place.ordinal:
        yield (place := place.parent)
    for folder in folder_and_ancestors(folder_of(place.file.path)):
        if (conftest := resolver.loader.load_file(f"{folder}conftest.py")) and conftest is not place.file:
            yield conftest.entity(0)


def _has_fixture(resolver: Resolver, scope: DeclarationRef, fixture: DeclarationRef) -> bool:
    """A scope has the fixtures that it defines, inherits or imports."""
    members = resolver.members.lookup(entity_value(scope), fixture.declaration.name, scope.file)
    return any(isinstance(member, Member) and member.entity is fixture for member in members)


def _in_plugins(fixtures: Sequence[DeclarationRef], file: LoadedFile) -> list[DeclarationRef]:
    """A fixture that is in neither a test module nor a `conftest.py` is there to be loaded as a plugin."""
    names = {fixture: fixture.file.path.rpartition("/")[2] for fixture in fixtures if not fixture.declaration.parent}
    own = ("conftest.py", "tests.py", "_test.py", "_tests.py")
    plugins = [f for f, name in names.items() if not name.startswith("test_") and not name.endswith(own)]
    nearest = max((path_proximity(fixture.file.path, file.path) for fixture in plugins), default=0)
    return [fixture for fixture in plugins if path_proximity(fixture.file.path, file.path) == nearest]


def _fixture_named(resolver: Resolver, visible: TypeOrInstance, name: str) -> ValueSet:
    place = visible.entity
    if place.declaration.name not in (VISIBLE_FIXTURES, OUTER_FIXTURES):
        return ()
    fixtures = resolver.packages.declarations_for_key(place.file.language, fixture_key(name))
    if place.declaration.name == OUTER_FIXTURES:
        fixtures = tuple(fixture for fixture in fixtures if fixture.parent is not place.parent)
    scopes = _scopes(resolver, place) if fixtures else ()
    found = next((f for scope in scopes for f in fixtures if _has_fixture(resolver, scope, f)), None)
    plugins = _in_plugins(fixtures, place.file) if found is None else []
    declared = visible.type_arguments[0] if visible.type_arguments else ()
    if (fixture := found or (plugins[0] if len(plugins) == 1 else None)) is None:
        return declared or OPAQUE
    values = declared if has_known_value(declared) else _provided_by(resolver, fixture)
    return (Variable(fixture, generated_values=values, inferred=found is None),)


def _provided_by(resolver: Resolver, fixture: DeclarationRef) -> ValueSet:
    """A fixture that is a generator provides what it yields."""
    provided = []
    for result in resolver.members.result_of(FunctionValue(fixture)):
        is_generator = isinstance(result, TypeOrInstance) and any(map(result.is_builtin, _GENERATORS))
        values = union(result.type_arguments[:1]) if is_generator and isinstance(result, TypeOrInstance) else (result,)
        provided.append(as_inferred(values) if result.inferred else values)
    return union(provided)


def _use_automatic_fixtures(use: NameUse) -> None:
    fixtures = use.resolver.packages.declarations_for_key(use.file.language, fixture_key(AUTOUSE))
    places = [value.entity for value in use.subject() if isinstance(value, TypeOrInstance)] if fixtures else []
    by_name: dict[str, DeclarationRef] = {}
    for scope in (scope for place in places for scope in _scopes(use.resolver, place)):
        for fixture in fixtures:
            if _has_fixture(use.resolver, scope, fixture):
                by_name.setdefault(fixture.declaration.name, fixture)
    for fixture in by_name.values():
        use.use(fixture, Confidence.LIKELY)


def _mark_fixtures_and_hooks(source: SourceFile) -> None:
    file = source.evaluator.file
    published = (key for key in file.outline.published if key.startswith(fixture_key("")))
    called = {entity.symbol_key for key in published for entity in declarations_under_key(file, key)}
    if source.path.endswith(("conftest.py", "plugin.py")):
        called |= {hook.key for hook in source.definitions(SymbolKind.FUNCTION) if hook.name.startswith("pytest_")}
    if called:
        source.emit(source.module, *(EntryPointRow("pytest", key) for key in sorted(filter(None, called))))


FRAMEWORK = Framework(
    name="pytest",
    generate_member=_fixture_named,
    name_readers={AUTOUSE_PLACE: _use_automatic_fixtures},
    read_file=_mark_fixtures_and_hooks,
)
