"""Rust. Imports are resolved through the module tree that `mod` items build, and the crates of a workspace."""

import re
from typing import Final

from msgspec.structs import replace

from synapses_graph.languages.language import ExternalModule, Language, Module, ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors, folder_of
from synapses_graph.languages.rust import cargo

# These are the places of the adapter's written names.
TRAIT_CALL: Final = "trait call"  # The text is like `Add.add`, and the subjects are the receiver and the argument.
CONVERSION: Final = "conversion"  # The text is a method or `?`, and the subjects are the source and the target.
# The text is like `serde.default=path`, and the subjects are what the path means and the enclosing type.
ATTRIBUTE_STRING: Final = "attribute string"
DATABASE_NAME: Final = "database name"  # The text is the name of its owner in SQL: a table, or a table and a column.
QUERY: Final = "query"  # The text is a SQL statement, and the subject is the query that is made from it.

_STANDARD_CRATES = ("std", "core", "alloc")
_CRATE_ROOT_FILE = re.compile(r"(?:^|/)(?:lib|main|build|(?:tests|examples|benches|bin)/[^/]+)\.rs$")
_MAX_MODULE_DEPTH = 32


class Rust(Language):
    """An import specifier is `crate PATH`, `super PATH`, `mod PATH|PATH...` or the name of a crate."""

    name = family = "rust"
    file_extensions = (".rs",)
    grammar = "tree_sitter_rust.language"
    adapter = "rust.items.RustExtractor"
    term_reader = "rust.terms.RustTerms"
    library_stub = "library.rs"
    stdlib_namespaces = _STANDARD_CRATES
    test_path_pattern = r"(?:^|/)(?:tests?|\w+_tests?)\.rs$"
    folder_module = "mod"
    module_declaration_pattern = r"\s*(?:#\[.*\]\s*)?(?:pub(?:\(.*?\))?\s+)?mod\s"
    unlinked_names_pattern = r"(?m)^[ \t]*#!?\[[^\]]*\]|(?<![\w:])\w+(?:::\w+)+(?=!\s*[(\[{])"  # Attributes and macros.
    index_operator = "index"
    deref_method = "deref"
    root_type = "Any"
    is_statically_typed = has_type_extensions = wildcards_shadow = True
    has_overloads = True  # A type may implement one trait for several arguments.
    extensions_share_bases = False

    read_manifest = staticmethod(cargo.read_manifest)

    def is_manifest(self, file_name: str) -> bool:
        return file_name == "Cargo.toml"

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
        kind, _, path = specifier.partition(" ")
        if kind == "mod":
            return next((_module_of_file(option) for option in path.split("|") if files.exists(option)), None)
        if kind == "super":
            return _find_parent_module(path, files)
        if kind == "crate":
            module = _module_of_file(path)
            for _ in range(_MAX_MODULE_DEPTH):
                module = _find_parent_module(module.paths[0], files) or module
            return module
        crate = None if specifier in _STANDARD_CRATES else cargo.find_crate(specifier, importer, files)
        if crate is None:
            return ExternalModule(specifier in _STANDARD_CRATES)
        return replace(_module_of_file(crate.root_path), is_guess=crate.is_ambiguous, is_ambiguous=crate.is_ambiguous)

    def find_submodule(self, module: Module, name: str, files: ProjectFiles) -> Module | None:
        """Find a submodule by its file name, in case a macro generates its `mod` item."""
        options = [f"{module.folder}{name}.rs", f"{module.folder}{name}/mod.rs"] if module.folder is not None else []
        return next((_module_of_file(path) for path in options if name.islower() and files.exists(path)), None)


def trait_key(trait: str, argument: str = "") -> str:
    """Return the key of a trait's `impl` blocks, or of those that give it this type argument."""
    return f"impl {trait}<{argument}>"


def _module_of_file(path: str) -> Module:
    return Module((path,), child_module_folders(path)[0])


def child_module_folders(path: str) -> list[str]:
    """Return the folders that may hold the file's submodules, the likelier first."""
    folders = [path.removesuffix(".rs") + "/", folder_of(path)]
    return folders[::-1] if _CRATE_ROOT_FILE.search(path) or f"/{path}".endswith("/mod.rs") else folders


def _find_parent_module(path: str, files: ProjectFiles) -> Module | None:
    declarers = sorted(files.lookup(f"rust parent {path}"), key=lambda declarer: "lib.rs" not in declarer)
    if declarers:
        parent, _, ordinal = declarers[0].rpartition("#")
        return _module_of_file(parent) if ordinal == "0" else Module((parent,), ordinal=int(ordinal))
    if _CRATE_ROOT_FILE.search(path) or files.lookup(f"crate root {path}"):
        return None
    for folder in folder_and_ancestors(folder_of(path)):
        for option in (f"{folder}mod.rs", f"{folder[:-1]}.rs", f"{folder}lib.rs", f"{folder}main.rs"):
            if option != path and files.exists(option):
                return _module_of_file(option)
    return None
