"""PHP. A namespace is a package. Composer's manifests choose between classes of the same full name."""

import re
from typing import ClassVar

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.language import ExternalModule, Language, Module, ProjectFiles
from synapses_graph.languages.php import composer
from synapses_graph.languages.script_paths import find_script_at, script_file_name_key
from synapses_graph.languages.terms import CallFilter

INCLUDE_PREFIX = "include "  # A specifier with this prefix is a file's path. Any other is an external namespace.
# Laravel also keeps a project's own copies of packages' views and translations in folders named `vendor`.
_VENDORED = re.compile(
    r"(?:^|/)(?<!views/)(?<!lang/)vendor/(composer(?=/)|[a-z\d_.-]+/[a-z\d_.-]+(?=/)|autoload\.php$)"
)
# These files declare a framework's classes once more, for editors.
_EDITOR_STUBS = re.compile(r"(?:^|/)(_ide_helper\w*|\.phpstorm\.meta)\.php$")
_IMPLICIT_METHODS = re.compile(r"__\w+|offset(?:Get|Set|Exists|Unset)|getIterator|jsonSerialize")


class Php(Language):
    name = family = "php"
    file_extensions: ClassVar[tuple[str, ...]] = (".php", ".phtml")
    interpreters: ClassVar[tuple[str, ...]] = ("php",)
    grammar = "tree_sitter_php.language_php"
    adapter = "php.written_names.NameRecorder"
    term_reader = "php.terms.PhpTerms"
    library_stub = "library.php"
    test_path_pattern = r"(?:^|/)Tests/|Test\.php$"
    constructors = ("__construct()",)
    call_operator = "__invoke()"
    index_operator = "offsetGet()"
    tuple_type = "_Tuple"
    plain_interfaces = frozenset(
        {"ArrayAccess", "Countable", "Iterator", "IteratorAggregate", "Traversable", "JsonSerializable", "Serializable"}
        | {"Stringable", "UnitEnum", "BackedEnum"}
    )
    has_dotted_modules = ignores_case = has_virtual_members = True

    read_manifest = staticmethod(composer.read_manifest)
    project_of = staticmethod(composer.nearest_package)
    referenced_projects = staticmethod(composer.required_packages)
    is_autoloaded = staticmethod(composer.is_autoloaded)

    def is_manifest(self, file_name: str) -> bool:
        return file_name == "composer.json"

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | ExternalModule | None:
        if not specifier.startswith(INCLUDE_PREFIX):
            return ExternalModule(has_stub=not specifier)
        path = specifier.removeprefix(INCLUDE_PREFIX)
        return find_script_at(importer, path, files) or find_script_at("", path, files, is_guess=True)

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        facts = super().extract(path, text, calls)
        if self.vendored_package(path):  # A dependency stays external whether or not its copy is committed.
            facts.outline.published, facts.body.sites, facts.lookup_entries = {}, [], []
        facts.lookup_entries.append((script_file_name_key(path), path))
        return facts

    def vendored_package(self, path: str) -> str:
        match = _VENDORED.search(path) or _EDITOR_STUBS.search(path)
        return match[1] if match else ""

    def catch_all_method(self, member: str, *, is_static: bool) -> str:
        if member.endswith("()"):
            return "" if _IMPLICIT_METHODS.match(member) else "__callStatic()" if is_static else "__call()"
        return "__get()" if member.startswith("$") and member != "$_value" and not is_static else ""

    def is_called_implicitly(self, name: str) -> bool:
        return bool(_IMPLICIT_METHODS.fullmatch(name))

    def is_never_overridden(self, member: str) -> bool:
        return member in self.constructors

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)


class Blade(Php):
    name = "blade"
    file_extensions = (".blade.php",)
    interpreters = ()
    may_hold_markup = is_template = True

    def as_code(self, text: str) -> bytes:
        from synapses_graph.languages.php.blade import as_php

        return as_php(text).encode()

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        return super().extract(path, self.as_code(text).decode(), calls)
