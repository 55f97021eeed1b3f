"""PHP."""

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import ExternalModule, Language, Module, ProjectFiles
from synapses_graph.languages.script_paths import find_script_at, script_file_name_key
from synapses_graph.languages.terms import CallFilter

INCLUDE_PREFIX = "include "  # A specifier with this prefix is a file's path. Any other is an external namespace.


class Php(Language):
    name = family = "php"
    file_extensions = (".php", ".phtml")
    interpreters = ("php",)
    grammar = "tree_sitter_php.language_php"
    adapter = "php.adapter.PhpExtractor"
    library_stub = "library.php"
    test_path_pattern = r"(?:^|/)Tests/|Test\.php$"
    constructors = ("__construct()",)
    call_operator = "__invoke()"
    index_operator = "offsetGet()"
    tuple_type = "_Tuple"

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
        if not specifier.startswith(INCLUDE_PREFIX):
            return ExternalModule(has_stub=not specifier)
        path = specifier.removeprefix(INCLUDE_PREFIX)
        return find_script_at(importer, path, files) or find_script_at("", path, files, is_guess=True)

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        facts = super().extract(path, text, calls)
        facts.lookup_entries.append((script_file_name_key(path), path))
        return facts

    def is_never_overridden(self, member: str) -> bool:
        return member in self.constructors

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)
