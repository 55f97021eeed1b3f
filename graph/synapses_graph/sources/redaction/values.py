"""Decide whether a literal is a secret, or one of the many harmless values that a secret's name can be given."""

import re
from collections.abc import Sequence
from enum import IntEnum
from string import ascii_letters, punctuation

from synapses_graph.model import REDACTED


class SecretSuspicion(IntEnum):
    NONE = 0
    LOW = 1  # Only a long random value is masked.
    MEDIUM = 2  # A value that could be a real password is masked too.
    HIGH = 3  # Any value is masked, unless it is plainly not a secret.


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
# This matches the place in a template or format string where a value from elsewhere is filled in.
_INTERPOLATION = re.compile(
    r"""\$\{|\{\{|\{%|<%|<\?|#\{\w|\{\$\w|\\\(\w|\{[\w.\[\]'"!:()]*\}|%\(\w+\)s|^.{0,12}%[sdvqr]\W*$"""
)
# This matches a variable, a call, a name in brackets, or the address of a secret in some store.
_SECRET_REFERENCE = re.compile(
    r"\$(?:[A-Z_][A-Z0-9_]*|\d|\(.*|env:\w+)|[$@:][a-z_]+(?:[A-Z][a-z]+)*(?:(?:\.|->)\w+)*|[%@_]+\w+[%@_]+"
    r"|%env\(.*|[a-z_][\w.]*\(.*\)[,;]?|<.*>|\[.*\]|\{.*\}|ENC[(\[].*|(?:vault|arn|env|file|classpath|op|ssm):.*"
    r"|projects/[\w-]+/secrets/.*|X(?:-[A-Z][A-Za-z]*)+|%[a-z_]\w*(?:\.[\w-]+)+%"
)
_PASSWORD_HASH = re.compile(
    r"\$(?:2[abxy]?|[156y]|argon2\w*|scrypt|pbkdf2[\w-]*|apr1)\$"
    r"|(?:pbkdf2|argon2|bcrypt|scrypt|sha\d+|md5)\w*[$:-]"
)
_URL_OR_PATH = re.compile(
    r"(?:\w+:)+//|unix:|(?:~|\.{1,2})?/[a-z_.:-]+(?:/|$)"
    r"|[\w./-]+\.(?:pem|key|json|txt|html?|ya?ml|p12|crt|php)$"
)
_FORM_VALIDATION_RULE = re.compile(r"(?:required|nullable|sometimes|string)\||(?:min|max):\d|\^.*\$$")
_CONSTANT_NAME = re.compile(r"[A-Z]+(?:_[A-Z]+)+")
_DOTTED_NAME = re.compile(r"[A-Za-z_-]+(?:(?:\.|::|\\+|#)[A-Za-z_-]+)+")
_HARMLESS_WORDS = word_set("""
    true false yes no on off null nil none undefined empty required optional string str text varchar bool boolean
    int hashed encrypted hidden redacted filtered read write inherit auto include omit same origin bearer basic
    enabled disabled unset not set n a function object number unknown masked
""")
_PLACEHOLDER_WORDS = word_set("""
    your changeme changethis changeit change replace replaceme example placeholder todo here insert generate
""")
# Made-up values consist of these words and of numbers.
_DUMMY_VALUE = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|api|test(?:ing)?|foo|bar|baz|abc(?:def?)?|xyz|qwerty|admin|user"
    r"|my|new|old|the|some|other|wrong|bad|good|invalid|valid|fake|dummy|mock|sample|example|super|very|secure|strong"
    r"|access|refresh|auth|client|bot|app|hunter|x|\d|[\W_])+"
)
_SECRET_WORD = re.compile(r"(?i)pass|secret|token|key|credential")
_MIN_PASSWORD_CHARS, _MIN_RANDOM_CHARS = 8, 16
_MAX_NATURAL_WORD_CHARS = 19
_MIN_MEAN_WORD_CHARS = 3  # A random string splits into shorter words than a name does.


def split_words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def is_secret_value(value: str, suspicion: SecretSuspicion, name_words: Sequence[str]) -> bool:
    words = split_words(value)
    if suspicion and _is_random_with_punctuation(value, words):
        return True
    if not suspicion or len(value.strip()) < 3 or _is_placeholder_or_reference(value, words, name_words):
        return False
    if suspicion is SecretSuspicion.HIGH:
        return (not _is_label_or_message(value) or _has_embedded_digits(value)) and (bool(words) or not value.isascii())
    if " " in value or not value.isascii() or _DUMMY_VALUE.fullmatch(value.lower()):
        return False
    is_mixed = any(map(str.isdigit, words)) and not all(map(str.isdigit, words))
    is_password = suspicion is SecretSuspicion.MEDIUM and is_mixed and _could_be_password(value)
    return is_password or _looks_random(value, words)


def _is_random_with_punctuation(value: str, words: list[str]) -> bool:
    """Recognise a key of any printable characters, like WordPress's. It can have spaces or resemble a template."""
    characters = set(value)
    is_varied = len(characters.intersection(punctuation)) >= 9 and len(characters.intersection(ascii_letters)) >= 16
    return is_varied and sum(map(len, words)) / len(words) < 2


def _is_placeholder_or_reference(value: str, words: list[str], name_words: Sequence[str]) -> bool:
    if REDACTED in value or _INTERPOLATION.search(value) or _SECRET_REFERENCE.fullmatch(value):
        return True
    if _PASSWORD_HASH.match(value) or _URL_OR_PATH.match(value) or _FORM_VALIDATION_RULE.match(value):
        return True
    if re.fullmatch(r"(?i)[x*.•_ :-]+|your[a-z]+|.*(?:\.\.\.|…)", value) or (words and set(words) <= _HARMLESS_WORDS):
        return True
    if any(map(str.isdigit, words)):
        return False
    # The value may be only the name of the setting, field or message that holds the secret.
    text, name = "".join(words), "".join(name_words)
    is_own_name = text in name and bool(_SECRET_WORD.search(text))
    is_longer_name = bool(name and name in text and (_CONSTANT_NAME.fullmatch(value) or _DOTTED_NAME.fullmatch(value)))
    return is_own_name or is_longer_name or not _PLACEHOLDER_WORDS.isdisjoint(words)


def _is_label_or_message(value: str) -> bool:
    """A passphrase has spaces too, but seldom a capital, a full stop or a word such as "password"."""
    if " " not in value.strip():
        return value.endswith(":") or (not value.isascii() and value.isalpha())
    return bool(_SECRET_WORD.search(value)) or value[0].isupper() or value.rstrip()[-1] in ".:?!" or not value.isascii()


def _looks_random(value: str, words: list[str]) -> bool:
    if len(value) < _MIN_RANDOM_CHARS or not words:
        return False
    is_unbroken = any(len(word) > _MAX_NATURAL_WORD_CHARS and not word.isdigit() for word in words)
    return is_unbroken or (sum(map(len, words)) / len(words) < _MIN_MEAN_WORD_CHARS) or _has_embedded_digits(value)


def _could_be_password(value: str) -> bool:
    """A name with a number, such as `oauth2_scheme` or `user-1`, is no password: it is lower case with separators."""
    is_a_name = re.fullmatch(r"[a-z]+\d*(?:[_.:/-][a-z]*\d*)+", value)
    return len(value) >= _MIN_PASSWORD_CHARS and len(set(value)) > 4 and not is_a_name


def _has_embedded_digits(value: str) -> bool:
    return len(re.findall(r"[A-Za-z]\d+(?=[A-Za-z])", value)) >= 3
