"""How strongly the name of a key, a variable or an argument says that its value is a secret."""

import re
from functools import lru_cache

from synapses_graph.sources.redaction.values import Suspicion, word_set, words_of

# Each name that can be suspect holds one of these.
NAME_PARTS = (b"pass", b"pwd", b"secret", b"token", b"key", b"credential", b"auth", b"salt")

_MAX_NAME_CHARS = 200
_PASSWORD = re.compile(r"\w*(?:password|passwd|passphrase|passcode|secret)|(?:store|key|db|require|admin|root)pass")
_GLUED_KEY = re.compile(r"(?:api|secret|private|access|auth|app|master|signing)(?:key|token)")
# Words after the one that counts, as in SECRET_KEY_BASE or PASSWORD_PROD_2.
_SUFFIXES = word_set("""
    base value val hex b raw plain str string bytes data default old new v prod production live dev test staging local
    fallback fallbacks confirm confirmation equals
""")
_KINDS_OF_KEY = word_set("""
    api secret private access signing sign encryption encrypt crypto master app auth license licence client shared
    hmac jwt subscription account service server admin consumer application aes preshared webhook
""")
_KINDS_OF_TOKEN = _KINDS_OF_KEY | word_set("""
    bot refresh bearer personal oauth github gitlab slack telegram discord
""")
# With one of these, a key or token is an identifier, and an agent needs it.
_IDENTIFIERS = word_set("""
    public pub publishable site cache primary foreign partition sort row object idempotency lookup storage file
    translation message hash host gpg pgp project issue node page cursor next continuation cancellation
""")
# With one of these, the name is that of a message, an action or a switch.
_ABOUT_SECRETS = word_set("""
    reset forgot forgotten change changed invalid incorrect wrong missing show hide enter has is use no update
    create delete label msg message err error existing generate verify require requires icon field column header
    param type kind action event route url path view hashed encrypted from env var
""")


@lru_cache(maxsize=20_000)
def suspicion_of(name: str, in_settings: bool) -> Suspicion:
    """Only the last word counts: `db_password` holds one, and `password_hash` and `token_type` do not."""
    words = words_of(name) if len(name) < _MAX_NAME_CHARS else []
    while len(words) > 1 and (words[-1] in _SUFFIXES or words[-1].isdigit()):
        words.pop()
    if not words:
        return Suspicion.NONE
    *before, last = words
    own = words_of(name.rpartition(".")[2])[:-1] if not in_settings else before
    found = _by_last_word(last, before[-1] if before else "", in_settings or name.isupper())
    if found is Suspicion.NONE and last.endswith("s"):  # A list of them, or a count.
        found = min(_by_last_word(last[:-1], before[-1] if before else "", False), Suspicion.MEDIUM)
    return found if _ABOUT_SECRETS.isdisjoint(own) else min(found, Suspicion.LOW)


def _by_last_word(last: str, previous: str, is_setting: bool) -> Suspicion:
    if _PASSWORD.fullmatch(last) or _GLUED_KEY.fullmatch(last):
        return Suspicion.HIGH
    if last in ("key", "token") and previous in _IDENTIFIERS:
        return Suspicion.NONE
    if last == "key":
        return Suspicion.HIGH if previous in _KINDS_OF_KEY else Suspicion.LOW if is_setting else Suspicion.NONE
    if last == "token":
        return Suspicion.HIGH if previous in _KINDS_OF_TOKEN else Suspicion.MEDIUM
    if last in ("pass", "pwd"):
        return Suspicion.HIGH if is_setting and (previous or last == "pwd") else Suspicion.MEDIUM
    return Suspicion.MEDIUM if last in ("credential", "auth", "authorization", "salt") else Suspicion.NONE
