"""Read the parts of Ruby's syntax that several jobs need: calls, symbols and keyword arguments."""

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes, text_of

CONSTANT_NODES = ("constant", "scope_resolution")
_QUOTED_NODES = ("string", "delimited_symbol", "bare_symbol", "bare_string")
_LIST_NODES = ("splat_argument", "array", "symbol_array", "string_array")


class Call(Struct, gc=False):
    node: Node
    receiver: Node | None
    name_node: Node  # For `f.()`, this is the call itself.
    name: str
    arguments: list[Node]  # A block that is passed with `&` is the last.
    block: Node | None

    @property
    def first(self) -> Node | None:
        return self.arguments[0] if self.arguments else None

    @property
    def block_argument(self) -> Node | None:
        last = self.arguments[-1] if self.arguments else None
        return last if last is not None and last.type == "block_argument" else None

    def names(self) -> list[tuple[Node, str]]:
        """Return the arguments that are symbols or plain strings, with those in a literal list."""
        return literal_names(self.arguments)

    def options(self) -> dict[str, Node]:
        """Return the value of each keyword argument."""
        return {name: value for _, name, value in keywords(self.arguments) if value is not None}


def read_call(node: Node) -> Call:
    field = node.child_by_field_name
    method, arguments = field("method"), field("arguments")
    name = "call" if method is None else text_of(method)
    return Call(node, field("receiver"), method or node, name, subnodes(arguments), field("block"))


def literal_name(node: Node | None) -> str:
    """Return the text of a symbol, or of a string without interpolation. Any other node has none."""
    if node is None:
        return ""
    kind = node.type
    if kind == "simple_symbol":
        return text_of(node)[1:]
    if kind == "hash_key_symbol":
        return text_of(node)
    parts = node.named_children if kind in _QUOTED_NODES else []
    return text_of(parts[0]) if len(parts) == 1 and parts[0].type == "string_content" else ""


def literal_names(nodes: list[Node]) -> list[tuple[Node, str]]:
    names = []
    for node in nodes:
        if node.type in _LIST_NODES:
            names += literal_names(subnodes(node))
        elif name := literal_name(node):
            names.append((node, name))
    return names


def keywords(arguments: list[Node]) -> list[tuple[Node, str, Node | None]]:
    """Return the key's node, the key and the value of each pair whose key is a name."""
    pairs = [pair for node in arguments for pair in (subnodes(node) if node.type == "hash" else (node,))]
    keys = [(key, pair) for pair in pairs if pair.type == "pair" and (key := child(pair, "key"))]
    return [(key, name, child(pair, "value")) for key, pair in keys if (name := literal_name(key))]


def constant_path(node: Node | None) -> list[str]:
    """Return the names in `A::B`, after an empty one for `::A`. Any other expression has none."""
    if node is None or node.type not in CONSTANT_NODES:
        return []
    path = [name.strip() for name in text_of(node).split("::")]
    return path if all(name.isidentifier() and name[0].isupper() for name in path[path[0] == "" :]) else []


def camelize(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))
