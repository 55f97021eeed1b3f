"""The fields and methods that Go's templates read, as in `.feed.Title` and `$entry.URL`."""

import re
from collections.abc import Callable, Iterable, Iterator

from synapses_graph.frameworks.templates._variables import NOTHING, Locals, MemberPath, member_read
from synapses_graph.wiring.rows import DOT, ELEMENT, ContextRow, RenderRow, Row, UsesRow, Variable

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*+"?|`[^`]*+`?|\)(?:\.\w++)*+|(?:\$\w*+|\w++)?(?:\.\w*+)++|\$?\w++|:=|[$|,(]')
_BLOCKS = frozenset({"if", "range", "with", "define", "block"})
_BLOCK = "block"


def member_reads(
    actions: Iterable[re.Match[str]], target_of: Callable[[str], RenderRow | UsesRow | None]
) -> Iterator[tuple[int, Row]]:
    """Yield each row with its offset. `target_of` gives the template with a name, or None for one in this file."""
    known = Locals()
    _enter_template(known, "")
    for action in actions:
        found = list(_TOKEN.finditer(action.string, action.start() + 2, action.end() - 2))
        keyword, *rest = [token[0] for token in found] or [""]
        if keyword == "else":  # The dot is again what it was before the block.
            known.close(_BLOCK)
            keyword, *rest = rest or ["if"]
        for token in found:
            yield from ((token.start(), row) for row in member_read(*_operand(known, token[0])))
        name = rest[0][1:-1] if rest else ""
        if keyword in ("template", "block") and len(rest) > 1:
            yield action.start(), _context(known, name, rest[1:], target_of(name))
        if keyword == "end":
            known.close(_BLOCK)
        elif keyword in _BLOCKS:
            known.open(_BLOCK)
        if keyword in ("define", "block"):
            _enter_template(known, name)
        else:
            _bind(known, keyword, rest if keyword in _BLOCKS else [keyword, *rest])


def _enter_template(known: Locals, name: str) -> None:
    """A defined template has the value that it is called with, or else the one that its file is executed with."""
    for variable in (DOT, "$"):
        known.bind(variable, (f"{DOT}{name}|{DOT}",))


def _operand(known: Locals, token: str) -> tuple[MemberPath, MemberPath]:
    name, *steps = token.split(".")
    if (name or DOT) not in known or not token.startswith((DOT, "$")):
        return NOTHING, ()
    return known.path_of(name or DOT)[:-1], tuple(filter(None, steps))


def _value(known: Locals, tokens: list[str]) -> MemberPath:
    """The first operand is a field, or a method that the others are passed to."""
    if tokens[:1] == ["index"] and len(tokens) == 3:
        return (*_value(known, tokens[1:2]), ELEMENT)
    start, steps = _operand(known, tokens[0]) if tokens and "|" not in tokens else (NOTHING, ())
    return (*start, *steps)


def _bind(known: Locals, keyword: str, tokens: list[str]) -> None:
    names = tokens[: tokens.index(":=")] if ":=" in tokens else []
    value = _value(known, tokens[len(names) + 1 :] if names else tokens)
    value = (*value, ELEMENT) if keyword == "range" else value
    for name in (*names[-1:], *([DOT] if keyword in ("range", "with") else [])):
        known.bind(name, value)


def _context(known: Locals, name: str, tokens: list[str], target: RenderRow | UsesRow | None) -> ContextRow:
    """Projects pass several values with a function such as `dict "user" .user`."""
    tokens = [token for token in tokens if token not in ("(", ")")]
    own_name = DOT if type(target) is RenderRow else DOT + name
    variables = [Variable(own_name, (), value := _value(known, tokens))]
    if tokens and tokens[0].isidentifier():
        pairs = zip(tokens[1::2], tokens[2::2], strict=False)
        variables = [Variable(key[1:-1], (), _value(known, [token])) for key, token in pairs if key.startswith('"')]
    return ContextRow(tuple(variables), target, "target" if target else "own", inherits=value[-1].endswith(DOT))
