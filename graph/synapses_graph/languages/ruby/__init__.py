"""Ruby."""

import re
from typing import ClassVar

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import Language, Module, ProjectFiles
from synapses_graph.languages.ruby.conventions import SCHEMA_FILE
from synapses_graph.languages.script_paths import find_script_at, find_script_by_suffix, script_file_name_key
from synapses_graph.languages.terms import CallFilter

_PATCH_PATH = re.compile(r"(?:^|/)(?:initializers|core_ext|ext|extensions|\w*patch\w*|overrides)(?:/|\.rb$)")
_FRAMEWORK_NAME = re.compile(r"(?:Acti(?:ve|on)[A-Z]\w+|Rails|Rack|RSpec|Minitest|Sidekiq|Devise|Sinatra)(?:\.|$)")
_RUN_ALONE_PATH = re.compile(r"\.rake$|(?:^|/)db/\w*migrat")  # The application loads no task and no migration.
_TEST_HELPER_PATH = re.compile(r"(?:^|/)support/|helpers?\.rb$")
_VIEW_PATH = re.compile(r"(?:^|/)(?:views|components|cells)/|\.html\.\w+$")
_IMPLICITLY_CALLED = frozenset({
    "initialize", "initialize_copy", "initialize_dup", "initialize_clone", "method_missing", "respond_to_missing?",
    "const_missing", "included", "extended", "prepended", "inherited", "method_added", "to_s", "to_str", "to_ary",
    "to_a", "to_h", "to_hash", "to_proc", "to_int", "to_io", "to_path", "to_json", "as_json", "to_param", "inspect",
    "pretty_print", "hash", "eql?", "==", "===", "<=>", "coerce", "each", "deconstruct", "deconstruct_keys",
    "marshal_dump", "marshal_load", "encode_with", "init_with",
})  # fmt: skip


class Ruby(Language):
    name = family = "ruby"
    file_extensions: ClassVar[tuple[str, ...]] = (".rb", ".rake", ".gemspec", ".ru", ".thor")
    interpreters: ClassVar[tuple[str, ...]] = ("ruby",)
    grammar = "tree_sitter_ruby.language"
    adapter = "ruby.adapter.RubyExtractor"
    term_reader = "ruby.term_routes.RailsTerms"
    library_stub = "library.rb"
    test_path_pattern = r"(?:^|/)spec/|_(?:spec|test)\.rb$"
    constructors = ("initialize",)
    allocator = "new"
    call_operator = "call"
    call_methods = ("call", "[]", "yield")
    imports_wildcards = has_open_classes = True

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | None:
        path = specifier.removesuffix(".rb") + ".rb"
        if path.startswith("."):
            return find_script_at(importer, path, files)
        return find_script_by_suffix(path, importer, files, roots=r"(?:.*/)?(?:lib|test|spec)/|")

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        if self.reads_as_source(path):
            from synapses_graph.languages.ruby.schema import schema_of_dump

            text = schema_of_dump(text)
        facts = super().extract(path, text, calls)
        facts.lookup_entries.append((script_file_name_key(path), path))
        return facts

    def reads_as_source(self, path: str) -> bool:
        """Rails dumps its schema as SQL where Ruby cannot say all of it."""
        return path.endswith("structure.sql") and bool(SCHEMA_FILE.search(path))

    def may_reopen_dependency(self, path: str, full_name: str) -> bool:
        return bool(_PATCH_PATH.search(path) or _FRAMEWORK_NAME.match(full_name))

    def is_loaded_with(self, path: str, user: str) -> bool:
        is_private = _RUN_ALONE_PATH.search(path) and not (self.is_test(user) or _RUN_ALONE_PATH.search(user))
        return not is_private and super().is_loaded_with(path, user)

    def shares_functions(self, path: str, caller: str) -> bool:
        return self.is_test(caller) and self.is_test(path) and bool(_TEST_HELPER_PATH.search(path))

    def is_called_implicitly(self, name: str) -> bool:
        return name in _IMPLICITLY_CALLED

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)


class RubyView(Ruby):
    """A template. Files such as `database.yml.erb` are settings first, and stay text."""

    file_extensions: ClassVar[tuple[str, ...]] = (".jbuilder", ".builder", ".rabl", ".rsb", ".axlsx", ".prawn")
    interpreters = ()
    may_hold_markup = is_template = True

    def is_own_template(self, path: str) -> bool:
        return bool(_VIEW_PATH.search(path))

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        return super().extract(path, self.as_code(text).decode(), calls)


class Erb(RubyView):
    file_extensions = (".erb",)

    def as_code(self, text: str) -> bytes:
        from synapses_graph.languages.ruby.erb import code_of, with_strict_locals_as_call

        return code_of(with_strict_locals_as_call(text)).encode()


class Haml(RubyView):
    file_extensions: ClassVar[tuple[str, ...]] = (".haml",)

    def as_code(self, text: str) -> bytes:
        from synapses_graph.languages.ruby.erb import with_strict_locals_as_call
        from synapses_graph.languages.ruby.indented_templates import IndentedTemplate

        return IndentedTemplate(with_strict_locals_as_call(text), is_slim=isinstance(self, Slim)).code().encode()


class Slim(Haml):
    file_extensions = (".slim",)


class Rbs(Ruby):
    """A file of Ruby's type signatures is searched as text."""

    name = "rbs"
    file_extensions = (".rbs",)
    interpreters = ()

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        from synapses_graph.languages.ruby.signature_files import read_signature_file

        return read_signature_file(self, path, text)
