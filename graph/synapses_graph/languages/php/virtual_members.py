"""Define the members that a class's docblock describes: `@property`, `@method`, `@mixin` and type aliases."""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.extractor import MAX_SIGNATURE_CHARS, one_line
from synapses_graph.languages.facts import DELEGATES, VIRTUAL_PREFIX
from synapses_graph.languages.language import Language
from synapses_graph.languages.php.declarations import PhpDeclarations
from synapses_graph.languages.php.phpdoc import MIXED, DocType, Tag, names_in, parse_type, typed_variable
from synapses_graph.languages.scopes import Scope
from synapses_graph.model import SymbolKind

_METHOD_NAME = re.compile(r"(\w+)(?:<[^()]*>)?\s*\(")
_STATIC = re.compile(r"static\s+(?!\w+\s*\()")  # Before the method's name, `static` is the result's type.
_PROPERTY_TAGS = ("property", "property-read", "property-write")
# These say what `$this` is in a trait, as `@mixin` does there.
_DELEGATE_TAGS = ("mixin", "require-extends", "require-implements")


class PhpVirtualMembers(PhpDeclarations):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._properties_of_methods: list[tuple[DefinitionDraft, Scope]] = []

    def open_class(self, draft: DefinitionDraft, node: Node) -> None:
        super().open_class(draft, node)
        docblock, position = self.docblock(node), node.start_byte
        body = self.source[position : node.end_byte] if docblock.tags else b""
        for tag in docblock.tags:
            if tag.name in _PROPERTY_TAGS:
                self._define_documented_property(node, tag, body)
            elif tag.name == "method":
                self._define_method(node, tag, body)
            elif tag.name == "type" and (alias := re.match(r"\w+", tag.text)):
                self.bind_name(f"type {alias[0]}", partial(self.doc_type, DocType(alias[0]), position))
        if mixins := [parse_type(tag.text)[0] for tag in docblock.named(*_DELEGATE_TAGS)]:
            values = partial(self.documented_or_declared, DocType("|", tuple(mixins)), None, position)
            self.bind_name(DELEGATES, values, is_type=False)

    def _define_documented_property(self, node: Node, tag: Tag, body: bytes) -> None:
        declared, key = typed_variable(tag.text)
        name = re.escape(key[1:].encode())
        if not name or re.search(rb"(?:public|protected|private|var) [^;(){}=]*\$%b\b" % name, body):
            return
        if self.is_library_stub or not re.search(rb"function %b\(" % name, body):
            self._define_member(node, tag, SymbolKind.VARIABLE, key, declared)
            return
        # The method of that name provides the value, as an ORM's relation does, so the property is no second symbol.
        draft = self.define_hidden(SymbolKind.VARIABLE, key)
        self._bind_member(draft, VIRTUAL_PREFIX + key, declared, node)
        self._properties_of_methods.append((draft, self.scope))

    def _define_method(self, node: Node, tag: Tag, body: bytes) -> None:
        text = tag.text[static.end() :] if (static := _STATIC.match(tag.text)) else tag.text
        result, rest = (MIXED, text) if _METHOD_NAME.match(text) else parse_type(text)
        name = _METHOD_NAME.match(rest)
        if name and not re.search(rb"function %b\(" % name[1].encode(), body):
            self._define_member(node, tag, SymbolKind.METHOD, name[1], result)
            self.use_type_names(names_in(result), self.docblock(node).first_line + tag.line, node.start_byte)

    def _define_member(self, node: Node, tag: Tag, kind: SymbolKind, name: str, declared: DocType) -> None:
        """Define a symbol on the tag's line. In a stub it is a plain member, since nothing is generated for one."""
        key = f"{name}()" if kind is SymbolKind.METHOD else name
        bound_as = key if self.is_library_stub else VIRTUAL_PREFIX + key
        if bound_as in self.scope.bindings:
            return
        draft = self.define(kind, node, node, "", name.removeprefix("$"))
        self._open_drafts.pop()
        definition, line = draft.definition, self.docblock(node).first_line + tag.line
        definition.start_line = definition.end_line = definition.name_line = definition.header_end = line
        definition.body_line, definition.doc_start_line, draft.declaration.name = line + 1, line, key
        definition.signature = one_line(f"@{tag.name} " + tag.text.partition("\n")[0], MAX_SIGNATURE_CHARS)
        draft.written_parameters = "()" if kind is SymbolKind.METHOD else None
        self._bind_member(draft, bound_as, declared, node)

    def _bind_member(self, draft: DefinitionDraft, bound_as: str, declared: DocType, node: Node) -> None:
        make = partial(self.documented_or_declared, declared, None, node.start_byte)
        draft.values.append(self.lazy_value(make, is_declared=True))
        self.bind_name(bound_as, partial(self.table.symbol, draft.ordinal), is_type=False)

    def after_first_pass(self) -> None:
        for draft, owner in self._properties_of_methods:
            for method in owner.bindings.get(f"{draft.declaration.name[1:]}()", [])[:1]:
                draft.declaration.stands_for = self.table.rows[self.bound_expr(method)][2]
        for draft in self.drafts:  # Assigning a documented property does not declare another of its name.
            if draft.fields and (scope := draft.scope):
                draft.fields = {k: v for k, v in draft.fields.items() if VIRTUAL_PREFIX + k not in scope.bindings}
