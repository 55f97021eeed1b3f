"""Tell the code of C and C++ from its comments, strings and directives, without parsing. Every byte keeps its place."""

import re

from synapses_graph.languages.grammar import blank

_COMMENT = rb"//[^\n]*|/\*.*?\*/"
_RAW_STRING = rb'''R"(?P<delimiter>[^\s()\\"]{0,16})\((?P<text>.*?)\)(?P=delimiter)"'''
_QUOTED = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,8}'"""
_DIRECTIVE = rb"\#(?:\\\r?\n|/\*.*?\*/|%s|[^\n])*" % _QUOTED
_TOKENS = re.compile(b"|".join((_COMMENT, _RAW_STRING, _QUOTED, _DIRECTIVE)), re.DOTALL)


def without_raw_strings(source: bytes) -> bytes:
    """Empty them, since they can hold what looks like code, and the grammar fails on the longest delimiters."""

    def emptied(token: re.Match[bytes]) -> bytes:
        if token["text"] is None or not (token["delimiter"] or b"\n" in token["text"]):
            return token[0]
        return b'R"(' + blank(token[0][3:-2]) + b')"'

    return _TOKENS.sub(emptied, source) if b'R"' in source else source


def only_code(source: bytes) -> bytes:
    """Blank the comments, the directives and what is between quotes."""

    def masked(token: re.Match[bytes]) -> bytes:
        return b'"' + blank(token[0][1:-1]) + b'"' if token[0][0] in b"R\"'" else blank(token[0])

    return _TOKENS.sub(masked, source)
