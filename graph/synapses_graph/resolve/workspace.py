"""The outlines of the project's files, loaded when first asked for."""

import inspect
from functools import cache
from pathlib import Path
from typing import Protocol

from synapses_graph.languages import language_for, language_of
from synapses_graph.languages.facts import Outline
from synapses_graph.languages.language import Language
from synapses_graph.model import symbol_key
from synapses_graph.resolve.memo import Memo

ROOT_NAME_KEY = "/"  # No path, and no key of a language.


class FactStore(Protocol):
    def outline(self, path: str) -> tuple[int, Outline] | None:
        """Return a file's number and outline."""

    def provided(self, key: str) -> tuple[str, ...]: ...


class Unit:
    """One file. A language's library is a unit with no number."""

    __slots__ = ("_entities", "file_id", "language", "outline", "path")

    def __init__(self, path: str, file_id: int | None, language: Language, outline: Outline) -> None:
        self.path = path
        self.file_id = file_id
        self.language = language
        self.outline = outline
        self._entities: dict[int, Entity] = {}

    def entity(self, ordinal: int) -> "Entity":
        entity = self._entities.get(ordinal)
        if entity is None:
            entity = self._entities[ordinal] = Entity(self, ordinal)
        return entity


class Entity:
    """One definition. There is one object for each, so they compare by identity."""

    __slots__ = ("declaration", "key", "ordinal", "unit")

    def __init__(self, unit: Unit, ordinal: int) -> None:
        self.unit = unit
        self.ordinal = ordinal
        self.declaration = unit.outline.declarations[ordinal] if ordinal >= 0 else unit.outline.hidden[~ordinal]
        self.key = None if unit.file_id is None or ordinal < 0 else symbol_key(unit.file_id, ordinal)

    @property
    def is_library(self) -> bool:
        return self.unit.file_id is None

    @property
    def parent(self) -> "Entity":
        return self.unit.entity(self.declaration.parent)

    def member_row(self, name: str) -> int | None:
        members = self.declaration.members
        return members.get(name) if members else None


class Workspace:
    """Every way to another file goes through here, and is recorded, misses too."""

    def __init__(self, store: FactStore, memo: Memo, root_name: str) -> None:
        self._root_name = root_name
        self._store = store
        self._memo = memo
        self._units: dict[str, Unit | None] = {}
        self._provided: dict[str, tuple[str, ...]] = {}

    @property
    def root_name(self) -> str:
        self._memo.read(ROOT_NAME_KEY)
        return self._root_name

    def unit(self, path: str) -> Unit | None:
        self._memo.read(path)
        if path not in self._units:
            found = self._store.outline(path)
            language = found and language_for(path, found[1])
            self._units[path] = Unit(path, found[0], language, found[1]) if found and language else None
        return self._units[path]

    def exists(self, path: str) -> bool:
        return self.unit(path) is not None

    def lookup(self, key: str) -> tuple[str, ...]:
        self._memo.read(key)
        if key not in self._provided:
            self._provided[key] = self._store.provided(key)
        return self._provided[key]


@cache
def library_of(language: Language) -> Unit | None:
    return (
        _read_library(Path(inspect.getfile(type(language))).with_name(language.library)) if language.library else None
    )


@cache
def _read_library(file: Path) -> Unit:
    """The languages of a family share one, so that their builtin types are the same."""
    language = language_of(file.name)
    assert language is not None
    return Unit(file.name, None, language, language.extract(file.name, file.read_text(encoding="utf-8")).outline)
