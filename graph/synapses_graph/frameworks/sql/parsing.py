"""Parse SQL as programs hold it: in an unknown dialect, with placeholders, and with parts left for run time."""

import logging
import re
from collections.abc import Iterator
from itertools import groupby

from sqlglot import Dialect, Token, TokenType, exp
from sqlglot.errors import ParseError, SqlglotError

from synapses_graph.languages.sql_strings import SQL_HOLE
from synapses_graph.wiring.strings import HOLE

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # It warns of each statement that it does not understand.

_PLACEHOLDER = re.compile(
    rf"""(?P<kept>'[^'\n]*'|--.*)|[#$]\{{[^{{}}\n]*\}}|\{{\{{.*?\}}\}}|\{{[\w:.()]*\}}|%\(\w+\)s|%[sdv]\b|\$\d+|\?\d*
    |(?<![:\w]):[a-zA-Z_]\w*|{HOLE.pattern}""",
    re.VERBOSE,
)
_KIND_OF_INSERT = re.compile(r"(?i)\b(?:insert +ignore|(?<!or )replace)(?=\s+into\b)")  # Only MySQL has these.
_BRACKETED_NAME = re.compile(r"(?i)\b(?:from|join|into|update|table)\s+\[\w")
_VERBS = frozenset({"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE", "ALTER", "DROP", "WITH", "TRUNCATE"})
_ENDS_OF_VALUES = (TokenType.VAR, TokenType.IDENTIFIER, TokenType.R_PAREN, TokenType.NUMBER, TokenType.STRING)
_MAX_REPAIRS = 4
_MAX_TOKENS_OF_VALUES = 300  # A longer list of values is data, and parsing it would take most of the time.
_MAX_TOKENS = 20_000


def parse_statements(text: str, *, is_nested: bool = False) -> Iterator[tuple[exp.Expr, int]]:
    """Yield what can be parsed of each statement, with the number of lines to add to those in its tree."""
    sql = _PLACEHOLDER.sub(lambda found: found["kept"] or SQL_HOLE, text)
    sql = _KIND_OF_INSERT.sub("INSERT", sql)
    dialect = Dialect.get_or_raise("mysql" if "`" in sql and "$$" not in sql else _dialect_without_backticks(sql))
    try:
        tokens = dialect.tokenize(sql)
    except SqlglotError:
        return
    for is_end, group in groupby(tokens, lambda token: token.token_type is TokenType.SEMICOLON):
        if not is_end and (statement := _parse(_prepared(list(group)), sql, dialect)) is not None:
            yield statement, 0
    for body in () if is_nested else re.finditer(r"(\$\w*\$)(.*?)\1", sql, re.DOTALL):  # It is a procedure's body.
        before = sql.count("\n", 0, body.start(2))
        yield from ((statement, before) for statement, _ in parse_statements(body[2], is_nested=True))


def _dialect_without_backticks(sql: str) -> str:
    return "tsql" if _BRACKETED_NAME.search(sql) else "postgres"


def _prepared(tokens: list[Token]) -> list[Token]:
    """Keep what follows the verb, without the holes that stand for whole clauses."""
    words = [token.text.upper() if token.token_type is not TokenType.STRING else "" for token in tokens]
    start = next((n for n, word in enumerate(words) if word in _VERBS), len(words))
    end = words.index("VALUES") if "VALUES" in words[start:] else len(words)
    if len(words) - end > _MAX_TOKENS_OF_VALUES:
        tokens = tokens[:end]
    if words[start : start + 3 : 2] == ["CREATE", "TABLE"]:  # Each database has its own kinds of table.
        tokens = [*tokens[: start + 1], *tokens[start + 2 :]]
    kept: list[Token] = []
    for token in tokens[start : start + _MAX_TOKENS]:
        if not (token.text == SQL_HOLE and kept[-1].token_type in _ENDS_OF_VALUES):
            kept.append(token)
    return kept


def _parse(tokens: list[Token], sql: str, dialect: Dialect) -> exp.Expr | None:
    """Drop the token that the parser stops at. If that does not help, parse what comes before the first such token."""
    remaining, before_first_error = tokens, list[Token]()
    for attempt in range(_MAX_REPAIRS + 2):
        if attempt == _MAX_REPAIRS:
            remaining = before_first_error
        if len(remaining) < 2:
            return None
        try:
            statement = dialect.parser().parse(_with_parentheses_closed(remaining), sql)[0]
        except ParseError as error:
            stop = (error.errors[0].get("line"), error.errors[0].get("col")) if error.errors else None
            at = next((n for n, token in enumerate(remaining) if (token.line, token.col) == stop), len(remaining) - 1)
            before_first_error = before_first_error or remaining[:at]
            remaining = [*remaining[:at], *remaining[at + 1 :]]
        except Exception:  # The parser has faults of its own on broken input, and deep nesting exhausts the stack.
            return None
        else:
            if not isinstance(statement, exp.Command):
                return statement
            return None if dialect == "mysql" else _parse(tokens, sql, Dialect.get_or_raise("mysql"))
    return None


def _with_parentheses_closed(tokens: list[Token]) -> list[Token]:
    kinds = [token.token_type for token in tokens]
    return tokens + [Token(TokenType.R_PAREN, ")")] * (kinds.count(TokenType.L_PAREN) - kinds.count(TokenType.R_PAREN))
