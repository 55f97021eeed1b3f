"""Find the attributes, and the macros that expand to attributes, that would make the grammar misread a definition."""

import re
from collections.abc import Iterator

from synapses_graph.languages.blocks.conditionals import Span

_MACRO_NAME = rb"(?:_*[A-Z][A-Z0-9_]+|__\w+|_[A-Z]\w*_)\b"
_is_macro_name = re.compile(_MACRO_NAME).fullmatch
_CALL_ARGS = rb"\((?:[^()]|\((?:[^()]|\([^()]*+\))*\))*\)"
_PRIMITIVE_TYPE = rb"(?:unsigned|signed|long|short|int|char|float|double|void|bool|auto)\b"
_SPECIFIER = rb"(?:static|extern|inline|const|constexpr|volatile|register|struct|union|enum|class|typename)\b"
_NON_TYPE_KEYWORD = rb"(?:return|else|case|goto|new|delete|throw|typedef|using|do|and|or|not|operator|co_\w+)\b"

_TYPE_HEADER_WORD = re.compile(
    rb"\[\[[^\]]*\]\]|(?P<call>(?:%s|alignas|_Alignas)\s*%s)|(?P<word>\w++(?:::\w++)*)(?:<[^;{}]*>)?"
    % (_MACRO_NAME, _CALL_ARGS)
)
_TYPE_HEADER = re.compile(
    rb"\b(?P<keyword>class|struct|union|enum(?:\s+(?:class|struct)\b)?|namespace)\b(?!\s+(?:class|struct)\b)"
    rb"(?P<words>(?:\s*+(?>%s)){2,8})\s*(?=\{|:\s*[A-Za-z_])" % _TYPE_HEADER_WORD.pattern
)
_is_standard_attribute = re.compile(rb"\[\[|final$|alignas\b|__attribute__\b|__declspec\b").match
_is_final_specifier = re.compile(rb"(?:\w+_)?(?:final|sealed)_*", re.IGNORECASE).fullmatch
# This tells a type definition from `for (struct item x : all)` and from `struct point origin {0, 0}`.
_starts_bases_or_members = re.compile(rb":[^(){};]*\{|\{[^{}]*?(?:;|[\w)]\s*\{)").match
_starts_empty_braces = re.compile(rb"\{\s*\}").match

_PACKING_ATTRIBUTE = (
    rb"(?:__packed\w*|_*(?:[A-Z]+_)*PACKED_*|(?:__aligned|_*(?:[A-Z]+_)*ALIGN(?:ED)?_*)%s)(?!\w)" % _CALL_ARGS
)
_PROTOTYPE_MACRO = rb"(?:OF|_*P_?|\w*(?:PARAMS|PROTO|_ARGS)_?)"
_NOT_A_TYPE = b"|".join((_MACRO_NAME, _NON_TYPE_KEYWORD, _SPECIFIER))
_TYPE_NAME = rb"(?:%s\s+)*(?:%s\s+(?=%s))*(?!%s)[\w:]++" % (_SPECIFIER, _PRIMITIVE_TYPE, _PRIMITIVE_TYPE, _NOT_A_TYPE)
_DECLARED_NAME = rb"(?!%s|%s)[a-z]\w*+" % (_PRIMITIVE_TYPE, _SPECIFIER)
_MACRO_WRAPPED_NAME = rb"(?!%s)([A-Z][A-Z0-9_]+\()[A-Za-z_]\w*(\))" % _PACKING_ATTRIBUTE
# Every group of each of these patterns is blanked. The comments give examples of what they match.
_C_ATTRIBUTE_PATTERNS = (
    # `typedef struct PACKED {` and `} __packed;`
    re.compile(rb"(?:typedef\s+(?:struct|union)\s+(?=\w+\s*\{)|\}[ \t]*)(%s)" % _PACKING_ATTRIBUTE),
    # `int count UNUSED = 0` and `int all[4] ALIGNED(8) = {0}`
    re.compile(
        rb"(?m)(?:^|[;{}(,])[ \t]*+%s[ \t*&]++%s(?:\[\w*\])*[ \t]++(%s(?:%s(?=\s*=))?)(?=\s*[=,;)])"
        % (_TYPE_NAME, _DECLARED_NAME, _MACRO_NAME, _CALL_ARGS)
    ),
    # `(UNUSED int count)`
    re.compile(rb"[(,]\s*+(%s)\s++(?=%s[\s*&]++%s\s*[,)])" % (_MACRO_NAME, _TYPE_NAME, _DECLARED_NAME)),
    # `int (CALLBACK *done)(void)`
    re.compile(rb"\((%s)(?=\s*\*\s*\w+\)\s*\()" % _MACRO_NAME),
    # `int fill OF((int count));`
    re.compile(rb"[ *]%s(?<!return)(?<!else) +(%s ?\()%s(\))(?=\s*;)" % (_DECLARED_NAME, _PROTOTYPE_MACRO, _CALL_ARGS)),
    # `LOCAL(int) fill(`, where the macro's argument is the return type.
    re.compile(rb"(?m)^(\w*[A-Z]{3}\w*\()[A-Za-z_][\w *]*(\))(?=\s*%s\s*\()" % _DECLARED_NAME),
    # A macro wraps the name in `struct SYM(pen) {`, `} SYM(pen_t);` and `int SYM(count) = 1`.
    re.compile(rb"\b(?:class|struct|union|enum)\s+%s(?=\s*(?:\{|final\b|:(?!:)))" % _MACRO_WRAPPED_NAME),
    re.compile(rb"(?m)^(?:typedef\b.*)?\} *%s(?=;)" % _MACRO_WRAPPED_NAME),
    re.compile(rb"(?m)^%s[ *]+%s(?= *(?:\[|=(?! *de(?:fault|lete))))" % (_TYPE_NAME, _MACRO_WRAPPED_NAME)),
    # These markers are meant for the code generators of Qt and Unreal.
    re.compile(
        rb"\b(Q_(?:OBJECT|GADGET)\b|(?:Q_(?:PROPERTY|ENUMS?|FLAGS?|INTERFACES|CLASSINFO)|GENERATED_\w*BODY"
        rb"|U(?:CLASS|STRUCT|ENUM|INTERFACE|FUNCTION|PROPERTY|META))%s)" % _CALL_ARGS
    ),
    re.compile(rb"p(?:ublic|rotected|rivate) +(slots|Q_SLOTS)(?=\s*:)"),
    re.compile(rb"[;{}:]\s*+((?:signals|Q_SIGNALS) *:)(?!:)"),
)


def find_attribute_spans(code: bytes) -> Iterator[Span]:
    """The comments, strings and directives in `code` must already be blanked."""
    for pattern in _C_ATTRIBUTE_PATTERNS:
        for match in pattern.finditer(code):
            yield from map(match.span, range(1, pattern.groups + 1))
    for head in _TYPE_HEADER.finditer(code):
        yield from _attribute_spans_in_type_header(code, head)


def _attribute_spans_in_type_header(code: bytes, header: re.Match[bytes]) -> list[Span]:
    """Return the spans of all words but the type's name, which in `class API alignas(16) Pen FINAL : Tool` is `Pen`."""
    words = list(_TYPE_HEADER_WORD.finditer(code, *header.span("words")))
    names = [word for word in words if word["word"] and not _is_final_specifier(word["word"])]
    if not names:
        return []
    name = ([word for word in names if not _is_macro_name(word["word"])] or names)[-1]
    others = [word for word in words if word is not name]
    if all(_is_standard_attribute(word[0]) for word in others):
        return []
    if header["keyword"] in (b"struct", b"union", b"enum"):  # These keywords also begin variables and functions.
        if any(word["call"] and word.start() > name.start() for word in others):
            return []
        only_macros = name is names[-1] and all(_is_macro_name(word["word"]) for word in names[:-1])
        is_memberless = header["keyword"] == b"enum" or _starts_empty_braces(code, header.end())
        if not (only_macros if is_memberless else _starts_bases_or_members(code, header.end())):
            return []
    return [word.span() for word in others]
