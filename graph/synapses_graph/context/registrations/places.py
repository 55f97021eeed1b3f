"""Find the files and lines that name a sibling, and count the peers that each of those files names too."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from synapses_graph.context.impact.imports import is_import_line
from synapses_graph.context.registrations.choice import Choice
from synapses_graph.context.registrations.family import Shape, Sibling
from synapses_graph.context.registrations.footprints import Footprints, locale_in
from synapses_graph.context.registrations.names import squash
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol, symbol_key
from synapses_graph.sources.selection import PathPredicate

_MAX_FILES_READ = 150
_MAX_LINES_RANKED, _MAX_LINES_PER_PEER = 40, 8
_NEAR_LINES = 12
_COMMENT = re.compile(r"\s*(?:#(?!\[)|//|/?\*|<!--|--\s)")


class Place(Struct, frozen=True):
    file: Symbol
    named: Sibling  # This is the sibling, or a peer if the file names only peers.
    lines: list[int]  # The most telling come first.
    sibling_count: int  # The file names this many of the sibling and its peers.
    is_own: bool = False  # Its path is named after the sibling, so the new thing may need a file of its own.

    @property
    def path(self) -> str:
        return self.file.path


class PlaceFinder:
    def __init__(self, footprints: Footprints, choice: Choice) -> None:
        self._footprints, self._sibling, self._peers = footprints, choice.sibling, choice.peers
        self._is_language = choice.family.shape is Shape.LANGUAGES
        # A file that lacks the sibling is still a place if it names this many of the peers.
        self._min_peers = max((len(choice.peers) + 1) // 2, 2)

    def find(self, in_scope: PathPredicate | None) -> tuple[list[Place], int]:
        """Return the places, and the number of files that may name the sibling and were too many to read."""
        footprints, paths, sibling = self._footprints, self._footprints.paths, self._sibling
        footprints.load(one.name.term for one in (sibling, *self._peers))
        rare_peers = (peer for peer in self._peers if not peer.beside)
        votes = Counter(file for peer in rare_peers for file in footprints.files_with_identifier(peer.name))
        files = set[int]().union(*map(footprints.files_that_may_have, sibling.names))
        files &= footprints.files_that_may_have(sibling.beside) if sibling.beside else files
        if self._is_language:  # `de` is a word of many languages, so it counts only among other codes.
            files = {file for file in files if votes[file] and not locale_in(paths[file])}
        own = {file for file, path in paths.items() if self._is_own(path)}
        shared = {file for file, count in votes.items() if count >= self._min_peers}
        home = {file for file, path in paths.items() if path == sibling.member.path}
        exact = footprints.files_with_identifier(sibling.name)
        ordered = sorted(
            (file for file in files | own | shared | home if in_scope is None or in_scope(paths[file])),
            key=lambda file: (-votes[file] - 2 * (file in exact) - 10 * (file in own or file in home), paths[file]),
        )
        read = footprints.graph.symbols(map(symbol_key, ordered[:_MAX_FILES_READ]))
        places = (self._read(file, is_own=file.file_id in own, is_shared=file.file_id in shared) for file in read)
        return list(filter(None, places)), len(ordered) - len(read)

    def _is_own(self, path: str) -> bool:
        name = self._sibling.name
        if self._is_language:
            found = locale_in(path) if name.text in path else None
            return found is not None and set(re.split("[-_]", found[0].lower())) == {name.text}
        if self._sibling.beside or name.squashed not in squash(path):
            return False
        return name.column_in(path.rpartition(".")[0] or path) is not None

    def _read(self, file: Symbol, *, is_own: bool, is_shared: bool) -> Place | None:
        if self._is_language and locale_in(file.path):
            return Place(file, self._sibling, [], 1, is_own=True) if is_own else None
        lines = self._footprints.graph.lines(file.file_id)
        squashed = squash("\n".join(lines))
        own_lines = self._sibling.lines_in(file.path, lines, squashed, None)
        if not (own_lines or is_own or (is_shared and not file.is_test)):
            return None
        found = {peer: peer.lines_in(file.path, lines, squashed, _MAX_LINES_PER_PEER) for peer in self._peers}
        found = {peer: numbers for peer, numbers in found.items() if numbers}
        count = len(found) + bool(own_lines)
        if is_own and len(found) < self._min_peers:
            return Place(file, self._sibling, own_lines, count, is_own=True)
        if count < self._min_peers and (self._is_language or not own_lines):
            return None
        named = self._sibling if own_lines else next(iter(found))
        numbers = own_lines or named.lines_in(file.path, lines, squashed, None)
        of_peers = sorted(number for peer in found if peer is not named for number in found[peer])
        ranked = _most_telling_first(numbers, of_peers, lines, is_code(file.path))
        declaration = named.member.line if named.member.path == file.path else 0
        return Place(file, named, sorted(ranked, key=lambda number: number != declaration), count)


def _most_telling_first(numbers: list[int], of_peers: Sequence[int], lines: Sequence[str], in_code: bool) -> list[int]:
    """A line among the peers' lines is in a list of them. One line of each passage comes before a second of any."""
    ranked, passage_start = [], None
    for number in islice(numbers, _MAX_LINES_RANKED):
        line, next_peer = lines[number - 1], bisect_left(of_peers, number - _NEAR_LINES)
        is_in_list = next_peer < len(of_peers) and of_peers[next_peer] <= number + _NEAR_LINES
        is_aside = in_code and bool(_COMMENT.match(line) or (" " in line.strip() and is_import_line(line)))
        is_repeat = passage_start is not None and number - passage_start <= _NEAR_LINES
        ranked.append(((not is_in_list) + 2 * is_repeat + 3 * is_aside, number))
        passage_start = passage_start if is_repeat or is_aside else number
    return [number for _, number in sorted(ranked)] + numbers[_MAX_LINES_RANKED:]
