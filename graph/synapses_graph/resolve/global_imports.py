"""The imports that a file has without writing them: from `global using`, its project file, or a C++ header."""

from synapses_graph.languages.facts import SHARED_IMPORTS
from synapses_graph.languages.language import Module, folder_of
from synapses_graph.resolve.members import Members
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.packages import Packages, published_by
from synapses_graph.resolve.values import Alias, Namespace, Values, Variable, union
from synapses_graph.resolve.workspace import Unit, Workspace

_NO_IMPORTS: list[tuple[str, str]] = []


class GlobalImports:
    def __init__(self, workspace: Workspace, memo: Memo, areas: Packages, members: Members) -> None:
        self._workspace = workspace
        self._memo = memo
        self._areas = areas
        self._members = members

    def of(self, viewer: Unit, key: str) -> Values:
        """Return the places in which they let a name be sought, aliases first."""
        if viewer.language.has_includes:
            return self._memo.get((SHARED_IMPORTS, viewer, key), lambda: self._from_headers(viewer, key), ())
        return self._memo.get((SHARED_IMPORTS, viewer), lambda: self._from_project(viewer), ())

    def _from_headers(self, viewer: Unit, key: str) -> Values:
        headers = [unit for unit in self._areas.linkage.included(viewer) if key in unit.outline.published]
        usings = [
            using for header in sorted(headers, key=lambda unit: unit.path) for using in published_by(header, key)
        ]
        return tuple(dict.fromkeys(place for using in usings for place in self._members.result(Variable(using))))

    def _from_project(self, viewer: Unit) -> Values:
        language, project = viewer.language, self._areas.project_of(viewer)
        imports = [
            (entity.declaration.name, self._members.result(Variable(entity)))
            for entity in self._areas.published(language, SHARED_IMPORTS)
            if self._applies(entity.unit, viewer)
        ]
        if project is not None:
            key = (SHARED_IMPORTS, language, project)
            listed = self._memo.get(key, lambda: language.global_imports(project, self._workspace), _NO_IMPORTS)
            imports += [(alias, self._named(name, viewer)) for alias, name in listed]
        aliases = [Alias(alias, target) for alias, target in imports if alias]
        return (*aliases, *(place for alias, places in imports if not alias for place in places))

    def _applies(self, source: Unit, viewer: Unit) -> bool:
        """Without a project file, a `global using` holds in and below its file's folder."""
        project = self._areas.project_of(source)
        if project is None:
            return viewer.path.startswith(folder_of(source.path).removesuffix("Properties/"))
        return project == self._areas.project_of(viewer)

    def _named(self, dotted_name: str, viewer: Unit) -> Values:
        found: Values = (Namespace(Module((), area="")),)
        for name in dotted_name.split("."):
            found = union([self._members.declared_on(holder, name, viewer) for holder in found])
        return found
