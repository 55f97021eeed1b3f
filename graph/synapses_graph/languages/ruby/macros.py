"""Read the calls with which a Ruby class builds itself. `macro_<name>` handles a call of `name` outside any method."""

import re
from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import STATIC_PREFIX, Op
from synapses_graph.languages.grammar import Captures, child, text_of
from synapses_graph.languages.ruby.methods import RubyMethods
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, literal_name
from synapses_graph.languages.ruby.written_types import MethodType, parse_sorbet_signature, parse_type
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.model import EdgeKind

_DEFINING_MACRO = re.compile(r"def_\w+|(?P<attribute>(?!store_)\w+_(?:reader|accessor)|attr_(?:internal|private))")


class RubyMacros(RubyMethods):
    def define_named(
        self, call: Call, name: Node, text: str, result: LazyExpr | None = None, *, is_singleton: bool = False
    ) -> DefinitionDraft:
        """Define one of the methods that a call names. In a list of several lines, it spans only its own name."""
        is_long_list = call.node.start_point[0] != call.node.end_point[0] and len(call.names()) > 1
        draft = self.define_member(name if is_long_list else call.node, name, text, result, is_singleton=is_singleton)
        draft.definition.signature = f"{call.name} {text_of(name)}"
        return draft

    def define_attribute(
        self, call: Call, name: Node, text: str, result: LazyExpr | None, *, is_singleton: bool = False
    ) -> DefinitionDraft:
        """Define an attribute, which is one symbol for its reader and its writer."""
        draft = self.define_named(call, name, text, result, is_singleton=is_singleton)
        self.define_hidden_member(f"{text}=", stands_for=draft.ordinal, is_singleton=is_singleton)
        return draft

    def add_name(self, name: str, draft: DefinitionDraft, *, is_singleton: bool | None = None) -> None:
        is_singleton = draft.declaration.is_singleton if is_singleton is None else is_singleton
        self.add_member(self.context.owner or self.drafts[0], name, draft, is_singleton=is_singleton)

    def _attribute_value(self, name: str, written: MethodType | None) -> int:
        return self.declared_value(written.result if written else None, written) or self.instance_variable(f"@{name}")

    def macro_attr_reader(self, call: Call) -> None:
        written = self.method_type(call.node, call.node.end_byte)
        define = self.define_attribute if call.name == "attr_accessor" else self.define_named
        for node, name in call.names():
            define(call, node, name, partial(self._attribute_value, name, written))
            if written and written.result and (owner := self.context.owner):
                field = self.lazy_value(partial(self.declared_value, written.result, written))
                owner.fields.setdefault(self.member_key(f"@{name}"), []).append(field)

    def member_key(self, name: str) -> str:
        return STATIC_PREFIX + name if self.context.defines_singleton else name

    macro_attr_accessor = macro_attr = macro_attr_reader

    def macro_attr_writer(self, call: Call) -> None:
        for node, name in call.names():
            self.define_named(call, node, f"{name}=")

    def macro_mattr_accessor(self, call: Call) -> None:
        """ActiveSupport's attributes of a class can also be read from its instances."""
        default = call.options().get("default") or child(call.block, "body")
        for node, name in call.names():
            result = partial(self._inferred, default if default and call.block is None else None)
            draft = self.define_attribute(call, node, name, result, is_singleton=True)
            for alias in (name, f"{name}=", f"{name}?"):
                self.add_name(alias, draft, is_singleton=False)
            self.add_name(f"{name}?", draft)

    macro_mattr_reader = macro_mattr_writer = macro_thread_mattr_accessor = macro_mattr_accessor
    macro_cattr_accessor = macro_cattr_reader = macro_cattr_writer = macro_class_attribute = macro_mattr_accessor

    def _inferred(self, node: Node | None) -> int:
        return self.table.inferred(self.lower(node))

    def read_unknown_macro(self, call: Call) -> None:
        """A macro with a name like `def_node_matcher` or `config_accessor` defines the methods that it is given."""
        if (kind := _DEFINING_MACRO.fullmatch(call.name)) and call.block is None:
            names = [(node, name) for node, name in call.names() if node.type == "simple_symbol"]
            for node, name in names if kind["attribute"] else names[:1]:
                self.define_attribute(call, node, name, None)

    def macro_const(self, call: Call) -> None:
        """Define a property of one of Sorbet's structs."""
        if len(call.arguments) > 1 and call.first and (name := literal_name(call.first)):
            written = parse_type(text_of(call.arguments[1]))
            if written.name[:1].isupper() or written.arguments:
                self.define_attribute(call, call.first, name, partial(self.declared_value, written))

    macro_prop = macro_const

    def macro_sig(self, call: Call) -> None:
        if body := child(call.block, "body"):
            self.comments.add(call.node, is_comment=False)
            self.last_signature = call.node.end_byte, parse_sorbet_signature(text_of(body))
            self.open_block(call, replace(self.context, self_value=self.lazy_value(self._external_object)))

    def _external_object(self) -> int:
        return self.table.builtin_instance("BasicObject")

    def on_alias(self, node: Node, _: Captures) -> None:
        self.claim_all(node)
        if (new := child(node, "name")) and (old := child(node, "alias")) and new.type != "global_variable":
            self._define_alias(node, new, literal_name(new) or text_of(new), old, literal_name(old) or text_of(old))

    def macro_alias_method(self, call: Call) -> None:
        if len(names := call.names()) == len(call.arguments) == 2:
            self._define_alias(call.node, *names[0], *names[1])

    def _define_alias(self, node: Node, new: Node, name: str, old: Node, old_name: str) -> None:
        """An alias keeps the method that the name has now, even if the file redefines that name below."""
        context = self.context
        known = self.members[context.owner.ordinal if context.owner else 0].get(self.member_key(old_name))
        self._forward(self.define_member(node, new, name), old, known or partial(self._own_method, old_name))

    def _own_method(self, name: str) -> int:
        return self.table.member(self.this(), name)

    def _forward(self, draft: DefinitionDraft, node: Node, make: LazyExpr) -> None:
        """Make a method call another one, and take its result and its block from that."""
        target = self.in_method(make, is_singleton=draft.declaration.is_singleton)
        method = partial(self.bound_expr, target)
        draft.values.append(self.lazy_value(lambda: self.table.add_if_known(Op.CALL, method()), is_declared=True))
        draft.parameters = [self.lazy_value(lambda: self.expected_block(method()), is_declared=True)]
        self.use(EdgeKind.CALLS, node, method)

    def _delegate(self, call: Call, node: Node, name: str, target: Node, method: str) -> None:
        draft = self.define_named(call, node, name, is_singleton=call.name.startswith("def_single"))
        self._forward(draft, node, lambda: self.table.member(self._delegation_target(target), method))
        if (reader := literal_name(target)).isidentifier() and reader.islower():
            own = self.in_method(partial(self._own_method, reader), is_singleton=draft.declaration.is_singleton)
            self.use(EdgeKind.CALLS, target, partial(self.bound_expr, own))

    def _delegation_target(self, target: Node) -> int:
        if target.type in CONSTANT_NODES:
            return self.table.value_of(self.lower(target))
        row = self.this()
        for name in literal_name(target).removeprefix("self.").split("."):
            if name[:1].isupper():
                row = self.table.value_of(self.constant(name.split("::")))
            else:
                row = self.instance_variable(name) if name.startswith("@") else self.table.call_method(row, name)
        return row

    def macro_delegate(self, call: Call) -> None:
        options = call.options()
        if target := options.get("to"):
            prefix = options.get("prefix")
            word = literal_name(target).lstrip("@") if prefix and prefix.type == "true" else literal_name(prefix)
            for node, name in call.names():
                self._delegate(call, node, f"{word}_{name}" if word else name, target, name)

    def macro_def_delegators(self, call: Call) -> None:
        for node, name in call.names():
            if call.first and node != call.first:
                self._delegate(call, node, name, call.first, name)

    def macro_def_delegator(self, call: Call) -> None:
        names = [(node, name) for node, name in call.names() if node != call.first]
        if names and call.first:
            self._delegate(call, *names[-1], call.first, names[0][1])

    macro_def_instance_delegators = macro_def_single_delegators = macro_def_delegators
    macro_def_instance_delegator = macro_def_single_delegator = macro_def_delegator

    def macro_define_method(self, call: Call) -> None:
        is_singleton = call.name == "define_singleton_method"
        if call.first and (name := literal_name(call.first)):
            self.define_block_method(call, call.first, name, is_singleton=is_singleton)
        elif not is_singleton:
            self.open_block(call, self.instance_context())

    macro_define_singleton_method = macro_define_method

    def macro_private(self, call: Call) -> None:
        """Naming a method is a use of it. `private def name` is part of the method."""
        is_singleton = self.context.defines_singleton or call.name.endswith("class_method")
        for node, name in call.names():
            if name != self.language.allocator:
                own = self.in_method(partial(self._own_method, name), is_singleton=is_singleton)
                self.use(EdgeKind.REFERENCES, node, partial(self.bound_expr, own))

    macro_public = macro_protected = macro_private_class_method = macro_public_class_method = macro_private

    def macro_private_constant(self, call: Call) -> None:
        for node, name in call.names():
            self.use(EdgeKind.REFERENCES, node, partial(self.constant, [name]))

    def macro_module_function(self, call: Call) -> None:
        if not call.arguments:
            self.module_function_scopes.add(self.scope)
        names = [name for _, name in call.names()]
        names += [text_of(self.name_node(node)) for node in call.arguments if node.type == "method"]
        if owner := self.context.owner:
            for name in names:
                self.share_with_module(owner, name)
        self.macro_private(call)
