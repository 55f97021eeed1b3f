"""Record a symbol or file by its content, and find it again after it has moved.

This does not use git, which knows nothing of a plain `mv`, and loses the commit in a squashed or shallow history.
"""

import hashlib
import zlib
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from synapses.state.records import EpisodeAnchor
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.model import REDACTED, Symbol, symbol_key
from synapses_graph.search.lookup import is_under
from synapses_graph.search.moved_files import MovedFileFinder
from synapses_graph.sources.working_tree import unmasked_text

_MAX_SAMPLED_LINES = 24
_RARE_TERMS_PER_FILE = 16
_MIN_RARE_TERMS = 8
_MIN_TERM_OVERLAP = 0.75
_MAX_MOVE_CANDIDATES = 30
_MIN_LINE_OVERLAP = 0.5  # git uses the same threshold to detect renames.


class ResolvedAnchor(NamedTuple):
    id: str  # Code that is gone keeps its last known id.
    symbol: Symbol | None  # A symbol that is gone is replaced by the file that held it.
    stale_reason: str = ""  # A stale anchor's code "has changed" or "is gone".


class AnchorResolver:
    def __init__(self, graph: Graph, root: Path) -> None:
        self._root = root
        self._graph = graph
        self.resolve = cache(self._resolve_uncached)

    def make_anchor(self, symbol: Symbol) -> EpisodeAnchor:
        lines, file = self._symbol_lines(symbol), self._graph.symbol(symbol_key(symbol.file_id))
        anchor = EpisodeAnchor(
            symbol.path,
            "" if symbol == file else symbol.qualified_name,
            symbol.id_suffix,
            _hash_source_lines(lines),
            sample=() if symbol == file else _sample_line_hashes(lines),
            file_sample=_sample_line_hashes(self._symbol_lines(file)),
            file_terms=self._moved_file_finder.rarest_terms(file.file_id, _RARE_TERMS_PER_FILE),
        )
        others = {other.id for other in (*self._similar_files(anchor), *self._similar_symbols(anchor, file))}
        return replace(anchor, lookalikes=tuple(sorted(others - {symbol.id, symbol.path})))

    def _resolve_uncached(self, anchor: EpisodeAnchor) -> ResolvedAnchor:
        old_id = (anchor.path or ".") + (f"::{anchor.qualified_name}{anchor.suffix}" if anchor.qualified_name else "")
        if not anchor.digest:
            return ResolvedAnchor(old_id, None, "" if self.has_folder(anchor.path) else "is gone")
        file = self._graph.file(anchor.path) or _first_move_candidate(anchor, self._similar_files(anchor))
        in_file = self._find_in_file(file, anchor) if file else None
        if symbol := in_file or _first_move_candidate(anchor, self._similar_symbols(anchor, file)):
            return ResolvedAnchor(symbol.id, symbol, "" if self._is_unchanged(symbol, anchor) else "has changed")
        return ResolvedAnchor(old_id, file, "is gone")

    def _is_unchanged(self, symbol: Symbol, anchor: EpisodeAnchor) -> bool:
        """Compare digests. An anchor that the first release stored has the digest of the text with secrets unmasked."""
        if _hash_source_lines(lines := self._symbol_lines(symbol)) == anchor.digest:
            return True
        if not any(REDACTED in line for line in lines):
            return False
        unmasked = unmasked_text(self._root, symbol.path, self._graph.text(symbol.file_id))
        return _hash_source_lines(_non_blank_lines(symbol, unmasked.split("\n"))) == anchor.digest

    @cached_property
    def _moved_file_finder(self) -> MovedFileFinder:
        return MovedFileFinder(self._graph)

    def has_folder(self, folder: str) -> bool:
        return any(is_under(path, folder) for path in self.indexed_paths)

    @cached_property
    def indexed_paths(self) -> set[str]:
        return set(self._graph.paths())

    def _find_in_file(self, file: Symbol, anchor: EpisodeAnchor) -> Symbol | None:
        """Prefer unchanged text to an equal suffix, which shifts when a definition of the same name comes or goes."""
        if not anchor.qualified_name:
            return file
        symbols = self._graph.symbols_of_file(file.file_id, with_joined=True)
        named = [s for s in symbols[1:] if s.qualified_name == anchor.qualified_name]
        return max(named, key=lambda s: (self._is_unchanged(s, anchor), s.id_suffix == anchor.suffix), default=None)

    def _similar_files(self, anchor: EpisodeAnchor) -> list[Symbol]:
        """Return the most similar files first. Rare terms still identify a file whose lines were all reformatted."""
        ranked = []
        for terms, file in self._moved_file_finder.files_with_most_terms(anchor.file_terms)[:_MAX_MOVE_CANDIDATES]:
            lines = self._line_overlap(file, anchor.file_sample)
            has_rare_terms = len(anchor.file_terms) >= _MIN_RARE_TERMS and terms >= _MIN_TERM_OVERLAP
            if lines > _MIN_LINE_OVERLAP or (has_rare_terms and language_of(file.path) is language_of(anchor.path)):
                ranked.append((-lines - terms, file.path, file))
        return [file for *_, file in sorted(ranked)]

    def _similar_symbols(self, anchor: EpisodeAnchor, file: Symbol | None) -> list[Symbol]:
        """Return the most similar symbols first, from among those in the same file and those of the same name."""
        if not anchor.qualified_name:
            return []
        name = anchor.qualified_name.rpartition(".")[2]
        siblings = (
            [s for s in self._graph.symbols_of_file(file.file_id)[1:] if s.outermost_key == s.key] if file else []
        )
        keys = [key for key, _, full, _ in self._graph.definitions_named(name) if full == anchor.qualified_name]
        candidates = dict.fromkeys([*siblings, *self._graph.symbols(keys if len(keys) <= _MAX_MOVE_CANDIDATES else ())])
        shares = {symbol: self._line_overlap(symbol, anchor.sample) for symbol in candidates}
        similar = [symbol for symbol, share in shares.items() if share > _MIN_LINE_OVERLAP]
        # The shorter symbol wins a tie, because a method's class also has all of its lines.
        return sorted(similar, key=lambda s: (not self._is_unchanged(s, anchor), -shares[s], s.line_count, s.id))

    def _line_overlap(self, symbol: Symbol, sample: tuple[int, ...]) -> float:
        return len(_line_hashes(self._symbol_lines(symbol)).intersection(sample)) / max(len(sample), 1)

    def _symbol_lines(self, symbol: Symbol) -> list[str]:
        return _non_blank_lines(symbol, self._graph.lines(symbol.file_id))


def _non_blank_lines(symbol: Symbol, lines: list[str]) -> list[str]:
    return [line.rstrip() for line in lines[symbol.start_line - 1 : symbol.end_line] if line.strip()]


def _first_move_candidate(anchor: EpisodeAnchor, alike: list[Symbol]) -> Symbol | None:
    return next((symbol for symbol in alike if symbol.id not in anchor.lookalikes), None)


def _sample_line_hashes(lines: list[str]) -> tuple[int, ...]:
    return tuple(sorted(_line_hashes(lines))[:_MAX_SAMPLED_LINES])


def _hash_source_lines(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _line_hashes(lines: list[str]) -> set[int]:
    """Hash each line that has a letter or digit. A line of brackets alone occurs in every function."""
    return {zlib.crc32(line.strip().encode()) for line in lines if any(map(str.isalnum, line))}
