"""Decide which definitions a name can refer to in a C or C++ file, given includes, linkage and macros."""

from collections import defaultdict
from collections.abc import Callable

from synapses_graph.languages.facts import NAME_MACROS_KEY, STATIC_IN_SOME_BUILDS, WEAK_SPECIFIER, package_key
from synapses_graph.languages.language import Language
from synapses_graph.model import CLASS_KINDS, Confidence, SymbolKind
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.modules import ModuleLookup
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile, OutlineLoader

PublishedLookup = Callable[[Language, str], tuple[DeclarationRef, ...]]
_EntitiesWithConfidence = tuple[list[DeclarationRef], Confidence]
_NO_DEFINITIONS: _EntitiesWithConfidence = ([], Confidence.EXACT)
_STATIC_SPECIFIER = "static"


class CLinkage:
    def __init__(
        self, loader: OutlineLoader, memo: ResolverCache, modules: ModuleLookup, published: PublishedLookup
    ) -> None:
        self._loader = loader
        self._memo = memo
        self._modules = modules
        self._published_entities = published

    def visible_definitions(self, from_file: LoadedFile, package: str, name: str) -> _EntitiesWithConfidence:
        """Return the definitions that a file can see under a name, which may be written as `MACRO(name)`."""
        language = from_file.language
        key = ("named", language.family, package, name)
        entities, by_name = self._memo.cached(key, lambda: self._find_by_name(language, package, name), _NO_DEFINITIONS)
        if not entities:
            return _NO_DEFINITIONS
        visible, by_includes = self._filter_by_includes(from_file, entities, name)
        if any(map(_has_unknown_parameters, visible)):  # Drop prototypes, which would win as the better overload.
            visible = [entity for entity in visible if not entity.declaration.is_prototype]
        return visible, max(by_name, by_includes)

    def _find_by_name(self, language: Language, package: str, name: str) -> _EntitiesWithConfidence:
        """Match names after expanding their macros. If an expansion is unknown, the same argument may match."""
        macros: dict[str, list[tuple[str, str]]] = self._memo.cached((NAME_MACROS_KEY,), self._load_name_macros, {})

        def expansions(macro: str, stem: str) -> set[str]:
            return {prefix + stem + suffix for prefix, suffix in macros.get(macro, ())} if macro else {stem}

        macro, _, stem = name.removesuffix(")").rpartition("(") if name[-2:] != "()" else ("", "", name)
        names = expansions(macro, stem)
        stems = {stem} | names
        for head, tail in (affixes for pairs in macros.values() for affixes in pairs):
            stems |= {n[len(head) : len(n) - len(tail)] for n in names if n.startswith(head) and n.endswith(tail)}
        certain, possible = [], []
        for candidate in sorted(stems - {""}):
            for entity in self._published_entities(language, package_key(package, candidate)):
                real_names = expansions(entity.declaration.name_macro, candidate)
                if real_names & names or (entity.declaration.name_macro, candidate) == (macro, stem):
                    certain.append(entity)
                elif candidate == stem and not (real_names and names):
                    possible.append(entity)
        has_only_prototypes = bool(possible) and all(entity.declaration.is_prototype for entity in certain)
        if has_only_prototypes:  # A prototype under the plain name shows what the macro expands to.
            return certain + possible, Confidence.LIKELY if certain else Confidence.POSSIBLE
        return certain, Confidence.EXACT

    def _load_name_macros(self) -> dict[str, list[tuple[str, str]]]:
        macros = defaultdict(list)
        for macro, prefix, suffix in (value.split(",") for value in self._loader.lookup(NAME_MACROS_KEY)):
            macros[macro].append((prefix, suffix))
        return dict(macros)

    def _filter_by_includes(
        self, from_file: LoadedFile, entities: list[DeclarationRef], name: str
    ) -> _EntitiesWithConfidence:
        """Return the declarations in the files that `from_file` includes, and the definitions that they link to."""
        included, language = self.included_files(from_file), from_file.language
        declared = [entity for entity in entities if entity.file in included]
        elsewhere = [e for e in entities if e.file not in included and not e.declaration.has_internal_linkage]
        others = {entity: self._storage_class(entity) for entity in elsewhere}
        linked = [entity for entity, storage in others.items() if not storage]
        confidence = Confidence.EXACT
        if all(entity.declaration.is_prototype for entity in (*declared, *linked)):
            # A build makes these public only for its tests, or where a header declares them.
            maybe_static = [entity for entity, storage in others.items() if storage == STATIC_IN_SOME_BUILDS]
            linked += maybe_static
            is_in_header = any(language.is_header(entity.file.path) for entity in declared)
            if maybe_static and not (language.is_test(from_file.path) or is_in_header):
                confidence = Confidence.POSSIBLE
        are_variables = {e.declaration.kind is SymbolKind.VARIABLE for e in declared if _is_prototype_or_weak(e)}
        if declared:
            is_fallback = language.is_builtin(name) and all(e.declaration.is_conditionally_compiled for e in declared)
            visible = declared + [e for e in linked if (e.declaration.kind is SymbolKind.VARIABLE) in are_variables]
            return visible, Confidence.POSSIBLE if is_fallback else confidence
        if language.is_builtin(name):
            return _NO_DEFINITIONS
        # A header often relies on the includes of its includer, and the build may add includes too.
        in_headers = [entity for entity in entities if language.is_header(entity.file.path)]
        visible = list(dict.fromkeys(linked + in_headers))
        if len(visible) == 1 and visible[0].declaration.kind in CLASS_KINDS:  # It must be forward-declared.
            return visible, Confidence.EXACT
        # If no project header has a prototype, an external header may have declared the name.
        top_level = from_file.entity(0)
        includes_external = len(self._modules.wildcard_modules(top_level)) < len(top_level.declaration.wildcards)
        may_be_external = includes_external and not in_headers
        return visible, Confidence.POSSIBLE if may_be_external else max(confidence, Confidence.LIKELY)

    def _storage_class(self, entity: DeclarationRef) -> str:
        """Return `static` or STATIC_IN_SOME_BUILDS if a macro before the name expands to that, or else ""."""
        if not (words := entity.declaration.specifiers):
            return ""
        return self._memo.cached((entity, "storage"), lambda: self._expand_specifiers(entity.file, words, set()), "")

    def _expand_specifiers(self, file: LoadedFile, words: tuple[str, ...], expanding: set[str]) -> str:
        specifiers = set(words)
        for word in sorted(specifiers - expanding):
            published = self._published_entities(file.language, package_key("", word))
            macros = [entity for entity in published if entity.declaration.kind is SymbolKind.MACRO]
            visible = [macro for macro in macros if macro.file in self.included_files(file)]
            variants = {self._expand_specifiers(file, m.declaration.specifiers, expanding | {word}) for m in visible}
            specifiers |= variants if len(variants) < 2 else {STATIC_IN_SOME_BUILDS}
        return next((storage for storage in (_STATIC_SPECIFIER, STATIC_IN_SOME_BUILDS) if storage in specifiers), "")

    def included_files(self, file: LoadedFile) -> frozenset[LoadedFile]:
        def follow_includes() -> frozenset[LoadedFile]:
            pending, seen = [file.entity(0)], {file}
            for includer in pending:
                for inner, _ in self._modules.wildcard_modules(includer):
                    if inner.file not in seen:
                        seen.add(inner.file)
                        pending.append(inner)
            return frozenset(seen)

        return self._memo.cached(("included", file), follow_includes, frozenset())


def _is_prototype_or_weak(entity: DeclarationRef) -> bool:
    return entity.declaration.is_prototype or WEAK_SPECIFIER in entity.declaration.specifiers


def _has_unknown_parameters(entity: DeclarationRef) -> bool:
    """Return whether a macro generates the function's header, including its parameters."""
    declaration = entity.declaration
    return bool(declaration.name_macro) and declaration.is_variadic and not declaration.parameter_types
