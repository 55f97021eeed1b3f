"""The members that Twig's templates read, and the variables that they pass on."""

from collections.abc import Iterator

from synapses_graph.frameworks.templates._jinja_expressions import is_name
from synapses_graph.frameworks.templates._jinja_variables import JinjaVariables
from synapses_graph.frameworks.templates._markup import split_tokens
from synapses_graph.frameworks.templates._twig_syntax import hash_entries, string_value
from synapses_graph.frameworks.templates._variables import NOTHING, MemberPath, member_read
from synapses_graph.model import Confidence
from synapses_graph.wiring.rows import ALIAS, DECLARED, ELEMENT, ContextRow, MemberPathRow, RenderRow, Row, Variable

_FILTERS_KEEPING_TYPE = frozenset({"filter", "merge", "shuffle", "raw"})
_OPERATORS = frozenset({"in", "and", "or", "not", "if", "elseif", "set", "is", "with"})
# These are the positions of an arrow function's parameters that are items of the filtered collection.
_ITEM_PARAMETERS = {"sort": (0, 1), "reduce": (1,)}


class TwigVariables(JinjaVariables):
    def _reads(self, tokens: list[str]) -> Iterator[tuple[int, Row]]:
        self._locals.open("arrow")
        for index in (n for n in range(3, len(tokens) - 1) if tokens[n : n + 2] == ["=", ">"]):
            self._bind_arrow_parameters(tokens[:index])
        yield from super()._reads(tokens)
        for index in range(2, len(tokens)):
            yield from ((index, row) for row in self._read_of_result(tokens, index))
        self._locals.close("arrow")

    def _read_of_result(self, tokens: list[str], index: int) -> list[MemberPathRow]:
        """Read the members in `posts|first.title` and `(posts|first).title`."""
        before, (name, *steps) = tokens[index - 2 : index], tokens[index].split(".")
        if before[1] == "|" and steps and is_name(tokens[index]):
            return member_read(self._value([*tokens[_start_of_operand(tokens, index - 1) : index], name]), tuple(steps))
        if before != [")", "."] or tokens[start := _start_of_operand(tokens, index - 1)] != "(":
            return []
        return member_read(self._value(tokens[start : index - 1]), (name, *steps))

    def _bind_arrow_parameters(self, before: list[str]) -> None:
        start = _start_of_operand(before, len(before))
        is_in_filter = start >= 3 and before[start - 3] == "|" and before[start - 1] == "("
        collection = before[_start_of_operand(before, start - 3) : start - 3] if is_in_filter else []
        for position, name in enumerate(filter(is_name, before[start:])):
            is_item = is_in_filter and position in _ITEM_PARAMETERS.get(before[start - 2], (0,))
            self._locals.bind(name, (*self._value(collection), ELEMENT) if is_item else NOTHING)

    def _operand(self, tokens: list[str], index: int) -> tuple[MemberPath, MemberPath, int]:
        start, steps, end = super()._operand(tokens, index)
        is_user = start == ("app",) and steps[:1] == ("user",)
        return start, ("user", f"{ALIAS}user", *steps[1:]) if is_user else steps, end

    def _value(self, tokens: list[str]) -> MemberPath:
        while tokens[:1] == ["("] and len(split_tokens(tokens[1:])[0]) == len(tokens) - 2:
            tokens = tokens[1:-1]
        first, *later = split_tokens(tokens, "?")
        operand, *filters = split_tokens(first if later and later[0][:1] in ([], [":"]) else tokens, "|")
        kept = [
            ["|", "first"] if f[0] == "find" else ["|", *f] for f in filters if f and f[0] not in _FILTERS_KEEPING_TYPE
        ]
        return super()._value([*operand, *(token for call in kept for token in call)])

    def _arguments(self, tokens: list[str]) -> list[Variable]:
        arguments = enumerate(split_tokens(tokens, ","))
        named = ((a[0], a[2:]) if a[1:2] in (["="], [":"]) else (str(position), a) for position, a in arguments)
        return [Variable(name, (), self._value(value)) for name, value in named]

    def _context(self, tokens: list[str], index: int, row: Row) -> ContextRow | None:
        if type(row) is not RenderRow:
            return super()._context(tokens, index, row)
        if row.confidence is not Confidence.EXACT:
            return None
        is_function = tokens[index + 1 : index + 2] == ["("]
        parts = split_tokens(tokens[index + 2 :], ",") if is_function else split_tokens(tokens, "with")
        given = next((part[part.index("{") :] for part in parts[1:2] if "{" in part[:3]), [])
        is_isolated = tokens[-1] == "only" or (is_function and "false" in parts[-1][-1:] and len(parts) > 1)
        inherits = not is_isolated and tokens[index] != "component"
        variables = {local.name: local for local in self._locals.variables()} if inherits else {}
        variables |= {name: Variable(name, (), self._value(value)) for name, value in hash_entries(given)}
        return ContextRow(tuple(variables.values()), row, inherits=inherits)

    def _bind(self, tag: str, tokens: list[str]) -> None:
        """The blocks inside `embed` see what it passes, as those inside `with` do."""
        if tag == "embed":
            tag, tokens = "with", next(iter(split_tokens(tokens, "with")[1:]), [])
        super()._bind("endwith" if tag == "endembed" else tag, tokens)

    def _bindings(self, tag: str, tokens: list[str]) -> list[tuple[str, MemberPath]]:
        if tag == "for" and "in" in tokens[1:]:
            *keys, item = split_tokens(tokens[: tokens.index("in")], ",")
            items = (*self._value(tokens[tokens.index("in") + 1 :]), ELEMENT)
            return [*(("".join(key), NOTHING) for key in keys), ("".join(item), items)]
        if tag == "with":
            return [(name, self._value(value)) for name, value in hash_entries(tokens)]
        if tag == "types":
            entries = hash_entries(tokens if tokens[:1] == ["{"] else ["{", *tokens])
            classes = ((name, string_value(value).lstrip("?\\").replace("\\", ".")) for name, value in entries)
            return [(name, (f"{DECLARED}php:{written}",)) for name, written in classes if written[:1].isupper()]
        return super()._bindings(tag, tokens)


def _start_of_operand(tokens: list[str], end: int) -> int:
    """Go back over a variable with its members, calls and filters, or over one pair of brackets."""
    depth = 0
    for index in range(end - 1, -1, -1):
        depth += (tokens[index] in (")", "]", "}")) - (tokens[index] in ("(", "[", "{"))
        before = tokens[index - 1] if index else " "
        is_call = tokens[index] in ("(", "[") and ((is_name(before) and before not in _OPERATORS) or before in ")]")
        if depth <= 0 and not is_call and before not in (".", "|") and tokens[index] not in (".", "|"):
            return index
    return 0
