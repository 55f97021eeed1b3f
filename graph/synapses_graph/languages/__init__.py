"""The supported languages. Each has a tree-sitter query and an adapter that turn a file into facts."""

from synapses_graph.languages.c import C, Cpp
from synapses_graph.languages.components import Svelte, Vue
from synapses_graph.languages.csharp import CSharp
from synapses_graph.languages.facts import Outline
from synapses_graph.languages.go import Go
from synapses_graph.languages.java import Java
from synapses_graph.languages.kotlin import Kotlin
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined import Bash, Lua, Scala, Swift
from synapses_graph.languages.php import Blade, Php
from synapses_graph.languages.python import Notebook, Python
from synapses_graph.languages.ruby import Erb, Haml, Rbs, Ruby, RubyView, Slim
from synapses_graph.languages.rust import Rust
from synapses_graph.languages.text import Markdown, PlainText, RestructuredText, exclusions
from synapses_graph.languages.typescript import JavaScript, Prisma, Tsx, TypeScript

LANGUAGES: tuple[Language, ...] = (
    *(Python(), TypeScript(), Tsx(), JavaScript(), Go(), Java(), Rust(), C(), Cpp(), CSharp()),
    *(Ruby(), RubyView(), Rbs(), Erb(), Haml(), Slim(), Php(), Blade(), Kotlin()),
    *(Vue(), Svelte(), Prisma(), Notebook()),
    *(Swift(), Scala(), Bash(), Lua()),
    *(Markdown(), RestructuredText()),
)
_LANGUAGE_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.file_extensions}
_DOUBLE_EXTENSIONS = tuple(extension for extension in _LANGUAGE_BY_EXTENSION if extension.count(".") > 1)
CODE_TEMPLATE_EXTENSIONS = tuple(ending for ending, language in _LANGUAGE_BY_EXTENSION.items() if language.is_template)
_LANGUAGE_BY_NAME = {language.name: language for language in LANGUAGES[::-1]}
_FOLDER_MODULE_STEM_BY_EXTENSION = {
    extension: f"/{language.folder_module}" for extension, language in _LANGUAGE_BY_EXTENSION.items()
}
FOLDER_MODULE_STEMS = frozenset(language.folder_module for language in LANGUAGES if language.folder_module)
_PLAIN_TEXT_LANGUAGE = PlainText(LANGUAGES)


def language_of(path: str) -> Language | None:
    name = path[path.rfind("/") + 1 :].lower()
    if exclusions.is_never_indexed(name):
        return None
    start = name.rfind(".", 0, name.rfind(".")) if name.endswith(_DOUBLE_EXTENSIONS) else name.rfind(".")
    language = _LANGUAGE_BY_EXTENSION.get(name[start:])
    if language and language.is_template and not language.is_own_template(path):
        language = None
    return language or (_PLAIN_TEXT_LANGUAGE if exclusions.is_searchable(path) else None)


def language_of_outline(path: str, outline: Outline) -> Language | None:
    return _LANGUAGE_BY_NAME.get(outline.language) or language_of(path)


def language_named(name: str) -> Language:
    return _LANGUAGE_BY_NAME[name]


def is_manifest(path: str) -> bool:
    return _PLAIN_TEXT_LANGUAGE.is_manifest(path.rpartition("/")[2])


def is_code(path: str) -> bool:
    return not isinstance(language_of(path), PlainText | None)


def may_be_template(path: str) -> bool:
    return not is_code(path) or path.lower().endswith(CODE_TEMPLATE_EXTENSIONS)


def is_secret_file(path: str) -> bool:
    """Judge by the file's name. Source code such as `id_utils.py` or `secrets.go` is not itself a secret."""
    name = path.rpartition("/")[2].lower()
    return exclusions.is_always_secret(name) or (exclusions.is_secret_text_file(path) and not is_code(path))


def module_stem(path: str) -> str:
    """Return the path without its extension. For a file such as `__init__.py`, return its folder."""
    stem = path.rpartition(".")[0]
    return stem.removesuffix(_FOLDER_MODULE_STEM_BY_EXTENSION.get(path[len(stem) :], "/"))


def is_indexable(path: str) -> bool:
    return path.endswith("/") or language_of(path) is not None
