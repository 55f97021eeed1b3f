"""Record the statements that give a Python variable its term: assignments, loops and `with`."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.python import term_filters
from synapses_graph.languages.python.term_contexts import PythonTermContexts
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.term_builder import LazyTerm
from synapses_graph.languages.terms import TermOp

_UNPACKING_NODE_TYPES = frozenset({"pattern_list", "tuple_pattern", "list_pattern"})
_LIST_NODE_TYPES = frozenset({"list", "tuple", "list_comprehension"})
_LIST_NAMES = ("patterns", "urls", "routes", "routers", "blueprints", "MIDDLEWARE")


class PythonTermAssignments(PythonTermContexts):
    def visit_assignment(self, node: Node, _: Captures) -> None:
        target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is None or value is None:
            return
        is_name, is_call = target.type == "identifier", value.type == "call"
        if is_call and term_filters.is_stored_data(self.source, value.start_byte) and target.text != b"queryset":
            if is_name and self.function is not None:  # It still hides an earlier value.
                self.assign(text_of(target), lambda: UNKNOWN, node)
        elif is_name:
            name = self.adapter.source_text(target)
            if name in ("ctx", "context") and value.type == "dictionary":
                self._contexts.append((node.end_byte, self.adapter.scope.end))
            grows = name.endswith(_LIST_NAMES) and re.search(rf"(?<![\w.]){name}\b", text_of(value)) is not None
            may_be_router = self.function is None or is_call
            self.assign(name, partial(self.read, value), node, value if may_be_router else None, always_runs=grows)
        elif value.type == "expression_list" and _is_list_of_names(target, len(subnodes(value))):
            for part, item in zip(subnodes(target), subnodes(value), strict=True):
                self.assign(text_of(part), partial(self.read, item), node, item)
        elif target.type == "subscript":
            self._assign_item(node, subnodes(target)[0])
        elif target.type != "attribute":
            self.bind_pattern(target, partial(self.read, value), node)
        else:
            bound = self.adapter.scope.bindings.get(text_of(subnodes(target)[0]))
            if bound and (owner := self.adapter.class_by_receiver.get(bound[0])):
                self.assign_member(owner.ordinal, last_name(target), value)

    def _assign_item(self, assignment: Node, subject: Node) -> None:
        """`a.b[key] = value` is a call of `__setitem__`, and `table[key] = value` adds a field to a dictionary."""
        if subject.type == "identifier":
            with_item = partial(self._with_item, assignment, subject)
            self.assign(text_of(subject), with_item, assignment, assignment, always_runs=True)
        elif (callees := self._filter.callees) and callees.search(self.source, *subject.byte_range):
            self.add_call(assignment, subject)

    def visit_assignment_augmented(self, target: Node, _: Captures) -> None:
        if (statement := target.parent) is not None:
            is_addition = text_of(child(statement, "operator") or target) == "+="
            value = child(statement, "right")
            added = partial(self._added, target, value) if is_addition else partial(self.unknown, target)
            self.assign(text_of(target), added, statement, always_runs=self._is_growing_list(target, value))

    def _is_growing_list(self, target: Node, value: Node | None) -> bool:
        """A list is taken with what every branch adds to it. Otherwise each branch would double its values."""
        return value is not None and (value.type in _LIST_NODE_TYPES or text_of(target).endswith(_LIST_NAMES))

    def _added(self, left: Node, right: Node | None) -> int:
        return self.combine(TermOp.ADD, (self.read(left), self.read(right)))

    def _appended(self, target: Node, added: Node, *, is_spread: bool) -> int:
        item = self.spread(self.read(added)) if is_spread else self.read(added)
        return self.combine(TermOp.LIST, (self.spread(self.read(target)), item))

    def visit_walrus(self, node: Node, _: Captures) -> None:
        self.bind_pattern(subnodes(node)[0], partial(self.read, node), node)

    def visit_loop(self, node: Node, _: Captures) -> None:
        target, iterable = child(node, "left"), child(node, "right")
        if target is not None:
            after = iterable if node.type == "for_statement" else None
            self.bind_pattern(target, self.once(lambda: self.element(self.read(iterable))), after)

    def visit_binding_entered(self, node: Node, _: Captures) -> None:
        for target in subnodes(subnodes(node)[-1]):
            self.bind_pattern(target, partial(self.read, subnodes(node)[0]), node)

    def bind_pattern(self, pattern: Node, make: LazyTerm, statement: Node | None = None) -> None:
        if pattern.type == "identifier":
            self.assign(text_of(pattern), make, statement)
        for position, part in enumerate(subnodes(pattern) if pattern.type in _UNPACKING_NODE_TYPES else ()):
            if part.type == "identifier" or (pattern.parent and pattern.parent.type not in _UNPACKING_NODE_TYPES):
                self.bind_pattern(part, partial(self._unpacked, make, position), statement)

    def _unpacked(self, make: LazyTerm, position: int) -> int:
        return self.item(make(), position)


def _is_list_of_names(target: Node, count: int) -> bool:
    return target.type == "pattern_list" and [part.type for part in subnodes(target)] == ["identifier"] * count
