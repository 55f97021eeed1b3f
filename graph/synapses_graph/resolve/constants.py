"""Find what a constant's full name means where any file can reopen a class, and nothing has to be imported.

One opening stands for a class. It is chosen by the files' paths, so a namespace that every file opens loads one file.
"""

import re

from synapses_graph.languages.facts import STATIC_PREFIX
from synapses_graph.languages.language import Language
from synapses_graph.languages.open_classes import (
    SIGNATURES_KEY,
    SUPERCLASS,
    definition_key,
    full_names_key,
    is_named_after,
    part_key,
    signature_key,
)
from synapses_graph.languages.paths import path_proximity
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.modules import ModuleLookup
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile, OutlineLoader, standard_library_stub
from synapses_graph.resolve.packages import PackageLookup, declarations_under_key
from synapses_graph.resolve.values import ExternalValue, TypeOrInstance, ValueSet, entity_value

_SOURCE_FOLDER = re.compile(r"(?:^|/)(?:lib|app)/")


class ConstantLookup:
    def __init__(self, loader: OutlineLoader, memo: ResolverCache, packages: PackageLookup, modules: ModuleLookup):
        self._loader = loader
        self._memo = memo
        self._packages = packages
        self._modules = modules

    def full_names(self, language: Language, name: str) -> tuple[str, ...]:
        return self._loader.lookup(f"{language.family}:{full_names_key(name)}")

    def in_namespace(self, namespace: str, name: str, file: LoadedFile) -> ValueSet:
        """Return the project's constant, or an external value if the project only nests others in it."""
        full_name = f"{namespace}.{name}" if namespace else name
        if not namespace and (builtin := _builtin_class(file.language, name)):
            return (TypeOrInstance(builtin, type_level=1),)
        if file.file_id is None or full_name not in self.full_names(file.language, name):
            return ()
        if entity := self._definition(full_name, file):
            return (entity_value(entity),)
        return self.external(full_name, file.language)

    def external(self, full_name: str, language: Language) -> ValueSet:
        namespace, _, name = full_name.rpartition(".")
        value = ExternalValue(name, path=full_name if namespace else "", type_level=1)
        return self._modules.with_stubs(language, (value,))

    def class_of(self, opening: DeclarationRef) -> DeclarationRef:
        """Return the opening that stands for the class which this one opens."""
        if opening.is_library or not opening.declaration.full_names:
            return opening
        return self._memo.cached((opening, "class"), lambda: self._find_class(opening), opening)

    def _find_class(self, opening: DeclarationRef) -> DeclarationRef:
        language, names = opening.file.language, opening.declaration.full_names
        defined = [name for name in names if self._paths(language, definition_key(name))]
        for name in defined or names:
            found = _builtin_class(language, name) or self._definition(name, opening.file)
            if found is not None and found.declaration.full_names:
                return found
        return opening

    def reopened_dependency(self, entity: DeclarationRef) -> ValueSet:
        """A dependency's class that the project adds to is taken for the base of the project's openings."""
        language, path = entity.file.language, entity.file.path
        for name in () if entity.is_library else entity.declaration.full_names[-1:]:
            is_defined = definition_key(name) in entity.file.outline.published and entity.member_row(SUPERCLASS)
            if language.may_reopen_dependency(path, name) and not is_defined and not _is_autoloaded(path, name):
                return self.external(name, language)
        return ()

    def other_openings(self, entity: DeclarationRef) -> list[DeclarationRef]:
        """Return the openings that add to a class. Those in tests come last."""
        language = entity.file.language
        keys = map(part_key, entity.declaration.full_names)
        parts = dict.fromkeys(part for key in keys for part in self._packages.declarations_for_key(language, key))
        own = [part for part in parts if part is not entity and self.class_of(part) is entity]
        return sorted(own, key=lambda part: language.is_test(part.file.path))

    def signatures(self, opening: DeclarationRef) -> list[DeclarationRef]:
        """Return what signature files declare of the class that an opening belongs to."""
        language = opening.file.language
        keys = map(signature_key, opening.declaration.full_names) if self._paths(language, SIGNATURES_KEY) else ()
        return [declared for key in keys for declared in self._packages.declarations_for_key(language, key)]

    def signature_of(self, method: DeclarationRef) -> DeclarationRef | None:
        declaration = method.declaration
        key = STATIC_PREFIX + declaration.name if declaration.is_singleton else declaration.name
        for declared in () if method.is_library else self.signatures(method.parent):
            if row := declared.member_row(key):
                return declared.file.entity(declared.file.outline.expressions[row][2])
        return None

    def _paths(self, language: Language, key: str) -> tuple[str, ...]:
        return self._loader.lookup(f"{language.family}:{key}")

    def _definition(self, full_name: str, file: LoadedFile) -> DeclarationRef | None:
        language = file.language
        definitions, parts = (
            (key, self._paths(language, key)) for key in (definition_key(full_name), part_key(full_name))
        )
        if file.path in definitions[1] and not _SOURCE_FOLDER.search(file.path):
            return declarations_under_key(file, definitions[0])[0]
        for wants_tests in (False, True) if language.is_test(file.path) else (False,):
            for key, paths in (definitions, parts):
                loaded = (path for path in paths if language.is_loaded_with(path, file.path))
                if visible := [path for path in loaded if language.is_test(path) == wants_tests]:
                    return self._choose(key, visible, full_name, file, is_definition=key == definitions[0])
        return None

    def _choose(
        self, key: str, paths: list[str], full_name: str, file: LoadedFile, *, is_definition: bool
    ) -> DeclarationRef | None:
        """Two programs may each define a class of one name, but the files of one program open the same class."""
        nearest = max(paths, key=lambda path: path_proximity(file.path, path)) if len(paths) > 1 else paths[0]
        entity, name = self._published(nearest, key), full_name.rpartition(".")[2]
        if entity is None or len(paths) == 1:
            return entity
        if is_definition or (entity.declaration.kind is SymbolKind.CLASS and name == full_name):
            paths = [path for path in paths if _program_of(path) == _program_of(nearest)]
        return self._published(min(paths, key=lambda path: (not is_named_after(path, name), len(path))), key)

    def _published(self, path: str, key: str) -> DeclarationRef | None:
        file = self._loader.load_file(path)
        return next(iter(declarations_under_key(file, key)), None) if file else None


def _builtin_class(language: Language, name: str) -> DeclarationRef | None:
    library = standard_library_stub(language)
    return next(iter(declarations_under_key(library, part_key(name))), None) if library else None


def _is_autoloaded(path: str, full_name: str) -> bool:
    """Return whether a file is where the class's own gem or application would keep it."""
    folder, wanted = _SOURCE_FOLDER.search(path), full_name.lower().replace(".", "/")
    return folder is not None and path[folder.end() :].replace("_", "").removesuffix(".rb") == wanted


def _program_of(path: str) -> str:
    """Return the folder of the gem or application that a file belongs to. A script is a program by itself."""
    folder = _SOURCE_FOLDER.search(path)
    return path[: folder.start()] if folder else path
