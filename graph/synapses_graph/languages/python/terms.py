"""Read Python's values as terms."""

import re
from collections.abc import Callable
from functools import cached_property, partial

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.python.statements import PythonExtractor
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.term_reader import LazyTerm, TermReader, WrittenParameter
from synapses_graph.languages.terms import TermOp

_UNPACKING_NODE_TYPES = frozenset({"pattern_list", "tuple_pattern", "list_pattern"})
_LIST_NODE_TYPES = frozenset({"list", "tuple", "list_comprehension"})
_APPENDING_METHODS = (b".append", b".extend", b".insert")
# These are common, and say nothing about wiring.
_PLAIN_DECORATORS = frozenset({"property", "staticmethod", "classmethod", "abstractmethod", "parametrize"})
_is_list_name = re.compile(rb"(?i:patterns|urls|routes|routers|middleware|blueprints)$").search
_is_case_with_url = re.compile(rb"url|path|endpoint|route|view|method|[\"']/").search
# `get` is mostly called on a dictionary or a model's manager, with a plain key or with keywords.
_is_lookup = re.compile(rb"""\(\s*(?:["'][^"'/%{]*["']\s*[,)]|(?!url|path)\w+=|\))""").match
_has_route_name = re.compile(rb"""\(\s*["'][a-z_]+:[a-z][\w:-]+["']""").match
_METHOD_BY_OPERATOR = {"%": "__mod__", "/": "__truediv__"}


class PythonTerms(TermReader[PythonExtractor]):
    opaque_nodes = frozenset({"call", "lambda"})

    def visit_definition_function(self, node: Node, _: Captures) -> None:
        if (body := child(node, "body")) is not None and body.id in self.adapter.scopes_by_node:
            self._add_decorators(node)
            self.add_function(node, body)
            for decorator in children_of_type(self.adapter.extents.get(node.id), "decorator"):
                if last_name(decorator) == "parametrize" and _is_case_with_url(self.source, *decorator.byte_range):
                    self._bind_cases(subnodes(child(decorator, 0, "arguments")), body)

    def _bind_cases(self, arguments: list[Node], body: Node) -> None:
        """Give a test's parameters the values that `pytest.mark.parametrize` lists."""
        if len(arguments) < 2:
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
        for decorator in children_of_type(self.adapter.extents.get(definition.id), "decorator"):
            if (expression := child(decorator, 0)) is not None and last_name(expression) not in _PLAIN_DECORATORS:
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
        call = captures["call"][0]
        self.add_call(call, callee)
        if self.source.endswith(_APPENDING_METHODS, 0, callee.end_byte) and (added := child(call, "arguments", -1)):
            target = child(callee, "object")
            if target is not None and target.type == "identifier":
                is_spread = text_of(callee).endswith("extend")
                appended = partial(self._appended, target, added, is_spread=is_spread)
                self.assign(text_of(target), appended, call, always_runs=True)

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        source, end = self.source, name.end_byte
        if source.endswith(b".get", 0, end) and _is_lookup(source, end):
            return b"client" in source[name.start_byte : end].lower()
        if self._is_url_configuration:  # Any call here may make entries from the views that it is given.
            return True
        is_chosen_by_name = source.startswith(b"getattr(", name.start_byte) and name.type == "call"
        return is_chosen_by_name or super().is_worth_keeping(call, name) or bool(_has_route_name(source, end))

    @cached_property
    def _is_url_configuration(self) -> bool:
        return b"\nurlpatterns" in self.source

    def _is_growing_list(self, target: Node, value: Node | None) -> bool:
        """A list is taken with what every branch adds to it. Otherwise each branch would double its values."""
        return value is not None and (value.type in _LIST_NODE_TYPES or bool(_is_list_name(target.text or b"")))

    def _appended(self, target: Node, added: Node, *, is_spread: bool) -> int:
        item = self.spread(self.read(added)) if is_spread else self.read(added)
        return self.combine(TermOp.LIST, (self.spread(self.read(target)), item))

    def visit_assignment(self, node: Node, _: Captures) -> None:
        target, value = child(node, "left"), child(node, "right")
        if target is None or value is None:
            return
        if target.type == "identifier":
            name = text_of(target)
            grows = _is_list_name(target.text or b"") and re.search(rf"(?<![\w.]){name}\b", text_of(value))
            self.assign(name, partial(self.read, value), node, value, always_runs=bool(grows))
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
        if self.table.rows[before := self.read(subject)][0] != TermOp.RECORD:
            return before
        field = self._field(child(assignment, "left", "subscript"), child(assignment, "right"))
        return self.combine(TermOp.RECORD, (*self.table.rows[before][3], field))

    def read_assignment(self, node: Node) -> int:
        target, value = child(node, "left"), self.read(child(node, -1))
        if target is None or target.type != "subscript" or (node.parent or node).type == "assignment":
            return value
        setter = self.member(self.read(child(target, "value")), "__setitem__")
        return self.call(setter, (self.read(child(target, "subscript")), value))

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

    def read_string(self, node: Node) -> int:
        parts, pieces = node.named_children, []
        prefix = text_of(parts[0]).lower() if parts else ""
        for part in parts:
            if part.type == "interpolation":
                pieces.append(self.read(child(part, "expression")))
            elif part.type == "string_content":
                text = text_of(part) if "r" in prefix else text_of(part).replace("\\\\", "\\")
                pieces.append(self.text(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text))
        return self.interpolation(pieces)

    def read_attribute(self, node: Node) -> int:
        return self._applied(child(node, "object"), lambda receiver: self.member(receiver, last_name(node)))

    def read_call(self, node: Node) -> int:
        arguments = child(node, "arguments")
        if self.source.startswith(b"super(", node.start_byte) and (receiver := _receiver_around(node)) is not None:
            owner = self.name("", self.adapter.lower(receiver))
            return self.call(self.read(child(node, "function")), (owner, self.variable(receiver)))
        written = [arguments] if arguments is not None and arguments.type != "argument_list" else subnodes(arguments)
        return self._applied(child(node, "function"), lambda callee: self.call(callee, map(self.read, written)))

    def _applied(self, operand: Node | None, operation: Callable[[int], int]) -> int:
        """The grammar may read `*a.b()` as a call of `*a.b`, so a star is moved to the outside."""
        op, _, _, inner = self.table.rows[row := self.read(operand)]
        return self.spread(operation(inner[0])) if op == TermOp.SPREAD else operation(row)

    def read_keyword_argument(self, node: Node) -> int:
        return self.keyword(text_of(subnodes(node)[0]), self.read(child(node, "value")))

    def read_pair(self, node: Node) -> int:
        return self._field(child(node, "key"), child(node, "value"))

    def _field(self, key: Node | None, value: Node | None) -> int:
        op, text, _, _ = self.table.rows[self.read(key)]
        return self.keyword(text if op == TermOp.TEXT else "", self.read(value))

    def read_list_splat(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)))

    def read_dictionary_splat(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)), of_fields=True)

    def read_subscript(self, node: Node) -> int:
        subject, *keys = subnodes(node)
        if last_name(subject) == "Annotated":  # Its metadata, such as a dependency, is all that a term can use.
            return self.combine(TermOp.LIST, map(self.read, subnodes(keys[0]) if node.type == "generic_type" else keys))
        return self.combine(TermOp.INDEX, (self.read(subject), self.read(keys[0]))) if keys else self.unknown(node)

    def read_binary_operator(self, node: Node) -> int:
        operator, left, right = text_of(child(node, "operator") or node), child(node, "left"), child(node, "right")
        if operator in _METHOD_BY_OPERATOR:
            return self.call(self.member(self.read(left), _METHOD_BY_OPERATOR[operator]), [self.read(right)])
        return self.combine(TermOp.ADD, (self.read(left), self.read(right))) if operator == "+" else self.unknown(node)

    def read_boolean_operator(self, node: Node) -> int:
        is_or = text_of(child(node, "operator") or node) == "or"
        return self.combine(TermOp.DEFAULT, map(self.read, subnodes(node))) if is_or else self.unknown(node)

    def read_list_comprehension(self, node: Node) -> int:
        scope = self.adapter.scopes_by_node.get(node.id, self.adapter.scope)
        return self.combine(TermOp.LIST, [self.term_in(scope, child(node, "body"))])

    read_identifier = TermReader.variable
    read_integer = read_true = TermReader.literal
    read_none = read_false = TermReader.null
    read_lambda = TermReader.function_term
    read_generic_type = read_subscript
    read_set_comprehension = read_generator_expression = read_list_comprehension
    read_concatenated_string = term_reader.children_as(TermOp.INTERPOLATION)
    read_list = read_tuple = read_set = read_expression_list = term_reader.children_as(TermOp.LIST)
    read_dictionary = term_reader.children_as(TermOp.RECORD)
    read_parenthesized_expression = read_await = read_type = term_reader.same_as_child(0)
    read_named_expression = term_reader.same_as_child(-1)
    read_conditional_expression = term_reader.any_child(0, -1)


def _is_list_of_names(target: Node, count: int) -> bool:
    return target.type == "pattern_list" and [part.type for part in subnodes(target)] == ["identifier"] * count


def _receiver_around(call: Node) -> Node | None:
    """For a call of `super`, return the first parameter of the method that it is in."""
    if text_of(child(call, "function") or call) != "super":
        return None
    node: Node | None = call
    while node is not None and node.type != "function_definition":
        node = node.parent
    first = child(node, "parameters", 0)
    return first if first is not None and first.type == "identifier" else None
