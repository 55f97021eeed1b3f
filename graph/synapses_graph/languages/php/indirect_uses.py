"""Record the uses that are not written as calls: callables in strings and arrays, and methods that PHP calls itself."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.virtual_members import PhpVirtualMembers
from synapses_graph.languages.scopes import LazyExpr

_QUALIFIED_STRING = re.compile(r"(\\?(?:\w+\\)*\w+)(?:::(\w+))?")
# Each of these functions takes a callable, or a function's name, as the argument at this position.
_CALLABLE_POSITIONS = {
    **dict.fromkeys(("call_user_func", "call_user_func_array", "forward_static_call", "array_map", "is_callable"), 0),
    **dict.fromkeys(("set_error_handler", "set_exception_handler", "register_shutdown_function", "ob_start"), 0),
    **dict.fromkeys(("spl_autoload_register", "register_tick_function", "header_register_callback"), 0),
    **dict.fromkeys(("array_filter", "array_reduce", "array_walk", "array_walk_recursive", "array_find"), 1),
    **dict.fromkeys(("usort", "uasort", "uksort", "array_any", "array_all", "array_find_key", "iterator_apply"), 1),
    **dict.fromkeys(("preg_replace_callback", "pcntl_signal", "add_action", "add_filter", "add_shortcode"), 1),
    **dict.fromkeys(("array_udiff", "array_uintersect", "array_diff_ukey", "array_intersect_ukey"), -1),
}
_METHODS_BY_FUNCTION = {
    "count": "count()",
    "sizeof": "count()",
    "json_encode": "jsonSerialize()",
    "strval": "__toString()",
    "iterator_to_array": "getIterator()",
    "serialize": "__serialize() __sleep()",
}


class PhpIndirectUses(PhpVirtualMembers):
    def on_callable_array(self, array: Node, _: Captures) -> None:
        self.use_member(child(array, -1) or array, partial(self.method_in_array, array))

    def on_qualified_string(self, string: Node, _: Captures) -> None:
        """A string with a namespace or `::` may name a class, a function or a method."""
        if match := _QUALIFIED_STRING.fullmatch(string_value(string) or ""):
            self.use_member(string, partial(self._named_in_string, match[1], match[2], string))

    def _named_in_string(self, name: str, method: str | None, string: Node) -> int:
        owner = self.class_in_string(name, string)
        if method:
            return self.table.member(owner, f"{method}()")
        return owner or self.function_named("\\" + name.lstrip("\\"), string.start_byte)

    def callable_value(self, node: Node) -> int:
        match = _QUALIFIED_STRING.fullmatch(string_value(node) or "")
        return self._named_in_string(match[1], match[2], node) if match else super().callable_value(node)

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        if call.type != "function_call_expression":
            return
        function = self.source_text(call.children[0]).lstrip("\\")
        if function in _METHODS_BY_FUNCTION and (arguments := self.arguments(call)):
            self.use_implicitly(arguments[0], _METHODS_BY_FUNCTION[function])
        elif function in _CALLABLE_POSITIONS:
            for argument in self.arguments(call)[_CALLABLE_POSITIONS[function] :][:1]:
                if (name := string_value(argument)) and name.isidentifier():
                    self.use_member(argument, partial(self.function_named, f"\\{name}", argument.start_byte))
        elif function == "method_exists" and len(arguments := self.arguments(call)) == 2:
            self.use_method_named(arguments[1], partial(self.lower, arguments[0]))

    def use_method_named(self, string: Node, owner: LazyExpr) -> None:
        def method() -> int:
            return self.table.member(self.table.value_of(owner()), f"{name}()")

        if (name := string_value(string) or "").isidentifier():
            self.use_member(string, method)

    def use_implicitly(self, value: Node, methods: str) -> None:
        def method() -> int:
            row = self.lower(value)
            return self.table.add(Op.OPERATOR, methods, 0, (row,)) if self._may_be_project_object(row) else UNKNOWN

        self.use_member(value, method)

    def on_converted_to_string(self, value: Node, _: Captures) -> None:
        self.use_implicitly(value, "__toString()")

    def on_cloned(self, node: Node, _: Captures) -> None:
        self.use_implicitly(node, "__clone()")

    def on_loop(self, node: Node, captures: Captures) -> None:
        if node.type == "foreach_statement" and (iterable := child(node, 0)):
            self.use_implicitly(iterable, "getIterator() current()")
        super().on_loop(node, captures)

    def on_subscript(self, node: Node, _: Captures) -> None:
        def method() -> int:
            row = self.lower(subject)
            is_object = self._may_be_project_object(row)
            return self.table.add(Op.OPERATOR, _offset_method(node), 0, (row,)) if is_object else UNKNOWN

        self.use_member(subject := node.children[0], method)


def _offset_method(subscript: Node) -> str:
    parent = subscript.parent or subscript
    if parent.type == "assignment_expression" and parent.start_byte == subscript.start_byte:
        return "offsetSet()"
    if parent.type == "unset_statement":
        return "offsetUnset()"
    call = parent.parent.parent if parent.type == "argument" and parent.parent else None
    return "offsetExists()" if call is not None and text_of(call.children[0]) == "isset" else "offsetGet()"
