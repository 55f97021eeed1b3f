"""PHP."""

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import Language, Module, ProjectFiles
from synapses_graph.languages.script_paths import find_script_at, script_file_name_key
from synapses_graph.languages.terms import CallFilter


class Php(Language):
    name = family = "php"
    file_extensions = (".php", ".phtml")
    interpreters = ("php",)
    grammar = "tree_sitter_php.language_php"
    adapter = "php.adapter.PhpExtractor"
    test_path_pattern = r"(?:^|/)Tests/|Test\.php$"
    constructors = ("__construct()",)

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | None:
        return find_script_at(importer, specifier, files) or find_script_at("", specifier, files, is_guess=True)

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        facts = super().extract(path, text, calls)
        facts.lookup_entries.append((script_file_name_key(path), path))
        return facts

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)
