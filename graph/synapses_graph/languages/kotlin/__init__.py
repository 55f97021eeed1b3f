"""Kotlin shares Java's packages, so calls resolve across the two."""

from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.languages.java import JVM_TEST_FOLDER
from synapses_graph.languages.language import Language


class Kotlin(Language):
    name = "kotlin"
    family = "java"
    file_extensions = (".kt", ".kts")
    grammar = "tree_sitter_kotlin.language"
    adapter = "kotlin.adapter.KotlinExtractor"
    test_path_pattern = rf"{JVM_TEST_FOLDER}|Tests?\.kt$"
    constructors = (CONSTRUCTOR,)
    has_overloads = inherits_overloads = True

    def is_never_overridden(self, member: str) -> bool:
        return member == CONSTRUCTOR

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)
