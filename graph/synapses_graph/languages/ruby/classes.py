"""Define Ruby's classes, modules and constants, and publish each under its full name."""

from collections import defaultdict
from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import Op, embedder_key
from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.open_classes import (
    SUPERCLASS,
    definition_key,
    full_names_key,
    is_named_after,
    part_key,
)
from synapses_graph.languages.ruby.names import Context
from synapses_graph.languages.ruby.syntax import constant_path
from synapses_graph.languages.ruby.variables import RubyVariables
from synapses_graph.languages.ruby.written_types import type_parameters_in_comments
from synapses_graph.languages.scopes import LazyExpr, NameBinding, ScopeKind
from synapses_graph.model import SymbolKind

INCLUDED = "<included>"
CLASS_METHODS = "ClassMethods"
_MAX_FULL_NAMES = 4


class RubyClasses(RubyVariables):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._openings: list[DefinitionDraft] = []
        self._namespaces: set[int] = set()  # These openings hold other classes or constants.
        self._mixins: dict[tuple[int, str], list[NameBinding]] = defaultdict(list)  # They are in lookup order.

    def full_names_of(self, path: list[str], *, is_reference: bool = False) -> tuple[str, ...]:
        """Return what a constant's full name may be. In `class A::B`, any namespace around it may hold `A`."""
        if path[0] == "":
            return (".".join(path[1:]),)
        namespaces = [name for opening in self.context.nesting for name in opening.declaration.full_names]
        if len(path) == 1 and not is_reference:
            innermost = self.context.nesting[0].declaration.full_names if namespaces else ()
            return tuple(f"{namespace}.{path[0]}" for namespace in innermost) or (path[0],)
        if own := next((name for name in namespaces if name.rpartition(".")[2] == path[0]), None):
            return (".".join([own, *path[1:]]),)
        return (*(".".join([namespace, *path]) for namespace in namespaces[: _MAX_FULL_NAMES - 1]), ".".join(path))

    def publish_constant(self, draft: DefinitionDraft, full_names: tuple[str, ...], *, is_definition: bool) -> None:
        self._namespaces.update(opening.ordinal for opening in self.context.nesting[:1])
        for full_name in full_names:
            if is_definition:
                self.published[definition_key(full_name)].append(self.table.symbol(draft.ordinal))
        if self.is_library_stub or "/" not in self.path:  # A stub's names are looked up in the stub alone.
            self.members[0].setdefault(full_names[0], partial(self.table.symbol, draft.ordinal))

    def list_names(self, full_names: tuple[str, ...], count: int = 1) -> None:
        """Make a constant known by its last name, and so too the namespaces that are written with it."""
        for full_name in full_names:
            for _ in range(count):
                namespace, _, name = full_name.rpartition(".")
                self.lookup_entries.append((f"{self.language.family}:{full_names_key(name)}", full_name))
                full_name = namespace

    def define_constant(self, kind: SymbolKind, node: Node, name: Node, *, is_definition: bool) -> DefinitionDraft:
        """Define a class, a module or another constant. `name` may be qualified."""
        last, path = child(name, "name") or name, constant_path(name)
        draft = self.define_symbol(kind, node, last)
        self.claimed.add(name.id)
        written = [part for part in path if part] or [text_of(last)]
        owner = self.context.nesting[0].definition.qualified_name if self.context.nesting else ""
        owner = "" if path[:1] == [""] else owner
        if self.context.is_example_group or len(path) > 1:
            draft.definition.qualified_name = ".".join(filter(None, [owner, *written]))
        full_names = self.full_names_of(path or written)
        self.publish_constant(draft, full_names, is_definition=is_definition or is_named_after(self.path, written[-1]))
        self.list_names(full_names, len(written))
        if kind is not SymbolKind.VARIABLE:
            self.register_opening(draft, full_names)
        return draft

    def register_opening(self, draft: DefinitionDraft, full_names: tuple[str, ...] = ()) -> DefinitionDraft:
        draft.declaration.is_instantiable, draft.declaration.full_names = True, full_names
        self._openings.append(draft)
        return draft

    def hidden_opening(self, kind: SymbolKind, name: str, full_names: tuple[str, ...] = ()) -> DefinitionDraft:
        """Open a class without a `class` statement. `name` qualifies the names of the methods that are added."""
        draft = self.register_opening(self.define_hidden(kind, name), full_names)
        draft.declaration.name = full_names[0].rpartition(".")[2] if full_names else ""
        return draft

    def reopen(self, constant: Node | None) -> DefinitionDraft | None:
        """Return an opening of the class that a constant names, as for `def Cart.empty` or `Cart.class_eval`."""
        if not (path := constant_path(constant)):
            return None
        names = self.full_names_of(path, is_reference=True)
        own = (opening for opening in reversed(self._openings) if set(opening.declaration.full_names) & set(names))
        if opening := next(own, None):
            return opening
        opening = self.hidden_opening(SymbolKind.CLASS, ".".join(filter(None, path)), names)
        opening.declaration.is_extension = True
        return opening

    def on_opening(self, node: Node, _: Captures) -> None:
        name, superclass = self.name_node(node), child(node, "superclass", 0)
        draft = self.define_constant(SymbolKind(node.type), node, name, is_definition=superclass is not None)
        self.set_header_end(draft, node, superclass or name)
        draft.declaration.type_parameters = type_parameters_in_comments(self.comments_above(node))
        if superclass is not None:
            self.inherit(draft, superclass)
        context = replace(self.body_context(draft), nesting=(draft, *self.context.nesting))
        if body := child(node, "body"):
            self.enter_context(ScopeKind.CLASS, body, context, draft, is_closed=True)

    def inherit(self, draft: DefinitionDraft, superclass: Node) -> None:
        """In `class Error < Error`, the base is not the class that is being defined."""
        scope, make = self.scope, partial(self.base_expr, draft, superclass)
        if text_of(superclass) == draft.definition.name and (outer := self.context.nesting):
            self.claimed.add(superclass.id)
            nesting = tuple(self.table.symbol(opening.ordinal) for opening in outer[1:])
            path = self.table.add(Op.SEARCH_PATH, "", 0, nesting)
            make = partial(self.table.add, Op.LOOKUP, draft.definition.name, 0, (path,))
        self.set_superclass(draft, NameBinding(scope, -1, make))
        self.publish_heir(draft, superclass)

    def set_superclass(self, draft: DefinitionDraft, base: NameBinding) -> None:
        draft.bases.append(base)
        self.members[draft.ordinal][SUPERCLASS] = partial(self.bound_expr, base)

    def base_expr(self, draft: DefinitionDraft, node: Node) -> int:
        """A comment such as `#[Item]` gives a generic base its type arguments."""
        written, row = self.trailing_type(node.end_byte), self.lower(node)
        if written is None or not written.arguments:
            return row
        values = [self.value_of_type(item, draft.declaration.type_parameters) for item in written.arguments]
        return self.table.add_if_known(Op.INDEX, row, *map(self.table.type_of, values))

    def publish_heir(self, draft: DefinitionDraft, base: Node) -> None:
        """Let a base find this opening. Many modules are called `ClassMethods`, so those are found by full name."""
        path = constant_path(base)
        names = self.full_names_of(path, is_reference=True) if path[-1:] == [CLASS_METHODS] else path[-1:]
        for name in names:
            self.published[embedder_key(name)].append(self.table.symbol(draft.ordinal))

    def add_mixin(self, draft: DefinitionDraft, kind: str, make: LazyExpr) -> None:
        """The module that is mixed in last is looked into first."""
        (draft.bases if kind == INCLUDED else self._mixins[draft.ordinal, kind]).insert(0, self.lazy_value(make))

    def on_singleton_class(self, node: Node, _: Captures) -> None:
        subject, context = child(node, "value"), self.context
        owner = self.singleton_owner(subject)
        inner = Context(context.nesting, owner, defines_singleton=True, self_class=owner, self_is_class=True)
        if body := child(node, "body"):
            scope = self.enter_context(ScopeKind.CLASS, body, inner, is_closed=True)
            scope.owner = owner.ordinal

    def singleton_owner(self, subject: Node | None) -> DefinitionDraft:
        """Return the class to which `def subject.name` adds a method. Any other object gets a class of its own."""
        context = self.context
        if subject is not None and subject.type == "self" and context.self_is_class and context.self_class:
            return context.self_class
        return self.reopen(subject) or self.hidden_opening(SymbolKind.CLASS, "")

    def after_first_pass(self) -> None:
        for (ordinal, kind), modules in self._mixins.items():
            self.members[ordinal][kind] = partial(self._module_list, modules)
        for draft in self._openings:
            adds_something = draft.bases or draft.fields or self.members.get(draft.ordinal)
            if adds_something or self.is_library_stub or (draft.ordinal > 0 and draft.ordinal not in self._namespaces):
                for full_name in draft.declaration.full_names:
                    self.published[part_key(full_name)].append(self.table.symbol(draft.ordinal))

    def _module_list(self, modules: list[NameBinding]) -> int:
        return self.table.add(Op.SEARCH_PATH, "", 0, tuple(filter(None, map(self.bound_expr, modules))))

    def assign_constant(self, name: Node, make: LazyExpr, statement: Node) -> None:
        draft = self.define_constant(SymbolKind.VARIABLE, statement, name, is_definition=True)
        draft.values.append(self.lazy_value(make, is_declared=True))
        if child(statement, "left") != name:
            draft.end = statement.start_byte  # The next name in the same assignment must not be nested in this one.
