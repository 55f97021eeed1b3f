"""Read Rust's expressions as terms. References, conversions and wrappers such as `Arc` stand for what they hold."""

import re
from itertools import count

from tree_sitter import Node, Range, Tree

from synapses_graph.languages import term_reader
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import child, subnodes, text_of, unwrap
from synapses_graph.languages.rust.items import RustExtractor
from synapses_graph.languages.rust.values import bare_type_name
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter, TermOp

# This matches a method call from its name on.
TRANSPARENT_METHOD = re.compile(
    rb"(?:to_(?:string|owned|vec)|as_(?:str|ref|mut|deref|slice)|(?:try_)?into|into_(?:iter|owned)|iter|parse|cloned?"
    rb"|copied|unwrap|ok)(?:::<[^()]*>)?\(\)|(?:expect|map_err|(?:with_)?context|wrap_err)\((?!\))"
).match
_TRANSPARENT_FUNCTIONS = re.compile(
    r"Some|Ok|(?:\w+::)*(?:(?:String|Vec)::from|(?:Box|Arc|Rc)::(?:new|pin|clone)|Cow::(?:Borrowed|Owned|from))"
).fullmatch
_LAZY_CELLS = re.compile(r"(?:\w+::)*Lazy(?:Lock|Cell)?::new").fullmatch
_FORMAT_MACROS = frozenset({"format", "format_args", "formatcp"})
_LIST_MACROS = frozenset({"vec", "routes", "services"})
_PLACEHOLDER = re.compile(rb"\{\{|\}\}|\{(\w*)(:[^{}]*)?\}")
_ESCAPE = re.compile(r"\\\n\s*|\\([\\\"'])")
_DEREFERENCES = frozenset({"unary_expression", "reference_expression", "parenthesized_expression"})


def tail_of(block: Node) -> Node | None:
    last = child(block, -1)
    if last is not None and last.type == "expression_statement":
        return None if last.children[-1].type == ";" else child(last, 0)
    return last


def without_type_arguments(node: Node | None) -> Node | None:
    return unwrap(node, RustExtractor.generic_nodes, 0)


def _unescaped(text: bytes) -> str:
    return _ESCAPE.sub(r"\1", text.decode(errors="replace"))


class RustTermValues(TermReader[RustExtractor]):
    def __init__(self, adapter: RustExtractor, call_filter: CallFilter) -> None:
        super().__init__(adapter, call_filter)
        self._trees: list[Tree] = []  # A freed tree's node ids would be reused.

    def read_string_literal(self, node: Node) -> int:
        return self.text(_unescaped((node.text or b"").removeprefix(b"b")[1:-1]))

    def read_char_literal(self, node: Node) -> int:
        return self.text(text_of(node)[1:-1])

    def read_raw_string_literal(self, node: Node) -> int:
        return self.text(text_of(content) if (content := child(node, 0)) else "")

    def read_identifier(self, node: Node) -> int:
        return self.null() if node.text == b"None" else self.variable(node)

    def read_type_identifier(self, node: Node) -> int:
        return self.name(text_of(node), self.adapter.lower(node))

    read_crate = read_super = read_type_identifier

    def read_scoped_identifier(self, node: Node) -> int:
        path, name = child(node, "path"), text_of(child(node, "name") or node)
        if path is None:
            return self.name(name, self.adapter.lower(node))
        if path.type == "identifier":
            return self.member(self.name(text_of(path), self.adapter.path_start_expr(text_of(path))), name)
        is_module = path.type == "self"
        return self.member(self.name("", self.adapter.enclosing_module_expr()) if is_module else self.read(path), name)

    read_scoped_type_identifier = read_scoped_identifier

    def read_field_expression(self, node: Node) -> int:
        subject, name = self.read(child(node, "value")), text_of(child(node, "field") or node)
        return self.item(subject, int(name)) if name.isdecimal() else self.member(subject, f".{name}")

    def read_call_expression(self, node: Node) -> int:
        callee, arguments = without_type_arguments(child(node, "function")), self.arguments(node)
        if callee is None:
            return UNKNOWN
        if callee.type == "field_expression":
            method, receiver = child(callee, "field") or callee, self.read(child(callee, "value"))
            is_transparent = TRANSPARENT_METHOD(self.source, method.start_byte)
            return receiver if is_transparent else self._method_call(receiver, text_of(method), arguments)
        written = text_of(callee)
        if written == "Err":
            return self.null()
        if written == "String::new":
            return self.text("")
        if written == "Vec::new":
            return self.combine(TermOp.LIST, ())
        if len(arguments) == 1 and _TRANSPARENT_FUNCTIONS(written):
            return self.read(arguments[0])
        if len(arguments) == 1 and _LAZY_CELLS(written):
            return self.call(self.read(arguments[0]), ())
        return self.call(self.read(callee), map(self.read, arguments))

    def _method_call(self, receiver: int, name: str, arguments: list[Node]) -> int:
        if name in ("unwrap_or", "unwrap_or_else") and arguments:
            default = self.read(arguments[0])
            return self.combine(TermOp.DEFAULT, (receiver, default if name == "unwrap_or" else self.call(default, ())))
        if name == "fold" and len(arguments) == 2:  # Only a builder keeps its identity through the steps.
            return self.call(self.read(arguments[1]), (self.read(arguments[0]), UNKNOWN))
        return self.call(self.member(receiver, name), map(self.read, arguments))

    def read_macro_invocation(self, node: Node) -> int:
        name, tokens = bare_type_name(child(node, "macro")), child(node, -1)
        if tokens is None or tokens.type != "token_tree":
            return UNKNOWN
        if name in _FORMAT_MACROS:
            return self._formatted(self._macro_arguments(tokens))
        if name in ("concat", "concatcp"):
            return self.interpolation([self.read(argument) for argument in self._macro_arguments(tokens)])
        if name in _LIST_MACROS:
            return self.combine(TermOp.LIST, map(self.read, self._macro_arguments(tokens)))
        return self.unknown(node)

    def _macro_arguments(self, tokens: Node) -> list[Node]:
        """The adapter has parsed a macro's arguments only if they may hold a call."""
        root = self.adapter.embedded_roots.get(tokens.id) or self._parse(tokens.range)
        arguments = child(root, 0, 0)
        is_whole = arguments is not None and arguments.byte_range == tokens.byte_range
        return subnodes(arguments) if is_whole else []

    def _parse(self, span: Range) -> Node:
        self._trees.append(self.adapter.grammar.parse(self.source, [span]))
        return self._trees[-1].root_node

    def _formatted(self, arguments: list[Node]) -> int:
        if not arguments or not arguments[0].type.endswith("string_literal"):
            return UNKNOWN
        template, *values = arguments
        by_name = {str(n).encode(): value for n, value in enumerate(values)}
        for value in values:
            if value.type == "assignment_expression":
                by_name[subnodes(value)[0].text or b""] = subnodes(value)[-1]
        start = self.source.find(b'"', *template.byte_range) + 1
        end = self.source.rfind(b'"', *template.byte_range)
        pieces, positions = [], count()
        for found in _PLACEHOLDER.finditer(self.source, start, end) if start else ():
            pieces.append(self.text(_unescaped(self.source[start : found.start()])))
            start, name = found.end(), found[1]
            if name is None:
                pieces.append(self.text(found[0][:1].decode()))
            else:
                argument = by_name.get(name or str(next(positions)).encode()) or self._captured(template, found)
                pieces.append(UNKNOWN if found[2] else self.read(argument))  # A format may pad or quote the value.
        return self.interpolation([*pieces, self.text(_unescaped(self.source[start:end]))])

    def _captured(self, template: Node, placeholder: re.Match[bytes]) -> Node | None:
        """Parse the `id` of `"/users/{id}"` where it stands, so that it finds the variable that is in scope there."""
        start, end = placeholder.span(1)
        if start == end:
            return None
        root = self._parse(Range(template.start_point, template.end_point, start, end))
        return root.named_descendant_for_byte_range(start, end)

    def read_struct_expression(self, node: Node) -> int:
        fields: list[int] = []
        for field in subnodes(child(node, "body")):
            value = self.read(child(field, -1))
            if field.type == "base_field_initializer":
                fields.insert(0, self.spread(value, of_fields=True))
            elif name := child(field, "field") or child(field, -1):
                fields.append(self.keyword(f".{text_of(name)}", value))
        return self.record(fields, self.adapter.lower(node))

    def read_binary_expression(self, node: Node) -> int:
        if text_of(child(node, "operator") or node) != "+":
            return self.unknown(node)
        return self.combine(TermOp.ADD, (self.read(child(node, "left")), self.read(child(node, "right"))))

    def read_unary_expression(self, node: Node) -> int:
        return self.read(child(node, 0)) if self.source.startswith(b"*", node.start_byte) else self.unknown(node)

    def read_index_expression(self, node: Node) -> int:
        subject, index = child(node, 0), child(node, 1)
        if index is None or index.type == "range_expression":
            return self.read(subject) if index is not None and index.text == b".." else self.unknown(node)
        return self.combine(TermOp.INDEX, (self.read(subject), self.read(index)))

    def _within(self, node: Node, inner: Node | None) -> int:
        return self.term_in(self.adapter.scopes_by_node.get(node.id, self.adapter.scope), inner)

    def read_block(self, node: Node) -> int:
        return self._within(node, tail_of(node))

    def read_if_expression(self, node: Node) -> int:
        return self.either((self._within(node, child(node, "consequence")), self.read(child(node, "alternative"))))

    def read_match_expression(self, node: Node) -> int:
        """A method that maps each variant to a string returns just one of them, and terms cannot say which."""
        arms = subnodes(child(node, "body"))
        rows = [self._within(arm, child(arm, "value")) for arm in arms]
        subject = self.table.rows[self.read(unwrap(child(node, "value"), _DEREFERENCES, -1))][0]
        has_strings = any(self.table.rows[row][0] in (TermOp.TEXT, TermOp.INTERPOLATION) for row in rows)
        is_lookup = subject == TermOp.SELF or (subject == TermOp.PARAMETER and has_strings)
        return UNKNOWN if is_lookup else self.either(rows)

    read_self = TermReader.variable
    read_integer_literal = TermReader.literal
    read_closure_expression = TermReader.function_term
    read_array_expression = read_tuple_expression = term_reader.children_as(TermOp.LIST)
    read_generic_type = read_generic_function = read_generic_type_with_turbofish = term_reader.same_as_child(0)
    read_parenthesized_expression = read_try_expression = read_await_expression = term_reader.same_as_child(0)
    read_async_block = read_unsafe_block = read_else_clause = read_type_cast_expression = term_reader.same_as_child(0)
    read_reference_expression = term_reader.same_as_child(-1)
