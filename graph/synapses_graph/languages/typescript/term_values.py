"""Read the expressions of TypeScript and JavaScript as terms. `terms.py` reads the statements."""

import re

from tree_sitter import Node

from synapses_graph.languages import term_reader
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.scopes import Scope, ScopeKind
from synapses_graph.languages.term_builder import FunctionDraft
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter, TermOp
from synapses_graph.languages.typescript.modules import TypeScriptExtractor
from synapses_graph.languages.typescript.values import unquote

JSX_NODE_TYPES = frozenset({"jsx_element", "jsx_self_closing_element"})
_STYLE_ATTRIBUTES = (b"className=", b"style=", b"class=", b"sx=")  # A class such as `w-1/2` looks like a path.
_ESCAPE = re.compile(r"""\\([\\'"`/$])""")
_ABSOLUTE_URL_TEST = re.compile(rb"""(?:startsWith\(["'`]|/\^\(?)http|isAbsoluteU(?:rl|RL)\(""")
_MAX_BRANCH_DEPTH = 4
_MAX_OBJECT_FIELDS = 1000


class TypeScriptTermValues(TermReader[TypeScriptExtractor]):
    def __init__(self, adapter: TypeScriptExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        # Both are keyed by a node's id: a call of `map` or `then` has its callback, and an object its later fields.
        self.callbacks: dict[int, FunctionDraft] = {}
        self.added_fields: dict[int, list[tuple[str, Scope, Node]]] = {}
        self._tests_absolute_urls = (b"http" in self.source or b"isAbsoluteU" in self.source) and bool(
            _ABSOLUTE_URL_TEST.search(self.source)
        )
        self.navigations: set[int] = set()  # These are the ids of the assignments to the browser's location.
        self.route_objects: set[int] = set()  # These are the ids of the object literals that are Angular's routes.

    def arguments(self, call: Node) -> list[Node]:
        if call.type in JSX_NODE_TYPES:
            attributes = (child(call, "open_tag") or call).children_by_field_name("attribute")
            return [node for node in attributes if not self.source.startswith(_STYLE_ATTRIBUTES, node.start_byte)]
        if call.id in self.navigations:
            return subnodes(call)[-1:]
        arguments = child(call, "arguments")
        return [arguments] if arguments is not None and arguments.type == "template_string" else subnodes(arguments)

    def typed(self, value: int, declared: Node | None) -> int:
        """Give a value its declared type, unless that is one of the language's own, such as `string` or `any`."""
        instance = self.adapter.instance(declared) if declared and not text_of(declared).islower() else UNKNOWN
        return self.combine(TermOp.CAST, (value, self.name("", instance))) if instance else value

    def key(self, node: Node | None) -> str:
        if node is not None and node.type == "computed_property_name":
            op, text, _, _ = self.table.rows[self.read(child(node, 0))]
            return text if op == TermOp.TEXT else ""
        return unquote(node)

    def read_identifier(self, node: Node) -> int:
        scope = self.adapter.scope
        if scope.kind is ScopeKind.CLASS and scope.parent is not None:  # A bare name never means a member.
            return self.adapter.within(scope.parent, lambda: self.variable(node))
        return self.variable(node)

    def read_this(self, node: Node) -> int:
        is_receiver = self.adapter.find_binding_scope("this") in self.adapter.this_owners
        return self.name("this", self.adapter.lower(node), TermOp.SELF) if is_receiver else self.unknown(node)

    def read_super(self, node: Node) -> int:
        return self.name("super", self.adapter.lower(node))

    def read_string(self, node: Node) -> int:
        return self._unescaped(node.start_byte + 1, node.end_byte - 1)

    def _unescaped(self, start: int, end: int) -> int:
        text = self.source[start:end].decode("utf-8", "replace")
        return self.text(_ESCAPE.sub(r"\1", text) if "\\" in text else text)

    def read_template_string(self, node: Node) -> int:
        pieces, start = [], node.start_byte + 1
        for substitution in children_of_type(node, "template_substitution"):
            pieces += [self._unescaped(start, substitution.start_byte), self.read(child(substitution, 0))]
            start = substitution.end_byte
        return self.interpolation([*pieces, self._unescaped(start, node.end_byte - 1)])

    def read_regex(self, node: Node) -> int:
        """A literal is read as the call `RegExp(pattern, flags)`."""
        parts = [self.literal(part) for part in node.named_children]
        return self.call(self.name("RegExp", self.adapter.table.add(Op.NAME, "RegExp")), parts)

    def read_member_expression(self, node: Node) -> int:
        return self.member(self.read(child(node, "object")), unquote(child(node, "property")))

    def read_subscript_expression(self, node: Node) -> int:
        return self.combine(TermOp.INDEX, (self.read(child(node, "object")), self.read(child(node, "index"))))

    def read_call_expression(self, node: Node) -> int:
        callee = self.adapter.callee_node(node)
        if callee is None:
            return UNKNOWN
        if self.adapter.imported_module_expr(node):
            specifier = unquote(child(node, "arguments", 0))
            return self.name("" if specifier.startswith(".") else specifier, self.adapter.lower(node))
        method = unquote(child(callee, "property"))
        if method == "bind":
            return self.read(child(callee, "object"))
        if (callback := self.callbacks.get(node.id)) is not None:
            result = self.either(self.term_in(scope, value) for scope, value in callback.results)
            item = self.spread(result) if method == "flatMap" else result
            return result if method == "then" else self.combine(TermOp.LIST, (item,))
        is_super = callee.type == "super"
        function = self.name("super", self.adapter.lookup("super")) if is_super else self.read(callee)
        return self.call(function, map(self.read, self.arguments(node)))

    def read_arrow_function(self, node: Node) -> int:
        """A symbol that captures no variables is read by name, so that its results are read only if they matter."""
        scope = self.adapter.scopes_by_node.get(node.id)
        if scope and self.adapter.draft_at(scope.owner).scope is scope and not self.adapter.is_in_function():
            return self.name(self.adapter.draft_at(scope.owner).definition.name, self.adapter.table.symbol(scope.owner))
        return self.function_term(node)

    def read_export_specifier(self, node: Node) -> int:
        table, source = self.adapter.table, child(nth_parent(node, 2), "source")
        return self.name(unquote(child(node, -1)), table.member(table.add(Op.MODULE, unquote(source)), "default"))

    def read_class(self, node: Node) -> int:
        return self.name("", self.adapter.lower(node))

    def read_object(self, node: Node) -> int:
        """One of Angular's routes is read as the call `Route({...})`, so that it is declared on its own line."""
        fields = [self._field(part) for part in subnodes(node)[:_MAX_OBJECT_FIELDS]]
        added = self.added_fields.pop(node.id, ())
        record = self.record(fields + [self.keyword(name, self.term_in(scope, value)) for name, scope, value in added])
        if node.id not in self.route_objects:
            return record
        table = self.adapter.table
        return self.call(self.name("Route", table.member(table.add(Op.MODULE, "@angular/router"), "Route")), (record,))

    def _field(self, node: Node) -> int:
        if node.type == "pair":
            return self.keyword(self.key(child(node, "key")), self.read(child(node, "value")))
        if node.type == "method_definition":
            is_accessor = children_of_type(node, "get", "set")
            return self.keyword(self.key(child(node, "name")), UNKNOWN if is_accessor else self.read(node))
        if node.type == "spread_element":
            return self.spread(self.read(child(node, 0)), of_fields=True)
        return self.keyword(text_of(node), self.read(node)) if node.child_count == 0 else UNKNOWN

    def read_assignment_expression(self, node: Node) -> int:
        """`location.href = url` is read as `location.assign(url)`, which does the same."""
        value = self.read(child(node, "right"))
        if node.id not in self.navigations:
            return value
        location = self.name("location", self.adapter.table.add(Op.NAME, "location"))
        return self.call(self.member(location, "assign"), (value,))

    def read_ternary_expression(self, node: Node) -> int:
        branches = (child(node, "consequence"), child(node, "alternative"))
        return self.either(self.read(b) for b in branches if b is not None and not self.is_for_absolute_url(b))

    def is_for_absolute_url(self, node: Node) -> bool:
        """A client's branch for URLs that start with `http` would lose the base that it gives all others."""
        branch: Node | None = node
        for _ in range(_MAX_BRANCH_DEPTH if self._tests_absolute_urls else 0):
            if branch is None or (choice := branch.parent) is None:
                break
            if choice.type in ("if_statement", "ternary_expression") and (condition := child(choice, "condition")):
                found = _ABSOLUTE_URL_TEST.search(self.source, *condition.byte_range)
                is_negated = text_of(condition).lstrip("(").startswith("!")
                return bool(found) and branch == child(choice, "alternative" if is_negated else "consequence")
            branch = choice
        return False

    def read_spread_element(self, node: Node) -> int:
        return self.spread(self.read(child(node, 0)))

    def read_binary_expression(self, node: Node) -> int:
        operator, left, right = unquote(child(node, "operator")), child(node, "left"), child(node, "right")
        if operator in ("+", "||", "??"):
            return self.combine(TermOp.ADD if operator == "+" else TermOp.DEFAULT, (self.read(left), self.read(right)))
        return self.either((self.read(right), self.null())) if operator == "&&" else self.unknown(node)

    def read_as_expression(self, node: Node) -> int:
        return self.typed(self.read(child(node, 0)), child(node, 1))

    def read_jsx_element(self, node: Node) -> int:
        """An element is a call of its tag. A component also gets its attributes as one record, which is its props."""
        tag = child(child(node, "open_tag") or node, "name")
        nested = [part for part in node.named_children if part.type in JSX_NODE_TYPES or part.type == "jsx_expression"]
        children = self.combine(TermOp.LIST, map(self.read, nested if node.type == "jsx_element" else ()))
        if tag is None:
            return children
        fields = [self._attribute(attribute) for attribute in self.arguments(node)]
        fields += [self.keyword("children", children)] if nested and node.type == "jsx_element" else []
        if tag.type != "member_expression" and text_of(tag)[:1].islower():
            return self.call(self.member(UNKNOWN, text_of(tag)), fields)
        return self.call(self.read(tag), (self.record(fields), *fields))

    def _attribute(self, node: Node) -> int:
        if node.type == "jsx_expression":
            return self.spread(self.read(child(node, 0, 0)), of_fields=True)
        value = child(node, 1)
        return self.keyword(unquote(child(node, 0)), self.read(value) if value else self.text("true"))

    read_shorthand_property_identifier = read_identifier
    read_new_expression = read_call_expression
    read_jsx_self_closing_element = read_jsx_element
    read_function_expression = read_generator_function = read_method_definition = read_arrow_function
    read_function_declaration = read_arrow_function
    read_number = read_true = TermReader.literal
    read_null = read_undefined = read_false = TermReader.null
    read_array = term_reader.children_as(TermOp.LIST)
    read_parenthesized_expression = read_await_expression = read_non_null_expression = term_reader.same_as_child(0)
    read_satisfies_expression = read_jsx_expression = read_instantiation_expression = term_reader.same_as_child(0)
    read_sequence_expression = read_type_assertion = term_reader.same_as_child(-1)
