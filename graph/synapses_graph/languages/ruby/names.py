"""Keep track of what `self`, a constant and a local variable mean at each place in a Ruby file."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import BlockExtractor
from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import STATIC_PREFIX, Op
from synapses_graph.languages.grammar import child, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.open_classes import OWN_CLASS, ROOT_CLASS
from synapses_graph.languages.scopes import END_OF_FILE, LazyExpr, NameBinding, Scope, ScopeKind

_STATEMENT_LISTS = frozenset({"program", "body_statement", "block_body", "then", "else", "do", "begin", "ensure"})
_EMPTY_LITERALS = {"Array": rb"\[\]", "Hash": rb"\{\}"}


class Context(Struct, frozen=True):
    """Ruby decides these separately, so each kind of block changes only some of them."""

    nesting: tuple[DefinitionDraft, ...] = ()  # A constant is looked up in these openings, innermost first.
    owner: DefinitionDraft | None = None  # `def` adds a method to this opening, or else defines a function.
    defines_singleton: bool = False  # `def` adds a method to the class itself.
    self_class: DefinitionDraft | None = None  # `self` is this class or an instance of it, or else a plain object.
    self_is_class: bool = False
    self_is_guess: bool = False  # The method that was given the block may run it on either.
    self_value: NameBinding | None = None  # It replaces the three above, as in `instance_eval`.
    method: DefinitionDraft | None = None  # Macros such as `attr_reader` are read only outside methods.
    # In a concern's `included` block, the includer's own methods go to this module, which extends each includer.
    includer_mixins: DefinitionDraft | None = None
    is_example_group: bool = False

    @property
    def is_class_body(self) -> bool:
        return self.method is None and self.self_is_class


class RubyNames(BlockExtractor):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.contexts = {self.file_scope: Context()}
        self.members: dict[int, dict[str, LazyExpr]] = defaultdict(dict)  # The key is an opening's ordinal.
        self.implicit_parameters: dict[Scope, NameBinding] = {}  # It gives the block type from which `it` is read.
        self._closed_scopes = {self.file_scope}  # They do not see the local variables around them.

    @property
    def context(self) -> Context:
        return self.contexts[self.scope]

    def enter_context(
        self, kind: ScopeKind, node: Node, context: Context, draft: DefinitionDraft | None = None, *, is_closed: bool
    ) -> Scope:
        scope = self.enter(kind, node, draft)
        self.contexts[scope] = context
        if is_closed:
            self._closed_scopes.add(scope)
        return scope

    def body_context(self, opening: DefinitionDraft) -> Context:
        """Return the context of a class's body. Only `class` and `module` also add to the nesting."""
        return Context(self.context.nesting, opening, self_class=opening, self_is_class=True)

    def instance_context(self, *, is_guess: bool = False) -> Context:
        """Return the context of a block that becomes a method of the class whose body this is."""
        context = self.context
        return replace(context, self_is_class=context.defines_singleton, self_is_guess=is_guess)

    def members_of(self, draft: DefinitionDraft) -> dict[str, int] | None:
        members = self.members.get(draft.ordinal)
        return {key: make() for key, make in members.items()} if members else None

    def class_expr(self, opening: DefinitionDraft | None) -> int:
        if opening is None:
            return self.table.add(Op.BUILTIN, ROOT_CLASS)
        symbol = self.table.symbol(opening.ordinal)
        if not opening.declaration.full_names or self.is_library_stub:
            return symbol
        return self.table.value_of(self.table.member(symbol, OWN_CLASS))

    def this(self, _: Node | None = None) -> int:
        context = self.context
        if context.self_value is not None:
            return self.bound_expr(context.self_value)
        row = self.table.self_type(self.class_expr(context.self_class))
        row = row if context.self_is_class else self.table.instance(row)
        return self.table.inferred(row) if context.self_is_guess else row

    def lower_self(self, _: Node) -> int:
        return self.this()

    def constant(self, path: list[str]) -> int:
        """Return the row of a constant such as `A::B`. The path of `::A` begins with an empty name."""
        is_absolute = path[0] == ""
        first, *rest = path[is_absolute:]
        nesting = tuple(self.table.symbol(opening.ordinal) for opening in self.context.nesting if not is_absolute)
        row = self.table.add(Op.LOOKUP, first, 0, (self.table.add(Op.SEARCH_PATH, "", 0, nesting),))
        return reduce(self.table.member, rest, row)

    def lower_constant(self, node: Node) -> int:
        return self.constant([text_of(node)])

    def lower_scope_resolution(self, node: Node) -> int:
        scope, name = child(node, "scope"), text_of(self.name_node(node))
        return self.constant(["", name]) if scope is None else self.table.member(self.lower(scope), name)

    def lower_instance_variable(self, node: Node) -> int:
        return self.instance_variable(text_of(node))

    def instance_variable(self, name: str) -> int:
        return self.table.value_of(self.table.member(self.this(), name))

    def lower_class_variable(self, node: Node) -> int:
        owner = next(iter(self.context.nesting), None)
        return self.table.value_of(self.table.member(self.table.instance(self.class_expr(owner)), text_of(node)))

    def assign_field(self, name: str, value: NameBinding) -> None:
        """Record a value of an instance variable or a class variable."""
        context, is_shared = self.context, name.startswith("@@")
        owner = next(iter(context.nesting), None) if is_shared else context.self_class
        if owner is not None and (is_shared or context.self_value is None):
            key = STATIC_PREFIX + name if context.self_is_class and not is_shared else name
            owner.fields.setdefault(key, []).append(value)

    def add_elements(self, name: str, container: str, make: Callable[[], list[int]]) -> None:
        """Say what an instance variable holds, if it is assigned an empty list or hash in this file."""
        literal = re.compile(rb"%b *(?:\|\|)?= *%b" % (name.encode(), _EMPTY_LITERALS[container]))

        def filled() -> int:
            contents = make()
            return UNKNOWN if self.table.is_unknown(contents[-1]) else self.table.builtin_instance(container, *contents)

        if literal.search(self.source):
            self.assign_field(name, self.lazy_value(filled))

    def scope_of_local(self, name: str, position: int) -> Scope | None:
        scope: Scope | None = self.scope
        while scope is not None:
            if name in scope.bindings and scope.bindings[name][0].start <= position:
                return scope
            scope = None if scope in self._closed_scopes else scope.parent
        return None

    def is_local(self, name: str, position: int) -> bool:
        is_implicit = name in ("it", "_1", "_2") and self.scope in self.implicit_parameters
        return is_implicit or self.scope_of_local(name, position) is not None

    def assign_local(self, name: Node, make: LazyExpr, statement: Node | None, until: int = END_OF_FILE) -> None:
        """Bind a variable from the end of a statement on. Without one, it is a parameter or always has this value."""
        text, start = text_of(name), name.start_byte
        scope = self.scope_of_local(text, start) or self.scope
        self.claimed.add(name.id)
        if statement is not None and text not in scope.bindings:  # In `x = x.next`, the second `x` is already local.
            scope.bind(text, NameBinding(self.scope, start, None, until=statement.end_byte))
        position = start if statement is None else statement.end_byte
        scope.bind(text, NameBinding(self.scope, position, make, statement, until=until))

    def narrow_local(self, name: Node, make: LazyExpr, start: int, until: int) -> None:
        if scope := self.scope_of_local(text_of(name), name.start_byte):
            scope.bind(text_of(name), NameBinding(self.scope, start, make, until=until))

    def lower_identifier(self, node: Node) -> int:
        name, position = text_of(node), node.start_byte
        if scope := self.scope_of_local(name, position):
            bindings = scope.reaching_bindings(name, position, _end_of_block)
            values = [self.table.value_of(self.bound_expr(binding)) for binding in bindings]
            is_assigned = len(bindings) > 1 or any(binding.node is not None for binding in bindings)
            return self.table.inferred(self.table.either(values)) if is_assigned else self.table.either(values)
        if self.is_local(name, position):
            expected = self.bound_expr(self.implicit_parameters[self.scope])
            return self.block_parameter(expected, int(name == "_2"))
        return self.table.call_method(self.this(), name)

    lower_hash_key_symbol = lower_identifier

    def block_parameter(self, expected: int, position: int) -> int:
        return self.table.inferred(self.table.add_if_known(Op.PARAMETER, expected, number=position))

    def lazy_node(self, node: Node | None) -> NameBinding:
        return self.lazy_value(partial(self.lower, node))


def _end_of_block(statement: Node) -> int:
    """Return up to where an assignment is sure to have run."""
    parent = statement.parent
    return parent.end_byte if parent is not None and parent.type in _STATEMENT_LISTS else statement.end_byte
