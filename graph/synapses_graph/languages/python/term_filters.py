"""Say from its text alone that Python code has no wiring, so that no time goes into its terms."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial

from synapses_graph.languages.terms import CallFilter

# These callees often get a path or a URL, and are never a framework's or a wrapper around one.
_is_plain_name = re.compile(
    rb"""len|str|int|bool|list|dict|set|tuple|print|isinstance|[hgs]..attr|super|sorted|repr|range|enumerate|zip|_
    |join|r?split|r?partition|startswith|endswith|[lr]?strip|replace|format|encode|decode|append|extend|insert|pop
    |sub|match|fullmatch|compile|exists|isdir|isfile|dirname|basename|abspath|normpath|splitext|makedirs|mkdir
    |unlink|rmtree|listdir|Path|urlparse|urlsplit|urljoin|quote|unquote|getenv|gettext|debug|info|warning|exception
    |raises|subTest|settings|\w*(?:Error|Exception|Warning|Field)
    |assert(?:\w*Equal|True|False|Is\w*|(?:Not)?In|Raises\w*|(?:Not)?Contains|Template\w*)""",
    re.VERBOSE,
).fullmatch
is_plain_decorator = re.compile(
    r"""(?:cached_)?property|(?:static|class|abstract)method|setter|wraps|overload|override|final|dataclass
    |contextmanager|parametrize|(?:override|modify)_settings|skip\w*""",
    re.VERBOSE,
).fullmatch
# `get` is mostly called on a dictionary or a model's manager, with a plain key or with keywords.
is_lookup = re.compile(rb"""\(\s*(?:["'][^"'/%{]*["']\s*[,)]|(?!url|path)\w+=|\))""").match
# A column, a form's field or a saved record is known well enough by its type.
is_stored_data = re.compile(rb"[\w.]*(?:Field|Key|Column|_column|relationship|Index|\.objects\.\w+)\(").match
# Lower-case source that has none of these has no path, router or template. This is far quicker than the full test.
may_have_wiring = re.compile(
    rb"""[/:]|\.(?:htm|j|t)|ur[li]|pa?th|emplate|ap[pi]|endpoint|route|server|b(?:p|lue)"""
).search

PLAIN, LOOKUP, KNOWN, OTHER = range(4)


@cache
def callee_classifier(calls: CallFilter) -> Callable[[bytes], int]:
    return lru_cache(maxsize=50_000)(partial(_kind_of_callee, calls))


def _kind_of_callee(calls: CallFilter, callee: bytes) -> int:
    """Return whether a call is never wiring, is none if it is a lookup, has a name that a rule knows, or is another."""
    receiver, _, name = callee.rpartition(b".")
    if receiver.endswith(b".registry") and name == b"extend":
        return KNOWN
    if _is_plain_name(name) or callee == b"open" or receiver.endswith(b".objects"):
        return PLAIN
    if name in (b"get", b"delete") and receiver != b"self" and b"client" not in receiver.lower():
        return LOOKUP
    is_chosen_by_name = callee.startswith(b"getattr(") and callee.endswith(b")")
    return (
        KNOWN if name in calls.names or is_chosen_by_name or (calls.callees and calls.callees.search(callee)) else OTHER
    )
