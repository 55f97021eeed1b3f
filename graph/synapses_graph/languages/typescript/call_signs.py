"""Rule out the calls that only share a word with wiring.

JavaScript's types seldom tell a table's `get(path)` from a client's, and following every such call through a library
takes several times as long as the rest of its index.
"""

import re
from collections.abc import Iterable

from tree_sitter import Node

from synapses_graph.languages.terms import CallFilter

_MAX_CALLEE_BYTES = 80
# A framework's model knows these names, but so do arrays, strings, tables and event emitters.
_COMMON_NAMES = frozenset({b"push", b"replace", b"on", b"assign", b"create", b"url", b"all", b"open", b"load"})
_COMMON_VERBS = frozenset({b"get", b"delete"})
# These names send a job or a message only on a receiver that is named for it.
_SENDING_NAMES = frozenset({b"add", b"process", b"execute", b"publish", b"emit", b"apply"})
_SENDER = re.compile(rb"[qQ]ueue|[bB]us\b|[eE]mitter|[eE]vents?\.|[cC]lient|[pP]roxy|Service\.emit|^this\.apply")
_ARGUMENTS = re.compile(rb"\([^()]*\)|^[^(]*\)")
_WEB_NAME = re.compile(
    rb"[fF]etch|[aA]xios|[hH]ttp|[rR]equest|[cC]lient|[aA]gent|[rR]oute|[sS]erver|[fF]astify|[aA]p[ip](?![a-z])|API"
    rb"|[hH]istory|[lL]ocation|[nN]av|window|xhr|RPC|rpc|\b(?:ky|got)\b|\.(?:post|put|patch)$"
)
_WEB_ARGUMENT = re.compile(
    rb"""["'`](?:[^"'`\s]*/|GET|POST|PUT|PATCH|DELETE)|[uU]r[li]|UR[LI]|[eE]ndpoint|ENDPOINT|href|PATH|[pP]aths\."""
    rb"|[rR]oute|ROUTE|[aA]p[ip]\b|API|[sS]erver\b|fastify|application|[tT]emplate"
)
_STARTS_WITH_CONSTANT = re.compile(rb"""(?:<[^(]*)?\(\s*["'`A-Z]""")


class CallSigns:
    def __init__(self, source: bytes, call_filter: CallFilter, callees: Iterable[Node]) -> None:
        self._source = source
        self._filter = call_filter
        # Callees repeat, so each text is searched only once.
        self._web_callees = {text for text in set(map(self._text, callees)) if _has_web_name(text)}
        self._names: dict[bytes, tuple[bytes, bool]] = {}

    def _text(self, callee: Node) -> bytes:
        start, end = callee.byte_range
        return self._source[start if end - start < _MAX_CALLEE_BYTES else end - _MAX_CALLEE_BYTES : end]

    def has_web_name(self, callee: Node) -> bool:
        return self._text(callee) in self._web_callees

    def may_be_wiring(self, call: Node, callee: Node) -> bool:
        """In a file that calls nothing of the web, a parameter named `path` is no sign of a URL."""
        if (text := self._text(callee)) not in self._names:
            name, callees = text.rpartition(b".")[2].strip(b"! \n"), self._filter.callees
            is_known = name in self._filter.names and (name not in _SENDING_NAMES or bool(_SENDER.search(text)))
            self._names[text] = name, is_known or bool(callees and callees.search(text))
        name, is_known = self._names[text]
        if name in _COMMON_NAMES:
            is_notable = text in self._web_callees
        elif name in _COMMON_VERBS and not self._web_callees:
            is_notable = bool(_STARTS_WITH_CONSTANT.match(self._source, callee.end_byte))
        else:
            is_notable = is_known or bool(self._web_callees)
        return is_notable or bool(_WEB_ARGUMENT.search(self._source, callee.end_byte, call.end_byte))


def _has_web_name(callee: bytes) -> bool:
    """In a chain, the arguments of the earlier calls are part of the callee's text, but are not its names."""
    return bool(_WEB_NAME.search(_ARGUMENTS.sub(b"()", callee) if b"(" in callee else callee))
