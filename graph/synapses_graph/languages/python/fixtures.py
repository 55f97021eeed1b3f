"""Publish pytest's fixtures, and make the parameters of tests and fixtures refer to them.

A parameter is a member of a hidden class, which stands for the fixtures that its function can see. The framework's
model generates that member, so the parameter has the fixture's type and each use of it is a use of the fixture.
"""

import re
from functools import partial
from typing import Final

from tree_sitter import Node

from synapses_graph.languages.drafts import DefinitionDraft
from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.facts import Op
from synapses_graph.languages.grammar import Captures, child, children_of_type, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.python.statements import PythonExtractor
from synapses_graph.languages.python.values import last_name, string_content
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import EdgeKind, SymbolKind

VISIBLE_FIXTURES: Final = "<fixtures>"
OUTER_FIXTURES: Final = "<outer fixtures>"  # A fixture that requests its own name gets the one that it overrides.
AUTOUSE: Final = "<autouse>"  # The fixtures that every test gets are published under this name too.
AUTOUSE_PLACE: Final = "test"  # The subject of this written name is the hidden class.
_FIXTURE_DECORATORS = frozenset({"fixture", "yield_fixture", "async_fixture"})
_OWN_NAME = re.compile(r"""\bname\s*=\s*["'](\w+)["']""")
_IS_AUTOUSE = re.compile(r"\bautouse\s*=\s*True")


def fixture_key(name: str) -> str:
    return f"fixture {name}"


class PythonFixtures(PythonExtractor):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._uses_pytest = self.drafts[0].definition.is_test or "pytest" in text
        self._fixture_classes: dict[tuple[int, str], int] = {}
        self._tested_classes: set[int] = set()

    def _fixtures(self, name: str = VISIBLE_FIXTURES) -> int:
        """Return the hidden class for the class or the file around the current place."""
        outer = self.scope
        self.scope = next(scope for scope in self.scopes() if scope.kind is ScopeKind.CLASS or scope.parent is None)
        if (key := (self.scope.owner, name)) not in self._fixture_classes:
            self._fixture_classes[key] = self.table.symbol(self.define_hidden(SymbolKind.CLASS, name).ordinal)
        self.scope = outer
        return self._fixture_classes[key]

    def on_definition_function(self, node: Node, captures: Captures) -> None:
        count = len(self.drafts)
        super().on_definition_function(node, captures)
        if self._uses_pytest and len(self.drafts) > count and self.scope.kind is not ScopeKind.FUNCTION:
            draft, extent = self.drafts[count], self.extents.get(node.id)
            decorators = {d: last_name(d) for d in children_of_type(extent, "decorator")} if extent else {}
            declared = next((text_of(d) for d, name in decorators.items() if name in _FIXTURE_DECORATORS), "")
            if declared:
                self._request_fixtures(draft, node, decorators, self._publish_fixture(draft, declared))
            elif draft.definition.is_test and draft.definition.name.startswith("test"):
                self._request_fixtures(draft, node, decorators)
                self._record_test(captures["name"][0])

    def _publish_fixture(self, draft: DefinitionDraft, decorator: str) -> str:
        name = own[1] if (own := _OWN_NAME.search(decorator)) else draft.definition.name
        for key in (name, AUTOUSE) if _IS_AUTOUSE.search(decorator) else (name,):
            self.published[fixture_key(key)].append(self.table.symbol(draft.ordinal))
        return name

    def _record_test(self, name: Node) -> None:
        """The first test of a class stands for all of them."""
        if self.scope.owner not in self._tested_classes:
            self._tested_classes |= {self.scope.owner} - {0}
            self.add_written_name(name, "", AUTOUSE_PLACE, partial(int, self._fixtures()))

    def _request_fixtures(
        self, draft: DefinitionDraft, node: Node, decorators: dict[Node, str], own_name: str = ""
    ) -> None:
        if not draft.parameters or draft.scope is None:
            return
        parameters = subnodes(node.child_by_field_name("parameters"))
        parameters = parameters[self.scope.kind is ScopeKind.CLASS and "staticmethod" not in decorators.values() :]
        given = {name for decorator, kind in decorators.items() for name in _given_names(decorator, kind)}
        for parameter in parameters[sum(_passes_mock(*item) for item in decorators.items()) :]:
            name = child(parameter, 0) if parameter.type == "typed_parameter" else parameter
            if name is not None and name.type == "identifier" and (text := text_of(name)) not in given:
                fixtures = self._fixtures(OUTER_FIXTURES if text == own_name else VISIBLE_FIXTURES)
                requested = partial(self._requested, fixtures, text, child(parameter, "type"))
                self.use(EdgeKind.REFERENCES, name, requested)
                draft.scope.bindings[text][0].make_expr = requested
                draft.scope.binds_symbols = True

    def _requested(self, fixtures: int, name: str, annotation: Node | None = None) -> int:
        """A declared type is the hidden class's type argument, and counts before the fixture's own."""
        if (declared := self.annotation_expr(annotation)) != UNKNOWN:
            fixtures = self.table.add(Op.INDEX, operands=(fixtures, declared))
        return self.table.member(self.table.instance(fixtures), name)

    def use_named_fixtures(self, arguments: Node | None) -> None:
        for string in children_of_type(arguments, "string") if arguments and self._uses_pytest else ():
            self.use(EdgeKind.REFERENCES, string, partial(self._requested, self._fixtures(), string_content(string)))


def _given_names(decorator: Node, kind: str) -> list[str]:
    """Return the parameters that `parametrize` or Hypothesis's `given` fills in, which are no fixtures."""
    arguments = subnodes(child(decorator, 0, "arguments"))
    if kind == "parametrize" and arguments and not any(last_name(child(a, "name")) == "indirect" for a in arguments):
        return re.findall(r"\w+", text_of(arguments[0]))
    return [last_name(child(argument, "name")) for argument in arguments] if kind == "given" else []


def _passes_mock(decorator: Node, kind: str) -> bool:
    """`patch` passes the mock that it makes as the next parameter, unless it is given a replacement."""
    arguments = subnodes(child(decorator, 0, "arguments"))
    count = sum(a.type != "keyword_argument" or last_name(child(a, "name")) == "new" for a in arguments)
    return count == {"patch": 1, "object": 2}.get(kind)
