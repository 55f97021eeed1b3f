"""The source files that a `package.json` runs or exposes: its `bin`, its `main`, and the files in its scripts."""

import re
from collections.abc import Iterator

from synapses_graph.model import Confidence
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import QualifiedNameRow, Row

_ENTRY = re.compile(r'"(main|module|bin|scripts)"\s*:\s*("[^"\n]*"|\{(?:"(?:[^"\\\n]|\\.)*"|[^{}"])*\})')
_SCRIPT_FILE = re.compile(r"""(?<=[\s"'=])(?:\./)?([\w@][\w@./-]*\.[cm]?[jt]sx?)(?=[\s"'\\;])(?!"\s*:)""")
_RUN_FILE = re.compile(r"\b(?:node|tsx|ts-node|bun|nodemon) (?:\./)?([\w-]+(?:/[\w-]+)+)(?=[\s\"])")


def _scan(path: str, text: str) -> Iterator[Row]:
    for entry in _ENTRY.finditer(text) if path.rpartition("/")[2] == "package.json" else ():
        # A script may change its folder first.
        confidence = Confidence.LIKELY if entry[1] == "scripts" else Confidence.EXACT
        for file in (
            found for pattern in (_SCRIPT_FILE, _RUN_FILE) for found in pattern.finditer(text, *entry.span(2))
        ):
            line = text.count("\n", 0, file.start()) + 1
            yield QualifiedNameRow("typescript", f"./{file[1]}", (), confidence=confidence, line=line)


FRAMEWORK = Framework(name="package.json", scan_text=_scan)
