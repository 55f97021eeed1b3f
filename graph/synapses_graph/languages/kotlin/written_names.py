"""Record the names that Kotlin writes as data, at the places that `java/written_names.py` lists.

This layer also makes a symbol of a lambda that handles a route.
"""

import re
from functools import partial
from typing import Any

from tree_sitter import Node

from synapses_graph.languages.facts import FileFacts, package_key
from synapses_graph.languages.grammar import Captures, text_of
from synapses_graph.languages.java import ENTITIES, SIMPLE_NAMES
from synapses_graph.languages.java.written_names import COMPONENT, INJECTING_ANNOTATIONS, QUALIFIERS
from synapses_graph.languages.kotlin.adapter import KotlinExtractor
from synapses_graph.languages.kotlin.annotations import STRING_NODES, Annotation, annotations_in, class_in_literal
from synapses_graph.languages.kotlin.calls import Call
from synapses_graph.languages.kotlin.types import TYPE_NODES, first_child, name_of, node_after
from synapses_graph.languages.language import Language
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.languages.term_reader import TermReader
from synapses_graph.languages.terms import CallFilter
from synapses_graph.model import SymbolKind

_HANDLER_CALL = re.compile(r"(?i)get|post|put|patch|delete|head|options|handle|webSocket|sse")
_has_routing = re.compile(rb"\.routing\b|\b(?:coR|r)outer\s*\{|RouterFunctionDsl\b").search
_is_query = re.compile(rb'"+\s*(?:select|from|update|delete|insert|with)\b', re.IGNORECASE).match
_TEMPLATE_OR_ESCAPE = re.compile(r"""\\(["$])|\\.|\$\{[^{}\n]*\}|\$\w+""")
_NOT_IN_SYMBOL_NAME = re.compile(r'["`,#\s]+|::')
_MAX_PATH_CHARS = 70


def _text_of_string(node: Node) -> str:
    """Each word stays on its line, and a template's value becomes `?`."""
    text = text_of(node)
    if node.type == "multiline_string_literal":
        return re.sub(r"\$\{[^{}\n]*\}|\$\w+", "?", text[3:-3])
    return _TEMPLATE_OR_ESCAPE.sub(lambda found: found[1] or ("?" if found[0][0] == "$" else " "), text[1:-1])


def _is_html_head(call: Call) -> bool:
    """kotlinx.html has a `head { }` too."""
    return call.name is not None and call.name.text == b"head" and len(call.arguments) == 1


def _may_be_router(receiver: Node | None) -> bool:
    return receiver is None or bool(re.fullmatch(r"this(?:@\w+)?|r|parent|\w*[rR]out(?:e|er|ing)", text_of(receiver)))


class KotlinWrittenNames(KotlinExtractor):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._places = frozenset[str]()
        self._components: set[int] = set()
        self._has_routing = bool(_has_routing(self.source))

    def extract(self, reader: type[TermReader[Any]] | None = None, calls: CallFilter | None = None) -> FileFacts:
        self._places = calls.name_places if calls else self._places
        return super().extract(reader, calls)

    def on_class(self, node: Node, captures: Captures) -> None:
        super().on_class(node, captures)
        draft, annotations = self.owner, self._record_annotations(node, None)
        name, symbol = draft.definition.name, self.table.symbol(draft.ordinal)
        if any(map(COMPONENT.search, annotations)):
            self._components.add(draft.ordinal)
        if "Entity" in annotations:
            self.published[package_key(ENTITIES, annotations["Entity"].text("name") or name)].append(symbol)
        if not draft.declaration.parent and draft.definition.kind is SymbolKind.CLASS:
            aliases = (annotations[key].text() for key in ("Alias", "Component", "Service") if key in annotations)
            for known_as in sorted({name, *aliases} - {""}):
                self.published[package_key(SIMPLE_NAMES, known_as.lower())].append(symbol)

    def on_function(self, node: Node, captures: Captures) -> None:
        super().on_function(node, captures)
        draft, name = self.owner, self.name_node(node)
        annotations = self._record_annotations(node, node_after(node, ":"))
        symbol = partial(self.table.symbol, draft.ordinal)
        if (place := f"def {draft.definition.name}") in self._places:
            self.add_written_name(name, "", place, symbol)
        is_abstract = self.body(node) is None and draft.definition.kind is SymbolKind.METHOD
        if is_abstract and self._places and not any(key.endswith(("Query", "Procedure")) for key in annotations):
            self.add_written_name(name, draft.definition.name, "abstract method", symbol)
        for parameter in self.parameters(node) if "Bean" in annotations else ():
            if parameter.name is not None and parameter.typed_value is not None:
                self.add_written_name(parameter.name, name_of(parameter.name), "injected", parameter.typed_value)

    def on_class_parameter(self, node: Node, captures: Captures) -> None:
        is_injected = self.scope.owner in self._components
        super().on_class_parameter(node, captures)
        self._record_variable(node, node, is_injected=is_injected)

    def on_property(self, node: Node, captures: Captures) -> None:
        is_member = self.scope.kind is ScopeKind.CLASS
        super().on_property(node, captures)
        if is_member and (variable := first_child(node, "variable_declaration")):
            self._record_variable(node, variable, is_injected=False)

    def _record_variable(self, node: Node, variable: Node, *, is_injected: bool) -> None:
        name, declared = first_child(variable, "identifier"), first_child(variable, *TYPE_NODES)
        annotations = self._record_annotations(node, declared)
        is_named = "Value" in annotations or any(annotations[a].text(key) for a, key in QUALIFIERS if a in annotations)
        if name and not is_named and (is_injected or not annotations.keys().isdisjoint(INJECTING_ANNOTATIONS)):
            self.add_written_name(name, name_of(name), "injected", partial(self.instance, declared))

    def _record_annotations(self, node: Node, declared: Node | None) -> dict[str, Annotation]:
        annotations = annotations_in(self.modifiers(node))
        for annotation in annotations.values() if self._places else ():
            self._record_annotation(annotation, declared)
        return annotations

    def _record_annotation(self, annotation: Annotation, declared: Node | None) -> None:
        place, elements = f"@{annotation.name}", annotation.elements
        around = (partial(self.type_expr, annotation.type), partial(self.table.symbol, self.owner.ordinal))
        subjects = (*around, partial(self.instance, declared))
        if place in self._places and elements.keys().isdisjoint(("value", "name")):
            self.add_written_name(annotation.type, "", place, *subjects)
        for element, item in ((f"{place}.{key}", item) for key, items in elements.items() for item in items):
            if element not in self._places:
                continue
            if item.type in STRING_NODES:
                self.add_written_name(item, _text_of_string(item), element, *subjects)
            elif named := class_in_literal(item):
                self.add_written_name(item, "", element, *around, partial(self.instance, named))
            elif item.type in ("identifier", "navigation_expression"):
                self.add_written_name(item, f"={text_of(item).rpartition('.')[2]}", element, *subjects)

    def on_call(self, node: Node, captures: Captures) -> None:
        super().on_call(node, captures)
        call = self.read_call(node)
        if call.node != node or call.name is None or not call.arguments:
            return
        name, first, last = name_of(call.name), call.arguments[0][1], call.arguments[-1][1]
        receiver = call.receiver or self.this
        if first.type in STRING_NODES:
            for place in (f"{name}(string)", f"{name}(first)"):
                if place in self._places:
                    self.add_written_name(first, _text_of_string(first), place, receiver, first)
        elif (place := f"{name}(value)") in self._places:
            self.add_written_name(call.name, "", place, receiver, last)

    def on_string(self, node: Node, captures: Captures) -> None:
        super().on_string(node, captures)
        self.on_text_block(node, captures)

    def on_text_block(self, node: Node, _: Captures) -> None:
        if "query" in self._places and _is_query(self.source, node.start_byte):
            self.add_written_name(node, _text_of_string(node), "query")

    def on_lambda(self, node: Node, captures: Captures) -> None:
        call = self.call_taking(node) if self._has_routing else None
        name = name_of(call.name) if call and call.name and _may_be_router(call.receiver) else ""
        if call and _HANDLER_CALL.fullmatch(name) and call.arguments[-1][1] == node and not _is_html_head(call):
            path = next(iter([*(argument for _, argument in call.arguments[:-1]), *call.type_arguments]), None)
            words = _NOT_IN_SYMBOL_NAME.sub(" ", text_of(path)[:_MAX_PATH_CHARS] if path else "").split()
            self.enter(ScopeKind.BLOCK, node)
            draft = self.define_symbol(SymbolKind.FUNCTION, node, node, " ".join([name, *words, "handler"]))
            draft.definition.signature = text_of(call.node).partition("\n")[0].removesuffix("{").strip()[:120]
            draft.declaration.name = ""  # Editing a route then leaves the outline unchanged.
        super().on_lambda(node, captures)
