"""Record the functions and calls from which Python's terms are read."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.python import term_filters
from synapses_graph.languages.python.statements import PythonExtractor
from synapses_graph.languages.python.term_assignments import PythonTermAssignments
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.term_builder import WrittenParameter
from synapses_graph.languages.terms import CallFilter

_MAX_CALLEE_BYTES = 80
_APPENDING_METHODS = (b".append", b".extend", b".insert")
_is_case_with_url = re.compile(rb"url|path|endpoint|route|view|method|[\"']/").search
_has_route_name = re.compile(rb"""\(\s*["'][a-z_]+:[a-z][\w:-]+["']""").match


class PythonTerms(PythonTermAssignments):
    opaque_nodes = frozenset({"call", "lambda"})

    def __init__(self, adapter: PythonExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._kind_of_callee = term_filters.callee_classifier(call_filter)
        self._known_calls: set[int] = set()  # These are the ids of the calls whose names a rule knows.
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
