"""Record the names that PHP writes as data, for the frameworks that ask for them by their place.

place          text                                              subjects
method(0)      the string at that position, or each in its list  the receiver, or the class of a static call
method(*)      the same, at any position                         the same
method(keys)   each key of the arrays that are passed            the same
new(keys)      the same, for `new`                               the class
->             the name of a property that is read               the receiver
->=            the same, if it is assigned                       the same
$name          a property's string, or each one in its list      the class
$name(keys)    each key of a property's array                    the class
def name(keys) each key of the array that a method returns       the class
Name(*)        each string that an attribute is given            the class that it is in

A string after the first argument has that argument as its second subject. In a chain that starts with
`DB::table('users')`, a plain name is recorded as `users.name`.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, Final

from tree_sitter import Node

from synapses_graph.languages.facts import FileFacts
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.php.doc_types import ARRAY
from synapses_graph.languages.php.illuminate import IlluminateTypes
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.values import METHOD_CALLS
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter

PROPERTY: Final = "->"
ASSIGNED_PROPERTY: Final = "->="
_is_assigned = re.compile(rb"\s*=(?![=>])").match
_TABLE_QUERY = re.compile(rb"""\\?DB::(?:connection\([^()]*\)\s*->)?table\(["'](\w+)["']\)""")
_ARRAY = "array_creation_expression"


@cache
def _methods_in(places: frozenset[str]) -> frozenset[bytes]:
    """Return the methods that the places name, by which most calls are rejected."""
    return frozenset(found[1].encode() for place in places if (found := re.match(r"(\w+)\(", place)))


class NameRecorder(IlluminateTypes):
    _places: frozenset[str] = frozenset()
    _methods: frozenset[bytes] = frozenset()

    def extract(self, reader: type[TermReader[Any]] | None = None, calls: CallFilter | None = None) -> FileFacts:
        if calls is not None:
            self._places, self._methods = calls.name_places, _methods_in(calls.name_places)
        return super().extract(reader, calls)

    def on_call(self, call: Node, captures: Captures) -> None:
        super().on_call(call, captures)
        if call.type in METHOD_CALLS:
            name = call.child_by_field_name("name")
            if name is not None and self.source[name.start_byte : name.end_byte] in self._methods:
                self._add_arguments(call, text_of(name), partial(self.class_or_value, child(call, 0)))
        elif call.type == "object_creation_expression" and self.source.find(b"=>", *call.byte_range) >= 0:
            self._add_arguments(call, "new", partial(self.callee, call))

    def _add_arguments(self, call: Node, method: str, receiver: LazyExpr) -> None:
        arguments, table = self.arguments(call), _TABLE_QUERY.match(self.source, call.start_byte)
        prefix = f"{table[1].decode()}." if table else ""
        for position, argument in enumerate(arguments):
            subjects = () if table else (receiver, arguments[0]) if position else (receiver,)
            for place in (f"{method}({position})", f"{method}(*)"):
                self._add_strings(_items(argument), place, *subjects, prefix="" if "oin(0)" in place else prefix)
            self._add_strings(_keys(argument), f"{method}(keys)", *subjects, prefix=prefix)

    def _add_strings(self, strings: Iterator[Node], place: str, *subjects: Node | LazyExpr, prefix: str = "") -> None:
        for string in strings if place in self._places else ():
            if text := string_value(string):
                # A qualified column needs no receiver, so a known subject keeps it where the receiver is unknown.
                known = [partial(self.table.builtin_instance, ARRAY)] if "." in text and subjects else []
                self.add_written_name(string, text if "." in text else prefix + text, place, *subjects, *known)

    def on_attribute_use(self, attribute: Node, captures: Captures) -> None:
        super().on_attribute_use(attribute, captures)
        if (name := child(attribute, 0)) is not None and name.text in self._methods:
            self._add_arguments(attribute, text_of(name), self.this_type)

    def on_property(self, access: Node, captures: Captures) -> None:
        super().on_property(access, captures)
        receiver, name = access.child_by_field_name("object"), access.child_by_field_name("name")
        if receiver is not None and name is not None and name.type == "name" and PROPERTY in self._places:
            place = ASSIGNED_PROPERTY if _is_assigned(self.source, name.end_byte) else PROPERTY
            self.add_written_name(name, text_of(name), place, receiver)

    def on_properties(self, node: Node, captures: Captures) -> None:
        super().on_properties(node, captures)
        for element in children_of_type(node, "property_element"):
            if (name := child(element, "name")) and (value := child(element, "default_value")):
                self._add_strings(_items(value), text_of(name), self.this_type)
                self._add_strings(_keys(value), f"{text_of(name)}(keys)", self.this_type)

    def on_return(self, value: Node, captures: Captures) -> None:
        super().on_return(value, captures)
        if value.type == _ARRAY:
            self._add_strings(_keys(value), f"def {self.owner.definition.name}(keys)", self.this_type)


def _items(value: Node) -> Iterator[Node]:
    if value.type != _ARRAY:
        yield value
        return
    yield from (parts[0] for parts in map(subnodes, subnodes(value)) if len(parts) == 1)


def _keys(value: Node) -> Iterator[Node]:
    if value.type == _ARRAY:
        yield from (parts[0] for parts in map(subnodes, subnodes(value)) if len(parts) == 2)
