"""A family is a set of things of one kind, such as a model's fields or the folders of the integrations."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import islice
from typing import Final

from msgspec import Struct

from synapses_graph.context.registrations.names import Name, words_of
from synapses_graph.model import Symbol

MIN_MEMBERS: Final = 2
# A word is an affix if this share of the names have it, or this many of them.
_MIN_AFFIX_SHARE, _AFFIX_COUNT = 0.4, 5


class Shape(Enum):
    FIELDS = auto()
    ENUM = auto()
    CONSTANTS = auto()
    SETTINGS = auto()
    KEYS = auto()  # These are the strings of a table, a switch or a run of like calls.
    FLAGS = auto()
    TYPES = auto()  # These have one base, or their names end alike.
    FUNCTIONS = auto()  # These are in one file, and their names end alike.
    DECORATED = auto()  # These functions are in one file, and one decorator registers them.
    FILES = auto()
    ROUTES = auto()
    LANGUAGES = auto()


class Member(Struct, frozen=True, eq=False):
    label: str
    names: Sequence[Name]  # The first that is rare enough stands for it: `Slack`, but `EmailNotifier`.
    path: str  # This is a file, or a folder with its slash.
    line: int = 0
    symbol: Symbol | None = None
    aliases: Sequence[Name] = ()  # It goes by these names too, as a route does by its URL.


class Sibling(Struct, frozen=True, eq=False):
    member: Member
    name: Name
    beside: Name | None = None  # The name is common, so it counts only in the files that have this one too.

    @property
    def label(self) -> str:
        """A file is known by the part of its name that is its own."""
        return self.member.label if self.member.line or self.member.aliases else self.name.text

    @property
    def names(self) -> list[Name]:
        return list(dict.fromkeys([self.name, *self.member.aliases]))

    def lines_in(self, path: str, lines: list[str], squashed: bytes, limit: int | None) -> list[int]:
        """Return the lines of a file that name or declare it, with at most `limit` for each of its names."""
        if self.beside and self.beside.squashed not in squashed:
            return []
        numbers = {number for name in self.names for number in islice(name.lines_in(lines, squashed), limit)}
        return sorted(numbers | ({self.member.line} if self.member.line and self.member.path == path else set()))


class Family(Struct, frozen=True, eq=False):
    shape: Shape
    description: str  # It completes "one of 12 ...".
    owner: str  # The name of what holds the members, such as their class or folder.
    path: str
    members: Sequence[Member]
    opening: str = ""  # This is the line above a run of keys, which may say what they are.


def without_shared_affixes(labels: Sequence[str]) -> list[list[Name]]:
    """Return each label's names: without the first and last words that many share, and then as it is."""
    split = [words_of(label) for label in labels]
    counts = Counter(word for words in split for word in set(words))
    least = max(min(len(labels) * _MIN_AFFIX_SHARE, _AFFIX_COUNT), 2)
    names = []
    for label, core in zip(labels, split, strict=True):
        while len(core) > 1 and max(counts[core[0]], counts[core[-1]]) >= least:
            core = core[1:] if counts[core[0]] > counts[core[-1]] else core[:-1]
        names.append([Name(label)] if core == words_of(label) else [Name("_".join(core)), Name(label)])
    return names
