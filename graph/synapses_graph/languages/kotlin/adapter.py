"""Extract facts from Kotlin: its packages, imports and classes. The base classes read members and expressions."""

from collections.abc import Iterable
from functools import partial, reduce

from tree_sitter import Node, Tree

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.error_recovery import count_error_bytes
from synapses_graph.languages.facts import (
    COMPANION,
    CONSTRUCTOR,
    EXTENSION_PROPERTY_PREFIX,
    SINGLETON_SPECIFIER,
    Op,
)
from synapses_graph.languages.grammar import Captures, blank_out, child, children_of_type, nth_parent, subnodes
from synapses_graph.languages.kotlin.members import KotlinMembers
from synapses_graph.languages.kotlin.names import Receiver
from synapses_graph.languages.kotlin.new_syntax import disambiguated, simplified
from synapses_graph.languages.kotlin.specs import titled_test
from synapses_graph.languages.kotlin.types import TYPE_NODES, first_child, name_of, node_after
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.languages.tree_limits import NotSourceError
from synapses_graph.model import EdgeKind, SymbolKind


class KotlinExtractor(KotlinMembers):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.is_library_stub = self.is_library_stub or path.endswith(".stub.kt")
        self.packages[self.scope] = ""
        self._annotations_by_root: dict[int, bytes] = {}  # A file with syntax errors is parsed several times.
        self._detached_ids: set[int] = set()

    def parse(self, source: bytes) -> Tree:
        source, annotations = disambiguated(source)
        tree = self._parse_or_give_up(source)
        if tree.root_node.has_error and (simpler := simplified(source)) != source:
            tree = min(self._parse_or_give_up(simpler), tree, key=lambda parsed: count_error_bytes(parsed.root_node))
        self._annotations_by_root[tree.root_node.id] = annotations
        return tree

    def _parse_or_give_up(self, source: bytes) -> Tree:
        """If the parser never finishes, return one error as long as the file, so that repairs are still tried."""
        try:
            return super().parse(source)
        except NotSourceError:
            return super().parse(b")" + blank_out(source[1:-1]) + b")")

    def _query_matches(self, root: Node) -> Iterable[tuple[int, Captures]]:
        """Add the matches in the annotations that `new_syntax` took out of the file."""
        if not (annotations := self._annotations_by_root.get(root.id)):
            return super()._query_matches(root)
        groups = self.parse_fragment(annotations)
        for group in subnodes(child(groups, 0)):
            nodes = self.detached_annotations[group.end_byte - 1] = []
            while group.type == "annotated_expression" and group.named_child_count > 1:
                nodes.append(group.named_children[0])
                group = group.named_children[-1]
            self._detached_ids.update(node.id for node in nodes)
        return [*super()._query_matches(root), *super()._query_matches(groups)]

    def on_annotation(self, node: Node, captures: Captures) -> None:
        if node.id in self._detached_ids:
            self.on_attribute(node, captures)

    def on_package(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        self.packages[self.file_scope] = package = ".".join(map(name_of, subnodes(child(node, 0))))
        self.publish_package_path(package)

    def after_first_pass(self) -> None:
        self.enter_package(package := self.packages[self.file_scope])
        for row in self.visible_packages:
            self.add_to_search_path(partial(int, row))
        self.visible_packages.insert(0, self.table.add(Op.PACKAGE, package))
        if package:
            self.add_to_search_path(lambda: self.table.add(Op.PACKAGE, ""))  # Full names start at the root.

    def on_import(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        *path, name = [*map(name_of, subnodes(child(node, 0)))] or [""]
        container = reduce(self.table.member, path, self.table.add(Op.PACKAGE, ""))
        imported = self.table.member(container, name)
        if first_child(node, "*"):
            self.visible_packages.append(imported)
            self.add_import(node, imported)
            return
        alias = name_of(first_child(node, "identifier") or child(node, 0, -1) or node)
        self.imports[alias].append(imported)
        self.bind_name(alias, lambda: imported)
        functions = [self.table.member(container, key) for key in (f"{name}()", EXTENSION_PROPERTY_PREFIX + name)]
        self.add_import(node, self.table.either([imported, *functions]))
        if not name[:1].isupper():  # As for Java's static imports, a rename must change this line too.
            owner = self.table.value_of(container)
            members = [self.table.member(owner, self.table.rows[row][1]) for row in (imported, *functions)]
            self.use(EdgeKind.REFERENCES, child(node, 0) or node, partial(self.table.either, members))

    def on_call(self, node: Node, captures: Captures) -> None:
        call = self.read_call(node)
        if self.drafts[0].definition.is_test and call.node == node and (test := titled_test(call)):
            kind, title, name = test
            self.enter(ScopeKind.BLOCK, node, draft := self.define_symbol(kind, node, title, name))
            draft.scope, draft.declaration.name = None, ""  # Editing a test then leaves the outline unchanged.
        super().on_call(node, captures)

    def on_alias(self, node: Node, _: Captures) -> None:
        if name := first_child(node, "identifier"):
            draft = self.define_alias(node, name, partial(self.type_expr, node_after(node, "=")))
            self.apply_modifiers(draft, name, self.modifiers(node))

    def on_class(self, node: Node, _: Captures) -> None:
        modifiers, written = self.modifiers(node), first_child(node, "identifier")
        name = written or first_child(node, "object") or node
        is_interface = first_child(node, "interface") is not None
        kind = SymbolKind.INTERFACE if is_interface else SymbolKind.ENUM if "enum" in modifiers else SymbolKind.CLASS
        draft = self.define_symbol(kind, node, name, name_of(written) if written else "Companion")
        self.declare(draft)
        symbol = partial(self.table.symbol, draft.ordinal)
        if node.type == "companion_object":
            self.companions.add(draft.ordinal)
            self.bind_name(COMPANION, symbol)
            self.add_to_search_path(symbol)
        self.apply_modifiers(draft, name, modifiers)
        self._open_class(draft, node, is_nested=self.scope.kind is ScopeKind.CLASS and "inner" not in modifiers)
        if node.type != "class_declaration":
            draft.declaration.specifiers += (SINGLETON_SPECIFIER,)
            self.bind_name("INSTANCE", lambda: self.table.instance(symbol()), is_type=False)
        elif kind is SymbolKind.ENUM:
            draft.bases.append(self.lazy_value(lambda: self.table.add(Op.BUILTIN, "Enum")))
            self.bind_name("entries", lambda: self.table.builtin_instance("List", self.this()), is_type=False)
        if header := first_child(node, "primary_constructor"):
            self._define_primary_constructor(draft, header, is_data="data" in modifiers)
        if is_interface and first_child(node, "fun"):  # A lambda can implement this interface.
            abstract = [m for m in children_of_type(self.body(node), "function_declaration") if not self.body(m)]
            key, scope = f"{name_of(self.name_node(abstract[0])) if abstract else ''}()", self.scope
            self.bind_name("()", lambda: (scope.bindings.get(key) and self.bound_value(scope, key, 0)) or 0)

    def _open_class(self, draft: DefinitionDraft, node: Node, *, is_nested: bool) -> None:
        """The header has a scope of its own, which sees the nested classes and holds the constructor's parameters."""
        self.open_generic_scope(draft, node)
        for specifier in subnodes(first_child(node, "delegation_specifiers")):
            base = first_child(specifier, *TYPE_NODES) or first_child(child(specifier, -1), *TYPE_NODES)
            draft.bases.append(self.lazy_value(partial(self.type_expr, base)))
        self.receivers[draft.ordinal] = self.lazy_value(partial(self.own_generic_type, draft))
        symbol = partial(self.table.symbol, draft.ordinal)
        self.enter(ScopeKind.BLOCK, node, draft)
        self.add_to_search_path(symbol)
        if draft.ordinal > 0 or is_nested:
            self.add_receiver(Receiver.NESTED_TYPE if is_nested else Receiver.TYPE, self.lazy_value(symbol))
        if body := self.body(node):
            self.enter(ScopeKind.CLASS, body, draft)
        else:
            self.enter_synthetic_scope(ScopeKind.CLASS, draft)
        self.add_receiver(Receiver.INSTANCE, self.lazy_value(self.this), draft.definition.name)

    def _define_primary_constructor(self, owner: DefinitionDraft, header: Node, *, is_data: bool) -> None:
        """The constructor is not a symbol, and a call of it is a call of the class."""
        parameters = self.parameters(header)
        constructor = self.define_hidden(SymbolKind.METHOD, CONSTRUCTOR)
        constructor.declaration.stands_for = owner.ordinal
        # `new_syntax` may have blanked the modifiers.
        written = self.source[self.name_start_bytes[owner.ordinal] : header.end_byte].partition(b"constructor")
        constructor.declaration.has_internal_linkage = bool(written[1]) and b"private" in written[0]
        self.set_parameters(constructor, parameters)
        self.declare(constructor)
        if is_data:
            for parameter in parameters:
                parameter.is_optional = True
            copy = self.define_hidden(SymbolKind.METHOD, "copy()")
            copy.values.append(self.lazy_value(self.this, is_declared=True))
            self.set_parameters(copy, parameters)
            self.declare(copy)

    def on_class_parameter(self, node: Node, _: Captures) -> None:
        name, declared = first_child(node, "identifier"), first_child(node, *TYPE_NODES)
        members = self.draft_at(self.scope.owner).scope
        if name is None or members is None or members.kind is not ScopeKind.CLASS:
            return
        value = self.make_parameter(name, declared, is_variadic="vararg" in self.modifiers(node)).typed_value or int
        if not first_child(node, "val", "var"):
            self.bind_variable(name, value, node.end_byte)
            return
        self.bind_variable(name, value, node.end_byte, members.start or -1)  # In the body it means the property.
        self.scope = members
        draft = self.define_symbol(SymbolKind.VARIABLE, node, name, name_of(name))
        draft.values.append(self.lazy_value(value, is_declared=True))
        self.declare(draft)
        if "data" in self.modifiers(nth_parent(node, 3) or node):
            position = children_of_type(node.parent, "class_parameter").index(node)
            self.bind_name(f".{position}", partial(self.table.symbol, draft.ordinal), is_type=False)
        self.finish_property(draft, node, name, declared, members)

    def on_object_literal(self, node: Node, _: Captures) -> None:
        """An anonymous object is named after its first base type, as Java's anonymous classes are."""
        specifier = child(first_child(node, "delegation_specifiers"), 0)
        base = first_child(specifier, "user_type") or first_child(child(specifier, -1), "user_type")
        names = children_of_type(base, "identifier")
        self._open_class(
            self.define_hidden(SymbolKind.CLASS, name_of(names[-1]) if names else "object"), node, is_nested=False
        )

    def on_enum_entry(self, node: Node, captures: Captures) -> None:
        name, enum = first_child(node, "identifier") or node, self.this_type()
        self.define_field(node, name, lambda: self.table.instance(enum))
        if first_child(node, "value_arguments"):
            self.on_call(node, captures)
        if body := self.body(node):
            subclass = self.define_hidden(SymbolKind.CLASS, name_of(name))
            subclass.bases.append(self.lazy_value(lambda: enum))
            self.receivers[subclass.ordinal] = self.lazy_value(partial(self.table.symbol, subclass.ordinal))
            self.enter(ScopeKind.BLOCK, body)
            self.enter(ScopeKind.CLASS, body, subclass)
            self.add_receiver(Receiver.INSTANCE, self.lazy_value(self.this), name_of(name))
