"""Record what the models of Symfony and Doctrine need of declarations, and the names in forms and of templates.

A declaration's `arguments` have the classes that its attributes, its annotations or its body name:

    entity      a repository's entity              repository  an entity's repository
    one, many   a relation's target                data_class  the class that a form type or an admin edits
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Final

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import Declaration, Op, package_key
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.php.adapter import PhpExtractor
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.values import is_class_literal
from synapses_graph.languages.scopes import LazyExpr

USERS: Final = package_key("<Symfony>", "users")
_ABSTRACT, _ENTITY = "abstract", "entity"
_REPOSITORY = r"\Doctrine\ORM\EntityRepository"
_CLASS = rb"""(?:(?P<literal>[\w\\]+)::class|["'](?P<string>[\w\\]+)["'])"""
_REPOSITORY_CLASS = re.compile(rb"repositoryClass\s*[:=]\s*" + _CLASS)
_TARGET = re.compile(rb"To(?P<count>One|Many)\s*\((?:(?:[^()]|\([^()]*\))*?targetEntity\s*[:=])?\s*" + _CLASS)
_CLASSES_IN_BODY = {
    "entity": re.compile(rb"parent::__construct\(\s*\$\w+,\s*(?:[\w$> -]+ClassMetadata\()?" + _CLASS),
    "data_class": re.compile(
        rb"""(?:setDefaults?\([^;]*?["']data_class["']\s*(?:=>|,)|getEntityFqcn\(\)[^;]{0,40}return)\s*""" + _CLASS
    ),
}
_is_mapped = re.compile(rb"(?:@|#\[|,)\s*(?:[\w\\]+\\)?(?:Entity|Document)\b(?!:)").search
_is_user = re.compile(rb"\b(?:(?:PasswordAuthenticated)?UserInterface|BaseUser)\b").search
_adds_field = re.compile(rb"(?:->add|Field::new)$").search  # The second is EasyAdmin's.
_TEMPLATE_NAME = re.compile(rb"""\.twig["']""")
_OPTION = r"""(?m)^["']{}["']\s*=>\s*"""


def entity_key(repository: str) -> str:
    return package_key("<entity of>", repository)


def is_abstract(declaration: Declaration) -> bool:
    return _ABSTRACT in (declaration.literals or ())


def is_entity(declaration: Declaration) -> bool:
    return _ENTITY in (declaration.literals or ())


class SymfonyDeclarations(PhpExtractor):
    _uses_symfony = _uses_doctrine = False

    def on_import(self, node: Node, captures: Captures) -> None:
        super().on_import(node, captures)
        self._uses_symfony |= self.source.find(b"Symfony\\", *node.byte_range) >= 0
        self._uses_symfony |= self.source.find(b"EasyCorp\\", *node.byte_range) >= 0
        self._uses_doctrine |= self.source.find(b"Doctrine\\", *node.byte_range) >= 0

    def on_class(self, node: Node, captures: Captures) -> None:
        super().on_class(node, captures)
        draft, body = self.owner, node.child_by_field_name("body") or node
        header = _start_with_comment(node), body.start_byte
        if children_of_type(node, "abstract_modifier"):
            _mark(draft, _ABSTRACT)
        if self._uses_doctrine and _is_mapped(self.source, *header):
            _mark(draft, _ENTITY)
            if found := _REPOSITORY_CLASS.search(self.source, *header):
                self._name_class(draft, "repository", found)
                repository = (found["literal"] or found["string"]).rpartition(b"\\")[2].decode()
                self.published[entity_key(repository)].append(self.table.symbol(draft.ordinal))
            if _is_user(self.source, (child(node, "name") or node).end_byte, body.start_byte):
                self.published[USERS].append(self.table.symbol(draft.ordinal))
        key = "entity" if draft.definition.name.endswith("Repository") else "data_class" if self._uses_symfony else ""
        if key and (found := _CLASSES_IN_BODY[key].search(self.source, *body.byte_range)):
            self._name_class(draft, key, found)

    def on_properties(self, node: Node, captures: Captures) -> None:
        super().on_properties(node, captures)
        self._read_relation(node)
        self._add_templates(node)

    def on_promoted_property(self, node: Node, captures: Captures) -> None:
        super().on_promoted_property(node, captures)
        self._read_relation(node)

    def _read_relation(self, node: Node) -> None:
        if self._uses_doctrine and (found := _TARGET.search(self.source, _start_with_comment(node), node.end_byte)):
            self._name_class(self.owner, found["count"].decode().lower(), found)

    def _name_class(self, draft: DefinitionDraft, key: str, found: re.Match[bytes]) -> None:
        """A string has a class's full name, or that of a class in the same namespace."""
        written = (found["literal"] or found["string"]).decode().replace("\\\\", "\\")
        written = "\\" + written.lstrip("\\") if found["string"] and "\\" in written else written
        value = self.lazy_value(partial(self.class_named, written, found.start()))
        draft.arguments = (draft.arguments or {}) | {key: value}

    def declared_result(self, function: Node) -> LazyExpr | None:
        """A getter that is declared to return any collection has the type of its relation."""
        declared = function.child_by_field_name("return_type") if self._uses_doctrine else None
        if declared is not None and text_of(declared).endswith("Collection") and self.body(function):
            documented = self.docblock(function).type_of("return")
            is_doctrines = self.full_name(text_of(declared).lstrip("?"), declared.start_byte).startswith("Doctrine\\")
            if is_doctrines and not (documented and documented.arguments):
                return None
        return super().declared_result(function)

    def call(self, node: Node) -> int:
        """An entity manager often comes from the container by name, but the class still says what it returns."""
        row, name = super().call(node), node.child_by_field_name("name")
        if name is None or self.source[name.start_byte : name.end_byte] != b"getRepository":
            return row
        if not is_class_literal(entity := child(node, "arguments", 0, -1)):
            return row
        repository = self.table.add_if_known(
            Op.INDEX, self.class_named(_REPOSITORY, node.start_byte), self.lower(entity)
        )
        return self.table.first(row, self.table.inferred(self.table.instance(repository)))

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        name = call.child_by_field_name("name") if self._uses_symfony else None
        if name is None or not _adds_field(self.source, max(name.start_byte - 8, 0), name.end_byte):
            return
        first, *others = self.arguments(call) or [name]
        entries = (entry for argument in others[1:] for entry in subnodes(argument))
        options = "\n".join(text_of(entry).partition("\n")[0] for entry in entries)
        if (field := string_value(first)) and not re.search(_OPTION.format("mapped") + "false", options):
            path = re.search(_OPTION.format("property_path") + r"""["']([\w.]*)""", options)
            receiver = partial(self.class_or_value, child(call, 0))
            self.add_written_name(first, path[1] if path else field, "form field", receiver, self.this)

    def on_function(self, node: Node, captures: Captures) -> None:
        super().on_function(node, captures)
        self._add_templates(node)

    def on_constants(self, node: Node, captures: Captures) -> None:
        super().on_constants(node, captures)
        self._add_templates(node)

    def _add_templates(self, node: Node) -> None:
        for string in self.strings_matching(node, _TEMPLATE_NAME):
            before = string.prev_sibling
            name = string_value(string) if before is None or before.type != "." else None
            if name and re.fullmatch(r"[\w@][\w/.!-]*\w\.\w*\.?twig", name):
                self.add_written_name(string, name, "Twig template")

    def strings_matching(self, node: Node, pattern: re.Pattern[bytes]) -> Iterator[Node]:
        """Yield the string literals in a node in which a match begins. This is much faster than visiting them all."""
        position = node.start_byte
        while found := pattern.search(self.source, position, node.end_byte):
            part, position = node.descendant_for_byte_range(found.start(), found.start() + 1), found.end()
            if part is not None and part.type in ("string_content", "nowdoc_string") and part.parent is not None:
                position = max(position, part.parent.end_byte)
                yield part.parent


def _mark(draft: DefinitionDraft, mark: str) -> None:
    draft.declaration.literals = (draft.declaration.literals or {}) | {mark: ""}


def _start_with_comment(node: Node) -> int:
    above = node.prev_sibling
    return above.start_byte if above is not None and above.type == "comment" else node.start_byte
