"""Record Rust's functions, variables, calls and attributes for the term reader."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, nth_parent, subnodes, text_of, unwrap
from synapses_graph.languages.rust.items import RustExtractor
from synapses_graph.languages.rust.term_values import (
    TRANSPARENT_METHOD,
    RustTermValues,
    tail_of,
    without_type_arguments,
)
from synapses_graph.languages.rust.values import bare_type_name
from synapses_graph.languages.term_builder import LazyTerm, WrittenParameter
from synapses_graph.languages.term_reader import Match
from synapses_graph.languages.terms import CallFilter, CallPlace, FileTerms, TermOp

# The methods of a value of one of these types are those of its type argument.
_WRAPPER_TYPES = frozenset({"Arc", "Rc", "Box", "Data", "State", "Extension"})
_ITERATING_METHODS = frozenset({"for_each", "map", "fold"})
_TRANSPARENT_PATTERNS = frozenset({"reference_pattern", "ref_pattern", "mut_pattern"})
_ABOVE_AN_ITEM = frozenset({"attribute_item", "line_comment", "block_comment"})
_ATTRIBUTE_WITH_ARGUMENTS = re.compile(rb"#\[(?:\w+::)*(\w+)\s*\(")
_FIRST_ARGUMENT_CALL = re.compile(rb"\(\s*(?:\w+::)*(\w+)\(")
# Frameworks have methods of these names too, but those that declare or send something take arguments.
_COMMON_ACCESSORS = (b"get()", b"post()", b"put()", b"delete()", b"name()", b"method()", b"body()", b".request()")
_SIGNS_OF_WIRING = (
    *(b'"/', b"}/", b"//localhost", b"//127.", b".html"),
    *(b"rout", b"serve(", b"server", b"client", b"request", b"reqwest", b"redirect", b"template", b"render"),
)
_MAX_PATTERN_DEPTH = 12


class RustTerms(RustTermValues):
    opaque_nodes = frozenset({"closure_expression", "async_block"})

    def __init__(self, adapter: RustExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._attributes_by_item: dict[int, list[Node]] = {}

    def run(self, matches: list[Match]) -> tuple[FileTerms | None, list[CallPlace]]:
        """Most files have nothing to do with the web, and only their constants can matter to another file."""
        lowered = self.source.lower()
        if not any(sign in lowered for sign in _SIGNS_OF_WIRING) and not self._filter.router_makers.search(self.source):
            matches = [match for match in matches if match[0] == "constant"]
        return super().run(matches)

    def visit_attribute(self, node: Node, _: Captures) -> None:
        found = _ATTRIBUTE_WITH_ARGUMENTS.match(self.source, *node.byte_range)
        if found and (found[1] in self._filter.names or self.source.find(b'"/', *node.byte_range) >= 0):
            item = node.next_named_sibling
            while item is not None and item.type in _ABOVE_AN_ITEM:
                item = item.next_named_sibling
            if item is not None:
                self._attributes_by_item.setdefault(item.id, []).extend(subnodes(node))

    def visit_type(self, node: Node, _: Captures) -> None:
        for attribute in self._attributes_by_item.get(node.id, ()):
            self.add_decorator(attribute, self.owner)

    visit_variant = visit_type

    def read_attribute(self, node: Node) -> int:
        """Read `#[route("/", method = "GET")]` as a call. A bare word, as in `#[path(get)]`, is read as a string."""
        groups: list[list[Node]] = [[]]
        for token in (child(node, "arguments") or node).children[1:-1]:
            if token.type == ",":
                groups.append([])
            elif not token.is_extra:
                groups[-1].append(token)
        arguments = []
        for first, *rest in filter(None, groups):
            if not rest:
                arguments.append(self.literal(first) if first.type == "identifier" else self.read(first))
            elif rest[0].type == "=":
                arguments.append(self.keyword(text_of(first), self.read(rest[1] if len(rest) == 2 else None)))
            elif rest[0].type == "token_tree":
                words = [self.literal(word) for word in subnodes(rest[0]) if word.type == "identifier"]
                arguments.append(self.keyword(text_of(first), self.combine(TermOp.LIST, words)))
        name = subnodes(node)[0]
        if name.type != "identifier":
            return self.call(self.read(name), arguments)
        # A handler may have the name of its attribute, as in `#[get("/")] async fn get()`.
        return self.call(self.name(text_of(name), self.adapter.attribute_expr(text_of(name))), arguments)

    def visit_function(self, node: Node, captures: Captures) -> None:
        self.visit_type(node, captures)
        if (body := child(node, "body")) is None:
            return
        self.add_function(node)
        if (declared := child(node, "return_type")) is not None:
            self.add_result(tail_of(body), self.adapter.scopes_by_node.get(body.id))
            if self._filter.router_makers.search(self.source, *declared.byte_range):
                self.function_term(node)  # This keeps the function, whatever its result looks like.

    def visit_lambda(self, node: Node, _: Captures) -> None:
        self.add_function(node)
        scope = self.adapter.scopes_by_node[node.id]
        self.add_result(child(node, "body"), scope)
        call = nth_parent(node, 2)
        callee = child(call, "function")
        if call is None or callee is None or callee.type != "field_expression":
            return
        method, patterns = text_of(child(callee, "field") or callee), subnodes(child(node, "parameters"))
        if method in _ITERATING_METHODS and patterns:
            iterable, outer = child(callee, "value"), self.adapter.scope
            item = self.once(lambda: self.element(self.read(iterable)))
            first = self.once(partial(self.read, child(call, "arguments", 0)))
            self.adapter.scope = scope
            for pattern, make in zip(patterns[::-1], (item, first) if method == "fold" else (item,), strict=False):
                self.bind_pattern(child(pattern, "pattern") or pattern, make)
            self.adapter.scope = outer
        elif method.encode() in self._filter.names and len(patterns) == 1:
            # In `.configure(|cfg| users::routes(cfg))`, nothing else says that `cfg` is a router.
            self._router_names.add(patterns[0].text or b"")

    def parameters(self, function: Node) -> list[WrittenParameter]:
        parameters = []
        for node in subnodes(child(function, "parameters")):
            pattern = unwrap(child(node, "pattern") if node.type == "parameter" else node, _TRANSPARENT_PATTERNS, -1)
            if pattern is None or node.type == "attribute_item":
                continue
            if pattern.type in ("self", "self_parameter"):
                parameters.append(WrittenParameter("self", is_receiver=True))
                continue
            # What an extractor such as `State(db)` binds is left to the resolver, which knows its type.
            parameter = WrittenParameter(text_of(pattern) if pattern.type == "identifier" else f"#{len(parameters)}")
            if node.type == "parameter" and (declared := child(node, "type")) is not None:
                parameter.declared = partial(self._declared_value, parameter.name, declared)
                parameter.type_text = declared.text or b""
            parameters.append(parameter)
        return parameters

    def _declared_value(self, label: str, declared: Node | None) -> int:
        declared = unwrap(declared, ("reference_type",), -1)
        if declared is not None and declared.type == "generic_type" and bare_type_name(declared) in _WRAPPER_TYPES:
            declared = child(declared, -1, 0)
        return self.name(label, self.adapter.instance(declared))

    def visit_call(self, call: Node, _: Captures) -> None:
        callee = without_type_arguments(call.child_by_field_name("function"))
        if callee is None or self.source.endswith(_COMMON_ACCESSORS, 0, call.end_byte):
            return
        if callee.type == "field_expression":
            name = callee.child_by_field_name("field") or callee
            if TRANSPARENT_METHOD(self.source, name.start_byte):
                return
            method = text_of(name)
            if method in ("push", "push_str") and (target := child(callee, "value")) and target.type == "identifier":
                added = partial(self._added, target, child(call, "arguments", 0), is_item=method == "push")
                self.assign(text_of(target), added, call)
        self.add_call(call, callee)

    def is_worth_keeping(self, call: Node, name: Node) -> bool:
        """Also keep a call such as `listing(get(users))`, whose argument a framework has made."""
        inner = _FIRST_ARGUMENT_CALL.match(self.source, name.end_byte, call.end_byte)
        return bool(inner and inner[1] in self._filter.names) or super().is_worth_keeping(call, name)

    def _added(self, target: Node, added: Node | None, *, is_item: bool = False) -> int:
        if is_item and added is not None and added.type != "char_literal":
            return self.combine(TermOp.LIST, (self.spread(self.read(target)), self.read(added)))
        return self.combine(TermOp.ADD, (self.read(target), self.read(added)))

    def visit_constant(self, node: Node, _: Captures) -> None:
        if (value := child(node, "value")) is not None and value.type != "boolean_literal":
            self.assign(text_of(self.adapter.name_node(node)), partial(self.read, value), None, value)

    def visit_let(self, node: Node, _: Captures) -> None:
        pattern, value = node.child_by_field_name("pattern"), node.child_by_field_name("value")
        if pattern is None or value is None:
            return
        if pattern.type == "identifier":
            name = text_of(pattern)
            self.assign(name, partial(self._initial_value, name, node), node, value)
        else:
            self.bind_pattern(pattern, self.once(partial(self.read, value)), node)

    def _initial_value(self, name: str, declaration: Node) -> int:
        value, declared = self.read(child(declaration, "value")), child(declaration, "type")
        return self.combine(TermOp.DEFAULT, (value, self._declared_value(name, declared))) if declared else value

    def visit_loop(self, node: Node, _: Captures) -> None:
        if (pattern := child(node, "pattern")) is not None:
            item = self.once(lambda: self.element(self.read(child(node, "value"))))
            self.adapter.scope = self.adapter.scopes_by_node[node.id]
            self.bind_pattern(pattern, item)

    def visit_term(self, node: Node, _: Captures) -> None:
        if node.type == "return_expression":
            self.add_result(child(node, 0))
            return
        target, value = child(node, "left"), child(node, "right")
        if target is None or value is None or target.type != "identifier":
            return
        name = text_of(target)
        if node.type == "compound_assignment_expr":
            is_addition = text_of(child(node, "operator") or node) == "+="
            self.assign(name, partial(self._added, target, value if is_addition else None), node)
        elif value.type == "call_expression" and _start_of_chain(value).text == target.text:
            self.assign(name, partial(self.read, value), node, always_runs=True)
        else:
            self.assign(name, partial(self.read, value), node, value)

    def bind_pattern(self, pattern: Node, make: LazyTerm, statement: Node | None = None, depth: int = 0) -> None:
        kind = pattern.type
        if kind in ("identifier", "shorthand_field_identifier"):
            self.assign(text_of(pattern), make, statement)
        elif depth >= _MAX_PATTERN_DEPTH or kind == "scoped_identifier":
            return
        elif kind in ("tuple_pattern", "slice_pattern"):
            parts = [part for part in pattern.children if (part.is_named and not part.is_extra) or part.type == "_"]
            for position, part in enumerate(parts):
                self.bind_pattern(part, partial(self._item_of, make, position), statement, depth + 1)
        elif kind == "struct_pattern":
            for field in subnodes(pattern)[1:]:
                if (name := child(field, "name")) is not None:
                    part = child(field, "pattern") or name
                    self.bind_pattern(part, partial(self._field_of, make, text_of(name)), statement, depth + 1)
        elif kind in _TRANSPARENT_PATTERNS or bare_type_name(child(pattern, "type")) in ("Some", "Ok"):
            self.bind_pattern(subnodes(pattern)[-1], make, statement, depth + 1)
        else:  # The names still hide earlier variables.
            for part in subnodes(pattern)[kind == "tuple_struct_pattern" :]:
                self.bind_pattern(part, partial(self.unknown, part), statement, depth + 1)

    def _item_of(self, make: LazyTerm, position: int) -> int:
        return self.item(make(), position)

    def _field_of(self, make: LazyTerm, name: str) -> int:
        return self.member(make(), f".{name}")


def _start_of_chain(node: Node) -> Node:
    while inner := child(without_type_arguments(child(node, "function")), "value"):
        node = inner
    return node
