"""Rewrite the syntax that is newer than the grammar. Each replacement has the length of what it replaces."""

import re

from synapses_graph.languages.grammar import blank_out

# PHP 8.5 has a `(void)` cast, `final` on promoted properties, and attributes on top-level constants.
_VOID_CAST = re.compile(rb"\(\s*void\s*\)", re.IGNORECASE)
_FINAL_PARAMETER = re.compile(rb"\bfinal(?=(?:\s+[\w\\|?&()]+)*\s+&?\$\w)(?<!\$final)")
_CONSTANT_ATTRIBUTES = re.compile(rb"(?m)^(?:#\[(?:[^\[\]]|\[[^\[\]]*\])*\]\s*)+(?=const\b)")
_SECOND_VISIBILITY = re.compile(rb"(?:(?<=public)|(?<=protected)|(?<=private))\s+(?:public|protected|private)\(set\)")


def rewritten(source: bytes) -> bytes:
    for pattern in (_VOID_CAST, _FINAL_PARAMETER, _CONSTANT_ATTRIBUTES, _SECOND_VISIBILITY):
        source = pattern.sub(lambda match: blank_out(match[0]), source)
    return source
