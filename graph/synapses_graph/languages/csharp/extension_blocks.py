"""Define the members of C#'s `extension` blocks.

An instance method is an extension method whose first parameter is the block's. Any other member extends the type.
"""

from functools import partial

from tree_sitter import Node

from synapses_graph.languages.blocks.definitions import DeclaredParameter, TypeParameters
from synapses_graph.languages.csharp.implicit_uses import CSharpImplicitUses
from synapses_graph.languages.csharp.values import bare_type_name, modifiers_of
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import Scope, ScopeKind


class CSharpExtensionBlocks(CSharpImplicitUses):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        # It maps the node id of an instance method to its block, and to the scope of the class around that.
        self.extension_methods: dict[int, tuple[Node, Scope]] = {}

    def on_extension_block(self, node: Node, _: Captures) -> None:
        receiver, body = self.receiver_parameter(node), next(iter(children_of_type(node, "extension_body")), node)
        for member in subnodes(body):
            if member.type == "method_declaration" and "static" not in modifiers_of(member):
                self.extension_methods[member.id] = node, self.scope
        extended = child(receiver, "type")
        self.enter(ScopeKind.BLOCK, node)
        type_parameters = self.bind_type_parameters(self.type_parameters(node))
        if name := child(receiver, "name"):
            self.bind_local(name, partial(self.instance, extended))
        extension = self.define_extension(bare_type_name(extended), "", partial(self.type_expr, extended))
        extension.declaration.type_parameters = type_parameters
        self.enter(ScopeKind.CLASS, body, extension)

    def receiver_parameter(self, block: Node) -> Node | None:
        return next(iter(children_of_type(block, "receiver_parameter")), None)

    def parameters(self, function: Node) -> list[DeclaredParameter]:
        if function.id not in self.extension_methods:
            return super().parameters(function)
        receiver = self.receiver_parameter(self.extension_methods[function.id][0])
        return [self.make_parameter(child(receiver, "name"), child(receiver, "type")), *super().parameters(function)]

    def type_parameters(self, definition: Node) -> TypeParameters:
        own = super().type_parameters(definition)
        if definition.id not in self.extension_methods:
            return own
        return [*super().type_parameters(self.extension_methods[definition.id][0]), *own]
