"""What the rest of the graph asks of a language."""

import re
from abc import ABC, abstractmethod
from typing import ClassVar, Protocol

from msgspec import Struct

from synapses_graph.languages.facts import FileFacts, Outline

_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|testdata|unittests?|\w+_tests)/")


class Files(Protocol):
    """The project as an adapter may see it. Every question is recorded, so that a new answer relinks the asker."""

    root_name: str

    def exists(self, path: str) -> bool: ...

    def lookup(self, key: str) -> tuple[str, ...]:
        """Return the values that files provide under `key`, sorted."""


class Module(Struct, frozen=True):
    """What an import leads to."""

    paths: tuple[str, ...]  # The files that hold its names. There may be none.
    folder: str | None = None  # Where its submodules are, ending in `/` unless it is the root.
    is_guess: bool = False


class Outside(Struct, frozen=True):
    """A module that is not in the project."""

    in_library: bool  # The language's library file describes some of its names.


class Language(ABC):
    name: ClassVar[str]
    extensions: ClassVar[tuple[str, ...]]
    grammar: ClassVar[str]  # The package that holds the tree-sitter grammar.
    # A file in the language itself, beside the adapter, that gives the types of its standard containers.
    library: ClassVar[str]
    constructors: ClassVar[tuple[str, ...]] = ()
    call_operator: ClassVar[str] = ""
    index_operator: ClassVar[str] = ""
    tuple_type: ClassVar[str] = ""

    @abstractmethod
    def extract(self, path: str, text: str) -> FileFacts:
        """Return the facts of one file. Half-typed code is normal input."""

    @abstractmethod
    def provides(self, path: str) -> list[tuple[str, str]]:
        """Return the keys and values through which `Files.lookup` leads to this file."""

    @abstractmethod
    def find_module(self, specifier: str, importer: str, files: Files) -> Module | Outside | None:
        """Return what an import leads to, or None if that should be in the project and is not.

        `importer` is the importing file's folder, ending in `/` unless it is the root.
        """

    @abstractmethod
    def find_submodule(self, module: Module, name: str, files: Files) -> Module | None: ...

    @abstractmethod
    def is_builtin(self, name: str) -> bool: ...

    @abstractmethod
    def is_exported(self, name: str, outline: Outline) -> bool:
        """Whether a wildcard import of this file takes the name."""

    def is_private(self, member: str) -> bool:
        """Whether a subclass's member of this name is unrelated to its base's."""
        return False

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FOLDER.search(path))
