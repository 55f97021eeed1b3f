"""What a `#define` says about the declarations that use it: their linkage, or their real name."""

import re
from collections import defaultdict
from collections.abc import Sequence

from synapses_graph.languages.facts import SOMETIMES_STATIC, WEAK

_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)\b(?!\()((?:\\\r?\n|[^\n])*)")
_TESTED = re.compile(rb"(?:ifndef|![ \t]*defined)[ \t(]+(\w+)")
_NOT_WORDS = re.compile(
    r'/\*.*?\*/|//[^\n]*|\\\r?\n|"[^"\n]*"|\((?:[^()]|\((?:[^()]|\([^()]*+\))*\))*\)|\[\[.*?\]\]', re.DOTALL
)
_ONLY_WORDS = re.compile(r"\s*[A-Za-z_][\w\s*#]*").fullmatch
_WEAK = re.compile(r"\b_*weak_*\b|\b(?:[A-Z]+_)+WEAK\b|\b_*WEAK\b")
_SPECIFIER_KEYWORDS = re.compile(
    r"static|extern|_*(?:force)?inline_*|__attribute__|__declspec|_Noreturn|__\w+call|__cdecl"
)
_OTHER_KEYWORDS = re.compile(
    r"const|constexpr|volatile|unsigned|signed|long|short|int|char|float|double|void|bool|auto|struct|union|enum|restrict"
)


def words_in(text: str) -> list[str]:
    """Leave out comments, strings and arguments."""
    return re.findall(r"[A-Za-z_]\w*", _NOT_WORDS.sub(" ", text))


def specifiers_in(head: str) -> tuple[str, ...]:
    """Return the words before a declaration's name that may change its linkage."""
    words = [word for word in words_in(head) if not _SPECIFIER_KEYWORDS.fullmatch(word)]
    if len(words) == 1 and not words[0].isupper():  # It is the type.
        words = []
    return (*(word for word in words if not _OTHER_KEYWORDS.fullmatch(word)), *([WEAK] if _WEAK.search(head) else []))


def name_affixes(parameters: Sequence[str], body: str) -> tuple[str, str] | None:
    """Return what a macro puts before and after its argument, if it makes a name or a function's head of that."""
    if not parameters:
        return None
    pasted = r"(?:(\w+)\s*##\s*)?\b{}\b(?:\s*##\s*(\w+))?"
    body = re.sub(r"/\*.*?\*/|//.*|\\\r?\n", " ", body).strip()
    found = re.fullmatch(pasted.format(re.escape(parameters[-1])), body) or re.fullmatch(
        r"(?!return\b)(?:\w+[\s*]+)+" + pasted.format(re.escape(parameters[0])) + r"\s*\([^{};]*\)", body
    )
    if found is None or not set(found.groups()).isdisjoint(parameters):
        return None
    return found[1] or "", found[2] or ""


class Defines:
    """The macros without parameters of one file, in all its branches."""

    def __init__(self, source: bytes) -> None:
        self._bodies: dict[str, list[str]] = defaultdict(list)
        for name, body in _DEFINE.findall(source):
            self._bodies[name.decode()].append(body.decode(errors="replace"))
        self._tested = {name.decode() for name in _TESTED.findall(source)}

    def specifiers(self, name: str, body: str) -> tuple[str, ...]:
        """Return the words that a macro stands for, if it stands for words alone."""
        if not _ONLY_WORDS(_NOT_WORDS.sub(" ", body)):
            return ()
        words = [word for word in words_in(body) if not _OTHER_KEYWORDS.fullmatch(word)]
        # A build may define it otherwise, as tests do to reach private functions.
        if name in self._tested or any(not words_in(other) for other in self._bodies.get(name, ())):
            words = [SOMETIMES_STATIC if word == "static" else word for word in words]
        return (*words, *([WEAK] if _WEAK.search(body) else []))

    def decorations(self) -> list[str]:
        """Return the macros that stand only for attributes and storage classes, or for nothing."""
        found: list[str] = []
        for name, bodies in self._bodies.items():
            is_keyword = _SPECIFIER_KEYWORDS.fullmatch(name) or _OTHER_KEYWORDS.fullmatch(name)
            if not is_keyword and all(self._only_decorates(body, found) for body in bodies):
                found.append(name)
        return found

    def _only_decorates(self, body: str, known: list[str]) -> bool:
        words = _NOT_WORDS.sub(" ", body).split()
        if not words:
            return not re.sub(r"/\*.*|//.*|\[\[.*\]\]", "", body).strip()
        return all(word in known or _SPECIFIER_KEYWORDS.fullmatch(word) for word in words)
