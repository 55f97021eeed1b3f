"""Remember a symbol or file by its content, and find it again after it has moved.

git is not asked, as it knows nothing of a plain `mv`, and a squashed or shallow history has lost the commit.
"""

import hashlib
import zlib
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from synapses.state.records import Anchor
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.model import REDACTED, Symbol, symbol_key
from synapses_graph.search.likeness import Likeness
from synapses_graph.search.lookup import is_under
from synapses_graph.sources.working_tree import unmasked_text

_SAMPLE_LINES = 24
_FILE_TERMS = 16
_FEWEST_TELLING_TERMS = 8
_LEAST_SHARE_OF_TERMS = 0.75
_MAX_CANDIDATES = 30
_LEAST_LIKENESS = 0.5  # As for git's renames.


class Whereabouts(NamedTuple):
    id: str  # Today's, or else the last known.
    symbol: Symbol | None  # It, or the file that it is gone from.
    fault: str = ""  # "has changed" or "is gone".

    @property
    def is_gone(self) -> bool:
        return self.fault == "is gone"


class Anchors:
    def __init__(self, graph: Graph, root: Path) -> None:
        self._root = root
        self._graph = graph
        self._found: dict[Anchor, Whereabouts] = {}

    def of(self, symbol: Symbol) -> Anchor:
        lines, file = self._lines(symbol), self._graph.symbol(symbol_key(symbol.file_id))
        anchor = Anchor(
            symbol.path,
            "" if symbol == file else symbol.qualified_name,
            symbol.suffix,
            _digest(lines),
            sample=() if symbol == file else _sample(lines),
            file_sample=_sample(self._lines(file)),
            file_terms=self._likeness.rarest_terms(file.file_id, _FILE_TERMS),
        )
        others = {other.id for other in (*self._files_like(anchor), *self._symbols_like(anchor, file))}
        return replace(anchor, lookalikes=tuple(sorted(others - {symbol.id, symbol.path})))

    def find(self, anchor: Anchor) -> Whereabouts:
        if anchor not in self._found:
            self._found[anchor] = self._find(anchor)
        return self._found[anchor]

    def _find(self, anchor: Anchor) -> Whereabouts:
        known_as = (anchor.path or ".") + (anchor.qualified_name and f"::{anchor.qualified_name}{anchor.suffix}")
        if not anchor.digest:
            return Whereabouts(known_as, None, "" if self.has_folder(anchor.path) else "is gone")
        file = self._graph.file(anchor.path) or _first_new(anchor, self._files_like(anchor))
        if symbol := (file and self._within(file, anchor)) or _first_new(anchor, self._symbols_like(anchor, file)):
            return Whereabouts(symbol.id, symbol, "" if self._is_unchanged(symbol, anchor) else "has changed")
        return Whereabouts(known_as, file, "is gone")

    def _is_unchanged(self, symbol: Symbol, anchor: Anchor) -> bool:
        """An anchor from the first release has the digest of the text with its secrets."""
        if _digest(lines := self._lines(symbol)) == anchor.digest:
            return True
        if not any(REDACTED in line for line in lines):
            return False
        whole = unmasked_text(self._root, symbol.path, self._graph.text(symbol.file_id))
        return _digest(_filled_lines(symbol, whole.split("\n"))) == anchor.digest

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self._graph)

    def has_folder(self, folder: str) -> bool:
        return any(is_under(path, folder) for path in self._paths)

    @cached_property
    def _paths(self) -> list[str]:
        return self._graph.paths()

    def _within(self, file: Symbol, anchor: Anchor) -> Symbol | None:
        """The suffix of a second definition changes when a first comes or goes, so the text counts before it."""
        if not anchor.qualified_name:
            return file
        named = [s for s in self._graph.symbols_of_file(file.file_id)[1:] if s.qualified_name == anchor.qualified_name]
        return max(named, key=lambda s: (self._is_unchanged(s, anchor), s.suffix == anchor.suffix), default=None)

    def _files_like(self, anchor: Anchor) -> list[Symbol]:
        """Most alike first. A file keeps its rare words when all its lines are reformatted."""
        found = []
        for terms, file in self._likeness.files_with_most_of(anchor.file_terms)[:_MAX_CANDIDATES]:
            lines = self._share(file, anchor.file_sample)
            is_telling = len(anchor.file_terms) >= _FEWEST_TELLING_TERMS and terms >= _LEAST_SHARE_OF_TERMS
            if lines > _LEAST_LIKENESS or (is_telling and language_of(file.path) is language_of(anchor.path)):
                found.append((-lines - terms, file.path, file))
        return [file for *_, file in sorted(found)]

    def _symbols_like(self, anchor: Anchor, file: Symbol | None) -> list[Symbol]:
        """Most alike first: those of its file under any name, and those of its name in any file."""
        if not anchor.qualified_name:
            return []
        name = anchor.qualified_name.rpartition(".")[2]
        beside = [s for s in self._graph.symbols_of_file(file.file_id)[1:] if s.outer == s.key] if file else []
        namesakes = [key for key, _, full, _ in self._graph.definitions_named(name) if full == anchor.qualified_name]
        candidates = dict.fromkeys(
            [*beside, *self._graph.symbols(namesakes if len(namesakes) <= _MAX_CANDIDATES else ())]
        )
        shares = {symbol: self._share(symbol, anchor.sample) for symbol in candidates}
        alike = [symbol for symbol, share in shares.items() if share > _LEAST_LIKENESS]
        # Its class has all its lines too.
        return sorted(alike, key=lambda s: (not self._is_unchanged(s, anchor), -shares[s], s.line_count, s.id))

    def _share(self, symbol: Symbol, sample: tuple[int, ...]) -> float:
        return len(_hashes(self._lines(symbol)).intersection(sample)) / max(len(sample), 1)

    def _lines(self, symbol: Symbol) -> list[str]:
        return _filled_lines(symbol, self._graph.lines(symbol.file_id))


def _filled_lines(symbol: Symbol, lines: list[str]) -> list[str]:
    return [line.rstrip() for line in lines[symbol.start_line - 1 : symbol.end_line] if line.strip()]


def _first_new(anchor: Anchor, alike: list[Symbol]) -> Symbol | None:
    return next((symbol for symbol in alike if symbol.id not in anchor.lookalikes), None)


def _sample(lines: list[str]) -> tuple[int, ...]:
    return tuple(sorted(_hashes(lines))[:_SAMPLE_LINES])


def _digest(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _hashes(lines: list[str]) -> set[int]:
    """A line of brackets alone is in every function."""
    return {zlib.crc32(line.strip().encode()) for line in lines if any(map(str.isalnum, line))}
