"""Read JSON with comments, and change one value of it while every other character stays."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from synapses_graph.sources.text import decode

Place = Sequence[str | int]  # Keys and positions, from the top.

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][{}:,]|[^][{}:,\s/"']+""", re.DOTALL
)
_REST_OF_LINE = re.compile(r"(?:[ \t]*/\*.*?\*/)*(?:[ \t]*//.*)?")
_INDENT = "  "


@dataclass
class _Node:
    start: int
    end: int
    entry_start: int  # Where its key begins, if it has one.
    comma: int | None = None  # The one that follows it.
    children: dict[str | int, "_Node"] = field(default_factory=dict)


def parse(text: str | bytes, duplicates: list[str] | None = None) -> Any:
    """Malformed text raises ValueError. A key that one object has twice is added to `duplicates`."""

    def as_object(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        pairs = list(pairs)
        if duplicates is not None:
            duplicates.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        return dict(pairs)

    try:
        return json.loads(text or "{}", object_pairs_hook=as_object)
    except ValueError:
        import json5  # Takes comments and trailing commas, but is slow to load.

        text = decode(text) if isinstance(text, bytes) else text
        return json5.loads(text, object_pairs_hook=as_object) if _has_values(text) else {}


def _has_values(text: str) -> bool:
    """An editor's settings may be all comments."""
    return bool(_TOKEN.sub(lambda token: "" if token["comment"] else token[0], text).strip())


def with_value(text: str, place: Place, value: Any, *, spread: bool = False) -> str:
    """Replace a value, or add it last to what holds it: if `spread`, over several lines. `text` is well formed."""
    text = text if _has_values(text) else (text.rstrip() + "\n{}\n").lstrip()
    holder, key = _node_at(text, place[:-1]), place[-1]
    if old := holder.children.get(key):
        return text[: old.start] + _written(value) + text[old.end :]
    last = max(holder.children.values(), key=lambda child: child.end, default=None)
    outer, inside = _indent_at(text, holder.start), text[holder.start + 1 : holder.end - 1]
    is_one_line = last is not None and "\n" not in text[holder.start : last.entry_start]
    indent = _indent_at(text, last.entry_start) if last and not is_one_line else outer + _INDENT
    written = _written(value, "" if is_one_line else indent)
    if spread and not is_one_line:
        written = json.dumps(value, ensure_ascii=False, indent=indent.removeprefix(outer) or _INDENT)
        written = written.replace("\n", f"\n{indent}")
    entry = (f"{_written(key)}: " if isinstance(key, str) else "") + written
    if last is None:
        return f"{text[: holder.start + 1]}{inside.rstrip()}\n{indent}{entry}\n{outer}{text[holder.end - 1 :]}"
    after = last.end if last.comma is None else last.comma + 1
    # A comment beside the last entry stays beside it.
    at = after if is_one_line else _match_end(_REST_OF_LINE, text, after)
    commas = (",", "") if last.comma is None else ("", ",")
    gap = " " if is_one_line else f"\n{indent}"
    return f"{text[:after]}{commas[0]}{text[after:at]}{gap}{entry}{commas[1]}{text[at:]}"


def with_items(text: str, place: Place, items: list[Any]) -> str:
    """Change a list item by item, so that the comments among them stay."""
    node = _node_at(text, place)
    old = parse(text[node.start : node.end])
    for number in reversed(range(len(old))):
        if old[number] not in items or number >= len(items) + sum(item not in items for item in old):
            text = without(text, (*place, number))
            del old[number]
    for number, item in enumerate(items):
        if old[number : number + 1] != [item]:
            text = with_value(text, (*place, number), item)
    return text


def without(text: str, place: Place) -> str:
    """Remove an entry. Comments inside it go with it, and all others stay."""
    holder = _node_at(text, place[:-1])
    node = holder.children[place[-1]]
    if node.comma is not None:
        text = text[: node.comma] + text[node.comma + 1 :]
    head, tail = text[: node.entry_start], text[node.end :]
    if head.rstrip(" \t").endswith("\n") and tail.lstrip(" \t").startswith("\n"):
        head, tail = head.rstrip(" \t"), tail.lstrip(" \t")[1:]
    elif node.comma is None and not head.rstrip(" \t").endswith("\n"):
        head = head.rstrip(" \t")
    else:
        tail = tail.lstrip(" \t")
    earlier = [child.comma for child in holder.children.values() if child.comma and child.end < node.start]
    if node.comma is None and earlier:
        head = head[: max(earlier)] + head[max(earlier) + 1 :]
    return head + tail


def _written(value: Any, indent: str = "") -> str:
    """With an indent, a list of objects gets a line for each."""
    if indent and value and isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return "[\n" + ",\n".join(indent + _INDENT + _written(item) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)


def _match_end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _node_at(text: str, place: Place) -> _Node:
    tokens = (token for token in _TOKEN.finditer(text) if not token["comment"])
    first = next(tokens)
    node = _read(first, tokens, first.start())
    for key in place:
        node = node.children[key]
    return node


def _read(first: re.Match[str], tokens: Iterator[re.Match[str]], entry_start: int) -> _Node:
    node, child = _Node(first.start(), first.end(), entry_start), None
    for token in tokens if first[0] in ("{", "[") else ():
        if token[0] in ("}", "]"):
            node.end = token.end()
            break
        if token[0] == "," and child:
            child.comma = token.start()
        elif first[0] == "[":
            child = node.children[len(node.children)] = _read(token, tokens, token.start())
        else:
            (key,), _colon = parse(f"{{{token[0]}: 0}}"), next(tokens)
            child = node.children[key] = _read(next(tokens), tokens, token.start())
    return node
