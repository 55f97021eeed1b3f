"""Mask the secrets in a file's text, before anything else sees it.

Invariant: only values are replaced, each within its line, so line numbers never move and code still parses. The
result depends on the path and the text alone, and masking it again changes nothing.
"""

from synapses_graph.model import REDACTED
from synapses_graph.sources.redaction.assignments import assigned_secrets
from synapses_graph.sources.redaction.scan import Scan
from synapses_graph.sources.redaction.shapes import shaped_secrets


def mask_secrets(path: str, text: str) -> str:
    """The path says how values are written in the file. Text from no file, such as a program's output, has none."""
    scan = Scan(path, text)
    spans = sorted([*shaped_secrets(scan), *assigned_secrets(scan)], key=lambda span: (span[0], -span[1]))
    pieces, position = [], 0
    for start, end in spans:
        if start >= position:
            # To a shell, a bare `<` would be a redirection.
            is_bare_word = scan.file.is_shell and scan.line_before(start).strip() and not scan.open_quote(start)
            pieces += [text[position:start], f'"{REDACTED}"' if is_bare_word else REDACTED]
        position = max(position, end)
    return "".join(pieces) + text[position:]
