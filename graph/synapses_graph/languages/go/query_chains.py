"""Record the strings in chains such as `db.Where("name = ?", n).Find(&users)`, each with the chain's model.

The model may be named before or after a string, or in another statement that shares the chain's variable. Only the
syntax is read here. The framework checks that the receiver is one of its own.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.go import QUERY_PART
from synapses_graph.languages.go.strings import STRING_NODES, string_of
from synapses_graph.languages.grammar import child, nth_parent, subnodes, text_of
from synapses_graph.languages.scopes import LazyExpr, Scope

if TYPE_CHECKING:
    from synapses_graph.languages.go.adapter import GoExtractor

_FINDERS = ("Find", "First", "Last", "Take", "FirstOrCreate", "FirstOrInit", "FindInBatches")
_WRITERS = ("Create", "CreateInBatches", "Save", "Delete", "Updates", "UpdateColumns")
_SCHEMA_CHANGES = ("AddColumn", "AlterColumn", "DropColumn", "HasColumn", "RenameColumn", "AutoMigrate")
_GIVES_MODEL = frozenset({*_FINDERS, *_WRITERS, *_SCHEMA_CHANGES})  # The first argument does, unless `Model` has.
_TAKES_LIST = frozenset({"Select", "Omit", "Distinct", "Clauses", *_SCHEMA_CHANGES})
_TAKES_ONE = ("Where", "Or", "Not", "Having", "Order", "Group", "Pluck", "Update", "UpdateColumn", "Attrs", "Assign")
_NAMES_TABLES = ("Table", "Joins", "InnerJoins")
_NAMES_RELATION = ("Preload", "Association")
_METHODS = {
    name.encode(): name
    for name in (*_GIVES_MODEL, *_TAKES_LIST, *_TAKES_ONE, *_NAMES_TABLES, *_NAMES_RELATION, "Model", "Related")
}
_IS_CONTEXT = re.compile(r"(?i)\w*ctx|[\w.]*context\.\w+\(\)|[\w.]+\.Context\(\)").fullmatch
_MAX_CHAINS_SEARCHED = 30
_MAX_LINKS = 60


class _Link(Struct, eq=False):
    call: Node
    method: str
    arguments: list[Node]
    scope: Scope
    owner: int


class _Chain(Struct, eq=False):
    outermost: Node
    links: list[_Link]
    root: str = ""  # It starts from the variable of this name.
    target: str = ""  # It is assigned to the variable of this name.


class QueryChains:
    def __init__(self, adapter: "GoExtractor") -> None:
        self._adapter = adapter
        self._chains: dict[int, _Chain] = {}  # The key is the id of the outermost call.

    def add_call(self, call: Node, name: bytes) -> None:
        if (method := _METHODS.get(name)) is None:
            return
        arguments, outermost = self._adapter.arguments(call), _outermost_call(call)
        if arguments and _IS_CONTEXT(text_of(arguments[0])):
            arguments = arguments[1:]
        chain = self._chains.setdefault(outermost.id, _Chain(outermost, []))
        chain.links.append(_Link(call, method, arguments, self._adapter.scope, self._adapter.owner.ordinal))

    def record_names(self) -> None:
        chains = list(self._chains.values())
        for chain in chains:
            chain.root, chain.target = _root_variable(chain.links[-1].call), _assigned_variable(chain.outermost)
        models = [link for chain in chains if (link := _model_link(chain.links))]
        others = self._adapter.lazy_value(lambda: self._adapter.table.either(map(self._model_expr, models)))
        for position, chain in enumerate(chains):
            near = chains[max(position - _MAX_CHAINS_SEARCHED, 0) : position + _MAX_CHAINS_SEARCHED]
            links = _links_of_query(chain, [other for other in near if other.links[0].owner == chain.links[0].owner])
            tables = [string_of(next(iter(link.arguments), None)) for link in links if link.method in _NAMES_TABLES]
            has_table = any(link.method == "Table" for link in links)
            source = ("FROM " if has_table else "") + " ".join(" ".join(sorted(tables, key=_is_join)).split())
            model = _model_link(links)
            preload = None if model else self._enclosing_preload(chain)
            own = rest = partial(self._relation_expr, *preload) if preload else partial(self._model_expr, model)
            if relation := next((link for link in links if link.method == "Association" and link.arguments), None):
                rest = partial(self._relation_expr, model, string_of(relation.arguments[0]))
            guesses = None if model or preload or has_table else partial(self._adapter.bound_expr, others)
            for link in chain.links:
                self._record(link, source, own if link is relation else rest, guesses)

    def _record(self, link: _Link, source: str, model: LazyExpr, others: LazyExpr | None) -> None:
        adapter, name = self._adapter, child(link.call, "function", "field") or link.call
        subjects: list[Node | LazyExpr] = [
            child(link.call, "function", "operand") or link.call,
            model,
            *filter(None, [others]),
        ]
        if link.method == "AutoMigrate":
            parts = [(argument, "", [subjects[0], argument]) for argument in link.arguments]
        else:
            parts = [(node, text, subjects) for node in _strings(link) if (text := string_of(node))]
            parts += [(name, "", subjects)] if link.method in _GIVES_MODEL or link.method == "Update" else []
        with adapter.inside(link.scope, link.owner):
            for node, text, around in parts:
                adapter.add_written_name(node, f"{link.method}\n{source}\n{text}", QUERY_PART, *around)

    def _model_expr(self, link: _Link | None) -> int:
        return self._adapter.within(link.scope, partial(self._adapter.lower, link.arguments[0])) if link else UNKNOWN

    def _enclosing_preload(self, chain: _Chain) -> tuple[_Link | None, str] | None:
        """In `Preload("Orders", func(db) { return db.Order("id") })`, the inner chain's model is the relation's."""
        node = chain.outermost.parent
        while node is not None and node.type != "func_literal":
            node = node.parent
        call = nth_parent(node, 2)
        if call is None or text_of(child(call, "function", "field") or call) != "Preload":
            return None
        outer = self._chains.get(_outermost_call(call).id)
        return _model_link(outer.links if outer else []), string_of(child(call, "arguments", 0))

    def _relation_expr(self, model: _Link | None, path: str) -> int:
        table, row = self._adapter.table, self._model_expr(model)
        for name in path.split("."):
            row = table.member(table.first(table.call_method(row, "_element"), row), name)
        return row


def _is_join(clause: str) -> bool:
    return "join " in clause.lower()


def _outermost_call(call: Node) -> Node:
    """Follow a chain outwards, also through a helper that is given it, as in `visible(db.Where(...)).Find(...)`."""
    for _ in range(_MAX_LINKS):
        parent = call.parent
        outer = parent.parent if parent is not None else None
        if parent is None or outer is None or outer.type != "call_expression":
            break
        if parent.type == "argument_list":
            callee = child(outer, "function", "field") or outer
            is_continued = (outer.parent or outer).type == "selector_expression"
            if callee.text in _METHODS or not is_continued:  # A chain that is given to `Where` is a subquery.
                break
        call = outer
    return call


def _root_variable(call: Node) -> str:
    while (inner := child(call, "function", "operand")) is not None:
        call = inner
    return text_of(call) if call.type == "identifier" else ""


def _assigned_variable(outermost: Node) -> str:
    statement = nth_parent(outermost, 2)
    if (outermost.parent or outermost).type != "expression_list":
        return ""
    return text_of(name) if (name := child(statement, "left", 0) or child(statement, "name")) else ""


def _model_link(links: list[_Link]) -> _Link | None:
    given = [link for link in links if link.arguments and link.arguments[0].type not in STRING_NODES]
    # GORM 1 loads the relation of `Model(&owner)` with `Related`, so the strings are about what is loaded.
    if related := [link for link in given if link.method == "Related"]:
        return related[0]
    explicit = (link for link in given if link.method == "Model")
    return next(explicit, None) or next((link for link in given if link.method in _GIVES_MODEL), None)


def _links_of_query(chain: _Chain, neighbours: list[_Chain]) -> list[_Link]:
    """Return a chain's own links, those that built its variable, and if need be those that run the query later."""
    links, position, variable = list(chain.links), neighbours.index(chain), chain.root
    for earlier in reversed(neighbours[:position]):
        if variable and earlier.target == variable:
            links, variable = links + earlier.links, earlier.root
    variable = chain.target or chain.root
    is_finished = any(link.method in _GIVES_MODEL or link.method == "Model" for link in links)
    is_shared = chain.target or len(links) > len(chain.links)
    for later in neighbours[position + 1 :] if is_shared and not is_finished else ():
        if later.root == variable and _model_link(later.links):
            return links + later.links
        if later.target == variable and later.root != variable:
            break
    return links


def _strings(link: _Link) -> Iterator[Node]:
    """Yield the arguments that may name columns or relations. The others are values."""
    arguments = link.arguments
    if link.method in _TAKES_LIST and arguments and "?" not in string_of(arguments[0]):
        pending = list(arguments)
        for node in pending:
            if string_of(node):
                yield node
            elif node.type == "keyed_element":  # Of a map's entry, the key is the column.
                key, value = child(node, "key", 0), child(node, "value")
                pending += filter(None, [key if key is not None and key.type in STRING_NODES else value])
            else:
                pending += subnodes(node)
        return
    for argument in arguments[1:2] if link.method in (*_FINDERS, "Delete") else arguments[:1]:
        yield argument
        yield from _map_keys(argument)


def _map_keys(argument: Node) -> Iterator[Node]:
    if argument.type == "composite_literal":
        yield from filter(None, (child(element, "key", 0) for element in subnodes(child(argument, "body"))))
    elif argument.type == "identifier":
        function = argument
        while function.parent is not None and function.parent.parent is not None:
            function = function.parent
        name, start = re.escape(argument.text or b""), function.start_byte
        before = (function.text or b"")[: argument.start_byte - start]
        for found in re.finditer(rb'\b%s(?: :?= (map)\[string\]|\[("\w+")\] = )' % name, before):
            node = function.descendant_for_byte_range(*(start + offset for offset in found.span(found.lastindex or 0)))
            literal = nth_parent(node, 2)
            yield from _map_keys(literal) if found[1] and literal else filter(None, [node])
