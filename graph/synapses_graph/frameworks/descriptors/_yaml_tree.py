"""A YAML file as a tree whose nodes know their lines."""

from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.frameworks.settings._documents import ITEM, yaml_entries


class YamlNode(Struct, eq=False):
    key: str = ""
    value: str = ""  # It is empty for a mapping or a list.
    line: int = 0
    end_line: int = 0
    children: list["YamlNode"] = []

    def __getitem__(self, key: str) -> "YamlNode":
        """A missing key gives an empty node."""
        return next((child for child in self.children if child.key == key), None) or YamlNode()

    def __iter__(self) -> Iterator["YamlNode"]:
        return iter(self.children)

    @property
    def is_item(self) -> bool:
        return self.key == ITEM

    def texts(self) -> list[str]:
        """Return the items of a list, or a scalar alone."""
        return [node.value for node in self.children or [self] if node.value]

    def mapping(self) -> dict[str, str]:
        return {child.key: child.value for child in self.children}


def yaml_tree(text: str) -> YamlNode:
    """What Symfony keeps to one environment, under `when@dev`, is put with the rest."""
    stack = [YamlNode()]
    for entry in yaml_entries(text):
        del stack[len(entry.path) :]
        if len(entry.path) == 1 and entry.path[0].startswith("when@"):
            stack.append(stack[0])
        else:
            stack[-1].children.append(node := YamlNode(entry.path[-1], entry.value or "", entry.line, entry.end_line))
            stack.append(node)
    return stack[0]
