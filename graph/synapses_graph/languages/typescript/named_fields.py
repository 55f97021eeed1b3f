"""Record the strings that may name a field, a table or a column. A framework's model says whether they do."""

import re
from functools import partial
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BoundParameters
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope
from synapses_graph.languages.typescript.queries import QUERY_METHODS, TypeScriptQueries
from synapses_graph.languages.typescript.values import unquote

# Only the strings of these functions and options are recorded, since finding what a call expects takes time.
_FUNCTIONS = """
    pick omit get set has sortBy orderBy groupBy keyBy uniqBy countBy sumBy maxBy minBy map PickType OmitType
    increment decrement sum average minimum maximum min max changed previous getDataValue setDataValue
    select sort populate distinct isModified markModified
    register watch setValue getValues setError clearErrors resetField trigger setFocus
"""
_FUNCTIONS_WITH_NAMES = frozenset(_FUNCTIONS.encode().split())
_OPTIONS_WITH_NAMES = frozenset(
    b"by distinct select relations attributes exclude fields order group as association path conflictPaths".split()
)
_MAY_HAVE_OPTION = re.compile(rb"""\b(?:%s):\s*[\["']""" % b"|".join(sorted(_OPTIONS_WITH_NAMES)))
# These two rule out a file much faster, as a search can skip from colon to colon.
_OPTION_VALUE, _OPTION_NAMES = re.compile(rb""":\s*[\["']"""), tuple(_OPTIONS_WITH_NAMES)
_SPIES = frozenset({b"spyOn", b"stub", b"spy", b"replaceProperty"})
_ALIAS_METHOD = re.compile(rb"createQueryBuilder|from|addFrom|(?:left|inner)Join\w*|loadRelation\w+")
_CLAUSE_METHOD = re.compile(rb"(?:and|or|add)?(?i:where|having|select|orderBy|groupBy)|distinctOn")
_QUALIFIED_FIELD = re.compile(r"""(?<![\w.:])"?(\w+)"?\."?(\w+)""")
_FIELD_NAMES = re.compile(rb"""["'][-+]?[A-Za-z_][\w. +-]*["']""")
_ENTITY_DECORATORS = frozenset({"Entity", "ViewEntity", "Table"})
_RELATION = re.compile(rb"@(?:One|Many)To(?:One|Many)\(\s*\(?\w*\)?\s*=>\s*(\w+),\s*$")
_MAX_RELATION_BYTES = 120
_STRING_NODE_TYPES = ("string", "template_string")


class TypeScriptNamedFields(TypeScriptQueries):
    notable_callees: ClassVar[frozenset[bytes]] = _FUNCTIONS_WITH_NAMES | _SPIES | QUERY_METHODS

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._has_query_builder = b"QueryBuilder" in self.source
        colons = (found.start() for found in _OPTION_VALUE.finditer(self.source))
        self._has_options = any(self.source.endswith(_OPTION_NAMES, 0, colon) for colon in colons)
        self._has_entities = b"typeorm" in self.source or b"sequelize-typescript" in self.source
        self._aliases: dict[str, list[tuple[int, Scope, LazyExpr]]] = {}  # Each has its symbol, scope and entity.
        self._tables: dict[int, str] = {}  # The key is the ordinal of an entity.

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        callee = call.child_by_field_name("function")
        if callee is None:
            return
        name = self.source[max(callee.start_byte, callee.end_byte - 30) : callee.end_byte].rpartition(b".")[2]
        if name in self.notable_callees or self._has_query_builder:
            self.read_named_call(call, callee, name)

    def read_named_call(self, call: Node, callee: Node, name: bytes) -> None:
        """`name` is the last name of the callee."""
        if name in QUERY_METHODS:
            self.use_client(callee)
        if self._has_query_builder and (_ALIAS_METHOD.fullmatch(name) or _CLAUSE_METHOD.fullmatch(name)):
            self._read_builder_call(call, name)
        elif name in _FUNCTIONS_WITH_NAMES:
            for position, argument in enumerate(self.arguments(call)[:2]):
                if position or name not in (b"get", b"set", b"has"):  # Those are nearly always a table's.
                    self._add_field_names(argument)
        elif name in _SPIES and (member := child(call, "arguments", 1)) is not None and member.type == "string":
            self.use_member(member, partial(self.lower, child(call, "arguments", 0)))

    def on_object(self, node: Node, captures: Captures) -> None:
        if self._has_options and _MAY_HAVE_OPTION.search(self.source, node.start_byte, node.end_byte):
            for pair in children_of_type(node, "pair"):
                if (key := child(pair, "key")) is not None and key.text in _OPTIONS_WITH_NAMES:
                    self._add_field_names(child(pair, "value") or pair)
        super().on_object(node, captures)

    def on_jsx_element(self, tag: Node, captures: Captures) -> None:
        """In `<Controller control={form.control} name="email">`, the form's type has the field."""
        super().on_jsx_element(tag, captures)
        if self.source.find(b"control={", tag.start_byte, tag.end_byte) >= 0:
            values = {unquote(child(a, 0)): child(a, 1) for a in children_of_type(tag, "jsx_attribute")}
            name, control = values.get("name"), child(values.get("control"), 0)
            if name is not None and name.type == "string":
                self.add_written_name(name, unquote(name), "field name", partial(self._name_in_form, control))

    def _name_in_form(self, control: Node | None) -> int:
        return self.table.member(self.lower(control), "_name")

    def _add_field_names(self, node: Node) -> None:
        if node.type == "string":
            if _FIELD_NAMES.fullmatch(self.source, node.start_byte, node.end_byte):
                self.add_written_name(node, unquote(node), "field name", partial(self.expected_value, node))
        elif node.type in ("array", "as_expression"):
            for item in node.named_children:
                self._add_field_names(item)

    # TypeORM's query builders name a field through an alias, which an earlier call of the query has declared.

    def _read_builder_call(self, call: Node, method: bytes) -> None:
        arguments = self.arguments(call)
        strings = [node for node in arguments if node.type in _STRING_NODE_TYPES]
        if method == b"createQueryBuilder" and strings:
            self._add_alias(strings[-1], lambda: self.table.member(self.lower(call), "_entity"))
        elif _ALIAS_METHOD.fullmatch(method) and len(arguments) > 1:
            joined, alias = arguments[1:3] if b"AndMap" in method and len(arguments) > 2 else arguments[:2]
            path = _QUALIFIED_FIELD.fullmatch(unquote(joined)) if joined.type in _STRING_NODE_TYPES else None
            if path:
                self._add_alias(alias, partial(self._related_entity, self._entity_of(path[1]), path[2]))
            elif joined.type == "identifier":
                self._add_alias(alias, partial(self.instance, joined))
        items = [item for node in arguments if node.type == "array" for item in subnodes(node)]
        keys = [child(pair, "key") or pair for node in arguments[:1] for pair in children_of_type(node, "pair")]
        for node in (*arguments, *items, *keys):
            if node.type in (*_STRING_NODE_TYPES, "binary_expression"):
                self._use_qualified_fields(node)

    def _add_alias(self, alias: Node, entity: LazyExpr) -> None:
        self._aliases.setdefault(unquote(alias), []).append((self.owner.ordinal, self.scope, entity))

    def _entity_of(self, alias: str) -> LazyExpr:
        """A chain's last call is matched first, so an alias is looked up only when the expression is needed."""
        return partial(self._aliased_entity, alias, self.owner.ordinal)

    def _aliased_entity(self, alias: str, owner: int) -> int:
        declared = self._aliases.pop(alias, [])  # An alias may be declared in terms of itself.
        own = [entry for entry in declared if entry[0] == owner]
        row = self.table.first(*(self.within(scope, entity) for _, scope, entity in own or declared))
        self._aliases[alias] = declared
        return row if own else self.table.inferred(row)

    def _related_entity(self, entity: LazyExpr, relation: str) -> int:
        related = self.awaited_expr(self.table.member(entity(), relation))
        return self.table.first(self.loop_element_expr(related), related)

    def _use_qualified_fields(self, string: Node) -> None:
        text = re.sub(r"\$\{[^{}\n]*\}", "?", text_of(string))
        for found in _QUALIFIED_FIELD.finditer(text):
            line = string.start_point[0] + 1 + text.count("\n", 0, found.start())
            self.use_member_at(line, found[2], self._entity_of(found[1]))

    # The decorators of TypeORM and Sequelize name an entity's table and its columns.

    def on_class(self, node: Node, captures: Captures) -> None:
        super().on_class(node, captures)
        holders = (self.extents.get(node.id), node) if self._has_entities else ()
        for name, call in (found for holder in holders for found in _decorators(holder).items()):
            if name in _ENTITY_DECORATORS:
                entity = self.drafts_by_node[node.id]
                default = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", entity.definition.name)
                self._tables[entity.ordinal] = table = _option(call, "name", "tableName") or default
                self.provide("table", table, entity, call)

    def bind_signature(self, node: Node, results: list[NameBinding], expected: NameBinding | None) -> BoundParameters:
        """In `@OneToMany(() => Post, (post) => post.author)`, the second function is given the first one's entity."""
        bound = super().bind_signature(node, results, expected)
        start = max(node.start_byte - _MAX_RELATION_BYTES, 0)
        if bound and self._has_entities and (relation := _RELATION.search(self.source, start, node.start_byte)):
            bound[0][1].make_expr = lambda: self.table.instance(self.lookup(relation[1].decode()))
        return bound

    def on_field(self, node: Node, captures: Captures) -> None:
        table = self._tables.get(self.scope.owner)
        super().on_field(node, captures)
        if table and (column := _column_of(self.owner, _decorators(node))):
            self.provide("column", f"{table}.{column}", self.owner, node)


def _decorators(node: Node | None) -> dict[str, Node]:
    expressions = filter(None, (child(decorator, 0) for decorator in children_of_type(node, "decorator")))
    return {unquote(child(expression, "function") or expression): expression for expression in expressions}


def _option(call: Node, *keys: str) -> str:
    """Return the string that a decorator is given under one of these keys, or for `name` as its first argument."""
    arguments = subnodes(child(call, "arguments"))
    pairs = [pair for argument in arguments for pair in children_of_type(argument, "pair")]
    values = [child(pair, "value") for pair in pairs if unquote(child(pair, "key")) in keys]
    values += arguments[:1] if "tableName" in keys else []
    return next((unquote(value) for value in values if value is not None and value.type == "string"), "")


def _column_of(field: DefinitionDraft, decorators: dict[str, Node]) -> str:
    name = field.definition.name
    if "JoinColumn" in decorators or "ManyToOne" in decorators:
        return _option(decorators.get("JoinColumn") or decorators["ManyToOne"], "name") or f"{name}Id"
    calls = [call for decorator, call in decorators.items() if decorator.endswith(("Column", "atedAt", "DeletedAt"))]
    return (_option(calls[0], "name", "field") or name) if calls else ""
