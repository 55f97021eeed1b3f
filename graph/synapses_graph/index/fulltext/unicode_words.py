"""Split and fold words that are not ASCII. This is a module of its own because its patterns are slow to load."""

from unicodedata import normalize

import regex

_SCRIPTS_WITHOUT_SPACES = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc"
_COMBINING = r"[\p{M}\u200c\u200d]*+"
_UPPER = rf"[\p{{Lu}}\p{{Lt}}]{_COMBINING}"
_LOWER = rf"[[\p{{Ll}}\p{{Lm}}]--[{_SCRIPTS_WITHOUT_SPACES}\p{{Block=Arabic}}]]{_COMBINING}"
_UNCASED = rf"[[\p{{Lo}}\p{{Lm}}\p{{Nl}}]--[{_SCRIPTS_WITHOUT_SPACES}]]{_COMBINING}"
_WORD_PART = regex.compile(
    rf"(?V1)(?:[{_SCRIPTS_WITHOUT_SPACES}]{_COMBINING})+|(?:{_UPPER})+(?!{_LOWER})|(?:{_UPPER})?(?:{_LOWER})+|(?:{_UNCASED})+|\d+"
)
_SPACELESS_LETTER = regex.compile(f"[{_SCRIPTS_WITHOUT_SPACES}]")
_LETTER_WITH_MARKS = regex.compile(r".\p{M}*")
# Writers often leave out accents, the vowel points of Hebrew and Arabic, and marks that only change a letter's shape.
# Marks that tell words apart are kept: the vowels and tones of other scripts, and those of Cyrillic short i and yi.
_IGNORABLE_DIACRITICS = regex.compile(
    r"(?!(?<=\u0438)\u0306|(?<=\u0456)\u0308)"
    r"(?:(?=\p{M})[\u0300-\u036f\u0591-\u06ed\u1ab0-\u1aff\u1dc0-\u1dff]|[\u0640\u200c\u200d\p{Variation_Selector}])"
)
# Unicode does not decompose these into a letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ŧ": "t", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)


def split_word(word: str) -> list[str]:
    """Split a word where its case or its kind of script changes."""
    return _WORD_PART.findall(normalize("NFKC", word))


def fold_text(word: str) -> str:
    plain = _IGNORABLE_DIACRITICS.sub("", normalize("NFKD", word.casefold()))
    return normalize("NFC", plain).translate(_PLAIN_LETTERS)


def letter_bigrams(part: str) -> tuple[str, ...]:
    """Return the letter pairs that serve as words in a script without spaces, such as Chinese. Other text has none."""
    letters = _LETTER_WITH_MARKS.findall(fold_text(part)) if _SPACELESS_LETTER.match(part) else []
    return tuple("".join(letters[start : start + 2]) for start in range(len(letters) - 1)) or tuple(letters)
