"""Read FactoryBot's definitions: the class that each factory makes, and the attributes that it sets."""

from tree_sitter import Node

from synapses_graph.languages.grammar import child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.ruby.conventions import FACTORY, Place, factory_key, generated_name
from synapses_graph.languages.ruby.syntax import Call, literal_name, literal_names, read_call
from synapses_graph.languages.ruby.views import RubyViews

_NOT_ATTRIBUTES = frozenset({"factory", "transient", "after", "before", "callback", "initialize_with", "to_create"})
_NAME_ATTRIBUTES = ("sequence", "association", "add_attribute")


class RubyFactories(RubyViews):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._factories: list[tuple[int, str]] = []  # Each has its end and its class. One may be nested in another.

    def read_factory(self, call: Call) -> None:
        """A factory makes the class that it names, or else its parent's, or else the one that it is named after."""
        if not (name := literal_name(call.first)) or b"FactoryBot" not in self.source:
            return
        options, start = call.options(), call.node.start_byte
        outer = next((made for end, made in reversed(self._factories) if start < end), "")
        written = literal_name(options["class"]) or text_of(options["class"]) if "class" in options else ""
        made = written or literal_name(options.get("parent")) or outer or name
        self._factories.append((call.node.end_byte, made))
        aliases = [alias for _, alias in literal_names([options["aliases"]] if "aliases" in options else [])]
        self.lookup_entries += [(factory_key(alias), made) for alias in (name, *aliases)]
        self._name_attributes(call.block, made)

    def _name_attributes(self, block: Node | None, made: str) -> None:
        for node in subnodes(child(block, "body")):
            call = read_call(node) if node.type == "call" else None
            if node.type == "identifier":
                self.add_written_name(node, f"{made}.{text_of(node)}=", Place.PARAMETER)
            elif call is None or call.receiver is not None or call.name in _NOT_ATTRIBUTES:
                continue
            elif call.name == "trait":
                self._name_attributes(call.block, made)
            else:
                name = literal_name(call.first) if call.name in _NAME_ATTRIBUTES else call.name
                self.add_written_name(call.name_node, f"{made}.{name}=", Place.PARAMETER)

    def class_of_factory(self, name: str) -> int:
        defined = self.table.call_method(self.this(), generated_name(FACTORY + name))
        return self.table.first(defined, super().class_of_factory(name))
