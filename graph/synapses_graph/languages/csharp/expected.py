"""Work out the type that C# expects in a place, which is the type of a `new()` there and of the members it sets."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.csharp.values import CSharpValues
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import EdgeKind

PARAMETER_SUFFIX = ":"  # A record's positional property is also a member with this suffix, for named arguments.
_TRANSPARENT_NODES = frozenset(
    {"parenthesized_expression", "conditional_expression", "switch_expression", "switch_expression_arm"}
    | {"argument", "collection_element", "expression_element"}
)
_CONSTRUCTION_NODES = frozenset(
    {"object_creation_expression", "implicit_object_creation_expression"}
    | {"primary_constructor_base_type", "constructor_initializer"}
)


class CSharpExpectedTypes(CSharpValues):
    def expected_value(self, node: Node, depth: int = 0) -> int:
        parent = node.parent
        while parent is not None and parent.type in _TRANSPARENT_NODES:
            node, parent = parent, parent.parent
        if parent is None:
            return UNKNOWN
        match parent.type:
            case "return_statement" | "arrow_expression_clause" | "lambda_expression":
                return self.expected_result()
            case "yield_statement":
                return self.element_of(self.expected_result())
            case "assignment_expression":
                return self.lower(parent)
            case "with_initializer":
                return self.member_named(self.lower(parent.parent), child(parent, 0))
            case "initializer_expression":
                return self._expected_item(parent, node)
            case "collection_expression":
                return self.element_of(self.expected_value(parent, depth))
            case "tuple_expression":
                return self.table.tuple_item(self.expected_value(parent, depth), subnodes(parent).index(node))
            case "binary_expression" if child(parent, "right") == node:
                return self.lower(child(parent, "left"))
        row = super().expected_value(node, depth)
        return self._with_earlier_lambdas(row, parent) if parent.type == "argument_list" else row

    def _with_earlier_lambdas(self, expected: int, arguments: Node) -> int:
        """What one lambda returns may be what the next is given, as in `SelectMany(o => o.Lines, (o, line) => ...)`."""
        op, _, position, operands = self.table.rows[expected]
        if op != Op.EXPECTED_ARGUMENT or not position or arguments.parent is None:
            return expected
        rows = list(operands)
        for index, argument in enumerate(self.arguments(arguments.parent)[:position]):
            if argument.type in self.lambda_nodes:
                rows[2 + index] = self.lower(argument)
        return self.table.add(op, "", position, tuple(rows))

    def expected_result(self) -> int:
        scope = next((scope for scope in self.scopes() if scope.kind is ScopeKind.FUNCTION), self.scope)
        declared = (binding for binding in scope.return_values or () if binding.is_declared)
        source = next(declared, None) or self.expected_returns.get(scope)
        row = self.bound_expr(source) if source else UNKNOWN
        return self.table.first(self.table.member(row, "_awaited"), row) if scope in self.async_scopes else row

    def _expected_item(self, initializer: Node, item: Node) -> int:
        outer = initializer.parent
        if outer is None or outer.type != "initializer_expression":
            return self.element_of(self.initialized_value(initializer))
        entry = self.element_of(self.initialized_value(outer))  # `{ key, value }` is an entry of a dictionary.
        return self.table.member(entry, "Key" if item == child(initializer, 0) else "Value")

    def initialized_value(self, initializer: Node | None) -> int:
        """Return the object whose members or items an initializer sets."""
        outer = initializer.parent if initializer else None
        if initializer is None or outer is None or outer.type.startswith(("implicit_array", "initializer")):
            return UNKNOWN
        return self.lower(outer) if outer.type.endswith("expression") else self.expected_value(initializer)

    def lower_assignment_expression(self, node: Node) -> int:
        left, outer = child(node, "left"), node.parent
        if left is None or outer is None or outer.type != "initializer_expression":
            return self.lower(left)
        if left.type == "element_binding_expression":
            return self.table.add_if_known(Op.INDEX, self.initialized_value(outer))
        return self.member_named(self.initialized_value(outer), left) if left.type == "identifier" else self.lower(left)

    def lower_collection_expression(self, node: Node) -> int:
        """It takes the type that is expected of it, so only a loop or `var` has to go by its first item."""
        first = child(node, 0, 0)
        if first is None or first.type != "expression_element" or (node.parent or node).type != "foreach_statement":
            return UNKNOWN
        return self.table.builtin_instance("Array", self.lower(child(first, 0)))

    def on_initializer_member(self, name: Node, _: Captures) -> None:
        self.use(EdgeKind.REFERENCES, self.claim(name), partial(self.lower, name.parent))

    def lower_with_initializer(self, node: Node) -> int:
        return self.member_named(self.lower(node.parent), child(node, 0))

    def on_named_argument(self, name: Node, captures: Captures) -> None:
        """An argument of a record's constructor names the property that the parameter declares."""
        self.claimed.add(name.id)
        arguments = captures["argument"][0].parent
        if (call := arguments.parent if arguments else None) is not None and call.type in _CONSTRUCTION_NODES:
            member = text_of(name) + PARAMETER_SUFFIX
            self.use(
                EdgeKind.REFERENCES, name, lambda: self.table.member(self.table.instance(self.callee(call)), member)
            )

    def on_attribute_member(self, name: Node, captures: Captures) -> None:
        """`[Cache(Seconds = 5)]` sets a property of the attribute."""
        self.claimed.add(name.id)
        arguments = captures["argument"][0].parent
        if (after := name.next_sibling) is not None and after.type == "=" and arguments is not None:
            attribute = partial(self.attribute_class, child(arguments.parent, "name"))
            self.use(EdgeKind.REFERENCES, name, lambda: self.member_named(self.table.instance(attribute()), name))

    def attribute_class(self, name: Node | None) -> int:
        """An attribute may be written without the suffix of its class's name."""
        qualifier = child(name, "qualifier")
        last = child(name, "name") if qualifier else name
        if last is None:
            return UNKNOWN
        text = text_of(child(last, 0) or last)
        find = partial(self.lookup, types_only=True)
        find_class = partial(self.table.member, self.type_expr(qualifier)) if qualifier else find
        return self.table.either([find_class(f"{text}Attribute"), find_class(text)])

    def on_attribute_name(self, name: Node, _: Captures) -> None:
        self.use(EdgeKind.REFERENCES, self.claim(name), partial(self.attribute_class, name))
