"""Word the places that name a sibling as notes. Every file is named before any gets a line of source."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.context.draft import PacketNote
from synapses_graph.context.registrations.choice import Choice
from synapses_graph.context.registrations.footprints import locale_in, place_of
from synapses_graph.context.registrations.places import Place
from synapses_graph.context.render.markdown import line_label
from synapses_graph.context.reply import join_first_few, utf8_size
from synapses_graph.context.sent_lines import SentLines
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json
from synapses_graph.wiring.tables import is_migration

REGISTRATIONS_SECTION: Final = "registrations"
_MAX_LINE_CHARS = 120
_MAX_LINE_NUMBERS = 8
_MAX_LINES_SHOWN = 8
_MAX_OWN_FILES, _BYTES_PER_OWN_FILE = 40, 250
_WEAK_SHARE = 0.35  # Tests and mere uses take at most this share of the allowance.
_MIN_BYTES_FOR_LEGEND = 800
_NOTE_OVERHEAD_BYTES = 4


class _Entry(Struct):
    place: Place
    translations: list[Place]  # These are the same file in other languages.
    shown: int = 0  # This many of the lines are printed, and the rest are given by their numbers.
    other_migrations: int = 0


class NoteWriter:
    def __init__(self, graph: Graph, choice: Choice, sent: SentLines, is_nearest: bool) -> None:
        self._graph, self._choice, self._sent, self._is_nearest = graph, choice, sent, is_nearest

    def write(self, places: Sequence[Place], allowance: int) -> tuple[list[PacketNote], int]:
        """Return the notes that fit in about `allowance` bytes, and the number of files that they leave out."""
        own = [place for place in places if place.is_own and not is_migration(place.path)]
        own.sort(key=lambda place: (place.file.is_test, place.path))
        notes = [self._heading(with_legend=allowance >= _MIN_BYTES_FOR_LEGEND)]
        listed_own = own[: min(_MAX_OWN_FILES, allowance // _BYTES_PER_OWN_FILE)]
        notes += [self._own_files(listed_own)] if listed_own else []
        room, cut, entries = allowance - sum(map(_size, notes)), len(own) - len(listed_own), []
        weak_room = int(allowance * _WEAK_SHARE)
        for entry in self._entries([place for place in places if place not in own]):
            cost, is_weak = _size(self._note(entry)), self._is_weak(entry.place)
            if cost <= (min(room, weak_room) if is_weak else room):
                room, weak_room = room - cost, weak_room - (cost if is_weak else 0)
                entries.append(entry)
            else:
                cut += 1 + len(entry.translations)
        steps = [(self._value(e.place, n), i) for i, e in enumerate(entries) for n in range(self._max_lines(e.place))]
        for _, index in sorted(steps, key=lambda step: -step[0]):
            longer, is_weak = (
                replace(entries[index], shown=entries[index].shown + 1),
                self._is_weak(entries[index].place),
            )
            cost = _size(self._note(longer)) - _size(self._note(entries[index]))
            if cost <= (min(room, weak_room) if is_weak else room):
                room, weak_room, entries[index] = room - cost, weak_room - (cost if is_weak else 0), longer
        return notes + list(map(self._note, entries)), cut

    def _entries(self, places: Sequence[Place]) -> list[_Entry]:
        """Group the translations of a file. Old migrations are never edited, so the last stands for them all."""
        groups = defaultdict[str, list[Place]](list)
        for place in sorted(places, key=lambda place: (not _is_english(place.path), place.path)):
            groups["" if is_migration(place.path) else place_of(place.path)].append(place)
        migrations = groups.pop("", [])
        entries = [_Entry(first, others) for first, *others in groups.values()]
        if migrations:
            last = max(
                migrations, key=lambda place: (place.named is self._choice.sibling, _in_number_order(place.path))
            )
            entries.append(_Entry(last, [], other_migrations=len(migrations) - 1))
        return sorted(entries, key=lambda entry: (-self._value(entry.place, 0), entry.place.path))

    def _is_home(self, place: Place) -> bool:
        return place.path == self._choice.sibling.member.path

    def _is_weak(self, place: Place) -> bool:
        """A test, or a file that names few of the peers, is less likely to need the new thing."""
        names_few = place.sibling_count * 3 <= len(self._choice.peers) + 1
        return (place.file.is_test or names_few) and not self._is_home(place)

    def _value(self, place: Place, line_count: int) -> float:
        """Return the value of showing one more line."""
        value = (
            place.sibling_count
            + (2 if place.named is self._choice.sibling else 0)
            + (10 if self._is_home(place) else 0)
        )
        return value * (0.5 if place.file.is_test or _is_prose(place.path) else 1) / float((1 + line_count) ** 1.5)

    def _max_lines(self, place: Place) -> int:
        is_brief = self._is_weak(place) or _is_prose(place.path) or is_migration(place.path) or not self._is_nearest
        return min(len(place.lines), 1 if is_brief else _MAX_LINES_SHOWN)

    def _heading(self, *, with_legend: bool) -> PacketNote:
        family, member = self._choice.family, self._choice.sibling.member
        peers = [peer.label for peer in self._choice.peers]
        text = f"{'Nearest sibling' if self._is_nearest else 'Or else'}: `{self._choice.sibling.label}`"
        text += f", one of the {family.description}." if family.description else "."
        if peers and with_legend and self._is_nearest:
            text += f" (n/{len(peers) + 1}) says how many of it and its peers, such as `{peers[0]}`, a file names."
            text += " A file that names most of them probably needs the new one too."
        return self._as_note(
            text, {"role": "sibling", "path": member.path, "family": family.description, "peers": peers}
        )

    def _own_files(self, own: Sequence[Place]) -> PacketNote:
        paths = [place.path for place in own]
        return self._as_note(f"Its own files: {', '.join(paths)}", {"role": "own_files", "paths": paths})

    def _note(self, entry: _Entry) -> PacketNote:
        place, lines = entry.place, self._graph.lines(entry.place.file.file_id)
        shown = sorted(n for n in place.lines[: entry.shown] if not self._sent.was_printed_or_quoted(place.file, n))
        rest = [number for number in place.lines if number not in shown]
        text = place.path + (f" ({place.sibling_count}/{len(self._choice.peers) + 1})" if self._choice.peers else "")
        text += f", for `{place.named.label}`" if place.named is not self._choice.sibling else ""
        text += f", the last of {entry.other_migrations + 1} migrations" if entry.other_migrations else ""
        if rest:
            numbers = [
                line_label(number, lines) for number in sorted(rest[:_MAX_LINE_NUMBERS]) + rest[_MAX_LINE_NUMBERS:]
            ]
            text += f": {'also ' if shown else ''}{join_first_few(numbers, _MAX_LINE_NUMBERS)}"
        excerpts = {number: self._excerpt(place, lines[number - 1]) for number in shown}
        text += "".join(f"\n{line_label(number, lines)}\t{excerpt}" for number, excerpt in excerpts.items())
        if entry.translations:
            codes = [found[0] for other in entry.translations if (found := locale_in(other.path))]
            text += f"\nlikewise {place_of(place.path)} for {' '.join(codes)}"
        data = {
            "role": "shared" if place.sibling_count > 1 else "single",
            "path": place.path,
            "sibling": place.named.label,
            "sibling_count": place.sibling_count,
            "lines": [{"line": number, "text": excerpt} for number, excerpt in excerpts.items()],
            "other_lines": sorted(rest),
            "paths": [place.path, *(other.path for other in entry.translations)],
        }
        return replace(self._as_note(text, data), quoted_lines=[(place.file, number) for number in shown])

    def _excerpt(self, place: Place, line: str) -> str:
        line = " ".join(line.split())
        if len(line) <= _MAX_LINE_CHARS:
            return line
        column = next((found for name in place.named.names if (found := name.column_in(line)) is not None), 0)
        start = max(min(column - _MAX_LINE_CHARS // 2, len(line) - _MAX_LINE_CHARS), 0)
        end = start + _MAX_LINE_CHARS
        return ("..." if start else "") + line[start:end] + ("..." if end < len(line) else "")

    def _as_note(self, text: str, data: Json) -> PacketNote:
        return PacketNote(REGISTRATIONS_SECTION, text, frozenset(), {"sibling": self._choice.sibling.label} | data)


def _size(note: PacketNote) -> int:
    return utf8_size(note.text) + 2 * note.text.count("\n") + _NOTE_OVERHEAD_BYTES


def _is_english(path: str) -> bool:
    found = locale_in(path)
    return not found or found[0].startswith("en")


def _is_prose(path: str) -> bool:
    return path.endswith((".md", ".mdx", ".rst", ".adoc")) or "/docs/" in f"/{path}"


def _in_number_order(path: str) -> str:
    """`V10__tags.sql` comes after `V9__users.sql`."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path)
