"""Find the uses in the tokens of a macro or an attribute, which the grammar does not parse as expressions."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import text_of
from synapses_graph.languages.rust.values import RustValues
from synapses_graph.languages.scopes import END_OF_FILE
from synapses_graph.model import EdgeKind

Tokens = list[Node]
ChainFilter = Callable[[Tokens, int, int], bool]  # It is given the tokens of one bracket, and a chain's start and end.

_CHAIN_STARTS = frozenset({"identifier", "self", "crate", "super"})
_NAMES = frozenset({"identifier", "super", "default", "primitive_type", "integer_literal", "await"})
_LINKS = frozenset({".", "::"})
# These are a closure's parameters, a `let` or a loop, a pattern before its guard or arm, and a branch of `select!`.
_BINDERS = re.compile(
    rb"""\|([^|]{1,80})\||\b(?:let|for)\b([^=;{]{1,80}?)(?:=|\bin\b)
    |\b[A-Z]\w*\s*[({]([\w\s,&:.()]{1,80})[)}]\s*(?:if\b|=>|=(?=[^=;{][^;{]{0,80}=>))|\b(\w+)\s*=(?=[^=>][^;{]{0,80}=>)""",
    re.VERBOSE,
)
_WORD = re.compile(rb"\w+")
_MAX_CHAIN_TOKENS = 40


def split_at_commas(tree: Node | None) -> list[Tokens]:
    groups: list[Tokens] = [[]]
    for token in tree.children[1:-1] if tree else ():
        if token.type == ",":
            groups.append([])
        elif not token.is_extra:
            groups[-1].append(token)
    return [group for group in groups if group]


def string_content(token: Node) -> str:
    """Return the text between a string's quotes, or nothing for any other token."""
    is_string = token.type in ("string_literal", "raw_string_literal")
    return text_of(token).partition('"')[2].rpartition('"')[0] if is_string else ""


def is_value(tokens: Tokens, _start: int, end: int) -> bool:
    """Reject a key, as in `user.id = 1` or `name: x`, and the name of a macro."""
    return end == len(tokens) or tokens[end].type not in ("=", ":", "!")


class RustTokens(RustValues):
    def use_chains(self, tree: Node, accepts: ChainFilter = is_value) -> None:
        """Record each name in the chains of a token tree, such as `a::b(c).d`."""
        # What a closure, a loop or a pattern among the tokens binds is not known to any scope.
        binders = list(_BINDERS.finditer(self.source, *tree.byte_range))[::-1]
        bound_from = {name: found.start() for found in binders for name in _WORD.findall(found[found.lastindex or 0])}
        pending = [tree]
        for current in pending:
            tokens = current.children
            pending += [token for token in tokens if token.type == "token_tree"]
            for start, end in _chains(tokens):
                is_bound = bound_from.get(tokens[start].text or b"", END_OF_FILE) < tokens[start].start_byte
                if not accepts(tokens, start, end) or (is_bound and _is_variable(tokens, start)):
                    continue
                is_local = self.is_local(text_of(tokens[start]), tokens[start].start_byte)
                for last in range(start + is_local, end):
                    if tokens[last].type == "identifier":
                        is_called = last + 1 < end and tokens[last + 1].type == "token_tree"
                        make = partial(self.chain_expr, tokens[start : last + 1], is_called=is_called)
                        self.use(EdgeKind.REFERENCES, tokens[last], make)

    def tokens_expr(self, tokens: Tokens) -> int:
        """Lower tokens that are exactly one chain, which may be borrowed or dereferenced."""
        start, end = next(_chains(tokens), (0, 0))
        is_whole = end == len(tokens) and all(token.type in ("&", "*", "%") for token in tokens[:start])
        return self.chain_expr(tokens[start:]) if is_whole and end else UNKNOWN

    def chain_expr(self, chain: Tokens, *, is_called: bool = False) -> int:
        table, first = self.table, chain[0]
        is_path = len(chain) > 1 and chain[1].type == "::"
        row = self.path_qualifier_expr(first) if is_path else self.lower(first)
        for position, token in enumerate(chain[1:], 1):
            if token.type == "token_tree":
                row = table.add_if_known(Op.CALL if self.source[token.start_byte] == ord("(") else Op.INDEX, row)
            elif token.type == "?":
                row = table.member(row, "_unwrapped")
            elif token.type == "await":
                row = table.first(table.member(row, "_awaited"), row)
            elif token.type not in _LINKS:
                is_method = chain[position + 1].type == "token_tree" if position + 1 < len(chain) else is_called
                is_method = is_method and self.source.startswith(b"(", token.end_byte)
                prefix = "." if chain[position - 1].type == "." and not is_method else ""
                row = table.member(table.value_of(row), prefix + text_of(token))
        return row


def _is_variable(tokens: Tokens, start: int) -> bool:
    return text_of(tokens[start]).islower() and (start + 1 == len(tokens) or tokens[start + 1].type != "::")


def _chains(tokens: Tokens) -> Iterator[tuple[int, int]]:
    kinds = [*(token.type for token in tokens), "", ""]
    end = 0
    for start, kind in enumerate(kinds):
        if start < end or kind not in _CHAIN_STARTS or kinds[start - 1] in (".", "::", "$", "#", "'"):
            continue
        end = start + 1
        while end - start < _MAX_CHAIN_TOKENS:
            if kinds[end] in _LINKS and kinds[end + 1] in _NAMES:
                end += 2
            elif kinds[end] == "?" or (kinds[end] == "token_tree" and tokens[end].children[0].type != "{"):
                end += 1
            else:
                break
        yield start, end
