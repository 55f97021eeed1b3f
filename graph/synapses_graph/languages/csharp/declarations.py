"""C#'s namespaces, types and members."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.conditionals import flatten
from synapses_graph.languages.csharp.variables import CSharpVariables
from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import ANY_TYPE, CONSTRUCTOR, SHARED_IMPORTS, Op, area_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import END_OF_FILE, Lazy, Scope, ScopeKind
from synapses_graph.model import EdgeKind, Kind

_KINDS = {"interface_declaration": Kind.INTERFACE, "enum_declaration": Kind.ENUM}
_CALLED = re.compile(rb'"(?:\\.|[^"\\\n])*"|//[^\n]*|\b([A-Za-z_]\w*)\s*(?:<[\w, .]+>)?\(')
_KEYWORDS = frozenset(
    {"if", "while", "for", "foreach", "switch", "return", "using", "lock", "catch", "typeof", "nameof"}
)


class CSharpExtractor(CSharpVariables):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._written = self.source
        self._flat = flatten(self.source)
        self.enter_area("")
        self.add_place(lambda: self.table.add(Op.AREA, SHARED_IMPORTS))

    def readable(self) -> bytes:
        return self._flat.source

    def declare(self, draft: Draft, key: str = "") -> None:
        draft.declaration.is_unusual = any(first < draft.end <= last for first, last in self._flat.unusual)
        super().declare(draft, key)

    def finish(self) -> None:
        """A branch of `#if` that had to go is not parsed, so its calls are known by their names alone."""
        for start, end in self._flat.dropped:
            for call in _CALLED.finditer(self._written, start, end):
                if call[1] and (name := call[1].decode()) not in _KEYWORDS:
                    line = self._written.count(b"\n", 0, call.start()) + 1
                    self._sites.append((EdgeKind.CALLS, self.owner_at(line), line, self.table.member(UNKNOWN, name)))

    def on_using(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        alias, target, is_global = child(node, "name"), child(node, -1), children_of_type(node, "global")
        if alias is not None and alias != target:
            make = partial(self._without_usings if is_global else self.type_row, target)
            self.bind_name(text_of(alias), make)
            if is_global:
                self.share_import(text_of(alias), make)
            return
        # A `using` does not see those beside it.
        row = self.in_areas_around(text_of(target or node).removeprefix("global::").split("."))
        self.add_import(node, row)
        self.add_place(lambda: row)
        if is_global:
            self.share_import("", lambda: row)

    def _without_usings(self, target: Node | None) -> int:
        """Lower a type that is written in full. A global alias does not see the global usings."""
        scope = Scope(ScopeKind.FILE, None, 0, 0, END_OF_FILE)
        scope.places.append(self.deferred(lambda: self.table.add(Op.AREA)))
        self._scopes.append(scope)
        return self.within(scope, partial(self.type_row, target))

    def on_namespace(self, node: Node, _: Captures) -> None:
        self.claim_all(self.named(node))
        area = self.areas_around()[0]
        for name in "".join(text_of(self.named(node)).split()).split("."):
            area = f"{area}.{name}" if area else name
            self.enter(ScopeKind.BLOCK, node if self.body(node) else node.parent or node)
            self.enter_area(area)
        self.announce_area(area)

    def on_class(self, node: Node, _: Captures) -> None:
        name, modifiers = self.named(node), _modifiers(node)
        written = [base for bases in children_of_type(node, "base_list") for base in parts(bases)]
        bases = [] if node.type == "enum_declaration" else [base for base in written if base.type != "argument_list"]
        draft = holder = self.define_symbol(_KINDS.get(node.type, Kind.CLASS), node, name)
        if "file" in modifiers and "partial" not in modifiers:  # No other file can name it.
            self.bind_name(text_of(name), partial(self.table.symbol, draft.ordinal))
        else:
            self.declare(draft)
        if "partial" in modifiers:  # One of its declarations stands for the class, and each adds a part to that one.
            whole = self.deferred(partial(self._whole, node))
            draft.declaration.is_partial = True
            draft.declaration.type_parameters = tuple(name for name, _ in self.type_parameters(node))
            self.enter(ScopeKind.BLOCK, node, draft)
            holder = self.define_part(text_of(name), "", partial(self.row_of, whole))
        self.enter(ScopeKind.BLOCK, node)
        outer = self.scope
        self.open_type(holder, node, bases)
        if "static" in modifiers:  # So that an extension method, called by its name alone, gets no receiver.
            self.scope.places[:] = [self.deferred(self.this_type)]
        parameters = self.define_header_constructor(listed) if (listed := self.parameters(node)) else []
        if node.type == "record_declaration":
            for parameter, value in parameters:
                self.define_field(parameter.parent or parameter, parameter, value)
            return
        for parameter, value in parameters:
            self.bind_local(parameter, value, scope=outer)
        if "partial" in modifiers:
            self._share_parameters(f"parameters of {text_of(name)}", parameters, outer)

    def _share_parameters(self, key: str, parameters: list[tuple[Node, Lazy]], outer: Scope) -> None:
        """A primary constructor's parameters are in scope in every part of its class, after the members."""
        if parameters:
            holder = self.define_hidden(Kind.CLASS, "")
            holder.fields = {text_of(name): [self.deferred(value, is_declared=True)] for name, value in parameters}
            self.bind_name(key, lambda: self.table.instance(self.table.symbol(holder.ordinal)), is_type=False)
        else:
            outer.places.append(self.deferred(lambda: self.table.member(self.this(), key)))

    def _whole(self, node: Node) -> int:
        row, count = self.lookup(text_of(self.named(node)), types_only=True), len(self.type_parameters(node))
        return (
            self.table.apply(Op.INDEX, row, *[UNKNOWN] * count)
            if count
            else self.table.type_of(self.table.instance(row))
        )

    def on_constant(self, node: Node, _: Captures) -> None:
        self.define_field(node, self.named(node), self.this)

    def on_delegate(self, node: Node, _: Captures) -> None:
        self.define_alias(node, self.named(node), partial(self.function_type, node, child(node, "type")))

    def on_function(self, node: Node, _: Captures) -> None:
        kind, key, text = node.type.removesuffix("_declaration"), "", ""
        name = child(node, "name") or next(iter(children_of_type(node, "operator", "this")), node)
        if kind == "constructor" and "static" not in _modifiers(node):
            key = CONSTRUCTOR
        elif kind in ("constructor", "destructor"):
            key = text = f"{'~' if kind == 'destructor' else 'static '}{text_of(name)}"
        elif kind == "indexer":
            key, text = self.language.index_operator, "this[]"
        elif "operator" in kind:
            text = f"operator {text_of(child(node, 'operator') or child(node, 'type') or name)}"
        draft = self.define_function(node, name, key, text)
        draft.declaration.is_unusual |= bool(children_of_type(node, "explicit_interface_specifier"))
        if "this" in _modifiers(child(node, "parameters", 0)):
            draft.declaration.takes_receiver = True
            self.published[area_key(ANY_TYPE, draft.declaration.name)].append(self.table.symbol(draft.ordinal))

    def on_property(self, node: Node, _: Captures) -> None:
        body, value = self.body(node), partial(self.instance, child(node, "type"))
        if body is None or (body.type == "accessor_list" and not any(child(part, "body") for part in parts(body))):
            draft = self.define_field(node, self.named(node), value)
        else:
            draft = self.define_function(node, self.named(node))
            draft.declaration.is_property, draft.written_parameters = True, None
            self.scope.bind("value", self.deferred(value))
        draft.declaration.is_unusual |= bool(children_of_type(node, "explicit_interface_specifier"))

    def on_attribute_name(self, name: Node, _: Captures) -> None:
        if name.type == "identifier":
            self.claimed.add(name.id)
            names = (f"{text_of(name)}Attribute", text_of(name))
            self.use(
                EdgeKind.REFERENCES, name, lambda: self.table.either(self.lookup(n, types_only=True) for n in names)
            )

    def on_initialised(self, name: Node, _: Captures) -> None:
        self.claimed.add(name.id)
        around = name.parent and name.parent.parent
        creation = around.parent if around and around.type == "initializer_expression" else around
        self.use(EdgeKind.REFERENCES, name, lambda: self.member_named(self.lower(creation), name))

    def on_matched(self, name: Node, _: Captures) -> None:
        """In `is { Size: 1 }` the name is a member of what is matched, and not of the class around it."""
        self.claimed.add(name.id)
        pattern = name.parent and name.parent.parent and name.parent.parent.parent
        self.use(EdgeKind.REFERENCES, name, lambda: self.member_named(self.matched_by(pattern), name))


def _modifiers(node: Node | None) -> set[str]:
    return set(map(text_of, children_of_type(node, "modifier")))
