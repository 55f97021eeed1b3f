"""Rewrite the Go syntax that the grammar lacks into syntax that it has. Every byte keeps its offset."""

import re
from typing import Final

from synapses_graph.languages.grammar import blank_out

# The grammar wants a type after `new(`, and since Go 1.26 it may be a value. Any other name takes a value.
NEW_OF_VALUE: Final = b"neW"
_TYPE_LITERAL = rb"\**(?:(?:chan|func|struct|interface)\b|<-chan|(?:map)?\[(?:[^(){}]|(?:interface|struct)\{\})*\))"
_NEW = re.compile(rb"(?<![\w.])(?<!func )(?<!\) )new(?=\((?!%s))" % _TYPE_LITERAL)
# Since Go 1.27 a method may have type parameters.
_GENERIC_METHOD = re.compile(rb"(?m)^(func \([^()]*\) \w+)(\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\])\(")
_STRING_OR_COMMENT = re.compile(rb"""`[^`]*`|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|//.*|/\*(?s:.*?)(?:\*/|\Z)""")


def rewrite(source: bytes) -> bytes:
    rewritten = bytearray(source)
    code = _STRING_OR_COMMENT.sub(lambda found: blank_out(found[0]), source)
    for found in _NEW.finditer(code):
        rewritten[found.start() : found.end()] = NEW_OF_VALUE
    for found in _GENERIC_METHOD.finditer(code):
        # The parenthesis moves up, so that type parameters of several lines can keep their line breaks.
        rewritten[found.start(2) : found.end()] = b"(" + blank_out(found[2][1:]) + b" "
    return bytes(rewritten)
