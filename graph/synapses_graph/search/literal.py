"""Search the source for exact text or a regular expression, and say which symbols the matches are in."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

import regex

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol

# Without a timeout, a pattern that backtracks could block a server for ever.
_TIMEOUT_SECONDS = 10.0


def search_source(graph: Graph, query: str, *, is_regex: bool) -> dict[Symbol, list[int]]:
    """Return the matching lines of each symbol. Symbols whose name matches come first, and tests come last."""
    try:
        pattern = regex.compile(query if is_regex else regex.escape(query), regex.MULTILINE)
    except (regex.error, OverflowError, RecursionError) as error:
        raise SynapsesError(f"bad regular expression {quoted(query)}: {error}") from None
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    matches: dict[Symbol, list[int]] = {}
    try:
        for file in graph.files():
            text = graph.text(file.file_id) if file.is_indexed else ""
            lines = list(_matching_line_numbers(pattern, text, deadline)) if is_regex or query in text else []
            for line, symbol in zip(lines, graph.symbols_at(file.file_id, lines) if lines else (), strict=True):
                matches.setdefault(symbol, []).append(line)
        is_named = {s: bool(pattern.fullmatch(s.name, timeout=_TIMEOUT_SECONDS)) for s in matches}
    except TimeoutError:
        raise SynapsesError(f"{quoted(query)} took over {_TIMEOUT_SECONDS:.0f} s to search for: simplify it") from None
    return dict(sorted(matches.items(), key=lambda pair: (not is_named[pair[0]], pair[0].is_test)))


def _matching_line_numbers(pattern: "regex.Pattern[str]", text: str, deadline: float) -> Iterator[int]:
    ends: list[int] = []
    position = 0
    while position < len(text):
        match = pattern.search(text, position, timeout=max(deadline - time.monotonic(), 1e-6))
        if match is None or match.start() == len(text):
            return
        ends = ends or list(accumulate(len(line) + 1 for line in text.split("\n")))
        row = bisect_right(ends, match.start())
        yield row + 1
        position = ends[row]
