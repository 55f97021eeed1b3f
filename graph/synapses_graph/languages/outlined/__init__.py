"""For an outlined language, we find the definitions, the imports, and the calls that a scope or an import resolves.

None of them counts as statically typed, because each can add members in ways that we do not follow. So a call without
a target stays unresolved under its name, and is not assumed to be external.
"""

import re

from synapses_graph.languages.facts import CONSTRUCTOR, FileFacts
from synapses_graph.languages.java import JVM_TEST_FOLDER
from synapses_graph.languages.language import Language, Module, ProjectFiles
from synapses_graph.languages.paths import folder_and_ancestors
from synapses_graph.languages.script_paths import find_script_at, find_script_by_suffix, script_file_name_key
from synapses_graph.languages.terms import CallFilter
from synapses_graph.languages.text import exclusions

_LUA_SOURCE_ROOTS = r"(?:.*/)?(?:lua|src|lib)/|"
_LUA_GLOBALS = re.compile(
    r"assert|error|i?pairs|next|x?pcall|print|require|select|[gs]etmetatable|to(?:number|string)|type|unpack"
    r"|coroutine|debug|io|math|os|string|table"
)


class OutlinedLanguage(Language):
    """A subclass `Name` has its query in `name.scm`, and its adapter `NameExtractor` in `name.py`."""

    def __init_subclass__(cls) -> None:
        cls.queries = (f"{cls.__name__.lower()}.scm",)
        cls.adapter = f"outlined.{cls.__name__.lower()}.{cls.__name__}Extractor"

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and super().is_test(path)


class FileImportingLanguage(OutlinedLanguage):
    """The imports of a script language name files."""

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        facts = super().extract(path, text, calls)
        facts.lookup_entries.append((script_file_name_key(path), path))
        return facts


class Bash(FileImportingLanguage):
    name = family = "bash"
    file_extensions = (".sh", ".bash", ".bats")
    interpreters = ("sh", "bash", "dash")
    grammar = "tree_sitter_bash.language"
    test_path_pattern = r"\.bats$|[_-](?:test|spec)\.(?:ba)?sh$"
    imports_wildcards = True

    def why_not_indexed(self, path: str, text: str) -> str | None:
        """Check the content as for a text file: build tools generate long scripts, and a script may hold a key."""
        return exclusions.why_content_is_excluded(path, text)

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | None:
        """A leading `$` stands for a folder that is computed when the script runs."""
        path = specifier.removeprefix("$/")
        if module := find_script_at(importer, path, files):
            return module
        if path == specifier:
            return None
        return find_script_by_suffix(path.rpartition("./")[2], importer, files, guessed_roots=".*")


class Lua(FileImportingLanguage):
    name = family = "lua"
    file_extensions = (".lua",)
    interpreters = ("lua", "luajit")
    grammar = "tree_sitter_lua.language"
    has_dotted_modules = True
    test_path_pattern = r"(?:^|/)spec/|_(?:spec|test)\.lua$"

    def find_module(self, specifier: str, importer: str, files: ProjectFiles) -> Module | None:
        stem, ancestors = specifier.replace(".", "/"), "|".join(map(re.escape, folder_and_ancestors(importer)))
        for path in (f"{stem}.lua", f"{stem}/init.lua"):
            if module := find_script_by_suffix(path, importer, files, _LUA_SOURCE_ROOTS, ancestors):
                return module
        return None

    def is_builtin(self, name: str) -> bool:
        return bool(_LUA_GLOBALS.fullmatch(name))


class Swift(OutlinedLanguage):
    name = family = "swift"
    file_extensions = (".swift",)
    grammar = "tree_sitter_swift.language"
    test_path_pattern = r"(?:^|/)\w*Tests/|(?:Tests?|Spec)\.swift$"
    constructors = ("init()",)
    has_overloads = inherits_overloads = has_type_extensions = True


class Scala(OutlinedLanguage):
    """Scala shares Java's packages, so calls resolve across the languages of one project."""

    name = "scala"
    family = "java"
    file_extensions = (".scala", ".sc")
    grammar = "tree_sitter_scala.language"
    test_path_pattern = rf"{JVM_TEST_FOLDER}|(?:Spec|Suite|Tests?)\.scala$"
    constructors = (CONSTRUCTOR,)
    has_overloads = inherits_overloads = True

    def is_never_overridden(self, member: str) -> bool:
        return member == CONSTRUCTOR
