"""One folder a language: a tree-sitter query and an adapter that turn a file into language-neutral facts."""

from synapses_graph.languages.language import Language
from synapses_graph.languages.python import Python

LANGUAGES: tuple[Language, ...] = (Python(),)
_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(path[path.rfind(".") :].lower())


def is_supported(path: str) -> bool:
    return language_of(path) is not None
