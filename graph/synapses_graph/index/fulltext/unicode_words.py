"""Split and fold words that are not ASCII. This is a module of its own because its patterns are slow to load."""

from unicodedata import normalize

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc"
_MARKS = r"[\p{M}\u200c\u200d]*+"
_UPPER = rf"[\p{{Lu}}\p{{Lt}}]{_MARKS}"
_LOWER = rf"[[\p{{Ll}}\p{{Lm}}]--[{_UNSPACED}\p{{Block=Arabic}}]]{_MARKS}"
_UNCASED = rf"[[\p{{Lo}}\p{{Lm}}\p{{Nl}}]--[{_UNSPACED}]]{_MARKS}"
_PART = regex.compile(
    rf"(?V1)(?:[{_UNSPACED}]{_MARKS})+|(?:{_UPPER})+(?!{_LOWER})|(?:{_UPPER})?(?:{_LOWER})+|(?:{_UNCASED})+|\d+"
)
_STARTS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_LETTER = regex.compile(r".\p{M}*")
# Writers often leave these out: accents, the vowel points of Hebrew and Arabic, and marks that only change a shape.
# In other scripts a mark is a vowel or a tone, and tells words apart. So do those of the Cyrillic short i and yi.
_OPTIONAL = regex.compile(
    r"(?!(?<=\u0438)\u0306|(?<=\u0456)\u0308)"
    r"(?:(?=\p{M})[\u0300-\u036f\u0591-\u06ed\u1ab0-\u1aff\u1dc0-\u1dff]|[\u0640\u200c\u200d\p{Variation_Selector}])"
)
# Unicode does not decompose these into a letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def split(word: str) -> list[str]:
    """Cut it where its case or its kind of script changes."""
    return _PART.findall(normalize("NFKC", word))


def folded(word: str) -> str:
    plain = _OPTIONAL.sub("", normalize("NFKD", word.casefold()))
    return normalize("NFC", plain).translate(_PLAIN_LETTERS)


def pairs(part: str) -> tuple[str, ...]:
    """In a script with no spaces, pairs of letters stand in for words. Any other part has none."""
    letters = _LETTER.findall(folded(part)) if _STARTS_UNSPACED.match(part) else []
    return tuple("".join(letters[start : start + 2]) for start in range(len(letters) - 1)) or tuple(letters)
