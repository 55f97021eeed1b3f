"""Mask the secrets in a file's text, before anything else sees it.

Invariant: only values are replaced, each within its line, so line numbers never move and code still parses. The
result depends on the path and the text alone, and masking it again changes nothing.
"""

from synapses_graph.model import REDACTED
from synapses_graph.sources.notebooks import is_notebook
from synapses_graph.sources.redaction.assignments import find_assigned_secrets
from synapses_graph.sources.redaction.cells import find_secrets_in_cells
from synapses_graph.sources.redaction.formats import find_secrets_by_format
from synapses_graph.sources.redaction.scan import SecretScanner


def mask_secrets(path: str, text: str) -> str:
    """The path tells the file's syntax. It is empty for text that is from no file, such as a program's output."""
    scan = SecretScanner(path, text)
    spans = [*find_secrets_by_format(scan), *find_assigned_secrets(scan)]
    spans += find_secrets_in_cells(path, text) if is_notebook(path) else ()
    spans.sort(key=lambda span: (span[0], -span[1]))
    pieces, position = [], 0
    for start, end in spans:
        if start >= position:
            # A shell would read the unquoted `<` of the mask as a redirection.
            is_bare = scan.file_kind.is_shell and scan.line_prefix_at(start).strip() and not scan.enclosing_quote(start)
            pieces += [text[position:start], f'"{REDACTED}"' if is_bare else REDACTED]
        position = max(position, end)
    return "".join(pieces) + text[position:]
