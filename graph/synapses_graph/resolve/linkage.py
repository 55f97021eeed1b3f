"""Which definitions a name can mean in a file of C or C++, given its includes, their linkage and their macros."""

from collections import defaultdict
from collections.abc import Callable

from synapses_graph.languages.facts import NAME_MACROS, SOMETIMES_STATIC, WEAK, area_key
from synapses_graph.languages.language import Language
from synapses_graph.model import CLASS_KINDS, Confidence, Kind
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.names import Names
from synapses_graph.resolve.workspace import Entity, Unit, Workspace

Published = Callable[[Language, str], tuple[Entity, ...]]
_Found = tuple[list[Entity], Confidence]
_NOTHING: _Found = ([], Confidence.EXACT)
_NO_UNITS: frozenset[Unit] = frozenset()
_NO_MACROS: dict[str, list[tuple[str, str]]] = {}
_STATIC = "static"


class Linkage:
    def __init__(self, workspace: Workspace, memo: Memo, names: Names, published: Published) -> None:
        self._workspace = workspace
        self._memo = memo
        self._names = names
        self._published = published

    def visible(self, viewer: Unit, area: str, name: str) -> _Found:
        """`name` may be written `MACRO(name)`."""
        language = viewer.language
        key = ("named", language.family, area, name)
        entities, named = self._memo.get(key, lambda: self._named(language, area, name), _NOTHING)
        if not entities:
            return _NOTHING
        found, seen = self._declared_for(viewer, entities, name)
        if any(_has_unknown_parameters(entity) for entity in found):  # Else its prototype would be the better overload.
            found = [entity for entity in found if not entity.declaration.is_prototype]
        return found, max(named, seen)

    def _named(self, language: Language, area: str, name: str) -> _Found:
        """Compare names as their macros expand. Where that is not known, an equal argument is a possibility."""
        macros = self._memo.get((NAME_MACROS,), self._name_macros, _NO_MACROS)

        def expansions(macro: str, stem: str) -> set[str]:
            return {prefix + stem + suffix for prefix, suffix in macros.get(macro, ())} if macro else {stem}

        macro, _, stem = name.removesuffix(")").rpartition("(") if name[-2:] != "()" else ("", "", name)
        wanted = expansions(macro, stem)
        stems = {stem} | wanted
        for prefix, suffix in (affixes for listed in macros.values() for affixes in listed):
            stems |= {
                w[len(prefix) : len(w) - len(suffix)] for w in wanted if w.startswith(prefix) and w.endswith(suffix)
            }
        sure, possible = [], []
        for written in sorted(stems - {""}):
            for entity in self._published(language, area_key(area, written)):
                real = expansions(entity.declaration.name_macro, written)
                if real & wanted or (entity.declaration.name_macro, written) == (macro, stem):
                    sure.append(entity)
                elif written == stem and not (real and wanted):
                    possible.append(entity)
        is_promised_only = bool(possible) and all(entity.declaration.is_prototype for entity in sure)
        if is_promised_only:  # A prototype under the plain name shows what the macro makes.
            return sure + possible, Confidence.LIKELY if sure else Confidence.POSSIBLE
        return sure, Confidence.EXACT

    def _name_macros(self) -> dict[str, list[tuple[str, str]]]:
        macros = defaultdict(list)
        for macro, prefix, suffix in (value.split(",") for value in self._workspace.lookup(NAME_MACROS)):
            macros[macro].append((prefix, suffix))
        return dict(macros)

    def _declared_for(self, viewer: Unit, entities: list[Entity], name: str) -> _Found:
        """Return what the viewer's includes declare, with the definitions behind those."""
        included, language = self.included(viewer), viewer.language
        seen = [entity for entity in entities if entity.unit in included]
        others = {e: self._storage(e) for e in entities if e.unit not in included and not e.declaration.is_internal}
        linked = [entity for entity, storage in others.items() if not storage]
        least = Confidence.EXACT
        if all(entity.declaration.is_prototype for entity in (*seen, *linked)):
            # A build that makes these public does so for its tests, or for what a header declares.
            sometimes = [entity for entity, storage in others.items() if storage == SOMETIMES_STATIC]
            linked += sometimes
            if sometimes and not (language.is_test(viewer.path) or any(language.is_header(e.unit.path) for e in seen)):
                least = Confidence.POSSIBLE
        promised = {entity.declaration.kind is Kind.VARIABLE for entity in seen if _is_replaceable(entity)}
        if seen:
            is_stand_in = language.is_builtin(name) and all(entity.declaration.is_unusual for entity in seen)
            found = seen + [entity for entity in linked if (entity.declaration.kind is Kind.VARIABLE) in promised]
            return found, Confidence.POSSIBLE if is_stand_in else least
        if language.is_builtin(name):
            return _NOTHING
        # A header often leans on what its includer included, and the build may add includes of its own.
        in_headers = [entity for entity in entities if language.is_header(entity.unit.path)]
        found = list(dict.fromkeys(linked + in_headers))
        if len(found) == 1 and found[0].declaration.kind in CLASS_KINDS:  # It was declared forward.
            return found, Confidence.EXACT
        # With no prototype in any header of ours, one from outside may have declared it.
        includes_outside = len(self._names.wildcards(viewer.entity(0))) < len(viewer.entity(0).declaration.wildcards)
        return found, Confidence.POSSIBLE if includes_outside and not in_headers else max(least, Confidence.LIKELY)

    def _storage(self, entity: Entity) -> str:
        """Return `static` or `SOMETIMES_STATIC` if a macro before its name stands for that, else the empty string."""
        words = entity.declaration.specifiers
        return (
            self._memo.get((entity, "storage"), lambda: self._storage_of(entity.unit, words, set()), "")
            if words
            else ""
        )

    def _storage_of(self, unit: Unit, words: tuple[str, ...], expanding: set[str]) -> str:
        found = set(words)
        for word in sorted(found - expanding):
            published = self._published(unit.language, area_key("", word))
            macros = [m for m in published if m.declaration.kind is Kind.MACRO and m.unit in self.included(unit)]
            each = {self._storage_of(unit, macro.declaration.specifiers, expanding | {word}) for macro in macros}
            found |= each if len(each) < 2 else {SOMETIMES_STATIC}
        return next((storage for storage in (_STATIC, SOMETIMES_STATIC) if storage in found), "")

    def included(self, unit: Unit) -> frozenset[Unit]:
        def trace() -> frozenset[Unit]:
            pending, seen = [unit.entity(0)], {unit}
            for file in pending:
                for inner, _ in self._names.wildcards(file):
                    if inner.unit not in seen:
                        seen.add(inner.unit)
                        pending.append(inner)
            return frozenset(seen)

        return self._memo.get(("included", unit), trace, _NO_UNITS)


def _is_replaceable(entity: Entity) -> bool:
    return entity.declaration.is_prototype or WEAK in entity.declaration.specifiers


def _has_unknown_parameters(entity: Entity) -> bool:
    """Whether a macro writes its head."""
    declaration = entity.declaration
    return bool(declaration.name_macro) and declaration.is_variadic and not declaration.signature
