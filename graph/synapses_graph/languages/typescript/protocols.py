"""Find the members that the language calls by itself: setters, iterators and the disposers of `using`."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, text_of
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.languages.typescript.definitions import SETTER_PREFIX
from synapses_graph.languages.typescript.fields import TypeScriptFields
from synapses_graph.model import EdgeKind

_ITERATOR, _ASYNC_ITERATOR = "[Symbol.iterator]", "[Symbol.asyncIterator]"
_DISPOSE, _ASYNC_DISPOSE = "[Symbol.dispose]", "[Symbol.asyncDispose]"


class TypeScriptProtocols(TypeScriptFields):
    def _use_implicitly(self, place: Node, subject: LazyExpr, *names: str) -> None:
        """The first of the names that the subject has is the one that is used."""
        self.use(EdgeKind.REFERENCES, place, partial(self._operator_expr, subject, " ".join(names)))

    def _operator_expr(self, subject: LazyExpr, names: str) -> int:
        return UNKNOWN if self.table.is_unknown(row := subject()) else self.table.add(Op.OPERATOR, names, 0, (row,))

    def on_written_member(self, target: Node, _: Captures) -> None:
        if (name := child(target, "property")) is not None:
            self._use_implicitly(name, partial(self.lower, child(target, "object")), SETTER_PREFIX + text_of(name))

    def on_iterated(self, value: Node, _: Captures) -> None:
        self._use_implicitly(value, partial(self.lower, value), _ITERATOR)

    def on_loop(self, node: Node, captures: Captures) -> None:
        if (value := child(node, "right")) is not None and children_of_type(node, "of"):
            names = (_ASYNC_ITERATOR, _ITERATOR) if children_of_type(node, "await") else (_ITERATOR,)
            self._use_implicitly(value, partial(self.lower, value), *names)
        super().on_loop(node, captures)
        if (target := child(node, "left")) is not None and (keyword := child(node, "kind")) is not None:
            self._use_disposer_if_declared(keyword, target)

    def iterated_expr(self, iterable: int) -> int:
        iterators = (self.table.call_method(iterable, name) for name in (_ITERATOR, _ASYNC_ITERATOR))
        return self.table.first(self.loop_element_expr(iterable), *map(self.loop_element_expr, iterators))

    def on_variable(self, node: Node, captures: Captures) -> None:
        super().on_variable(node, captures)
        if self.written_source is not None and node.parent is not None:
            self._use_disposer_if_declared(node.parent, self.name_node(node))

    def _use_disposer_if_declared(self, declaration: Node, name: Node) -> None:
        """The forms of `using` that the grammar lacks were rewritten to `const`."""
        keyword = (self.written_source or b"")[declaration.start_byte : declaration.start_byte + len("using")]
        if keyword in (b"using", b"await"):
            self.use_disposer(name, is_async=keyword == b"await")

    def use_disposer(self, name: Node, *, is_async: bool) -> None:
        names = (_ASYNC_DISPOSE, _DISPOSE) if is_async else (_DISPOSE,)
        self._use_implicitly(name, partial(self.lower, name), *names)
