"""Bind Ruby's local variables: parameters, assignments, patterns, and the narrowing that a test of a class gives."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.ruby.names import Context
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, read_call
from synapses_graph.languages.ruby.values import RubyValues
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope, ScopeKind

_LIST_TARGETS = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")
_CLASS_TESTS = (b"is_a?", b"kind_of?", b"instance_of?")
_EXITS = (b"return", b"next", b"raise", b"break", b"fail")
REST_TYPES = {"splat_parameter": "Array", "hash_splat_parameter": "Hash", "block_parameter": "Proc"}


class RubyVariables(RubyValues):
    def bind_parameter(self, parameter: Node, make: LazyExpr) -> None:
        if parameter.type in _LIST_TARGETS:
            for position, item in enumerate(subnodes(parameter)):
                self.bind_parameter(item, partial(self._item_of, make, position))
        elif name := parameter if parameter.type == "identifier" else child(parameter, "name"):
            rest = REST_TYPES.get(parameter.type)
            self.bind_local(name, partial(self.table.builtin_instance, rest) if rest else make)

    def _item_of(self, make: LazyExpr, position: int) -> int:
        sequence = make()
        return self.table.tuple_item(sequence, position, self.table.call_method(sequence, "at"))

    def open_block(self, call: Call, context: Context | None = None, draft: DefinitionDraft | None = None) -> None:
        """Open the scope of a call's block, if it has one. The current scope stays that of the call."""
        if call.block is not None:
            expected = self.lazy_value(partial(self.expected_block_of, call))
            self.open_closure(call.block, call.block, expected, context or self.context, draft)

    def open_closure(
        self, node: Node, block: Node, expected: NameBinding, context: Context, draft: DefinitionDraft | None = None
    ) -> Scope:
        outer = self.scope
        kind = ScopeKind.CLASS if draft is not None and draft.declaration.is_instantiable else ScopeKind.FUNCTION
        scope = self.enter_context(kind, node, context, draft, is_closed=False)
        scope.return_values = [self.lazy_node(child(block, "body"))]
        parameters = subnodes(child(node, "parameters"))
        if not parameters:
            self.implicit_parameters[scope] = expected
        for position, parameter in enumerate(parameters):
            argument = partial(self._block_argument, expected, position, len(parameters))
            self.bind_parameter(parameter, partial(self._block_parameter_value, parameter, argument))
        self.scope = outer
        return scope

    def _block_parameter_value(self, parameter: Node, passed: LazyExpr) -> int:
        return self.table.first(passed(), self.named_after_class(text_of(parameter)))

    def _block_argument(self, expected: NameBinding, position: int, count: int) -> int:
        """A block with several parameters takes a single tuple apart."""
        block = self.bound_expr(expected)
        own = self.block_parameter(block, position)
        if count == 1:
            return own
        item = self.table.tuple_item(self.block_parameter(block, 0), position, own)
        return self.table.first(own, item) if position else item

    def on_lambda(self, node: Node, _: Captures) -> None:
        if node.id not in self.scopes_by_node:
            self.open_lambda(node, self.context)

    def open_lambda(self, node: Node, context: Context, draft: DefinitionDraft | None = None) -> Scope:
        return self.open_closure(node, child(node, "body") or node, self.lazy_node(None), context, draft)

    def assign(self, target: Node, make: LazyExpr, statement: Node) -> None:
        kind = target.type
        if kind == "identifier":
            self.assign_local(target, make, statement)
        elif kind in ("instance_variable", "class_variable"):
            self.assign_field(text_of(target), self.lazy_value(make))
        elif kind in _LIST_TARGETS:
            items = subnodes(target)
            rest = next((n for n, item in enumerate(items) if item.type == "rest_assignment"), len(items))
            for position, item in enumerate(items):
                value = partial(self._item_of, make, position) if position < rest else lambda: UNKNOWN
                self.assign(child(item, 0) or item if position == rest else item, value, statement)
        else:
            self.assign_other(target, make, statement)

    def assign_other(self, target: Node, make: LazyExpr, statement: Node) -> None:
        """Handle an assignment to a constant, an attribute or an element."""
        raise NotImplementedError

    def on_assignment(self, node: Node, _: Captures) -> None:
        if target := child(node, "left"):
            self.assign(target, partial(self.lower, node), node)

    def on_for(self, node: Node, _: Captures) -> None:
        if (target := child(node, "pattern")) and (source := child(node, "value")):
            self.assign(target, lambda: self.element_of(self.lower(child(source, 0))), source)

    def on_rescue(self, node: Node, _: Captures) -> None:
        if (target := child(node, "variable", 0)) and target.type == "identifier":
            classes = subnodes(child(node, "exceptions"))
            self.assign_local(target, partial(self._instance_of_any, classes), None)

    def _instance_of_any(self, classes: list[Node]) -> int:
        return self.table.either(self.instance(node) for node in classes if node.type in CONSTANT_NODES)

    def on_pattern(self, pattern: Node, _: Captures) -> None:
        if pattern.parent is not None and pattern.parent.type == "in_clause":
            self._narrow(child(pattern.parent.parent, "value"), [child(pattern, "class") or pattern], pattern.parent)
        pending = [pattern]
        for node in pending:
            kind = node.type
            if kind == "as_pattern" and (name := child(node, "name")) and (tested := child(node, "value")):
                self.assign_local(name, partial(self._instance_of_any, [child(tested, "class") or tested]), None)
                pending.append(tested)
            elif kind == "identifier" or (kind == "keyword_pattern" and child(node, "value") is None):
                self.assign_local(child(node, "key") or node, lambda: UNKNOWN, None)
            elif kind.endswith(("_pattern", "splat_parameter")) and "reference" not in kind:
                pending += subnodes(node)

    def on_case(self, node: Node, _: Captures) -> None:
        for clause in children_of_type(node, "when"):
            classes = [child(pattern, 0) or pattern for pattern in clause.children_by_field_name("pattern")]
            self._narrow(child(node, "value"), classes, child(clause, "body"))

    def _narrow(self, name: Node | None, classes: list[Node], body: Node | None, until: int = 0) -> None:
        """Give a variable one of the classes throughout `body`, or else from its end up to `until`."""
        if name and body and name.type == "identifier" and all(node.type in CONSTANT_NODES for node in classes):
            start, end = (body.end_byte, until) if until else body.byte_range
            self.narrow_local(name, partial(self._instance_of_any, classes), start, end)

    def on_condition(self, node: Node, _: Captures) -> None:
        test = condition = child(node, "condition")
        while test is not None and test.type == "binary" and (child(test, "operator") or test).type in ("&&", "and"):
            test = child(test, "left")
        if test is None or test.type != "call" or (child(test, "method") or test).text not in _CLASS_TESTS:
            return
        call, body = read_call(test), child(node, "consequence") or child(node, "body")
        if not node.type.startswith("unless"):
            self._narrow(call.receiver, call.arguments, body)
            self._narrow(call.receiver, call.arguments, test, condition.end_byte if condition else 0)
        elif body and node.parent and (body.text or b"").strip().startswith(_EXITS):
            self._narrow(call.receiver, call.arguments, node, node.parent.end_byte)
