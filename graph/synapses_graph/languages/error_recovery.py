"""Repair a half-typed line, so that its syntax error does not spoil the rest of the file.

After an unclosed bracket, tree-sitter often loses the rest of the file or nests it in the wrong place. People indent
as they type, so the indentation shows which bracket is unclosed. We close it or blank its line, and keep the result
only if it parses better. Every line keeps its length, so byte offsets stay valid.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from tree_sitter import Node, Tree

from synapses_graph.languages.grammar import blank_out

# This pattern only approximates most languages. Where it is wrong, the repair parses no better and is discarded.
_STRINGS_AND_COMMENTS = re.compile(
    rb'"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|`[^`]*`|"(?:[^"\\\n]|\\.)*"|(?<![&<])\'(?:[^\'\\\n]|\\.)*\'(?!\w)'
    rb"|(?P<comment>/\*[\s\S]*?\*/|(?:^|(?<=[;{}(,]))[ \t]*//.*|(?:^[ \t]*| (?=# ))#.*)",
    re.MULTILINE,
)
_BRACKET = re.compile(rb"[()\[\]{}]")
_CLOSER_BY_OPENER = {b"(": b")", b"[": b"]", b"{": b"}"}
_CONTINUATION_LINE = re.compile(rb"\s*(?:[)\]}{]|end\b)")
_BLOCK_OPENER = re.compile(
    rb"^\s*(?:(?:private )?def (?![\w.?!]+(?:\(.*\))? += )|(?:class|module|if|unless|while|until|case|begin)\b)"
    rb"| do(?: \|.*\|)?$"
)
_BLOCK_CLAUSE = re.compile(rb"(?:else|elsif|when|in|rescue|ensure)\b|\)")
_HEREDOC = re.compile(rb"""(?m)(<<[-~]?['"]?([A-Z_]+)\b.*\n)((?:.*\n){0,300}?[ \t]*\2\r?$)""")
_BLOCK_END, _END = re.compile(rb"end\b"), b";end"
_MULTILINE_QUOTES = (b'"""', b"'''", b"`")
_TRAILING_OPERATORS = (b".", b"=", b"->", b"::")
_RETURN_TYPE_LINE = re.compile(rb"^\S.*[\w*&>]$")  # C may put a function's return type on the line above.
_MAX_REPAIR_ATTEMPTS = 12  # Each attempt parses the file again.
_MAX_REPAIRABLE_FILE_BYTES = 500_000
_MAX_OPEN_BRACKETS_SEARCHED = 12
_MAX_REMAINING_ERROR_RATIO = 0.8  # A repair is kept only if less than this share of the error bytes remains.


class _OpenBracket(NamedTuple):
    closing_bracket: bytes
    line: int  # This is the first line of the bracket's statement.
    column: int | None  # It is None if the bracket is on a later line of the statement.


LineEdits = dict[int, bytes]  # It maps line numbers, counted from 0, to replacement lines.


def repair_syntax_errors(source: bytes, tree: Tree, parse: Callable[[bytes], Tree]) -> tuple[bytes, Tree, int | None]:
    """Return the repaired source, its tree, and the number of the first repaired line, if there is one."""
    first_repaired, attempts_left = None, _MAX_REPAIR_ATTEMPTS if len(source) <= _MAX_REPAIRABLE_FILE_BYTES else 0
    while attempts_left and tree.root_node.has_error:
        finder, error_bytes, best = _RepairFinder(source), count_error_bytes(tree.root_node), None
        best_cost = error_bytes * _MAX_REMAINING_ERROR_RATIO
        edits = chain(finder.candidate_edits(), finder.edits_where_parser_gave_up(tree.root_node))
        for line, edit in islice(edits, attempts_left):
            attempts_left -= 1
            edited = b"\n".join(edit.get(number, old) for number, old in enumerate(finder.lines))
            attempt = parse(edited)
            lost_bytes = sum(len(finder.lines[number].strip()) for number in edit if not edit[number].strip())
            cost = count_error_bytes(attempt.root_node) + lost_bytes if attempt.root_node.has_error else 0
            if cost < best_cost:
                best_cost, best = cost, (edited, attempt, min(first_repaired or line + 1, line + 1))
            if not cost:
                break
        if best is None:
            break
        source, tree, first_repaired = best
    return source, tree, first_repaired


def _error_nodes(root: Node) -> Iterator[Node]:
    """Yield the nodes that could not be parsed or are missing, outermost first."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        pending += [child for child in reversed(node.children) if child.has_error]


def count_error_bytes(root: Node) -> int:
    """Count the bytes that syntax errors cover. A missing closing bracket covers the whole node that it should end."""
    total = end = 0
    broken = [node.parent or node if node.type in (")", "]", "}") else node for node in _error_nodes(root)]
    for start, stop in sorted(node.byte_range for node in broken):
        total += 1 + max(stop - max(start, end), 0)
        end = max(end, stop)
    return total


def _mask_non_code(match: re.Match[bytes]) -> bytes:
    if match["comment"]:
        return blank_out(match[0])
    first, newline, rest = match[0].partition(b"\n")
    return b"s" * len(first) + newline + blank_out(rest)


def _indent_width(line: bytes) -> int:
    return len(line) - len(line.lstrip())


class _RepairFinder:
    def __init__(self, source: bytes) -> None:
        self.lines = source.split(b"\n")
        self._masked_lines = [line.rstrip() for line in _STRINGS_AND_COMMENTS.sub(_mask_non_code, source).split(b"\n")]

    def candidate_edits(self) -> Iterator[tuple[int, LineEdits]]:
        """Yield each suspect line with an edit to try. For one line, the edits that keep more code come first."""
        for line in self._find_unclosed_strings():
            yield line, self._blank_lines(line, line)
        unclosed = sorted(self._find_unclosed_brackets(), key=lambda opener: (-self._indent(opener.line), -opener.line))
        for closer, line, column in unclosed:
            if column is not None and (header := self._clear_header_brackets(line, column, closer)):
                yield line, header
            last = self._last_line_of_statement(line)
            if last > line and (closed := self._close_bracket(last, closer)):
                yield line, closed
            if last > line and self._indent(self._next_nonblank_line(line)) == self._indent(line):
                yield line, self._blank_lines(line, line)
            yield line, self._blank_lines(line, last)
            if line and _RETURN_TYPE_LINE.search(self._masked_lines[line - 1]):
                yield line, self._blank_lines(line - 1, last)
        for line in self._find_dangling_operators():
            yield line, self._blank_lines(line, line)
        for line, last in self._find_missing_ends():
            old, end = self.lines[last], len(self._masked_lines[last])
            if old.startswith(b" " * len(_END)):
                yield line, {last: old[len(_END) : end] + _END + old[end:]}
            yield line, self._blank_lines(line, last)

    def edits_where_parser_gave_up(self, root: Node) -> Iterator[tuple[int, LineEdits]]:
        """Kotlin's grammar has no tokens for the rest of a file after some errors. The slip is near the last one."""
        for error in (node for node in root.children[-1:] if node.is_error and node.children):
            last = error.children[-1].end_point[0]
            nonblank = [number for number, code in enumerate(self._masked_lines) if code]
            if (at := bisect_left(nonblank, last)) + 2 < len(nonblank):
                for line in (nonblank[at + 1], nonblank[at], nonblank[max(at - 1, 0)]):
                    yield line, self._blank_lines(line, self._last_line_of_statement(line))

    def _next_nonblank_line(self, line: int) -> int:
        return next(number for number in range(line + 1, len(self._masked_lines)) if self._masked_lines[number])

    def _indent(self, line: int) -> int:
        return _indent_width(self._masked_lines[line])

    def _find_unclosed_brackets(self) -> list[_OpenBracket]:
        unclosed: list[_OpenBracket] = []
        stack: list[_OpenBracket] = []
        for number, code in enumerate(self._masked_lines):
            statement = number
            for bracket in _BRACKET.finditer(code):
                if bracket[0] in _CLOSER_BY_OPENER:
                    column = bracket.start() if statement == number else None
                    stack.append(_OpenBracket(_CLOSER_BY_OPENER[bracket[0]], statement, column))
                elif (depth := self._find_matching_opener(stack, number, bracket)) is not None:
                    statement = stack[depth].line
                    unclosed += stack[depth + 1 :]
                    del stack[depth:]
        return unclosed + stack

    def _find_unclosed_strings(self) -> Iterator[int]:
        """With an odd number of quotes, suspect each string that runs out of its indented block, and the last quote."""
        for quote in _MULTILINE_QUOTES:
            lines = [number for number, line in enumerate(self.lines) for _ in range(line.count(quote))]
            if len(lines) % 2:
                for first, last in zip(lines[::2], lines[1::2], strict=False):
                    depths = [_indent_width(line) for line in self.lines[first : last + 1] if line.strip()]
                    if min(depths) < depths[0]:
                        yield first
                yield lines[-1]

    def _find_dangling_operators(self) -> Iterator[int]:
        """Yield the lines that end in an operator and have no indented operand below them."""
        nonblank = [number for number, code in enumerate(self._masked_lines) if code]
        for above, line, below in zip([0, *nonblank], nonblank, nonblank[1:], strict=False):
            continues_chain = self._masked_lines[above].endswith(_TRAILING_OPERATORS) and above != line
            ends_in_operator = self._masked_lines[line].endswith(_TRAILING_OPERATORS)
            if ends_in_operator and not continues_chain and self._indent(below) <= self._indent(line):
                yield line

    def _find_missing_ends(self) -> list[tuple[int, int]]:
        """Return the first and last line of each block that has no `end` at its own indentation, as in Ruby."""
        stack: list[int] = []
        found, last = [], 0
        if not any(code.lstrip() == b"end" for code in self._masked_lines):
            return []
        without_text = _HEREDOC.sub(lambda match: match[1] + blank_out(match[3]), b"\n".join(self.lines)).split(b"\n")
        codes = [code if line.strip() else b"" for code, line in zip(self._masked_lines, without_text, strict=True)]
        for number, code in enumerate([*codes, b"."]):
            indent = _indent_width(code)
            while code and stack and indent <= self._indent(stack[-1]):
                is_own = indent == self._indent(stack[-1])
                if is_own and _BLOCK_CLAUSE.match(code, indent):
                    break
                opener = stack.pop()
                if not (is_own and _BLOCK_END.match(code, indent)):
                    found.append((opener, last))
            if _BLOCK_OPENER.search(code) and not code.endswith(b" end"):
                stack.append(number)
            last = number if code else last
        return found

    def _find_matching_opener(self, stack: list[_OpenBracket], line: int, closer: re.Match[bytes]) -> int | None:
        """Return a position in the stack. A bracket that begins a line prefers an opener of the same indentation."""
        depths = range(len(stack) - 1, max(len(stack) - 1 - _MAX_OPEN_BRACKETS_SEARCHED, -1), -1)
        same_kind = [depth for depth in depths if stack[depth].closing_bracket == closer[0]]
        if closer.start() == self._indent(line):
            same_kind = [depth for depth in same_kind if self._indent(stack[depth].line) == closer.start()] or same_kind
        return same_kind[0] if same_kind else None

    def _last_line_of_statement(self, first: int) -> int:
        """A statement includes the lines indented below it, and brackets at its own indentation."""
        last, indent = first, self._indent(first)
        for number in range(first + 1, len(self._masked_lines)):
            if code := self._masked_lines[number]:
                if self._indent(number) < indent + (0 if _CONTINUATION_LINE.match(code) else 1):
                    break
                last = number
        return last

    def _close_bracket(self, line: int, closer: bytes) -> LineEdits:
        """Append the closing bracket, and remove one byte of indentation so that the line keeps its length."""
        old, end = self.lines[line], len(self._masked_lines[line])
        return {line: old[1:end] + closer + old[end:]} if old[:1].isspace() else {}

    def _clear_header_brackets(self, line: int, column: int, closer: bytes) -> LineEdits:
        """Turn `class Pen(Tool:` into `class Pen()   :`, which keeps the body below it."""
        old, end = self.lines[line], len(self._masked_lines[line]) - 1
        if closer == b"}" or end <= column + 1 or not self._masked_lines[line].endswith((b":", b"{")):
            return {}
        return {line: (old[: column + 1] + closer).ljust(end) + old[end:]}

    def _blank_lines(self, first: int, last: int) -> LineEdits:
        return {number: blank_out(self.lines[number]) for number in range(first, last + 1)}
