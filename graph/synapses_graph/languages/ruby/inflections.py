"""The English plurals and the forms of names on which Rails' conventions rest."""

import re
from functools import lru_cache

_UNCOUNTABLE = re.compile(r"\b(?:equipment|information|rice|money|species|series|fish|sheep|jeans|police)$|news$")
_IRREGULAR = {
    "person": "people",
    "man": "men",
    "child": "children",
    "sex": "sexes",
    "move": "moves",
    "zombie": "zombies",
}
# In each table the first rule that matches is used.
_TO_PLURAL = (
    *((f"(?:{singular}|{plural})$", plural) for singular, plural in _IRREGULAR.items()),
    (r"quiz$", "quizzes"),
    (r"^ox(?:en)?$", "oxen"),
    (r"^([ml])(?:ouse|ice)$", r"\1ice"),
    (r"(matr|vert|ind)(?:ix|ex)$", r"\1ices"),
    (r"(x|ch|ss|sh|buffalo|tomato|bus|alias|status)$", r"\1es"),
    (r"([^aeiouy]|qu)y$", r"\1ies"),
    (r"(?:([^f])fe|([lr])f)$", r"\1\2ves"),
    (r"(s|^ax|^test)is$", r"\1es"),
    (r"([ti])(?:um|a)$", r"\1a"),
    (r"(octop|vir)(?:us|i)$", r"\1i"),
    (r"s?$", "s"),
)
_TO_SINGULAR = (
    *((f"{plural}$", singular) for singular, plural in _IRREGULAR.items()),
    (r"(database|shoe|movie|[ht]ive)s$", r"\1"),
    (r"quizzes$", "quiz"),
    (r"matrices$", "matrix"),
    (r"(vert|ind)ices$", r"\1ex"),
    (r"^oxen$", "ox"),
    (r"(alias|status|bus)(?:es)?$", r"\1"),
    (r"(octop|vir)(?:us|i)$", r"\1us"),
    (r"(^ax|cris|test|analys|bas|diagnos|parenthes|prognos|synops|thes)[ie]s$", r"\1is"),
    (r"(o|x|ch|ss|sh)es$", r"\1"),
    (r"^([ml])ice$", r"\1ouse"),
    (r"series$", "series"),
    (r"([^aeiouy]|qu)ies$", r"\1y"),
    (r"([lr])ves$", r"\1f"),
    (r"([^f])ves$", r"\1fe"),
    (r"([ti])a$", r"\1um"),
    (r"(?<!s)s$", ""),
)
_WORD_BOUNDARY = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _inflected(word: str, rules: tuple[tuple[str, str], ...]) -> str:
    for pattern, replacement in () if _UNCOUNTABLE.search(word) else rules:
        inflected, count = re.subn(pattern, replacement, word, count=1)
        if count:
            return inflected
    return word


@lru_cache(maxsize=4096)
def pluralize(word: str) -> str:
    return _inflected(word, _TO_PLURAL)


@lru_cache(maxsize=4096)
def singularize(word: str) -> str:
    return _inflected(word, _TO_SINGULAR)


def underscore(name: str) -> str:
    """Turn `Admin::ApiKey` or `Admin.ApiKey` into `admin/api_key`."""
    return _WORD_BOUNDARY.sub("_", name).lower().replace("::", "/").replace(".", "/")


def folded(name: str) -> str:
    """Return what `Admin::APIKey` and `admin/api_key` have in common, whichever acronyms a project declares."""
    return name.lower().replace("_", "").replace("::", "/").replace(".", "/").strip("/")
