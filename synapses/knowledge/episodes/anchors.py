"""Remember a symbol or file by its content, and find it again after it has moved.

git is not asked, as it knows nothing of a plain `mv`, and a squashed or shallow history has lost the commit.
"""

import hashlib
import zlib
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from synapses.state.records import Anchor
from synapses_graph.index.graph import Graph
from synapses_graph.model import Kind, Symbol, symbol_key
from synapses_graph.search.lookup import is_under

_SAMPLE_LINES = 24
_FILE_NAMES = 12
_NAMES_TRIED = 60
_RARE = 3  # A name with more definitions than this tells no file from another.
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
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._found: dict[Anchor, Whereabouts] = {}

    def of(self, symbol: Symbol) -> Anchor:
        lines, is_file = self._lines(symbol), symbol.kind is Kind.FILE
        defined = [s for s in self._graph.symbols_of_file(symbol.file_id)[1:] if s.outer == s.key][:_NAMES_TRIED]
        rare = (s.qualified_name for s in defined if len(self._namesakes(s.qualified_name)) <= _RARE)
        anchor = Anchor(
            symbol.path,
            "" if is_file else symbol.qualified_name,
            symbol.suffix,
            _digest(lines),
            tuple(sorted(_hashes(lines))[:_SAMPLE_LINES]),
            self._graph.digest(symbol.file_id) if lines else "",
            tuple(dict.fromkeys(rare))[:_FILE_NAMES],
        )
        others = {other.id for version in (anchor, _of_its_file(anchor)) for _, other in self._alike(version)}
        return replace(anchor, lookalikes=tuple(sorted(others - {symbol.id, symbol.path})))

    def find(self, anchor: Anchor) -> Whereabouts:
        if anchor not in self._found:
            self._found[anchor] = self._find(anchor)
        return self._found[anchor]

    def _find(self, anchor: Anchor) -> Whereabouts:
        known_as = anchor.path + (anchor.qualified_name and f"::{anchor.qualified_name}{anchor.suffix}")
        if not anchor.digest:
            return Whereabouts(known_as, None, "" if self.has_folder(anchor.path) else "is gone")
        file = self._graph.file(anchor.path)
        if symbol := (file and self._within(file, anchor)) or self._moved(anchor):
            return Whereabouts(
                symbol.id, symbol, "" if _digest(self._lines(symbol)) == anchor.digest else "has changed"
            )
        return Whereabouts(known_as, file or self._moved(_of_its_file(anchor)), "is gone")

    def has_folder(self, folder: str) -> bool:
        return any(is_under(path, folder) for path in self._paths)

    @cached_property
    def _paths(self) -> list[str]:
        return [path for _, path in self._graph.file_keys()]

    def _within(self, file: Symbol, anchor: Anchor) -> Symbol | None:
        """The suffix of a second definition changes when a first comes or goes, so the text counts before it."""
        if not anchor.qualified_name:
            return file
        named = [s for s in self._graph.symbols_of_file(file.file_id)[1:] if s.qualified_name == anchor.qualified_name]
        return max(
            named, key=lambda s: (_digest(self._lines(s)) == anchor.digest, s.suffix == anchor.suffix), default=None
        )

    def _moved(self, anchor: Anchor) -> Symbol | None:
        new = [(-likeness, s.id, s) for likeness, s in self._alike(anchor) if s.id not in anchor.lookalikes]
        return min(new, key=lambda found: found[:2])[2] if new else None

    def _alike(self, anchor: Anchor) -> Iterator[tuple[float, Symbol]]:
        if anchor.qualified_name:
            file = self._graph.file(anchor.path)
            beside = [s for s in self._graph.symbols_of_file(file.file_id)[1:] if s.outer == s.key] if file else []
            candidates = [*_if_few(self._namesakes(anchor.qualified_name)), *beside]
        else:
            homes = [s.file_id for name in anchor.file_names for s in _if_few(self._namesakes(name))]
            same_name = [s for s in self._graph.named(anchor.path.rpartition("/")[2]) if s.kind is Kind.FILE]
            candidates = [*self._graph.symbols(map(symbol_key, homes)), *_if_few(same_name)]
            candidates += self._graph.files_with_digest(anchor.file_digest)
        for symbol in dict.fromkeys(candidates):
            shared = len(_hashes(self._lines(symbol)).intersection(anchor.sample)) / max(len(anchor.sample), 1)
            has_its_name = symbol.kind is Kind.FILE or symbol.qualified_name == anchor.qualified_name
            in_its_file = self._file_likeness(symbol, anchor) if has_its_name else 0.0
            if max(shared, in_its_file) > _LEAST_LIKENESS:
                yield shared + in_its_file, symbol

    def _file_likeness(self, symbol: Symbol, anchor: Anchor) -> float:
        if self._graph.digest(symbol.file_id) == anchor.file_digest:
            return 1.0
        defined = {other.qualified_name for other in self._graph.symbols_of_file(symbol.file_id)}
        return len(defined.intersection(anchor.file_names)) / max(len(anchor.file_names), 2)

    def _namesakes(self, qualified_name: str) -> list[Symbol]:
        definitions = self._graph.definitions_named(qualified_name.rpartition(".")[2])
        return self._graph.symbols(key for key, _, name, _ in definitions if name == qualified_name)

    def _lines(self, symbol: Symbol) -> list[str]:
        lines = self._graph.lines(symbol.file_id)[symbol.start_line - 1 : symbol.end_line]
        return [line.rstrip() for line in lines if line.strip()]


def _of_its_file(anchor: Anchor) -> Anchor:
    return replace(anchor, qualified_name="", suffix="", sample=()) if anchor.qualified_name else anchor


def _if_few(symbols: list[Symbol]) -> list[Symbol]:
    return symbols if len(symbols) <= _MAX_CANDIDATES else []


def _digest(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _hashes(lines: list[str]) -> set[int]:
    """A line of brackets alone is in every function."""
    return {zlib.crc32(line.strip().encode()) for line in lines if any(map(str.isalnum, line))}
