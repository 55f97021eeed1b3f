"""Find the secrets in those parts of a notebook that are not Python, where a bare word is a value."""

import re
from collections.abc import Iterator

from synapses_graph.sources.notebooks import CODE_MARKER, NotebookLines
from synapses_graph.sources.redaction.assignments import find_assigned_secrets
from synapses_graph.sources.redaction.formats import find_secrets_by_format
from synapses_graph.sources.redaction.scan import SecretScanner, Span

_CELL_MAGIC = re.compile(r"\s*%%(\S+)(.*)")
_FILE_MAGICS = ("writefile", "file")
_SUFFIX_BY_MAGIC = {"sql": ".sql"} | dict.fromkeys(("bash", "sh", "script", "system", "sx", "cmd", "!"), ".sh")
_COMMAND = re.compile(r"(?m)^[ \t]*+(?:[\w., ]++=[ \t]*+)?(?:(%(?:set_)?env)\b|!(?!=)|%(?=[A-Za-z%]))((?:.*\\\n)*+.*)")
_FILE_OF_SECRETS = re.compile(r"(?i)(?:^|/)\.env|\.env$|secret|credential|kaggle\.json|netrc|pgpass|\.(?:pem|key)$")
_VALUE_OF_LINE = re.compile(r"(?m)^[ \t]*+(?:[^=:\n]{1,80}+[=:][ \t]*+)?+(\S.*)")


def find_secrets_in_cells(path: str, script: str) -> Iterator[Span]:
    lines, offset = NotebookLines(script.split("\n")), 0
    for cell in range(1, len(lines.markers) + 1):
        marker, *source = (lines[number - 1] for number in lines.lines_of_cell(cell) or (1,))
        start, text = offset + len(marker) + 1, "".join(f"{line}\n" for line in source)
        if marker == CODE_MARKER:
            yield from _shifted(_secrets_in_cell(path, text), start)
        offset = start + len(text)


def _secrets_in_cell(path: str, text: str) -> Iterator[Span]:
    if magic := _CELL_MAGIC.match(text):
        name = "".join(magic[2].split()[-1:]).strip("\"'") if magic[1] in _FILE_MAGICS else ""
        if _FILE_OF_SECRETS.search(name) and not name.endswith(".py"):  # Such a file would not be indexed at all.
            yield from (value.span(1) for value in _VALUE_OF_LINE.finditer(text, magic.end()))
        elif name or magic[1] in _SUFFIX_BY_MAGIC:
            yield from _shifted(_secrets(name or path + _SUFFIX_BY_MAGIC[magic[1]], text[magic.end() :]), magic.end())
    for command in _COMMAND.finditer(text):
        prefix = "ENV" if command[1] else ""  # `%env` has the two forms that a Dockerfile's `ENV` has.
        yield from _shifted(_secrets(f"{path}.sh", prefix + command[2]), command.start(2) - len(prefix))


def _secrets(path: str, text: str) -> Iterator[Span]:
    scan = SecretScanner(path, text)
    yield from (*find_secrets_by_format(scan), *find_assigned_secrets(scan))


def _shifted(spans: Iterator[Span], offset: int) -> Iterator[Span]:
    return ((start + offset, end + offset) for start, end in spans)
