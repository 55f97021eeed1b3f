"""Separate C and C++ code from its comments, strings and directives, without parsing. Every byte keeps its offset."""

import re

from synapses_graph.languages.grammar import blank_out

COMMENT_PATTERN = rb"//[^\n]*|/\*.*?\*/"
_RAW_STRING = rb'''R"(?P<delimiter>[^\s()\\"]{0,16})\((?P<text>.*?)\)(?P=delimiter)"'''
_QUOTED_LITERAL = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,8}'"""
_DIRECTIVE = rb"\#(?:\\\r?\n|/\*.*?\*/|%s|[^\n])*" % _QUOTED_LITERAL
_NON_CODE_TOKEN = re.compile(b"|".join((COMMENT_PATTERN, _RAW_STRING, _QUOTED_LITERAL, _DIRECTIVE)), re.DOTALL)


def blank_raw_strings(source: bytes) -> bytes:
    """A raw string can hold text that looks like code, and the grammar fails on the longest delimiters."""

    def blank_token(token: re.Match[bytes]) -> bytes:
        if token["text"] is None or not (token["delimiter"] or b"\n" in token["text"]):
            return token[0]
        return b'R"(' + blank_out(token[0][3:-2]) + b')"'

    return _NON_CODE_TOKEN.sub(blank_token, source) if b'R"' in source else source


def blank_non_code(source: bytes) -> bytes:
    def blank_token(token: re.Match[bytes]) -> bytes:
        return b'"' + blank_out(token[0][1:-1]) + b'"' if token[0][0] in b"R\"'" else blank_out(token[0])

    return _NON_CODE_TOKEN.sub(blank_token, source)
