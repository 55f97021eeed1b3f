"""Bash. A script sees its own functions and variables, and those of the files that it sources."""

import re

from tree_sitter import Node, Tree

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.grammar import Captures, text_of
from synapses_graph.languages.outlined.adapter import OutlinedExtractor
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import SymbolKind

_BATS_TEST = re.compile(rb"""(?m)^([ \t]*)@test +(["']?)(.*?)\2[ \t]*(?=\{[ \t]*$)""")
_SHELL_EXPANSION_PREFIX = re.compile(r".*(?:[)}`]|\$\w+)(?=/)", re.DOTALL)


class BashExtractor(OutlinedExtractor):
    name_node_types = frozenset({"variable_name"})

    def parse(self, source: bytes) -> Tree:
        """Replace the header of each Bats test with a function header of the same length."""
        if not self.path.endswith(".bats"):
            return super().parse(source)
        return self.grammar.parse(_BATS_TEST.sub(lambda test: b"_" * (len(test[0]) - 2) + b"()", source))

    def define_symbol(self, kind: SymbolKind, node: Node, name: Node, text: str = "") -> DefinitionDraft:
        test = _BATS_TEST.match(self.source, node.start_byte)
        return super().define_symbol(kind, node, name, test[3].decode(errors="ignore") if test else text)

    def on_import(self, node: Node, captures: Captures) -> None:
        path = _SHELL_EXPANSION_PREFIX.sub("$", re.sub("[\"']", "", text_of(captures["path"][0])))
        if captures["keyword"][0].text == b"load" and not path.endswith(("sh", ".bats")):
            path += ".bash"
        module = self.import_module(node, path)
        self.drafts[0].wildcards.append(self.lazy_value(lambda: module))

    def on_local_declaration(self, node: Node, captures: Captures) -> None:
        if self.scope.kind is ScopeKind.FUNCTION:
            self.on_local(node, captures)

    def on_assignment(self, node: Node, captures: Captures) -> None:
        if self.scope.kind is ScopeKind.FILE and text_of(captures["name"][0]) not in self.scope.bindings:
            self.on_definition_variable(node, captures)

    def lookup_callee(self, receiver: Node | None, name: Node) -> int:
        """Look up only functions, because a variable never shadows a command."""
        return self.lookup(f"{text_of(name)}()")
