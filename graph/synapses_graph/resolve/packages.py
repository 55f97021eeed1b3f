"""Look up what files publish by key: the names in a package or namespace, and the extensions of a type.

Several files may publish one name, as when two programs each define `usage`. The nearest visible one is chosen.
"""

from synapses_graph.languages.facts import MULTIPLATFORM_SPECIFIER, WEAK_SPECIFIER, Op, package_key
from synapses_graph.languages.language import Language, Module
from synapses_graph.languages.paths import folder_of
from synapses_graph.model import Confidence
from synapses_graph.resolve.c_linkage import CLinkage
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.modules import ModuleLookup
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile, OutlineLoader
from synapses_graph.resolve.values import Namespace, ValueSet, as_ambiguous, as_inferred, entity_value, merge_same_name


class PackageLookup:
    def __init__(self, loader: OutlineLoader, memo: ResolverCache, modules: ModuleLookup) -> None:
        self._loader = loader
        self._memo = memo
        self.linkage = CLinkage(loader, memo, modules, self.declarations_for_key)

    def declarations_for_key(self, language: Language, key: str) -> tuple[DeclarationRef, ...]:
        def find() -> tuple[DeclarationRef, ...]:
            return self.declarations_in(self._loader.lookup(f"{language.family}:{key}"), key)

        return self._memo.cached(("published", language.family, key), find, ())

    def declarations_in(self, paths: tuple[str, ...], key: str) -> tuple[DeclarationRef, ...]:
        files = [file for path in paths if path and (file := self._loader.load_file(path))]
        return tuple(entity for file in files for entity in declarations_under_key(file, key))

    def member(self, from_file: LoadedFile, package: str, name: str) -> ValueSet:
        language, key = from_file.language, package_key(package, name)
        providers = self._loader.lookup(f"{language.family}:{key}")
        if language.has_includes:
            entities, confidence = self.linkage.visible_definitions(from_file, package, name)
        else:
            entities, confidence = list(self.declarations_for_key(language, key)) if providers else [], Confidence.EXACT
        if not (providers or entities):
            return ()
        if len(entities) > 1:
            entities = self._prefer_reachable_projects(from_file, entities)
            if loaded := [e for e in entities if language.is_autoloaded(e.file.path, package, name, self._loader)]:
                entities = [entity for entity in entities if entity.file is from_file] or loaded
        values = [entity_value(entity) for entity in _keep_nearest(from_file, entities)]
        members = merge_same_name(as_ambiguous(values) if confidence is Confidence.POSSIBLE else values)
        if providers and not providers[0]:  # An empty path marks a subpackage.
            members += (Namespace(Module((), package=f"{package}.{name}" if package else name)),)
        return as_inferred(members) if confidence is Confidence.LIKELY else members

    def project_of(self, file: LoadedFile) -> str | None:
        language, folder = file.language, folder_of(file.path)
        key = ("project", language, folder)
        return self._memo.cached(key, lambda: language.project_of(folder, self._loader), None)

    def _prefer_reachable_projects(self, from_file: LoadedFile, entities: list[DeclarationRef]) -> list[DeclarationRef]:
        """Among same-name definitions, prefer those in the file's own project or in the projects that it references."""
        own, language = self.project_of(from_file), from_file.language
        if own is None:
            return entities
        key = ("references", language, own)
        reachable = self._memo.cached(key, lambda: language.referenced_projects(own, self._loader), frozenset[str]())
        projects = {entity: self.project_of(entity.file) for entity in entities}
        # Types with different numbers of type parameters do not hide each other.
        arities = {entity: len(entity.declaration.type_parameters) for entity in entities}
        own_arities = {arities[entity] for entity in entities if projects[entity] == own}
        imported = {e for e in entities if projects[e] in reachable and arities[e] not in own_arities}
        return [e for e, project in projects.items() if project in (own, None) or e in imported] or entities


def declarations_under_key(file: LoadedFile, key: str) -> list[DeclarationRef]:
    row = file.outline.published.get(key)
    if not row:
        return []
    rows = file.outline.expressions
    return [file.entity(rows[symbol][2]) for symbol in (rows[row][3] if rows[row][0] == Op.OVERLOAD_SET else (row,))]


def _keep_nearest(from_file: LoadedFile, entities: list[DeclarationRef]) -> list[DeclarationRef]:
    """Keep the nearest of the definitions that a call cannot tell apart. Outside tests, prefer non-test definitions."""
    if len(entities) < 2:
        return entities
    language = from_file.language
    from_test = language.is_test(from_file.path)

    def rank(entity: DeclarationRef) -> tuple[bool, int]:
        if entity.declaration.is_partial:
            return True, -len(entity.file.path)
        path = entity.file.path
        return from_test or not language.is_test(path), language.proximity(from_file.path, path)

    def overload_key(entity: DeclarationRef) -> object:
        declaration = entity.declaration
        if (
            MULTIPLATFORM_SPECIFIER in declaration.specifiers
        ):  # It may be a class on one platform, and an alias on another.
            return MULTIPLATFORM_SPECIFIER
        signature = declaration.parameter_types if language.has_overloads else ()
        is_weak = WEAK_SPECIFIER in declaration.specifiers
        return declaration.kind, declaration.is_prototype, is_weak, signature, len(declaration.type_parameters)

    best: dict[object, tuple[bool, int]] = {}
    for entity in entities:
        best[overload_key(entity)] = max(rank(entity), best.get(overload_key(entity), rank(entity)))
    return [entity for entity in entities if rank(entity) == best[overload_key(entity)]]
