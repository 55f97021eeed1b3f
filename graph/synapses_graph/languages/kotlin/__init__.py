"""Kotlin shares Java's packages and its standard types, so calls resolve across the two."""

import re
from functools import lru_cache

from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.languages.java import JVM_TEST_FOLDER
from synapses_graph.languages.language import Language

_SOURCE_SET = re.compile(r"(?:^|/)src/(\w+?)(?:Main|(?:Unit|Host|Instrumented|Device)?Test)/")
_JVM_PLATFORM = re.compile(r"jvm|android|desktop")
_SHARED = "common"


@lru_cache(4096)
def platform_of(path: str) -> str:
    """Return the platform of a multiplatform project's source set, such as `common` or `js`. The default is `jvm`."""
    source_set = _SOURCE_SET.search(path)
    return source_set[1] if source_set else "jvm"


class Kotlin(Language):
    name = "kotlin"
    family = host_language = "java"
    file_extensions = (".kt", ".kts")
    grammar = "tree_sitter_kotlin.language"
    adapter = "kotlin.written_names.KotlinWrittenNames"
    term_reader = "kotlin.terms.KotlinTerms"
    library_stub = "library.kt"
    stdlib_namespaces = ("java", "kotlin", "kotlinx")
    test_path_pattern = rf"{JVM_TEST_FOLDER}|Tests?\.kt$"
    constructors = (CONSTRUCTOR,)
    root_type = "Object"
    is_statically_typed = has_overloads = inherits_overloads = has_open_packages = has_scoped_names = True

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)

    def as_code(self, text: str) -> bytes:
        from synapses_graph.languages.kotlin.new_syntax import disambiguated

        return disambiguated(text.encode())[0]

    def simplified(self, code: bytes) -> bytes:
        from synapses_graph.languages.kotlin.new_syntax import simplified

        return simplified(code)

    def is_called_implicitly(self, name: str) -> bool:
        return name in ("equals", "hashCode", "toString")

    def proximity(self, path: str, defining_path: str) -> int:
        """Within a module, a platform sees its own `actual` declaration, or else the shared `expect` one."""
        own, other = platform_of(path), platform_of(defining_path)
        is_same = own == other or bool(_JVM_PLATFORM.match(own) and _JVM_PLATFORM.match(other))
        affinity = 2 + (own == other) if is_same else int(other == _SHARED)
        return 4 * super().proximity(path, defining_path) + affinity
