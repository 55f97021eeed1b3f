"""Follow the variables of a Blade template to the members that it reads, through loops and assignments."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates._markup import split_tokens
from synapses_graph.wiring.rows import ALIAS, ELEMENT, MemberPathRow, Variable

Path = tuple[str, ...]
_TOKEN = re.compile(
    r"""\$?\w+|\??->|[=!<>]=+|=>|::|\?\?|'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
    r"|(?P<comment>(?://|#(?!\[)).*|/\*(?s:.*?)(?:\*/|\Z))|\S"
)
_INTERPOLATED = re.compile(r"\{(\$[^{}]*+)\}|(\$\w++->\w++)")
_MAX_STEPS = 24
_MAX_EXPRESSION_TOKENS = 300


def tokens_of(code: str) -> list[str]:
    return [token[0] for token in _matched_tokens(code)]


def _matched_tokens(code: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(code) if not token["comment"]]


class Variables:
    def __init__(self) -> None:
        # The last scope is the innermost loop's. An empty path stands for a value that cannot be followed.
        self._scopes: list[dict[str, Path]] = [{}]

    def enter_loop(self, code: str) -> None:
        self._scopes.append({"loop": ()} | self._loop_variables(tokens_of(code)))

    def leave_loop(self) -> None:
        self._scopes[1:] = self._scopes[1:-1]

    def _loop_variables(self, header: list[str]) -> dict[str, Path]:
        items, *rest = split_tokens(header, "as")
        variables = _unknown(rest[-1] if rest else [])
        if variables and rest[-1][-1].startswith("$") and (path := self.path_of(items)):
            name = rest[-1][-1][1:]
            variables[name] = (*path, ELEMENT, ALIAS + name)
        return variables

    def _assignment_at(self, tokens: list[str], position: int) -> tuple[int, dict[str, Path]]:
        """Return the position at which an assignment or a loop's header ends, and the variables that it sets."""
        token, before = tokens[position], tokens[position - 1] if position else ";"
        if token == "foreach":
            header = _expression_at(tokens, position + 2)
            return position + 2 + len(header), self._loop_variables(header)
        if token.startswith("$") and tokens[position + 1 : position + 2] == ["="] and before != "::":
            value = _expression_at(tokens, position + 2, ";", ",")
            path = self.path_of(value)
            return position + 2 + len(value), {token[1:]: (*path, ALIAS + token[1:]) if path else ()}
        if (token == "[" and before in ";{}:") or (token, before) == ("(", "list"):
            end = _after_brackets(tokens, position)
            if tokens[end : end + 1] == ["="]:
                return end + 1 + len(_expression_at(tokens, end + 1, ";")), _unknown(tokens[position:end])
        return position, {}

    def _assign(self, variables: dict[str, Path]) -> None:
        for name, path in variables.items():
            next((scope for scope in reversed(self._scopes) if name in scope), self._scopes[0])[name] = path

    def path_of(self, tokens: list[str]) -> Path:
        """Return the path of an expression that is only a variable and its members, but for a default."""
        tokens = split_tokens(tokens, "??")[0]
        if not tokens or not tokens[0].startswith("$"):
            return ()
        root, (steps, end) = self._root(tokens[0][1:]), _steps_at(tokens, 1)
        return (*root, *(step for step, _ in steps))[:_MAX_STEPS] if root and end == len(tokens) else ()

    def _root(self, name: str) -> Path:
        return next((scope[name] for scope in reversed(self._scopes) if name in scope), (name,))

    def locals(self) -> list[Variable]:
        """An included view sees these too."""
        paths = {name: path for scope in self._scopes for name, path in scope.items()}
        return [Variable(name, path=path) for name, path in paths.items()]

    def passed(self, tokens: list[str]) -> Iterator[Variable]:
        """Yield the entries of an array that is given to a view."""
        inside = tokens[1:] if tokens[:1] == ["["] else tokens[2:] if tokens[:1] == ["array"] else []
        for entry in split_tokens(inside, ","):
            if len(entry) > 2 and entry[1] == "=>" and entry[0][0] in "'\"":
                yield Variable(entry[0][1:-1], path=self.path_of(entry[2:]))
        for name in (token[1:-1] for token in tokens if token[0] in "'\"") if tokens[:1] == ["compact"] else ():
            yield Variable(name, path=self._root(name))

    def reads(self, code: str) -> Iterator[tuple[int, MemberPathRow]]:
        """Yield a row for each member that some code reads, with its offset. Its assignments take effect on the way."""
        found = _matched_tokens(code) if "$" in code else []
        tokens = [token[0] for token in found]
        parameters = _closure_parameters(tokens)
        pending: dict[int, dict[str, Path]] = {}  # An assigned value may still read the variable's old one.
        for position, token in enumerate(tokens):
            self._assign(pending.pop(position, {}))
            end, variables = self._assignment_at(tokens, position) if token not in parameters else (position, {})
            if variables:
                pending.setdefault(min(end, len(tokens)), {}).update(variables)
            if token[0] == '"':
                for inner in _INTERPOLATED.finditer(token):
                    start = found[position].start() + inner.start()
                    yield from ((start, row) for _, row in self.reads(inner[1] or inner[2]))
            elif token[0] == "$" and token not in parameters and tokens[position - 1 : position] != ["::"]:
                path = self._root(token[1:])
                for step, at in _steps_at(tokens, position + 1)[0][:_MAX_STEPS] if path else ():
                    path += (step,)
                    if step != ELEMENT:
                        yield found[at].start(), MemberPathRow(path, len(path) - 1)
        self._assign(pending.pop(len(tokens), {}))


def _unknown(targets: list[str]) -> dict[str, Path]:
    return {token[1:]: () for token in targets if token.startswith("$")}


def _expression_at(tokens: list[str], start: int, *separators: str) -> list[str]:
    return split_tokens(tokens[start : start + _MAX_EXPRESSION_TOKENS], *separators)[0]


def _steps_at(tokens: list[str], position: int) -> tuple[list[tuple[str, int]], int]:
    """Return the steps that follow a variable, each with its token's position, and the position after them."""
    steps: list[tuple[str, int]] = []
    while position + 1 < len(tokens) and len(steps) < _MAX_STEPS:
        if tokens[position] == "[":
            steps.append((ELEMENT, position))
            position = _after_brackets(tokens, position)
        elif tokens[position].endswith("->") and (name := tokens[position + 1]).isidentifier():
            is_call = tokens[position + 2 : position + 3] == ["("]
            steps.append((f"{name}()" if is_call else f"${name}", position + 1))
            position = _after_brackets(tokens, position + 2) if is_call else position + 2
        else:
            break
    return steps, position


def _after_brackets(tokens: list[str], opening: int) -> int:
    depth = 0
    for position in range(opening, min(opening + _MAX_EXPRESSION_TOKENS, len(tokens))):
        depth += (tokens[position] in ("(", "[")) - (tokens[position] in (")", "]"))
        if not depth:
            return position + 1
    return len(tokens)


def _closure_parameters(tokens: list[str]) -> set[str]:
    starts = (position + 2 for position, token in enumerate(tokens) if token in ("fn", "function"))
    return {token for start in starts for token in _expression_at(tokens, start) if token.startswith("$")}
