"""C and C++ share one adapter. A namespace is a package, in which a file sees only what its includes declare."""

import re
from typing import ClassVar

from synapses_graph.languages.facts import CONSTRUCTOR, FileFacts
from synapses_graph.languages.language import ExternalModule, Language, Module, ProjectFiles
from synapses_graph.languages.paths import folder_of, join_path, path_proximity
from synapses_graph.languages.terms import CallFilter
from synapses_graph.model import SymbolKind

_HEADER_EXTENSIONS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp", ".cuh")
_MODULE_EXTENSIONS = (".cppm", ".ixx", ".ccm", ".cxxm", ".mpp")
_CPP_ONLY_SYNTAX = re.compile(
    r"(?m)^\s*(?:class +\w[\w ()]*(?:[:{;]|$)|namespace\b[\w :]*(?:\{|$)|template *<|using \w|(?:public|private):"
    r"|# *include *<\w+>|(?:struct|union) +\w[\w ]*(?:\bfinal\s*\{|:)|enum +(?:class|struct)\b"
    r"|extern *\"C\+\+\")|^[^/*\n]*\w::\w"
)
_INCLUDE_FOLDER = re.compile(r"(?:^|(?:^|/)(?:include|inc|src|lib|public)/)$")
# A project may have its own version of one of these functions, for a platform that lacks it.
_LIBC_FUNCTION_NAME = re.compile(
    r"(?:str|mem|wcs)[a-z]+(?:_[rs])?|[a-z]*(?:printf|scanf|alloc)|f?(?:open|close|read|write|stat|seek|tell|flush|puts|gets)"
    r"|free|abort|exit|assert|time|sleep|getenv|getopt|basename|qsort|is[a-z]{5}|to(?:lower|upper)|select|poll|send|recv"
)


def module_key(name: str) -> str:
    """Return the key of the file that declares a C++ module or one of its partitions."""
    return f"c++ module {name}"


class C(Language):
    name = family = "c"
    file_extensions: ClassVar[tuple[str, ...]] = (".c", ".h")
    grammar = "tree_sitter_c.language"
    library_stub = "library.hpp"
    stdlib_namespaces = ("std",)
    test_path_pattern = r"(?:^|/)(?:test_[^/]*|[^/]*[_-](?:unit)?tests?|[^/]*Tests?|tests?)\.\w+$"
    constructors = (CONSTRUCTOR,)
    call_operator = "operator()"
    index_operator = "operator[]"
    tuple_type = "tuple"
    is_statically_typed = has_includes = has_open_packages = has_type_extensions = True

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        from synapses_graph.languages.c.declarations import CExtractor

        if not path.endswith((".h", ".H", ".C")):
            return CExtractor(self, path, text).extract()
        if _CPP_ONLY_SYNTAX.search(text):
            return CExtractor(Cpp(), path, text).extract()
        as_c = CExtractor(self, path, text).extract()
        has_methods = any(definition.kind is SymbolKind.METHOD for definition in as_c.definitions)
        if not (as_c.problem or has_methods):
            return as_c
        as_cpp = CExtractor(Cpp(), path, text).extract()
        return as_cpp if has_methods or not as_cpp.problem else as_c

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
        """The build's include paths are unknown, so choose the nearest file whose path ends in the included name."""
        if not specifier.startswith(('"', "<")):
            units = sorted(files.lookup(module_key(specifier)), key=lambda path: path_proximity(importer, path))
            return Module((units[-1],), is_guess=len(units) > 1) if units else ExternalModule(has_stub=False)
        name, is_quoted = specifier[1:-1], specifier.startswith('"')
        paths = files.lookup(f"c file {name.rpartition('/')[2]}")
        if is_quoted and join_path(importer, name) in paths:
            return Module((join_path(importer, name),))
        tail = re.sub(r"^(?:\.\.?/)+", "", name)
        candidates = [path for path in paths if f"/{path}".endswith(f"/{tail}")]
        if not is_quoted and "/" not in tail:  # `<time.h>` is not the project's `compat/time.h`.
            candidates = [path for path in candidates if _INCLUDE_FOLDER.search(folder_of(path))]
        if not candidates:
            return ExternalModule(has_stub=False)
        return Module((max(candidates, key=lambda path: path_proximity(importer, path)),), is_guess=len(candidates) > 1)

    def is_builtin(self, name: str) -> bool:
        return bool(_LIBC_FUNCTION_NAME.fullmatch(name))

    def is_header(self, path: str) -> bool:
        return path.endswith(_HEADER_EXTENSIONS)

    def is_called_implicitly(self, name: str) -> bool:
        return name.startswith(("~", "operator"))


class Cpp(C):
    name = "c++"
    file_extensions = (".cc", ".cpp", ".cxx", ".c++", ".cu", ".ino", *_MODULE_EXTENSIONS, *_HEADER_EXTENSIONS[1:])
    grammar = "tree_sitter_cpp.language"
    queries = ("query.scm", "cpp.scm")
    has_overloads = has_argument_dependent_lookup = True
    rewritten_operators: ClassVar = {
        "operator!=": "operator==",
        **dict.fromkeys(("operator<", "operator>", "operator<=", "operator>="), "operator<=>"),
    }
