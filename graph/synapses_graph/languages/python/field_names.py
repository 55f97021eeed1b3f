"""Find the keywords, keys and strings inside an expression that may name fields, through lists and local variables."""

import re
from collections import defaultdict

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes
from synapses_graph.languages.python.conventions import PythonConventions
from synapses_graph.languages.python.values import last_name
from synapses_graph.languages.scopes import LazyExpr, Scope, ScopeKind

Subjects = tuple[Node | LazyExpr, ...]
_is_field_path = re.compile(rb"""[ru]?["']([-+^=@$]?[A-Za-z_][\w.]*)["']""").fullmatch
_CONTAINER_NODE_TYPES = frozenset(
    {"list", "tuple", "set", "expression_list", "parenthesized_expression", "list_splat", "dictionary_splat"}
    | {"binary_operator", "unary_operator", "boolean_operator", "dictionary"}
)
_CONDITIONS = frozenset({"Q", "When"})
_is_expression_without_fields = re.compile(r"Value|V|RawSQL|SearchQuery|OuterRef|\w*Field").fullmatch
_has_one_field = re.compile(r"Trunc\w*|Extract\w*|StringAgg|Trigram\w*|Collate|OpClass|KeyT\w*").fullmatch
_KEYWORDS_WITH_FIELDS = frozenset({"then", "default", "fields", "include", "partition_by", "order_by", "ordering"})
# These functions hand on the fields that they are given. Most are options of a SQLAlchemy query.
_is_transparent = re.compile(r"list|tuple|set|sorted|reduce|\w+load|load_only|defer|undefer|contains_eager").fullmatch
_MAX_DEPTH = 10
_MAX_ADDITIONS = 40
_MAX_NODES_SEARCHED = 400


class PythonFieldNames(PythonConventions):
    # This holds what statements such as `fields.append("name")` or `values["name"] = 1` add to each local variable.
    _additions: defaultdict[tuple[Scope, str], list[Node]]
    _followed: set[int]  # The values of variables that the current search has seen have these ids.

    def record_addition(self, variable: Node | None, added: Node | None) -> None:
        if variable is not None and added is not None and variable.type == "identifier":
            self._additions[self.scope, self.source_text(variable)].append(added)

    def add_string(self, node: Node | None, place: str, subjects: Subjects) -> None:
        if node is not None and (found := _is_field_path(self.source, node.start_byte, node.end_byte)):
            self.add_written_name(node, found[1].decode(), place, *subjects)

    def add_fields(self, node: Node, place: str, subjects: Subjects, *, takes_strings: bool = True) -> None:
        """Record the names in `node`. Without `takes_strings`, only those in an expression such as `F("name")` count.

        A name in an expression has the expression's class as one more subject.
        """
        self._followed = set()
        self._add_fields(node, place, subjects, takes_strings, 0)

    def _add_fields(self, node: Node, place: str, subjects: Subjects, takes_strings: bool, depth: int) -> None:
        inner: list[Node] = []
        if (kind := node.type) == "string":
            self.add_string(node if takes_strings else None, place, subjects)
        elif kind in _CONTAINER_NODE_TYPES:
            inner = subnodes(node)
        elif kind in ("pair", "keyword_argument"):
            inner = subnodes(node)[:1] if kind == "pair" else []
            self._add_keyword(node if takes_strings and kind != "pair" else None, place, subjects)
        elif kind == "conditional_expression":
            inner = subnodes(node)[::2]
        elif kind == "identifier":
            inner = self._local_values(node)
            self._add_constant_fields(node, place, subjects, takes_strings, depth)
        elif kind == "call":
            inner = self._add_call_fields(node, place, subjects, depth)
        for part in inner if depth < _MAX_DEPTH else ():
            self._add_fields(part, place, subjects, takes_strings, depth + 1)

    def _add_constant_fields(self, name: Node, place: str, subjects: Subjects, takes_strings: bool, depth: int) -> None:
        """Record the names in a variable of the file or the class. They are uses by that variable."""
        text = self.source_text(name)
        scope = next((s for s in (self.scope, self.file_scope) if text in s.bindings), None)
        variable = self.drafts[scope.owner].member_variables.get(text) if scope else None
        if variable is not None and variable.end <= name.start_byte and depth < _MAX_DEPTH:
            statement = variable.values[0].node
            value = child(statement, "right") if takes_strings else None
            if value is not None and value.type in _CONTAINER_NODE_TYPES and value.id not in self._followed:
                self._followed.add(value.id)
                self._open_drafts.append(variable)
                self._add_fields(value, place, subjects, takes_strings, depth + 1)
                self._open_drafts.pop()

    def _add_keyword(self, argument: Node | None, place: str, subjects: Subjects) -> None:
        if argument is not None and (name := argument.child_by_field_name("name")):
            self.add_written_name(name, self.source_text(name), place, *subjects)

    def _add_call_fields(self, call: Node, place: str, subjects: Subjects, depth: int) -> list[Node]:
        """Record the names in an expression's call. For a call that only hands names on, return the nodes with them."""
        name, callee, arguments = last_name(call), subnodes(call)[0], subnodes(call.child_by_field_name("arguments"))
        if name in ("asc", "desc"):
            return subnodes(callee)[:1]
        if name == "dict" or _is_transparent(name):
            return [argument for argument in arguments if name == "dict" or argument.type != "keyword_argument"]
        if not name[:1].isupper() or _is_expression_without_fields(name) or depth >= _MAX_DEPTH:
            return []
        subjects, is_condition = (subjects[0], callee), name in _CONDITIONS
        for position, argument in enumerate(arguments):
            takes_strings = not (position and _has_one_field(name))
            if argument.type == "keyword_argument":
                keyword = self.source_text(subnodes(argument)[0])
                self._add_keyword(argument if is_condition and keyword != "then" else None, place, subjects)
                takes_strings = keyword == "then" if is_condition else keyword in _KEYWORDS_WITH_FIELDS
                argument = subnodes(argument)[-1]
            elif is_condition:
                takes_strings = argument.type == "dictionary_splat"
            self._add_fields(argument, place, subjects, takes_strings, depth + 1)
        return []

    def _local_values(self, variable: Node) -> list[Node]:
        """Return the expressions that have been assigned or added to a local variable so far."""
        scope, name = self.scope, self.source_text(variable)
        if scope.kind is not ScopeKind.FUNCTION or name not in scope.bindings:
            return []
        reaching = scope.reaching_bindings(name, variable.start_byte, self._enclosing_block_end)
        assignments = [b.node for b in reaching if b.node is not None and b.node.type == "assignment"]
        values = [child(node, "right") for node in assignments if self.source_text(subnodes(node)[0]) == name]
        start = min((binding.start for binding in reaching), default=0)
        values += [node for node in self._additions.get((scope, name), ())[-_MAX_ADDITIONS:] if node.start_byte > start]
        unseen = [value for value in values if value is not None and value.id not in self._followed]
        self._followed.update(value.id for value in unseen)
        return unseen

    def add_outer_references(self, node: Node, place: str, subjects: Subjects) -> None:
        """Record each `OuterRef("name")` in the subqueries of an argument, where it names an outer field."""
        self._followed, pending = set(), [(node, False)]
        for _ in range(_MAX_NODES_SEARCHED):
            if not pending:
                return
            node, is_in_subquery = pending.pop()
            name = last_name(node) if node.type == "call" else ""
            if name == "OuterRef" and is_in_subquery:
                self.add_string(child(node, "arguments", 0), place, (*subjects, subnodes(node)[0]))
            elif not (is_in_subquery and name in ("Subquery", "Exists")):
                parts = self._local_values(node) if node.type == "identifier" else subnodes(node)
                parts = (
                    parts[:1] if node.type == "attribute" else parts[1:] if node.type == "keyword_argument" else parts
                )
                pending += [(part, is_in_subquery or name[:1].islower()) for part in parts]
