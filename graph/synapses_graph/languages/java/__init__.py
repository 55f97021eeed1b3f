"""Java. Names are found by their package, so resolving an import needs no folders or build files."""

from synapses_graph.languages.facts import CONSTRUCTOR
from synapses_graph.languages.language import Language

JVM_TEST_FOLDER = r"(?:^|/)src/(?:test|\w+Test|testFixtures|it)/"
# Strings name classes without their packages, so these stand in for packages: one has each entity under its name in
# queries, and the other each top-level class under its name, alias and bean name, in lower case.
ENTITIES, SIMPLE_NAMES = "@Entity", "@class"
# An abstract method's `arguments` are its parameters. A name that an annotation gives starts with `@`.
MAPPING_TARGET = "@MappingTarget"


class Java(Language):
    name = family = "java"
    file_extensions = (".java",)
    grammar = "tree_sitter_java.language"
    adapter = "java.adapter.JavaExtractor"
    term_reader = "java.terms.JavaTerms"
    library_stub = "library.java"
    stdlib_namespaces = ("java",)
    test_path_pattern = rf"{JVM_TEST_FOLDER}|(?:Tests?|TestCase|[a-z]IT)\.java$"
    constructors = (CONSTRUCTOR,)
    index_operator = "_element()"
    root_type = "Object"
    is_statically_typed = has_overloads = inherits_overloads = has_open_packages = True

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)
