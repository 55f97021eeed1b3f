"""Turn text into search terms, in the same way for source and for tasks.

`getUserName` gives the stems of its parts, and the whole as `getusernam`, so that it also matches `get_user_name`. Case
and accents are folded away, so `depot` matches `Dépôt`.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, cast

import Stemmer


class UnicodeWordPattern:
    """A pattern whose `\\w` includes combining marks. That takes `regex`, which is slow to load, so ASCII uses `re`."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._ascii_pattern = re.compile(source)

    def _pattern_for(self, text: str) -> re.Pattern[str]:
        return self._ascii_pattern if text.isascii() else self._unicode_pattern

    @cached_property
    def _unicode_pattern(self) -> re.Pattern[str]:
        import regex

        return cast("re.Pattern[str]", regex.compile(self._source))

    def findall(self, text: str) -> list[Any]:
        return self._pattern_for(text).findall(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._pattern_for(text).finditer(text)

    def search(self, text: str) -> re.Match[str] | None:
        return self._pattern_for(text).search(text)


WORD = UnicodeWordPattern(r"\w+")
_ASCII_WORD_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MAX_WORD_CHARS = 80  # Longer words are hashes and encoded data.
_MAX_CACHED_TOKENS = 300_000
_MIN_PREFIX_CHARS = 5  # With a lower limit, "database" would match `data`.

_STOP_WORD_TEXT = """
    about after also am an and any are as at be because been before being but by can cls could def did do does doesn
    doing don each elif else for from had has have he here how however if in into is isn it its just like may me might
    more most much must my no none not now of on one only or other our out please self she should since so some such
    than thanks that the their them then there these they this those through to too us ve very was we were what when
    where whether which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORD_TEXT.split())

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def fold_text(word: str) -> str:
    """Return the word without its case and accents."""
    if word.isascii():
        return word.lower()
    from synapses_graph.index.fulltext import unicode_words

    return unicode_words.fold_text(word)


def _stem_uncached(word: str) -> str:
    word = word if word.isascii() else fold_text(word)
    with _stemmer_lock:  # The stemmer is not thread-safe.
        return str(_stemmer.stemWord(word))


stem = lru_cache(maxsize=50_000)(_stem_uncached)


def split_identifier(word: str) -> list[str]:
    if word.isascii():
        return list(map(str.lower, _ASCII_WORD_PART.findall(word)))
    from synapses_graph.index.fulltext import unicode_words

    return list(map(str.lower, unicode_words.split_word(word)))


def _letter_bigrams(text: str) -> tuple[str, ...]:
    from synapses_graph.index.fulltext import unicode_words

    return unicode_words.letter_bigrams(text)


def _terms_of_word_uncached(word: str) -> tuple[str, ...]:
    if len(word) > _MAX_WORD_CHARS:  # In a script without spaces, a whole sentence is one word.
        return () if word.isascii() else tuple(chain.from_iterable(map(_letter_bigrams, split_identifier(word))))
    parts = split_identifier(word)
    if len(parts) > 1:
        return (*chain.from_iterable(map(_terms_of_part, parts)), _stem_uncached("".join(parts)))
    return _terms_of_part(parts[0]) if parts else ()


terms_of_word = lru_cache(maxsize=20_000)(_terms_of_word_uncached)


@lru_cache(maxsize=50_000)
def _terms_of_part(part: str) -> tuple[str, ...]:
    if not part.isascii() and (pairs := _letter_bigrams(part)):
        return pairs
    is_noise = len(part) < 2 or part in STOP_WORDS or (part.isdigit() and len(part) < 3)
    return () if is_noise else (_stem_uncached(part),)


def terms_with_variants(text: str) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each term of some prose with the variants that code may use for it, such as `deliver` for "delivery"."""
    for word in WORD.findall(text):
        yield from _word_variants(word)


@lru_cache(maxsize=50_000)
def _word_variants(word: str) -> list[tuple[str, frozenset[str]]]:
    terms = terms_of_word(word)
    variants = []
    for term in terms[:-1] if len(terms) > 1 and len(split_identifier(word)) > 1 else terms:
        prefixes = (term[:end] for end in range(max(len(term) - 3, _MIN_PREFIX_CHARS), len(term)))
        variants.append((term, frozenset({term, terms[-1], *prefixes})))
    return variants


class _TokenTermCache(dict[bytes, tuple[str, ...]]):
    def __missing__(self, token: bytes) -> tuple[str, ...]:
        if len(self) > _MAX_CACHED_TOKENS:
            self.clear()
        if token.isascii():
            terms = _terms_of_word_uncached(token.decode())
        else:
            terms = tuple(chain.from_iterable(map(_terms_of_word_uncached, WORD.findall(token.decode()))))
        self[token] = terms
        return terms


_token_term_cache = _TokenTermCache()
terms_of_token = _token_term_cache.__getitem__
_PUNCTUATION_TO_SPACES = bytes(byte if byte > 127 or WORD.search(chr(byte)) else 32 for byte in range(256))


def tokenize(text: str) -> list[bytes]:
    """Split text at ASCII punctuation and spaces. This gives about what `WORD` finds, several times faster."""
    return text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACES).split()


def count_terms(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(terms_of_token, tokenize(text))))


def clear_term_caches() -> None:
    _token_term_cache.clear()
    _terms_of_part.cache_clear()
