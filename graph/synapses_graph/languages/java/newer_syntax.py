"""Rewrite the syntax that the grammar lacks into syntax that it has. Every byte keeps its offset."""

import re

from synapses_graph.languages.grammar import blank_out

# A constructor may run statements before `super(...)`. The grammar accepts a call of a method with these names there.
LATE_SUPER, LATE_THIS = "$uper", "$his"

_STRING_OR_COMMENT = re.compile(
    rb'"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|//[^\n]*|/\*.*?\*/', re.DOTALL
)
_MODULE_IMPORT = re.compile(rb"\bimport\s+module([ \t])(?=\s*\w)")
_LATE_CONSTRUCTOR_CALL = re.compile(rb"[;}]\s*(?:[\w.]+\.)?(super|this)\s*\(")
_ANNOTATED_VARARGS = re.compile(rb"(?:@[\w$]+(?:\.[\w$]+)*\s*)(?=\.\.\.)")
_PATTERN_START = re.compile(rb"\b(?:case|instanceof)\s+")
_PATTERN_TOKEN = re.compile(rb"\s*([\w$\x80-\xff.]+|[^\s])")
_QUALIFIED_RECORD = re.compile(rb"[\w$]+(?:\.[\w$]+)+(?=\s*(?:<[^()]*>\s*)?\()")
_FINAL = re.compile(rb"\bfinal\b")
_UNNAMED_VARIABLE = re.compile(rb"(?<=[\w>\]])\s+_\b")
_TYPE_DETAIL = re.compile(rb"<[^()]*?>+|\[\s*\]|\(\s*\)|\)")
_PRIMITIVE_TYPE = re.compile(rb"\b(?:boolean|byte|char|short|int|long|float|double)\b")


def rewritten(source: bytes) -> bytes:
    result = bytearray(source)
    code = _STRING_OR_COMMENT.sub(lambda found: blank_out(found[0]), source)
    for found in _MODULE_IMPORT.finditer(code):
        result[found.start(1)] = ord(".")
    for found in _LATE_CONSTRUCTOR_CALL.finditer(code):
        result[found.start(1)] = ord("$")
    for found in _ANNOTATED_VARARGS.finditer(code):
        result[found.start() : found.end()] = blank_out(found[0])
    for found in _PATTERN_START.finditer(code):
        start = found.end()
        end, is_list = _end_of_patterns(code, start, is_label=found[0].startswith(b"case"))
        if (simpler := _simpler_pattern(code[start:end], is_list=is_list)) != code[start:end]:
            result[start:end] = simpler
    return bytes(result)


def _end_of_patterns(code: bytes, position: int, *, is_label: bool) -> tuple[int, bool]:
    """Return where a pattern or a label's list of them ends, and whether there are several."""
    depth, is_list = 0, False
    while token := _PATTERN_TOKEN.match(code, position):
        text = token[1]
        depth += (text in b"(<[") - (text in b")>]")
        is_word = text[:1] not in b"()<>[],?@" and (text[:1].isalnum() or text[:1] in b"_$" or not text.isascii())
        if depth < 0 or text == b"when" or not (is_word or text in b"()<>[],?@"):
            break
        if depth == 0 and text in b",?":
            if not is_label:
                break
            is_list = True
        position = token.end()
    return position, is_list


def _simpler_pattern(pattern: bytes, *, is_list: bool) -> bytes:
    pattern = _FINAL.sub(b"     ", pattern)
    if not is_list or not (b"(" in pattern or _UNNAMED_VARIABLE.search(pattern)):
        return _QUALIFIED_RECORD.sub(lambda name: name[0].replace(b".", b"$"), pattern)
    # Patterns that share a label bind no variables, so an expression that names their types says as much.
    for noise in (_UNNAMED_VARIABLE, _TYPE_DETAIL):
        pattern = noise.sub(lambda found: blank_out(found[0]), pattern)
    pattern = _PRIMITIVE_TYPE.sub(lambda name: name[0].upper(), pattern)
    return pattern.replace(b"(", b"|").replace(b",", b"|")
