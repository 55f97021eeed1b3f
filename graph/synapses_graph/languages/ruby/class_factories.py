"""Read the classes that a Ruby file makes or changes from outside: `Struct.new`, `class_eval`, `Cart.include`."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import child, text_of
from synapses_graph.languages.open_classes import EXTENDED, EXTENDS_INCLUDERS, PREPENDED
from synapses_graph.languages.ruby.classes import INCLUDED
from synapses_graph.languages.ruby.mixins import RubyMixins
from synapses_graph.languages.ruby.names import Context
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, literal_name, read_call
from synapses_graph.languages.ruby.values import SENDERS
from synapses_graph.languages.scopes import LazyExpr, Scope, ScopeKind
from synapses_graph.model import SymbolKind

MIXIN_KINDS = {"include": INCLUDED, "prepend": PREPENDED, "extend": EXTENDED}
CLASS_EVALUATORS = frozenset({"class_eval", "module_eval", "class_exec", "module_exec"})
_FACTORIES = frozenset({("Struct", "new"), ("Data", "define"), ("Class", "new"), ("Module", "new")})
_INCLUSION_HOOKS = ("included", "prepended", "extended")


def factory_name(call: Call) -> str:
    name = text_of(call.receiver).lstrip(":") if call.receiver and call.receiver.type in CONSTANT_NODES else ""
    return name if (name, call.name) in _FACTORIES else ""


class RubyClassFactories(RubyMixins):
    def assign_constant(self, name: Node, make: LazyExpr, statement: Node) -> None:
        value = child(statement, "right")
        call = read_call(value) if value is not None and value.type == "call" else None
        if call is None or not (factory := factory_name(call)):
            super().assign_constant(name, make, statement)
            return
        kind = SymbolKind.MODULE if factory == "Module" else SymbolKind.CLASS
        draft = self.define_constant(kind, statement, name, is_definition=True)
        self.set_header_end(draft, statement, child(call.node, "arguments") or call.name_node)
        self.build_class(draft, call)

    def inherit(self, draft: DefinitionDraft, superclass: Node) -> None:
        call = read_call(superclass) if superclass.type == "call" else None
        if call is not None and factory_name(call):
            self.build_class(draft, call)
        elif call is not None and call.name == "DelegateClass" and call.first is not None:
            self.set_superclass(draft, self.lazy_value(lambda: self.table.inferred(self.lower(call.first))))
        elif superclass.type == "element_reference":  # It is like `ActiveRecord::Migration[8.0]`.
            super().inherit(draft, child(superclass, "object") or superclass)
        else:
            super().inherit(draft, superclass)

    def build_class(self, draft: DefinitionDraft, call: Call) -> None:
        factory, outer = factory_name(call), self.scope
        self.call_values[call.node.id] = self.lazy_value(partial(self.table.symbol, draft.ordinal))
        if factory == "Class" and call.first is not None:
            super().inherit(draft, call.first)
        elif factory in ("Struct", "Data"):
            self.set_superclass(draft, self.lazy_value(partial(self.table.add, Op.BUILTIN, factory)))
            self.scope = Scope(ScopeKind.CLASS, outer, draft.ordinal, 0, 0)
            self.contexts[self.scope] = replace(self.contexts[outer], owner=draft, defines_singleton=False)
            for node, name in call.names():
                if node.type != "string":
                    field = self.define_member(node, node, name)
                    self.add_name(f"{name}=", field)
            self.scope = outer
        self.open_block(call, self.body_context(draft), draft)

    def is_includer(self, node: Node | None) -> bool:
        """Return whether a node is the parameter of a hook such as `def self.included(base)`."""
        method = self.context.method
        if method is None or method.definition.name not in _INCLUSION_HOOKS or not method.declaration.is_singleton:
            return False
        scope = self.scope_of_local(text_of(node), node.start_byte) if node and node.type == "identifier" else None
        return scope is not None and scope is method.scope

    def mix_in_from_outside(self, call: Call) -> None:
        """Read `Cart.include(Taxed)`, and `base.extend(ClassMethods)` in a module's hook."""
        name, modules, receiver = call.name, call.arguments, call.receiver
        if name in SENDERS:
            name, modules = literal_name(call.first), modules[1:]
        if (kind := MIXIN_KINDS.get(name)) is None:
            return
        if receiver is not None and receiver.type == "call" and text_of(receiver).endswith(".singleton_class"):
            receiver, kind = child(receiver, "receiver"), EXTENDED
        method, module = self.context.method, self.context.self_class
        if method and module and self.is_includer(receiver):
            if method.definition.name == "extended":
                self.mix_in(module, INCLUDED, modules if kind == EXTENDED else [])
            else:
                self.mix_in(module, EXTENDS_INCLUDERS if kind == EXTENDED else kind, modules)
        elif owner := self.reopen(receiver):
            self.mix_in(owner, kind, modules)

    def _includer_context(self, module: DefinitionDraft) -> Context:
        return replace(self.body_context(module), includer_mixins=self.class_methods_of(module))

    def read_in_includer(self, read: Callable[[], None]) -> None:
        """Read a macro such as `base.class_attribute :rate` as a part of each includer's body."""
        if module := self.context.self_class:
            outer, context = self.scope, self._includer_context(module)
            self.scope = Scope(ScopeKind.CLASS, outer, module.ordinal, outer.start, outer.end)
            self.contexts[self.scope] = context
            read()
            self.scope = outer

    def evaluate_in_class(self, call: Call) -> None:
        """Open the block of `class_eval`, which is a part of the receiver's body."""
        module = self.context.self_class
        if module and self.is_includer(call.receiver):
            self.open_block(call, self._includer_context(module))
        elif owner := self.reopen(call.receiver):
            self.open_block(call, self.body_context(owner), owner)
        elif call.receiver is not None or self.context.method is not None:
            owner = self.hidden_opening(SymbolKind.CLASS, "")
            self.set_superclass(owner, self.lazy_value(lambda: self.table.inferred(self.receiver_value(call))))
            self.open_block(call, self.body_context(owner), owner)
