"""Lower Python's expressions and annotations."""

from collections.abc import Sequence
from functools import reduce

from tree_sitter import Node

from synapses_graph.languages.expressions import MAX_ALTERNATIVES, MAX_TUPLE_ITEMS, UNKNOWN
from synapses_graph.languages.facts import SELF_TYPE, Op
from synapses_graph.languages.grammar import child, subnodes, text_of
from synapses_graph.languages.python.names import PythonNames
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import CLASS_KINDS

# Arguments only serve to infer type variables, and the first few are enough for that.
_MAX_ARGUMENTS_LOWERED = 3
_NON_POSITIONAL_NODE_TYPES = frozenset({"keyword_argument", "list_splat", "dictionary_splat"})
_NODE_TYPES_STARTING_WITH_A_NAME = frozenset({"call", "subscript", "generic_type", "decorator", "type"})
_TRANSPARENT_TYPE_WRAPPERS = frozenset(
    {"Optional", "ClassVar", "Final", "Annotated", "Required", "NotRequired", "InitVar", "Mapped", "WithAnnotations"}
)
_TYPE_BY_COMPREHENSION = {"list_comprehension": "list", "set_comprehension": "set", "generator_expression": "Iterator"}
_SPECIAL_CALLEES = (
    *("super", "type", "cast", "NewType", "TypeVar", "]", "Factory", "get_model", "getattr"),
    *("query", "ession.get", "db.get", "get_one", "execute", "exec", "scalar", "scalars"),
)
UNDECLARED_OPS = (Op.UNKNOWN, Op.MARK_INFERRED, Op.CALL)  # A variable with such a row may have no known type.
ARITHMETIC_METHODS = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
    "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip


def accessor_name(name: str, accessor: str) -> str:
    """Return the member name of a property's `setter` or `deleter`. The plain name is its getter's."""
    return f"{name}.{accessor}"


def last_name(node: Node | None) -> str:
    """Return `c` for `a.b.c`, `a.b.c(...)` and `a.b.c[...]`."""
    while node is not None:
        if (kind := node.type) == "identifier":
            return text_of(node)
        if kind == "attribute":
            node = node.child_by_field_name("attribute")
        else:
            node = node.named_child(0) if kind in _NODE_TYPES_STARTING_WITH_A_NAME and node.named_child_count else None
    return ""


def string_content(node: Node) -> str:
    return "".join(text_of(part) for part in node.named_children if part.type == "string_content")


def _arguments_in(parentheses: Node) -> list[Node]:
    """A generator that is the only argument has no argument list around it."""
    return subnodes(parentheses) if parentheses.type == "argument_list" else [parentheses]


class PythonValues(PythonNames):
    imports_models: bool

    def element_of(self, iterable: int) -> int:
        return self.table.call_method(self.table.call_method(iterable, "__iter__"), "__next__")

    def receiver_type(self, class_ordinal: int) -> int:
        return self.table.self_type(self.table.symbol(class_ordinal))

    def type_variable_expr(self, name: str, bounds: Sequence[Node | None]) -> int:
        return self.table.add(Op.TYPE_PARAMETER, name, 0, tuple(map(self.annotation_expr, bounds)))

    def enclosing_class(self) -> int | None:
        ordinal = self.scope.owner
        while ordinal and self.drafts[ordinal].definition.kind not in CLASS_KINDS:
            ordinal = self.drafts[ordinal].definition.parent
        return ordinal or None

    def annotation_expr(self, node: Node | None) -> int:
        """Lower a type annotation, in which a string is parsed as code."""
        if node is not None and node.type in ("type", "parenthesized_expression"):
            node = child(node, 0)
        if node is None:
            return UNKNOWN
        if node.type == "string":
            root = self.parse_fragment(f"({string_content(node)})".encode())
            statements = [] if root.has_error else subnodes(root)
            return self.annotation_expr(subnodes(statements[0])[0]) if statements else UNKNOWN
        if last_name(node) == SELF_TYPE and (ordinal := self.enclosing_class()):
            return self.receiver_type(ordinal)
        return UNKNOWN if last_name(node) in ("Any", "object") else self.lower(node)

    def annotated_value(self, annotation: Node | None) -> int:
        return self.table.instance(self.annotation_expr(annotation))

    def lower_attribute(self, node: Node) -> int:
        subject, name = node.child_by_field_name("object"), node.child_by_field_name("attribute")
        if name is None or subject is None:
            return UNKNOWN
        receiver, text = self.lower(subject), self.source_text(name)
        if text[:2] == "__":
            receiver = UNKNOWN if self._is_private_to_another_class(text) else receiver
        elif text == "user" or (self.imports_models and self.table.rows[receiver][0] in UNDECLARED_OPS):
            return self.conventional_attribute(subject, receiver, text)
        return self.table.type_of(receiver) if text == "__class__" else self.table.member(receiver, text)

    def conventional_attribute(self, subject: Node, receiver: int, name: str) -> int:
        raise NotImplementedError

    def conventional_call(self, callee: Node, arguments: list[Node], row: int) -> int:
        raise NotImplementedError

    def _is_private_to_another_class(self, member: str) -> bool:
        """Python mangles `__x` with the name of the enclosing class, so it never refers to a base class's `__x`."""
        scope = next((scope for scope in self.scopes() if scope.kind is ScopeKind.CLASS), None)
        if scope is None or member.endswith("__"):
            return False
        return member not in scope.bindings and member not in self.drafts[scope.owner].fields

    def lower_dotted_name(self, node: Node) -> int:
        first, *others = subnodes(node)
        return reduce(self.table.member, map(text_of, others), self.lower(first))

    def lower_call(self, node: Node) -> int:
        callee, argument_list = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        if argument_list is None:
            return UNKNOWN
        # Ruling out most calls by their text is quicker than finding the callee's last name.
        if callee is None or not self.source_text(callee).endswith(_SPECIAL_CALLEES):
            return self._call_expr(callee, argument_list)
        arguments = _arguments_in(argument_list)
        if (special := self._special_call_expr(last_name(callee), arguments)) is not None:
            return special
        return self.conventional_call(callee, arguments, self._call_expr(callee, argument_list))

    def _call_expr(self, callee: Node | None, argument_list: Node) -> int:
        function = self.lower(callee)
        if self.table.is_unknown(function):
            return UNKNOWN
        rows = []
        for argument in _arguments_in(argument_list)[:_MAX_ARGUMENTS_LOWERED]:
            if (kind := argument.type) in _NON_POSITIONAL_NODE_TYPES:
                break
            rows.append(UNKNOWN if kind == "string" else self.lower(argument))
        while rows and self.table.is_unknown(rows[-1]):
            rows.pop()
        return self.table.add_if_known(Op.CALL, function, *rows)

    def _special_call_expr(self, name: str, arguments: list[Node]) -> int | None:
        if name == "super" and (ordinal := self.enclosing_class()):
            subclass = self.lower(arguments[0]) if arguments else self.table.symbol(ordinal)
            return self.table.add_if_known(Op.SUPER, subclass, self.table.instance(self.receiver_type(ordinal)))
        if name == "type" and len(arguments) == 1:
            return self.table.type_of(self.lower(arguments[0]))
        if name == "cast" and len(arguments) == 2:
            return self.annotated_value(arguments[0])
        if name == "NewType" and len(arguments) == 2:
            return self.annotation_expr(arguments[1])
        if name == "TypeVar" and arguments:
            bounds = [a.child_by_field_name("value") for a in arguments if text_of(a).startswith("bound")]
            return self.type_variable_expr(string_content(arguments[0]), bounds)
        return None

    def lower_subscript(self, node: Node) -> int:
        subject, *arguments = subnodes(node)
        if not last_name(subject)[:1].isupper() and len(arguments) == 1:
            if arguments[0].type == "slice":
                return self.lower(subject)
            if arguments[0].type == "integer" and (digits := text_of(arguments[0])) in tuple("01234567"):
                row = self.lower(subject)
                return self.table.tuple_item(row, int(digits), self.table.add_if_known(Op.INDEX, row))
        return self._subscript_expr(subject, arguments)

    def lower_generic_type(self, node: Node) -> int:
        subject, *brackets = subnodes(node)
        return self._subscript_expr(subject, subnodes(brackets[0]) if brackets else [])

    def _subscript_expr(self, subject: Node, arguments: list[Node]) -> int:
        name = last_name(subject)
        if not arguments or name == "Literal":
            return UNKNOWN
        if name in _TRANSPARENT_TYPE_WRAPPERS:
            return self.annotation_expr(arguments[0])
        if name == "Union":
            return self.table.either(map(self.annotation_expr, arguments))
        if name in ("Type", "type"):
            return self.table.type_of(self.annotation_expr(arguments[0]))
        if name == "Callable":
            return self.table.add(Op.FUNCTION_TYPE, "", 0, (self.annotation_expr(arguments[-1]),))
        is_class_name = name.lstrip("_")[:1].isupper() and not name.isupper()
        is_type = is_class_name or name in ("list", "dict", "set", "tuple", "frozenset", "deque", "defaultdict")
        type_arguments = [self.annotation_expr(node) for node in arguments if is_type and text_of(node) != "..."]
        return self.table.add_if_known(Op.INDEX, self.lower(subject), *type_arguments)

    def lower_union_type(self, node: Node) -> int:
        return self.table.either(map(self.annotation_expr, subnodes(node)))

    def lower_member_type(self, node: Node) -> int:
        receiver, *_, name = subnodes(node)
        return self.table.member(self.annotation_expr(receiver), text_of(name))

    def lower_binary_operator(self, node: Node) -> int:
        left, operator = node.child_by_field_name("left"), node.child_by_field_name("operator")
        if left is None or operator is None:
            return UNKNOWN
        if operator.type == "|":  # This is a union of types, sets or flags, and each is like its operands.
            return self.table.either((self.lower(left), self.lower(node.child_by_field_name("right"))))
        method = ARITHMETIC_METHODS.get(operator.type)
        return self.table.call_method(self.lower(left), f"__{method}__") if method else UNKNOWN

    def lower_boolean_operator(self, node: Node) -> int:
        operands, operator = subnodes(node), node.child_by_field_name("operator")
        return self.table.either(map(self.lower, operands if operator and operator.type == "or" else operands[-1:]))

    def lower_conditional_expression(self, node: Node) -> int:
        return self.table.either(map(self.lower, subnodes(node)[::2]))

    def _last_child_expr(self, node: Node) -> int:
        return self.lower(child(node, -1))

    # The grammar reads `*a.b()` as a call of `*a.b`.
    lower_parenthesized_expression = lower_await = lower_named_expression = lower_list_splat = _last_child_expr

    def lower_assignment(self, node: Node) -> int:
        return self.lower(node.child_by_field_name("right"))

    def lower_string(self, _: Node) -> int:
        return self.table.builtin_instance("str")

    lower_concatenated_string = lower_string

    def lower_list(self, node: Node) -> int:
        return self.table.builtin_instance(node.type, self._element_value(subnodes(node)))

    lower_set = lower_list

    def lower_tuple(self, node: Node) -> int:
        items = subnodes(node)
        if len(items) > MAX_TUPLE_ITEMS or any(item.type == "list_splat" for item in items):
            return self.table.builtin_instance("tuple", self._element_value(items))
        return self.table.builtin_instance("tuple", *(self.table.inferred(self.lower(item)) for item in items))

    lower_expression_list = lower_tuple

    def lower_dictionary(self, node: Node) -> int:
        values = [value for pair in subnodes(node)[:MAX_ALTERNATIVES] if (value := pair.child_by_field_name("value"))]
        return self.table.builtin_instance("dict", UNKNOWN, self._element_value(values))

    def _element_value(self, items: list[Node]) -> int:
        """Treat the elements of a long mixed collection as unknown, because any one target would be a guess."""
        rows = {self.lower(item): None for item in items[: MAX_ALTERNATIVES + 1] if item.type != "list_splat"}
        return self.table.inferred(self.table.either(rows)) if len(rows) < MAX_ALTERNATIVES else UNKNOWN

    def lower_list_comprehension(self, node: Node) -> int:
        return self.table.builtin_instance(_TYPE_BY_COMPREHENSION[node.type], self._comprehension_element(node, "body"))

    lower_set_comprehension = lower_generator_expression = lower_list_comprehension

    def lower_dictionary_comprehension(self, node: Node) -> int:
        return self.table.builtin_instance("dict", UNKNOWN, self._comprehension_element(node, "body", "value"))

    def _comprehension_element(self, comprehension: Node, *fields: str) -> int:
        element, scope = child(comprehension, *fields), self.scopes_by_node.get(comprehension.id)
        row = self.within(scope, lambda: self.lower(element)) if scope else UNKNOWN
        return self.element_of(row) if element is not None and self.source.startswith(b"*", element.start_byte) else row
