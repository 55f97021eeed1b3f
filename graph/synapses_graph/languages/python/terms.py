"""Record the functions, assignments and calls from which Python's terms are read."""

import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.python import term_filters
from synapses_graph.languages.python.statements import PythonExtractor
from synapses_graph.languages.python.term_values import PythonTermValues
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.term_builder import FunctionDraft, LazyTerm, WrittenParameter
from synapses_graph.languages.terms import CallFilter, TermOp

_UNPACKING_NODE_TYPES = frozenset({"pattern_list", "tuple_pattern", "list_pattern"})
_LIST_NODE_TYPES = frozenset({"list", "tuple", "list_comprehension"})
_MAX_CALLEE_BYTES = 80
_APPENDING_METHODS = (b".append", b".extend", b".insert")
_LIST_NAMES = ("patterns", "urls", "routes", "routers", "blueprints", "MIDDLEWARE")
_is_case_with_url = re.compile(rb"url|path|endpoint|route|view|method|[\"']/").search
_is_context_name = re.compile(r"\w*(?:context|ctx|data|kwargs|vars|variables)\w*").fullmatch
_has_context_argument = re.compile(rb"[(,]\s*(?:ctx|context)\s*[,)]").search
_has_route_name = re.compile(rb"""\(\s*["'][a-z_]+:[a-z][\w:-]+["']""").match


class PythonTerms(PythonTermValues):
    opaque_nodes = frozenset({"call", "lambda"})

    def __init__(self, adapter: PythonExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._kind_of_callee = term_filters.callee_classifier(call_filter)
        self.keeps_types |= "context" in adapter.path
        self._known_calls: set[int] = set()  # These are the ids of the calls whose names a rule knows.
        self._contexts: list[tuple[int, int]] = []  # A dictionary that is named as a context holds over these bytes.
        self._is_url_configuration = b"\nurlpatterns" in self.source

    def visit_definition_function(self, node: Node, _: Captures) -> None:
        if (body := node.child_by_field_name("body")) is not None and body.id in self.adapter.scopes_by_node:
            self._add_decorators(node)
            self.add_function(node, body)

    def _bind_cases(self, arguments: list[Node], body: Node | None) -> None:
        """Give a test's parameters the values that `pytest.mark.parametrize` lists."""
        if len(arguments) < 2 or body is None or body.id not in self.adapter.scopes_by_node:
            return
        outer, names = self.adapter.scope, re.findall(r"\w+", text_of(arguments[0]))
        case = self.once(lambda: self.element(self.term_in(outer, arguments[1])))
        self.adapter.scope = self.adapter.scopes_by_node[body.id]
        for position, name in enumerate(names):
            is_whole = len(names) == 1 and arguments[0].type == "string"
            self.assign(name, case if is_whole else partial(self._unpacked, case, position), None)
        self.adapter.scope = outer

    def visit_definition_class(self, node: Node, _: Captures) -> None:
        self._add_decorators(node)

    def _add_decorators(self, definition: Node) -> None:
        if (extent := self.adapter.extents.get(definition.id)) is None:
            return
        for decorator in children_of_type(extent, "decorator"):
            expression, name = child(decorator, 0), last_name(decorator)
            if name == "parametrize" and _is_case_with_url(self.source, *decorator.byte_range):
                self._bind_cases(subnodes(child(expression, "arguments")), child(definition, "body"))
            elif expression is not None and not term_filters.is_plain_decorator(name):
                self.add_decorator(expression, self.owner)

    def visit_lambda(self, node: Node, _: Captures) -> None:
        if (body := child(node, "body")) is not None:
            self.add_function(node, body)
            self.add_result(body, self.adapter.scopes_by_node[body.id])

    def visit_return(self, value: Node, _: Captures) -> None:
        self.add_result(value)

    def visit_yield(self, node: Node, _: Captures) -> None:
        self.add_result(child(node, 0))  # A fixture or a context manager yields its one value.

    def visit_reference_call(self, callee: Node, captures: Captures) -> None:
        call, end = captures["call"][0], callee.end_byte
        written = self.source[callee.start_byte : end][-_MAX_CALLEE_BYTES:]
        kind = self._kind_of_callee(written)
        if self.keeps_types and written.endswith((b".update", b".setdefault")):
            self._update_context(call, child(callee, "object"))
        if kind == term_filters.OTHER:
            self.add_call(call, callee)
        elif kind == term_filters.KNOWN or (
            kind == term_filters.LOOKUP and not term_filters.is_lookup(self.source, end)
        ):
            self.add_call(call, callee)
            self._known_calls.add(call.id)
        elif written.endswith(_APPENDING_METHODS) and (added := child(call, "arguments", -1)):
            target = child(callee, "object")
            if target is not None and target.type == "identifier":
                is_spread = text_of(callee).endswith("extend")
                appended = partial(self._appended, target, added, is_spread=is_spread)
                self.assign(text_of(target), appended, call, always_runs=True)

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        # Any call in a URL configuration may make entries from the views that it is given.
        if call.id in self._known_calls or self._is_url_configuration:
            return True
        start, end = name.end_byte, call.end_byte
        if self._contexts and self._passes_context(call, start, end):
            return True
        if not self._router_names and not term_filters.may_have_wiring(self._lower_source, start, end):
            return False
        return super().is_worth_keeping(call, name) or bool(_has_route_name(self.source, start))

    def _passes_context(self, call: Node, start: int, end: int) -> bool:
        """A function that is given a context which was just built may render a template with it."""
        if not _has_context_argument(self.source, start, end):
            return False
        is_built_here = (first <= start < last for first, last in self._contexts)
        return any(is_built_here) and any(a.text in (b"ctx", b"context") for a in self.arguments(call))

    def _is_growing_list(self, target: Node, value: Node | None) -> bool:
        """A list is taken with what every branch adds to it. Otherwise each branch would double its values."""
        return value is not None and (value.type in _LIST_NODE_TYPES or text_of(target).endswith(_LIST_NAMES))

    def _appended(self, target: Node, added: Node, *, is_spread: bool) -> int:
        item = self.spread(self.read(added)) if is_spread else self.read(added)
        return self.combine(TermOp.LIST, (self.spread(self.read(target)), item))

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

    def _with_item(self, assignment: Node, subject: Node) -> int:
        key, value = child(assignment, "left", "subscript"), child(assignment, "right")
        return self._with_fields(subject, lambda: [self._field(key, value)])

    def _with_fields(self, subject: Node, fields: Callable[[], list[int]]) -> int:
        """A template's context is a dictionary even if it comes from a call or a parameter."""
        if self.table.rows[before := self.read(subject)][0] == TermOp.RECORD:
            return self.combine(TermOp.RECORD, (*self.table.rows[before][3], *fields()))
        if not (self.keeps_types and _is_context_name(text_of(subject))):
            return before
        return self.combine(TermOp.RECORD, (self.spread(before, of_fields=True), *fields()))

    def _update_context(self, call: Node, subject: Node | None) -> None:
        if subject is not None and subject.type == "identifier" and _is_context_name(text_of(subject)):
            updated = partial(self._with_fields, subject, partial(self._updated_fields, call))
            self.assign(text_of(subject), updated, call, always_runs=True)

    def _updated_fields(self, call: Node) -> list[int]:
        arguments = self.arguments(call)
        if last_name(call) == "setdefault":
            return [self._field(*arguments)] if len(arguments) == 2 else []
        is_whole = [argument.type not in ("keyword_argument", "dictionary_splat") for argument in arguments]
        rows = zip(map(self.read, arguments), is_whole, strict=True)
        return [self.spread(row, of_fields=True) if whole else row for row, whole in rows]

    def _has_wiring_result(self, function: FunctionDraft) -> bool:
        """A function may build a context for its callers, or be a context processor."""
        may_build_context = self.keeps_types and any(
            value.type == "dictionary" or _is_context_name(last_name(value)) for _, value in function.results
        )
        return may_build_context or super()._has_wiring_result(function)

    def visit_assignment_augmented(self, target: Node, _: Captures) -> None:
        if (statement := target.parent) is not None:
            is_addition = text_of(child(statement, "operator") or target) == "+="
            value = child(statement, "right")
            added = partial(self._added, target, value) if is_addition else partial(self.unknown, target)
            self.assign(text_of(target), added, statement, always_runs=self._is_growing_list(target, value))

    def _added(self, left: Node, right: Node | None) -> int:
        return self.combine(TermOp.ADD, (self.read(left), self.read(right)))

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

    def parameters(self, function: Node) -> list[WrittenParameter]:
        body, parameters = child(function, "body"), []
        scope = self.adapter.scopes_by_node[(body or function).id]
        for node in subnodes(child(function, "parameters")):
            name, splat, declared = node, "", child(node, "type")
            while name.named_child_count:
                splat, name = name.type, name.named_children[0]
            if name.type == "identifier":
                parameter = WrittenParameter(text_of(name), default=child(node, "value"))
                parameter.is_rest, parameter.is_keyword_rest = splat.startswith("list"), splat.startswith("dictionary")
                bound = scope.bindings.get(parameter.name)  # A lambda's comprehension replaces its scope here.
                parameter.is_receiver = bound is not None and bound[0] in self.adapter.class_by_receiver
                if declared is not None:
                    parameter.declared = partial(self._annotated_value, parameter.name, declared)
                    parameter.annotations, parameter.type_text = [declared], declared.text or b""
                parameters.append(parameter)
        return parameters

    def _annotated_value(self, label: str, annotation: Node) -> int:
        return self.name(label, self.adapter.annotated_value(annotation))


def _is_list_of_names(target: Node, count: int) -> bool:
    return target.type == "pattern_list" and [part.type for part in subnodes(target)] == ["identifier"] * count
