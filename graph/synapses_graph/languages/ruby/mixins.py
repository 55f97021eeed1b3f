"""Read how a Ruby class takes in modules: `include`, `extend`, `prepend`, concerns and refinements."""

from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import embedder_key
from synapses_graph.languages.grammar import text_of
from synapses_graph.languages.open_classes import EXTENDED, EXTENDS_INCLUDERS, PREPENDED
from synapses_graph.languages.ruby.classes import CLASS_METHODS, INCLUDED
from synapses_graph.languages.ruby.macros import RubyMacros
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, literal_name
from synapses_graph.model import SymbolKind


class RubyMixins(RubyMacros):
    def macro_include(self, call: Call) -> None:
        context = self.context
        is_hook = context.includer_mixins is not None
        if context.defines_singleton or call.name == "extend":
            kind = EXTENDS_INCLUDERS if is_hook else EXTENDED
        else:
            kind = INCLUDED if call.name == "include" else PREPENDED
        self.mix_in(context.owner or self.hidden_opening(SymbolKind.CLASS, "", ("Object",)), kind, call.arguments)

    macro_extend = macro_prepend = macro_include

    def mix_in(self, owner: DefinitionDraft, kind: str, modules: list[Node]) -> None:
        for module in reversed(modules):
            written = text_of(module).lstrip(":")
            if module.type == "self":
                self.add_mixin(owner, kind, partial(self.class_expr, owner))
            elif written == "ActiveSupport::Concern":
                self.extend_includers(owner)
            elif written == "Singleton":
                self.define_hidden_member("instance", lambda: self.table.instance(self.this()), is_singleton=True)
            elif module.type in CONSTANT_NODES:
                self.add_mixin(owner, kind, partial(self.base_expr, owner, module))
                self.publish_heir(owner, module)

    def extend_includers(self, concern: DefinitionDraft) -> tuple[str, ...]:
        """Make a concern's `ClassMethods` extend its includers, and return the full names of that module."""
        names = tuple(f"{name}.{CLASS_METHODS}" for name in concern.declaration.full_names)
        symbol = self.table.symbol(concern.ordinal)
        if names and symbol not in self.published[embedder_key(names[0])]:
            self.published[embedder_key(names[0])].append(symbol)
            self.add_mixin(concern, EXTENDS_INCLUDERS, partial(self.table.member, symbol, CLASS_METHODS))
        return names

    def class_methods_of(self, concern: DefinitionDraft) -> DefinitionDraft:
        names = self.extend_includers(concern)
        self.list_names(names)
        return self.hidden_opening(SymbolKind.MODULE, "", names)

    def macro_class_methods(self, call: Call) -> None:
        if (concern := self.context.owner) and call.block:
            module = self.class_methods_of(concern)
            self.open_block(call, self.body_context(module), module)

    def macro_included(self, call: Call) -> None:
        """The block is a part of each includer's body. Its instance methods can stay the module's own."""
        if (concern := self.context.owner) and call.block:
            self.open_block(call, replace(self.context, includer_mixins=self.class_methods_of(concern)))

    macro_prepended = macro_included

    def macro_concerning(self, call: Call) -> None:
        if (owner := self.context.owner) and call.first and (name := literal_name(call.first)):
            names = self.full_names_of([name])
            module = self.register_opening(self.define_symbol(SymbolKind.MODULE, call.node, call.first, name), names)
            self.set_header_end(module, call.node, call.first)
            self.list_names(names)
            self.add_mixin(owner, INCLUDED, partial(self.table.symbol, module.ordinal))
            self.published[embedder_key(name)].append(self.table.symbol(owner.ordinal))
            self.open_block(call, self.body_context(module), module)

    def macro_refine(self, call: Call) -> None:
        """A refinement's methods apply only where it is used, so they are not added to the class."""
        if call.first is not None and call.block is not None:
            refinement = self.hidden_opening(SymbolKind.CLASS, "")
            self.set_superclass(refinement, self.lazy_node(call.first))
            self.open_block(call, self.body_context(refinement), refinement)
