"""Ruby."""

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import Language, Module, ProjectFiles
from synapses_graph.languages.script_paths import find_script_at, find_script_by_suffix, script_file_name_key
from synapses_graph.languages.terms import CallFilter


class Ruby(Language):
    name = family = "ruby"
    file_extensions = (".rb", ".rake", ".gemspec", ".ru")
    interpreters = ("ruby",)
    grammar = "tree_sitter_ruby.language"
    adapter = "ruby.adapter.RubyExtractor"
    test_path_pattern = r"(?:^|/)spec/|_(?:spec|test)\.rb$"
    constructors = ("initialize",)
    imports_wildcards = has_type_extensions = True

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | None:
        path = specifier.removesuffix(".rb") + ".rb"
        if path.startswith("."):
            return find_script_at(importer, path, files)
        return find_script_by_suffix(path, importer, files, roots=r"(?:.*/)?(?:lib|test|spec)/|")

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        facts = super().extract(path, text, calls)
        facts.lookup_entries.append((script_file_name_key(path), path))
        return facts

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)
