"""Read Go's values as terms. A pointer is the value that it points to, and a function's result is its first one.

Syntax that no operation covers becomes a call of a function whose name starts with an underscore, such as `_range`.
`frameworks/go/builtins.py` gives those their meaning.
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.go import relevance
from synapses_graph.languages.go.adapter import GoExtractor
from synapses_graph.languages.grammar import Captures, child, nth_parent, subnodes, text_of
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.languages.term_builder import LazyTerm, WrittenParameter
from synapses_graph.languages.term_reader import Match, TermReader
from synapses_graph.languages.terms import CallFilter, CallPlace, FileTerms, TermOp

_LIST_TYPES = frozenset({"slice_type", "array_type", "implicit_length_array_type"})
_STRING_NODES = frozenset({"interpreted_string_literal", "raw_string_literal"})
_NUMBER_NODES = frozenset({"int_literal", "float_literal", "rune_literal", "iota"})
_STORE_NODES = frozenset({"assignment_statement", "keyed_element"})
_MAY_HOLD_ROUTER = frozenset({"identifier", "selector_expression", "call_expression", "unary_expression"})
_ROUTER_FIELD = re.compile(rb"(?i:(?:router|routes|mux|engine|echo|group|handler)$)")
_NAME_OF_ROUTE = re.compile(rb"(?:\)|[rR]oute|\br)\.Name$")
# A project's own helper with such a name takes the name of a template or a route, which looks like any other string.
_NAMING_HELPER = re.compile(rb"(?i:render|template|route|redirect)")
_VERB = re.compile(rb"\.(?:Get|Post|Put|Patch|Delete|GET|POST|PUT|PATCH|DELETE|Use|Group|Handle|HandleFunc|Mount)$")
_MAX_PLAIN_BYTES = 200
_ESCAPE = re.compile(r'\\(["\\])')


class GoTerms(TermReader[GoExtractor]):
    block_nodes = frozenset({"block", "expression_case", "type_case", "communication_case", "default_case"})
    opaque_nodes = frozenset({"func_literal"})
    result_pattern = re.compile(rb"Handler|\.New\(|ResponseWriter|[tT]emplate\.|\.Context\)")

    def __init__(self, adapter: GoExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        adapter.is_outline_built = True
        self._type_by_name: dict[str, Node] = {}
        self._has_cases = b"case" in self.source
        self._is_web_file = relevance.imports_web_package(self.source)

    def run(self, matches: list[Match]) -> tuple[FileTerms | None, list[CallPlace]]:
        if not self._is_web_file and not relevance.may_hold_wiring(self.source):  # Only its constants can matter.
            matches = [match for match in matches if match[3].kind is ScopeKind.FILE and match[0] == "variables"]
        return super().run(matches)

    def visit_type(self, node: Node, _: Captures) -> None:
        self._type_by_name[text_of(self.adapter.name_node(node))] = child(node, "type") or node

    def visit_function(self, node: Node, _: Captures) -> None:
        self.add_function(node)

    visit_method = visit_lambda = visit_function

    def visit_call(self, node: Node, _: Captures) -> None:
        callee = node.child_by_field_name("function")
        if callee is not None and not relevance.is_inert_callee(self.source, *callee.byte_range):
            self.add_call(node, callee)

    def visit_variables(self, spec: Node, _: Captures) -> None:
        names = [name for name in spec.children_by_field_name("name") if name.is_named]
        values, statement = subnodes(child(spec, "value")), spec if self.function else None
        for name, value in zip(names, values, strict=False):
            if value.type not in _NUMBER_NODES and (statement or not self._is_table_of_data(value)):
                self.assign(text_of(name), partial(self.read, value), statement, value)
        if not values and statement and text_of(child(spec, "type") or spec) == "string":
            for name in names:
                self.assign(text_of(name), partial(self.text, ""), statement)

    def _is_table_of_data(self, value: Node) -> bool:
        start, end = value.byte_range
        if end - start <= _MAX_PLAIN_BYTES or self._filter.router_makers.search(self.source, start, end):
            return False
        return not relevance.has_path(self.source, start, end)

    def visit_assignment(self, node: Node, _: Captures) -> None:
        targets, right = subnodes(child(node, "left")), child(node, "right")
        if node.type == "range_clause" and right is not None:
            pair = self.once(lambda: self._builtin("_range", self.read(right), self._typed_element(right)))
            for position, target in enumerate(targets):
                self.assign(text_of(target), partial(self._part_of_pair, pair, position), node)
        elif node.type == "short_var_declaration":
            values = subnodes(right)
            for target, value in zip(targets, values, strict=False):
                read = self.read if len(targets) == len(values) else self._first_result
                self.assign(text_of(target), partial(read, value), node, value)

    def _first_result(self, value: Node) -> int:
        """If the call cannot be followed, its declared result is a tuple, of which only the first part is wanted."""
        if value.type != "call_expression":
            return self.read(value)
        return self.combine(
            TermOp.CAST, (self.read(value), self.name("", self.adapter.assigned_value_expr(value, 0, 2)))
        )

    def _part_of_pair(self, pair: LazyTerm, position: int) -> int:
        return self.item(pair(), position)

    def _typed_element(self, container: Node | None) -> int:
        return self.name("", self.adapter.table.call_method(self.adapter.lower(container), "_element"))

    def visit_term(self, node: Node, _: Captures) -> None:
        if node.type == "return_statement":
            if (value := child(node, 0, 0)) is not None and value.type != "nil":
                self.add_result(value)
            return
        if node.type == "composite_literal":
            if _is_function_map(node):
                self.add_call(node, child(node, "type") or node)
            return
        target, value = child(node, "left", 0), child(node, "right", 0)
        if target is None or value is None:
            return
        operator, name = text_of(child(node, "operator") or node), text_of(target)
        if target.type == "identifier" and self._scope_binding(name):
            if operator == "=":
                is_tuple = child(node, "left", 1) and not child(node, "right", 1)
                self.assign(name, partial(self._first_result if is_tuple else self.read, value), node, value)
            elif operator == "+=":
                self.assign(name, partial(self.combine, TermOp.ADD, map(self.read, (target, value))), node)
        elif operator == "=" and target.type in ("identifier", "selector_expression"):
            self._assign_elsewhere(node, target, value)

    def _assign_elsewhere(self, statement: Node, target: Node, value: Node) -> None:
        """Record an assignment to a field, or to a variable of another file."""
        holder, field = child(target, "operand"), child(target, "field") or target
        if holder is not None and holder.type == "identifier" and field.text == b"Path":
            operands = map(self.read, (holder, value))
            self.assign(text_of(holder), lambda: self._builtin("_with_path", *operands), statement)
        elif _NAME_OF_ROUTE.search(self.source, *target.byte_range) or self._may_store_router(field, value):
            self.add_call(statement, field)

    def visit_literal_key(self, key: Node, _: Captures) -> None:
        element = nth_parent(key, 2)
        if element is not None and (value := child(element, "value", 0)) and self._may_store_router(key, value):
            self.add_call(element, key)

    def _may_store_router(self, field: Node, value: Node) -> bool:
        if value.type not in _MAY_HOLD_ROUTER:
            return False
        if _ROUTER_FIELD.search(self.source, *field.byte_range):
            return True
        if value.type != "identifier":
            return bool(self._filter.router_makers.search(self.source, *(child(value, "function") or field).byte_range))
        if self.function is not None:
            self._parameters_of(self.function)  # This notes which of them are routers.
        return value.text in self._router_names

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        if call.type in _STORE_NODES or call.type == "composite_literal":
            return True
        if not self._is_web_file and not self._may_reach_wiring(call, name):
            return False
        if super().is_worth_keeping(call, name):
            return True
        is_helper = _NAMING_HELPER.search(self.source, *(child(name, "field") or name).byte_range)
        return bool(is_helper) and any(a.type in (*_STRING_NODES, "identifier") for a in self.arguments(call))

    def _may_reach_wiring(self, call: Node, callee: Node) -> bool:
        """A file that imports no framework can still pass it a path or a router, through the project's own code."""
        if relevance.may_hold_wiring(self.source, *call.byte_range) or _VERB.search(self.source, *callee.byte_range):
            return True
        return bool(self._router_names) and any(a.text in self._router_names for a in self.arguments(call))

    def parameters(self, function: Node) -> list[WrittenParameter]:
        receiver = child(function, "receiver", 0, "name")
        parameters = [WrittenParameter(text_of(receiver), is_receiver=True)] if receiver else []
        for node in subnodes(child(function, "parameters")):
            declared, is_rest = child(node, "type") or node, node.type.startswith("variadic")
            for name in [text_of(name) for name in node.children_by_field_name("name") if name.is_named] or ["_"]:
                make = None if is_rest else partial(self._instance, name, declared)
                parameters.append(WrittenParameter(name, make, type_text=declared.text or b"", is_rest=is_rest))
        return parameters

    def _instance(self, label: str, type_node: Node | None) -> int:
        return self.name(label, self.adapter.instance(type_node))

    def _builtin(self, name: str, *arguments: int) -> int:
        return self.call(self.member(UNKNOWN, name), arguments)

    def read_identifier(self, node: Node) -> int:
        """In `r := r.With(x)`, the second `r` is the outer one, as a variable is visible only after its declaration."""
        name, position = text_of(node), node.start_byte
        for scope in self.adapter.scopes():
            if scope.kind is not ScopeKind.CLASS and any(b.start <= position for b in scope.bindings.get(name, ())):
                is_innermost = scope is self._scope_binding(name)
                return self.variable(node) if is_innermost else self.adapter.within(scope, partial(self.variable, node))
        return self.name(name, self.adapter.lower(node))

    def read_interpreted_string_literal(self, node: Node) -> int:
        text = text_of(node)[1:-1]
        return self.text(_ESCAPE.sub(r"\1", text) if "\\" in text else text)

    def read_raw_string_literal(self, node: Node) -> int:
        return self.text(text_of(node)[1:-1])

    def read_selector_expression(self, node: Node) -> int:
        return self.member(self.read(child(node, "operand")), text_of(child(node, "field") or node))

    def read_call_expression(self, node: Node) -> int:
        callee, arguments = child(node, "function"), self.arguments(node)
        name = callee.text if callee is not None and callee.type == "identifier" else b""
        if name in (b"new", b"make"):
            return self.name("", self.adapter.lower(node))
        if name == b"string" and arguments:
            return self.read(arguments[0])
        if name == b"append" and arguments:
            first = self.read(arguments[0])
            # A local slice that nothing has been assigned to is empty.
            is_local = self.adapter.is_local(text_of(arguments[0]), node.start_byte)
            before = [] if is_local and self.table.rows[first][0] == TermOp.NAME else [self.spread(first)]
            return self.combine(TermOp.LIST, [*before, *map(self.read, arguments[1:])])
        rows = list(map(self.read, arguments))
        return self.call(self.read(callee), [self._in_case(node, rows[0]), *rows[1:]] if rows else rows)

    def _in_case(self, call: Node, argument: int) -> int:
        """In `switch route.Method { case "GET": r.GET(route.Path) }`, the call is made only for some of the routes."""
        case = nth_parent(call, 3) if self._has_cases else None
        if case is None or case.type != "expression_case" or (subject := child(case.parent, "value")) is None:
            return argument
        return self._builtin("_in_case", argument, *map(self.read, (subject, *subnodes(child(case, "value")))))

    def read_variadic_argument(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)))

    def read_binary_expression(self, node: Node) -> int:
        if text_of(child(node, "operator") or node) != "+":
            return self.unknown(node)
        return self.combine(TermOp.ADD, (self.read(child(node, "left")), self.read(child(node, "right"))))

    def read_unary_expression(self, node: Node) -> int:
        return self.read(child(node, "operand")) if node.children[0].type in ("&", "*") else self.unknown(node)

    def read_type_assertion_expression(self, node: Node) -> int:
        return self.combine(TermOp.CAST, (self.read(child(node, "operand")), self._instance("", child(node, "type"))))

    def read_index_expression(self, node: Node) -> int:
        subject = child(node, "operand")
        return self._builtin(
            "_index", self.read(subject), self.read(child(node, "index")), self._typed_element(subject)
        )

    def read_assignment_statement(self, node: Node) -> int:
        target = child(node, "left", 0)
        return self._store(self.read(target), child(node, "right", 0), self.read(child(target, "operand")))

    def read_keyed_element(self, node: Node) -> int:
        holder = self._instance("", child(nth_parent(node, 2), "type"))
        return self._store(self.member(holder, text_of(child(node, "key") or node)), child(node, "value"), holder)

    def _store(self, target: int, value: Node | None, holder: int) -> int:
        return self._builtin("_store", target, self.read(value), holder)

    def read_composite_literal(self, node: Node) -> int:
        row = self._literal(child(node, "body"), child(node, "type"), self.adapter.lower(node))
        # Read as a conversion, the literal is a call, so its functions are known whichever library is given it.
        return (
            self.call(self.name("FuncMap", self.adapter.lower(child(node, "type"))), [row])
            if _is_function_map(node)
            else row
        )

    def _literal(self, body: Node | None, type_node: Node | None, instance: int) -> int:
        """Only the syntax can say whether a type from another file is a slice, a map or a struct."""
        if type_node is not None and type_node.type == "pointer_type":
            type_node = child(type_node, 0)
        if type_node is not None and type_node.type == "type_identifier":
            type_node = self._type_by_name.get(text_of(type_node), type_node)
        kind, elements = type_node.type if type_node else "", subnodes(body)
        keys = [child(element, "key", 0) for element in elements]
        values = [child(child(element, "value") or element, 0) for element in elements]
        item_type = child(type_node, "element") or child(type_node, "value")
        rows = [self._item(value, item_type, instance) for value in values]
        is_table = bool(values) and all(v and v.type in ("literal_value", "composite_literal") for v in values)
        if kind in _LIST_TYPES or (kind != "struct_type" and is_table and not any(keys)):
            return self.combine(TermOp.LIST, rows)
        if kind == "map_type" and not all(key and key.type in _STRING_NODES for key in keys):
            pairs = zip(map(self.read, keys), rows, strict=True)
            return self._builtin("_map", *(self.combine(TermOp.LIST, pair) for pair in pairs))
        if any(keys):
            names = [text_of(key).strip('"`') if key else "" for key in keys]
        else:
            names = _field_names(type_node) if type_node and kind == "struct_type" else []
            names += [f"#{position}" for position in range(len(names), len(rows))]
        return self.record(map(self.keyword, names, rows), instance)

    def _item(self, value: Node | None, item_type: Node | None, container: int) -> int:
        if value is None or value.type != "literal_value":
            return self.read(value)
        return self._literal(value, item_type, self.adapter.table.call_method(container, "_element"))

    read_int_literal = read_true = TermReader.literal
    read_nil = read_false = TermReader.null
    read_func_literal = TermReader.function_term
    read_parenthesized_expression = read_literal_element = term_reader.same_as_child(0)
    read_type_conversion_expression = term_reader.same_as_child("operand")


def _is_function_map(literal: Node) -> bool:
    name = child(literal, "type", "name")
    return name is not None and name.text == b"FuncMap"


def _field_names(struct: Node) -> list[str]:
    """An embedded field is named after its type."""
    return [
        text_of(name).rpartition(".")[2]
        for field in subnodes(child(struct, 0))
        for name in field.children_by_field_name("name") or [child(field, "type") or field]
        if name.is_named
    ]
