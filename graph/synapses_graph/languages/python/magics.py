"""Turn the lines of an IPython cell into as many lines of Python."""

import re
from textwrap import dedent

_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_MAGICS_AROUND_PYTHON = frozenset({"time", "timeit", "capture", "prun", "memit", "debug"})
_TIMED_STATEMENT = re.compile(r"(\s*(?:[\w.]+\s*=\s*)?)%(?:time|timeit|prun|memit)\s+(?:-[nrpsl] ?\w+\s+|-\w\s+)*(.*)")
_ASSIGNED_COMMAND = re.compile(r"(\s*[\w., ]+=\s*)[!%].*")
# `%name` and `!ls` are commands, and `name?` asks for help. An indented `% name` and `!= 1` continue an expression.
_COMMAND = re.compile(r"(\s*)(?:%[A-Za-z]|^% [a-z]|!(?!=)|\?|[\w.*]+\?\??\s*$|(?:pip|conda) install ).*")


def without_magics(lines: list[str]) -> list[str]:
    first = next((line for line in lines if line.strip()), "")
    if (magic := _CELL_MAGIC.match(first)) and magic[1] not in _MAGICS_AROUND_PYTHON:
        return [""] * len(lines)
    if first[:1].isspace():  # IPython ignores an indentation that the whole cell has.
        lines = dedent("\n".join(lines)).split("\n")
    python, is_continued, is_in_string = [], False, False
    for line in lines:
        rewritten = line if is_in_string else "" if is_continued else _as_python(line)
        is_continued = (is_continued or rewritten != line) and line.endswith("\\")
        is_in_string ^= bool((rewritten.count('"""') + rewritten.count("'''")) % 2)
        python.append(rewritten)
    return python


def _as_python(line: str) -> str:
    if _CELL_MAGIC.match(line):
        return ""
    if timed := _TIMED_STATEMENT.fullmatch(line):
        return timed[1] + timed[2]
    if command := _ASSIGNED_COMMAND.fullmatch(line) or _COMMAND.fullmatch(line):
        return f"{command[1]}..."
    return line
