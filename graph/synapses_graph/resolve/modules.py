"""Look up a name in a module, in its re-exports and wildcard imports, or in the language's library stub."""

from collections.abc import Callable

from msgspec.structs import replace

from synapses_graph.languages import language_named
from synapses_graph.languages.language import ExternalModule, Language, Module
from synapses_graph.languages.paths import folder_of
from synapses_graph.resolve.dependency_types import DependencyTypesByFamily
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile, OutlineLoader, standard_library_stub
from synapses_graph.resolve.values import OPAQUE, ExternalValue, Namespace, ValueSet, as_inferred

RowEvaluator = Callable[[LoadedFile, int], ValueSet]  # It evaluates one row of a file's outline.


class ModuleLookup:
    def __init__(
        self, loader: OutlineLoader, memo: ResolverCache, referents_of: RowEvaluator, types_of: DependencyTypesByFamily
    ) -> None:
        self._types_of = types_of
        self._loader = loader
        self._memo = memo
        self._referents_of = referents_of

    def resolve_import(self, importer: LoadedFile, specifier: str) -> ValueSet:
        key = (importer.language, folder_of(importer.path), specifier)
        return self._memo.cached(key, lambda: self._find_module(*key), ())

    def _find_module(self, language: Language, folder: str, specifier: str) -> ValueSet:
        module = language.find_module(specifier, folder, self._loader)
        if isinstance(module, ExternalModule):
            return (ExternalValue(specifier, module.has_stub, type_level=1),)
        return () if module is None else (Namespace(module, inferred=module.is_guess),)

    def module_entities(self, module: Module) -> list[DeclarationRef]:
        return [file.entity(module.ordinal) for path in module.paths if (file := self._loader.load_file(path))]

    def lookup_in_module(self, language: Language, module: Module, name: str) -> ValueSet:
        return self._memo.cached((module, name), lambda: self._find_in_module(language, module, name), ())

    def _find_in_module(self, language: Language, module: Module, name: str) -> ValueSet:
        containers = self.module_entities(module)
        for container in containers:
            if values := self._own_member(container, name):
                return values
        # Try a submodule before wildcard imports, which could re-export a sibling's import of that same submodule.
        if submodule := language.find_submodule(module, name, self._loader):
            shadowing = (self._defined_via_wildcard(container, name) for container in containers)
            return next(filter(None, shadowing), (Namespace(submodule),))
        for container in containers:
            if values := self._via_wildcards(container, name):
                return values
        return OPAQUE if any(container.member_row(name) is not None for container in containers) else ()

    def lookup_free_name(self, file: LoadedFile, name: str) -> ValueSet:
        """Resolve a name that no scope of the file binds."""
        language, top_level = file.language, file.entity(0)
        if file.access_paths and (own := self._own_member(top_level, name)):
            return own
        if language.is_statically_typed:
            values = self.lookup_in_library(language, name)
            return self.with_stubs(language, values)
        wildcards = top_level.declaration.wildcards if language.imports_wildcards else ()
        key = (file, name)
        values = self._memo.cached(key, lambda: self._via_wildcards(top_level, name), ()) if wildcards else ()
        if values:
            return values
        if language.is_builtin(name) or file.file_id is None:
            return self.lookup_in_library(language, name)
        imports_external = any(isinstance(v, ExternalValue) for row in wildcards for v in self._referents_of(file, row))
        return (ExternalValue(name, type_level=1),) if imports_external else ()

    def lookup_in_file(self, file: LoadedFile, name: str) -> ValueSet:
        """Resolve a name at the top level of a file, or of the files that it imports with a wildcard."""
        return self._own_member(file.entity(0), name) or self._via_wildcards(file.entity(0), name)

    def lookup_in_library(self, language: Language, name: str) -> ValueSet:
        library = standard_library_stub(language)
        values = self._own_member(library.entity(0), name) if library else ()
        if (
            not values
            and language.host_language
            and (host := standard_library_stub(language_named(language.host_language)))
        ):
            values = self._own_member(host.entity(0), name)
        return values or (ExternalValue(name, language.is_stdlib_namespace(name), type_level=1),)

    def with_stubs(self, language: Language, values: ValueSet) -> ValueSet:
        """Replace an external name by its definition in a dependency's stub, if there is one."""
        if len(values) == 1 and type(external := values[0]) is ExternalValue:
            stubbed = self._types_of(language.family).stubbed_names.get(external.access_path)
            if stubbed is not None:
                return self._own_member(stubbed[0]().entity(0), stubbed[1]) or values
        return values

    def lookup_in_stdlib_namespace(self, language: Language, name: str) -> ValueSet:
        """Resolve a member of a standard library namespace. The member may itself be such a namespace."""
        values = self.lookup_in_library(language, name)
        is_namespace = language.is_statically_typed and language.could_be_namespace(name)
        first = values[0]
        return (replace(first, in_library_stub=True),) if is_namespace and type(first) is ExternalValue else values

    def _own_member(self, container: DeclarationRef, name: str) -> ValueSet:
        row = container.member_row(name)
        return self._referents_of(container.file, row) if row else ()

    def _via_wildcards(self, container: DeclarationRef, name: str) -> ValueSet:
        source, is_guess = self._find_wildcard_source(container, name)
        values = (self._own_member(source, name) or OPAQUE) if source else ()
        return as_inferred(values) if is_guess else values

    def _defined_via_wildcard(self, container: DeclarationRef, name: str) -> ValueSet:
        source, _ = self._find_wildcard_source(container, name)
        if source and any(d.name == name and d.parent == source.ordinal for d in source.file.outline.declarations):
            return self._own_member(source, name)
        return ()

    def _find_wildcard_source(self, start: DeclarationRef, name: str) -> tuple[DeclarationRef | None, bool]:
        """Search without recursion, because wildcard imports often form cycles. The last import wins."""
        pending, seen = list(self.wildcard_modules(start)), {start}
        while pending:
            container, is_guess = pending.pop()
            if container not in seen and container.file.language.is_wildcard_imported(name, container.file.outline):
                seen.add(container)
                if container.member_row(name) is not None:
                    return container, is_guess
                pending += [(inner, is_guess or guessed) for inner, guessed in self.wildcard_modules(container)]
        return None, False

    def wildcard_modules(self, container: DeclarationRef) -> list[tuple[DeclarationRef, bool]]:
        """Return the modules that a module imports with a wildcard, and whether each is a guess."""
        rows = container.declaration.wildcards

        def find_modules() -> list[tuple[DeclarationRef, bool]]:
            values = [value for row in rows for value in self._referents_of(container.file, row)]
            return [(e, v.inferred) for v in values if isinstance(v, Namespace) for e in self.module_entities(v.module)]

        return self._memo.cached((container,), find_modules, []) if rows else []
