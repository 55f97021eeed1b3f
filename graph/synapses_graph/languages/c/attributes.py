"""Find the attributes, and the macros that stand for them, which would make the grammar misread a definition."""

import re
from collections.abc import Iterator

from synapses_graph.languages.blocks.conditionals import Span

_MACRO = rb"(?:_*[A-Z][A-Z0-9_]+|__\w+|_[A-Z]\w*_)\b"
_IS_MACRO = re.compile(_MACRO).fullmatch
_ARGUMENTS = rb"\((?:[^()]|\((?:[^()]|\([^()]*+\))*\))*\)"
_BUILTIN = rb"(?:unsigned|signed|long|short|int|char|float|double|void|bool|auto)\b"
_QUALIFIER = rb"(?:static|extern|inline|const|constexpr|volatile|register|struct|union|enum|class|typename)\b"
_KEYWORD = rb"(?:return|else|case|goto|new|delete|throw|typedef|using|do|and|or|not|operator|co_\w+)\b"

_HEAD_WORD = re.compile(
    rb"\[\[[^\]]*\]\]|(?P<call>(?:%s|alignas|_Alignas)\s*%s)|(?P<word>\w++(?:::\w++)*)(?:<[^;{}]*>)?"
    % (_MACRO, _ARGUMENTS)
)
_TYPE_HEAD = re.compile(
    rb"\b(?P<keyword>class|struct|union|enum(?:\s+(?:class|struct)\b)?|namespace)\b(?!\s+(?:class|struct)\b)"
    rb"(?P<words>(?:\s*+(?>%s)){2,8})\s*(?=\{|:\s*[A-Za-z_])" % _HEAD_WORD.pattern
)
_IS_STANDARD = re.compile(rb"\[\[|final$|alignas\b|__attribute__\b|__declspec\b").match
_IS_FINAL = re.compile(rb"(?:\w+_)?(?:final|sealed)_*", re.IGNORECASE).fullmatch
# Bases or members follow, and not the rest of `for (struct item x : all)` or `struct point origin {0, 0}`.
_HAS_MEMBERS = re.compile(rb":[^(){};]*\{|\{[^{}]*?(?:;|[\w)]\s*\{)").match
_IS_EMPTY = re.compile(rb"\{\s*\}").match

_PACKED = rb"(?:__packed\w*|_*(?:[A-Z]+_)*PACKED_*|(?:__aligned|_*(?:[A-Z]+_)*ALIGN(?:ED)?_*)%s)(?!\w)" % _ARGUMENTS
_PROTOTYPE_MACRO = rb"(?:OF|_*P_?|\w*(?:PARAMS|PROTO|_ARGS)_?)"
_TYPE = rb"(?:%s\s+)*(?:%s\s+(?=%s))*(?!%s|%s|%s)[\w:]++" % (
    _QUALIFIER,
    _BUILTIN,
    _BUILTIN,
    _MACRO,
    _KEYWORD,
    _QUALIFIER,
)
_NAME = rb"(?!%s|%s)[a-z]\w*+" % (_BUILTIN, _QUALIFIER)
_WRAPPED_NAME = rb"(?!%s)([A-Z][A-Z0-9_]+\()[A-Za-z_]\w*(\))" % _PACKED
# Of each of these, every group goes.
_DECORATIONS = (
    # `typedef struct PACKED {` and `} __packed;`
    re.compile(rb"(?:typedef\s+(?:struct|union)\s+(?=\w+\s*\{)|\}[ \t]*)(%s)" % _PACKED),
    # `int count UNUSED = 0` and `int all[4] ALIGNED(8) = {0}`
    re.compile(
        rb"(?m)(?:^|[;{}(,])[ \t]*+%s[ \t*&]++%s(?:\[\w*\])*[ \t]++(%s(?:%s(?=\s*=))?)(?=\s*[=,;)])"
        % (_TYPE, _NAME, _MACRO, _ARGUMENTS)
    ),
    # `(UNUSED int count)`
    re.compile(rb"[(,]\s*+(%s)\s++(?=%s[\s*&]++%s\s*[,)])" % (_MACRO, _TYPE, _NAME)),
    # `int (CALLBACK *done)(void)`
    re.compile(rb"\((%s)(?=\s*\*\s*\w+\)\s*\()" % _MACRO),
    # `int fill OF((int count));`
    re.compile(rb"[ *]%s(?<!return)(?<!else) +(%s ?\()%s(\))(?=\s*;)" % (_NAME, _PROTOTYPE_MACRO, _ARGUMENTS)),
    # `LOCAL(int) fill(`, where the argument is the type.
    re.compile(rb"(?m)^(\w*[A-Z]{3}\w*\()[A-Za-z_][\w *]*(\))(?=\s*%s\s*\()" % _NAME),
    # A macro around the name of a type or variable: `struct SYM(pen) {`, `} SYM(pen_t);` and `int SYM(count) = 1`.
    re.compile(rb"\b(?:class|struct|union|enum)\s+%s(?=\s*(?:\{|final\b|:(?!:)))" % _WRAPPED_NAME),
    re.compile(rb"(?m)^(?:typedef\b.*)?\} *%s(?=;)" % _WRAPPED_NAME),
    re.compile(rb"(?m)^%s[ *]+%s(?= *(?:\[|=(?! *de(?:fault|lete))))" % (_TYPE, _WRAPPED_NAME)),
    # What the code generators of Qt and Unreal read.
    re.compile(
        rb"\b(Q_(?:OBJECT|GADGET)\b|(?:Q_(?:PROPERTY|ENUMS?|FLAGS?|INTERFACES|CLASSINFO)|GENERATED_\w*BODY"
        rb"|U(?:CLASS|STRUCT|ENUM|INTERFACE|FUNCTION|PROPERTY|META))%s)" % _ARGUMENTS
    ),
    re.compile(rb"p(?:ublic|rotected|rivate) +(slots|Q_SLOTS)(?=\s*:)"),
    re.compile(rb"[;{}:]\s*+((?:signals|Q_SIGNALS) *:)(?!:)"),
)


def attributes_in(code: bytes) -> Iterator[Span]:
    """`code` has no comments, strings or directives."""
    for pattern in _DECORATIONS:
        for match in pattern.finditer(code):
            yield from map(match.span, range(1, pattern.groups + 1))
    for head in _TYPE_HEAD.finditer(code):
        yield from _around_type_name(code, head)


def _around_type_name(code: bytes, head: re.Match[bytes]) -> list[Span]:
    """Of `class API alignas(16) Pen FINAL : Tool`, only `Pen` stays."""
    words = list(_HEAD_WORD.finditer(code, *head.span("words")))
    names = [word for word in words if word["word"] and not _IS_FINAL(word["word"])]
    if not names:
        return []
    name = ([word for word in names if not _IS_MACRO(word["word"])] or names)[-1]
    others = [word for word in words if word is not name]
    if all(_IS_STANDARD(word[0]) for word in others):
        return []
    if head["keyword"] in (b"struct", b"union", b"enum"):  # These also begin variables and functions.
        if any(word["call"] and word.start() > name.start() for word in others):
            return []
        only_macros = name is names[-1] and all(_IS_MACRO(word["word"]) for word in names[:-1])
        is_memberless = head["keyword"] == b"enum" or _IS_EMPTY(code, head.end())
        if not (only_macros if is_memberless else _HAS_MEMBERS(code, head.end())):
            return []
    return [word.span() for word in others]
