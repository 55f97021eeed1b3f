"""Extract facts from Go. A pointer is treated as the value that it points to, and an embedded type as a base."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import ClassVar

from tree_sitter import Node, Range

from synapses_graph.languages.blocks import values
from synapses_graph.languages.blocks.definitions import BlockExtractor, DeclaredParameter, TypeParameters, plain_type
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op, embedder_key, implicit_interface_key
from synapses_graph.languages.go import RETURNED_STRING, new_syntax, strings
from synapses_graph.languages.go.handlers import handler_name
from synapses_graph.languages.go.literals import GoLiterals
from synapses_graph.languages.go.query_chains import QueryChains
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of, unwrap
from synapses_graph.languages.language import Language
from synapses_graph.languages.paths import folder_of
from synapses_graph.languages.scopes import LazyExpr, Scope, ScopeKind
from synapses_graph.model import SymbolKind

_KIND_BY_NODE_TYPE = {"struct_type": SymbolKind.CLASS, "interface_type": SymbolKind.INTERFACE}
_CONTAINER_TYPES = frozenset({"pointer_type", "slice_type", "array_type", "map_type"})
_CALL_NODES = frozenset({"call_expression", "type_conversion_expression"})
_NON_LINUX_OS = "windows|darwin|plan9|js|wasm|wasip1|\\w*bsd|dragonfly|solaris|aix|android|ios|zos|illumos|appengine"
_NON_LINUX_FILE = re.compile(rf"_(?:{_NON_LINUX_OS})(?:_\w+)?\.go$")
_BUILD_CONSTRAINT = re.compile(rb"(?m)^//(?:go:build| \+build) (.*)")
_DEFAULT_BUILD_TAGS = re.compile(rb"(?<![!\w])(?:linux|unix|amd64|gc|go1\.\d+)\b|!(?!linux|unix|amd64|gc\b|go1\.)")
_SUFFIX_OF_PATH = re.compile(r"[./]v\d+$|\.go$")
_NAME_OR_PATH_BYTE = re.compile(rb"[\w./-]")
_AROUND_A_CALLEE = frozenset({"parenthesized_expression", "parenthesized_type", "unary_expression"})
_PARAMETER_NAME_IN_FUNC_TYPE = re.compile(r"(?<=[(,])\s*\w+ +(?=[\w*\[.])")


class GoExtractor(GoLiterals):
    member_nodes: ClassVar = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    generic_nodes = frozenset({"generic_type"})
    lambda_nodes = frozenset({"func_literal"})
    array_type_name = "Slice"
    hoists_local_definitions = False

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        constraint = _BUILD_CONSTRAINT.search(self.source[:4000])
        is_excluded = constraint is not None and not _DEFAULT_BUILD_TAGS.search(constraint[1])
        self._is_conditional_file = is_excluded or bool(_NON_LINUX_FILE.search(path))
        self._receiver_scopes: dict[str, Scope] = {}
        self._imports_of_unknown_name: list[int] = []  # Their package's name differs from their path.
        self.is_outline_built = False  # The term reader runs after that, when no type can be added.
        self._struct_by_node: dict[int, DefinitionDraft] = {}  # The fields of these structs are symbols.
        self._types_or_values: set[int] = set()  # The grammar takes these names for types, but they may be values.
        self._query_chains = QueryChains(self)

    def after_first_pass(self) -> None:
        self._query_chains.record_names()

    @contextmanager
    def inside(self, scope: Scope, owner: int) -> Iterator[None]:
        """Go back to a place that the first pass has left, to record something there."""
        outer, self.scope = self.scope, scope
        self._open_drafts.append(self.draft_at(owner))
        yield
        self._open_drafts.pop()
        self.scope = outer

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        callee = call.child_by_field_name("function")
        if callee is not None and (name := callee.child_by_field_name("field")) is not None:
            method = self.source[name.start_byte : name.end_byte]
            self._query_chains.add_call(call, method)
            if record := strings.RECORDER_BY_METHOD.get(method):
                record(self, callee, self.arguments(call))

    def without_new_syntax(self, source: bytes) -> bytes:
        return new_syntax.rewrite(source)

    def on_package(self, node: Node, _: Captures) -> None:
        self.enter_package(folder_of(self.path) + ("_test" if text_of(node).endswith("_test") else ""))
        self.drafts[0].definition.doc = self.comments.doc(node)[0]

    def on_import(self, node: Node, _: Captures) -> None:
        specifier, alias = text_of(child(node, "path") or node).strip('"`'), child(node, "name")
        module = self.import_module(node, specifier)
        last = _SUFFIX_OF_PATH.sub("", specifier).rpartition("/")[2].removeprefix("go-").removesuffix("-go")
        names = [text_of(alias)] if alias else dict.fromkeys([last, specifier.rpartition("/")[2]])
        used = [name for name in names if _is_used_as_qualifier(name.encode(), self.source)]
        if alias and alias.type == "dot":
            self.add_to_search_path(lambda: module)
        elif used:
            self.bind_name(used[0], lambda: module)
        elif not alias:
            self._imports_of_unknown_name.append(module)

    def declare(self, draft: DefinitionDraft, key: str = "") -> None:
        draft.declaration.is_conditionally_compiled = self._is_conditional_file
        if draft.definition.name != "_":
            super().declare(draft, key)

    def on_type(self, node: Node, _: Captures) -> None:
        type_node = child(node, "type") or node
        kind = _KIND_BY_NODE_TYPE.get(type_node.type, SymbolKind.TYPE)
        fields = subnodes(child(type_node, 0)) if kind is SymbolKind.CLASS else []
        embedded = [base for field in fields if not child(field, "name") and (base := child(field, "type"))]
        embedded += children_of_type(type_node, "type_elem")
        draft = self.define_type(kind, node, self.name_node(node), [type_node] if kind is SymbolKind.TYPE else embedded)
        draft.declaration.is_instantiable = True
        if kind is SymbolKind.CLASS:
            self._struct_by_node[type_node.id] = draft
            for base in embedded:
                self.published[embedder_key(_bare_type_name(base))].append(self.table.symbol(draft.ordinal))
        if type_node.type == "function_type":
            self.bind_name(self.language.call_operator, partial(self.instance, type_node))
        elif kind is SymbolKind.INTERFACE:
            names = [text_of(self.name_node(method)) for method in children_of_type(type_node, "method_elem")]
            for key in [max(names, key=len)] if names else [_bare_type_name(base) for base in embedded]:
                self.published[implicit_interface_key(key)].append(self.table.symbol(draft.ordinal))

    def on_alias(self, node: Node, _: Captures) -> None:
        self.define_alias(node, self.name_node(node), partial(self.lower, child(node, "type")))

    def on_struct(self, node: Node, _: Captures) -> None:
        """The fields of a struct that is written inside a declaration are symbols too, as in `Config.Server.Port`."""
        if node.id in self._struct_by_node:
            return
        holder = node.parent
        while holder is not None and holder.type in _CONTAINER_TYPES:
            holder = holder.parent
        if holder is None:
            return
        is_field = holder.type == "field_declaration" and (nth_parent(holder, 2) or node).id in self._struct_by_node
        if is_field or holder.type == "type_spec" or (holder.type == "var_spec" and not self.is_in_function()):
            name = "" if holder.type == "type_spec" else text_of(self.name_node(holder))
            draft = self._struct_by_node[node.id] = self.define_hidden(SymbolKind.CLASS, name)
            embedded = [child(field, "type") for field in subnodes(child(node, 0)) if not child(field, "name")]
            draft.bases = [self.lazy_value(partial(self.lower, base)) for base in embedded]
            self.enter(ScopeKind.CLASS, node, draft)

    def on_field(self, node: Node, captures: Captures) -> None:
        if captures["owner"][0].id not in self._struct_by_node:
            return
        make, names = partial(self.instance, child(node, "type")), node.children_by_field_name("name")
        tag = node.child_by_field_name("tag")
        for name in names:
            draft = self.define_field(node, name, make)
            if tag is not None:
                strings.record_tag(self, draft, tag)
        if not names:
            self.bind_name(_bare_type_name(child(node, "type") or node), make)

    def on_function(self, node: Node, _: Captures) -> None:
        declaration = self.define_function(node, self.name_node(node)).declaration
        results = self._parenthesized_results(node)
        returned = [self.make_parameter(None, child(node, "result"))] if results is None else results
        declaration.parameter_types += ("-> " + ",".join(parameter.type_text for parameter in returned),)

    def on_method(self, node: Node, captures: Captures) -> None:
        receiver = child(node, "receiver", 0)
        type_text = text_of(child(receiver, "type") or node).strip("*() ")
        name, _, arguments = type_text.partition("[")
        if type_text not in self._receiver_scopes:
            extension = self.define_extension(name, name, partial(self.lookup, name, types_only=True))
            self.enter_synthetic_scope(ScopeKind.BLOCK)
            type_parameters = [(parameter, ()) for parameter in re.findall(r"\w+", arguments)]
            extension.declaration.type_parameters = self.bind_type_parameters(type_parameters)
            self._receiver_scopes[type_text] = self.enter_synthetic_scope(ScopeKind.CLASS, extension)
        self.scope = self._receiver_scopes[type_text]
        self.on_function(node, captures)
        if self.owner.definition.name == "TableName" and (table := strings.returned_string(node, self.source)):
            self.owner.declaration.literals = {RETURNED_STRING: table}
        if receiver is not None:
            self.claim_all(receiver)
            if variable := child(receiver, "name"):
                self.bind_local(variable, self.this)

    def on_variables(self, node: Node, _: Captures) -> None:
        names = _declared_names(node)
        for position, name in enumerate(names):
            make = partial(self._variable_expr, node, position, len(names))
            if self.is_in_function():
                self.bind_local(name, make, node.end_byte)
            else:
                self.define_field(node, name, make)

    def _variable_expr(self, spec: Node, position: int, count: int) -> int:
        source: Node | None = spec
        while source is not None and spec.type == "const_spec" and not child(source, "value"):
            source = source.prev_named_sibling  # A constant without a value repeats the one above, as after `iota`.
        type_node, value = child(source, "type"), child(source, "value")
        return self.instance(type_node) or self.assigned_value_expr(value, position, count)

    def on_assignment(self, node: Node, _: Captures) -> None:
        is_declaration = node.type == "short_var_declaration" or bool(children_of_type(node, ":="))
        names, right = subnodes(child(node, "left")) if is_declaration else [], child(node, "right")
        for position, name in enumerate(names):
            value_at = self._range_variable_expr if node.type == "range_clause" else self.assigned_value_expr
            self.bind_local(name, partial(value_at, right, position, len(names)), node.end_byte)

    def assigned_value_expr(self, right: Node | None, position: int, count: int) -> int:
        sources = subnodes(right) if right is not None and right.type == "expression_list" else [right]
        if len(sources) != 1 or count == 1:
            return self.lower(sources[position]) if position < len(sources) else UNKNOWN
        row = self.lower(sources[0])
        if sources[0] is not None and sources[0].type in _CALL_NODES:
            # No project type has this member, so only the results of an external call get a value from it.
            return self.table.tuple_item(row, position, self.table.member(row, "_outside"))
        return UNKNOWN if position else row  # The second value is the `ok` flag.

    def _range_variable_expr(self, right: Node | None, position: int, _count: int) -> int:
        table, subject = self.table, self.lower(right)
        yielded = table.add_if_known(Op.PARAMETER, table.add_if_known(Op.PARAMETER, subject), number=position)
        return table.first(table.call_method(subject, "_element" if position else "_key"), yielded)

    def on_type_switch_case(self, node: Node, _: Captures) -> None:
        types = [part for part in node.children_by_field_name("type") if part.is_named]
        subject = self.lazy_value(partial(self.lower, child(node.parent, "value")))
        self.enter(ScopeKind.BLOCK, node)
        if alias := child(node.parent, "alias", 0):
            self.bind_local(alias, lambda: self.instance(types[0]) if len(types) == 1 else self.bound_expr(subject))

    def on_type_or_value(self, node: Node, _: Captures) -> None:
        """`new(a.b)` and `a.b[c](d)` look the same whether `a` is a package or a variable."""
        pending = [node]
        for current in pending:
            self._types_or_values.add(current.id)
            pending += current.named_children

    def inline_handler_name(self, function: Node) -> str:
        return super().inline_handler_name(function) or handler_name(function)

    def body(self, definition: Node) -> Node | None:
        type_node = child(definition, "type") if definition.type == "type_spec" else None
        return child(type_node, 0) if type_node and type_node.type == "struct_type" else child(definition, "body")

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        return self._read_parameter_list(child(function, "parameters"))

    def _read_parameter_list(self, parameter_list: Node | None) -> list[DeclaredParameter]:
        return [
            self.make_parameter(name, child(node, "type"), is_variadic=node.type.startswith("variadic"))
            for node in subnodes(parameter_list)
            for name in _declared_names(node) or (None,)
        ]

    def spell_type(self, declared: Node) -> str:
        return plain_type(_PARAMETER_NAME_IN_FUNC_TYPE.sub("", text_of(declared))).replace("interface{}", "any")

    def declared_result(self, function: Node) -> LazyExpr | None:
        for returned in self._parenthesized_results(function) or ():
            if returned.name and returned.typed_value:
                self.bind_local(returned.name, returned.typed_value)
        return partial(self._return_value_expr, function)

    def _parenthesized_results(self, function: Node) -> list[DeclaredParameter] | None:
        result = child(function, "result")
        return self._read_parameter_list(result) if result and result.type == "parameter_list" else None

    def _return_value_expr(self, function: Node) -> int:
        if (results := self._parenthesized_results(function)) is None:
            return self.instance(child(function, "result"))
        return self.tuple_of([result.typed_value() if result.typed_value else UNKNOWN for result in results])

    def type_parameters(self, definition: Node) -> TypeParameters:
        if definition.type == "method_declaration":
            definition = self._as_function(definition)
        nodes = subnodes(child(definition, "type_parameters"))
        return [(text_of(name), subnodes(child(node, "type"))) for node in nodes for name in _declared_names(node)]

    def _as_function(self, method: Node) -> Node:
        """The grammar has no generic methods, so parse the header of one again without its receiver."""
        name, receiver, parameters = (child(method, part) for part in ("name", "receiver", "parameters"))
        if not (name and receiver and parameters and self.source.startswith(b"[", name.end_byte)):
            return method
        keyword = Range(method.start_point, receiver.start_point, method.start_byte, receiver.start_byte)
        header = Range(name.start_point, parameters.end_point, name.start_byte, parameters.end_byte)
        self._fragment_trees.append(self.grammar.parse(self.source, [keyword, header]))
        return child(self._fragment_trees[-1].root_node, 0) or method

    def callee(self, call: Node) -> int:
        row, arguments = self.lower(self.callee_node(call)), call.child_by_field_name("type_arguments")
        return row if arguments is None else self.with_type_args(row, subnodes(arguments))

    def arguments(self, call: Node) -> list[Node]:
        operand = call.child_by_field_name("operand")  # `f[T](x)` is parsed as a conversion.
        return [operand] if operand else super().arguments(call)

    def callee_node(self, call: Node) -> Node | None:
        node = call.child_by_field_name("function") or call.child_by_field_name("type")
        return unwrap(node, _AROUND_A_CALLEE, -1) if node is not None and node.type in _AROUND_A_CALLEE else node

    def receiver_and_name(self, node: Node) -> tuple[Node | None, Node | None]:
        if node.type == "selector_expression":  # This is by far the commonest, and is worth a faster way.
            return node.child_by_field_name("operand"), node.child_by_field_name("field")
        return super().receiver_and_name(node)

    def lower_call_expression(self, node: Node) -> int:
        name = self.callee_node(node)
        if name is not None and name.text in (b"new", b"make", new_syntax.NEW_OF_VALUE):
            argument = self.lower(child(node, "arguments", 0))
            is_made = name.text == b"make"
            return self.table.first(self.table.instance(argument), UNKNOWN if is_made else argument)
        return self.call(node)

    def lower_type_identifier(self, node: Node) -> int:
        return self.lookup(text_of(node), node.start_byte, types_only=node.id not in self._types_or_values)

    def lower_selector_expression(self, node: Node) -> int:
        receiver, name = self.receiver_and_name(node)
        row = self.receiver_expr(receiver, node)
        if self._imports_of_unknown_name and self.table.rows[row][0] == Op.LOOKUP:
            guess = self.table.inferred(self.table.either(self._imports_of_unknown_name))
            row = self.table.add(Op.LOOKUP, *self.table.rows[row][1:3], (self.table.rows[row][3][0], guess))
        return self.member_named(row, name)

    def lower_unary_expression(self, node: Node) -> int:
        row = self.lower(child(node, "operand"))
        return self.table.add_if_known(Op.INDEX, row) if node.children[0].type == "<-" else row

    def lower_index_expression(self, node: Node) -> int:
        return self.table.add_if_known(Op.INDEX, self.lower(child(node, "operand")), self.lower(child(node, "index")))

    def lower_function_type(self, node: Node) -> int:
        parameters = [p.typed_value() if p.typed_value else UNKNOWN for p in self.parameters(node)]
        return self.table.type_of(self.table.function(self._return_value_expr(node), *parameters))

    def lower_struct_type(self, node: Node) -> int:
        """Lower an anonymous struct, such as the element type of a table of test cases."""
        if declared := self._struct_by_node.get(node.id):
            return self.table.symbol(declared.ordinal)
        if self.is_outline_built:
            return UNKNOWN
        draft = self.define_hidden(SymbolKind.CLASS, "")
        for field in subnodes(child(node, 0)):
            make = self.lazy_value(partial(self.instance, child(field, "type")), is_declared=True)
            draft.fields |= {text_of(name): [make] for name in field.children_by_field_name("name")}
            if not child(field, "name"):
                draft.fields[_bare_type_name(child(field, "type") or field)] = [make]
                draft.bases.append(self.lazy_value(partial(self.lower, child(field, "type"))))
        return self.table.symbol(draft.ordinal)

    lower_qualified_type = lower_selector_expression
    lower_package_identifier = lower_type_identifier
    lower_generic_type = lower_type_instantiation_expression = BlockExtractor.generic
    lower_func_literal = BlockExtractor.function_value
    lower_type_conversion_expression = BlockExtractor.call
    lower_parenthesized_expression = lower_parenthesized_type = lower_pointer_type = values.same_as_child(0)
    lower_type_elem = lower_slice_expression = lower_binary_expression = values.same_as_child(0)
    lower_composite_literal = lower_type_assertion_expression = values.instance_of("type")
    lower_slice_type = lower_array_type = lower_implicit_length_array_type = values.library_type("Slice", "element")
    lower_map_type = values.library_type("Map", "key", "value")
    lower_channel_type = values.library_type("Channel", "value")


def _is_used_as_qualifier(name: bytes, source: bytes) -> bool:
    """A pattern for each name would have to be compiled, and could not skip ahead as `find` does."""
    start = source.find(name + b".")
    while start > 0 and _NAME_OR_PATH_BYTE.match(source, start - 1):
        start = source.find(name + b".", start + 1)
    return start >= 0


def _declared_names(node: Node) -> list[Node]:
    return [name for name in node.children_by_field_name("name") if name.is_named]


def _bare_type_name(node: Node) -> str:
    return text_of(node).partition("[")[0].rpartition(".")[2].strip("* ")
