"""Extract the uses of methods that Python calls by itself: for `with`, operators, loops, `len()` and setters.

Each is a reference and not a call, because nothing at that place names the method.
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, subnodes
from synapses_graph.languages.python.dynamic_imports import PythonDynamicImports
from synapses_graph.languages.python.values import ARITHMETIC_METHODS, accessor_name, last_name
from synapses_graph.model import EdgeKind

# In each of these strings, a method is called only if the class has none of those before it.
_TRUTH, _TEXT, _ITERATION = "__bool__ __len__", "__str__ __repr__", "__iter__ __getitem__"
# Code tests and compares all kinds of values. Following each to its type would cost 2% of indexing, for few edges.
_ON_EVERY_VALUE = (_TRUTH, "__eq__", "__ne__ __eq__", f"__format__ {_TEXT}", "__mod__")
_is_constructor_call = re.compile(rb"(?:\w+\.)*+_?[A-Z]\w*\(").match
_is_constructed = re.compile(rb"\w+ = (?:\w+\.)*+_?[A-Z]\w*\(").match
# This matches an assignment that is not of a literal, and `with ... as`.
_is_result = re.compile(rb"\w+ = (?!list\(|dict\(|set\(|None)[A-Za-z_]|.* as ").match
# This matches a test of identity, and a comparison with a literal, whose other side is nearly always a builtin too.
_is_plain_comparison = re.compile(rb"""[\w.]+ (?:is |[=!]= [\d"']|(?:not )?in [(\[{])|len\(""").match
_is_assertion = re.compile(rb"self\.(?:assert|subTest)|pytest\.|open\(|(?:mock\.)?patch").match
_METHODS_BY_UNARY_OPERATOR = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_METHODS_BY_COMPARISON = {  # These are for the left operand and for the right one.
    "==": ("__eq__", "__eq__"),
    "!=": ("__ne__ __eq__", "__ne__ __eq__"),
    "<": ("__lt__", "__gt__ __lt__"),
    ">": ("__gt__ __lt__", "__lt__"),
    "<=": ("__le__", "__ge__ __le__"),
    ">=": ("__ge__ __le__", "__le__"),
    "in": ("", f"__contains__ {_ITERATION}"),
    "not in": ("", f"__contains__ {_ITERATION}"),
}
_METHODS_BY_BUILTIN = {
    **{name: f"__{name}__" for name in ("len", "repr", "hash", "abs", "round", "next", "float", "bytes", "dir")},
    **{name: f"__{name}__" for name in ("aiter", "anext", "divmod", "pow", "complex")},
    **dict.fromkeys(("iter", "list", "tuple", "set", "frozenset", "sorted", "enumerate", "zip"), _ITERATION),
    **dict.fromkeys(("sum", "any", "all"), _ITERATION),
    **dict.fromkeys(("str", "print"), _TEXT),
    "bool": _TRUTH,
    "int": "__int__ __index__",
    "format": f"__format__ {_TEXT}",
    "reversed": "__reversed__ __getitem__",
}
# These call their first argument, so a class that is given to them is constructed.
_HIGHER_ORDER_FUNCTIONS = frozenset({"map", "starmap", "partial", "defaultdict", "submit", "Factory", "Depends"})
FUNCTIONS_WITH_IMPLICIT_CALLS = _HIGHER_ORDER_FUNCTIONS.union(_METHODS_BY_BUILTIN)
_OPERAND_NODE_TYPES = frozenset(
    {"identifier", "attribute", "call", "subscript", "parenthesized_expression", "binary_operator", "await"}
)
_TARGET_LIST_NODE_TYPES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "expression_list"})


class PythonSpecialMethods(PythonDynamicImports):
    _has_setters: bool
    _written_subscripts: set[int]  # These are the ids of the subscripts that are assigned or deleted, and not read.

    def use_special(self, operand: Node | None, methods: str, place: Node | None = None) -> None:
        if operand is not None and methods and self._may_be_own_instance(operand, methods):
            self.use(EdgeKind.REFERENCES, place or operand, partial(self._special_method_expr, operand, methods))

    def _may_be_own_instance(self, operand: Node, methods: str) -> bool:
        """Operators are everywhere, and mostly apply to builtins. So judge from the syntax which are worth typing."""
        if (kind := operand.type) == "identifier":
            bindings = self.scope.bindings.get(self.source_text(operand))
            if not bindings:
                return methods not in _ON_EVERY_VALUE
            if (last := bindings[-1]).is_declared or bindings[0].is_declared or last in self.class_by_receiver:
                return True
            is_made = _is_constructed if methods in _ON_EVERY_VALUE else _is_result
            return last.node is not None and is_made(self.source, *last.node.byte_range) is not None
        if kind == "call":
            return _is_constructor_call(self.source, *operand.byte_range) is not None
        return kind in _OPERAND_NODE_TYPES and methods not in _ON_EVERY_VALUE

    def _special_method_expr(self, operand: Node, methods: str) -> int:
        row = self.lower(operand)
        return UNKNOWN if self.table.is_unknown(row) else self.table.add(Op.OPERATOR, methods, 0, (row,))

    def on_implicit_with(self, item: Node, _: Captures) -> None:
        manager, statement = child(item, "value"), item.parent and item.parent.parent
        manager = child(manager, 0) if manager is not None and manager.type == "as_pattern" else manager
        for methods in ("__aenter__", "__aexit__") if _is_async(statement) else ("__enter__", "__exit__"):
            if manager is not None and not _is_assertion(self.source, *manager.byte_range):
                self.use(EdgeKind.REFERENCES, _first_token(item), partial(self._special_method_expr, manager, methods))

    def use_iteration(self, loop: Node, iterable: Node) -> None:
        is_async = _is_async(loop)
        start, step = ("__aiter__", "__anext__") if is_async else ("__iter__", "__next__")
        self.use_special(iterable, start if is_async else _ITERATION)
        if self._may_be_own_instance(iterable, _TRUTH):
            self.use(EdgeKind.REFERENCES, iterable, partial(self._iterator_step_expr, iterable, start, step))

    def _iterator_step_expr(self, iterable: Node, start: str, step: str) -> int:
        iterator = self.table.call_method(self.lower(iterable), start)
        return self.table.add(Op.OPERATOR, step, 0, (iterator,)) if iterator else UNKNOWN

    def on_implicit_iteration(self, iterable: Node, _: Captures) -> None:
        self.use_special(iterable, _ITERATION)

    def on_implicit_truth(self, tested: Node, _: Captures) -> None:
        self.use_special(tested, _TRUTH)

    def on_implicit_await(self, awaited: Node, _: Captures) -> None:
        self.use_special(awaited, "__await__")

    def on_implicit_format(self, node: Node, _: Captures) -> None:
        conversion = node.child_by_field_name("type_conversion")
        methods = f"__format__ {_TEXT}" if conversion is None else _TEXT if conversion.text == b"!s" else "__repr__"
        self.use_special(node.child_by_field_name("expression"), methods)

    def on_implicit_unary(self, node: Node, _: Captures) -> None:
        operator = node.children[0]
        self.use_special(child(node, "argument"), _METHODS_BY_UNARY_OPERATOR.get(operator.type, ""), operator)

    def on_implicit_binary(self, node: Node, _: Captures) -> None:
        field = node.child_by_field_name
        left, operator = field("left"), field("operator")
        if left is None or operator is None or not (name := ARITHMETIC_METHODS.get(operator.type.removesuffix("="))):
            return
        if node.type == "augmented_assignment":
            self.use_special(left, f"__i{name}__ __{name}__", operator)
            self.use_writer(left, "setter", is_read=True)
        elif left.type in _OPERAND_NODE_TYPES:
            self.use_special(left, f"__{name}__", operator)
        elif left.type in ("integer", "float"):  # A number cannot handle the project's types, so the other does.
            self.use_special(field("right"), f"__r{name}__", operator)

    def on_implicit_comparison(self, node: Node, _: Captures) -> None:
        if _is_plain_comparison(self.source, *node.byte_range):
            return
        parts = node.children
        for left, operator, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            if methods := _METHODS_BY_COMPARISON.get(operator.type):
                self.use_special(left, methods[0], operator)
                self.use_special(right, methods[1], operator)

    def on_implicit_subscript(self, node: Node, _: Captures) -> None:
        if node.id not in self._written_subscripts:
            self.use_special(node.child_by_field_name("value"), "__getitem__")

    def on_implicit_deletion(self, target: Node, _: Captures) -> None:
        self.use_writer(target, "deleter")

    def use_writer(self, target: Node, accessor: str, *, is_read: bool = False) -> None:
        """Record what runs when `target` is assigned or deleted. `accessor` is `setter` or `deleter`."""
        kind = target.type
        if kind == "attribute" and not self._has_setters and self.source.startswith(b"self.", target.start_byte):
            return  # Nearly all of these are plain fields. An inherited property still has the edge to its getter.
        if kind == "attribute" and (name := target.child_by_field_name("attribute")):
            self.use_special(
                target.child_by_field_name("object"), accessor_name(self.source_text(name), accessor), name
            )
        elif kind == "subscript":
            if not is_read:
                self._written_subscripts.add(target.id)
            self.use_special(child(target, "value"), "__setitem__" if accessor == "setter" else "__delitem__")
        elif kind in _TARGET_LIST_NODE_TYPES:
            for item in subnodes(target):
                if item.type not in _TARGET_LIST_NODE_TYPES:
                    self.use_writer(item, accessor)

    def use_first_argument(self, call: Node, callee: Node, name: str) -> None:
        """Record what a function such as `len` or `map` calls on its first argument."""
        arguments = call.child_by_field_name("arguments")
        if arguments is None or not arguments.named_child_count or (argument := arguments.named_child(0)) is None:
            return
        if name in _HIGHER_ORDER_FUNCTIONS:
            self.on_implicit_construction(argument, {})
        elif callee.type == "identifier" and name not in self.scope.bindings and name not in self.file_scope.bindings:
            self.use_special(argument, _METHODS_BY_BUILTIN.get(name, ""))

    def on_implicit_construction(self, passed: Node, _: Captures) -> None:
        if last_name(passed)[:1].isupper() and passed.type != "call":
            self.use(EdgeKind.REFERENCES, passed, lambda: self.table.member(self.lower(passed), "__init__"))


def _is_async(statement: Node | None) -> bool:
    return statement is not None and (first := statement.child(0)) is not None and first.type == "async"


def _first_token(node: Node) -> Node:
    while node.child_count and (first := node.child(0)):
        node = first
    return node
