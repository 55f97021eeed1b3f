"""Record the names that Java writes as data, for the frameworks that ask for them by their place.

    place                 text                       subjects
    @Name                                            the annotation, what it is on, the type of that
    @Name.element         each string                the same, then the annotation's first class literal
    @Name.element                                    the same as for `@Name`, but the third is each class literal
    method(string)        each string argument       the receiver, the first argument
    method(first)         the first string argument  the receiver
    method(path)          `a.b` of `x.f("a").f("b")` `x`
    method(passed)        each string argument       the receiver, then those of the calls that the result reaches
    method(value)                                    the receiver, the last argument
    def name                                         the method
    abstract method       its name                   the method
    injected, qualified   a variable's or bean's     its type
    metamodel             `name` of `Owner_.name`    `Owner_`, `Owner`
    query                 the text, line for line    (none)

`@Name` is recorded only without the elements `value` and `name`, so that it can stand for their default.
A constant in an annotation has the text `=NAME`, which serves to match a name with its uses.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from synapses_graph.languages.grammar import child, children_of_type, nth_parent, subnodes, text_of
from synapses_graph.languages.java.annotations import Annotations
from synapses_graph.languages.java.strings import is_text, laid_out, query_at
from synapses_graph.languages.scopes import LazyExpr

if TYPE_CHECKING:
    from synapses_graph.languages.java.adapter import JavaExtractor

INJECTING_ANNOTATIONS = ("Autowired", "Inject", "Resource", "Bean")
COMPONENT = re.compile(r"Component|Service|Repository|Controller|Configuration|Advice|Application")
_SUGGESTS_INJECTION = re.compile(rf"@[\w.]*?(?:{'|'.join(INJECTING_ANNOTATIONS)}|{COMPONENT.pattern})".encode())
_GENERATES_CONSTRUCTOR = ("RequiredArgsConstructor", "AllArgsConstructor")
QUALIFIERS = (("Qualifier", "value"), ("Named", "value"), ("Resource", "name"))
_MAX_CONSUMER_STEPS = 4
_CALL_FORMS = ("string", "first", "path", "passed", "value")


@cache
def _names_in(places: frozenset[str]) -> frozenset[bytes]:
    """Return the methods and annotations that the places name, by which most nodes are rejected."""
    return frozenset(re.split(r"[(.]", place.removeprefix("@"))[0].encode() for place in places)


class NameRecorder:
    def __init__(self, adapter: "JavaExtractor", places: frozenset[str]) -> None:
        self._adapter = adapter
        self._places = places
        self._names = _names_in(places)
        self._may_inject = bool(_SUGGESTS_INJECTION.search(adapter.source))
        self._add = adapter.add_written_name
        self._query_end = 0

    def annotation(self, node: Node) -> None:
        adapter, name = self._adapter, child(node, "name")
        if name is None or (name.text or b"").rpartition(b".")[2] not in self._names:
            return
        place, declaration = f"@{text_of(name).rpartition('.')[2]}", nth_parent(node, 2)
        symbol = partial(adapter.table.symbol, adapter.owner.ordinal)
        declared = partial(adapter.instance, child(declaration, "type"))
        arguments = subnodes(child(node, "arguments"))
        keys = [child(argument, "key") for argument in arguments]
        is_named = any(key is None or key.text in (b"value", b"name") for key in keys)
        if place in self._places and not is_named:
            self._add(name, "", place, name, symbol, declared)
        for argument, key in zip(arguments, keys, strict=True):
            if (element := f"{place}.{text_of(key) if key else 'value'}") in self._places:
                value = child(argument, "value") if key else argument
                for item in subnodes(value) if value and value.type.endswith("initializer") else filter(None, [value]):
                    if is_text(item):
                        self._add(item, laid_out([item]), element, name, symbol, declared, *_class_literals(node))
                    elif item.type in ("identifier", "field_access"):
                        self._add(item, f"={text_of(child(item, 'field') or item)}", element, name, symbol, declared)
                    elif item.type == "class_literal":
                        self._add(item, "", element, name, symbol, partial(adapter.instance, child(item, 0)))

    def call(self, call: Node) -> None:
        name = call.child_by_field_name("name")
        if name is None or name.text not in self._names or not (arguments := self._adapter.arguments(call)):
            return
        receiver: Node | LazyExpr = child(call, "object") or self._adapter.this
        strings = [argument for argument in arguments if argument.type == "string_literal"]
        as_string, as_first, as_path, as_passed, as_value = (f"{text_of(name)}({form})" for form in _CALL_FORMS)
        for string in strings:
            if as_string in self._places:
                self._add(string, laid_out([string]), as_string, receiver, arguments[0])
            if as_passed in self._places:
                self._add(string, laid_out([string]), as_passed, receiver, *_consumers(call))
        if as_first in self._places and strings and strings[0] in arguments[: 1 + (len(arguments) > 2)]:
            self._add(strings[0], laid_out(strings[:1]), as_first, receiver)
        if as_path in self._places and strings and strings[0] == arguments[0]:
            self._add_path(call, strings[0], as_path)
        if as_value in self._places and not strings:
            self._add(name, "", as_value, receiver, arguments[-1])

    def _add_path(self, call: Node, last: Node, place: str) -> None:
        names, receiver = [laid_out([last])], child(call, "object")
        while receiver is not None and (first := child(receiver, "arguments", 0)) and first.type == "string_literal":
            if f"{text_of(child(receiver, 'name') or receiver)}(path)" not in self._places:
                break
            names.insert(0, laid_out([first]))
            receiver = child(receiver, "object")
        if receiver is not None:
            self._add(last, ".".join(names), place, receiver)

    def method(self, node: Node, *, is_abstract: bool = False) -> None:
        adapter, written = self._adapter, self._adapter.owner.definition.name
        is_named = f"def {written}" in self._places
        if not (is_named or is_abstract or self._may_inject):
            return
        annotations, symbol = Annotations(node), partial(adapter.table.symbol, adapter.owner.ordinal)
        if is_named:
            self._add(adapter.name_node(node), "", f"def {written}", symbol)
        if is_abstract and not any(name.endswith(("Query", "Procedure")) for name in annotations):
            self._add(adapter.name_node(node), written, "abstract method", symbol)
        is_constructor = node.type == "constructor_declaration"
        if any(name in annotations for name in INJECTING_ANNOTATIONS) or (
            is_constructor and _is_component(nth_parent(node, 2))
        ):
            for parameter in children_of_type(child(node, "parameters"), "formal_parameter"):
                self._add_injection(parameter, adapter.name_node(parameter), Annotations(parameter))

    def field(self, node: Node, name: Node, *, is_initialized: bool) -> None:
        if not self._may_inject:
            return
        annotations = Annotations(node)
        is_injected = any(name in annotations for name in INJECTING_ANNOTATIONS)
        if not is_injected and not is_initialized and annotations.has_keyword("final"):
            owner = nth_parent(node, 2) or node
            generators = self._adapter.lombok.annotations(owner) if _is_component(owner) else ()
            is_injected = any(name in generators for name in _GENERATES_CONSTRUCTOR)
        if is_injected:
            self._add_injection(node, name, annotations)

    def _add_injection(self, declaration: Node, name: Node, annotations: Annotations) -> None:
        declared = partial(self._adapter.instance, child(declaration, "type"))
        if not any(annotations.text(*qualifier) for qualifier in QUALIFIERS) and "Value" not in annotations:
            self._add(name, text_of(name), "injected", declared)

    def metamodel(self, access: Node) -> None:
        generated, name = child(access, "object"), child(access, "field")
        if generated is not None and name is not None:
            entity = partial(self._adapter.lookup, text_of(generated)[:-1], access.start_byte, types_only=True)
            self._add(name, text_of(name), "metamodel", generated, entity)

    def query(self, string: Node) -> None:
        if string.start_byte >= self._query_end and (parts := query_at(string)):
            self._query_end = parts[-1].end_byte
            self._add(parts[0], laid_out(parts), "query")


def _class_literals(annotation: Node) -> list[Node]:
    values = (child(argument, "value") or argument for argument in subnodes(child(annotation, "arguments")))
    return [value for value in values if value.type == "class_literal"][:1]


def _is_component(declaration: Node | None) -> bool:
    return declaration is not None and any(map(COMPONENT.search, Annotations(declaration)))


def _consumers(value: Node, steps: int = _MAX_CONSUMER_STEPS) -> Iterator[Node]:
    """Yield the receiver of each call that a value is passed to, also inside another value or through a variable."""
    parent = value.parent
    if parent is None or not steps:
        return
    if parent.type == "method_invocation":
        yield from _consumers(parent, steps)
    elif parent.type == "argument_list" and parent.parent is not None:
        yield from filter(None, [child(parent.parent, "object")])
        yield from _consumers(parent.parent, steps - 1)
    elif parent.type == "variable_declarator" and (name := child(parent, "name")):
        block = nth_parent(parent, 2)
        for found in re.finditer(rb"[(,]\s*(%s)\s*(?=[,)])" % re.escape(name.text or b""), (block or name).text or b""):
            start = (block or name).start_byte + found.start(1)
            if start > parent.end_byte and block and (use := block.descendant_for_byte_range(start, start + 1)):
                yield from _consumers(use, steps - 1)
