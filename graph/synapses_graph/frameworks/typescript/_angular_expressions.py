"""Parse the expressions of Angular's templates. Only what decides a type or a URL is kept, so precedence is loose."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from synapses_graph.frameworks.typescript._angular_markup import Source

_MAX_DEPTH = 40
_MAX_TOKENS = 2000
_ENTITY = re.compile(r"&#?\w{2,8};")
_TOKEN = re.compile(
    r"""//.*|(?P<token>(?:[^\W\d]|\$)[\w$]*+|\d[\w.]*+|'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|`[^`]*+`"""
    r"|\?\.(?!\d)|\.\.\.|=>|[=!]==?|[<>]=|(?:&&|\|\||\?\?|\*\*|[-+*/%])=?|\S)"
)
_NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
_SUBSTITUTION = re.compile(r"\$\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_KEYWORDS = frozenset({"true", "false", "null", "undefined"})
_PREFIXES = frozenset({"!", "-", "+", "typeof", "void", "..."})
# These are the binary operators, from those that bind most loosely.
_OPERATORS = (
    ("||", "??"),
    ("&&",),
    ("==", "===", "!=", "!==", "<", ">", "<=", ">=", "in", "instanceof"),
    ("+", "-", "*", "/", "%", "**"),
)
_LEVEL_BY_OPERATOR = {operator: level for level, operators in enumerate(_OPERATORS) for operator in operators}
_ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "**=", "&&=", "||=", "??="})

Kind = Literal[
    "name", "member", "call", "index", "pipe", "string", "array", "object", "key", "operator", "assignment", "arrow"
]


class Expression(Struct, frozen=True):
    kind: Kind
    text: str = ""  # This is a name, a string's value, an operator, or an arrow function's parameters.
    offset: int = 0
    parts: "tuple[Expression, ...]" = ()


NOTHING = Expression("operator")


class Clause(Struct, frozen=True):
    """One part of a block's parameters or of a `*directive`, such as `let item`, `of items` or `user$ | async as u`."""

    key: str
    offset: int
    value: Expression = NOTHING
    variable: str = ""


def parse_statements(source: Source) -> list[Expression]:
    parser = _Parser(source)
    return parser.separated(parser.piped, "")


def parse_clauses(source: Source, *, starts_with_value: bool = True) -> list[Clause]:
    return list(_Parser(source).clauses(starts_with_value))


class _Parser:
    def __init__(self, source: Source) -> None:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]).ljust(len(found[0])), source.text)
        text = text.replace("&    &    ", "&&".ljust(10))
        tokens = [(t["token"], source.offset + t.start()) for t in _TOKEN.finditer(text) if t["token"]]
        self._tokens = tokens[:_MAX_TOKENS]
        self._position = self._depth = 0

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[self._position + ahead][0] if self._position + ahead < len(self._tokens) else ""

    def _next(self) -> tuple[str, int]:
        self._position += 1
        return self._tokens[self._position - 1] if self._position <= len(self._tokens) else ("", 0)

    def _take(self, *tokens: str) -> bool:
        is_there = self._peek() in tokens
        self._position += is_there
        return is_there

    def clauses(self, starts_with_value: bool) -> Iterator[Clause]:
        if starts_with_value and self._peek() not in ("let", ""):
            yield Clause("", 0, self.piped(), self._alias())
        while self._peek():
            key, offset = self._next()
            if key == "let":
                variable = self._next()[0]
                yield Clause(self._next()[0] if self._take("=") else "$implicit", offset, variable=variable)
            elif key == "as":
                yield Clause("", offset, variable=self._next()[0])
            elif self._take("="):  # `@for` lists more variables, as in `let i = $index, odd = $odd`.
                yield Clause(self._next()[0], offset, variable=key)
            elif _NAME.fullmatch(key):
                self._take(":")
                has_value = self._peek() not in ("as", "let", ";", ",", "")
                yield Clause(key, offset, self.piped() if has_value else NOTHING, self._alias())

    def _alias(self) -> str:
        return self._next()[0] if self._take("as") else ""

    def separated(self, parse: Callable[[], Expression], closing: str) -> list[Expression]:
        items = []
        while self._peek() and not self._take(closing):
            if not self._take(",", ";"):
                items.append(parse())
        return items

    def piped(self) -> Expression:
        value = self._conditional()
        while self._take("|"):
            (name, offset), parts = self._next(), [value]
            while self._take(":"):
                parts.append(self._conditional())
            value = Expression("pipe", name, offset, tuple(parts))
        return value

    def _conditional(self) -> Expression:
        if self._depth > _MAX_DEPTH:
            self._position = len(self._tokens)
            return NOTHING
        self._depth += 1
        value = self._binary(0)
        if self._peek() in _ASSIGNMENTS:
            value = Expression("assignment", *self._next(), (value, self._conditional()))
        elif self._take("?"):
            yes = self.piped()
            value = Expression("operator", "?", 0, (value, yes, self.piped() if self._take(":") else NOTHING))
        self._depth -= 1
        return value

    def _binary(self, lowest: int) -> Expression:
        value = self._unary()
        while (level := _LEVEL_BY_OPERATOR.get(self._peek(), -1)) >= lowest:
            value = Expression("operator", *self._next(), (value, self._binary(level + 1)))
        return value

    def _unary(self) -> Expression:
        prefix = ""
        while self._peek() in _PREFIXES:
            prefix = self._next()[0]
        value = self._primary()
        while True:
            if self._take("["):
                value = Expression("index", parts=(value, *self.separated(self.piped, "]")))
            elif self._take("("):
                value = Expression("call", parts=(value, *self.separated(self.piped, ")")))
            elif self._take(".", "?."):
                value = Expression("member", *self._next(), (value,)) if _NAME.fullmatch(self._peek()) else value
            elif not self._take("!"):
                return Expression("operator", f"{prefix}x", 0, (value,)) if prefix else value

    def _primary(self) -> Expression:
        token, offset = self._next()
        if token in ("(", "["):
            items = self.separated(self.piped, ")" if token == "(" else "]")
            if token == "[":
                return Expression("array", parts=tuple(items))
            return self._arrow([item.text for item in items]) or (items[0] if items else NOTHING)
        if token == "{":
            return Expression("object", parts=tuple(self.separated(self._key, "}")))
        if len(token) > 1 and token[0] in "'\"`":
            return (
                self._template_literal(token, offset) if token[0] == "`" else Expression("string", token[1:-1], offset)
            )
        if _NAME.fullmatch(token) and token not in _KEYWORDS:
            return self._arrow([token]) or Expression("name", token, offset)
        return NOTHING

    def _arrow(self, parameters: list[str]) -> Expression | None:
        return Expression("arrow", " ".join(parameters), 0, (self._conditional(),)) if self._take("=>") else None

    def _key(self) -> Expression:
        if self._peek(1) != ":":
            value = self.piped()
            return Expression("key", value.text, value.offset, (value,)) if value.kind == "name" else value
        key, offset = self._next()
        self._next()
        return Expression("key", key.strip("'\""), offset, (self.piped(),))

    def _template_literal(self, token: str, offset: int) -> Expression:
        parts, position = [], 1
        for found in _SUBSTITUTION.finditer(token):
            parts.append(Expression("string", token[position : found.start()]))
            parts += parse_statements(Source(found[1], offset + found.start(1)))
            position = found.end()
        return Expression("operator", "+", 0, (*parts, Expression("string", token[position:-1])))
