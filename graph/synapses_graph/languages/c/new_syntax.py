"""Rewrite the syntax of C23 and C++20 to C++26 that the grammars lack. Every byte keeps its offset."""

import re
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.languages.blocks.conditionals import Span
from synapses_graph.languages.c.tokens import blank_non_code
from synapses_graph.languages.grammar import blank_out

INFERRED_TYPE = b"_T"  # In C, it replaces `auto` and `typeof(...)`.
_PARENS = rb"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_BRACES = rb"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_LAMBDA_SPECIFIERS = rb"(?:(?:mutable|constexpr|consteval|noexcept|static)\b\s*+)"
_MODULE_LINE = re.compile(
    rb"""(?m)^[ \t]*(?P<export>export\s+)?(?P<keyword>module|import)\b\s*(?P<name>[\w.]*(?::[\w.]+)?|<.*?>|".*?")\s*;"""
)
_EMBED = re.compile(rb"(?m)^[ \t]*(#[ \t]*embed\b.*)")
_BRACED_ESCAPE = re.compile(rb"\\[Nuxo]\{[\w -]+\}")
_BRACED_DESIGNATOR = re.compile(rb"[{,]\s*(\.\w+)(%s)" % _BRACES)


class _Rewrite(Struct, frozen=True):
    hint: bytes  # The pattern is tried only on code that has these bytes.
    pattern: bytes  # Its first group is replaced.
    replacement: bytes = b""
    has_calls: bool = False  # The replaced text may call functions.


_END_LABEL = _Rewrite(b":", rb"\n[ \t]*+(?!default|public|private|protected)(\w++:)\s*+\}")
_C_REWRITES = (
    _END_LABEL,
    _Rewrite(b"auto", rb"\b(auto|__auto_type)\s+(?:const\s+)?\**\w+\s*=", INFERRED_TYPE),
    _Rewrite(b"typeof", rb"\b(_{0,2}typeof(?:_unqual)?_{0,2}\s*%s)" % _PARENS, INFERRED_TYPE),
    _Rewrite(b"_BitInt", rb"\b(_BitInt\s*%s)" % _PARENS, b"int"),
    _Rewrite(b"wb", rb"\b\d[\da-fA-Fx']*?u?(wb)u?\b"),
    _Rewrite(b"enum", rb"\benum\b\s*\w*\s*(:[\w\s]+)\{"),
    _Rewrite(b"){", rb"\(((?:(?:static|constexpr|thread_local|register) )+)[\w \[\]*]+\)\{"),
    _Rewrite(b"[[", rb"(\[\[.*?\]\])"),
)
_CPP_REWRITES = (
    _END_LABEL,
    _Rewrite(b"(this ", rb"\((this) +(?!and\b|or\b|not_eq\b)[A-Za-z_]"),
    _Rewrite(b"consteval", rb"\bif(\s+(?:!\s*|not\s+)?consteval)\b", b"(1)"),
    _Rewrite(b"consteval", rb"(?m)^[ \t]*(consteval\s*%s)" % _BRACES, has_calls=True),
    _Rewrite(b"] ", rb"\](?<!\]\])\s*+(%s++(?:->[^{};]+)?)\{" % _LAMBDA_SPECIFIERS),
    _Rewrite(b") static", rb"\) (static)\s*(?:\{|->|noexcept|constexpr)"),
    _Rewrite(b"[[", rb"\](?<!\]\])\s*(\[\[[^\]]*\]\])\s*[({]"),
    _Rewrite(b"[[", rb"\w\s*(\[\[[^\]]*\]\])\s*[,\]]"),
    _Rewrite(b"[[=", rb"(\[\[=.*?\]\])"),
    _Rewrite(b"export", rb"(?m)^[ \t]*(export)\s+(?![=(.]|->)"),
    _Rewrite(b"->*", rb"(->\*)(?<!operator->\*)", b".*"),
    _Rewrite(b"...[", rb"\w(\.\.\.\[[^\[\]]+\])"),
    _Rewrite(b"...", rb"\bauto[ &]*\[[\w, ]*(\.\.\.)"),
    _Rewrite(b"friend", rb"\b(friend [\w:, .]+\.\.\.;)"),
    _Rewrite(b"delete(", rb"=\s*delete(%s)" % _PARENS),
    _Rewrite(
        b"static_assert", rb"\bstatic_assert\s*\((?:[^(),;]|%s)*+(,\s*[\w:]+%s)\)" % (_PARENS, _PARENS), b"", True
    ),
    _Rewrite(b"template for", rb"\b(template) for\b"),
    _Rewrite(b"^^", rb"(\^\^(?:::(?!\w)|(?:unsigned|int|long|char|bool|float|double|void)\b[ *&]*))", b"0"),
    _Rewrite(b"^^", rb"(\^\^)"),
    _Rewrite(b":]", rb"(\[:(?!:)[^;]*?:\])", b"_", has_calls=True),
    _Rewrite(b"template", rb"[<,]\s*(template\s*<[^<>]*>\s*(?:concept|auto))\b", b"class"),
    *(
        _Rewrite(
            word,
            rb"(?m)^(?![ \t]*(?:if|while|for|switch|else)\b)[^\n()=]*[\w>*&] [\w:~]+%s[\w\s:<>*&-]*?"
            rb"((?:\s(?:pre|post)\s*%s\s*?)+)\s*[;{]" % (_PARENS, _PARENS),
            has_calls=True,
        )
        for word in (b" pre(", b" post(", b" pre (", b" post (")
    ),
)


class ModuleLine(Struct):
    name: str  # A header unit's name keeps its quotes or brackets, and a partition's begins with its module's.
    line: int
    is_import: bool  # An implementation unit imports its own module.


class RewrittenSource(Struct):
    source: bytes
    code: bytes  # This is the source without its comments, strings and directives.
    hidden_calls: list[Span] = []
    modules: list[ModuleLine] = []


def rewrite_new_syntax(source: bytes, *, is_cpp: bool) -> RewrittenSource:
    code = blank_non_code(source)
    result, text, masked = RewrittenSource(source, code), bytearray(source), bytearray(code)

    def put(start: int, end: int, replacement: bytes = b"") -> None:
        blank = blank_out(text[start:end])
        if b"\n" not in blank[: len(replacement)]:
            text[start:end] = masked[start:end] = replacement + blank[len(replacement) :]

    if is_cpp and (b"module" in code or b"import" in code):
        lines = [line for line in _MODULE_LINE.finditer(source) if code[line.start("keyword")] != ord(" ")]
        result.modules = list(_read_module_lines(lines))
        for line in lines:
            put(*line.span())
    for rewrite in _CPP_REWRITES if is_cpp else _C_REWRITES:
        for found in re.finditer(rewrite.pattern, bytes(masked)) if rewrite.hint in masked else ():
            put(*found.span(1), rewrite.replacement)
            result.hidden_calls += [found.span(1)] if rewrite.has_calls else []
    for found in _EMBED.finditer(source) if b"embed" in source else ():
        put(*found.span(1), b"0")
    for found in _BRACED_ESCAPE.finditer(source) if is_cpp else ():
        put(*found.span(), b"_")
    for found in _BRACED_DESIGNATOR.finditer(bytes(masked)) if is_cpp else ():
        if text[found.start(1) - 1] == ord(" "):  # `.size{2}` needs one more byte to become `.size={2}`.
            put(found.start(1) - 1, found.end(1), found[1] + b"=")
        elif re.fullmatch(rb"\{[^{}.]*\w[^{}.]*\}", found[2]):
            put(found.start(2), found.start(2) + 1, b"=")
            put(found.end(2) - 1, found.end(2))
        else:
            put(*found.span(1))
    result.source, result.code = bytes(text), bytes(masked)
    return result


def _read_module_lines(lines: list[re.Match[bytes]]) -> Iterator[ModuleLine]:
    own = ""
    for line in lines:
        name, number = line["name"].decode(errors="replace"), line.string.count(b"\n", 0, line.start()) + 1
        if line["keyword"] == b"import":
            yield ModuleLine(own + name if name.startswith(":") else name, number, is_import=True)
        elif name and not name.startswith(":"):
            own = name.partition(":")[0]
            yield ModuleLine(name, number, is_import=not line["export"] and own == name)
