"""Record where Rust calls a trait's method that the source does not name: conversions, operators and formatting.

Each becomes a written name such as `Display.fmt`, and `frameworks/rust/traits.py` finds the `impl`.
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.rust import CONVERSION, TRAIT_CALL
from synapses_graph.languages.rust.tokens import RustTokens, Tokens, split_at_commas, string_content
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import EdgeKind

_ARITHMETIC = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "%": "Rem", "<<": "Shl", ">>": "Shr"}
_ARITHMETIC |= {"&": "BitAnd", "|": "BitOr", "^": "BitXor"}
_METHOD_BY_OPERATOR = {
    **{operator: f"{trait}.{trait.lower()}" for operator, trait in _ARITHMETIC.items()},
    **{f"{operator}=": f"{trait}Assign.{trait.lower()}_assign" for operator, trait in _ARITHMETIC.items()},
    **dict.fromkeys(("==", "!="), "PartialEq.eq"),
    **dict.fromkeys(("<", "<=", ">", ">="), "PartialOrd.partial_cmp"),
}
# The type of a nested operation is not worked out, and these others are never of a project's type.
_SKIPPED_OPERANDS = frozenset(
    {"binary_expression", "type_cast_expression", "integer_literal", "float_literal", "string_literal", "char_literal"}
)
_METHOD_BY_PREFIX = {"-": "Neg.neg", "!": "Not.not", "*": "Deref.deref"}
# Methods with these names pass on the value that a `Result` holds, or return it.
_KEEP_THE_VALUE = frozenset({b"map_err", b"context", b"with_context", b"wrap_err", b"ok"})
_UNWRAP_THE_VALUE = frozenset({b"unwrap", b"expect", b"unwrap_or", b"unwrap_or_else", b"unwrap_or_default"})
_STANDARD_CONVERSIONS = (b"String::from(", b"Vec::from(", b"Box::from(")
_FORMAT_MACRO = re.compile(
    r"format(?:_args|_err)?|e?print(?:ln)?|write(?:ln)?|panic|unreachable|todo|unimplemented|anyhow|eyre|bail|ensure"
    r"|trace|debug|info|warn|error|(?:debug_)?assert(?:_eq|_ne)?"
).fullmatch
_ARGUMENTS_BEFORE_FORMAT = {"assert_eq": 2, "assert_ne": 2, "debug_assert_eq": 2, "debug_assert_ne": 2}
PLACEHOLDER = re.compile(r"\{\{|\}\}|\\u\{|\{(\w*)(:[^{}]*)?\}")


class RustImplicitCalls(RustTokens):
    def on_operator(self, node: Node, captures: Captures) -> None:
        left, right = captures["left"][0], captures["right"][0]
        method = _METHOD_BY_OPERATOR.get(node.type)
        if method and left.type not in _SKIPPED_OPERANDS and not self.source.endswith(b".len()", 0, left.end_byte):
            self.add_written_name(node, method, TRAIT_CALL, left, right)

    def on_prefix_operator(self, node: Node, _: Captures) -> None:
        operator, operand = node.children[0], node.children[-1]
        if method := _METHOD_BY_PREFIX.get(operator.type):
            is_stored = operator.type == "*" and self._is_assigned(node)
            self.add_written_name(operator, "DerefMut.deref_mut" if is_stored else method, TRAIT_CALL, operand)

    def on_index(self, node: Node, _: Captures) -> None:
        subject, index, bracket = node.children[0], node.children[-2], node.children[-1]
        method = "IndexMut.index_mut" if self._is_assigned(node) else "Index.index"
        self.add_written_name(bracket, method, TRAIT_CALL, subject, index)

    def _is_assigned(self, node: Node) -> bool:
        return self.source.startswith((b" = ", b" += ", b" -= "), node.end_byte)

    def on_try(self, node: Node, _: Captures) -> None:
        function = next((scope for scope in self.scopes() if scope.kind is ScopeKind.FUNCTION), self.scope)
        if function.return_values and (declared := function.return_values[0]).is_declared:
            source, target = partial(self.lower, node.children[0]), partial(self.bound_expr, declared)
            errors = (lambda: self.table.member(source(), ".Err.0"), lambda: self.table.member(target(), ".Err.0"))
            self.add_written_name(node.children[-1], "?", CONVERSION, *errors)

    def record_iteration(self, iterable: Node) -> None:
        iterator = partial(self.iterator_expr, iterable)
        self.add_written_name(iterable, "IntoIterator.into_iter", TRAIT_CALL, iterable)
        self.add_written_name(iterable, "Iterator.next", TRAIT_CALL, iterator)

    def iterator_expr(self, iterable: Node | None) -> int:
        row = self.lower(iterable)
        return self.table.first(self.table.call_method(row, "into_iter"), row)

    def on_call(self, call: Node, captures: Captures) -> None:
        if self.source.startswith(_STANDARD_CONVERSIONS, call.start_byte) and self._record_from(call):
            return
        super().on_call(call, captures)
        if not self.source.endswith((b"into()", b"parse()", b">()", b"to_string()", b"or_default()"), 0, call.end_byte):
            return
        callee = child(call, "function")
        explicit = child(callee, "type_arguments", 0)
        callee = child(callee, "function") if explicit else callee
        receiver, name = child(callee, "value"), child(callee, "field")
        if receiver is None or name is None:
            return
        if (method := text_of(name)) == "to_string":
            self.add_written_name(name, "Display.fmt", TRAIT_CALL, receiver)
        elif method in ("unwrap_or_default", "or_default"):
            self.add_written_name(name, "Default.default", TRAIT_CALL, call)
        elif method == "into":
            self.add_written_name(name, method, CONVERSION, receiver, partial(self.expected_value, call))
        elif method in ("try_into", "parse"):
            target = partial(self.instance, explicit) if explicit else partial(self._expected_content, call)
            self.add_written_name(name, method, CONVERSION, receiver, target)

    def _record_from(self, call: Node) -> bool:
        """`String::from(x)` means the project's own `impl` only if that takes `x`, so it is read as `x.into()` is."""
        callee, argument = child(call, "function"), child(call, "arguments", 0)
        if callee is None or argument is None or callee.type != "scoped_identifier":
            return False
        self.add_written_name(
            self.claim(callee), "into", CONVERSION, argument, partial(self.instance, child(callee, 0))
        )
        return True

    def _expected_content(self, node: Node) -> int:
        """Return the value that the surrounding code expects a `Result` to hold."""
        while (parent := node.parent) is not None:
            if parent.type == "try_expression":
                return self.expected_value(parent)
            name, call = child(parent, "field") if parent.type == "field_expression" else None, parent.parent
            if name is None or call is None or name.text not in _KEEP_THE_VALUE | _UNWRAP_THE_VALUE:
                break
            if name.text in _UNWRAP_THE_VALUE:
                return self.expected_value(call)
            node = call
        return self.table.member(self.expected_value(node), "_unwrapped")

    def on_passed_conversion(self, node: Node, _: Captures) -> None:
        """In `.map(Into::into)`, the expected function gives both types."""
        expected = self.lazy_value(partial(self.expected_value, node))

        def part(op: int) -> int:
            return self.table.add_if_known(op, self.bound_expr(expected))

        method = text_of(self.claim(node))
        target = partial(self.instance, child(node, 0)) if method == "from" else partial(part, Op.CALL)
        self.add_written_name(node, method.replace("from", "into"), CONVERSION, partial(part, Op.PARAMETER), target)

    def record_formatting(self, macro: str, tree: Node) -> None:
        if not _FORMAT_MACRO(macro) or self.source.find(b"{", *tree.byte_range) < 0:
            return
        groups = split_at_commas(tree)[_ARGUMENTS_BEFORE_FORMAT.get(macro, 0) :]
        start = next((n for n, group in enumerate(groups) if len(group) == 1 and string_content(group[0])), None)
        if start is None:
            return
        string, arguments, unnumbered = groups[start][0], groups[start + 1 :], 0
        by_key = {str(position): group for position, group in enumerate(arguments)}
        by_key |= {text_of(group[0]): group[2:] for group in arguments if len(group) > 2 and group[1].type == "="}
        for found in PLACEHOLDER.finditer(text_of(string)):
            if (key := found[1]) is None:
                continue
            key, unnumbered = (key, unnumbered) if key else (str(unnumbered), unnumbered + 1)
            method = "Debug.fmt" if (found[2] or "").endswith("?") else "Display.fmt"
            if tokens := by_key.get(key):
                self.add_written_name(tokens[-1], method, TRAIT_CALL, partial(self._argument_expr, tree, tokens))
            elif key.isidentifier():
                captured = partial(self.lookup, key, string.start_byte)
                self.add_written_name(string, method, TRAIT_CALL, captured)
                if key.isupper():
                    self.use(EdgeKind.REFERENCES, string, captured)

    def _argument_expr(self, tree: Node, tokens: Tokens) -> int:
        root = self.embedded_roots.get(tree.id)
        parsed = root.descendant_for_byte_range(tokens[0].start_byte, tokens[-1].end_byte) if root else None
        is_same = parsed is not None and parsed.byte_range == (tokens[0].start_byte, tokens[-1].end_byte)
        return (self.lower(parsed) if is_same else UNKNOWN) or self.tokens_expr(tokens)
