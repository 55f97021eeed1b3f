"""Rust: the tree of modules that `mod` items make, and the crates of a workspace."""

import re

from msgspec.structs import replace

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import (
    Files,
    Language,
    Module,
    Outside,
    folder_of,
    folders_around,
)
from synapses_graph.languages.rust import cargo

_STANDARD_CRATES = ("std", "core", "alloc")
_ROOT_FILE = re.compile(r"(?:^|/)(?:lib|main|build|(?:tests|examples|benches|bin)/[^/]+)\.rs$")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?|\w+_tests?)\.rs$")
_MAX_MODULE_DEPTH = 32


class Rust(Language):
    """A specifier is `crate PATH`, `super PATH`, `mod PATH|PATH...` or the name of a crate."""

    name = family = "rust"
    extensions = (".rs",)
    grammar = "tree_sitter_rust.language"
    library = "library.rs"
    folder_module = "mod"
    module_declaration = r"\s*(?:#\[.*\]\s*)?(?:pub(?:\(.*?\))?\s+)?mod\s"
    unlinked_names = r"(?m)^[ \t]*#!?\[[^\]]*\]|(?<![\w:])\w+(?:::\w+)+(?=!\s*[(\[{])"  # Attributes and macros.
    index_operator = "index"
    forwarder = "deref"
    root_type = "Any"
    is_typed = has_parts = has_overloads = True  # A type may implement one trait for several arguments.
    parts_share_bases = False
    wildcards_shadow = True

    def extract(self, path: str, text: str) -> FileFacts:
        from synapses_graph.languages.rust.items import RustExtractor

        return RustExtractor(self, path, text).extract()

    def is_manifest(self, file_name: str) -> bool:
        return file_name == "Cargo.toml"

    def read_manifest(self, path: str, text: str) -> list[tuple[str, str]]:
        return cargo.read(path, text)

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | Outside | None:
        kind, _, path = specifier.partition(" ")
        if kind == "mod":
            return next((file_module(option) for option in path.split("|") if files.exists(option)), None)
        if kind == "super":
            return _parent(path, files)
        if kind == "crate":
            module = file_module(path)
            for _ in range(_MAX_MODULE_DEPTH):
                module = _parent(module.paths[0], files) or module
            return module
        crate = None if specifier in _STANDARD_CRATES else cargo.find_crate(specifier, importer, files)
        if crate is None:
            return Outside(specifier in _STANDARD_CRATES)
        return replace(file_module(crate.root), is_guess=crate.is_doubtful, is_doubtful=crate.is_doubtful)

    def find_submodule(self, module: Module, name: str, files: Files) -> Module | None:
        """For a `mod` item that a macro writes."""
        options = [f"{module.folder}{name}.rs", f"{module.folder}{name}/mod.rs"] if module.folder is not None else []
        return next((file_module(path) for path in options if name.islower() and files.exists(path)), None)

    def is_library_root(self, name: str) -> bool:
        return name in _STANDARD_CRATES

    def is_test(self, path: str) -> bool:
        return bool(_TEST_FILE.search(path)) or super().is_test(path)


def file_module(path: str) -> Module:
    return Module((path,), inner_folders(path)[0])


def inner_folders(path: str) -> list[str]:
    """Return where the file's submodules may be, the likelier first."""
    folders = [path.removesuffix(".rs") + "/", folder_of(path)]
    return folders[::-1] if _ROOT_FILE.search(path) or f"/{path}".endswith("/mod.rs") else folders


def _parent(path: str, files: Files) -> Module | None:
    declarers = sorted(files.lookup(f"rust parent {path}"), key=lambda place: "lib.rs" not in place)
    if declarers:
        parent, _, ordinal = declarers[0].rpartition("#")
        return file_module(parent) if ordinal == "0" else Module((parent,), ordinal=int(ordinal))
    if _ROOT_FILE.search(path) or files.lookup(f"crate root {path}"):
        return None
    for folder in folders_around(folder_of(path)):
        for option in (f"{folder}mod.rs", f"{folder[:-1]}.rs", f"{folder}lib.rs", f"{folder}main.rs"):
            if option != path and files.exists(option):
                return file_module(option)
    return None
