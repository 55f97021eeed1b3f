"""Rewrite what the grammar cannot parse, or parses wrongly, to something that it can. Every byte keeps its offset."""

import re

from synapses_graph.languages.grammar import blank_out

_STRINGS_AND_COMMENTS = re.compile(
    rb'"""[\s\S]*?"{3,}|"(?:[^"\\\n$]|\\.|\$\{(?:[^{}\n]|\{[^{}\n]*\})*\}|\$)*"|\'(?:[^\'\\\n]|\\.[0-9a-fA-F]*)\''
    rb"|`[^`\n]*`|(?P<comment>//.*|/\*[\s\S]*?\*/)"
)
_TYPE_ARGUMENTS = re.compile(rb"<[A-Z_][\w.,?* <>]*>(?= *\{|\((?!\)))")
_BEFORE_TYPE_ARGUMENTS = re.compile(rb"(?:\b[a-z]\w*|(?:[=(]|\breturn|\bby|\?:)\s*[A-Z][\w.]*)\Z")
_AS_INDEX = bytes.maketrans(b"<>?*", b"[] _")
_DELEGATED_INTERFACE = re.compile(rb"[:,]\s*[A-Z][\w.]*(?:<[^{}\n]*>)?( by )[\w.]+(?:\([^{}\n]*\))?( )\{")
_PROPERTY_BEFORE = re.compile(rb"\bva[lr]\s[^(){}]*\Z")
_GUARD = re.compile(rb"(?m)^[ \t]*(?:!?i[sn] [^\n{}=]*?|else|[A-Z][\w.]*|null)( if )(?=[^\n{}]*->)")
_CONTEXT_PARAMETERS = re.compile(
    rb"(?m)^[ \t]*(?:[a-z]+ )*?(c)ontext(\([^{}=]*?\))(?=\s+(?:@|(?:[a-z]+\s+)*(?:fun|va[lr])\b))"
)
_DOLLAR_PREFIX = re.compile(rb'\$+(?=")')
_TYPED_DESTRUCTURING = re.compile(rb"[{,] *\([\w, :]+\)(: [\w.<>?, ]+) ->")
_CONSTRUCTOR_ON_NEXT_LINE = re.compile(
    rb"\bclass \w+(?:<[^{}\n]*>)?"
    rb"(\s*\n(?:\s*(?:@[\w.:]+(?:\([^()]*\))?|private|internal|protected|public|actual))*\s*constructor\s*\()"
)
_ANNOTATED_FUNCTION_TYPE = re.compile(rb"@[A-Z]\w*(?= \()")
_BRACKETS = rb"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*\)"
_ANNOTATIONS = re.compile(rb"(?:@(?!file:)[\w.:]++(?:%b)?+\s+)+(?=[a-z]{2})" % _BRACKETS)
_SOFT_KEYWORDS = (
    "abstract|actual|annotation|companion|const|crossinline|data|enum|expect|external|final|get|infix|init|inline|"
    "inner|internal|lateinit|noinline|open|operator|override|private|protected|public|sealed|set|suspend|tailrec|"
    "value|vararg"
)
# A soft keyword that is used as a name gets a capital at its end.
NAME_BY_RESPELLING = {word[:-1] + word[-1].upper(): word for word in _SOFT_KEYWORDS.split("|")}
_KEYWORD_AS_NAME = re.compile(
    rb"\b(?:%b)(?= *[-+]?= |\??\.\w|\[)|\b(?!get\(\)|set\(\w+(?:: .*)?\) *[{=]|suspend)(?:%b)(?=\()|(?<=::)[gs]et\b"
    % ((_SOFT_KEYWORDS.encode(),) * 2)
)
_NAME_LIKE_OPERATOR = re.compile(rb"[^\s,(]\s*\n[ \t]*([ \t])i[ns][\d_]")
_ACCESSOR = re.compile(rb"(?:private |internal |protected )?[gs]et\b")
_SPACE_BEFORE_BRACE = re.compile(rb'(?<=[\w)}"?\]>!]) (?=\})')


def _masked(source: bytes) -> bytes:
    """Hide the contents of strings and comments from the patterns."""

    def mask(match: re.Match[bytes]) -> bytes:
        return blank_out(match[0]) if match["comment"] else b'"' + blank_out(match[0][2:]) + b'"'

    return _STRINGS_AND_COMMENTS.sub(mask, source)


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
    for match in _GUARD.finditer(code) if b"when" in code else ():
        result[slice(*match.span(1))] = b",   "
        if match[0].strip().startswith(b"else"):
            result[match.start(1) - 4 : match.start(1)] = b"true"
    # `context(log: Log)` becomes the annotation `@ontext(log= Log)`.
    for match in _CONTEXT_PARAMETERS.finditer(code) if b"context(" in code else ():
        result[slice(*match.span(1))] = b"@"
        result[slice(*match.span(2))] = match[2].translate(_AS_INDEX).replace(b":", b"=")
    # A primary constructor must begin on the line of its class's name, so its bracket moves there.
    for match in _CONSTRUCTOR_ON_NEXT_LINE.finditer(code) if b"constructor" in code else ():
        result[slice(*match.span(1))] = b"(" + blank_out(match[1][:-1])
    for match in (*_DOLLAR_PREFIX.finditer(code), *_ANNOTATED_FUNCTION_TYPE.finditer(code)):
        result[slice(*match.span())] = blank_out(match[0])
    for match in _TYPED_DESTRUCTURING.finditer(code) if b"): " in code else ():
        result[slice(*match.span(1))] = blank_out(match[1])
    annotations = _take_annotations(result, code) if b"@" in code else b""
    return bytes(result), annotations


def _take_annotations(source: bytearray, code: bytes) -> bytes:
    """Outside a class, the grammar may read an annotated declaration as an annotated expression. It also fails on
    an annotated accessor.

    So these annotations move to a source of their own, in which each group is an item of a list: `[@A @B 0, @C 0, ]`.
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
    code, result = _masked(source), bytearray(source)
    for match in _KEYWORD_AS_NAME.finditer(code):
        result[match.end() - 1 : match.end()] = match[0][-1:].upper()
    for match in _NAME_LIKE_OPERATOR.finditer(code):  # A line that begins with `in1` would continue the one above.
        result[match.start(1)] = ord(";")
    for match in _SPACE_BEFORE_BRACE.finditer(code):  # The last member of a class on one line needs a `;`.
        result[match.start()] = ord(";")
    return bytes(result)
