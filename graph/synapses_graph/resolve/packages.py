"""Find what files publish by key: the names of a package or namespace, and the parts of a type.

Several files may publish one name, as two programs each have a `usage`. A file means the nearest that it can see.
"""

from synapses_graph.languages.facts import WEAK, Op, area_key
from synapses_graph.languages.language import Language, Module, folder_of, nearness
from synapses_graph.model import Confidence
from synapses_graph.resolve.linkage import Linkage
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.names import Names
from synapses_graph.resolve.values import Namespace, Values, as_doubtful, as_inferred, gathered, value_of
from synapses_graph.resolve.workspace import Entity, Unit, Workspace

_NO_ENTITIES: tuple[Entity, ...] = ()
_NO_PROJECTS: frozenset[str] = frozenset()


class Packages:
    def __init__(self, workspace: Workspace, memo: Memo, names: Names) -> None:
        self._workspace = workspace
        self._memo = memo
        self.linkage = Linkage(workspace, memo, names, self.published)

    def published(self, language: Language, key: str) -> tuple[Entity, ...]:
        def find() -> tuple[Entity, ...]:
            paths = self._workspace.lookup(f"{language.family}:{key}")
            units = [unit for path in paths if path and (unit := self._workspace.unit(path))]
            return tuple(entity for unit in units for entity in published_by(unit, key))

        return self._memo.get(("published", language.family, key), find, _NO_ENTITIES)

    def member(self, viewer: Unit, area: str, name: str) -> Values:
        language, key = viewer.language, area_key(area, name)
        providers = self._workspace.lookup(f"{language.family}:{key}")
        if language.has_includes:
            entities, sure = self.linkage.visible(viewer, area, name)
        else:
            entities, sure = list(self.published(language, key)) if providers else [], Confidence.EXACT
        if not (providers or entities):
            return ()
        entities = self._in_reach(viewer, entities) if len(entities) > 1 else entities
        values = [value_of(entity) for entity in _nearest(viewer, entities)]
        found = gathered(as_doubtful(values) if sure is Confidence.POSSIBLE else values)
        if providers and not providers[0]:  # The mark of an inner area.
            found += (Namespace(Module((), area=f"{area}.{name}" if area else name)),)
        return as_inferred(found) if sure is Confidence.LIKELY else found

    def project_of(self, unit: Unit) -> str | None:
        language, folder = unit.language, folder_of(unit.path)
        return self._memo.get(("project", language, folder), lambda: language.project_of(folder, self._workspace), None)

    def _in_reach(self, viewer: Unit, entities: list[Entity]) -> list[Entity]:
        """Of namesakes, prefer those of the viewer's project, and then those of the projects that it refers to."""
        own, language = self.project_of(viewer), viewer.language
        if own is None:
            return entities
        referenced = self._memo.get(
            ("references", language, own), lambda: language.referenced_projects(own, self._workspace), _NO_PROJECTS
        )
        projects = {entity: self.project_of(entity.unit) for entity in entities}
        # Types with different numbers of type parameters do not hide each other.
        ours = {len(entity.declaration.type_parameters) for entity in entities if projects[entity] == own}
        return [
            entity
            for entity, project in projects.items()
            if project in (own, None) or (project in referenced and len(entity.declaration.type_parameters) not in ours)
        ] or entities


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
        is_weak = WEAK in declaration.specifiers
        return declaration.kind, declaration.is_prototype, is_weak, signature, len(declaration.type_parameters)

    best: dict[object, tuple[bool, int]] = {}
    for entity in entities:
        best[slot(entity)] = max(rank(entity), best.get(slot(entity), rank(entity)))
    return [entity for entity in entities if rank(entity) == best[slot(entity)]]
