"""Find the imports that a file gets implicitly from `global using`, from its project file or from a C++ header."""

from synapses_graph.languages.facts import SHARED_IMPORTS_PREFIX
from synapses_graph.languages.language import Module
from synapses_graph.languages.paths import folder_of
from synapses_graph.resolve.members import MemberLookup
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.outline_loader import LoadedFile, OutlineLoader
from synapses_graph.resolve.packages import PackageLookup, declarations_under_key
from synapses_graph.resolve.values import GlobalUsingAlias, Namespace, ValueSet, Variable, union


class GlobalImports:
    def __init__(
        self, loader: OutlineLoader, memo: ResolverCache, packages: PackageLookup, members: MemberLookup
    ) -> None:
        self._loader = loader
        self._memo = memo
        self._packages = packages
        self._members = members

    def scopes_imported_into(self, file: LoadedFile, key: str) -> ValueSet:
        """Return the search path that implicit imports give a file, with the aliases first."""
        if file.language.has_includes:
            return self._memo.cached((SHARED_IMPORTS_PREFIX, file, key), lambda: self._from_headers(file, key), ())
        return self._memo.cached((SHARED_IMPORTS_PREFIX, file), lambda: self._from_project(file), ())

    def _from_headers(self, file: LoadedFile, key: str) -> ValueSet:
        headers = [header for header in self._packages.linkage.included_files(file) if key in header.outline.published]
        headers.sort(key=lambda header: header.path)
        usings = [using for header in headers for using in declarations_under_key(header, key)]
        return tuple(dict.fromkeys(target for using in usings for target in self._members.result_of(Variable(using))))

    def _from_project(self, file: LoadedFile) -> ValueSet:
        language, project = file.language, self._packages.project_of(file)
        imports = [
            (entity.declaration.name, self._members.result_of(Variable(entity)))
            for entity in self._packages.declarations_for_key(language, SHARED_IMPORTS_PREFIX)
            if self._applies_to_file(entity.file, file)
        ]
        if project is not None:
            key = (SHARED_IMPORTS_PREFIX, language, project)
            configured: list[tuple[str, str]]
            configured = self._memo.cached(key, lambda: language.global_imports(project, self._loader), [])
            imports += [(alias, self._resolve_dotted_name(name, file)) for alias, name in configured]
        aliases = [GlobalUsingAlias(alias, target) for alias, target in imports if alias]
        return (*aliases, *(target for alias, targets in imports if not alias for target in targets))

    def _applies_to_file(self, source: LoadedFile, file: LoadedFile) -> bool:
        """Without a project file, a `global using` applies to its file's folder and the folders below it."""
        project = self._packages.project_of(source)
        if project is None:
            return file.path.startswith(folder_of(source.path).removesuffix("Properties/"))
        return project == self._packages.project_of(file)

    def _resolve_dotted_name(self, dotted_name: str, file: LoadedFile) -> ValueSet:
        values: ValueSet = (Namespace(Module((), package="")),)
        for name in dotted_name.split("."):
            values = union([self._members.lookup_declared(value, name, file) for value in values])
        return values
