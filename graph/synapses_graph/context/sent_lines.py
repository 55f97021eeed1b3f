"""Work out which lines a caller already has, from the handle of an earlier reply, and make the next handle.

A handle stands for its own reply and for those whose handles led to it. Only checksums of lines are stored.
A note quotes a line trimmed or cut, which is not enough to edit it. So only other notes leave out a quoted line.
"""

import zlib
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import msgpack

from synapses_graph.index.graph import Graph
from synapses_graph.index.handle_store import HandleStore, key_of
from synapses_graph.model import Symbol


class _SentVersion(NamedTuple):
    key: str  # The store has the checksums of this version of a file under this key.
    printed: list[int]
    quoted: list[int]
    text_hash: str  # This is of the printed and quoted lines alone.


_Manifest = dict[str, list[_SentVersion]]  # The keys are paths.
_MANIFEST_MARK = b"sent lines 3\n"


class SentLines:
    def __init__(self, graph: Graph, handles: Sequence[str]) -> None:
        self._graph = graph
        self._store = HandleStore(graph.database_path.parent)
        self._manifest: _Manifest = {}
        self._lines_by_path: dict[str, tuple[frozenset[int], frozenset[int]]] = {}
        self.has_unknown_handle = False
        for record in (self._store.read(handle.strip().lower()) for handle in dict.fromkeys(handles)):
            if not record or not record.startswith(_MANIFEST_MARK):
                self.has_unknown_handle = True
                continue
            for path, versions in msgpack.decode(record.removeprefix(_MANIFEST_MARK), type=_Manifest).items():
                self._manifest.setdefault(path, []).extend(versions)

    def in_file_of(self, symbol: Symbol) -> frozenset[int]:
        """Return today's numbers of the lines that were sent and have not changed."""
        return self._printed_and_quoted(symbol)[0]

    def was_printed_or_quoted(self, symbol: Symbol, number: int) -> bool:
        return any(number in numbers for numbers in self._printed_and_quoted(symbol))

    def _printed_and_quoted(self, symbol: Symbol) -> tuple[frozenset[int], frozenset[int]]:
        if symbol.path not in self._lines_by_path:
            versions = self._manifest.get(symbol.path, [])
            now = self._checksums(symbol) if versions else b""
            printed = (self._follow_edits(version.key, version.printed, now) for version in versions)
            quoted = (self._follow_edits(version.key, version.quoted, now) for version in versions)
            self._lines_by_path[symbol.path] = frozenset().union(*printed), frozenset().union(*quoted)
        return self._lines_by_path[symbol.path]

    def save_handle(self, printed: Mapping[Symbol, Iterable[int]], quoted: Sequence[tuple[Symbol, int]]) -> str:
        """Record the lines of a new reply along with the earlier ones, and return the handle for them all."""
        symbols = {symbol.path: symbol for symbol in (*printed, *(symbol for symbol, _ in quoted))}
        checksums = {path: self._checksums(symbol) for path, symbol in symbols.items()}
        all_printed = {path: set(self._printed_and_quoted(symbol)[0]) for path, symbol in symbols.items()}
        all_quoted = {path: set(self._printed_and_quoted(symbol)[1]) for path, symbol in symbols.items()}
        for symbol, numbers in printed.items():
            all_printed[symbol.path].update(numbers)
        for symbol, number in quoted:
            all_quoted[symbol.path].add(number)
        manifest = dict(self._manifest)
        for path, symbol in symbols.items():
            key, lines = key_of(checksums[path]), self._graph.lines(symbol.file_id)
            text = "\n".join(lines[number - 1] for number in sorted(all_printed[path] | all_quoted[path]))
            manifest[path] = [
                _SentVersion(key, sorted(all_printed[path]), sorted(all_quoted[path]), key_of(text.encode()))
            ]
        # The handle depends only on what was sent, so an edit elsewhere in a file does not change a reply.
        sent = {path: [version[1:] for version in versions] for path, versions in manifest.items()}
        handle = key_of(msgpack.encode(sent, order="sorted"))
        records = {key_of(record): record for record in checksums.values()}
        self._store.write(records | {handle: _MANIFEST_MARK + msgpack.encode(manifest)})
        return handle

    def _checksums(self, symbol: Symbol) -> bytes:
        return array("I", [zlib.crc32(line.encode()) for line in self._graph.lines(symbol.file_id)]).tobytes()

    def _follow_edits(self, old_key: str, numbers: list[int], now: bytes) -> set[int]:
        if not numbers or old_key == key_of(now):
            return set(numbers)
        from rapidfuzz.distance import Levenshtein

        old, new = (array("I", checksums).tolist() for checksums in (self._store.read(old_key) or b"", now))
        sent, kept, beside_deletions = set(numbers), set[int](), set[int]()
        for step in Levenshtein.opcodes(old, new):
            if step.tag == "equal":
                shift = step.dest_start - step.src_start
                kept.update(n + shift for n in range(step.src_start + 1, step.src_end + 1) if n in sent)
            elif step.tag == "delete":
                # Only the lines around a deleted one can show that it is gone.
                beside_deletions.update((step.dest_start, step.dest_start + 1))
        return kept - beside_deletions
