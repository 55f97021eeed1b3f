"""Record the calls and references that PHP code writes out."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.php.names import NAME_NODES
from synapses_graph.languages.php.values import PhpValues, is_class_literal, is_first_class_callable
from synapses_graph.languages.php.variables import property_key
from synapses_graph.model import EdgeKind


class PhpUses(PhpValues):
    def on_call(self, call: Node, _: Captures) -> None:
        name = self.callee_node(call)
        if name is None:
            return
        self.claimed.add(name.id)
        if call.type == "scoped_call_expression":
            self._use_scope(call)
        if name.type != "anonymous_class":
            kind = EdgeKind.REFERENCES if is_first_class_callable(call) else EdgeKind.CALLS
            self.use(kind, name, partial(self.callee, call))

    def on_attribute_use(self, attribute: Node, _: Captures) -> None:
        if name := child(attribute, 0):
            self.use(EdgeKind.CALLS, name, partial(self.callee, attribute))

    def on_named_argument(self, name: Node, _: Captures) -> None:
        """The argument of a promoted parameter sets the property of that name."""
        call = name.parent.parent.parent if name.parent and name.parent.parent else None
        if call is not None and call.type in ("object_creation_expression", "attribute"):
            instance = partial(self.table.add_if_known, Op.INSTANCE)
            self.use(
                EdgeKind.REFERENCES, name, lambda: self.table.member(instance(self.callee(call)), f"${text_of(name)}")
            )

    def _use_scope(self, access: Node) -> None:
        scope = child(access, 0)
        if scope is not None and scope.type in NAME_NODES:
            self.claimed.add(scope.id)
            self.use_class(scope)

    def on_property(self, access: Node, _: Captures) -> None:
        if access.type == "scoped_property_access_expression":
            self._use_scope(access)
        if property_key(access):
            self.use(EdgeKind.REFERENCES, access, partial(self.property_value, access))

    def on_class_constant(self, access: Node, _: Captures) -> None:
        self._use_scope(access)
        if access.id not in self.claimed and not is_class_literal(access):
            self.use(EdgeKind.REFERENCES, access)

    def on_constant(self, name: Node, _: Captures) -> None:
        if name.id not in self.claimed and not self.source.startswith(b"__", name.start_byte):
            self.use(EdgeKind.REFERENCES, name)
