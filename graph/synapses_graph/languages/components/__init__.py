"""Single-file components, whose scripts are TypeScript."""

import re

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.terms import CallFilter
from synapses_graph.languages.typescript import TypeScript

_SCRIPT_BLOCK = re.compile(
    r"<!--.*?-->|<script\b(?P<attributes>(?:\"[^\"]*\"|'[^']*'|[^>\"'])*?)(?:/>|>(?P<code>.*?)</script\s*>)",
    re.DOTALL | re.IGNORECASE,
)
_SRC_ATTRIBUTE = re.compile(r"\ssrc\s*=\s*(\"[^\"\n]+\"|'[^'\n]+')")


class Vue(TypeScript):
    name = "vue"
    file_extensions = (".vue",)
    may_hold_markup = True

    def extract(self, path: str, text: str, calls: CallFilter | None = None) -> FileFacts:
        """Parse only the script blocks. The other lines are emptied, so that line numbers stay the same."""
        pieces, end = [], 0
        for block in _SCRIPT_BLOCK.finditer(text):
            if source := _SRC_ATTRIBUTE.search(block["attributes"] or ""):
                pieces += ["\n" * text.count("\n", end, block.start()), f"import {source[1]};"]
                end = block.start()
            if block["code"] is not None:
                pieces += ["\n" * text.count("\n", end, block.start("code")), block["code"], ";"]
                end = block.end("code")
        last_line = "" if text.endswith("\n") else " "
        return super().extract(path, "".join(pieces) + "\n" * text.count("\n", end) + last_line, calls)


class Svelte(Vue):
    name = "svelte"
    file_extensions = (".svelte",)
