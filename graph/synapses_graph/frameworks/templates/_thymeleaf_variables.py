"""The properties that Thymeleaf's expressions read, as in `${owner.name}` and `*{name}`."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates._markup import Attribute, Tag
from synapses_graph.frameworks.templates._variables import MAX_STEPS, NOTHING, Locals, MemberPath, member_read
from synapses_graph.wiring.rows import ELEMENT, ContextRow, RenderRow, Row, Variable

_SELECTED = "#object"  # This local variable holds what `th:object` selects.
_EXPRESSION = re.compile(r"([$*])\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_OPERAND = re.compile(r"'[^']*+'|(?<![\w.#@])(?P<name>[A-Za-z_]\w*+|#object)")
_STEP = re.compile(r"\??\.(\w++)(?:\([^()]*+\))?|\['(\w++)'\]|\[[^\[\]]*+\]")
_LOOP = re.compile(r"\s*+(\w++)\s*+(?:,\s*+\w++\s*+)?:")
_ASSIGNMENT = re.compile(r"(?:^|[,(])\s*+(\w++)\s*+=(?!=)")
_FRAGMENT_CALL = re.compile(r"(?:^|::)\s*+([\w-]++)\s*+\((.*)\)", re.DOTALL)
_ARGUMENT = re.compile(r"(?:[^,{'(]|\{[^{}]*+\}|'[^']*+'|\([^()]*+\))++")
_VOID_ELEMENTS = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
_MAX_DEPTH = 200
_MAX_CALL_CHARS = 1000

_Found = Iterator[tuple[int, Row]]  # Each row comes with its offset.


class ThymeleafVariables:
    """Reads a template's tags in order. A local variable holds until its element ends."""

    def __init__(self) -> None:
        self._locals = Locals()
        self._open: list[str] = []

    def enter(self, tag: Tag, attributes: dict[str, Attribute]) -> _Found:
        if self._open and self._open[-1] in _VOID_ELEMENTS:
            self._locals.close(self._open.pop())
        if tag.name.startswith("/"):
            is_open = tag.name[1:] in self._open
            while is_open:
                self._locals.close(closed := self._open.pop())
                is_open = closed != tag.name[1:]
        elif len(self._open) < _MAX_DEPTH:
            self._open.append(tag.name)
            self._locals.open(tag.name)
        binding = [name for name in ("fragment", "each", "object", "with") if name in attributes]
        for name in (*binding, *(name for name in attributes if name not in binding)):
            yield from self.reads(attributes[name].value, attributes[name].offset)
            self._bind(name, attributes[name].value)

    def reads(self, text: str, offset: int) -> _Found:
        for expression in _EXPRESSION.finditer(text):
            for position, start, steps in self._operands(expression):
                yield from ((offset + position, row) for row in member_read(start, steps))

    def _operands(self, expression: re.Match[str]) -> Iterator[tuple[int, MemberPath, MemberPath]]:
        text, end = expression.string, expression.end(2)
        for operand in _OPERAND.finditer(text, *expression.span(2)):
            if name := operand["name"]:
                is_selected = expression[1] == "*" and _SELECTED in self._locals and name != _SELECTED
                steps, position = [name] if is_selected else [], operand.end()
                while len(steps) <= MAX_STEPS and (step := _STEP.match(text, position, end)):
                    steps, position = [*steps, step[1] or step[2] or ELEMENT], step.end()
                yield operand.start(), self._locals.path_of(_SELECTED if is_selected else name), tuple(steps)

    def _value(self, text: str) -> MemberPath:
        expression = _EXPRESSION.match(text.strip())
        operands = list(self._operands(expression)) if expression and "#" not in expression[2] else []
        return (*operands[0][1], *operands[0][2]) if len(operands) == 1 else NOTHING

    def _bind(self, attribute: str, text: str) -> None:
        if attribute == "each" and (loop := _LOOP.match(text)):
            self._locals.bind(loop[1], (*self._value(text[loop.end() :]), ELEMENT))
        elif attribute == "object":
            self._locals.bind(_SELECTED, self._value(text))
        elif attribute == "with":
            for assignment in _ASSIGNMENT.finditer(text):
                self._locals.bind(assignment[1], self._value(text[assignment.end() :]))
        elif attribute == "fragment" and (call := _FRAGMENT_CALL.search(text[:_MAX_CALL_CHARS])):
            for position, name in enumerate(name.strip() for name in call[2].split(",")):
                self._locals.bind(name, (f"{name}|{call[1]}:{position}",))

    def context(self, expression: str, fragment: RenderRow) -> ContextRow:
        """A fragment sees all the variables at the place where it is inserted, and its arguments."""
        variables = self._locals.variables()
        call = _FRAGMENT_CALL.search(expression[:_MAX_CALL_CHARS])
        for position, argument in enumerate(_ARGUMENT.findall(call[2]) if call else ()):
            named = _ASSIGNMENT.match(argument)
            name, value = (named[1], argument[named.end() :]) if named else (f"{call and call[1]}:{position}", argument)
            variables.append(Variable(name, (), self._value(value)))
        return ContextRow(tuple(variables), fragment, inherits=True)
