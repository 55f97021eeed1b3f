"""Rate how strongly the name of a key, a variable or an argument suggests that its value is a secret."""

import re
from functools import lru_cache

from synapses_graph.sources.redaction.values import SecretSuspicion, split_words, word_set

# Every suspicious name contains one of these.
SECRET_NAME_PARTS = (b"pass", b"pwd", b"secret", b"token", b"key", b"credential", b"auth", b"salt", b"pepper")

_MAX_SECRET_NAME_CHARS = 200
_PASSWORD_WORD = re.compile(
    r"\w*(?:password|passwd|passphrase|passcode|secret)|(?:store|key|db|require|admin|root)pass"
)
_JOINED_API_KEY_WORD = re.compile(r"(?:api|secret|private|access|auth|app|master|signing)(?:key|token)")
# These words may follow the word that decides, as in SECRET_KEY_BASE or PASSWORD_PROD_2.
_IGNORED_TRAILING_NAME_WORDS = word_set("""
    base value val hex b raw plain str string bytes data default old new v prod production live dev test staging local
    fallback fallbacks confirm confirmation equals
""")
_SECRET_KEY_QUALIFIERS = word_set("""
    api secret private access signing sign encryption encrypt crypto master app auth license licence client shared
    hmac jwt subscription account service server admin consumer application aes preshared webhook
""")
_SECRET_TOKEN_QUALIFIERS = _SECRET_KEY_QUALIFIERS | word_set("""
    bot refresh bearer personal oauth github gitlab slack telegram discord
""")
# After one of these words, "key" or "token" means an identifier, which an agent needs to see.
_NON_SECRET_QUALIFIERS = word_set("""
    public pub publishable site cache primary foreign partition sort row object idempotency lookup storage file
    translation message hash host gpg pgp project issue node page cursor next continuation cancellation
""")
# A name with one of these words belongs to a message, an action or a switch, and not to the secret itself.
_MESSAGE_OR_ACTION_WORDS = word_set("""
    reset forgot forgotten change changed invalid incorrect wrong missing show hide enter has is use no update
    create delete label msg message err error existing generate verify require requires icon field column header
    param type kind action event route url path view hashed encrypted from env var
""")


@lru_cache(maxsize=20_000)
def suspicion_of_name(name: str, in_settings: bool) -> SecretSuspicion:
    """Rate a name by its last word: `db_password` holds a secret, but `password_hash` and `token_type` do not."""
    words = split_words(name) if len(name) < _MAX_SECRET_NAME_CHARS else []
    while len(words) > 1 and (words[-1] in _IGNORED_TRAILING_NAME_WORDS or words[-1].isdigit()):
        words.pop()
    if not words:
        return SecretSuspicion.NONE
    *before, last = words
    qualifiers = split_words(name.rpartition(".")[2])[:-1] if not in_settings else before
    suspicion = _suspicion_of_last_word(last, before[-1] if before else "", in_settings or name.isupper())
    if suspicion is SecretSuspicion.NONE and last.endswith("s"):  # A plural names a list of secrets, or a count.
        suspicion = min(_suspicion_of_last_word(last[:-1], before[-1] if before else "", False), SecretSuspicion.MEDIUM)
    return suspicion if _MESSAGE_OR_ACTION_WORDS.isdisjoint(qualifiers) else min(suspicion, SecretSuspicion.LOW)


def _suspicion_of_last_word(last: str, previous: str, is_setting: bool) -> SecretSuspicion:
    if _PASSWORD_WORD.fullmatch(last) or _JOINED_API_KEY_WORD.fullmatch(last):
        return SecretSuspicion.HIGH
    if last in ("key", "token") and previous in _NON_SECRET_QUALIFIERS:
        return SecretSuspicion.NONE
    if last == "key":
        unqualified = SecretSuspicion.LOW if is_setting else SecretSuspicion.NONE
        return SecretSuspicion.HIGH if previous in _SECRET_KEY_QUALIFIERS else unqualified
    if last == "token":
        return SecretSuspicion.HIGH if previous in _SECRET_TOKEN_QUALIFIERS else SecretSuspicion.MEDIUM
    if last in ("pass", "pwd"):
        return SecretSuspicion.HIGH if is_setting and (previous or last == "pwd") else SecretSuspicion.MEDIUM
    may_be_secret = last in ("credential", "auth", "authorization", "salt", "pepper")
    return SecretSuspicion.MEDIUM if may_be_secret else SecretSuspicion.NONE
