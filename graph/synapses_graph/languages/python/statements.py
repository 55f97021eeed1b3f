"""Extract Python's imports, and the statements that assign a value to a name."""

import re
from collections import defaultdict
from collections.abc import Container
from functools import lru_cache, partial
from typing import ClassVar

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.python.call_names import READERS_BY_CALLEE, may_make_record
from synapses_graph.languages.python.migrations import PythonMigrations
from synapses_graph.languages.python.new_syntax import rewrite_new_syntax
from synapses_graph.languages.python.special_methods import FUNCTIONS_WITH_IMPLICIT_CALLS
from synapses_graph.languages.python.values import last_name, string_content
from synapses_graph.languages.scopes import LazyExpr, NameBinding, Scope, ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

_UNPACKING_NODE_TYPES = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_STARRED_NODE_TYPES = frozenset({"list_splat_pattern", "list_splat"})
_JUMP_NODE_TYPES = frozenset({"return_statement", "raise_statement", "continue_statement", "break_statement"})
_SCOPES_WITH_MEMBERS = (ScopeKind.FILE, ScopeKind.CLASS)
# Looking up a member of an enum is slow before Python 3.12, and these are needed for every call and assignment.
_CALLS, _CLASS, _FUNCTION = EdgeKind.CALLS, ScopeKind.CLASS, ScopeKind.FUNCTION
_MAX_UNPACKING_DEPTH = 8
# A pattern that starts with plain text is searched for much faster than one with alternatives.
_FINDERS_OF_MODEL_IMPORTS = (
    re.compile(r"from (?!django)[\w.]*(?:model|\bdb\b|database|\borm\b|entit)").search,
    re.compile(r"import .*\bmodels\b").search,
)
_find_keyword = re.compile(rb"[={]|\*\*").search


class PythonExtractor(PythonMigrations):
    handing_callees: ClassVar[Container[bytes]]  # Each call of one of these names is given to `record_handing`.

    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.class_by_receiver = {}
        self.return_types = {}
        self.senders = {}
        self.declared_attributes = set()
        self._nonlocal_names: set[tuple[Scope, str]] = set()
        self._written_subscripts = set()
        self._namesakes = {}
        self.imports_models = "model" in path or any(find(text) for find in _FINDERS_OF_MODEL_IMPORTS)
        self._has_setters = ".setter" in text or ".deleter" in text
        self._additions = defaultdict(list)
        self._mentions_outer_references = "OuterRef" in text

    def record_handing(self, call: Node, callee: Node, name: str) -> None:
        raise NotImplementedError

    def record_assigned_paths(self, assignment: Node, target: Node, value: Node) -> None:
        raise NotImplementedError

    def without_new_syntax(self, source: bytes) -> bytes:
        return rewrite_new_syntax(source)

    def on_import(self, node: Node, _: Captures) -> None:
        for imported in node.children_by_field_name("name"):
            specifier, alias = _name_and_alias(imported)
            self.import_module(imported, specifier)
            self.record_import(specifier)
            top = specifier.partition(".")[0]
            self.bind(alias or top, node, partial(self.table.add, Op.MODULE, specifier if alias else top))

    def on_import_from(self, node: Node, _: Captures) -> None:
        if (source := node.child_by_field_name("module_name")) is None:
            return
        module = self.table.add(Op.MODULE, specifier := "".join(text_of(source).split()))
        self.record_import(specifier)
        if b"*" in (node.text or b"") and children_of_type(node, "wildcard_import"):
            self.drafts[0].wildcards.append(self.lazy_value(lambda: module))
            self.add_import(node, module)
        for imported in node.children_by_field_name("name"):
            name, alias = _name_and_alias(imported)
            self.add_import(node, self.table.member(module, name))
            self.bind(alias or name, node, partial(self.table.member, module, name))

    def on_outer_names(self, node: Node, _: Captures) -> None:
        if self.scope.kind is not ScopeKind.FILE:
            self._nonlocal_names.update((self.scope, text_of(name)) for name in subnodes(node))
            self.reassigned_names.update(map(text_of, subnodes(node)))

    def on_assignment(self, node: Node, _: Captures) -> None:
        field = node.child_by_field_name
        target, value, declared = field("left"), field("right"), field("type")
        is_top_level = self.scope is self.file_scope
        if target is None:
            return
        if value is not None and target.type != "identifier":
            self.use_writer(target, "setter")
        # These annotations give no type, so the type is taken from the value.
        if declared is not None and text_of(declared).rpartition(".")[2] in ("TypeAlias", "Final", "ClassVar"):
            declared = None
        if declared is not None:
            self._assign(target, node, partial(self.annotated_value, declared), is_declared=True)
        elif self.scope.kind is _CLASS and self._is_enum_member(target):
            enum = self.table.symbol(self.scope.owner)
            self._assign(target, node, lambda: self.table.instance(enum), is_declared=True)
        elif is_top_level:  # It may be an alias, which OutlineBuilder decides.
            self._assign(target, node, lambda: self.lower(value))
        else:
            self._assign(target, node, lambda: self.table.inferred(self.lower(value)))
        if value is None:
            return
        if is_top_level and target.text == b"__all__":
            self.exports = _string_list_items(value)
        if declared is not None or self.scope.kind is not _FUNCTION:
            self._record_assigned_value(target, value, declared)
        self.record_assigned_paths(node, target, value)

    def _record_assigned_value(self, target: Node, value: Node, declared: Node | None) -> None:
        if declared is not None and value.type == "dictionary":
            self.record_dictionary_keys(value, declared)
        if self.scope.kind in _SCOPES_WITH_MEMBERS:
            variable = self.drafts[self.scope.owner].member_variables.get(self.source_text(target))
            if variable is not None:
                (self.record_constant if self.scope is self.file_scope else self.record_initializer)(variable, value)

    def _is_enum_member(self, target: Node) -> bool:
        is_owned_by_enum = self.drafts[self.scope.owner].definition.kind is SymbolKind.ENUM
        return is_owned_by_enum and not text_of(target).startswith("_")

    def on_assignment_augmented(self, target: Node, _: Captures) -> None:
        self.reassigned_names.add(name := text_of(target))
        self.record_addition(target, child(target.parent, "right"))
        if name == "__all__":
            added = _string_list_items(child(target.parent, "right") or target)
            self.exports = None if self.exports is None or added is None else self.exports + added

    def on_walrus(self, node: Node, _: Captures) -> None:
        """Inside a comprehension, `:=` binds the name in the enclosing scope too."""
        make = partial(self.within, self.scope, lambda: self.table.inferred(self.lower(node)))
        self._assign(subnodes(node)[0], node, make)
        while self.scope.kind is ScopeKind.BLOCK and self.scope.parent is not None:
            self.scope = self.scope.parent
            self._assign(subnodes(node)[0], node, make)

    def on_loop(self, node: Node, _: Captures) -> None:
        target, iterable = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target is not None and iterable is not None:
            # A comprehension's element comes before the clause that binds its names.
            after = iterable if node.type == "for_statement" else None
            self._assign(target, after, lambda: self.element_of(self.lower(iterable)))
            self.use_iteration(node, iterable)

    def on_binding_entered(self, node: Node, _: Captures) -> None:
        manager, alias = subnodes(node)[0], subnodes(node)[-1]

        def entered() -> int:
            row = self.lower(manager)
            return self.table.first(*(self.table.call_method(row, m) for m in ("__enter__", "__aenter__")))

        for target in subnodes(alias):
            self._assign(target, node, entered)

    def on_binding_caught(self, node: Node, _: Captures) -> None:
        caught, alias = subnodes(node)[0], subnodes(node)[-1]
        for target in subnodes(alias):
            self._assign(target, node, partial(self._instance_of_any, caught))

    def on_binding_matched(self, node: Node, _: Captures) -> None:
        pending = [node]
        while pending:
            pattern = pending.pop()
            inner = subnodes(pattern)
            if pattern.type == "as_pattern" and (tested := subnodes(inner[0])) and tested[0].type == "class_pattern":
                self._assign(inner.pop(), node, partial(self._instance_of_any, subnodes(tested[0])[0]))
            elif pattern.type == "identifier":
                self._assign(pattern, node, lambda: UNKNOWN)
            if pattern.type != "dotted_name" or len(inner) == 1:
                pending += inner[1:] if pattern.type in ("class_pattern", "keyword_pattern") else inner

    def on_return(self, value: Node, _: Captures) -> None:
        function = self.drafts[self.scope.owner]
        function.values.append(self.lazy_value(lambda: self.lower(value)))
        if function.ordinal in self.declared_attributes:
            self.record_initializer(function, value)
        elif value.type == "dictionary" and (declared := self.return_types.get(function.ordinal)):
            self.record_dictionary_keys(value, declared)

    def on_yield(self, node: Node, _: Captures) -> None:
        def generator() -> int:
            value = self.lower(child(node, 0))
            delegates = node.child_count > 1 and node.children[1].type == "from"
            return self.table.builtin_instance("Iterator", self.element_of(value) if delegates else value)

        self.drafts[self.scope.owner].values.append(self.lazy_value(generator))

    def on_reference_type(self, node: Node, _: Captures) -> None:
        if node.type != "string":
            self.use(EdgeKind.REFERENCES, node)
        elif last_name(nth_parent(node, 3)) != "Literal":
            self.use(EdgeKind.REFERENCES, node, lambda: self.annotation_expr(node))

    def on_reference_call(self, callee: Node, captures: Captures) -> None:
        self.use(_CALLS, callee)
        if self._mentions_import_function:
            self._candidate_calls.append((captures["call"][0], self.scope))
        written = self.source[callee.start_byte : callee.end_byte].rpartition(b".")[2]
        if name := _noteworthy_name(written):
            self._read_call(captures["call"][0], callee, name)
        if written in self.handing_callees:
            self.record_handing(captures["call"][0], callee, written.decode())

    def _read_call(self, call: Node, callee: Node, name: str) -> None:
        if name in FUNCTIONS_WITH_IMPLICIT_CALLS:
            self.use_first_argument(call, callee, name)
        elif name == "isinstance":
            self._narrow_by_isinstance(call)
        elif name == "register":
            self.record_registration(call)
        elif name == "get_model":
            self.record_model_lookup(call)
        elif name in READERS_BY_CALLEE or self._may_have_keywords(call, callee):
            self.record_call_names(call, callee, name)

    def _may_have_keywords(self, call: Node, callee: Node) -> bool:
        return _find_keyword(self.source, callee.end_byte, call.end_byte) is not None

    def _narrow_by_isinstance(self, test: Node) -> None:
        """Bind `x` to an instance of T wherever `isinstance(x, T)` is known to be true."""
        arguments = subnodes(test.child_by_field_name("arguments"))
        if len(arguments) == 2 and (name := text_of(arguments[0])) in self.scope.bindings:
            for start, end in _spans_where_test_holds(test):
                make = partial(self._instance_of_any, arguments[1])
                self.scope.bind(name, NameBinding(self.scope, start, make, until=end))

    def _instance_of_any(self, types: Node) -> int:
        alternatives = subnodes(types) if types.type == "tuple" else [types]
        return self.table.instance(self.table.either(map(self.lower, alternatives)))

    def _assign(
        self, target: Node, after: Node | None, make: LazyExpr, *, is_declared: bool = False, depth: int = 0
    ) -> None:
        """Bind the names in `target` from the end of the node `after`, or throughout the scope if that is None."""
        kind = target.type
        if kind in ("identifier", "attribute"):
            start = after.end_byte if after else -1
            binding = NameBinding(self.scope, start, make, node=after, is_declared=is_declared)
            (self._assign_name if kind == "identifier" else self._assign_field)(target, binding)
        elif kind in _UNPACKING_NODE_TYPES and depth < _MAX_UNPACKING_DEPTH:
            after_star = False
            for position, item in enumerate(subnodes(target)):
                after_star = after_star or item.type in _STARRED_NODE_TYPES
                value: LazyExpr = (lambda: UNKNOWN) if after_star else partial(self._unpacked_item, make, position)
                inner = subnodes(item)[0] if item.type in _STARRED_NODE_TYPES else item
                self._assign(inner, after, value, depth=depth + 1)

    def _unpacked_item(self, make_sequence: LazyExpr, position: int) -> int:
        sequence = make_sequence()
        return self.table.tuple_item(sequence, position, self.element_of(sequence))

    def _assign_name(self, target: Node, binding: NameBinding) -> None:
        name, statement = self.source_text(target), binding.node
        if (self.scope, name) in self._nonlocal_names:
            if name in self.drafts[0].member_variables:
                self.drafts[0].member_variables[name].values.append(binding)
        elif self.scope.kind in _SCOPES_WITH_MEMBERS and statement and statement.type == "assignment":
            self.define_variable(target, statement, binding)
        else:
            self.scope.bind(name, binding)

    def _assign_field(self, target: Node, binding: NameBinding) -> None:
        receiver, *_, name = subnodes(target)
        bound = self.scope.bindings.get(self.source_text(receiver))
        if bound and (owner := self.class_by_receiver.get(bound[0])):
            owner.fields.setdefault(text_of(name), []).append(binding)


@lru_cache(maxsize=20_000)
def _noteworthy_name(callee: bytes) -> str:
    """Return a callee's last name if its calls say more than that it is called, and otherwise nothing."""
    name = callee.decode(errors="replace")
    is_listed = name in FUNCTIONS_WITH_IMPLICIT_CALLS or name in READERS_BY_CALLEE
    return name if is_listed or name in ("isinstance", "register", "get_model") or may_make_record(name) else ""


def _name_and_alias(imported: Node) -> tuple[str, str | None]:
    name, alias = imported.child_by_field_name("name") or imported, imported.child_by_field_name("alias")
    return "".join(text_of(name).split()), text_of(alias) if alias else None


def _string_list_items(value: Node) -> list[str] | None:
    items = subnodes(value)
    is_plain = value.type in ("list", "tuple", "expression_list") and all(item.type == "string" for item in items)
    return list(map(string_content, items)) if is_plain else None


def _spans_where_test_holds(test: Node) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    parent = test.parent
    negated = parent is not None and parent.type == "not_operator"
    if parent is not None and negated:
        test, parent = parent, parent.parent
    # In both `a and b` and `not a or b`, b runs only where a is true.
    while parent is not None and parent.type in ("boolean_operator", "parenthesized_expression"):
        if parent.type == "boolean_operator":
            if all(part.type != ("or" if negated else "and") for part in parent.children):
                return ranges
            ranges.append((test.end_byte, parent.end_byte))
        test, parent = parent, parent.parent
    return ranges + _spans_guarded_by(parent, test, negated) if parent is not None else ranges


def _spans_guarded_by(statement: Node, test: Node, negated: bool) -> list[tuple[int, int]]:
    branch = statement.child_by_field_name("consequence")
    if statement.type == "conditional_expression" and subnodes(statement)[1] == test:
        return [subnodes(statement)[-1 if negated else 0].byte_range]
    if branch is not None and not negated:
        return [branch.byte_range]
    jumps_away = statement.type == "if_statement" and any(s.type in _JUMP_NODE_TYPES for s in subnodes(branch)[-1:])
    holds_after = jumps_away if negated else statement.type == "assert_statement"
    return [(statement.end_byte, statement.parent.end_byte)] if holds_after and statement.parent else []
