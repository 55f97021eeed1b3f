"""Confine the damage of a half-typed line.

After an unclosed bracket tree-sitter often loses the rest of the file, or nests it in the wrong place. People indent
as they type, so the indentation says which bracket that is. It is closed, or its line is blanked, and the result is
kept only if it parses better. Every line keeps its length.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node, Tree

from synapses_graph.languages.grammar import blank

# A rough reading that suits most languages. Where it is wrong, the mend that follows from it is not kept.
_STRINGS_AND_COMMENTS = re.compile(
    rb'"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|`[^`]*`|"(?:[^"\\\n]|\\.)*"|(?<![&<])\'(?:[^\'\\\n]|\\.)*\'(?!\w)'
    rb"|(?P<comment>/\*[\s\S]*?\*/|(?:^|(?<=[;{}(,]))[ \t]*//.*|(?:^[ \t]*| (?=# ))#.*)",
    re.MULTILINE,
)
_BRACKET = re.compile(rb"[()\[\]{}]")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_CONTINUATION = re.compile(rb"\s*(?:[)\]}{]|end\b)")
_LONG_QUOTES = (b'"""', b"'''", b"`")
_OPERATORS = (b".", b"=", b"->", b"::")
_ENDS_IN_A_TYPE = re.compile(rb"^\S.*[\w*&>]$")  # C puts a function's on the line above.
# Each trial parses the file again.
_MAX_TRIALS = 12
_MAX_BYTES = 500_000
_MAX_UNCLOSED_IN_A_ROW = 12
_WORTH_MENDING = 0.8  # Of the damage, the most that may be left.


class _Opener(NamedTuple):
    closer: bytes
    line: int  # Where its statement begins.
    column: int | None  # If it is on that line.


Edit = dict[int, bytes]  # New lines by their numbers, from 0.


def mend(source: bytes, tree: Tree, parse: Callable[[bytes], Tree]) -> tuple[bytes, Tree, int | None]:
    """Return the source, its tree, and the number of the first line that was found at fault, if any."""
    fault, trials = None, _MAX_TRIALS if len(source) <= _MAX_BYTES else 0
    while trials and tree.root_node.has_error:
        text, damage, best = _Text(source), _damage(tree.root_node), None
        least = damage * _WORTH_MENDING
        for line, edit in islice(text.edits(), trials):
            trials -= 1
            edited = b"\n".join(edit.get(number, old) for number, old in enumerate(text.lines))
            attempt = parse(edited)
            lost = sum(len(text.lines[number].strip()) for number in edit if not edit[number].strip())
            cost = _damage(attempt.root_node) + lost if attempt.root_node.has_error else 0
            if cost < least:
                least, best = cost, (edited, attempt, min(fault or line + 1, line + 1))
            if not cost:
                break
        if best is None:
            break
        source, tree, fault = best
    return source, tree, fault


def _faults(root: Node) -> Iterator[Node]:
    """Yield the nodes that could not be parsed or are missing, outermost first."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        pending += [child for child in reversed(node.children) if child.has_error]


def _damage(root: Node) -> int:
    """Count the bytes in doubt. A missing bracket puts in doubt all that it should have closed."""
    total = end = 0
    in_doubt = [node.parent or node if node.type in (")", "]", "}") else node for node in _faults(root)]
    for start, stop in sorted(node.byte_range for node in in_doubt):
        total += 1 + max(stop - max(start, end), 0)
        end = max(end, stop)
    return total


def _masked(match: re.Match[bytes]) -> bytes:
    if match["comment"]:
        return blank(match[0])
    first, newline, rest = match[0].partition(b"\n")
    return b"s" * len(first) + newline + blank(rest)


def _indent_of(line: bytes) -> int:
    return len(line) - len(line.lstrip())


class _Text:
    def __init__(self, source: bytes) -> None:
        self.lines = source.split(b"\n")
        self._code = [line.rstrip() for line in _STRINGS_AND_COMMENTS.sub(_masked, source).split(b"\n")]

    def edits(self) -> Iterator[tuple[int, Edit]]:
        """Yield suspect lines, each with an edit. For one line, the edits that keep more come first."""
        for line in self._open_long_strings():
            yield line, self._blanked(line, line)
        for closer, line, column in sorted(self._unclosed(), key=lambda at: (-self._indent(at.line), -at.line)):
            if column is not None and (header := self._emptied(line, column, closer)):
                yield line, header
            last = self._last_line_of(line)
            if last > line and (closed := self._closed(last, closer)):
                yield line, closed
            if last > line and self._indent(self._next_written(line)) == self._indent(line):
                yield line, self._blanked(line, line)
            yield line, self._blanked(line, last)
            if line and _ENDS_IN_A_TYPE.search(self._code[line - 1]):
                yield line, self._blanked(line - 1, last)
        for line in self._dangling():
            yield line, self._blanked(line, line)

    def _next_written(self, line: int) -> int:
        return next(number for number in range(line + 1, len(self._code)) if self._code[number])

    def _indent(self, line: int) -> int:
        return _indent_of(self._code[line])

    def _unclosed(self) -> list[_Opener]:
        unclosed: list[_Opener] = []
        stack: list[_Opener] = []
        for number, code in enumerate(self._code):
            statement = number
            for bracket in _BRACKET.finditer(code):
                if bracket[0] in _CLOSERS:
                    stack.append(
                        _Opener(_CLOSERS[bracket[0]], statement, bracket.start() if statement == number else None)
                    )
                elif (depth := self._match(stack, number, bracket)) is not None:
                    statement = stack[depth].line
                    unclosed += stack[depth + 1 :]
                    del stack[depth:]
        return unclosed + stack

    def _open_long_strings(self) -> Iterator[int]:
        """Of an odd number of quotes, the stray one opens the first string that runs out of its block, or is last."""
        for quote in _LONG_QUOTES:
            lines = [number for number, line in enumerate(self.lines) for _ in range(line.count(quote))]
            if len(lines) % 2:
                for first, last in zip(lines[::2], lines[1::2], strict=False):
                    depths = [_indent_of(line) for line in self.lines[first : last + 1] if line.strip()]
                    if min(depths) < depths[0]:
                        yield first
                yield lines[-1]

    def _dangling(self) -> Iterator[int]:
        """Yield the lines that end in an operator, with nothing indented below to be its operand."""
        written = [number for number, code in enumerate(self._code) if code]
        for above, line, below in zip([0, *written], written, written[1:], strict=False):
            is_one_of_many = self._code[above].endswith(_OPERATORS) and above != line
            if (
                self._code[line].endswith(_OPERATORS)
                and not is_one_of_many
                and self._indent(below) <= self._indent(line)
            ):
                yield line

    def _match(self, stack: list[_Opener], line: int, closer: re.Match[bytes]) -> int | None:
        """A closer that begins a line belongs to an opener of the same indentation, if there is one."""
        near = range(len(stack) - 1, max(len(stack) - 1 - _MAX_UNCLOSED_IN_A_ROW, -1), -1)
        same_kind = [depth for depth in near if stack[depth].closer == closer[0]]
        if closer.start() == self._indent(line):
            same_kind = [depth for depth in same_kind if self._indent(stack[depth].line) == closer.start()] or same_kind
        return same_kind[0] if same_kind else None

    def _last_line_of(self, first: int) -> int:
        """A statement goes on through the lines indented below it, and through brackets at its own depth."""
        last, indent = first, self._indent(first)
        for number in range(first + 1, len(self._code)):
            if code := self._code[number]:
                if self._indent(number) < indent + (0 if _CONTINUATION.match(code) else 1):
                    break
                last = number
        return last

    def _closed(self, line: int, closer: bytes) -> Edit:
        """The closer is paid for with a byte of indentation."""
        old, end = self.lines[line], len(self._code[line])
        return {line: old[1:end] + closer + old[end:]} if old[:1].isspace() else {}

    def _emptied(self, line: int, column: int, closer: bytes) -> Edit:
        """`class Pen(Tool:` becomes `class Pen()   :`, which keeps all that is below it."""
        old, end = self.lines[line], len(self._code[line]) - 1
        if closer == b"}" or end <= column + 1 or not self._code[line].endswith((b":", b"{")):
            return {}
        return {line: (old[: column + 1] + closer).ljust(end) + old[end:]}

    def _blanked(self, first: int, last: int) -> Edit:
        return {number: blank(self.lines[number]) for number in range(first, last + 1)}
