"""What Vue's and Svelte's components share: a file that is a class, and a template that has been translated to code."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from tree_sitter import Node

from synapses_graph.languages.components import SingleFileComponent
from synapses_graph.languages.components.translation import Attribute, Mark, MarkKind
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import FileFacts, Op, file_definition
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter
from synapses_graph.languages.tree_limits import reject_if_too_wide
from synapses_graph.languages.typescript.modules import TypeScriptExtractor
from synapses_graph.languages.typescript.vue.members import Component
from synapses_graph.languages.typescript.vue.names import EVENTS, PROPS
from synapses_graph.model import EdgeKind, SymbolKind

_TYPE_PARAMETER = re.compile(r"(?:^|,)\s*(\w+) extends ([\w.]+(?:\[\])?)")
_AROUND_A_VARIABLES_TYPE = frozenset(
    {"type_annotation", "union_type", "intersection_type", "parenthesized_type", "array_type", "generic_type"}
    | {"type_arguments", "call_expression", "as_expression"}
)


class ComponentExtractor(TypeScriptExtractor):
    def __init__(self, language: Language, path: str, text: str) -> None:
        assert isinstance(language, SingleFileComponent)
        self.translation = language.translate(text)
        self.sources = self.translation.sources()
        super().__init__(language, path, self.sources.scripts.decode())
        self.drafts[0].definition.end_line = file_definition(path, text, is_test=False).end_line
        self._template_tree = self.grammar.parse(self.sources.template)
        if self._template_tree.root_node.has_error:
            self.sources = self.translation.sources(lambda code: self.grammar.parse(code).root_node.has_error)
            self.source, self._template_tree = self.sources.scripts, self.grammar.parse(self.sources.template)
        reject_if_too_wide(self._template_tree.root_node)
        self.file_scope.end = len(self.source) + 2
        self.setup_starts.add(self.file_scope.start)
        self.component = self.define_component(path.rpartition("/")[2].partition(".")[0])
        self.component.instance.declaration.stands_for_file = True
        self._tag: NameBinding | None = None  # This is the component of the latest tag.
        self.tags: dict[Mark, NameBinding] = {}
        self._prop_values: dict[int, LazyExpr] = {}  # The key is the id of a value's statement.
        self.block_values: dict[Scope, NameBinding] = {}  # A block's pattern takes this value.
        self._pattern_blocks: dict[int, Scope] = {}  # The key is the id of a pattern's declarator.
        self._awaited: dict[Scope | None, NameBinding] = {}
        for attributes in (script.attributes for script in self.translation.scripts):
            for name, bound in _TYPE_PARAMETER.findall(attributes.get("generic") or attributes.get("generics", "")):
                self.bind_name(name, partial(self.doc_type_expr, bound))

    def extract(self, reader: type[TermReader[Any]] | None = None, calls: CallFilter | None = None) -> FileFacts:
        broken_line = self.sources.first_broken_line
        facts = super().extract(reader, calls)
        facts.problem = facts.problem or (f"syntax error near line {broken_line}" if broken_line else None)
        return facts

    def _query_matches(self, root: Node) -> Iterable[tuple[int, Captures]]:
        """The scripts have been repaired by now. Each byte is a space in one of the two texts, or the same in both."""
        is_unchanged = self.source == self.sources.scripts
        self.source = self.sources.whole if is_unchanged else bytes(map(_merged, self.source, self.sources.template))
        return [*super()._query_matches(root), *super()._query_matches(self._template_tree.root_node)]

    def script_attributes(self, node: Node) -> dict[str, str]:
        """Return the attributes of the script that a node is in."""
        count = sum(start <= node.start_byte for start in self.sources.script_starts)
        return self.translation.scripts[count - 1].attributes if count else {}

    def is_in_template(self, position: int) -> bool:
        return self.sources.template[position : position + 1].strip() != b""

    def component_at(self, node: Node) -> Component | None:
        return super().component_at(node) or self.component

    def parts_of_type(self, declared: Node | None) -> list[Node]:
        """Return the members of a union or an intersection, or else the type alone."""
        parts, pending = [], [declared] if declared else []
        for part in pending:
            if part.type in ("union_type", "intersection_type", "parenthesized_type"):
                pending += subnodes(part)
            else:
                parts.append(part)
        return parts

    def _is_part_of_declaration(self, node: Node) -> bool:
        """A template reads the fields of a type that is written in place for one of the script's variables."""
        if super()._is_part_of_declaration(node):
            return True
        parent = node.parent if self.owner.definition.kind is SymbolKind.VARIABLE else None
        while parent is not None and parent.type in _AROUND_A_VARIABLES_TYPE:
            parent = parent.parent
        name = child(parent, "name")
        return name is not None and name.start_byte == self.name_start_bytes.get(self.owner.ordinal)

    def after_first_pass(self) -> None:
        self._add_export("default", partial(self.table.symbol, self.component.instance.ordinal))
        super().after_first_pass()

    # These handle the template's marks.

    def on_label(self, node: Node, _: Captures) -> None:
        number = self.source_text(node.children[0]).removeprefix("_")
        if self.is_in_template(node.start_byte) and number.isdecimal() and int(number) < len(self.translation.marks):
            self.read_mark(self.translation.marks[int(number)], node, child(node, "body", 0))

    def read_mark(self, mark: Mark, node: Node, value: Node | None) -> None:
        if mark.kind is MarkKind.TAG:
            self._read_tag(mark, node, child(value, 0))
        elif mark.kind is MarkKind.PROP and self._tag is not None and value is not None:
            self._prop_values[value.id] = partial(self._prop_value, self._tag, mark.name)
        elif mark.kind is MarkKind.PATTERN:
            for declarator in children_of_type(child(node, "body"), "variable_declarator")[:1]:
                self._pattern_blocks[declarator.id] = self.scope
        elif mark.kind in (MarkKind.EACH, MarkKind.AWAIT):
            self._read_block_value(mark.kind, value)

    def _read_tag(self, mark: Mark, node: Node, value: Node | None) -> None:
        tag = self._tag = self.lazy_value(partial(self.lower, value) if value else partial(self.component_named, mark))
        self.tags[mark] = tag
        self.use(EdgeKind.CALLS, self.claim(value) if value else node.children[0], partial(self.bound_expr, tag))
        for attribute in mark.attributes:
            members = partial(self._members_of_tag, tag, EVENTS if attribute.is_event else PROPS)
            for name in self.spellings(attribute):
                self.use_member_at(attribute.line, name, members)

    def component_named(self, tag: Mark) -> int:
        return self.table.symbol(self.component.instance.ordinal)

    def spellings(self, attribute: Attribute) -> Iterable[str]:
        """Return the names under which a component may have declared a prop or an event."""
        return (attribute.name,)

    def _members_of_tag(self, tag: NameBinding, group: str) -> int:
        """A component is a class, an object of options, or a function of its props."""
        row = self.bound_expr(tag)
        members = self.table.member(self.mixin_instance(lambda: row), group)
        return self.table.first(members, self.table.add_if_known(Op.PARAMETER, row)) if group == PROPS else members

    def _prop_value(self, tag: NameBinding, name: str) -> int:
        props = self._members_of_tag(tag, PROPS)
        names = self.spellings(Attribute(name, 0)) if name else ()
        return self.table.first(*(self.table.member(props, spelt) for spelt in names)) if name else props

    def _find_expected(self, node: Node, depth: int) -> int:
        return self._prop_values[node.id]() if node.id in self._prop_values else super()._find_expected(node, depth)

    def _read_block_value(self, kind: MarkKind, value: Node | None) -> None:
        """The value does not see the block's own variables, as in `item in item.children`."""
        block = self.scope
        if value is None:  # `{:then x}` takes the promise of the block before it.
            self.block_values |= {block: self._awaited[block.parent]} if block.parent in self._awaited else {}
            return
        self.scope = block.parent or block
        self.enter(ScopeKind.BLOCK, value)
        take = self.awaited_expr if kind is MarkKind.AWAIT else self._item_expr
        self.block_values[block] = self.lazy_value(lambda: take(self.lower(value)))
        if kind is MarkKind.AWAIT:
            self._awaited[block.parent] = self.block_values[block]

    def _item_expr(self, items: int) -> int:
        return self.table.first(self.iterated_expr(items), self.table.add_if_known(Op.INDEX, items))

    def variable_value(self, node: Node, value: Node | None) -> LazyExpr:
        if node.id not in self._pattern_blocks or child(node, "type"):
            return super().variable_value(node, value)
        block = self._pattern_blocks[node.id]
        return lambda: self.bound_expr(self.block_values[block]) if block in self.block_values else UNKNOWN


def _merged(script: int, template: int) -> int:
    return script if template == ord(" ") else template
