"""Define the types, functions and variables of a block-scoped language. Its adapter locates their syntax nodes."""

import re
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.blocks.comments import LeadingComments
from synapses_graph.languages.blocks.inline_handlers import inline_handler_name
from synapses_graph.languages.blocks.values import BlockValues
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import MAX_SIGNATURE_CHARS, one_line
from synapses_graph.languages.facts import CONSTRUCTOR, Op, extension_key
from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.model import SymbolKind

_LEADING_ANNOTATIONS = re.compile(
    r"^(?:(?:@(?!interface\b)[\w.]+(?::[A-Z][\w.]*)?(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?"
    r"|\[(?:[^\[\]]|\[[^\[\]]*\])*\])\s*)+"
)
_COMMENTS = re.compile(r"/\*.*?\*/|(?<![:\"'])//[^\n]*", re.DOTALL)
_TYPE_QUALIFIERS = re.compile(r"\w+(?:\.|::)(?=\w)|\b(?:const|volatile|struct|class|enum|typename|mut|dyn)\b|'\w+|\s+")
_MAX_SIGNATURE_BYTES = 2000

BoundParameters = list[tuple["DeclaredParameter", NameBinding]]
TypeParameters = Sequence[tuple[str, Sequence[Node]]]  # Each item is a name and its bounds.


class DeclaredParameter(Struct):
    name: Node | None  # The node may be a destructuring pattern.
    typed_value: LazyExpr | None = None  # It is set if the parameter has a declared type.
    type_text: str = ""
    is_optional: bool = False
    is_variadic: bool = False


def plain_type(text: str) -> str:
    """Strip qualifiers and spaces from a type, so that two declarations of one function spell it the same way."""
    return _TYPE_QUALIFIERS.sub("", text)


class BlockExtractor(BlockValues):
    array_type_name: ClassVar[str] = "Array"
    result_field: ClassVar[str] = "type"
    block_nodes: ClassVar[frozenset[str]] = frozenset({"block"})  # A lambda returns a body of any other type.

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.comments = LeadingComments(self.source)
        self.receivers: dict[int, NameBinding] = {}  # The key is the ordinal of a class or extension.

    # An adapter overrides these methods where its grammar differs.

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        return []

    def type_parameters(self, definition: Node) -> TypeParameters:
        return []

    def body(self, definition: Node) -> Node | None:
        return definition.child_by_field_name("body")

    def declared_result(self, function: Node) -> LazyExpr | None:
        result = function.child_by_field_name(self.result_field)
        return partial(self.instance, result) if result else None

    def bind_pattern(self, pattern: Node, make: LazyExpr, start: int = -1) -> None:
        self.bind_local(pattern, make, start)

    def spell_type(self, declared: Node) -> str:
        return plain_type(text_of(declared))

    def arity(self, function: Node) -> int:
        return len(self.parameters(function))

    def on_comment(self, node: Node, _: Captures) -> None:
        self.comments.add(node, is_comment=True)

    def on_attribute(self, node: Node, _: Captures) -> None:
        self.comments.add(node, is_comment=False)

    def inline_handler_name(self, function: Node) -> str:
        return inline_handler_name(function, self.source, self.argument_list_types, self.wrapper_nodes)

    def on_lambda(self, node: Node, _: Captures) -> None:
        if name := self.inline_handler_name(node):
            handler = self.define_symbol(SymbolKind.FUNCTION, node, node, name)
            handler.declaration.name = ""  # Editing the path then leaves the outline unchanged.
            self.enter(ScopeKind.BLOCK, node, handler)
        expected = self.lazy_value(partial(self.expected_value, node))
        result = self.lazy_value(lambda: self.table.add_if_known(Op.CALL, self.bound_expr(expected)))
        self.expected_returns[self.enter(ScopeKind.FUNCTION, node)] = result
        self.bind_type_parameters(self.type_parameters(node))
        self.bind_signature(node, [], expected)

    def outermost_node(self, node: Node) -> Node:
        while node.id in self.extents:
            node = self.extents[node.id]
        return node

    def define_symbol(self, kind: SymbolKind, node: Node, name: Node, text: str = "") -> DefinitionDraft:
        extent, body = self.outermost_node(node), self.body(node)
        end = body.start_byte if body else node.end_byte
        header = self.source[node.start_byte : min(end, node.start_byte + _MAX_SIGNATURE_BYTES)].decode(errors="ignore")
        header = _LEADING_ANNOTATIONS.sub("", (_COMMENTS.sub("", header) if "/" in header else header).lstrip())
        is_record = kind is SymbolKind.CLASS and "(" in header and "{" not in header  # Its parameters are its fields.
        if body is None and not is_record and kind not in (SymbolKind.FUNCTION, SymbolKind.METHOD):
            header = header.partition("\n")[0]
        draft = self.define(kind, name, extent, header.strip().rstrip(";{").removesuffix("=>"), text)
        definition = draft.definition
        if body is not None or kind in (SymbolKind.FUNCTION, SymbolKind.METHOD):
            last_row = body.start_point[0] if body else node.end_point[0]
            definition.header_end = max(last_row + 1, definition.name_line)
            definition.body_line = definition.header_end + 1
        definition.doc, definition.doc_start_line = self.comments.doc(extent)
        if first := self.comments.first_attribute_after_doc(extent):
            definition.start_line = first.start_point[0] + 1
            self.adopt_decorator_uses(draft, first.start_byte)
        self.claimed.add(name.id)
        self.name_start_bytes[draft.ordinal] = name.start_byte
        return draft

    def set_header_end(self, draft: DefinitionDraft, node: Node, last: Node) -> None:
        """End a header at `last`, in a language where no token opens a body."""
        definition, header = draft.definition, self.source[node.start_byte : last.end_byte].decode(errors="ignore")
        definition.signature = one_line(header, MAX_SIGNATURE_CHARS)
        definition.header_end = max(last.end_point[0] + 1, definition.name_line)
        definition.body_line = definition.header_end + 1

    def define_type(self, kind: SymbolKind, node: Node, name: Node, bases: Sequence[Node] = ()) -> DefinitionDraft:
        """Define a type, and make the scope of its members the current one."""
        draft = self.define_symbol(kind, node, name)
        self.declare(draft)
        self.open_type(draft, node, bases)
        return draft

    def open_type(self, draft: DefinitionDraft, node: Node, bases: Sequence[Node] = ()) -> None:
        self.open_generic_scope(draft, node)
        draft.bases = [self.lazy_value(partial(self.type_expr, base)) for base in bases]
        self.receivers.setdefault(draft.ordinal, self.lazy_value(partial(self.own_generic_type, draft)))
        self.enter(ScopeKind.CLASS, self.body(node) or node, draft)
        if self.has_implicit_receiver:
            self.add_to_search_path(self.this)

    def own_generic_type(self, draft: DefinitionDraft) -> int:
        symbol = self.table.symbol(draft.ordinal)
        arguments = [self.lookup(name, types_only=True) for name in draft.declaration.type_parameters]
        return self.table.add_if_known(Op.INDEX, symbol, *arguments) if arguments else symbol

    def open_generic_scope(self, draft: DefinitionDraft, node: Node) -> None:
        if declared := self.type_parameters(node):
            self.enter(ScopeKind.BLOCK, node)
            draft.declaration.type_parameters = self.bind_type_parameters(declared)

    def bind_type_parameters(self, declared: TypeParameters) -> tuple[str, ...]:
        def parameter(name: str, bounds: Sequence[Node]) -> int:
            return self.table.add(Op.TYPE_PARAMETER, name, 0, tuple(filter(None, map(self.type_expr, bounds))))

        for name, bounds in declared:
            self.bind_name(name, partial(parameter, name, bounds))
        return tuple(name for name, _ in declared)

    def define_alias(self, node: Node, name: Node, make: LazyExpr) -> DefinitionDraft:
        draft = self.define_symbol(SymbolKind.TYPE, node, name)
        self.declare(draft)
        self.open_generic_scope(draft, node)
        draft.values.append(self.lazy_value(make, is_declared=True))
        return draft

    def define_extension(
        self, type_name: str, name: str, target: LazyExpr, kind: SymbolKind = SymbolKind.CLASS
    ) -> DefinitionDraft:
        """Define a group of members, qualified by `name`, outside their type. The caller opens its scope."""
        draft = self.define_hidden(kind, name)
        draft.declaration.is_extension = True
        self.receivers[draft.ordinal] = self.lazy_value(target, is_declared=True)
        draft.values.append(self.receivers[draft.ordinal])
        if type_name:
            key = extension_key(self.language.extension_owner(self.path, type_name))
            self.published[key].append(self.table.symbol(draft.ordinal))
        return draft

    def enter_synthetic_scope(self, kind: ScopeKind, draft: DefinitionDraft | None = None) -> Scope:
        """Enter a scope that has no range in the source. It holds only the definitions that the caller adds."""
        self.scope = Scope(kind, self.scope, draft.ordinal if draft else self.scope.owner, 0, END_OF_FILE)
        self._scopes.append(self.scope)
        if draft:
            draft.scope = self.scope
        return self.scope

    def define_function(self, node: Node, name: Node, key: str = "", text: str = "") -> DefinitionDraft:
        """Define a function or method, and make its scope the current one."""
        kind = SymbolKind.METHOD if self.scope.kind is ScopeKind.CLASS else SymbolKind.FUNCTION
        draft = self.define_symbol(kind, node, name, text)
        self.declare(draft, key)
        has_constructor_name = draft.declaration.name in self.language.constructors
        draft.definition.is_constructor = kind is SymbolKind.METHOD and has_constructor_name
        self.enter_function(draft, node)
        return draft

    def enter_function(self, draft: DefinitionDraft, node: Node, expected: NameBinding | None = None) -> None:
        self.enter(ScopeKind.FUNCTION, node, draft)
        draft.declaration.type_parameters = self.bind_type_parameters(self.type_parameters(node))
        self.record_parameters(draft, self.bind_signature(node, draft.values, expected))

    def record_parameters(self, draft: DefinitionDraft, parameters: BoundParameters) -> None:
        declaration = draft.declaration
        draft.parameters = [binding for _, binding in parameters]
        declaration.is_variadic = any(parameter.is_variadic for parameter, _ in parameters)
        if self.language.is_statically_typed:
            declaration.parameter_types = tuple(parameter.type_text for parameter, _ in parameters)
            declaration.required_count = sum(not (p.is_optional or p.is_variadic) for p, _ in parameters)
        if self.language.has_overloads and self.language.extensions_share_bases:
            draft.written_parameters = f"({','.join(declaration.parameter_types)})"

    def bind_signature(self, node: Node, results: list[NameBinding], expected: NameBinding | None) -> BoundParameters:
        """Bind a function's parameters in the current scope, and collect its return values in `results`."""
        self.scope.return_values, body = results, self.body(node)
        if declared := self.declared_result(node):
            results.append(self.lazy_value(declared, is_declared=True))
        elif body is not None and body.type not in self.block_nodes and node.type in self.lambda_nodes:
            results.append(self.lazy_value(partial(self.lower, body)))
        bound = []
        for position, parameter in enumerate(self.parameters(node)):
            make = parameter.typed_value or partial(self._expected_parameter, expected, position)
            binding = self.lazy_value(make, is_declared=parameter.typed_value is not None)
            if parameter.name is not None:
                self.bind_pattern(parameter.name, partial(self.bound_expr, binding))
            bound.append((parameter, binding))
        return bound

    def _expected_parameter(self, expected: NameBinding | None, position: int) -> int:
        function = self.bound_expr(expected) if expected else UNKNOWN
        return self.table.add_if_known(Op.PARAMETER, function, number=position)

    def make_parameter(
        self, name: Node | None, declared: Node | None, *, is_optional: bool = False, is_variadic: bool = False
    ) -> DeclaredParameter:
        """For a variadic parameter, `declared` is the type of each argument."""
        if declared is None:
            return DeclaredParameter(name, None, "", is_optional, is_variadic)

        def value() -> int:
            row = self.instance(declared)
            return self.table.builtin_instance(self.array_type_name, row) if is_variadic else row

        type_text = self.spell_type(declared) + ("[]" if is_variadic else "")
        return DeclaredParameter(name, value, type_text, is_optional, is_variadic)

    def function_type(self, node: Node, result: Node | None) -> int:
        parameters = [p.typed_value() if p.typed_value else UNKNOWN for p in self.parameters(node)]
        return self.table.type_of(self.table.function(self.instance(result), *parameters))

    def define_header_constructor(self, parameters: list[DeclaredParameter]) -> list[tuple[Node, LazyExpr]]:
        """Define the constructor that a class's header implies. Return each parameter's name and value."""
        bound = [(p, self.lazy_value(p.typed_value or (lambda: UNKNOWN), is_declared=True)) for p in parameters]
        constructor = self.define_hidden(SymbolKind.METHOD, CONSTRUCTOR)
        constructor.declaration.is_prototype = True  # An explicit constructor takes precedence over a prototype.
        self.record_parameters(constructor, bound)
        self.declare(constructor)
        return [(parameter.name, partial(self.bound_expr, binding)) for parameter, binding in bound if parameter.name]

    def define_field(self, node: Node, name: Node, make: LazyExpr, key: str = "") -> DefinitionDraft:
        """Define a variable that belongs to a type, module or file."""
        draft = self.define_symbol(SymbolKind.VARIABLE, node, name)
        draft.values.append(self.lazy_value(make, is_declared=True))
        self.declare(draft, key)
        return draft

    def typed_or(self, declared: Node | None, value: Node | None) -> LazyExpr:
        return lambda: self.instance(declared) or self.lower(value)

    def enclosing_type(self) -> int:
        """Return the ordinal of the class or extension around the current scope, or 0 for the file."""
        return next((scope.owner for scope in self.scopes() if scope.kind is ScopeKind.CLASS), 0)

    def this_type(self) -> int:
        owner = self.enclosing_type()
        return self.bound_expr(self.receivers[owner]) if owner in self.receivers else UNKNOWN

    def super_type(self) -> int:
        return next(map(self.bound_expr, self.draft_at(self.enclosing_type()).bases), UNKNOWN)

    def this(self, _: Node | None = None) -> int:
        return self.table.instance(self.this_type())

    def super_value(self, _: Node | None = None) -> int:
        return self.table.add_if_known(Op.SUPER, self.this_type(), self.this())

    def name_node(self, node: Node) -> Node:
        """Return the node of a definition's name. A half-typed definition may have none, so use its first token."""
        return child(node, "name") or node.child(0) or node
