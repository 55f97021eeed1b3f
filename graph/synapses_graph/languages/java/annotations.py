"""Read the annotations and keywords before a declaration, as they are written."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from synapses_graph.languages.grammar import child, children_of_type, subnodes, text_of


class Annotations:
    def __init__(self, declaration: Node, is_wanted: Callable[[str], bool] = bool) -> None:
        """`is_wanted` is given each annotation's name as it is written, with or without its package."""
        first = declaration.child(0)
        self._modifiers = first if first is not None and first.type == "modifiers" else None
        nodes = children_of_type(self._modifiers, "annotation", "marker_annotation")
        named = ((text_of(child(node, "name") or node), node) for node in nodes)
        self._by_name = {name.rpartition(".")[2]: node for name, node in named if is_wanted(name)}

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def has_keyword(self, keyword: str) -> bool:
        return bool(children_of_type(self._modifiers, keyword))

    def text(self, annotation: str, element: str = "value") -> str:
        """Return an element's source without quotes, or an empty string if it is not given."""
        for argument in subnodes(child(self._by_name.get(annotation), "arguments")):
            key = child(argument, "key")
            if (text_of(key) if key else "value") == element:
                return text_of(child(argument, "value") or argument if key else argument).strip('"')
        return ""
