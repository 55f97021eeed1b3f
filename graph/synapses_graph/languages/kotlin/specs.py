"""Recognize the tests of Kotest and Spek, which are calls with a title and a lambda."""

import re

from tree_sitter import Node

from synapses_graph.languages.facts import TRAILING_ARGUMENT
from synapses_graph.languages.grammar import text_of
from synapses_graph.languages.kotlin.calls import Call
from synapses_graph.languages.kotlin.types import name_of
from synapses_graph.model import SymbolKind

_GROUPS = frozenset({"describe", "context", "given", "when", "and", "feature"})
_TESTS = frozenset({"test", "it", "should", "then", "scenario", "expect"})
_TITLE_SEPARATORS = re.compile(r"[,#\s]+|::")  # A symbol's id gives these a meaning.
_MAX_TITLE_CHARS = 100


def titled_test(call: Call) -> tuple[SymbolKind, Node, str] | None:
    """Return the kind, title and name of a test such as `it("adds") { }` or `"adds" { }`, or of a group of tests."""
    if not call.arguments or call.arguments[-1][0] != TRAILING_ARGUMENT or call.receiver:
        return None
    word, title = (name_of(call.name).lower(), call.arguments[0][1]) if call.name else ("test", call.callee)
    if title.type != "string_literal" or word not in _GROUPS | _TESTS:
        return None
    name = _TITLE_SEPARATORS.sub(" ", text_of(title)[1:-1]).strip()[:_MAX_TITLE_CHARS] or "test"
    return SymbolKind.MODULE if word in _GROUPS else SymbolKind.FUNCTION, title, name
