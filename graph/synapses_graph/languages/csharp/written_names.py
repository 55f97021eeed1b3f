"""Record the calls, attributes and events in C# whose strings and types a framework may give a meaning.

A call of `Name` is at the place `call Name`, and an attribute at `attribute Name`. Only the places that some framework
reads are recorded. The text has a line `argument=string` for each string, where the argument is a keyword or position.
"""

import re
from collections.abc import Iterator
from functools import cache, partial, reduce
from typing import Any, Final

from tree_sitter import Node

from synapses_graph.languages.csharp.extension_blocks import CSharpExtensionBlocks
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import FileFacts, Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import LazyExpr
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter
from synapses_graph.model import SymbolKind

ANY_RECEIVER: Final = "**."  # A stub exports a generic method under this prefix if its receiver does not matter.
TYPE_IN_STRING: Final = "type in string"  # At this place, with a method's name after it, a string is a type argument.
SUBSCRIPTION: Final = "subscription"  # The subjects are an event and its handler.
RAISED_EVENT: Final = "raised event"
# A method that passes a parameter on to one of these is a wrapper of a bus, if it has such a name itself.
SEND_METHODS: Final = ("Send", "SendAsync", "Publish", "PublishAsync", "CreateStream", "GetResponse")
FORWARDED_TO: Final = "forwarded to "  # With a wrapper's name, it is the key of the receivers that the wrapper calls.
MEMBER_MARK: Final = "."  # It follows an argument whose line has the name of an anonymous object's member.


class Subject:
    """The positions of the expressions around a call or an attribute."""

    RECEIVER: Final = 0  # For an attribute, it is the definition that has it.
    RESULT: Final = 1
    TYPE_ARGUMENT: Final = 2  # It is an instance of the last one.
    SELECTED: Final = 3  # It is the member that an earlier call of the chain selects, as in `Property(p => p.Name)`.
    ARGUMENTS: Final = 4  # They start here. `typeof(T)` gives an instance of `T`.


_EVENT_NAME = re.compile(rb"event\s[^;{=()]*?(\w+)\s*[;{=]")
_QUALIFIED_TYPE = re.compile(r'"(?:[\w.]+#)?(\w+(?:[.+]\w+)+)"')
_PLAIN_STRING = re.compile(r'@?"([\w .,+#/-]+)"')
_LIST_NODES = frozenset(
    {"collection_expression", "collection_element", "expression_element", "initializer_expression"}
    | {"array_creation_expression", "implicit_array_creation_expression", "lambda_expression"}
)
_HANDLER_NODES = ("identifier", "member_access_expression")
_OPERAND_BY_CAST = {
    "cast_expression": -1,
    "as_expression": 0,
    "parenthesized_expression": 0,
    "postfix_unary_expression": 0,
}
_MAX_ARGUMENTS = 3


class CSharpWrittenNames(CSharpExtensionBlocks):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self.is_library_stub = self.is_library_stub or path.endswith(".stub.cs")
        self._places = self._stubbed_paths = frozenset[str]()
        self._read_names, self._typed_endings = _method_names(self._places)
        self._events = frozenset(_EVENT_NAME.findall(self.source))

    def extract(self, reader: type[TermReader[Any]] | None = None, calls: CallFilter | None = None) -> FileFacts:
        # Each migration has a designer file with a frozen copy of the whole model, which no later change concerns.
        if calls is not None and not (self.path.endswith(".Designer.cs") and b"BuildTargetModel" in self.source):
            self._places, self._stubbed_paths = calls.name_places, calls.stubbed_paths
            self._read_names, self._typed_endings = _method_names(calls.name_places)
        return super().extract(reader, calls)

    def callee(self, call: Node) -> int:
        """A stub's method gives the types of a generic call whose receiver is unknown, as most external ones are."""
        row, function = super().callee(call), call.child_by_field_name("function")
        if function is None or not self.source.endswith(self._typed_endings, 0, function.end_byte):
            return row
        name = child(function, "name") or function
        text = _bare_name(name)
        if text == "Count" and name.parent is not None and name.parent.type in self.member_nodes:
            return self.table.first(self.table.member(self.lower(self._receiver(call)), "_Count"), row)
        is_stubbed = ANY_RECEIVER + text in self._stubbed_paths
        types = self._type_arguments(call, name) if is_stubbed or name.type != "generic_name" else []
        if types and name.type != "generic_name":
            row = self.table.add_if_known(Op.INDEX, row, *types)
        method = self.table.add(Op.NAME, ANY_RECEIVER + text) if is_stubbed and types else UNKNOWN
        return self.table.first(row, self.table.add_if_known(Op.INDEX, method, *types)) or row

    def _type_arguments(self, call: Node, name: Node) -> list[int]:
        if name.type == "generic_name":
            return list(map(self.type_expr, self.type_arguments(name)))
        first = child(call, "arguments", 0) if f"{TYPE_IN_STRING} {text_of(name)}" in self._places else None
        written = _QUALIFIED_TYPE.fullmatch(text_of(first)) if first else None
        return [reduce(self.table.member, re.split(r"[.+]", written[1]), self.table.add(Op.PACKAGE))] if written else []

    def _receiver(self, call: Node) -> Node | None:
        callee = child(call, "function")
        return self.receiver_and_name(callee)[0] if callee is not None and callee.type in self.member_nodes else None

    def note_call(self, call: Node, name: bytes) -> None:
        if self._events:
            self._note_event(self._receiver(call) if name.endswith(b"Invoke") else child(call, "function"))
        if name in self._read_names and (written := _method_name(call)):
            self._add_call(call, written)

    def _add_call(self, call: Node, name: Node) -> None:
        text = _bare_name(name)
        places = [place for place in (f"call {text}", f"{TYPE_IN_STRING} {text}") if place in self._places]
        if places and (arguments := child(call, "arguments")):
            receiver = self._receiver(call)
            subjects = (
                partial(self._value, receiver) if receiver else self.this,
                partial(self.lower, call),
                lambda: self.table.instance((self._type_arguments(call, name) or [UNKNOWN])[-1]),
                partial(self._selected_member, receiver),
            )
            for place in places:
                self._add_arguments(arguments, place, *subjects)
            if text in SEND_METHODS and self.owner.definition.name in SEND_METHODS:
                self._publish_forwarding(call, text, subjects[Subject.RECEIVER])

    def _publish_forwarding(self, call: Node, method: str, receiver: LazyExpr) -> None:
        """Other files cannot see a wrapper's body, so a hidden variable in it is named after the method it calls."""
        message, wrapper = child(call, "arguments", 0, -1), call.parent
        while message is not None and message.type in _OPERAND_BY_CAST:
            message = child(message, _OPERAND_BY_CAST[message.type])
        while wrapper is not None and wrapper.type != "method_declaration":
            wrapper = wrapper.parent
        if message and wrapper and any(p.name and p.name.text == message.text for p in self.parameters(wrapper)):
            target = self.define_hidden(SymbolKind.VARIABLE, method)
            is_static = any(modifier.text == b"static" for modifier in children_of_type(wrapper, "modifier"))
            target.declaration.specifiers = ("static",) if is_static else ()
            target.values.append(self.lazy_value(receiver, is_declared=True))
            self.published[FORWARDED_TO + self.owner.definition.name].append(self.table.symbol(target.ordinal))

    def on_attribute_name(self, name: Node, captures: Captures) -> None:
        super().on_attribute_name(name, captures)
        place = f"attribute {_bare_name(child(name, 'name') or name).removesuffix('Attribute')}"
        if place in self._places:
            arguments = next(iter(children_of_type(name.parent, "attribute_argument_list")), name)
            owner = partial(self.table.symbol, self.owner.ordinal)
            self._add_arguments(arguments, place, owner, *[lambda: UNKNOWN] * (Subject.ARGUMENTS - 1))

    def _add_arguments(self, arguments: Node, place: str, *subjects: LazyExpr) -> None:
        written = [node for node in subnodes(arguments) if node.type.endswith("argument")]
        lines: list[str] = []
        for position, argument in enumerate(written):
            key = text_of(keyword) if (keyword := child(argument, "name")) else str(position)
            lines += (f"{key}{mark}={text}" for mark, text in _strings_in(child(argument, -1)))
        values = [partial(self._value, child(argument, -1)) for argument in written[:_MAX_ARGUMENTS]]
        self.add_written_name(arguments, "\n".join(dict.fromkeys(lines)), place, *subjects, *values, self._any_subject)

    def _any_subject(self) -> int:
        """Keep a call whose strings say all that matters. This subject has no value."""
        return self.table.add(Op.SEARCH_PATH)

    def _value(self, node: Node | None) -> int:
        is_type = node is not None and node.type == "typeof_expression"
        return self.instance(child(node, "type")) if is_type else self.lower(node)

    def _selected_member(self, link: Node | None) -> int:
        while link is not None and link.type == "invocation_expression":
            selector = child(link, "arguments", 0, -1)
            if selector is not None and selector.type == "lambda_expression":
                return self.expr_in_scope(selector, child(selector, "body"))
            link = self._receiver(link)
        return UNKNOWN

    def on_assignment(self, node: Node, captures: Captures) -> None:
        super().on_assignment(node, captures)
        left, operator, *_others, right = node.children
        if operator.type != "+=" or SUBSCRIPTION not in self._places:
            return
        if right.type.endswith("object_creation_expression"):  # `new EventHandler(OnSaved)`
            handler = child(next(iter(children_of_type(right, "argument_list")), None), 0, -1)
        else:  # A lambda that only calls a method stands for that method.
            handler = child(right, "body", "function") if right.type == "lambda_expression" else right
        if handler is not None and handler.type in _HANDLER_NODES:
            self.add_written_name(left, "", SUBSCRIPTION, left, partial(self.expr_in_scope, right, handler))

    def on_variables(self, node: Node, captures: Captures) -> None:
        """Older code copies an event to a variable, and raises that."""
        for declarator in children_of_type(node, "variable_declarator") if self._events else ():
            if declarator.child_count > 2:
                self._note_event(declarator.children[-1])
        super().on_variables(node, captures)

    def _note_event(self, node: Node | None) -> None:
        if node is not None and node.type in _HANDLER_NODES and (child(node, "name") or node).text in self._events:
            self.add_written_name(node, "", RAISED_EVENT, node)


@cache
def _method_names(places: frozenset[str]) -> tuple[frozenset[bytes], tuple[bytes, ...]]:
    """Return the names whose calls are recorded, and the endings of the callees that a stub may give a type."""
    pairs = [(kind, name.encode()) for kind, _, name in (place.rpartition(" ") for place in places)]
    typed = sorted(name for kind, name in pairs if kind == TYPE_IN_STRING)
    return frozenset(name for kind, name in pairs if kind in ("call", TYPE_IN_STRING)), (b">", b".Count", *typed)


def _method_name(call: Node) -> Node | None:
    callee = child(call, "function") or child(call, "type")
    return child(callee, "name") or callee


def _bare_name(name: Node) -> str:
    """A callee that is no name, such as a lambda, has none."""
    name = (child(name, 0) or name) if name.type == "generic_name" else name
    return text_of(name) if name.type == "identifier" else ""


def _strings_in(value: Node | None) -> Iterator[tuple[str, str]]:
    if value is None:
        return
    if value.type in _LIST_NODES:
        for item in subnodes(value):
            yield from _strings_in(item)
    elif value.type == "anonymous_object_creation_expression":
        names = (part for part in subnodes(value) if part.next_sibling and part.next_sibling.type == "=")
        yield from ((MEMBER_MARK, text_of(name)) for name in names)
    elif value.type.endswith("string_literal") and (found := _PLAIN_STRING.fullmatch(text_of(value))):
        yield "", found[1]
    elif (callee := child(value, "function")) is not None and callee.text == b"nameof":
        yield "", text_of(child(value, "arguments", 0) or value).rpartition(".")[2]
