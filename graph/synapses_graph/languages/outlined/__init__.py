"""The outlined languages: definitions, imports, and the calls that a scope or an import settles.

None is `is_typed`, since each has ways to add members that we do not follow. So a call that finds no target stays
unresolved by name, and is not taken to leave the project.
"""

import re
from importlib import import_module
from typing import ClassVar

from synapses_graph.languages.facts import CONSTRUCTOR, FileFacts
from synapses_graph.languages.java import JVM_TEST_FOLDER
from synapses_graph.languages.language import Files, Language, Module, folders_around
from synapses_graph.languages.outlined.paths import beside, by_ending, file_key
from synapses_graph.languages.text import exclusions

_LUA_GLOBALS = re.compile(
    r"assert|error|i?pairs|next|x?pcall|print|require|select|[gs]etmetatable|to(?:number|string)|type|unpack"
    r"|coroutine|debug|io|math|os|string|table"
)


class Outlined(Language):
    """Its query is `<name>.scm`, and its adapter is `<Name>Extractor` in `<name>.py`."""

    test_files: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.queries = (f"{cls.__name__.lower()}.scm",)

    def extract(self, path: str, text: str) -> FileFacts:
        adapter = getattr(import_module(f"{__name__}.{self.name}"), f"{type(self).__name__}Extractor")
        facts: FileFacts = adapter(self, path, text).extract()
        return facts

    def is_test(self, path: str) -> bool:
        return "src/main/" not in path and (bool(re.search(self.test_files, path)) or super().is_test(path))


class Script(Outlined):
    """A language whose imports name files."""

    def extract(self, path: str, text: str) -> FileFacts:
        facts = super().extract(path, text)
        facts.provides.append((file_key(path), path))
        return facts


class Ruby(Script):
    name = family = "ruby"
    extensions = (".rb", ".rake", ".gemspec", ".ru")
    interpreters = ("ruby",)
    grammar = "tree_sitter_ruby.language"
    test_files = r"(?:^|/)spec/|_(?:spec|test)\.rb$"
    constructors = ("initialize",)
    imports_wildcards = has_parts = True

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | None:
        path = specifier.removesuffix(".rb") + ".rb"
        if path.startswith("."):
            return beside(importer, path, files)
        return by_ending(path, importer, files, roots=r"(?:.*/)?(?:lib|test|spec)/|")


class Php(Script):
    name = family = "php"
    extensions = (".php", ".phtml")
    interpreters = ("php",)
    grammar = "tree_sitter_php.language_php"
    test_files = r"(?:^|/)Tests/|Test\.php$"
    constructors = ("__construct()",)

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | None:
        return beside(importer, specifier, files) or beside("", specifier, files, is_guess=True)


class Bash(Script):
    name = family = "bash"
    extensions = (".sh", ".bash", ".bats")
    interpreters = ("sh", "bash", "dash")
    grammar = "tree_sitter_bash.language"
    test_files = r"\.bats$|[_-](?:test|spec)\.(?:ba)?sh$"
    imports_wildcards = True

    def why_not_indexed(self, path: str, text: str) -> str | None:
        """Build tools write long scripts, and deployment scripts may hold a key."""
        return exclusions.by_content(path, text)

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | None:
        """A leading `$` stands for a folder that is worked out when the script runs."""
        path = specifier.removeprefix("$/")
        if found := beside(importer, path, files):
            return found
        return by_ending(path.rpartition("./")[2], importer, files, guesses=".*") if path != specifier else None


class Lua(Script):
    name = family = "lua"
    extensions = (".lua",)
    interpreters = ("lua", "luajit")
    grammar = "tree_sitter_lua.language"
    has_dotted_modules = True
    test_files = r"(?:^|/)spec/|_(?:spec|test)\.lua$"

    def find_module(self, specifier: str, importer: str, files: Files) -> Module | None:
        stem, around = specifier.replace(".", "/"), "|".join(map(re.escape, folders_around(importer)))
        for path in (f"{stem}.lua", f"{stem}/init.lua"):
            if found := by_ending(path, importer, files, roots=r"(?:.*/)?(?:lua|src|lib)/|", guesses=around):
                return found
        return None

    def is_builtin(self, name: str) -> bool:
        return bool(_LUA_GLOBALS.fullmatch(name))


class Swift(Outlined):
    name = family = "swift"
    extensions = (".swift",)
    grammar = "tree_sitter_swift.language"
    test_files = r"(?:^|/)\w*Tests/|(?:Tests?|Spec)\.swift$"
    constructors = ("init()",)
    has_overloads = inherits_overloads = has_parts = True


class OnJvm(Outlined):
    """It shares Java's packages, so calls cross between the languages of one project."""

    family = "java"
    constructors = (CONSTRUCTOR,)
    has_overloads = inherits_overloads = True

    def is_private(self, member: str) -> bool:
        return member == CONSTRUCTOR


class Kotlin(OnJvm):
    name = "kotlin"
    extensions = (".kt", ".kts")
    grammar = "tree_sitter_kotlin.language"
    test_files = rf"{JVM_TEST_FOLDER}|Tests?\.kt$"


class Scala(OnJvm):
    name = "scala"
    extensions = (".scala", ".sc")
    grammar = "tree_sitter_scala.language"
    test_files = rf"{JVM_TEST_FOLDER}|(?:Spec|Suite|Tests?)\.scala$"
