"""Load the outlines of the project's files when they are first needed."""

import inspect
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

from synapses_graph.languages import language_of, language_of_outline
from synapses_graph.languages.facts import Outline
from synapses_graph.languages.language import Language
from synapses_graph.languages.terms import FileTerms
from synapses_graph.model import SymbolKind, symbol_key
from synapses_graph.resolve.memo import ResolverCache

_MAX_CACHED_TERMS = 2000
ROOT_NAME_KEY = "/"  # The root folder's name is recorded under this key, which is no path or lookup key.


class FactStore(Protocol):
    def outline(self, path: str) -> tuple[int, Outline] | None:
        """Return a file's id and outline."""

    def terms(self, path: str) -> FileTerms | None: ...

    def lookup_values(self, key: str) -> tuple[str, ...]: ...


def terms_key(path: str) -> str:
    """Return the key under which a read of a file's terms is recorded."""
    return f"/terms/{path}"


class LoadedFile:
    """A file and its outline. A stub, of the standard library or of a dependency, is a file without an id."""

    __slots__ = ("_entities", "access_paths", "file_id", "language", "outline", "path")

    def __init__(self, path: str, file_id: int | None, language: Language, outline: Outline) -> None:
        self.path = path
        self.file_id = file_id
        self.language = language
        self.outline = outline
        self.access_paths: Mapping[str, str] = {}  # In a dependency's stub, it says how users reach each name.
        self._entities: dict[int, DeclarationRef] = {}

    def entity(self, ordinal: int) -> "DeclarationRef":
        entity = self._entities.get(ordinal)
        if entity is None:
            entity = self._entities[ordinal] = DeclarationRef(self, ordinal)
        return entity


class DeclarationRef:
    """One definition in a file. Each has exactly one object, so entities are compared by identity."""

    __slots__ = ("_id", "_lower_case_members", "declaration", "file", "ordinal", "symbol_key")

    def __init__(self, file: LoadedFile, ordinal: int) -> None:
        self.file = file
        self.ordinal = ordinal
        self._id = ""
        self._lower_case_members: dict[str, int] | None = None
        outline = file.outline
        self.declaration = outline.declarations[ordinal] if ordinal >= 0 else outline.hidden_declarations[~ordinal]
        symbol = 0 if self.declaration.stands_for_file else self.declaration.stands_for or ordinal
        self.symbol_key = None if file.file_id is None or symbol < 0 else symbol_key(file.file_id, symbol)

    @property
    def id(self) -> str:
        """Return the path and the qualified name, as in a symbol's id."""
        if not self._id:
            names, entity = [], self
            while entity.ordinal:
                names.append(entity.declaration.name.removesuffix("()"))
                entity = entity.parent
            self._id = f"{self.file.path}::{'.'.join(filter(None, reversed(names)))}"
        return self._id

    @property
    def is_library(self) -> bool:
        return self.file.file_id is None

    @property
    def access_path(self) -> str:
        """Return the path by which wiring knows a definition in a stub, as in `django.db.models.Manager().get`."""
        name = self.declaration.name
        if not self.file.access_paths:
            return name
        if self.declaration.parent:
            return f"{self.parent.access_path}().{name.removesuffix('()')}"
        return self.file.access_paths.get(name, name)

    @property
    def is_interface(self) -> bool:
        return self.declaration.kind is SymbolKind.INTERFACE

    @property
    def parent(self) -> "DeclarationRef":
        return self.file.entity(self.declaration.parent)

    def member_row(self, name: str) -> int | None:
        members = self.declaration.members
        return members.get(name) if members else None

    def member_row_in_any_case(self, name: str) -> int | None:
        if self._lower_case_members is None:
            self._lower_case_members = {key.lower(): row for key, row in (self.declaration.members or {}).items()}
        return self._lower_case_members.get(name.lower())


class OutlineLoader:
    """The only access to other files. It records every lookup as a dependency, including those that find nothing."""

    def __init__(self, store: FactStore, memo: ResolverCache, root_name: str) -> None:
        self._root_name = root_name
        self._store = store
        self._memo = memo
        self._loaded_files: dict[str, LoadedFile | None] = {}
        self._lookup_values = cache(store.lookup_values)
        self._terms = lru_cache(_MAX_CACHED_TERMS)(store.terms)

    @property
    def root_name(self) -> str:
        self._memo.record_dependency(ROOT_NAME_KEY)
        return self._root_name

    def load_file(self, path: str) -> LoadedFile | None:
        self._memo.record_dependency(path)
        if path not in self._loaded_files:
            file_id, outline = self._store.outline(path) or (None, None)
            language = language_of_outline(path, outline) if outline else None
            self._loaded_files[path] = LoadedFile(path, file_id, language, outline) if outline and language else None
        return self._loaded_files[path]

    def load_terms(self, path: str) -> FileTerms | None:
        self._memo.record_dependency(terms_key(path))
        return self._terms(path)

    def exists(self, path: str) -> bool:
        return self.load_file(path) is not None

    def lookup(self, key: str) -> tuple[str, ...]:
        self._memo.record_dependency(key)
        return self._lookup_values(key)


@cache
def standard_library_stub(language: Language) -> LoadedFile | None:
    """The stub is beside the class that names it, which a language in another folder may inherit from."""
    owner = next(base for base in type(language).__mro__ if "library_stub" in vars(base))
    folder = Path(inspect.getfile(owner)).parent
    return load_stub(folder / language.library_stub) if language.library_stub else None


@cache
def load_stub(path: Path) -> LoadedFile:
    """The languages of one family share the cached stub, so that their builtin types are identical."""
    language = language_of(path.name)
    assert language is not None
    return LoadedFile(path.name, None, language, language.extract(path.name, path.read_text(encoding="utf-8")).outline)
