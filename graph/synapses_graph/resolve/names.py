"""Find a name in a module: its own, through re-exports and wildcard imports, or in the language's library."""

from collections.abc import Callable

from synapses_graph.languages.language import Language, Module, Outside
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.values import NOTHING, OPAQUE, Foreign, Namespace, Values, as_inferred
from synapses_graph.resolve.workspace import Unit, Workspace, library_of

Evaluate = Callable[[Unit, int], Values]  # A row of a unit's outline.


class Names:
    def __init__(self, workspace: Workspace, memo: Memo, meaning: Evaluate) -> None:
        self._workspace = workspace
        self._memo = memo
        self._meaning = meaning

    def module(self, importer: Unit, specifier: str) -> Values:
        key = (importer.language, importer.path[: importer.path.rfind("/") + 1], specifier)
        return self._memo.get(key, lambda: self._find_module(*key), NOTHING)

    def _find_module(self, language: Language, folder: str, specifier: str) -> Values:
        found = language.find_module(specifier, folder, self._workspace)
        if isinstance(found, Outside):
            return (Foreign(specifier, found.in_library, level=1),)
        return () if found is None else (Namespace(found, inferred=found.is_guess),)

    def in_module(self, language: Language, module: Module, name: str) -> Values:
        return self._memo.get((module, name), lambda: self._find_in_module(language, module, name), ())

    def _find_in_module(self, language: Language, module: Module, name: str) -> Values:
        units = [unit for path in module.paths if (unit := self._workspace.unit(path))]
        for unit in units:
            if found := self._own(unit, name):
                return found
        # Before wildcards, which would pass on a sibling's import of this very submodule.
        if submodule := language.find_submodule(module, name, self._workspace):
            shadowing = next((found for unit in units if (found := self._defined_via_wildcard(unit, name))), ())
            return shadowing or (Namespace(submodule),)
        for unit in units:
            if found := self._through_wildcards(unit, name):
                return found
        return OPAQUE if any(unit.entity(0).member_row(name) is not None for unit in units) else ()

    def free_name(self, unit: Unit, name: str) -> Values:
        """Resolve a name that no scope of the file binds."""
        language = unit.language
        if unit.outline.wildcards and (
            found := self._memo.get((unit, name), lambda: self._through_wildcards(unit, name), NOTHING)
        ):
            return found
        if language.is_builtin(name):
            return self.in_library(language, name)
        imports_outside = any(
            isinstance(v, Foreign) for row in unit.outline.wildcards for v in self._meaning(unit, row)
        )
        return (Foreign(name, level=1),) if imports_outside else ()

    def in_library(self, language: Language, name: str) -> Values:
        return self._own(library_of(language), name) or (Foreign(name, level=1),)

    def _own(self, unit: Unit, name: str) -> Values:
        row = unit.entity(0).member_row(name)
        return self._meaning(unit, row) if row else ()

    def _through_wildcards(self, unit: Unit, name: str) -> Values:
        source, is_guess = self._wildcard_source(unit, name)
        found = (self._own(source, name) or OPAQUE) if source else ()
        return as_inferred(found) if is_guess else found

    def _defined_via_wildcard(self, unit: Unit, name: str) -> Values:
        source, _ = self._wildcard_source(unit, name)
        defines = source is not None and any(d.name == name and d.parent == 0 for d in source.outline.declarations)
        return self._own(source, name) if source and defines else ()

    def _wildcard_source(self, start: Unit, name: str) -> tuple[Unit | None, bool]:
        """Search without recursion, since wildcard imports often form cycles. The last import wins."""
        pending, seen = list(self._wildcards(start)), {start}
        while pending:
            unit, is_guess = pending.pop()
            if unit not in seen and unit.language.is_exported(name, unit.outline):
                seen.add(unit)
                if unit.entity(0).member_row(name) is not None:
                    return unit, is_guess
                pending += [(inner, is_guess or guessed) for inner, guessed in self._wildcards(unit)]
        return None, False

    def _wildcards(self, unit: Unit) -> list[tuple[Unit, bool]]:
        def imported() -> list[tuple[Unit, bool]]:
            modules = [
                v for row in unit.outline.wildcards for v in self._meaning(unit, row) if isinstance(v, Namespace)
            ]
            return [(u, m.inferred) for m in modules for path in m.module.paths if (u := self._workspace.unit(path))]

        return self._memo.get((unit,), imported, []) if unit.outline.wildcards else []
