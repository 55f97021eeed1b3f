"""Read RSpec's and Minitest's tests. An example group is a class, a `let` is its method, and an example a function."""

import re
from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.facts import embedder_key
from synapses_graph.languages.grammar import child, text_of
from synapses_graph.languages.ruby.class_factories import MIXIN_KINDS, RubyClassFactories
from synapses_graph.languages.ruby.classes import INCLUDED
from synapses_graph.languages.ruby.syntax import CONSTANT_NODES, Call, literal_name
from synapses_graph.model import EdgeKind, SymbolKind

GROUP_CALLS = frozenset({"describe", "context", "feature", "xdescribe", "xcontext", "fdescribe", "fcontext"})
SHARED_GROUP_CALLS = frozenset({"shared_examples", "shared_examples_for", "shared_context"})
EXAMPLE_CALLS = frozenset({"it", "specify", "example", "scenario", "its", "xit", "fit", "xspecify", "test", "should"})
EXAMPLE_GROUP = "RSpec.Core.ExampleGroup"
_NOT_IN_SYMBOL_NAME = re.compile(r"(?:[,#\s]|::)+")
_DESCRIBED_METHOD = re.compile(r"[#.]\w+[?!=]?")
_RAILS_ROLE = re.compile(r"(?:Helper|Controller)$")  # Such a spec has the method `helper` or `controller`.
_MAX_TITLE_CHARS = 100


def _title(call: Call) -> str:
    """An example without a title is named by its code."""
    parts = [node for node in call.arguments[:2] if node.type in ("string", *CONSTANT_NODES)] or call.arguments[:1]
    words = [literal_name(node) or text_of(node).strip("\"'") for node in parts]
    if len(parts) == 1 and parts[0].type in CONSTANT_NODES:  # The group must not share the name of its class.
        words.append("spec")
    text = " ".join(words) if words else text_of(child(call.block, "body") or call.name_node).partition("\n")[0]
    return _NOT_IN_SYMBOL_NAME.sub(" ", text).strip(" .")[:_MAX_TITLE_CHARS].strip() or call.name


def _shared_name(call: Call) -> str:
    """Shared examples are found as a constant, under a name that no real one can have."""
    title = literal_name(call.first) or (text_of(call.first) if call.first else "")
    return f"Shared {title.replace('.', ' ')}"


class RubySpecs(RubyClassFactories):
    def read_test_call(self, call: Call) -> None:
        """Define the group or the example that a call with a block makes, if it does."""
        context, is_test_file = self.context, self.drafts[0].definition.is_test
        is_qualified = call.receiver is not None and text_of(call.receiver).lstrip(":") == "RSpec"
        if not is_qualified and (call.receiver is not None or not is_test_file or context.method is not None):
            return
        if call.name in GROUP_CALLS and call.arguments:
            self._open_group(self._define_test(SymbolKind.MODULE, call), call)
        elif call.name in SHARED_GROUP_CALLS and call.arguments:
            self._open_shared_group(call)
        elif call.name in EXAMPLE_CALLS and context.owner is not None:
            example = self._define_test(SymbolKind.FUNCTION, call)
            self.open_block(call, replace(self.instance_context(), method=example), example)
            if call.name == "its" and call.first and (name := literal_name(call.first).partition(".")[0]):
                subject = self.in_method(lambda: self.table.member(self.subject(), name))
                self.use(EdgeKind.CALLS, call.first, partial(self.bound_expr, subject))

    def subject(self) -> int:
        return self.table.call_method(self.this(), "subject")

    def _define_test(self, kind: SymbolKind, call: Call) -> DefinitionDraft:
        draft = self.define_symbol(kind, call.node, call.name_node, _title(call))
        self.set_header_end(draft, call.node, call.first or call.name_node)
        draft.definition.is_test = True
        # A group finds the groups inside it by this name, and editing a title leaves the outline unchanged.
        draft.declaration.name = self.path if kind is SymbolKind.MODULE else ""
        return draft

    def _open_group(self, group: DefinitionDraft, call: Call) -> None:
        outer = self.context.owner if self.context.is_example_group or self._is_in_test_class() else None
        base = partial(self.class_expr, outer) if outer else partial(self.constant, ["", *EXAMPLE_GROUP.split(".")])
        self.set_superclass(self.register_opening(group), self.lazy_value(base))
        self.published[embedder_key(self.path)].append(self.table.symbol(group.ordinal))
        self.open_block(call, replace(self.body_context(group), is_example_group=True), group)
        if call.block is None or call.first is None:
            return
        scope, self.scope = self.scope, self.scopes_by_node[call.block.id]
        if call.first.type in CONSTANT_NODES and call.name in GROUP_CALLS:
            self._describe_class(call.first, is_outermost=outer is None)
        elif _DESCRIBED_METHOD.fullmatch(title := literal_name(call.first)):
            self.use(EdgeKind.REFERENCES, call.first, partial(self._described_method, title))
        self.scope = scope

    def _is_in_test_class(self) -> bool:
        owner = self.context.owner
        return owner is not None and owner.definition.kind is SymbolKind.CLASS

    def _describe_class(self, described: Node, *, is_outermost: bool) -> None:
        value = self.lazy_value(lambda: self.table.value_of(self.lower(described)))
        method = self.define_hidden_member("described_class", partial(self.bound_expr, value))
        self.add_name("described_class", method, is_singleton=True)
        if is_outermost and (role := _RAILS_ROLE.search(text_of(described))) and (group := self.context.owner):
            self.define_hidden_member(role[0].lower(), lambda: self.table.instance(self.bound_expr(value)))
            if role[0] == "Helper":
                self.add_mixin(group, INCLUDED, partial(self.bound_expr, value))
        if is_outermost:
            self.define_hidden_member("subject", lambda: self.table.instance(self.bound_expr(value)))

    def _described_method(self, title: str) -> int:
        described = self.table.call_method(self.this(), "described_class")
        owner = described if title[0] == "." else self.table.instance(described)
        return self.table.member(self.table.inferred(owner), title[1:])

    def _open_shared_group(self, call: Call) -> None:
        group, names, outer = self._define_test(SymbolKind.MODULE, call), (_shared_name(call),), self.context
        self.register_opening(group, names)
        self.publish_constant(group, names, is_definition=True)
        self.list_names(names)
        base = partial(self.constant, ["", *EXAMPLE_GROUP.split(".")])
        self.set_superclass(group, self.lazy_value(base))
        self.open_block(call, replace(self.body_context(group), is_example_group=True, nesting=outer.nesting), group)

    def _include_shared(self, group: DefinitionDraft, call: Call) -> None:
        shared = partial(self.constant, ["", _shared_name(call)])
        self.add_mixin(group, INCLUDED, shared)
        self.published[embedder_key(_shared_name(call))].append(self.table.symbol(group.ordinal))
        self.use(EdgeKind.REFERENCES, call.first or call.node, shared)

    def macro_include_context(self, call: Call) -> None:
        if self.context.is_example_group and (group := self.context.owner) and call.arguments:
            self._include_shared(group, call)
            self.open_block(call)

    macro_include_examples = macro_include_context

    def macro_it_behaves_like(self, call: Call) -> None:
        if self.context.is_example_group and call.arguments:
            group = self.hidden_opening(SymbolKind.MODULE, "")
            group.declaration.name = self.path
            self._open_group(group, call)
            self._include_shared(group, call)

    macro_it_should_behave_like = macro_it_behaves_like

    def macro_let(self, call: Call) -> None:
        if call.block is None or self.context.owner is None or not self.drafts[0].definition.is_test:
            return
        is_subject = call.name.startswith("subject")
        if name := literal_name(call.first) or ("subject" if is_subject else ""):
            method = self.define_block_method(call, call.first or call.name_node, name)
            # Only the group's own examples can call it, so a call on an unknown value never means it.
            method.definition.outer_ordinal = self.drafts[method.definition.parent].definition.outer_ordinal
            if is_subject:
                self.add_name("subject", method)

    macro_subject = macro_let_it_be = macro_given = macro_let

    def configure_examples(self, call: Call) -> None:
        """Read `config.include Helpers` in `RSpec.configure`, which adds to every group."""
        self.list_names((EXAMPLE_GROUP,), EXAMPLE_GROUP.count(".") + 1)
        group = self.hidden_opening(SymbolKind.CLASS, "", (EXAMPLE_GROUP,))
        self.mix_in(group, MIXIN_KINDS[call.name], call.arguments[:1])
