"""Match a name in any spelling: `PagerDuty`, `pager_duty`, `PAGERDUTY_ENABLED` and `pagerduty.html` are one name."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain

from synapses_graph.index.fulltext.words import WORD, split_identifier, stem, terms_of_word

_SEPARATORS = b"-_. "
_STARTS_WORD = re.compile(r"(?<![A-Za-z])|(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z])")
_ENDS_WORD = r"s?(?:(?![A-Za-z])|(?<=[a-z\d])(?=[A-Z])|(?=[A-Z][a-z]))"
_MIN_PART_CHARS = 3
_MAX_LINE_CHARS = 1000  # A longer line is data, or was written by a tool.


@lru_cache(maxsize=10_000)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(split_identifier, WORD.findall(text))))


def squash(text: str) -> bytes:
    """Drop the case and the separators, and keep the lines. Every spelling of a name is then the same bytes."""
    return text.encode().lower().translate(None, _SEPARATORS)


class Name:
    def __init__(self, text: str, pattern: str = "") -> None:
        """A `pattern` replaces the usual spellings. Whatever it matches must contain the text in some spelling."""
        self.text = text
        self.words = words_of(text)
        self.squashed = squash(text)
        self.term = stem("".join(self.words))  # The index has this term for an identifier that is just this name.
        self._own_pattern = pattern

    def term_sets(self) -> list[list[str]]:
        """Return sets of terms. A symbol that has the name inside a longer one has all the terms of some set."""
        splits: list[tuple[str, ...]] = [self.words]
        if len(self.words) == 1 and not self._own_pattern:  # `pagerduty` may be `PagerDuty` elsewhere.
            word = self.words[0]
            splits += [(word[:end], word[end:]) for end in range(_MIN_PART_CHARS, len(word) - _MIN_PART_CHARS + 1)]
        sets = ([term for word in words for term in terms_of_word(word)] for words in splits)
        return [[self.term], *(terms for terms in sets if len(terms) > 1 or (terms and len(self.words) > 1))]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # Words with spaces between them are a name only as a title, such as "Google Chat".
        gap = r"(?:[-_.]| (?=(?-i:[A-Z])))?" if "." in self.text else r"(?:[-_]| (?=(?-i:[A-Z])))?"
        letters = gap.join(map(re.escape, self.words if len(self.words) > 1 else "".join(self.words)))
        return re.compile(self._own_pattern or f"(?i:{letters}){_ENDS_WORD}")

    def column_in(self, line: str) -> int | None:
        # The start is checked apart, as a pattern that begins with letters is found several times sooner.
        for found in self._pattern.finditer(line) if len(line) <= _MAX_LINE_CHARS else ():
            if self._own_pattern or _STARTS_WORD.match(line, found.start()):
                return found.start()
        return None

    def lines_in(self, lines: list[str], squashed: bytes) -> Iterator[int]:
        """Yield the numbers of the lines that have the name, given those lines and their squashed text."""
        row = position = 0
        while self.squashed and (start := squashed.find(self.squashed, position)) >= 0:
            row += squashed.count(b"\n", position, start)
            if self.column_in(lines[row]) is not None:
                yield row + 1
            if (position := squashed.find(b"\n", start)) < 0:
                return
