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
_LAST_NAME = re.compile(rb"[\w$]+(?=!?$)")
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
        self._is_web_file = any(map(self.has_web_name, callees))

    def has_web_name(self, callee: Node) -> bool:
        start, end = callee.byte_range
        return bool(_WEB_NAME.search(self._source, max(start, end - _MAX_CALLEE_BYTES), end))

    def may_be_wiring(self, call: Node, callee: Node) -> bool:
        """In a file that calls nothing of the web, a parameter named `path` is no sign of a URL."""
        source, (start, end) = self._source, callee.byte_range
        name = found[0] if (found := _LAST_NAME.search(source, max(start, end - _MAX_CALLEE_BYTES // 2), end)) else b""
        if name in _COMMON_NAMES:
            return self.has_web_name(callee) or bool(_WEB_ARGUMENT.search(source, end, call.end_byte))
        if self._is_web_file or _WEB_ARGUMENT.search(source, end, call.end_byte):
            return True
        if name in _COMMON_VERBS:
            return bool(_STARTS_WITH_CONSTANT.match(source, end))
        callees = self._filter.callees
        return name in self._filter.names or bool(
            callees and callees.search(source, max(start, end - _MAX_CALLEE_BYTES), end)
        )
