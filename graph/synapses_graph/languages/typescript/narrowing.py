"""Narrow a union of object types by the property that tells them apart, as `event.type === "saved"` does.

A type with `type: "saved"` has a hidden member `type=saved`, which is an instance of that type. The member `type=`
says that it has some such tag.
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import MAX_ALTERNATIVES, UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.typescript.definitions import TypeScriptDefinitions
from synapses_graph.languages.typescript.values import unquote
from synapses_graph.model import SymbolKind

_TAG_NAMES = frozenset({"type", "kind", "name", "event", "status", "action", "tag", "_tag", "__typename"})
_NAMED_TYPES = ("type_identifier", "generic_type")
_TAG_PREFIXES = tuple(f"{name}:".encode() for name in _TAG_NAMES)


class TypeScriptNarrowing(TypeScriptDefinitions):
    def add_properties(self, draft: DefinitionDraft, node: Node) -> None:
        super().add_properties(draft, node)
        for tag in self._tags_of(node) if node.type in ("object_type", "interface_body") else ():
            make = partial(lambda: self.table.instance(self.table.symbol(draft.ordinal)))
            draft.fields[tag] = draft.fields[tag.partition("=")[0] + "="] = [self.lazy_value(make, is_declared=True)]

    def _tags_of(self, node: Node) -> list[str]:
        """Return the tags that an object type declares, or that an object literal has."""
        tags = []
        for part in node.named_children:
            if self.source.startswith(_TAG_PREFIXES, part.start_byte):
                values = _flatten(child(part, "value") or child(part, "type", 0), "union_type")
                tags += [tag for value in values if (tag := _tag(unquote(part.child(0)), value))]
        return tags

    def keys_container(self, literal: Node, expected: int) -> int:
        tags = self._tags_of(literal) if literal.type == "object" else ()
        return self.table.first(*(self.table.member(expected, tag) for tag in tags), expected) if tags else expected

    def on_tag_test(self, test: Node, captures: Captures) -> None:
        name = self.source_text(captures["name"][0])
        if name in _TAG_NAMES and (tag := _tag(name, child(test, "right"))):
            subject = captures["subject"][0]
            narrowed = partial(self._tagged, subject, [tag])
            self.narrow_type(test, subject, narrowed, is_negated=unquote(child(test, "operator")) == "!==")

    def on_tag_switch(self, body: Node, captures: Captures) -> None:
        subject, name, tags = captures["subject"][0], self.source_text(captures["name"][0]), []
        for case in children_of_type(body, "switch_case") if name in _TAG_NAMES else ():
            tags.append(_tag(name, child(case, "value")))
            if child(case, "body") is not None:  # An empty case falls through to the next.
                self.narrow_within([case.byte_range], subject, partial(self._tagged, subject, tags))
                tags = []

    def _tagged(self, subject: Node, tags: list[str]) -> int:
        return self.table.either(self.table.value_of(self.table.member(self.lower(subject), t)) for t in tags if t)

    def lower_intersection_type(self, node: Node) -> int:
        """The tagged part of `Base & { type: "saved" }` inherits the others, so that choosing it keeps them."""
        parts = _flatten(node, "intersection_type")
        rows = list(map(self.lower, parts))
        tagged = next((part for part in parts if part.id in self.drafts_by_node and self._tags_of(part)), None)
        if tagged is None and len(parts) == 2 and parts[1].id in self.drafts_by_node and self._is_omission(parts[0]):
            tagged = parts[1]  # In `Omit<A, "id"> & { id: null }`, its members hide those of `A`.
        if tagged is None:
            return self.table.either(rows)
        bases = [row for part, row in zip(parts, rows, strict=True) if part.type in _NAMED_TYPES]
        bases = [row for row in bases if self.table.rows[row][0] != Op.TYPE_PARAMETER]
        self.drafts_by_node[tagged.id].bases += [self.lazy_value(partial(int, row)) for row in bases]
        return self.table.either(row for row in rows if row not in bases)

    def _is_omission(self, node: Node) -> bool:
        """A type parameter cannot be inherited from."""
        words = re.findall(r"\w+", text_of(node))
        return words[:1] == ["Omit"] and self._type_parameter_names.isdisjoint(words)

    def lower_union_type(self, node: Node) -> int:
        """A union with too many alternatives is a class that inherits from all, so that any can be narrowed to."""
        rows = [row for row in map(self.lower, _flatten(node, "union_type")) if row != UNKNOWN]
        if len(rows) <= MAX_ALTERNATIVES:
            return self.table.either(rows)
        union = self.define_hidden(SymbolKind.CLASS, "")
        union.bases = [self.lazy_value(partial(int, row)) for row in rows]
        return self.table.inferred(self.table.symbol(union.ordinal))


def _flatten(node: Node | None, kind: str) -> list[Node]:
    parts, pending = [], [] if node is None else [node]
    while pending:
        part = pending.pop()
        if part.type in (kind, "parenthesized_type"):
            pending += reversed(subnodes(part))
        else:
            parts.append(part)
    return parts


def _tag(name: str, value: Node | None) -> str:
    """A tag's value is a string or a member of an enum."""
    if value is not None and value.type in ("member_expression", "nested_type_identifier"):
        return f"{name}=.{text_of(value).rpartition('.')[2]}"
    is_string = value is not None and (value.text or b"").startswith((b'"', b"'"))
    return f"{name}={unquote(value)}" if is_string else ""
