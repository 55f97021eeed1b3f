"""What the rest of the graph asks of a language."""

import posixpath
import re
from abc import ABC, abstractmethod
from typing import ClassVar, Protocol

from msgspec import Struct

from synapses_graph.languages.facts import FileFacts, Outline

_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|testdata|unittests?|\w+_tests)/")


class Files(Protocol):
    """The project as an adapter may see it. Every question is recorded, so that a new answer relinks the asker."""

    @property
    def root_name(self) -> str: ...

    def exists(self, path: str) -> bool: ...

    def lookup(self, key: str) -> tuple[str, ...]:
        """Return the values that files provide under `key`, sorted."""


class Module(Struct, frozen=True):
    """What an import leads to."""

    paths: tuple[str, ...]  # The files that hold its names. There may be none.
    folder: str | None = None  # Where its submodules are, ending in `/` unless it is the root.
    is_guess: bool = False
    ordinal: int = 0  # Its definition, if it is only a part of a file.
    area: str | None = None  # If its names are whatever files publish under this one.
    is_doubtful: bool = False  # The manifests lead to a published copy, which may be of this module.


class Outside(Struct, frozen=True):
    """A module that is not in the project."""

    in_library: bool  # The language's library file describes some of its names.


class Language(ABC):
    name: ClassVar[str]
    family: ClassVar[str]  # Names bind only between languages of one family.
    extensions: ClassVar[tuple[str, ...]] = ()
    interpreters: ClassVar[tuple[str, ...]] = ()  # As the first line of a script without an extension names them.
    grammar: ClassVar[str] = ""  # The function that loads the tree-sitter grammar, as `package.function`.
    queries: ClassVar[tuple[str, ...]] = ("query.scm",)
    # A file in the language itself, beside the adapter, that gives the types of its standard containers.
    library: ClassVar[str] = ""
    folder_module: ClassVar[str] = ""  # The stem of the file that stands for its folder.
    module_declaration: ClassVar[str] = ""  # The pattern of a line that makes a file a module, without using it.
    unlinked_names: ClassVar[str] = ""  # The pattern of text whose qualified names are uses, though they make no edge.
    has_dotted_modules: ClassVar[bool] = False  # Otherwise a dot in an import is part of a name.
    package_is_folder: ClassVar[bool] = False  # An import means a folder, whichever of its files has what is used.

    # Names of members, and of types in the library.
    constructors: ClassVar[tuple[str, ...]] = ()
    call_operator: ClassVar[str] = "()"
    index_operator: ClassVar[str] = "[]"
    forwarder: ClassVar[str] = ""  # A member that a value lacks is sought on what this method returns.
    tuple_type: ClassVar[str] = "Tuple"
    root_type: ClassVar[str] = ""  # Every value has its members.

    # Every name is declared, so one that the project lacks is from outside, as is what comes of using it.
    is_typed: ClassVar[bool] = False
    outside_returns_ours: ClassVar[bool] = True  # An outside function may hand back what it was given.
    imports_wildcards: ClassVar[bool] = False  # A file's wildcards bind names in it, and are not only passed on.
    has_overloads: ClassVar[bool] = False
    inherits_overloads: ClassVar[bool] = False  # A method does not hide its bases' other overloads.
    has_parts: ClassVar[bool] = False  # Members can be declared outside their type.
    parts_share_bases: ClassVar[bool] = True  # Otherwise a part's methods implement only the interface that it names.
    has_open_areas: ClassVar[bool] = False  # Outside code adds to the project's namespaces too.
    has_extension_methods: ClassVar[bool] = False
    has_implicit_interfaces: ClassVar[bool] = False
    has_embedding: ClassVar[bool] = False  # Of the members that its bases have, a type gets the shallowest.
    has_argument_dependent_lookup: ClassVar[bool] = False  # A function is also sought beside its arguments' types.
    wildcards_shadow: ClassVar[bool] = False  # A block's wildcard import hides the names of the scopes around it.
    has_includes: ClassVar[bool] = False  # A file sees what is published only by those that it includes.

    @abstractmethod
    def extract(self, path: str, text: str) -> FileFacts:
        """Return the facts of one file. Half-typed code is normal input."""

    def why_not_indexed(self, path: str, text: str) -> str | None:
        return None

    def is_manifest(self, file_name: str) -> bool:
        """Whether a file of this name says where imports lead."""
        return False

    def reads_as_manifest(self, path: str, text: str) -> bool:
        """Some manifests can have any name, such as the file that a tsconfig extends."""
        return self.is_manifest(path.rpartition("/")[2])

    def read_manifest(self, path: str, text: str) -> list[tuple[str, str]]:
        """Return the keys and values that it adds to `Files.lookup`. A malformed one raises ValueError."""
        return []

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | Outside | None:
        """Return what an import leads to, or None if that should be in the project and is not.

        `importer` is the importing file's folder, ending in `/` unless it is the root.
        """
        return None

    def find_submodule(self, module: Module, name: str, files: Files) -> Module | None:
        return None

    def referenced_projects(self, folder: str, files: Files) -> frozenset[str]:
        """Return the folders of the projects that a folder's files can use, its own among them."""
        return frozenset()

    def global_imports(self, folder: str, files: Files) -> list[tuple[str, str]]:
        """Return what a manifest imports into each file of a folder: an alias, if any, and a dotted name."""
        return []

    def project_of(self, folder: str, files: Files) -> str | None:
        """Return the folder of the project that a folder's files are compiled in, if a manifest says."""
        return None

    def outside_type_may_have(self, type_name: str, member: str) -> bool:
        return True

    def part_owner(self, path: str, type_name: str) -> str:
        """Return the name under which the parts of a type are published, as seen from a file."""
        return type_name

    def is_builtin(self, name: str) -> bool:
        return False

    def is_library_root(self, name: str) -> bool:
        """Whether this is the namespace of the standard library."""
        return False

    def could_be_namespace(self, name: str) -> bool:
        return name.islower()

    def is_header(self, path: str) -> bool:
        return False

    def is_exported(self, name: str, outline: Outline) -> bool:
        """Whether a wildcard import of this file takes the name."""
        return True

    def is_private(self, member: str) -> bool:
        """Whether a subclass's member of this name is unrelated to its base's."""
        return False

    def is_called_implicitly(self, name: str) -> bool:
        return False

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FOLDER.search(path))


def folder_of(path: str) -> str:
    """Return it ending in `/`, unless it is the root."""
    return path[: path.rfind("/") + 1]


def folders_around(folder: str) -> list[str]:
    """Return the folder and those above it, nearest first."""
    return [folder[: end + 1] for end in range(len(folder) - 1, -1, -1) if folder[end] == "/"] + [""]


def joined(folder: str, relative: str) -> str:
    """Return the path without `.` and `..`. The root is the empty string."""
    path = posixpath.normpath(folder + relative) if folder or relative else "."
    return "" if path == "." else path


def nearness(path: str, other: str) -> int:
    """Count the folders that two paths begin with. A file is nearest to itself, then to those beside it."""
    shared = posixpath.commonprefix([path, other]).count("/")
    return 3 * shared + (folder_of(path) == folder_of(other)) + (path == other)
