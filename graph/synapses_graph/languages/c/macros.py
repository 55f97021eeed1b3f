"""Rewrite the uses of macros that no grammar can read without expanding them. Every byte keeps its place."""

import re
from collections.abc import Iterator, Sequence

from synapses_graph.languages.blocks.conditionals import Span
from synapses_graph.languages.c.attributes import attributes_in
from synapses_graph.languages.c.tokens import only_code
from synapses_graph.languages.grammar import blank

_MACRO = rb"\b_*[A-Z][A-Z0-9_]{2,}\b"
_ARGUMENTS = rb"(?:\((?:[^()\n]|\([^()\n]*\))*\))"
_MACRO_USE = _MACRO + _ARGUMENTS + b"?"
_IS_MACRO = re.compile(_MACRO).fullmatch
_WORD = re.compile(rb"([\w:]+)(?:<[^<>]*>|%s)?" % _ARGUMENTS)
_COMMENT = re.compile(rb"/\*.*?\*/|//[^\n]*", re.DOTALL)
_STATEMENT = re.compile(
    rb"\b(?:if|else|for|while|do|return|case|switch|new|delete|throw|goto|typedef|define|using|operator)\b"
    rb"|[=?#]| && |\|\|"
)
_QUALIFIERS = re.compile(
    rb"static|extern|inline|const|volatile|virtual|explicit|constexpr|friend|mutable|register|thread_local"
    rb"|struct|union|enum|class|typename|public:|private:|protected:"
).fullmatch
_BUILTIN = rb"(?:unsigned|signed|long|short|int|char|double)"
_IS_BUILTIN = re.compile(_BUILTIN).fullmatch

# Of each of these, the first group goes.
_DECORATIONS = (
    # `Q_OBJECT`, alone on its line, unless it is the type of a function named on the next.
    re.compile(rb"(?m)(?:[;{}]|\*/|\A|^[ \t]*(?:#|//).*)\s*\n[ \t]*(%s)[ \t]*$(?!\s*(?:\w+\s*\(|[,}=|]))" % _MACRO),
    # `void printflike(1, 2) warn(`, which only its arguments give away.
    re.compile(rb"(?m)^[a-z_][\w \t*]*[ \t*]([a-z_]+\([\d, ]+\))(?=\s+[\w*][\w\s*]*\()"),
    # `NORETURN ~Pen()`
    re.compile(rb"(?m)^[ \t]*(%s) +~" % _MACRO),
    # Brackets keep a function's name from being taken for a macro's: `Pen (draw) (int);`
    re.compile(rb"(?m)^\w[\w *]*[ *](\()\w+\) *\("),
    re.compile(rb"(?m)^\w[\w *]*[ *]\(\w+(\)) *\("),
    # Not a macro, but the grammar cannot read `new Pen*[count]`.
    re.compile(rb"\bnew [\w: ]+(\*+) ?\["),
)
# `API int CALL draw(`, from the start of a line to the name.
_HEAD = re.compile(
    rb'(?m)^[ \t]*(?:template *<[^;{\n]*> +|extern "C" +|\[\[[^\]\n]*\]\] +)?'
    + rb"((?:[\w:]++(?:<[^<>;\n]*>|(?<=[A-Z]{3})%s)?+[\s*&]++){2,6}?)" % _ARGUMENTS
    + rb"(?:[\w:~]+\s*[(=;\[]|operator\b)"
)
# `int count GUARDED_BY(lock);` and `void draw() const OVERRIDE {`
_AFTER_A_DECLARATOR = re.compile(
    rb"(\b\w+|[)\]])((?:\s+%s){1,3})(?=\s*(?:[;{]|= (?:0|default|delete)|: ))" % _MACRO_USE
)
_DECLARED_MEMBER = re.compile(rb"[\w:<>, \t*&]+[ *&]\w+(?:\[[\w:]*\])?")
_DEFINITION = re.compile(rb"(?m)^[ \t]*#[ \t]*define(?:[^\n]*\\\n)+[^\n]*")
# After a space at the end of its line, the grammar takes the next line for the macro's value.
_EMPTY_DEFINITION = re.compile(rb"(#[ \t]*define[ \t]+\w+(?:\([\w, .]*\))?)([ \t]+)(?=\r?\n)")
# A call, where no declaration could be: after an operator, or in capitals at the start of a line.
_CALL = re.compile(
    rb"(?m)(?:(?:[=(!?]|\breturn|\w, ) ?&?(?!sizeof|alignof|void|decltype|typeid)\w+|^[ \t]*%s)(?=(\((?:[^()]|%s)*\)))"
    % (_MACRO, _ARGUMENTS)
)
_TYPE = rb"(?:const |struct )*(?:%s(?: %s)*\b[ *]*|bool|float|\w+ ?\*+|(?<=struct )\w+)" % (_BUILTIN, _BUILTIN)
_TYPE_ARGUMENT = re.compile(rb"(?:^\(|,)\s*(%s|[-+*/%%&|^<>=!]{1,2})(?=[,)])" % _TYPE)
# `HANDLER(name, ...) {` at the margin, where the macro writes a function's head.
_DEFINING_MACRO = re.compile(rb"(?m)^(?:static )?(%s) ?\(((?:[^()]|%s)*)\)\s*\{" % (_MACRO, _ARGUMENTS))
_OWNER_AND_NAME = re.compile(rb"\s*[A-Z]\w*\s*,\s*([a-z_]\w*)\s*$")
_FIRST_ARGUMENT = re.compile(rb'\s*(?!%s\b)([A-Za-z_]\w*|"[^"]*")\s*(?:,|$)' % _BUILTIN)
TEST_MACRO = re.compile(r"(?:\w+_)?TEST(?:_\w+)?")
_SUITE_AND_TEST = re.compile(rb"\s*\w+\s*,\s*\w+\s*")
_CAPTURES = re.compile(rb"(?:[=(,]|return)\s*+\[([^\[\];]*[({][^\[\];]*)\](?=\s*[({])")
_DIRECT_CAPTURE = re.compile(rb"(?:(?<=[\[,]))\s*&?\w+(?:(\()(?:[^()]|%s)*(\))|(\{)[^{}]*(\}))" % _ARGUMENTS)


def readable(source: bytes, decorations: Sequence[str]) -> bytes:
    """`decorations` are macros that are known to stand for attributes."""
    text, code = bytearray(source), bytearray(only_code(source))
    if decorations:
        for use in list(re.finditer(rb"\b(?:%s)\b" % "|".join(decorations).encode(), code)):
            text[use.start() : use.end()] = code[use.start() : use.end()] = blank(use[0])
    for start, end in attributes_in(bytes(code)):
        text[start:end] = blank(text[start:end])
    for start, replacement in (*_defining_macros(bytes(code)), *_direct_captures(bytes(code))):
        text[start : start + len(replacement)] = replacement
    for find in (_comments_in_definitions, _decorations, _after_declarators, _in_heads):
        for start, end in find(bytes(text)):
            text[start:end] = blank(text[start:end])
    for call in _CALL.finditer(bytes(text)):  # `cast(Pen *, x)` takes a type, and `fold(+, a, b)` an operator.
        for argument in _TYPE_ARGUMENT.finditer(call[1]) if b"," in call[1] or call[0].isupper() else ():
            start, end = (call.start(1) + place for place in argument.span(1))
            text[start:end] = b"0".ljust(end - start)
    return _EMPTY_DEFINITION.sub(rb"\2\1", bytes(text))


def _defining_macros(code: bytes) -> Iterator[tuple[int, bytes]]:
    """Leave only the argument that names the function. A test's title becomes a word of its length."""
    for head in _DEFINING_MACRO.finditer(code):
        is_test_of_suite = TEST_MACRO.fullmatch(head[1].decode()) and _SUITE_AND_TEST.fullmatch(head[2])
        if not is_test_of_suite and (name := _OWNER_AND_NAME.match(head[2]) or _FIRST_ARGUMENT.match(head[2])):
            word = b"_" * len(name[1]) if name[1].startswith(b'"') and b"\n" not in name[1] else name[1]
            yield head.start(2), blank(head[2][: name.start(1)]) + word + blank(head[2][name.end(1) :])


def _direct_captures(code: bytes) -> Iterator[tuple[int, bytes]]:
    """The grammar reads the capture `[a = b]`, and neither `[a(b)]` nor `[a{b}]`."""
    for listed in _CAPTURES.finditer(code):
        for capture in _DIRECT_CAPTURE.finditer(code, *listed.span(1)):
            opener = 1 if capture[1] else 3
            yield from ((capture.start(opener), b"="), (capture.start(opener + 1), b" "))


def _comments_in_definitions(source: bytes) -> Iterator[Span]:
    for definition in _DEFINITION.finditer(source):
        for comment in _COMMENT.finditer(source, *definition.span()):
            if comment[0].startswith(b"/*") and b"\n" not in comment[0]:
                yield comment.span()


def _decorations(source: bytes) -> Iterator[Span]:
    return (match.span(1) for pattern in _DECORATIONS for match in pattern.finditer(source))


def _after_declarators(source: bytes) -> Iterator[Span]:
    for match in _AFTER_A_DECLARATOR.finditer(source):
        line = source[source.rfind(b"\n", 0, match.start()) + 1 : match.end(1)]
        statement = re.split(rb"[;{}]", _COMMENT.sub(b"", source[max(match.start() - 400, 0) : match.start()]))[-1]
        if _STATEMENT.search(_COMMENT.sub(b"", line)) or _STATEMENT.search(statement):
            continue
        words = [word for word in _WORD.findall(line) if not _QUALIFIERS(word)]
        is_member = (
            _DECLARED_MEMBER.fullmatch(line) and len(words) > 1 and not (_IS_BUILTIN(match[1]) or _IS_MACRO(words[0]))
        )
        if b"(" in statement if match[1] in (b")", b"const", b"noexcept", b"override") else is_member:
            yield match.span(2)


def _in_heads(source: bytes) -> Iterator[Span]:
    """A declaration has one type. Of several words, those that look like macros go, or else the first."""
    for head in _HEAD.finditer(source):
        is_function = head.start() == head.start(1) and head[0].endswith(b"(") and head[1].count(b"\n") < 2
        if (is_function or not head[1].islower()) and not _STATEMENT.search(head[1]):
            words = [word for word in _WORD.finditer(source, *head.span(1)) if not _QUALIFIERS(word[1])]
            others = [word for word in words if not _IS_BUILTIN(word[1])]
            macros = [word for word in others if _IS_MACRO(word[1])]
            suspects = macros or [word for word in others if is_function and b"_" in word[1]]
            yield from (word.span() for word in suspects[: len(others) - (len(others) == len(words))])
