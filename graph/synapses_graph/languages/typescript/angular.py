"""Record what Angular's decorators say: a class's selector, inputs and outputs, and where its templates are."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.paths import folder_of, join_path
from synapses_graph.languages.typescript.angular_keys import DECORATOR, HOST_MEMBER, INPUT, OUTPUT, angular_key
from synapses_graph.languages.typescript.definitions import strip_casts
from synapses_graph.languages.typescript.events import TypeScriptEvents
from synapses_graph.languages.typescript.values import unquote

_KEPT_OPTIONS = ("selector", "exportAs", "name", "standalone", "templateUrl")
_LIST_OPTIONS = ("imports", "hostDirectives")  # Only their presence is kept. The terms have their items.
_CLASS_DECORATORS = ("Component", "Directive", "Pipe", "NgModule")
_PORT_BY_CALLEE = {"Input": INPUT, "input": INPUT, "model": INPUT}
_PORT_BY_CALLEE |= dict.fromkeys(("Output", "output", "outputFromObservable"), OUTPUT)
_STRING_NODE_TYPES = ("string", "template_string")
_NEGATION = re.compile(r":not\([^)]*\)")
_SELECTED_NAME = (re.compile(r"\[([^\]=]+)"), re.compile(r"([\w-]+)"))
_NAME_IN_A_LIST = re.compile(rb"[\[,]\s*([A-Z]\w*)(?=\s*[\],/])|\n\s*([A-Z]\w*)(?=\s*[\],/])")


class TypeScriptAngular(TypeScriptEvents):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._uses_angular = b"@angular/core" in self.source

    def on_class(self, node: Node, captures: Captures) -> None:
        super().on_class(node, captures)
        if not self._uses_angular:
            return
        literals = dict(_member_literals(self.body(node)))
        for holder in (self.extents.get(node.id), node):
            for call in _decorator_calls(holder):
                if (name := _callee_name(call)) in _CLASS_DECORATORS:
                    options = _options(child(call, "arguments", 0))
                    literals |= {DECORATOR: name, **dict(_option_literals(options))}
                    self._add_templates(node, options)
        self.drafts_by_node[node.id].declaration.literals = literals or None
        self.lookup_entries += [(key, self.path) for key in dict.fromkeys(self._lookup_keys(literals))]

    def _add_templates(self, component: Node, options: dict[str, Node]) -> None:
        written = [
            (value, "angular host binding") for key, value in _options(options.get("host")).items() if _binds(key)
        ]
        written += [(options["template"], "angular template")] if "template" in options else []
        for value, place in written:
            if value.type in _STRING_NODE_TYPES:
                self.add_written_name(value, _string_value(value), place, lambda: self.lower_class(component))

    def _lookup_keys(self, literals: dict[str, str]) -> Iterator[str]:
        for selector in _NEGATION.sub("", literals.get("selector", "")).split(","):
            # Any element that matches has this name, as an attribute, a tag or a CSS class.
            if found := next(filter(None, (pattern.search(selector) for pattern in _SELECTED_NAME)), None):
                yield angular_key("selector", found[1].strip().replace("\\", ""))
        if literals.get(DECORATOR) == "Pipe" and "name" in literals:
            yield angular_key("pipe", literals["name"])
        if "templateUrl" in literals:
            yield angular_key("template", join_path(folder_of(self.path), literals["templateUrl"]))
        if literals.get(DECORATOR) == "NgModule":  # Its declarations are often gathered in constants first.
            yield from (angular_key("class", (a or b).decode()) for a, b in _NAME_IN_A_LIST.findall(self.source))


def _decorator_calls(node: Node | None) -> list[Node]:
    return [call for decorator in children_of_type(node, "decorator") if (call := child(decorator, 0))]


def _callee_name(call: Node | None) -> str:
    return unquote(child(call, "function")).removesuffix(".required").rpartition(".")[2]


def _options(literal: Node | None) -> dict[str, Node]:
    pairs = children_of_type(strip_casts(literal), "pair")
    return {unquote(child(pair, "key")): value for pair in pairs if (value := child(pair, "value"))}


def _binds(host_key: str) -> bool:
    return host_key.startswith(("[", "("))


def _string_value(string: Node) -> str:
    """Every line stays where it is. What a substitution adds is unknown."""
    text = text_of(string)[1:-1]
    for substitution in map(text_of, children_of_type(string, "template_substitution")):
        text = text.replace(substitution, "\n" * substitution.count("\n"), 1)
    return re.sub(r"\\([^\n])", lambda escape: " " if escape[1] in "nrt" else escape[1], text)


def _option_literals(options: dict[str, Node]) -> Iterator[tuple[str, str]]:
    for key, value in options.items():
        if key in _KEPT_OPTIONS and value.type in (*_STRING_NODE_TYPES, "true", "false"):
            yield key, unquote(value)
        elif key in _LIST_OPTIONS:
            yield key, ""
        for item in subnodes(value) if key in ("inputs", "outputs") else ():
            fields = {name: unquote(field) for name, field in _options(item).items()}
            member, _, alias = (part.strip() for part in fields.get("name", unquote(item)).partition(":"))
            yield (INPUT if key == "inputs" else OUTPUT) + (fields.get("alias") or alias or member), member


def _member_literals(body: Node | None) -> Iterator[tuple[str, str]]:
    """A method's decorators come before it, and a field's are inside it."""
    calls: list[Node | None] = []
    for member in subnodes(body):
        if member.type == "decorator":
            calls.append(child(member, 0))
            continue
        name = unquote(child(member, "name"))
        for call in (*calls, *_decorator_calls(member), child(member, "value")):
            callee = _callee_name(call)
            if callee in ("HostListener", "HostBinding"):
                yield HOST_MEMBER + name, name
            elif call is not None and callee in _PORT_BY_CALLEE:
                public = _alias(call, is_decorator=callee.istitle()) or name
                yield _PORT_BY_CALLEE[callee] + public, name
                yield from [(f"{OUTPUT}{public}Change", name)] if callee == "model" else []
        calls = []


def _alias(call: Node, *, is_decorator: bool) -> str:
    last = child(call, "arguments", -1)
    if is_decorator and last is not None and last.type in _STRING_NODE_TYPES:
        return unquote(last)
    return unquote(_options(last).get("alias"))
