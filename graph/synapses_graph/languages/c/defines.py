"""Read what a `#define` says about the declarations that use it: their linkage, or their real name."""

import re
from collections import defaultdict
from collections.abc import Sequence

from synapses_graph.languages.facts import STATIC_IN_SOME_BUILDS, WEAK_SPECIFIER

_OBJECT_LIKE_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)\b(?!\()((?:\\\r?\n|[^\n])*)")
_UNDEFINED_MACRO_TEST = re.compile(rb"(?:ifndef|![ \t]*defined)[ \t(]+(\w+)")
_COMMENT_STRING_OR_BRACKETS = re.compile(
    r'/\*.*?\*/|//[^\n]*|\\\r?\n|"[^"\n]*"|\((?:[^()]|\((?:[^()]|\([^()]*+\))*\))*\)|\[\[.*?\]\]', re.DOTALL
)
_is_only_words = re.compile(r"\s*[A-Za-z_][\w\s*#]*").fullmatch
_WEAK_ATTRIBUTE = re.compile(r"\b_*weak_*\b|\b(?:[A-Z]+_)+WEAK\b|\b_*WEAK\b")
_SPECIFIER_WORD = re.compile(r"static|extern|_*(?:force)?inline_*|__attribute__|__declspec|_Noreturn|__\w+call|__cdecl")
_C_TYPE_WORD = re.compile(
    r"const|constexpr|volatile|unsigned|signed|long|short|int|char|float|double|void|bool|auto|struct|union|enum|restrict"
)


def _find_identifiers(text: str) -> list[str]:
    return re.findall(r"[A-Za-z_]\w*", _COMMENT_STRING_OR_BRACKETS.sub(" ", text))


def find_linkage_specifiers(header: str) -> tuple[str, ...]:
    """Return the words before a declaration's name that may change its linkage."""
    words = [word for word in _find_identifiers(header) if not _SPECIFIER_WORD.fullmatch(word)]
    if len(words) == 1 and not words[0].isupper():  # A single word that is not in capitals is the type.
        words = []
    weak = [WEAK_SPECIFIER] if _WEAK_ATTRIBUTE.search(header) else []
    return (*(word for word in words if not _C_TYPE_WORD.fullmatch(word)), *weak)


def find_token_pasting_affixes(parameters: Sequence[str], body: str) -> tuple[str, str] | None:
    """Return what a macro pastes before and after its argument, if it expands to a name or a function header."""
    if not parameters:
        return None
    pasted = r"(?:(\w+)\s*##\s*)?\b{}\b(?:\s*##\s*(\w+))?"
    body = re.sub(r"/\*.*?\*/|//.*|\\\r?\n", " ", body).strip()
    header = r"(?!return\b)(?:\w+[\s*]+)+" + pasted.format(re.escape(parameters[0])) + r"\s*\([^{};]*\)"
    match = re.fullmatch(pasted.format(re.escape(parameters[-1])), body) or re.fullmatch(header, body)
    if match is None or not set(match.groups()).isdisjoint(parameters):
        return None
    return match[1] or "", match[2] or ""


class MacroDefinitions:
    """This holds the macros without parameters that one file defines, in any branch of its `#if`s."""

    def __init__(self, source: bytes) -> None:
        self._bodies_by_name: dict[str, list[str]] = defaultdict(list)
        for name, body in _OBJECT_LIKE_DEFINE.findall(source):
            self._bodies_by_name[name.decode()].append(body.decode(errors="replace"))
        self._overridable_names = {name.decode() for name in _UNDEFINED_MACRO_TEST.findall(source)}

    def expand_specifiers(self, name: str, body: str) -> tuple[str, ...]:
        """Return the words that a macro expands to, or nothing if it expands to more than words."""
        if not _is_only_words(_COMMENT_STRING_OR_BRACKETS.sub(" ", body)):
            return ()
        words = [word for word in _find_identifiers(body) if not _C_TYPE_WORD.fullmatch(word)]
        # A build may define the macro differently, as tests do to reach private functions.
        if name in self._overridable_names or not all(map(_find_identifiers, self._bodies_by_name.get(name, ()))):
            words = [STATIC_IN_SOME_BUILDS if word == "static" else word for word in words]
        return (*words, *([WEAK_SPECIFIER] if _WEAK_ATTRIBUTE.search(body) else []))

    def attribute_macros(self) -> list[str]:
        """Return the macros that expand only to attributes and storage classes, or to nothing."""
        names: list[str] = []
        for name, bodies in self._bodies_by_name.items():
            is_keyword = _SPECIFIER_WORD.fullmatch(name) or _C_TYPE_WORD.fullmatch(name)
            if not is_keyword and all(self._has_only_attributes(body, names) for body in bodies):
                names.append(name)
        return names

    def _has_only_attributes(self, body: str, attribute_macros: list[str]) -> bool:
        words = _COMMENT_STRING_OR_BRACKETS.sub(" ", body).split()
        if not words:
            return not re.sub(r"/\*.*|//.*|\[\[.*\]\]", "", body).strip()
        return all(word in attribute_macros or _SPECIFIER_WORD.fullmatch(word) for word in words)
