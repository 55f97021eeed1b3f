"""The interface that each language implements for the rest of the graph."""

import re
from importlib import import_module
from typing import Any, ClassVar, Protocol

from msgspec import Struct

from synapses_graph.languages.facts import FileFacts, Outline
from synapses_graph.languages.paths import path_proximity
from synapses_graph.languages.terms import CallFilter

_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|__tests__|testdata|unittests?|\w+_tests)/")


class ProjectFiles(Protocol):
    """The project's files, as an adapter sees them. Each lookup is recorded, so a changed answer relinks the file."""

    @property
    def root_name(self) -> str: ...

    def exists(self, path: str) -> bool: ...

    def lookup(self, key: str) -> tuple[str, ...]:
        """Return the sorted values that the project's files have added under `key`."""


class Module(Struct, frozen=True):
    """A module of the project, as the target of an import."""

    paths: tuple[str, ...]  # These files define the module's names. There may be none.
    folder: str | None = None  # Its submodules are in this folder, which ends in `/` unless it is the root.
    is_guess: bool = False
    ordinal: int = 0  # If the module is nested in a file, this is the ordinal of its definition.
    package: str | None = None  # If this is set, the module's names are those that files publish in this package.
    is_ambiguous: bool = False  # The manifests point to a released package, which may be a copy of this module.


class ExternalModule(Struct, frozen=True):
    """A module that is not in the project, such as a dependency or a part of the standard library."""

    has_stub: bool  # The language's library stub describes some of its names.


class Language:
    name: ClassVar[str]
    family: ClassVar[str]  # Names bind only between languages of one family.
    file_extensions: ClassVar[tuple[str, ...]] = ()
    interpreters: ClassVar[tuple[str, ...]] = ()  # They identify a script that has no file extension.
    grammar: ClassVar[str] = ""  # It names the function that loads the grammar, as `package.function`.
    adapter: ClassVar[str] = ""  # It names the `Extractor` subclass, as a dotted path from this package.
    term_reader: ClassVar[str] = ""  # It names the `TermReader` subclass in the same way, if frameworks need one.
    queries: ClassVar[tuple[str, ...]] = ("query.scm",)
    # This file, beside the adapter and in the language itself, gives the types of the standard containers.
    library_stub: ClassVar[str] = ""
    host_language: ClassVar[str] = ""  # A name that the stub lacks is looked up in the stub of this language.
    stdlib_namespaces: ClassVar[tuple[str, ...]] = ()  # The standard library's qualified names begin with one of these.
    folder_module: ClassVar[str] = ""  # A file with this stem, such as `__init__`, stands for its folder.
    module_declaration_pattern: ClassVar[str] = ""  # It matches a line that declares a module without using it.
    unlinked_names_pattern: ClassVar[str] = ""  # It matches text whose qualified names are uses but make no edge.
    test_path_pattern: ClassVar[str] = ""  # It matches the paths of tests, besides those in the usual test folders.
    may_hold_markup: ClassVar[bool] = False  # A file may be a template, or have forms and links in it.
    is_template: ClassVar[bool] = False  # A file is parsed as code, and is also rendered by its name, as text can be.
    has_dotted_modules: ClassVar[bool] = False  # If this is false, a dot in an import is part of a name.
    package_is_folder: ClassVar[bool] = False  # An import depends on a whole folder, whichever of its files is used.

    # These are the names of special members, and of types in the library stub.
    constructors: ClassVar[tuple[str, ...]] = ()
    call_operator: ClassVar[str] = "()"
    index_operator: ClassVar[str] = "[]"
    deref_method: ClassVar[str] = ""  # A member that a value lacks is looked up on this method's result.
    rewritten_operators: ClassVar[dict[str, str]] = {}  # Where a type lacks one operator, the other is called for it.
    allocator: ClassVar[str] = ""  # Calling this method of a class makes an instance.
    call_methods: ClassVar[tuple[str, ...]] = ()  # A function that is a value is called through one of these.
    tuple_type: ClassVar[str] = "Tuple"
    # A class that implements one of these standard interfaces declares its methods itself, and so has no unknown ones.
    plain_interfaces: ClassVar[frozenset[str]] = frozenset()
    root_type: ClassVar[str] = ""  # Every value has the members of this type.

    # In a statically typed language, a name that the project lacks is external, and so are the results of using it.
    is_statically_typed: ClassVar[bool] = False
    external_calls_may_return_project_types: ClassVar[bool] = True
    imports_wildcards: ClassVar[bool] = False  # A wildcard import binds names in the file, and does not only re-export.
    has_overloads: ClassVar[bool] = False
    inherits_overloads: ClassVar[bool] = False  # A method does not hide the other overloads in its base classes.
    has_type_extensions: ClassVar[bool] = False  # Members can be declared outside their type.
    extensions_share_bases: ClassVar[bool] = True  # If false, an extension implements only the interface it names.
    has_open_classes: ClassVar[bool] = False  # Any file can reopen a class. See `open_classes.py`.
    has_open_packages: ClassVar[bool] = False  # External code can add names to the project's namespaces.
    has_extension_methods: ClassVar[bool] = False
    has_scoped_names: ClassVar[bool] = False  # Its uses are SCOPED_NAME and SCOPED_CALLEE rows.
    has_implicit_interfaces: ClassVar[bool] = False
    has_embedding: ClassVar[bool] = False  # A type gets the least deeply embedded member of a name.
    has_argument_dependent_lookup: ClassVar[bool] = False  # The namespaces of a call's arguments are searched too.
    wildcards_shadow: ClassVar[bool] = False
    # A type, function or method can be written in any case. Types and functions are also published in lower case.
    ignores_case: ClassVar[bool] = False
    has_virtual_members: ClassVar[bool] = False  # See resolve/virtual_members.py.
    has_includes: ClassVar[bool] = False  # A file sees only the names that its included files publish.

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        """Return the facts of one file, with its terms if `calls` is given. Half-typed code is normal input."""
        has_terms = calls and self.term_reader and not self.vendored_package(path)
        reader = _import_class(self.term_reader) if has_terms else None
        facts: FileFacts = _import_class(self.adapter)(self, path, text).extract(reader, calls)
        return facts

    def why_not_indexed(self, path: str, text: str) -> str | None:
        return None

    def is_own_template(self, path: str) -> bool:
        """A template's extension may also be that of a settings file, which stays text."""
        return True

    def as_code(self, text: str) -> bytes:
        """Return the code that the grammar is given for a file, with each statement on its own line of the file."""
        return text.encode()

    def simplified(self, code: bytes) -> bytes:
        """Return code of the same length that the grammar may parse better. Only its tree is of use, not its text."""
        return code

    def reads_as_source(self, path: str) -> bool:
        """Return whether it extracts the facts of a text file that has none of its extensions."""
        return False

    def is_manifest(self, file_name: str) -> bool:
        """Return whether a file of this name configures how imports resolve."""
        return False

    def reads_as_manifest(self, path: str, text: str) -> bool:
        """Some manifests can have any name, such as the file that a tsconfig extends."""
        return self.is_manifest(path.rpartition("/")[2])

    def read_manifest(self, path: str, text: str) -> list[tuple[str, str]]:
        """Return a manifest's entries for `ProjectFiles.lookup`. Raise ValueError if it is malformed."""
        return []

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
        """Return the target of an import, or None if it should be in the project but is missing.

        `importer` is the importing file's folder, ending in `/` unless it is the root.
        """
        return None

    def find_submodule(self, module: Module, name: str, files: ProjectFiles) -> Module | None:
        return None

    def referenced_projects(self, folder: str, files: ProjectFiles) -> frozenset[str]:
        """Return the folders of the projects that a folder's files can use, including their own."""
        return frozenset()

    def global_imports(self, folder: str, files: ProjectFiles) -> list[tuple[str, str]]:
        """Return the imports that a manifest adds to each file of a folder, as an optional alias and a dotted name."""
        return []

    def project_of(self, folder: str, files: ProjectFiles) -> str | None:
        """Return the folder of the project that compiles a folder's files, if a manifest defines one."""
        return None

    def is_autoloaded(self, path: str, package: str, name: str, files: ProjectFiles) -> bool:
        """Return whether a manifest says that a name is loaded from this file, which then hides other definitions."""
        return False

    def catch_all_method(self, member: str, *, is_static: bool) -> str:
        """Return the key of the method that the language calls when an object lacks this member."""
        return ""

    def proximity(self, path: str, defining_path: str) -> int:
        """Score a file that defines a name which is used at `path`. The definition with the highest score is meant."""
        return path_proximity(path, defining_path)

    def external_type_may_have(self, type_name: str, member: str) -> bool:
        return True

    def vendored_package(self, path: str) -> str:
        """Return the import path of the dependency that a file is a copy of. Wiring treats such code as external."""
        return ""

    def extension_owner(self, path: str, type_name: str) -> str:
        """Return the name under which a type's extensions are published, as seen from the file at `path`."""
        return type_name

    def is_builtin(self, name: str) -> bool:
        return False

    def is_stdlib_namespace(self, name: str) -> bool:
        return name in self.stdlib_namespaces

    def could_be_namespace(self, name: str) -> bool:
        return name.islower()

    def is_header(self, path: str) -> bool:
        return False

    def is_wildcard_imported(self, name: str, outline: Outline) -> bool:
        """Return whether a wildcard import of this file imports the name."""
        return True

    def may_reopen_dependency(self, path: str, full_name: str) -> bool:
        """Return whether a class that the project opens, and never plainly defines, may be a dependency's."""
        return False

    def is_loaded_with(self, path: str, user: str) -> bool:
        """Return whether what a file adds to an open class can be there when another file runs."""
        return self.is_test(user) or not self.is_test(path)

    def shares_functions(self, path: str, caller: str) -> bool:
        """Return whether a file's top-level functions are likely loaded when another file runs, without an import."""
        return False

    def is_never_overridden(self, member: str) -> bool:
        """Return whether a member of this name never overrides the base class's member."""
        return False

    def is_called_implicitly(self, name: str) -> bool:
        return False

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FOLDER.search(path) or (self.test_path_pattern and re.search(self.test_path_pattern, path)))


def _import_class(dotted: str) -> Any:
    """A language's classes are imported on first use, since most projects have few languages."""
    module, _, class_name = dotted.rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), class_name)
