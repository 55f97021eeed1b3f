"""Find a name in a module: its own, through re-exports and wildcard imports, or in the language's library."""

from collections.abc import Callable

from msgspec.structs import replace

from synapses_graph.languages.language import Language, Module, Outside, folder_of
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.values import NOTHING, OPAQUE, Foreign, Namespace, Values, as_inferred
from synapses_graph.resolve.workspace import Entity, Unit, Workspace, library_of

Evaluate = Callable[[Unit, int], Values]  # A row of a unit's outline.


class Names:
    def __init__(self, workspace: Workspace, memo: Memo, meaning: Evaluate) -> None:
        self._workspace = workspace
        self._memo = memo
        self._meaning = meaning

    def module(self, importer: Unit, specifier: str) -> Values:
        key = (importer.language, folder_of(importer.path), specifier)
        return self._memo.get(key, lambda: self._find_module(*key), NOTHING)

    def _find_module(self, language: Language, folder: str, specifier: str) -> Values:
        found = language.find_module(specifier, folder, self._workspace)
        if isinstance(found, Outside):
            return (Foreign(specifier, found.in_library, level=1),)
        return () if found is None else (Namespace(found, inferred=found.is_guess),)

    def holders(self, module: Module) -> list[Entity]:
        return [unit.entity(module.ordinal) for path in module.paths if (unit := self._workspace.unit(path))]

    def in_module(self, language: Language, module: Module, name: str) -> Values:
        return self._memo.get((module, name), lambda: self._find_in_module(language, module, name), ())

    def _find_in_module(self, language: Language, module: Module, name: str) -> Values:
        holders = self.holders(module)
        for holder in holders:
            if found := self._own(holder, name):
                return found
        # Before wildcards, which would pass on a sibling's import of this very submodule.
        if submodule := language.find_submodule(module, name, self._workspace):
            shadowing = next((found for holder in holders if (found := self._defined_via_wildcard(holder, name))), ())
            return shadowing or (Namespace(submodule),)
        for holder in holders:
            if found := self._through_wildcards(holder, name):
                return found
        return OPAQUE if any(holder.member_row(name) is not None for holder in holders) else ()

    def free_name(self, unit: Unit, name: str) -> Values:
        """Resolve a name that no scope of the file binds."""
        language, file = unit.language, unit.entity(0)
        if language.is_typed:
            return self.in_library(language, name)
        wildcards = file.declaration.wildcards if language.imports_wildcards else ()
        if wildcards and (found := self._memo.get((unit, name), lambda: self._through_wildcards(file, name), NOTHING)):
            return found
        if language.is_builtin(name) or unit.file_id is None:
            return self.in_library(language, name)
        imports_outside = any(isinstance(v, Foreign) for row in wildcards for v in self._meaning(unit, row))
        return (Foreign(name, level=1),) if imports_outside else ()

    def in_library(self, language: Language, name: str) -> Values:
        library = library_of(language)
        found = self._own(library.entity(0), name) if library else ()
        return found or (Foreign(name, language.is_library_root(name), level=1),)

    def under_library(self, language: Language, name: str) -> Values:
        """Resolve a member of one of the standard library's namespaces, which may be another of them."""
        found = self.in_library(language, name)
        is_namespace = language.is_typed and isinstance(found[0], Foreign) and language.could_be_namespace(name)
        return (replace(found[0], in_library=True),) if is_namespace else found

    def _own(self, holder: Entity, name: str) -> Values:
        row = holder.member_row(name)
        return self._meaning(holder.unit, row) if row else ()

    def _through_wildcards(self, holder: Entity, name: str) -> Values:
        source, is_guess = self._wildcard_source(holder, name)
        found = (self._own(source, name) or OPAQUE) if source else ()
        return as_inferred(found) if is_guess else found

    def _defined_via_wildcard(self, holder: Entity, name: str) -> Values:
        source, _ = self._wildcard_source(holder, name)
        declarations = source.unit.outline.declarations if source else ()
        defines = source is not None and any(d.name == name and d.parent == source.ordinal for d in declarations)
        return self._own(source, name) if source and defines else ()

    def _wildcard_source(self, start: Entity, name: str) -> tuple[Entity | None, bool]:
        """Search without recursion, since wildcard imports often form cycles. The last import wins."""
        pending, seen = list(self.wildcards(start)), {start}
        while pending:
            holder, is_guess = pending.pop()
            if holder not in seen and holder.unit.language.is_exported(name, holder.unit.outline):
                seen.add(holder)
                if holder.member_row(name) is not None:
                    return holder, is_guess
                pending += [(inner, is_guess or guessed) for inner, guessed in self.wildcards(holder)]
        return None, False

    def wildcards(self, holder: Entity) -> list[tuple[Entity, bool]]:
        """Return the modules whose names this one takes over, and whether each is a guess."""

        def imported() -> list[tuple[Entity, bool]]:
            values = [value for row in holder.declaration.wildcards for value in self._meaning(holder.unit, row)]
            return [(e, v.inferred) for v in values if isinstance(v, Namespace) for e in self.holders(v.module)]

        return self._memo.get((holder,), imported, []) if holder.declaration.wildcards else []
