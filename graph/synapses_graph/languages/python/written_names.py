"""Declare the places where Python code writes a name as data, and record those that are keys or patterns."""

from functools import partial
from typing import Final

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, subnodes
from synapses_graph.languages.python.field_names import PythonFieldNames
from synapses_graph.languages.python.values import last_name


class Place:
    """How a name is written, and what its first subject is. A second subject is the function that takes the name."""

    QUERY: Final = "query"  # A method of a query, a manager or a factory is given it. The subject is the receiver.
    FIELD: Final = "field"  # It is a field of the subject, which is a record, its class or a query.
    KEYWORD: Final = "keyword"  # It is a keyword in a call of the subject.
    MEMBER: Final = "member"  # It is any member of the subject, as in `getattr`.
    KEY: Final = "key"  # It is a key of the subject.
    FORM_FIELD: Final = "form field"  # It is a field of the subject, if that is a form or a serializer.
    MODEL: Final = "model"  # It is the name or the label of the subject, which is a model.
    COLUMN: Final = "column"  # It is `table.column`, if the subject is a foreign key's class.
    OPTION: Final = "option "  # The class variable whose name follows lists it. The subject is the class.
    ARGUMENT: Final = "argument "  # The keyword that follows, or `0`, gives it to the field that is the subject.


def names_in(words: str, *, has_async: bool = False) -> frozenset[str]:
    return frozenset(prefix + word for word in words.split() for prefix in (("", "a") if has_async else ("",)))


_FORM_DICTIONARIES = names_in("cleaned_data validated_data fields initial errors base_fields")


class PythonWrittenNames(PythonFieldNames):
    def _class_expr(self) -> int:
        return self.table.symbol(ordinal) if (ordinal := self.enclosing_class()) else UNKNOWN

    def record_key(self, container: Node | None, key: Node | None) -> None:
        if container is None or key is None or key.type != "string":
            return
        name = self.source_text(container).rpartition(".")[2]
        if name == "data" and container.type == "attribute":
            self.add_string(key, Place.FORM_FIELD, (subnodes(container)[0],))
        elif name in _FORM_DICTIONARIES or (name in ("attrs", "data") and self.owner.definition.name == "validate"):
            self.add_string(key, Place.FORM_FIELD, (child(container, "object") or self._class_expr,))
        elif self._may_be_own_instance(container, "__getitem__") or self._may_be_row_of_values(name):
            self.add_string(key, Place.KEY, (container,))

    def _may_be_row_of_values(self, name: str) -> bool:
        return self.imports_models and name in self.scope.bindings and b".values(" in self.source

    def on_implicit_subscript(self, node: Node, captures: Captures) -> None:
        super().on_implicit_subscript(node, captures)
        container, key = node.child_by_field_name("value"), node.child_by_field_name("subscript")
        self.record_key(container, key)
        if node.id in self._written_subscripts:
            self.record_addition(container, key)

    def record_dictionary_keys(self, dictionary: Node, annotation: Node) -> None:
        """Record the keys of a dictionary that is assigned or returned as a declared type, which may be a TypedDict."""
        if last_name(annotation)[:1].isupper():
            subjects = (partial(self.annotated_value, annotation),)
            for pair in subnodes(dictionary):
                self.add_string(pair.child_by_field_name("key"), Place.KEY, subjects)

    def on_keyword_pattern(self, keyword: Node, captures: Captures) -> None:
        self.add_written_name(keyword, self.source_text(keyword), Place.MEMBER, captures["class"][0])
