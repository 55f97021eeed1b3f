"""Read what PHPUnit, Mockery and Pest name in tests: data providers, mocks and their methods, and tests' titles.

The libraries are recognized by their methods' names in test files, since projects wrap them in base classes and traits.
"""

import re
from functools import partial

from tree_sitter import Node

from synapses_graph.languages.expressions import UNKNOWN
from synapses_graph.languages.grammar import Captures, child, subnodes, text_of
from synapses_graph.languages.language import Language
from synapses_graph.languages.php.indirect_uses import PhpIndirectUses
from synapses_graph.languages.php.names import string_value
from synapses_graph.languages.php.narrowing import rest_of_block
from synapses_graph.languages.php.values import METHOD_CALLS
from synapses_graph.languages.scopes import ScopeKind
from synapses_graph.model import SymbolKind

_MAKES_MOCK = re.compile(
    r"create(?:Configured|Partial)?(?:Mock|Stub)|createTestProxy|getMock(?:ForAbstractClass|ForTrait)?"
    r"|mock|partialMock|spy"
)
# These configure a mock, or Laravel's test case.
_RETURNS_RECEIVER = frozenset({"makePartial", "shouldAllowMockingProtectedMethods", "shouldIgnoreMissing", "reveal"})
_RETURNS_RECEIVER |= {"actingAs", "withHeader", "withHeaders", "withSession", "withoutMiddleware", "followingRedirects"}
_NAMES_METHOD = frozenset({"method", "shouldReceive", "shouldNotReceive", "shouldHaveReceived", "allows", "expects"})
_NAMES_METHOD |= {"shouldNotHaveReceived"}
_LISTS_METHODS = frozenset({"onlyMethods", "setMethods", "createPartialMock"})
_METHOD_ATTRIBUTE = re.compile(r"(?:DataProvider|Depends)(External)?(?:Using\w+Clone)?|(CoversMethod|UsesMethod)")
_METHOD_TAG = re.compile(r"(?:([\w\\]+)?::)?([\w\\]+)")
_TITLE_SEPARATORS = re.compile(r"[,#\s]+|::")
_MAX_TITLE_CHARS = 100


class PhpTests(PhpIndirectUses):
    def __init__(self, language: Language, path: str, text: str) -> None:
        super().__init__(language, path, text)
        self._is_test = self.drafts[0].definition.is_test
        self._pest_case = 0  # This hidden class is `$this` in Pest's closures.

    def on_function(self, node: Node, captures: Captures) -> None:
        super().on_function(node, captures)
        docblock = self.docblock(node)
        for tag in docblock.named("dataProvider", "depends", "covers") if self._is_test else ():
            if named := _METHOD_TAG.match(tag.text.removeprefix("clone ")):
                own = UNKNOWN if tag.name == "covers" else self.this()
                owner = self.class_in_string(named[1], node) if named[1] else own
                self.use_on_line(docblock.first_line + tag.line, self.table.member(owner, f"{named[2]}()"))

    def on_attribute_use(self, attribute: Node, captures: Captures) -> None:
        super().on_attribute_use(attribute, captures)
        match = _METHOD_ATTRIBUTE.fullmatch(text_of(attribute.children[0]).rpartition("\\")[2])
        if match and (arguments := self.arguments(attribute)):
            if not (match[1] or match[2]):
                self.use_method_named(arguments[0], partial(self.this))
            elif len(arguments) > 1:
                self.use_method_named(arguments[1], partial(self._mocked_class, arguments[0]))

    def on_call(self, call: Node, captures: Captures) -> None:
        name = self._name_of(call)
        if name in ("it", "test", "describe", "arch") and call.type == "function_call_expression":
            self._define_test(call, name)
        elif name in ("beforeEach", "beforeAll") and not self.enclosing_type():
            self._define_pest_case()
        super().on_call(call, captures)
        if name == "assertInstanceOf" and len(arguments := self.arguments(call)) > 1:
            self.narrow(arguments[1], partial(self._mock_of, arguments[0]), [rest_of_block(call)])
        elif name in _NAMES_METHOD and call.type in METHOD_CALLS and (arguments := self.arguments(call)):
            self.use_method_named(arguments[0], partial(self._configured_mock, call))
        elif name in _LISTS_METHODS and (arguments := self.arguments(call)):
            for element in subnodes(arguments[-1]):
                self.use_method_named(child(element, 0) or element, partial(self._built_mock, call))

    def _name_of(self, call: Node) -> str:
        name = self.callee_node(call) if self._is_test else None
        return self.source_text(name) if name is not None and name.type == "name" else ""

    def _define_test(self, call: Node, function: str) -> None:
        arguments = self.arguments(call)
        if not arguments or super().enclosing_type() or "string" not in arguments[0].type:
            return
        title, extent = arguments[0], call
        while extent.parent is not None and extent.parent.type in METHOD_CALLS:  # A data set follows as `->with(...)`.
            extent = extent.parent
        name = _TITLE_SEPARATORS.sub(" ", text_of(title)[1:-1]).strip()[:_MAX_TITLE_CHARS] or "test"
        kind = SymbolKind.MODULE if function == "describe" else SymbolKind.FUNCTION
        draft = self.define_symbol(kind, extent, title, name)
        draft.declaration.name = ""  # Editing the title then leaves the outline unchanged.
        definition = draft.definition
        definition.signature = f"{function}({text_of(title)[:_MAX_TITLE_CHARS]})"
        definition.header_end, definition.body_line = title.end_point[0] + 1, title.end_point[0] + 2
        self.enter(ScopeKind.BLOCK, extent, draft)

    def enclosing_type(self) -> int:
        """Pest binds each closure to the test case, so a test sees what `beforeEach` assigns to `$this`."""
        return super().enclosing_type() or self._pest_case

    def _define_pest_case(self) -> None:
        draft = self.define_hidden(SymbolKind.CLASS, "")
        self._pest_case = draft.ordinal
        self.receivers[draft.ordinal] = self.lazy_value(partial(self.table.symbol, draft.ordinal))

    def lower_function_call_expression(self, node: Node) -> int:
        name = self._name_of(node)
        if name in _RETURNS_RECEIVER and node.type == "member_call_expression":
            return self.table.first(super().lower_function_call_expression(node), self.lower(child(node, 0)))
        is_mock = name == "prophesize" or (name and _MAKES_MOCK.fullmatch(name))
        return (self._built_mock(node) if is_mock else UNKNOWN) or super().lower_function_call_expression(node)

    lower_member_call_expression = lower_scoped_call_expression = lower_function_call_expression

    def _built_mock(self, call: Node | None) -> int:
        """Return an instance of the class that a call names, or that the builder at the start of its chain names."""
        while call is not None and call.type in (*METHOD_CALLS, "function_call_expression"):
            name, arguments = self._name_of(call), self.arguments(call)
            if arguments and (name in ("getMockBuilder", "prophesize") or _MAKES_MOCK.fullmatch(name)):
                return self._mock_of(arguments[0])
            call = child(call, 0)
        return UNKNOWN

    def _mock_of(self, name: Node) -> int:
        return self.table.instance(self._mocked_class(name))

    def _mocked_class(self, name: Node) -> int:
        written = string_value(name)
        return self.lower(name) if written is None else self.class_in_string(written, name)

    def _configured_mock(self, call: Node) -> int:
        receiver = child(call, 0)
        while receiver is not None and receiver.type in METHOD_CALLS and self._name_of(receiver) == "expects":
            receiver = child(receiver, 0)
        return self.class_or_value(receiver)
