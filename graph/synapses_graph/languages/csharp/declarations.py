"""Define C#'s namespaces, types and members."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.conditionals import flatten_if_branches
from synapses_graph.languages.blocks.definitions import DeclaredParameter
from synapses_graph.languages.csharp.expected import PARAMETER_SUFFIX
from synapses_graph.languages.csharp.values import bare_type_name, modifiers_of
from synapses_graph.languages.csharp.written_names import CSharpWrittenNames
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import (
    ANY_TYPE,
    CONSTRUCTOR,
    EXPLICIT_CONVERSION,
    IMPLICIT_CONVERSION,
    STATIC_PREFIX,
    Op,
    package_key,
)
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

_KIND_BY_NODE_TYPE = {"interface_declaration": SymbolKind.INTERFACE, "enum_declaration": SymbolKind.ENUM}
_CALL_IN_UNPARSED_CODE = re.compile(rb'"(?:\\.|[^"\\\n])*"|//[^\n]*|\b([A-Za-z_]\w*)\s*(?:<[\w, .]+>)?\(')
_NON_CALL_KEYWORDS = {"if", "while", "for", "foreach", "switch", "return", "using", "lock", "catch", "typeof", "nameof"}
_MAPPING_CALL = re.compile(rb"\b(Map(?:Get|Post|Put|Patch|Delete|Methods|Fallback)?)\s*$")
_NOT_IN_HANDLER_NAME = re.compile(r'^[$@]*"|"$|[,#]|::|\s')
_MAX_PATTERN_CHARS = 70


class CSharpExtractor(CSharpWrittenNames):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._original_source = self.source
        self._flattened = flatten_if_branches(self.source)
        self.source = self._flattened.source
        self._backing_fields: list[NameBinding] = []  # Each is what `field` means in the property that is its scope.
        self.enter_package("")
        self.use_shared_imports("")

    def declare(self, draft: DefinitionDraft, key: str = "") -> None:
        spans = self._flattened.rarely_compiled
        draft.declaration.is_conditionally_compiled = any(first < draft.end <= last for first, last in spans)
        super().declare(draft, key)

    def after_first_pass(self) -> None:
        for field in self._backing_fields:  # Before C# 14 the word was a name like any other.
            if not any("field" in scope.bindings for scope in _scopes_around(field.scope)):
                field.scope.bind("field", field)
        self._add_calls_in_dropped_branches()

    def _add_calls_in_dropped_branches(self) -> None:
        """Record the calls in dropped `#if` branches. Those are not parsed, so only the called names are known."""
        for start, end in self._flattened.dropped_branches:
            for call in _CALL_IN_UNPARSED_CODE.finditer(self._original_source, start, end):
                if call[1] and (name := call[1].decode()) not in _NON_CALL_KEYWORDS:
                    line = self._original_source.count(b"\n", 0, call.start()) + 1
                    self._sites.append((EdgeKind.CALLS, self.owner_at(line), line, self.table.member(UNKNOWN, name)))

    def inline_handler_name(self, function: Node) -> str:
        """A minimal API's pattern needs no leading slash, and is often a constant."""
        arguments = nth_parent(function, 2)
        if arguments is None or arguments.type != "argument_list":
            return ""
        call = _MAPPING_CALL.search(
            self.source, max(arguments.start_byte - len(b".MapFallback "), 0), arguments.start_byte
        )
        if call is None or child(arguments, -1) != function.parent:
            return ""
        pattern = text_of(subnodes(arguments)[0]) if len(subnodes(arguments)) > 1 else ""
        # Many libraries have a method named `Map`.
        if (call[1] == b"Map" and not pattern.startswith('"/')) or not (pattern or call[1] == b"MapFallback"):
            return ""
        pattern = _NOT_IN_HANDLER_NAME.sub("", pattern)[:_MAX_PATTERN_CHARS]
        return " ".join(filter(None, (call[1].decode(), pattern, "handler")))

    def on_using(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        alias, target, is_global = child(node, "name"), child(node, -1), children_of_type(node, "global")
        if alias is not None and alias != target:
            make = partial(self._global_type_expr if is_global else self.type_expr, target)
            self.bind_name(text_of(alias), make)
            self.use(EdgeKind.REFERENCES, node, make)
            if is_global:
                self.publish_shared_import(text_of(alias), make)
            return
        # A `using` directive is not affected by the other `using` directives of its scope.
        row = self.lookup_in_packages(text_of(target or node).removeprefix("global::").split("."))
        self.add_import(node, row)
        self.add_to_search_path(lambda: row)
        if is_global:
            self.publish_shared_import("", lambda: row)

    def _global_type_expr(self, target: Node | None) -> int:
        """Lower a fully qualified type. A global alias is not affected by the global usings."""
        scope = Scope(ScopeKind.FILE, None, 0, 0, END_OF_FILE)
        scope.search_path.append(self.lazy_value(lambda: self.table.add(Op.PACKAGE)))
        self._scopes.append(scope)
        return self.within(scope, partial(self.type_expr, target))

    def on_namespace(self, node: Node, _: Captures) -> None:
        self.claim_all(self.name_node(node))
        package = self.enclosing_packages()[0]
        for name in "".join(text_of(self.name_node(node)).split()).split("."):
            package = f"{package}.{name}" if package else name
            self.enter(ScopeKind.BLOCK, node if self.body(node) else node.parent or node)
            self.enter_package(package)
        self.publish_package_path(package)

    def on_class(self, node: Node, _: Captures) -> None:
        name, modifiers = self.name_node(node), modifiers_of(node)
        base_nodes = [base for bases in children_of_type(node, "base_list") for base in subnodes(bases)]
        bases = [] if node.type == "enum_declaration" else [base for base in base_nodes if base.type != "argument_list"]
        draft = owner = self.define_symbol(_KIND_BY_NODE_TYPE.get(node.type, SymbolKind.CLASS), node, name)
        if "file" in modifiers and "partial" not in modifiers:  # No other file can refer to this type.
            self.bind_name(text_of(name), partial(self.table.symbol, draft.ordinal))
        else:
            self.declare(draft)
        if "partial" in modifiers:  # One declaration represents the class, and each adds an extension to it.
            class_type = self.lazy_value(partial(self._partial_class_expr, node))
            draft.declaration.is_partial = True
            draft.declaration.type_parameters = tuple(name for name, _ in self.type_parameters(node))
            self.enter(ScopeKind.BLOCK, node, draft)
            owner = self.define_extension(text_of(name), "", partial(self.bound_expr, class_type))
        outer = self.enter(ScopeKind.BLOCK, node)
        self.open_type(owner, node, bases)
        if "static" in modifiers:  # An extension method that is called by its bare name must not get a receiver.
            self.scope.search_path[:] = [self.lazy_value(self.this_type)]
        parameters = self.define_header_constructor(primary) if (primary := self.parameters(node)) else []
        if node.type == "record_declaration":
            self._define_positional_properties(parameters, primary)
            return
        for parameter, value in parameters:
            self.bind_local(parameter, value, scope=outer)
        if "partial" in modifiers:
            self._share_primary_parameters(f"parameters of {text_of(name)}", parameters, outer)

    def _define_positional_properties(
        self, parameters: list[tuple[Node, LazyExpr]], declared: list[DeclaredParameter]
    ) -> None:
        for parameter, value in parameters:
            field = self.define_field(parameter.parent or parameter, parameter, value)
            field.declaration.is_property = True
            self.bind_name(text_of(parameter) + PARAMETER_SUFFIX, partial(self.table.symbol, field.ordinal))
        if parameters:
            deconstruct = self.define_hidden(SymbolKind.METHOD, "Deconstruct")
            values = [self.lazy_value(value, is_declared=True) for _, value in parameters]
            self.record_parameters(deconstruct, list(zip(declared, values, strict=False)))
            self.declare(deconstruct)

    def _share_primary_parameters(self, key: str, parameters: list[tuple[Node, LazyExpr]], outer: Scope) -> None:
        """A primary constructor's parameters are in scope in all parts of a partial class, unless members hide them."""
        if parameters:
            hidden = self.define_hidden(SymbolKind.CLASS, "")
            hidden.fields = {text_of(name): [self.lazy_value(value, is_declared=True)] for name, value in parameters}
            self.bind_name(key, lambda: self.table.instance(self.table.symbol(hidden.ordinal)), is_type=False)
        else:
            outer.search_path.append(self.lazy_value(lambda: self.table.member(self.this(), key)))

    def _partial_class_expr(self, node: Node) -> int:
        row, count = self.lookup(text_of(self.name_node(node)), types_only=True), len(self.type_parameters(node))
        if count:
            return self.table.add_if_known(Op.INDEX, row, *[UNKNOWN] * count)
        return self.table.type_of(self.table.instance(row))

    def on_enum_member(self, node: Node, _: Captures) -> None:
        self.define_field(node, self.name_node(node), self.this)

    def on_delegate(self, node: Node, _: Captures) -> None:
        self.define_alias(node, self.name_node(node), partial(self.function_type, node, child(node, "type")))

    def on_function(self, node: Node, _: Captures) -> None:
        kind, key, text = node.type.removesuffix("_declaration"), "", ""
        name = child(node, "name") or next(iter(children_of_type(node, "operator", "this")), node)
        modifiers = modifiers_of(node)
        if kind == "constructor" and "static" not in modifiers:
            key = CONSTRUCTOR
        elif kind in ("constructor", "destructor"):
            key = text = f"{'~' if kind == 'destructor' else 'static '}{text_of(name)}"
        elif kind == "indexer":
            key, text = self.language.index_operator, "this[]"
        elif "operator" in kind:
            text = f"operator {text_of(child(node, 'operator') or child(node, 'type') or name)}"
            key = STATIC_PREFIX + text if "static" in modifiers else ""  # It is no method of its first operand.
        if is_extension := node.id in self.extension_methods:
            self.scope = self.extension_methods[node.id][1]
        draft = self.define_function(node, name, key, text)
        draft.declaration.is_conditionally_compiled |= bool(children_of_type(node, "explicit_interface_specifier"))
        is_extension = is_extension or "this" in modifiers_of(child(node, "parameters", 0))
        # A stub's extension method gives way to the project's own.
        draft.declaration.is_prototype = ("partial" in modifiers or is_extension) and self.body(node) is None
        draft.declaration.specifiers = ("public",) if "public" in modifiers and "static" not in modifiers else ()
        if is_extension:
            draft.declaration.takes_receiver = True
            self.published[package_key(ANY_TYPE, draft.declaration.name)].append(self.table.symbol(draft.ordinal))
        elif kind == "indexer" or "operator" in kind:
            self._publish_operator(draft, node, text if "operator" in kind else key)

    def _publish_operator(self, draft: DefinitionDraft, node: Node, operator: str) -> None:
        types = [bare_type_name(child(parameter, "type")) for parameter in subnodes(child(node, "parameters"))]
        if node.type == "conversion_operator_declaration":
            operator = IMPLICIT_CONVERSION if children_of_type(node, "implicit") else EXPLICIT_CONVERSION
            types.append(bare_type_name(child(node, "type")))
        self.publish_operator(draft.ordinal, operator, dict.fromkeys(types) if "static" in modifiers_of(node) else ())

    def on_property(self, node: Node, _: Captures) -> None:
        body, value = self.body(node), partial(self.instance, child(node, "type"))
        if body is None or (body.type == "accessor_list" and not any(child(part, "body") for part in subnodes(body))):
            draft = self.define_field(node, self.name_node(node), value)
            draft.declaration.is_prototype = "partial" in modifiers_of(node)
        else:
            draft = self.define_function(node, self.name_node(node))
            draft.written_parameters = None
            self.scope.bind("value", self.lazy_value(value))
            if self.source.find(b"field", *body.byte_range) >= 0:
                self._backing_fields.append(self.lazy_value(value))
        draft.declaration.is_property = True
        draft.declaration.is_conditionally_compiled |= bool(children_of_type(node, "explicit_interface_specifier"))


def _scopes_around(scope: Scope) -> list[Scope]:
    return [scope, *(_scopes_around(scope.parent) if scope.parent else ())]
