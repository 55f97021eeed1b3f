"""Handle the captures that define something. Each language subclasses this for what its query cannot express.

@definition.class, .interface, .enum    @name
@definition.function                    @name, and its return type as an optional @type
@definition.variable                    @name, with an optional @type and @value. In a function it is a local.
@definition.field                       a variable that is declared in its class's header
@definition.type                        @name, and the @type that it is an alias of
@anonymous.class                        a class that is not a symbol, with an optional @name to qualify its members
@base, @mixin                           a base of the enclosing type. A mixin is searched before the earlier bases.
@type.parameter                         the name of a type parameter
@anonymous.function                     a function without a name
"""

import re
from functools import partial, partialmethod
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import DECLARING_FILE_PREFIX, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.uses import OutlinedUses, optional_capture
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import CLASS_KINDS, SymbolKind

_BODY_OPENER = re.compile(r" =$|:$")


class OutlinedExtractor(OutlinedUses):
    body_node_types: ClassVar[tuple[str, ...]] = ()  # They are used where the grammar has no `body` field.
    constructor_names: ClassVar[tuple[str, ...]] = ()
    # If so, no token opens a body, which may be missing or may begin after comments.
    uses_end_keyword: ClassVar[bool] = False

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.type_definitions: list[tuple[Node, DefinitionDraft]] = []

    def variable_key(self, name: str) -> str:
        return name

    def body(self, definition: Node) -> Node | None:
        return child(definition, "body") or next(iter(children_of_type(definition, *self.body_node_types)), None)

    def declared_result(self, function: Node) -> None:
        """Return nothing, because the query captures a function's return type as `@type`."""

    def _define_type(self, kind: SymbolKind, node: Node, captures: Captures) -> None:
        if (name := captures["name"][0]).id not in self.claimed:
            self.define_and_enter_type(kind, node, name)

    def define_and_enter_type(self, kind: SymbolKind, node: Node, name: Node, key: str = "", text: str = "") -> None:
        draft = self.define_symbol(kind, node, name, text)
        self.declare(draft, key)
        self.enter_type_body(draft, node)

    on_definition_class = partialmethod(_define_type, SymbolKind.CLASS)
    on_definition_interface = partialmethod(_define_type, SymbolKind.INTERFACE)
    on_definition_enum = partialmethod(_define_type, SymbolKind.ENUM)

    def on_anonymous_class(self, node: Node, captures: Captures) -> None:
        name = optional_capture(captures, "name")
        self.enter_type_body(self.define_hidden(SymbolKind.CLASS, text_of(name) if name else ""), node)

    def enter_type_body(self, draft: DefinitionDraft, node: Node) -> None:
        self.type_definitions.append((node, draft))
        self.receivers.setdefault(draft.ordinal, self.lazy_value(partial(self.table.symbol, draft.ordinal)))
        self.enter(ScopeKind.BLOCK, node)  # This scope holds what the type's header declares.
        if body := self.body(node):
            self.enter(ScopeKind.CLASS, body, draft)
        else:
            self.enter_synthetic_scope(ScopeKind.CLASS, draft)
        if self.has_implicit_receiver:
            self.add_to_search_path(self.this)

    def enclosing_type_draft(self, node: Node) -> DefinitionDraft:
        """Return the innermost type that contains the node, or the file if there is none."""
        start, end = node.byte_range
        inside = (d for n, d in reversed(self.type_definitions) if n.start_byte <= start and end <= n.end_byte)
        return next(inside, self.drafts[0])

    def on_base(self, node: Node, _: Captures) -> None:
        self.enclosing_type_draft(node).bases.append(self.lazy_value(partial(self.type_expr, node)))

    def on_mixin(self, node: Node, _: Captures) -> None:
        self.enclosing_type_draft(node).bases.insert(0, self.lazy_value(partial(self.type_expr, node)))

    def on_type_parameter(self, name: Node, _: Captures) -> None:
        self.claimed.add(name.id)
        if self.scope.kind in (ScopeKind.BLOCK, ScopeKind.FUNCTION):
            self.bind_name(text_of(name), lambda: UNKNOWN)
        if self.scope.kind is ScopeKind.BLOCK and self.owner.definition.kind in CLASS_KINDS:
            self.owner.declaration.type_parameters += (text_of(name),)

    def on_definition_type(self, node: Node, captures: Captures) -> None:
        self.define_alias(node, captures["name"][0], partial(self.type_expr, optional_capture(captures, "type")))
        self.enter(ScopeKind.BLOCK, node)

    def on_definition_function(self, node: Node, captures: Captures) -> None:
        if (name := captures["name"][0]).id not in self.claimed:
            key = self.language.constructors[0] if text_of(name) in self.constructor_names else f"{text_of(name)}()"
            draft = self.define_function(node, name, key)
            if result := optional_capture(captures, "type"):
                draft.values.append(self.lazy_value(partial(self.instance, result), is_declared=True))

    def on_anonymous_function(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.FUNCTION, node)

    def on_definition_variable(self, node: Node, captures: Captures) -> None:
        if self.scope.kind not in (ScopeKind.FILE, ScopeKind.CLASS) and self.scope not in self.packages:
            self.on_local(node, captures)
        elif (name := captures["name"][0]).id not in self.claimed:
            self.define_field(node, name, self.declared_or_initial_value(captures), self.variable_key(text_of(name)))

    def on_definition_field(self, node: Node, captures: Captures) -> None:
        name, self.scope = captures["name"][0], self.enclosing_type_draft(node).scope or self.scope
        self.define_field(node, name, self.declared_or_initial_value(captures), self.variable_key(text_of(name)))

    def define_symbol(self, kind: SymbolKind, node: Node, name: Node, text: str = "") -> DefinitionDraft:
        draft = super().define_symbol(kind, node, name, text)
        if self.uses_end_keyword and kind is not SymbolKind.VARIABLE:
            self.set_header_end(draft, node, child(node, "parameters") or name)
        elif kind is not SymbolKind.VARIABLE:
            draft.definition.signature = _BODY_OPENER.sub("", draft.definition.signature)
        return draft

    def declare(self, draft: DefinitionDraft, key: str = "") -> None:
        super().declare(draft, key)
        if (package := self.packages.get(self.scope)) is not None:
            self.published[package_key(package, DECLARING_FILE_PREFIX + draft.definition.name)] = [self.table.symbol(0)]

    def declaring_file_expr(self, package: int, name: str, otherwise: int = UNKNOWN) -> int:
        """Return the row of the file that declares a name in a package, as the target of an import edge."""
        return self.lookup_among([package], DECLARING_FILE_PREFIX + name, otherwise)
