"""Give a Rails view its `self`, and publish what views can call: helpers, helper methods and partials' locals."""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.facts import Declaration, Op
from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.ruby.conventions import (
    HELPERS_KEY,
    NAMED_AS,
    POLICY,
    VIEW_CLASS,
    Place,
    assigned_key,
    generated_name,
    helper_method_key,
    local_key,
    view_name,
)
from synapses_graph.languages.ruby.names import Context
from synapses_graph.languages.ruby.schema import RubySchema
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, keywords, literal_name, read_call
from synapses_graph.languages.scopes import LazyExpr, NameBinding
from synapses_graph.model import EdgeKind, SymbolKind

_RENDERERS = "view_template call"


class RubyViews(RubySchema):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        if language.is_template:
            view = self.hidden_opening(SymbolKind.CLASS, "")
            view.declaration.name = VIEW_CLASS
            self.set_superclass(view, self.lazy_value(partial(self.constant, ["", "ActionView", "Base"])))
            self.contexts[self.file_scope] = Context(self_class=view)

    def lower_instance_variable(self, node: Node) -> int:
        own = super().lower_instance_variable(node)
        if not self.language.is_template:
            return own
        return self.table.first(own, self.table.call_method(self.this(), generated_name(text_of(node))))

    def assign(self, target: Node, make: LazyExpr, statement: Node) -> None:
        super().assign(target, make, statement)
        action = self.context.method
        if target.type == "instance_variable" and action and ("controllers/" in self.path or "mailers/" in self.path):
            self._publish(assigned_key(action.definition.name, text_of(target)), text_of(target), make)

    def bind_parameter(self, parameter: Node, make: LazyExpr) -> None:
        """In a list of several models' records, `|story|` says which of them a block is for."""

        def narrowed() -> int:
            passed = make()
            return self.table.first(self.table.call_method(passed, generated_name(NAMED_AS + name)), passed)

        name = text_of(parameter)
        super().bind_parameter(parameter, narrowed if self.language.is_template and name.isidentifier() else make)

    def macro_helper_method(self, call: Call) -> None:
        for _, name in call.names():
            if (owner := self.context.owner) is not None:
                self.published[helper_method_key(name)].append(self.table.symbol(owner.ordinal))

    def macro_helper(self, call: Call) -> None:
        """A module in `app/helpers` is a helper without this."""
        for module in (argument for argument in call.arguments if argument.type in CONSTANT_NODES):
            holder = self.hidden_opening(SymbolKind.MODULE, "")
            holder.bases.append(self.lazy_node(module))
            self.published[HELPERS_KEY].append(self.table.symbol(holder.ordinal))

    def on_hash(self, node: Node, _: Captures) -> None:
        if self.source.find(b"partial", *node.byte_range) >= 0:
            for key, name, value in keywords([node]):
                if name == "partial" and (text := literal_name(value)):
                    self.add_written_name(key, text, Place.PARTIAL, self.this)

    def read_rendered_component(self, call: Call) -> None:
        """ViewComponent and Phlex call the component that is rendered, and give it to the block."""
        if call.first is None or call.first.type != "call" or read_call(call.first).name != "new":
            return
        component = partial(self.bound_expr, self.lazy_node(call.first))
        self.use(EdgeKind.CALLS, call.name_node, lambda: self.table.add(Op.OPERATOR, _RENDERERS, 0, (component(),)))
        parameter = child(call.block, "parameters", 0)
        if call.block is not None and parameter is not None and (scope := self.scopes_by_node.get(call.block.id)):
            scope.bind(text_of(parameter), NameBinding(self.scope, parameter.end_byte, component))

    def read_policy(self, call: Call) -> None:
        """Pundit finds a record's policy by its class, and by default asks it about the action that is running."""
        policy = self.lazy_value(lambda: self.table.call_method(self.lower(call.first), generated_name(POLICY)))
        action = f"{self.context.method.definition.name}?" if self.context.method else ""
        if call.name == "policy":
            self.call_values[call.node.id] = policy
        elif "policy_class" not in call.options():
            query = literal_name(call.arguments[1]) if len(call.arguments) > 1 else action
            self.use(
                EdgeKind.CALLS,
                call.name_node,
                lambda: self.table.add(Op.OPERATOR, query, 0, (self.bound_expr(policy),)),
            )

    def publish_locals(self, call: Call) -> None:
        """After a partial's bare name, all the keywords are its locals. After `partial:`, they are options."""
        options = call.options()
        if not (name := literal_name(options.get("partial") or options.get("layout") or call.first)):
            return
        has_options = "locals" in options or (call.name == "render" and not literal_name(call.first))
        for key, local, value in keywords(
            [options["locals"]] if "locals" in options else [] if has_options else call.arguments
        ):
            self._publish_local(name, local, partial(self.lower, value or key))
        own = literal_name(options.get("as")) or name.rpartition("/")[2]
        if "object" in options:
            self._publish_local(name, own, partial(self.lower, options["object"]))
        is_listed = call.name == "array!" or ("as" in options and "collection" not in options)
        if collection := call.first if is_listed else options.get("collection"):
            self._publish_local(name, own, lambda: self.element_of(self.lower(collection)))

    def publish_strict_locals(self, call: Call) -> None:
        """A template passes itself its defaults. A local that it declares hides a helper, whoever renders it."""
        for _, name, default in keywords(call.arguments):
            self._publish_local(view_name(self.path), name, partial(self.lower, default))

    def _publish_local(self, partial_name: str, name: str, make: LazyExpr) -> None:
        self._publish(local_key(partial_name, name), name, make).literals = {"partial": partial_name}

    def _publish(self, key: str, name: str, make: LazyExpr) -> Declaration:
        draft = self.define_hidden(SymbolKind.VARIABLE, name)
        draft.values.append(self.lazy_value(make))
        self.published[key].append(self.table.symbol(draft.ordinal))
        return draft.declaration
