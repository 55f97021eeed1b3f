"""Blank out the macros that decorate declarations, which no grammar can tell from types. Every byte keeps its place."""

import re

from synapses_graph.languages.blocks.conditionals import blank

_MACRO = rb"\b_*[A-Z][A-Z0-9_]{2,}\b"
_ARGUMENTS = rb"(?:\((?:[^()\n]|\([^()\n]*\))*\))"
# `class API Pen : public Tool`
_BEFORE_A_CLASS_NAME = re.compile(
    rb"\b(?:class|struct)\s+((?:%s%s?\s+)+)(?!final\b)\w+\s*(?:final\s*)?(?::(?!:)|\{)" % (_MACRO, _ARGUMENTS)
)
# `API int CALL draw(`, from the start of a line to the name.
_HEAD = re.compile(
    rb"(?m)^[ \t]*((?:[\w:]++(?:<[^<>;\n]*>|(?<=[A-Z]{3})%s)?+[\s*&]++){2,6}?)(?:[\w:~]+\s*[(=;\[]|\(\w+\)\s*\()"
    % _ARGUMENTS
)
_WORD = re.compile(rb"([\w:]+)(?:<[^<>]*>|%s)?" % _ARGUMENTS)
# `int count GUARDED_BY(lock);` and `void draw() const OVERRIDE {`
_AFTER_A_DECLARATOR = re.compile(rb"(\w+|\))((?:\s+%s%s?){1,3})(?=\s*(?:[;{]|= 0))" % (_MACRO, _ARGUMENTS))
# `Q_OBJECT`, alone on its line, unless it is the type of a function named on the next.
_ALONE = re.compile(rb"(?m)(?:[;{}]|\*/|\A|^[ \t]*(?:#|//).*)\s*\n[ \t]*(%s)[ \t]*$(?!\s*(?:\w+\s*\(|[,}=|]))" % _MACRO)
# `void printflike(1, 2) warn(`, and a leading `__dead`. Only the arguments or the underscores give these away.
_LOWER_CASE = re.compile(
    rb"(?m)^(?:[a-z_][\w \t*]*[ \t*])?(\b(?!__attribute)[a-z_]+\([\d, ]+\)|^__\w+)(?=\s+[\w*][\w\s*]*\()"
)
_DECLARED_MEMBER = re.compile(rb"[ \t]*[\w:<>, *&]+[ *&]\w+")
_STATEMENT = re.compile(
    rb"\b(?:if|else|for|while|do|return|case|switch|new|delete|throw|goto|typedef|define|using)\b|[=?#]|&&|\|\|"
)
_IS_MACRO = re.compile(_MACRO).fullmatch
_QUALIFIERS = frozenset(
    b"static extern inline const volatile virtual explicit constexpr friend mutable register struct union enum class "
    b"typename public: private: protected:".split()
)
_BUILTIN = frozenset(b"unsigned signed long short int char double".split())


def without_decorations(source: bytes) -> bytes:
    text = bytearray(source)

    def erase(start: int, end: int) -> None:
        text[start:end] = blank(text[start:end])

    for match in (*_BEFORE_A_CLASS_NAME.finditer(source), *_ALONE.finditer(source)):
        erase(*match.span(1))
    for _ in range(2):  # A line may have one of each.
        for match in _LOWER_CASE.finditer(bytes(text)):
            erase(*match.span(1))
    for match in _AFTER_A_DECLARATOR.finditer(bytes(text)):
        line = source[source.rfind(b"\n", 0, match.start()) + 1 : match.end(1)]
        if _follows_a_declarator(line, match[1], source[max(match.start() - 400, 0) : match.start()]):
            erase(*match.span(2))
    for match in _HEAD.finditer(bytes(text)):
        if not match[1].islower() and not _STATEMENT.search(match[1]):
            for start, end in _extra_words(match[1]):
                erase(match.start(1) + start, match.start(1) + end)
    return bytes(text)


def _follows_a_declarator(line: bytes, last: bytes, before: bytes) -> bool:
    statement = re.split(rb"[;{}]", before)[-1]
    if _STATEMENT.search(line) or _STATEMENT.search(re.sub(rb"(?s)//[^\n]*|/\*.*?\*/", b"", statement)):
        return False
    if last in (b")", b"const", b"noexcept", b"override"):
        return b"(" in statement
    words = [word for word in _WORD.findall(line) if word not in _QUALIFIERS]
    return (
        bool(_DECLARED_MEMBER.fullmatch(line)) and len(words) > 1 and last not in _BUILTIN and not _IS_MACRO(words[0])
    )


def _extra_words(head: bytes) -> list[tuple[int, int]]:
    """A declaration has one type. Of several words, those that look like macros go, from the left."""
    words = [word for word in _WORD.finditer(head) if word[1] not in _QUALIFIERS]
    others = [word for word in words if word[1] not in _BUILTIN]
    extra = len(others) - (len(others) == len(words))
    return [word.span() for word in others if _IS_MACRO(word[1])][:extra]
