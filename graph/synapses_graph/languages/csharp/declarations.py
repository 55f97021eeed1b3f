"""C#'s namespaces, types and members."""

from functools import partial, reduce

from tree_sitter import Node

from synapses_graph.languages.blocks.conditionals import flatten
from synapses_graph.languages.csharp.values import CSharpValues
from synapses_graph.languages.drafts import Draft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import ANY_TYPE, CONSTRUCTOR, SHARED_IMPORTS, Op, area_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, parts, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import Lazy, ScopeKind
from synapses_graph.model import EdgeKind, Kind

_KINDS = {"interface_declaration": Kind.INTERFACE, "enum_declaration": Kind.ENUM}


class CSharpExtractor(CSharpValues):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._flat = flatten(self.source)
        self.enter_area("")
        self.add_place(lambda: self.table.add(Op.AREA, SHARED_IMPORTS))

    def readable(self) -> bytes:
        return self._flat.source

    def declare(self, draft: Draft, key: str = "") -> None:
        draft.declaration.is_unusual = any(first < draft.end <= last for first, last in self._flat.unusual)
        super().declare(draft, key)

    def on_using(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        alias, target = child(node, "name"), child(node, -1)
        if alias is not None and alias != target:
            self.bind_name(text_of(alias), partial(self.type_row, target))
            return
        first, *rest = "".join(text_of(target or node).split()).removeprefix("global::").split(".")
        # A `using` does not see those beside it.
        areas = tuple(self.table.add(Op.AREA, area) for area in self.areas_around())
        start = self.table.add(Op.LOOKUP, first, 1, (self.table.add(Op.PLACES, "", 0, areas),))
        row = reduce(self.table.member, rest, start)
        self.add_import(node, row)
        self.add_place(lambda: row)
        if children_of_type(node, "global"):
            shared = self.define_hidden(Kind.VARIABLE, SHARED_IMPORTS)
            shared.values.append(self.deferred(lambda: row, is_declared=True))
            self.published[SHARED_IMPORTS].append(self.table.symbol(shared.ordinal))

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
        listed = [base for bases in children_of_type(node, "base_list") for base in parts(bases)]
        bases = [] if node.type == "enum_declaration" else [base for base in listed if base.type != "argument_list"]
        draft = holder = self.define_symbol(_KINDS.get(node.type, Kind.CLASS), node, name)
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
        if parameters := self.parameters(node):
            for parameter, value in self.define_header_constructor(parameters):
                if node.type == "record_declaration":
                    self.define_field(parameter.parent or parameter, parameter, value)
                else:
                    self.bind_local(parameter, value, scope=outer)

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

    def on_variables(self, node: Node, _: Captures) -> None:
        for declarator in children_of_type(node, "variable_declarator"):
            value = declarator.children[-1] if children_of_type(declarator, "=") else None
            make = self.typed_or(child(node, "type"), value)
            if node.id in self.extents:
                self.define_field(node, self.named(declarator), make)
            else:
                self.bind_pattern(self.named(declarator), make, declarator.end_byte)

    def bind_pattern(self, pattern: Node, make: Lazy, start: int = -1) -> None:
        if not pattern.named_child_count:
            self.bind_local(pattern, make, start)
        for position, name in enumerate(children_of_type(pattern, "identifier")):
            self.bind_local(name, partial(lambda n: self.item(make(), n), position), start)

    def on_loop(self, node: Node, _: Captures) -> None:
        def element() -> int:
            enumerator = self.table.call_method(self.lower(child(node, "right")), "GetEnumerator")
            return self.instance(child(node, "type")) or self.table.member(enumerator, "Current")

        self.enter(ScopeKind.BLOCK, node)
        self.bind_pattern(child(node, "left") or node, element, (self.body(node) or node).start_byte)

    def on_local(self, node: Node, _: Captures) -> None:
        if name := child(node, "name"):
            self.bind_local(name, lambda: self.instance(child(node, "type")) or self.expected(node), name.end_byte)

    def on_attribute_name(self, name: Node, _: Captures) -> None:
        if name.type == "identifier":
            self.claimed.add(name.id)
            names = (f"{text_of(name)}Attribute", text_of(name))
            self.use(
                EdgeKind.REFERENCES, name, lambda: self.table.either(self.lookup(n, types_only=True) for n in names)
            )

    def on_initialised(self, name: Node, _: Captures) -> None:
        self.claimed.add(name.id)
        creation = name.parent and name.parent.parent and name.parent.parent.parent
        self.use(EdgeKind.REFERENCES, name, lambda: self.member_named(self.lower(creation), name))


def _modifiers(node: Node | None) -> set[str]:
    return set(map(text_of, children_of_type(node, "modifier")))
