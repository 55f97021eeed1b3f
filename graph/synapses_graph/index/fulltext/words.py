"""Text to search terms, the same way for source and for tasks.

`getUserName` gives the stems of its parts, and the whole as `getusernam`, so that it also meets `get_user_name`.
Case and accents are folded away, so `depot` meets `Dépôt`.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, cast

import Stemmer


class WordPattern:
    """A pattern whose `\\w` takes in combining marks. That of `re` does not, and `regex` is slow to load."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._for_ascii = re.compile(source)

    def _for(self, text: str) -> re.Pattern[str]:
        return self._for_ascii if text.isascii() else self._for_unicode

    @cached_property
    def _for_unicode(self) -> re.Pattern[str]:
        import regex

        return cast("re.Pattern[str]", regex.compile(self._source))

    def findall(self, text: str) -> list[Any]:
        return self._for(text).findall(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._for(text).finditer(text)

    def search(self, text: str) -> re.Match[str] | None:
        return self._for(text).search(text)


WORD = WordPattern(r"\w+")
_ASCII_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MAX_WORD_CHARS = 80  # Longer ones are hashes and encoded data.
_MAX_REMEMBERED_WORDS = 300_000
_SHORTEST_ROOT = 5  # Or "database" would be `data`.

_STOP_WORDS = """
    about after also am an and any are as at be because been before being but by can cls could def did do does doesn
    doing don each elif else for from had has have he here how however if in into is isn it its just like may me might
    more most much must my no none not now of on one only or other our out please self she should since so some such
    than thanks that the their them then there these they this those through to too us ve very was we were what when
    where whether which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def folded(word: str) -> str:
    """Return it without its case and accents."""
    if word.isascii():
        return word.lower()
    from synapses_graph.index.fulltext import unicode_words

    return unicode_words.folded(word)


def _stem(word: str) -> str:
    word = word if word.isascii() else folded(word)
    with _stemmer_lock:  # The stemmer keeps its work in one buffer.
        return str(_stemmer.stemWord(word))


stem = lru_cache(maxsize=50_000)(_stem)


def parts_of(word: str) -> list[str]:
    if word.isascii():
        return list(map(str.lower, _ASCII_PART.findall(word)))
    from synapses_graph.index.fulltext import unicode_words

    return list(map(str.lower, unicode_words.split(word)))


def _pairs(text: str) -> tuple[str, ...]:
    from synapses_graph.index.fulltext import unicode_words

    return unicode_words.pairs(text)


def _terms_of_word(word: str) -> tuple[str, ...]:
    if len(word) > _MAX_WORD_CHARS:  # Without spaces, a whole sentence is one word.
        return () if word.isascii() else tuple(chain.from_iterable(map(_pairs, parts_of(word))))
    parts = parts_of(word)
    terms = tuple(chain.from_iterable(map(_terms_of_part, parts)))
    return (*terms, _stem("".join(parts))) if len(parts) > 1 else terms


terms_of_word = lru_cache(maxsize=20_000)(_terms_of_word)


@lru_cache(maxsize=50_000)
def _terms_of_part(part: str) -> tuple[str, ...]:
    if not part.isascii() and (pairs := _pairs(part)):
        return pairs
    says_nothing = len(part) < 2 or part in STOP_WORDS or (part.isdigit() and len(part) < 3)
    return () if says_nothing else (_stem(part),)


def roots_of_words(text: str) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each term of some prose with those that code may have for it, as `deliver` for "delivery"."""
    for word in WORD.findall(text):
        yield from _roots(word)


@lru_cache(maxsize=50_000)
def _roots(word: str) -> list[tuple[str, frozenset[str]]]:
    terms = terms_of_word(word)
    roots = []
    for term in terms[:-1] if len(terms) > 1 and len(parts_of(word)) > 1 else terms:
        prefixes = (term[:end] for end in range(max(len(term) - 3, _SHORTEST_ROOT), len(term)))
        roots.append((term, frozenset({term, terms[-1], *prefixes})))
    return roots


class _TermsOfBytes(dict[bytes, tuple[str, ...]]):
    def __missing__(self, run: bytes) -> tuple[str, ...]:
        if len(self) > _MAX_REMEMBERED_WORDS:
            self.clear()
        words = [run.decode()] if run.isascii() else WORD.findall(run.decode())
        found = self[run] = tuple(chain.from_iterable(map(_terms_of_word, words)))
        return found


_known_runs = _TermsOfBytes()
terms_of_run = _known_runs.__getitem__
_PUNCTUATION_TO_SPACES = bytes(byte if byte > 127 or WORD.search(chr(byte)) else 32 for byte in range(256))


def runs_of(text: str) -> list[bytes]:
    """Return about what WORD finds, several times faster. Only ASCII's punctuation separates them."""
    return text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACES).split()


def count_terms(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(terms_of_run, runs_of(text))))


def forget_words() -> None:
    """Give up the memory that makes them quick to split."""
    _known_runs.clear()
    _terms_of_part.cache_clear()
