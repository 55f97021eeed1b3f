"""The members that Django's and Jinja's templates read, and the variables that they pass on."""

from collections.abc import Iterator

from synapses_graph.frameworks.templates._jinja_expressions import is_name
from synapses_graph.frameworks.templates._jinja_names import FILTERS, GLOBALS, KEYWORDS, TAGS
from synapses_graph.frameworks.templates._markup import split_tokens
from synapses_graph.frameworks.templates._variables import NOTHING, Locals, MemberPath, member_read
from synapses_graph.wiring.rows import ALIAS, ELEMENT, MACROS, RESULT_OF, ContextRow, RenderRow, Row, UsesRow, Variable

_SAME_ITEMS_TEXT = """
    d default default_if_none dictsort dictsortreversed list reject rejectattr
    reverse select selectattr slice sort unique
"""
_FILTERS_KEEPING_TYPE = frozenset(_SAME_ITEMS_TEXT.split())
_FILTERS_TAKING_ITEM = frozenset({"first", "last", "random", "min", "max"})
_FILTERS_NAMING_MEMBER = frozenset({"dictsort", "dictsortreversed", "selectattr", "rejectattr", "groupby"})
_BLOCKS_WITH_LOCALS = frozenset({"for", "with", "macro", "blocktrans", "blocktranslate", "trans"})
_TAGS_WITHOUT_VARIABLES = frozenset({"load", "block", "endblock", "import", "from"})
_HOLDERS = ("request", "g")  # What middleware puts on these, such as `request.user`, is named as a variable is.
_MAX_TOKENS = 400


class JinjaVariables:
    """Reads a template's statements in order, and keeps track of its local variables."""

    def __init__(self) -> None:
        self._locals = Locals()

    def rows(self, tokens: list[str], found: list[tuple[int, Row]], *, is_tag: bool) -> list[tuple[int, Row]]:
        """`found` has the statement's renders and uses by name. Each row comes with the index of its token."""
        if not tokens or len(tokens) > _MAX_TOKENS or (is_tag and tokens[0] in _TAGS_WITHOUT_VARIABLES):
            return []
        rows: list[tuple[int, Row]] = [*self._reads(tokens)]
        for index, row in found:
            if context := self._context(tokens, index, row):
                rows.append((index, context))
        if is_tag:
            self._bind(tokens[0], tokens[1:])
        return rows

    def _reads(self, tokens: list[str]) -> Iterator[tuple[int, Row]]:
        if tokens[0] == "regroup" and tokens[2:3] == ["by"]:
            yield from ((3, row) for row in self._read_of_items(tokens[1:2], "".join(tokens[3:4])))
            return
        for index, token in enumerate(tokens):
            if is_name(token) and (index == 0 or tokens[index - 1] not in (".", "|")):
                start, steps, end = self._operand(tokens, index)
                yield from ((index, row) for row in member_read(start, steps))
                if tokens[end : end + 1] == ["|"] and (member := _member_in_filter(tokens[end + 1 : end + 6])):
                    yield from ((end, row) for row in self._read_of_items(tokens[index:end], member))

    def _read_of_items(self, collection: list[str], member: str) -> list[Row]:
        return [*member_read((*self._value(collection), ELEMENT), tuple(member.split(".")))]

    def _operand(self, tokens: list[str], index: int) -> tuple[MemberPath, MemberPath, int]:
        """Read a variable with its members, calls and subscripts. Also return the index of the next token."""
        name, *steps = tokens[index].split(".")
        start, index = self._locals.path_of(name), index + 1
        if not steps and tokens[index : index + 1] == ["("] and name not in self._locals:
            start = (f"{RESULT_OF}{GLOBALS}:{name}",)
        elif name in _HOLDERS and name not in self._locals and steps:
            steps.insert(1, ALIAS + steps[0])
        elif name == "current_user":
            start += (ALIAS + "user",)
        while index + 1 < len(tokens) and name not in KEYWORDS:
            if tokens[index] == "." and is_name(tokens[index + 1]):
                steps, index = [*steps, *tokens[index + 1].split(".")], index + 2
            elif tokens[index] in ("(", "["):
                inside = split_tokens(tokens[index + 1 :])[0]
                if tokens[index] == "[" and ":" not in inside:
                    is_named = len(inside) == 1 and inside[0][0] in "\"'" and inside[0][1:-1].isidentifier()
                    steps.append(inside[0][1:-1] if is_named else ELEMENT)
                index += len(inside) + 2
            else:
                break
        return start, tuple(steps), index

    def _value(self, tokens: list[str]) -> MemberPath:
        """Return the path that an expression stands for. Of alternatives, the first counts."""
        if not tokens or not is_name(tokens[0]) or tokens[0] in KEYWORDS:
            return NOTHING
        start, steps, end = self._operand(tokens, 0)
        path, (rest, *filters) = (*start, *steps), split_tokens(split_tokens(tokens[end:], "if", "or")[0], "|")
        for name in (call[0] for call in filters if call):
            if name in _FILTERS_TAKING_ITEM:
                path += (ELEMENT,)
            elif name not in _FILTERS_KEEPING_TYPE:
                path = (f"{RESULT_OF}{FILTERS}:{name}",)
        return path if rest in ([], ["reversed"], ["recursive"]) else NOTHING

    def _arguments(self, tokens: list[str]) -> list[Variable]:
        variables, position = [], 0
        for argument in _split_arguments(tokens):
            if argument[1:2] == ["="]:
                variables.append(Variable(argument[0], (), self._value(argument[2:])))
            else:
                variables.append(Variable(str(position), (), self._value(argument)))
                position += 1
        return variables

    def _context(self, tokens: list[str], index: int, row: Row) -> ContextRow | None:
        if type(row) is RenderRow:
            given = self._arguments(tokens[tokens.index("with") + 1 :]) if "with" in tokens else []
            variables = {} if "only" in tokens else {local.name: local for local in self._locals.variables()}
            variables |= {variable.name: variable for variable in given if variable.name.isidentifier()}
            return ContextRow(tuple(variables.values()), row, inherits="only" not in tokens)
        if type(row) is UsesRow and row.namespace == TAGS:
            arguments = self._arguments(split_tokens(tokens[1:], "as")[0])
            return ContextRow(tuple(arguments), row) if any(a.path != NOTHING for a in arguments) else None
        if type(row) is UsesRow and row.namespace == MACROS and tokens[index + 1 : index + 2] == ["("]:
            return ContextRow(tuple(self._arguments(split_tokens(tokens[index + 2 :])[0])), row)
        return None

    def _bind(self, tag: str, tokens: list[str]) -> None:
        bound = self._bindings(tag, tokens)
        if tag in _BLOCKS_WITH_LOCALS and not (tag == "trans" and tokens[:1] != [] and "=" not in tokens):
            self._locals.open(tag)
        elif tag.startswith("end"):
            self._locals.close(tag[3:])
        for name, path in bound:
            if name.isidentifier():
                self._locals.bind(name, path)

    def _bindings(self, tag: str, tokens: list[str]) -> list[tuple[str, MemberPath]]:
        if tag == "for" and "in" in tokens:
            names = [token for token in tokens[: tokens.index("in")] if is_name(token)]
            item = (*self._value(tokens[tokens.index("in") + 1 :]), ELEMENT)
            return [(name, (*item, str(n)) if len(names) > 1 else item) for n, name in enumerate(names)]
        if tag == "macro":
            parameters = filter(None, split_tokens(tokens[2:], ","))
            return [(name, (f"{name}|{position}",)) for position, (name, *_) in enumerate(parameters)]
        if tag == "set" and tokens[1:2] != ["="]:  # It sets several variables, or captures its block's text.
            return [("".join(name), NOTHING) for name in split_tokens(split_tokens(tokens, "=", "|")[0], ",")]
        if tag == "set" or (tag in _BLOCKS_WITH_LOCALS and "=" in tokens):
            assigned = [tokens] if tag == "set" else _split_arguments(tokens)
            return [(part[0], self._value(part[2:])) for part in assigned if part[1:2] == ["="]]
        if tokens[-2:-1] == ["as"]:
            return [(tokens[-1], self._value(tokens[:-2]) if tag == "with" else (f"{RESULT_OF}{TAGS}:{tag}",))]
        return []


def _split_arguments(tokens: list[str]) -> list[list[str]]:
    """Jinja puts commas between arguments. In Django, a new one starts where one operand follows another."""
    arguments: list[list[str]] = []
    for part in split_tokens(tokens, ","):
        depth, follows_operand = 0, True
        for token in part:
            is_operand = (token[0].isalnum() or token[0] in "_\"'") and token not in KEYWORDS
            if not arguments or (follows_operand and not depth and (is_operand or token is part[0])):
                arguments.append([])
            arguments[-1].append(token)
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            follows_operand = is_operand or token in (")", "]", "}")
    return arguments


def _member_in_filter(call: list[str]) -> str:
    """Return the member that a filter such as `dictsort:"name"` or `sort(attribute="name")` reads from each item."""
    is_keyword = call[2:4] == ["attribute", "="]
    written = "".join(call[4:5] if is_keyword else call[2:3] if call and call[0] in _FILTERS_NAMING_MEMBER else ())
    return written[1:-1] if written[:1] in ("'", '"') else ""
