"""Find what files publish by key: the names of a package or namespace, and the parts of a type.

Several files may publish one name, as two programs each have a `usage`. A file means the nearest that it can see.
"""

from synapses_graph.languages.facts import Op, area_key
from synapses_graph.languages.language import Language, Module, nearness
from synapses_graph.model import CLASS_KINDS, Confidence, Kind
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.names import Names
from synapses_graph.resolve.values import Namespace, Values, as_doubtful, as_inferred, gathered, value_of
from synapses_graph.resolve.workspace import Entity, Unit, Workspace

_NO_ENTITIES: tuple[Entity, ...] = ()
_NO_UNITS: frozenset[Unit] = frozenset()


class Areas:
    def __init__(self, workspace: Workspace, memo: Memo, names: Names) -> None:
        self._workspace = workspace
        self._memo = memo
        self._names = names

    def published(self, language: Language, key: str) -> tuple[Entity, ...]:
        def find() -> tuple[Entity, ...]:
            paths = self._workspace.lookup(f"{language.family}:{key}")
            units = [unit for path in paths if path and (unit := self._workspace.unit(path))]
            return tuple(entity for unit in units for entity in published_by(unit, key))

        return self._memo.get(("published", language.family, key), find, _NO_ENTITIES)

    def member(self, viewer: Unit, area: str, name: str) -> Values:
        language, key = viewer.language, area_key(area, name)
        providers = self._workspace.lookup(f"{language.family}:{key}")
        if not providers:
            return ()
        entities = list(self.published(language, key))
        sure = Confidence.EXACT
        if language.has_includes and entities:
            entities, sure = self._visible(viewer, entities, name)
        values = [value_of(entity) for entity in _nearest(viewer, entities)]
        found = gathered(as_doubtful(values) if sure is Confidence.POSSIBLE else values)
        if not providers[0]:  # The mark of an inner area.
            found += (Namespace(Module((), area=f"{area}.{name}" if area else name)),)
        return as_inferred(found) if sure is Confidence.LIKELY else found

    def _visible(self, viewer: Unit, entities: list[Entity], name: str) -> tuple[list[Entity], Confidence]:
        """Return what the viewer's includes declare, with the definitions behind those."""
        included, language = self._included(viewer), viewer.language
        seen = [entity for entity in entities if entity.unit in included]
        linked = [e for e in entities if e.unit not in included and not e.declaration.is_internal]
        promised = {entity.declaration.kind is Kind.VARIABLE for entity in seen if entity.declaration.is_prototype}
        if seen:
            is_stand_in = language.is_builtin(name) and all(entity.declaration.is_unusual for entity in seen)
            found = seen + [entity for entity in linked if (entity.declaration.kind is Kind.VARIABLE) in promised]
            return found, Confidence.POSSIBLE if is_stand_in else Confidence.EXACT
        if language.is_builtin(name):
            return [], Confidence.EXACT
        # A header often leans on what its includer included, and the build may add includes of its own.
        in_headers = [entity for entity in entities if language.is_header(entity.unit.path)]
        found = list(dict.fromkeys(linked + in_headers))
        if len(found) == 1 and found[0].declaration.kind in CLASS_KINDS:  # It was declared forward.
            return found, Confidence.EXACT
        # With no prototype in any header of ours, one from outside may have declared it.
        includes_outside = len(self._names.wildcards(viewer.entity(0))) < len(viewer.entity(0).declaration.wildcards)
        return found, Confidence.POSSIBLE if includes_outside and not in_headers else Confidence.LIKELY

    def _included(self, unit: Unit) -> frozenset[Unit]:
        def trace() -> frozenset[Unit]:
            pending, seen = [unit.entity(0)], {unit}
            for file in pending:
                for inner, _ in self._names.wildcards(file):
                    if inner.unit not in seen:
                        seen.add(inner.unit)
                        pending.append(inner)
            return frozenset(seen)

        return self._memo.get(("included", unit), trace, _NO_UNITS)


def published_by(unit: Unit, key: str) -> list[Entity]:
    row = unit.outline.published.get(key)
    if not row:
        return []
    rows = unit.outline.expressions
    return [unit.entity(rows[symbol][2]) for symbol in (rows[row][3] if rows[row][0] == Op.ALL else (row,))]


def _nearest(viewer: Unit, entities: list[Entity]) -> list[Entity]:
    """Of those that cannot be told apart by a call, keep the nearest. Product code never means a test's stand-in."""
    if len(entities) < 2:
        return entities
    language = viewer.language
    from_test = language.is_test(viewer.path)

    def rank(entity: Entity) -> tuple[bool, int]:
        if entity.declaration.is_partial:
            return True, -len(entity.unit.path)
        return from_test or not language.is_test(entity.unit.path), nearness(viewer.path, entity.unit.path)

    def slot(entity: Entity) -> object:
        declaration = entity.declaration
        signature = declaration.signature if language.has_overloads else ()
        return declaration.kind, declaration.is_prototype, signature, len(declaration.type_parameters)

    best: dict[object, tuple[bool, int]] = {}
    for entity in entities:
        best[slot(entity)] = max(rank(entity), best.get(slot(entity), rank(entity)))
    return [entity for entity in entities if rank(entity) == best[slot(entity)]]
