"""Text to search terms, the same way for source and for tasks.

`getUserName` gives the stems of its parts, and the whole as `getusernam`, so that it also meets `get_user_name`.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import Stemmer

WORD = re.compile(r"\w+")
_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PART = rf"[{_IDEOGRAPHS}]+|[A-Z]+(?![^\W\dA-Z_{_IDEOGRAPHS}])|[A-Z]?[^\W\dA-Z_{_IDEOGRAPHS}]+|\d+"  # Slow to compile.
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


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _stemmer_lock:  # The stemmer keeps its work in one buffer.
        return str(_stemmer.stemWord(word))


def parts_of(word: str) -> list[str]:
    return [part.lower() for part in (_ASCII_PART.findall(word) if word.isascii() else re.findall(_PART, word))]


@lru_cache(maxsize=20_000)
def terms_of_word(word: str) -> tuple[str, ...]:
    parts = parts_of(word) if len(word) <= _MAX_WORD_CHARS else []
    terms = []
    for part in parts:
        if not part.isascii() and re.match(f"[{_IDEOGRAPHS}]", part):  # No spaces, so pairs stand in for words.
            terms += [part[start : start + 2] for start in range(max(len(part) - 1, 1))]
        elif len(part) > 1 and part not in STOP_WORDS and not (part.isdigit() and len(part) < 3):
            terms.append(stem(part))
    return (*terms, stem("".join(parts))) if len(parts) > 1 else tuple(terms)


def roots_of_words(text: str) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each term of some prose with those that code may have for it, as `deliver` for "delivery"."""
    for word in WORD.findall(text):
        yield from _roots(word)


@lru_cache(maxsize=50_000)
def _roots(word: str) -> list[tuple[str, frozenset[str]]]:
    terms = terms_of_word(word)
    return [
        (
            term,
            frozenset({term, terms[-1], *(term[:end] for end in range(max(len(term) - 3, _SHORTEST_ROOT), len(term)))}),
        )
        for term in (terms[:-1] if len(terms) > 1 and len(parts_of(word)) > 1 else terms)
    ]


class _TermsOfBytes(dict[bytes, tuple[str, ...]]):
    def __missing__(self, run: bytes) -> tuple[str, ...]:
        if len(self) > _MAX_REMEMBERED_WORDS:
            self.clear()
        found = self[run] = tuple(term for word in WORD.findall(run.decode()) for term in terms_of_word(word))
        return found


_terms_of_run = _TermsOfBytes().__getitem__
_PUNCTUATION_TO_SPACES = bytes(byte if byte > 127 or WORD.match(chr(byte)) else 32 for byte in range(256))


def runs_of(text: str) -> list[bytes]:
    """Return about what WORD finds, several times faster. Only ASCII's punctuation separates them."""
    return text.encode(errors="replace").translate(_PUNCTUATION_TO_SPACES).split()


def count_terms(text: str) -> Counter[str]:
    return Counter(chain.from_iterable(map(_terms_of_run, runs_of(text))))
