"""The captures that define something. A language's adapter subclasses this for what its query cannot say.

@definition.class, .interface, .enum    @name
@definition.function                    @name, and its result as an optional @type
@definition.variable                    @name, with an optional @type and @value. In a function it is a local.
@definition.field                       a variable that is declared in its class's header
@definition.type                        @name, and the @type that it stands for
@anonymous                              a class that is no symbol, with an optional @name to qualify its members
@base, @mixin                           of the type around it. A mixin comes before the bases that it follows.
@generic                                the name of a type parameter
@function                               a function without a name
"""

import re
from functools import partial, partialmethod
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.extractor import MAX_SIGNATURE_CHARS, one_line
from synapses_graph.languages.facts import HOME, area_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.outlined.uses import OutlinedUses, captured
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import CLASS_KINDS, Kind

_BODY_OPENER = re.compile(r" =$|:$")


class OutlinedExtractor(OutlinedUses):
    body_nodes: ClassVar[tuple[str, ...]] = ()  # Where the grammar has no `body` field.
    constructor_names: ClassVar[tuple[str, ...]] = ()
    closes_with_end: ClassVar[bool] = False  # No token opens a body, which may be missing or begin after comments.

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.types: list[tuple[Node, Draft]] = []

    def function_key(self, name: str) -> str:
        return self.language.constructors[0] if name in self.constructor_names else f"{name}()"

    def variable_key(self, name: str) -> str:
        return name

    def body(self, definition: Node) -> Node | None:
        return child(definition, "body") or next(iter(children_of_type(definition, *self.body_nodes)), None)

    def declared_result(self, function: Node) -> None:
        """The query captures it."""

    # Types.

    def _define_type(self, kind: Kind, node: Node, captures: Captures) -> None:
        if (name := captures["name"][0]).id not in self.claimed:
            draft = self.define_symbol(kind, node, name)
            self.declare(draft)
            self.open_members(draft, node)

    on_definition_class = partialmethod(_define_type, Kind.CLASS)
    on_definition_interface = partialmethod(_define_type, Kind.INTERFACE)
    on_definition_enum = partialmethod(_define_type, Kind.ENUM)

    def on_anonymous(self, node: Node, captures: Captures) -> None:
        name = captured(captures, "name")
        self.open_members(self.define_hidden(Kind.CLASS, text_of(name) if name else ""), node)

    def open_members(self, draft: Draft, node: Node) -> None:
        self.types.append((node, draft))
        self.receivers.setdefault(draft.ordinal, self.deferred(partial(self.table.symbol, draft.ordinal)))
        self.enter(ScopeKind.BLOCK, node)  # For what its header declares.
        if body := self.body(node):
            self.enter(ScopeKind.CLASS, body, draft)
        else:
            self.detached_scope(ScopeKind.CLASS, draft)
        if self.has_implicit_receiver:
            self.add_place(self.this)

    def type_around(self, node: Node) -> Draft:
        """Return the file, if there is none."""
        inside = (d for n, d in reversed(self.types) if n.start_byte <= node.start_byte and node.end_byte <= n.end_byte)
        return next(inside, self.drafts[0])

    def on_base(self, node: Node, _: Captures) -> None:
        self.type_around(node).bases.append(self.deferred(partial(self.type_row, node)))

    def on_mixin(self, node: Node, _: Captures) -> None:
        self.type_around(node).bases.insert(0, self.deferred(partial(self.type_row, node)))

    def on_generic(self, name: Node, _: Captures) -> None:
        self.claimed.add(name.id)
        if self.scope.kind in (ScopeKind.BLOCK, ScopeKind.FUNCTION):
            self.bind_name(text_of(name), lambda: UNKNOWN)
        if self.scope.kind is ScopeKind.BLOCK and self.owner.definition.kind in CLASS_KINDS:
            self.owner.declaration.type_parameters += (text_of(name),)

    def on_definition_type(self, node: Node, captures: Captures) -> None:
        self.define_alias(node, captures["name"][0], partial(self.type_row, captured(captures, "type")))
        self.enter(ScopeKind.BLOCK, node)

    # Functions and variables.

    def on_definition_function(self, node: Node, captures: Captures) -> None:
        if (name := captures["name"][0]).id not in self.claimed:
            draft = self.define_function(node, name, self.function_key(text_of(name)))
            if result := captured(captures, "type"):
                draft.values.append(self.deferred(partial(self.instance, result), is_declared=True))

    def on_function(self, node: Node, _: Captures) -> None:
        self.enter(ScopeKind.FUNCTION, node)

    def on_definition_variable(self, node: Node, captures: Captures) -> None:
        if self.scope.kind not in (ScopeKind.FILE, ScopeKind.CLASS) and self.scope not in self.areas:
            self.on_local(node, captures)
        elif (name := captures["name"][0]).id not in self.claimed:
            self.define_field(node, name, self.holding(captures), self.variable_key(text_of(name)))

    def on_definition_field(self, node: Node, captures: Captures) -> None:
        name, self.scope = captures["name"][0], self.type_around(node).scope or self.scope
        self.define_field(node, name, self.holding(captures), self.variable_key(text_of(name)))

    def define_symbol(self, kind: Kind, node: Node, name: Node, text: str = "") -> Draft:
        draft = super().define_symbol(kind, node, name, text)
        if self.closes_with_end and kind is not Kind.VARIABLE:
            self.end_header(draft, node, child(node, "parameters") or child(node, "superclass") or name)
        elif kind is not Kind.VARIABLE:
            draft.definition.signature = _BODY_OPENER.sub("", draft.definition.signature)
        return draft

    def end_header(self, draft: Draft, node: Node, last: Node) -> None:
        definition, header = draft.definition, self.source[node.start_byte : last.end_byte].decode(errors="ignore")
        definition.signature = one_line(header, MAX_SIGNATURE_CHARS)
        definition.header_end = last.end_point[0] + 1
        definition.body_line = definition.header_end + 1

    # Packages and namespaces.

    def declare(self, draft: Draft, key: str = "") -> None:
        super().declare(draft, key)
        if (area := self.areas.get(self.scope)) is not None:
            self.published[area_key(area, HOME + draft.definition.name)] = [self.table.symbol(0)]

    def home_of(self, package: int, name: str, otherwise: int = UNKNOWN) -> int:
        """Return the file that declares a name of a package, for an import's edge."""
        return self.among([package], HOME + name, otherwise)
