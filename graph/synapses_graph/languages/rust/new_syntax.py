"""Blank the Rust syntax that the grammar lacks. None of it names anything, and every byte keeps its offset."""

import re

from synapses_graph.languages.grammar import blank_out

# Each pattern's group is blanked.
_UNPARSED = [
    re.compile(pattern)
    for pattern in (
        rb"\b(safe|unsafe)(?=\s+static\s)",  # These two are in an `unsafe extern` block.
        rb"\b(safe)(?=\s+fn\s)",
        rb"\b(async)(?=\s+Fn(?:Mut|Once)?\()",
        rb"\b(for<[^<>|]*>)(?=\s*(?:move\s*)?\|)",
        rb"\b(const)(?=\s+(?:unsafe\s+)?trait\s)",
        rb"\bimpl(?:<[^{};]*?>)?\s+(const)\s",
        rb"(\[const\]|~const\b)",
        rb"\bstruct \w+\s+(where\s[^{};]*);",
        rb"[{,]\s*(#\[cfg\([^\[\]]*\)\])(?=\s*(?:ref |mut )*[a-z_]\w*\s*[,:}])",  # It is on a field of a pattern.
        rb"(?:\{|,)\s*(\.\.)\s*\}\s*=[^=>]",  # It ends a destructuring assignment.
    )
]
_STRING_OR_COMMENT = re.compile(
    rb"""\b[bc]?r(#*)".*?(?:"\1|\Z)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL
)


def rewrite(source: bytes) -> bytes:
    rewritten = bytearray(source)
    code = _STRING_OR_COMMENT.sub(lambda found: blank_out(found[0]), source)
    for pattern in _UNPARSED:
        for found in pattern.finditer(code):
            rewritten[found.start(1) : found.end(1)] = blank_out(found[1])
    return bytes(rewritten)
