"""Rewrite the uses of macros that the grammar cannot parse without expanding them. Every byte keeps its offset."""

import re
from collections.abc import Iterator, Sequence

from synapses_graph.languages.blocks.conditionals import Span
from synapses_graph.languages.c.attributes import find_attribute_spans
from synapses_graph.languages.c.tokens import COMMENT_PATTERN
from synapses_graph.languages.grammar import blank_out

_MACRO_NAME = rb"\b_*[A-Z][A-Z0-9_]{2,}\b"
_CALL_ARGS = rb"(?:\((?:[^()\n]|\([^()\n]*\))*\))"
_MACRO_CALL = _MACRO_NAME + _CALL_ARGS + b"?"
_is_macro_name = re.compile(_MACRO_NAME).fullmatch
_WORD_WITH_ARGS = re.compile(rb"([\w:]+)(?:<[^<>]*>|%s)?" % _CALL_ARGS)
_COMMENT = re.compile(COMMENT_PATTERN, re.DOTALL)
_NON_DECLARATION_TOKEN = re.compile(
    rb"\b(?:if|else|for|while|do|return|case|switch|new|delete|throw|goto|typedef|define|using|operator)\b"
    rb"|[=?#]| && |\|\|"
)
_is_specifier = re.compile(
    rb"static|extern|inline|const|volatile|virtual|explicit|constexpr|friend|mutable|register|thread_local"
    rb"|struct|union|enum|class|typename|public:|private:|protected:"
).fullmatch
_C_NUMERIC = rb"(?:unsigned|signed|long|short|int|char|double)"
_is_numeric_type = re.compile(_C_NUMERIC).fullmatch

# The first group of each of these patterns is blanked. The comments give examples of what they match.
_UNPARSABLE_PATTERNS = (
    # `Q_OBJECT` alone on its line, unless it is the return type of a function that is named on the next line.
    re.compile(
        rb"(?m)(?:[;{}]|\*/|\A|^[ \t]*(?:#|//).*)\s*\n[ \t]*(%s)[ \t]*$(?!\s*(?:\w+\s*\(|[,}=|]))" % _MACRO_NAME
    ),
    # `void printflike(1, 2) warn(`, where only the numeric arguments show that it is a macro.
    re.compile(rb"(?m)^[a-z_][\w \t*]*[ \t*]([a-z_]+\([\d, ]+\))(?=\s+[\w*][\w\s*]*\()"),
    # `NORETURN ~Pen()`
    re.compile(rb"(?m)^[ \t]*(%s) +~" % _MACRO_NAME),
    # `Pen (draw) (int);`, where the parentheses keep the name from being expanded as a macro.
    re.compile(rb"(?m)^\w[\w *]*[ *](\()\w+\) *\("),
    re.compile(rb"(?m)^\w[\w *]*[ *]\(\w+(\)) *\("),
    # `new Pen*[count]`, which has no macro, but which the grammar cannot parse.
    re.compile(rb"\bnew [\w: ]+(\*+) ?\["),
)
# This matches `API int CALL draw(`, from the start of a line to the declared name.
_DECLARATION_HEADER = re.compile(
    rb'(?m)^[ \t]*(?:template *<[^;{\n]*> +|extern "C" +|\[\[[^\]\n]*\]\] +)?'
    + rb"((?:[\w:]++(?:<[^<>;\n]*>|(?<=[A-Z]{3})%s)?+[\s*&]++){2,6}?)" % _CALL_ARGS
    + rb"(?:[\w:~]+\s*[(=;\[]|operator\b)"
)
# This matches the macros in `int count GUARDED_BY(lock);` and `void draw() const OVERRIDE {`.
_TRAILING_MACROS = re.compile(rb"(\b\w+|[)\]])((?:\s+%s){1,3})(?=\s*(?:[;{]|= (?:0|default|delete)|: ))" % _MACRO_CALL)
_FIELD_DECLARATION = re.compile(rb"[\w:<>, \t*&]+[ *&]\w+(?:\[[\w:]*\])?")
_MULTILINE_DEFINE = re.compile(rb"(?m)^[ \t]*#[ \t]*define(?:[^\n]*\\\n)+[^\n]*")
# If an empty `#define` ends in a space, the grammar takes the next line for the macro's value.
_EMPTY_DEFINE = re.compile(rb"(#[ \t]*define[ \t]+\w+(?:\([\w, .]*\))?)([ \t]+)(?=\r?\n)")
# This matches a call that cannot be a declaration: after an operator, or in capitals at the start of a line.
_UNAMBIGUOUS_CALL = re.compile(
    rb"(?m)(?:(?:[=(!?]|\breturn|\w, ) ?&?(?!sizeof|alignof|offsetof|void|decltype|typeid)\w+|^[ \t]*%s)"
    rb"(?=(\((?:[^()]|%s)*\)))" % (_MACRO_NAME, _CALL_ARGS)
)
_TYPE_NAME = rb"(?:const |struct )*(?:%s(?: %s)*\b[ *]*|bool|float|\w+ ?\*+|(?<=struct )\w+)" % (_C_NUMERIC, _C_NUMERIC)
_TYPE_OR_OPERATOR_ARGUMENT = re.compile(rb"(?:^\(|,)\s*(%s|[-+*/%%&|^<>=!]{1,2})(?=[,)])" % _TYPE_NAME)
# This matches an unindented `HANDLER(name, ...) {`, where the macro expands to a function header.
_FUNCTION_DEFINING_MACRO = re.compile(rb"(?m)^(?:static )?(%s) ?\(((?:[^()]|%s)*)\)\s*\{" % (_MACRO_NAME, _CALL_ARGS))
_CLASS_AND_METHOD_MACRO_ARGS = re.compile(rb"\s*[A-Z]\w*\s*,\s*([a-z_]\w*)\s*$")
_FIRST_ARGUMENT = re.compile(rb'\s*(?!%s\b)([A-Za-z_]\w*|"[^"]*")\s*(?:,|$)' % _C_NUMERIC)
TEST_MACRO = re.compile(r"(?:\w+_)?TEST(?:_\w+)?")
_SUITE_AND_TEST_ARGUMENTS = re.compile(rb"\s*\w+\s*,\s*\w+\s*")
_LAMBDA_CAPTURE_LIST = re.compile(rb"(?:[=(,]|return)\s*+\[([^\[\];]*[({][^\[\];]*)\](?=\s*[({])")
_LAMBDA_INIT_CAPTURE = re.compile(rb"(?:(?<=[\[,]))\s*&?\w+(?:(\()(?:[^()]|%s)*(\))|(\{)[^{}]*(\}))" % _CALL_ARGS)


def make_parsable(source: bytes, masked: bytes, attribute_macros: Sequence[str]) -> bytes:
    """`masked` is the source without its comments, strings and directives."""
    text, code = bytearray(source), bytearray(masked)
    if attribute_macros:
        for use in list(re.finditer(rb"\b(?:%s)\b" % "|".join(attribute_macros).encode(), code)):
            text[use.start() : use.end()] = code[use.start() : use.end()] = blank_out(use[0])
    for start, end in find_attribute_spans(bytes(code)):
        text[start:end] = blank_out(text[start:end])
    for start, replacement in (*_simplify_defining_macros(bytes(code)), *_rewrite_lambda_captures(bytes(code))):
        text[start : start + len(replacement)] = replacement
    for find in (_find_comments_in_defines, _find_unsupported_syntax, _find_trailing_macros, _find_leading_macros):
        for start, end in find(bytes(text)):
            text[start:end] = blank_out(text[start:end])
    # A macro can take a type, as in `cast(Pen *, x)`, or an operator, as in `fold(+, a, b)`. Each becomes `0`.
    for call in _UNAMBIGUOUS_CALL.finditer(bytes(text)):
        for argument in _TYPE_OR_OPERATOR_ARGUMENT.finditer(call[1]) if b"," in call[1] or call[0].isupper() else ():
            start, end = (call.start(1) + offset for offset in argument.span(1))
            text[start:end] = b"0".ljust(end - start)
    return _EMPTY_DEFINE.sub(rb"\2\1", bytes(text))


def _simplify_defining_macros(code: bytes) -> Iterator[tuple[int, bytes]]:
    """Keep only the argument that names the function. A test's title becomes an identifier of the same length."""
    for header in _FUNCTION_DEFINING_MACRO.finditer(code):
        is_test_of_suite = TEST_MACRO.fullmatch(header[1].decode()) and _SUITE_AND_TEST_ARGUMENTS.fullmatch(header[2])
        name = _CLASS_AND_METHOD_MACRO_ARGS.match(header[2]) or _FIRST_ARGUMENT.match(header[2])
        if name and not is_test_of_suite:
            word = b"_" * len(name[1]) if name[1].startswith(b'"') and b"\n" not in name[1] else name[1]
            yield header.start(2), blank_out(header[2][: name.start(1)]) + word + blank_out(header[2][name.end(1) :])


def _rewrite_lambda_captures(code: bytes) -> Iterator[tuple[int, bytes]]:
    """Rewrite the captures `[a(b)]` and `[a{b}]` as `[a = b]`, which is the only form that the grammar parses."""
    for capture_list in _LAMBDA_CAPTURE_LIST.finditer(code):
        for capture in _LAMBDA_INIT_CAPTURE.finditer(code, *capture_list.span(1)):
            opener = 1 if capture[1] else 3
            yield from ((capture.start(opener), b"="), (capture.start(opener + 1), b" "))


def _find_comments_in_defines(source: bytes) -> Iterator[Span]:
    for definition in _MULTILINE_DEFINE.finditer(source):
        for comment in _COMMENT.finditer(source, *definition.span()):
            if comment[0].startswith(b"/*") and b"\n" not in comment[0]:
                yield comment.span()


def _find_unsupported_syntax(source: bytes) -> Iterator[Span]:
    return (match.span(1) for pattern in _UNPARSABLE_PATTERNS for match in pattern.finditer(source))


def _find_trailing_macros(source: bytes) -> Iterator[Span]:
    for match in _TRAILING_MACROS.finditer(source):
        line = source[source.rfind(b"\n", 0, match.start()) + 1 : match.end(1)]
        statement = re.split(rb"[;{}]", _COMMENT.sub(b"", source[max(match.start() - 400, 0) : match.start()]))[-1]
        if _NON_DECLARATION_TOKEN.search(_COMMENT.sub(b"", line)) or _NON_DECLARATION_TOKEN.search(statement):
            continue
        words = [word for word in _WORD_WITH_ARGS.findall(line) if not _is_specifier(word)]
        is_member = _FIELD_DECLARATION.fullmatch(line) and len(words) > 1
        is_member = is_member and not (_is_numeric_type(match[1]) or _is_macro_name(words[0]))
        if b"(" in statement if match[1] in (b")", b"const", b"noexcept", b"override") else is_member:
            yield match.span(2)


def _find_leading_macros(source: bytes) -> Iterator[Span]:
    """A declaration has only one type, so yield its extra words: those that look like macros, or else the first."""
    for header in _DECLARATION_HEADER.finditer(source):
        is_function = header.start() == header.start(1) and header[0].endswith(b"(") and header[1].count(b"\n") < 2
        if (is_function or not header[1].islower()) and not _NON_DECLARATION_TOKEN.search(header[1]):
            words = [word for word in _WORD_WITH_ARGS.finditer(source, *header.span(1)) if not _is_specifier(word[1])]
            others = [word for word in words if not _is_numeric_type(word[1])]
            macros = [word for word in others if _is_macro_name(word[1])]
            suspects = macros or [word for word in others if is_function and b"_" in word[1]]
            yield from (word.span() for word in suspects[: len(others) - (len(others) == len(words))])
