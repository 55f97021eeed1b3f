"""Rewrite what the grammar cannot parse, or parses wrongly, to something that it can. Every byte keeps its offset."""

import re
from collections.abc import Callable

from synapses_graph.languages.grammar import blank_out

_STRINGS_AND_COMMENTS = re.compile(
    rb'"""[\s\S]*?"{3,}|"(?:[^"\\\n$]|\\.|\$\{(?:[^{}\n]|\{[^{}\n]*\})*\}|\$)*"|\'(?:[^\'\\\n]|\\.[0-9a-fA-F]*)\''
    rb"|`[^`\n]*`|(?P<comment>//.*|/\*[\s\S]*?(?:\*/|\Z))"
)
_TYPE_ARGUMENTS = re.compile(rb"<[A-Z_][\w.,?* <>]*>(?= *\{|\((?!\)))")
_BEFORE_TYPE_ARGUMENTS = re.compile(rb"(?:\b[a-z]\w*|(?:[=(]|\breturn|\bby|\?:)\s*[A-Z][\w.]*)\Z")
_AS_INDEX = bytes.maketrans(b"<>?*", b"[] _")
_DELEGATED_INTERFACE = re.compile(rb"[:,]\s*[A-Z][\w.]*(?:<[^{}\n]*>)?( by )[\w.]+(?:\([^{}\n]*\))?( )\{")
_PROPERTY_BEFORE = re.compile(rb"\bva[lr]\s[^(){}]*\Z")
_BRACKETS = rb"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
_ANNOTATIONS = re.compile(rb"(?:@(?!file:)[\w.:]++(?:%b)?+\s+)+(?=[a-z]{2})" % _BRACKETS)
_SOFT_KEYWORDS = (
    "abstract|actual|annotation|companion|const|crossinline|data|enum|expect|external|final|get|infix|init|inline|"
    "inner|internal|lateinit|noinline|open|operator|override|private|protected|public|sealed|set|suspend|tailrec|"
    "value|vararg"
)
# A soft keyword that is used as a name gets a capital at its end.
NAME_BY_RESPELLING = {word[:-1] + word[-1].upper(): word for word in _SOFT_KEYWORDS.split("|")}
_ACCESSOR = re.compile(rb"(?:private |internal |protected )?[gs]et\b")


def _with_capital_end(word: bytes) -> bytes:
    return word[:-1] + word[-1:].upper()


def _as_guardless(condition: bytes) -> bytes:
    return condition.replace(b"else if ", b"true,   ").replace(b" if ", b",   ")


# Each rule has a pattern, and a function that gives the new text of the pattern's group.
_Rules = list[tuple[bytes, Callable[[bytes], bytes]]]
_MISREAD: _Rules = [
    # A guard becomes a second condition.
    (rb"(?m)^[ \t]*((?:!?i[sn] [^\n{}=]*?|else|[A-Z][\w.]*|null) if )(?=[^\n{}]*->)", _as_guardless),
    # `context(log: Log)` becomes the annotation `@ontext(log= Log)`.
    (
        rb"(context\(\s*\w+: [^{}=()]*\))(?=\s+(?:@|(?:[a-z]+\s+)*(?:fun|va[lr])\b))",
        lambda old: b"@" + old[1:].translate(_AS_INDEX).replace(b":", b"="),
    ),
    # A primary constructor must begin on the line of its class's name, so its bracket moves there.
    (
        rb"class \w+(?:<[^{}\n]*>)?"
        rb"([ \t]*+\n(?:\s*+(?:@[\w.:]+(?:\([^()]*\))?|private|internal|protected|public|actual))*"
        rb"\s*+constructor\s*\()",
        lambda old: b"(" + blank_out(old[:-1]),
    ),
    (rb"@(all:)", lambda _: b"get:"),
    (rb"(@[A-Z]\w*)(?= \(.*->)", blank_out),  # The function type would be the annotation's arguments.
    (rb'(\$\$*)(?=")', blank_out),
]
_UNPARSED: _Rules = [
    (rb"\b(%b)(?= *[-+]?= |\??\.\w|\[)" % _SOFT_KEYWORDS.encode(), _with_capital_end),
    (rb"\b(?!get\(\)|set\(\w+(?:: .*)?\) *[{=]|suspend)(%b)(?=\()" % _SOFT_KEYWORDS.encode(), _with_capital_end),
    (rb"((?<=::)[gs]et\b|\b[gs]et(?= \{))", _with_capital_end),
    (rb"[^\s,(]\s*\n[ \t]*([ \t])i[ns][\d_]", lambda _: b";"),  # A line that begins with `in1` would continue the last.
    (rb"\bval \w+: [^=\n]+\n\s*(field(?:: [^=\n]+)?) =", blank_out),  # The backing field's value then initializes it.
    (rb"(\bsuspend(?= \{)|(?:(?<=: )|(?<=suspend ))context\([^()]*\))", blank_out),
    (rb"[{,] *\([\w, :]+\)(: [\w.<>?, ]+) ->", blank_out),  # This is the type of a destructured parameter.
    (rb"(,)\s*+>", blank_out),  # A list of type parameters or arguments may end in a comma.
    (rb"= (\[\])", lambda _: b"0 "),
    (rb"\bva[lr] (\[[\w, ]+\])", lambda old: b"(" + old[1:-1] + b")"),
    (rb'[\w)}"?\]>!]( )(?=\})', lambda _: b";"),  # The last member of a class on one line needs this.
]


def _masked(source: bytes) -> bytes:
    """Hide the contents of strings and comments from the patterns."""

    def mask(match: re.Match[bytes]) -> bytes:
        return blank_out(match[0]) if match["comment"] else b'"' + blank_out(match[0][2:]) + b'"'

    return _STRINGS_AND_COMMENTS.sub(mask, source)


def _rewrite(source: bytearray, code: bytes, rules: _Rules) -> None:
    for pattern, rewrite in rules:
        for match in re.finditer(pattern, code):
            source[slice(*match.span(1))] = rewrite(match[1])


def disambiguated(source: bytes) -> tuple[bytes, bytes]:
    """Rewrite the forms that would get a wrong tree without an error, and those that are newer than the grammar.

    Return the source, and the annotations that were taken out of it.
    """
    code, result = _masked(source), bytearray(source)
    # `get<Cart>(id)` and `mock<Cart> { }` would be comparisons. They become `get[Cart](id)`.
    for match in _TYPE_ARGUMENTS.finditer(code):
        start, end = match.span()
        is_balanced = match[0].count(b"<") == match[0].count(b">") and not re.search(rb"\w \w", match[0])
        if is_balanced and _BEFORE_TYPE_ARGUMENTS.search(code[max(start - 80, 0) : start]):
            result[start:end] = match[0].translate(_AS_INDEX)
    # In `class A : B by b { }`, the body would be a lambda that is passed to `b`. It becomes `B(   b){ }`.
    for match in _DELEGATED_INTERFACE.finditer(code) if b" by " in code else ():
        if not _PROPERTY_BEFORE.search(code[max(match.start() - 200, 0) : match.start()]):
            result[slice(*match.span(1))], result[slice(*match.span(2))] = b"(   ", b")"
    _rewrite(result, code, _MISREAD)
    annotations = _take_annotations(result, code) if b"@" in code else b""
    return bytes(result), annotations


def _take_annotations(source: bytearray, code: bytes) -> bytes:
    """Move the annotations of top-level declarations and of accessors to a source of their own, and return that.

    The grammar may read the first as annotated expressions, and fails on the second. In the new source each group is
    an item of a list, as in `[@A @B 0, @C 0,]`.
    """
    apart = bytearray(blank_out(source))
    opening = apart.find(b" ")
    for match in _ANNOTATIONS.finditer(code, opening + 1):
        start, end = match.span()
        if code[start - 1] == ord("\n") or (code[start - 1] == ord(" ") and _ACCESSOR.match(code, end)):
            apart[opening], apart[start : end + 2] = ord("["), source[start:end] + b"0,"
            source[start:end] = blank_out(source[start:end])
    return bytes(apart.rstrip() + b"]") if apart[opening] == ord("[") else b""


def simplified(source: bytes) -> bytes:
    """Rewrite the forms that give a syntax error."""
    result = bytearray(source)
    _rewrite(result, _masked(source), _UNPARSED)
    return bytes(result)
