"""Load a tree-sitter grammar and parse with it, also where its error recovery would never finish."""

import re
from functools import cache
from importlib import import_module

import tree_sitter

from synapses_graph.languages.tree_limits import NotSourceError

# After some syntax errors, this grammar's scanner ends the same statement for ever. Watching for that slows a parse by
# a quarter, and no other grammar did it in 10,000 or more damaged files.
_LOOPING_GRAMMARS = ("tree_sitter_kotlin.language",)
_MAX_REPORTS_AT_ONE_OFFSET = 30  # The parser reports every 100 steps, and sound input stalls for under 10 reports.
_BYTES_PER_REPORT_AT_END = 100  # Balancing the finished tree takes steps in proportion to its size.
_MAX_LOOPS = 8
_CHUNK_BYTES = 4096
_NEXT_TOKEN = re.compile(rb"\S[\x80-\xbf]*")


@cache
def load_grammar(loader: str) -> tree_sitter.Language:
    """Load a tree-sitter grammar by calling `loader`, which is written as `package.function`."""
    package, _, function = loader.partition(".")
    return tree_sitter.Language(getattr(import_module(package), function)())


def parse(loader: str, source: bytes, ranges: list[tree_sitter.Range] | None = None) -> tree_sitter.Tree:
    parser = tree_sitter.Parser(load_grammar(loader), included_ranges=ranges)
    if loader not in _LOOPING_GRAMMARS:
        return parser.parse(source)
    if not source.endswith(b"\n"):  # The scanner also never returns from an annotation that the input ends in.
        source += b"\n"
    for _ in range(_MAX_LOOPS):
        watch = _LoopWatch(source)
        try:
            # A tree that was read through a callback is slow to give a node's text, so it is reused for another.
            return parser.parse(source, parser.parse(watch.read, progress_callback=watch.is_stuck))
        except ValueError:
            parser.reset()
        if (token := _NEXT_TOKEN.search(source, watch.offset)) is None:
            break
        source = source[: token.start()] + b";" * len(token[0]) + source[token.end() :]
    raise NotSourceError("its syntax errors keep the parser from finishing")


class _LoopWatch:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._reports = 0
        self.offset = 0

    def read(self, offset: int, _: tree_sitter.Point) -> bytes:
        return self._source[offset : offset + _CHUNK_BYTES]

    def is_stuck(self, offset: int, _: bool) -> bool:
        self._reports, self.offset = self._reports + 1 if offset == self.offset else 0, offset
        is_at_end = _NEXT_TOKEN.search(self._source, offset) is None
        return self._reports > _MAX_REPORTS_AT_ONE_OFFSET + is_at_end * len(self._source) // _BYTES_PER_REPORT_AT_END
