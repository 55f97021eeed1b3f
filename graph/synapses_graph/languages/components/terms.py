"""Read the terms of a component."""

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, children_of_type
from synapses_graph.languages.typescript.terms import TypeScriptTerms


class ComponentTerms(TypeScriptTerms):
    def visit_export(self, node: Node, captures: Captures) -> None:
        """Importers get the component itself, and not the options that its script exports."""
        if not children_of_type(node, "default"):
            super().visit_export(node, captures)
