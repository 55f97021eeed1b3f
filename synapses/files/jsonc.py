"""Read JSON with comments, and change one value while every other character stays as it is."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from synapses_graph.sources.text import decode_unmasked

KeyPath = Sequence[str | int]  # Object keys and list indexes lead from the root to a value.

_JSON_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][{}:,]|[^][{}:,\s/"']+""", re.DOTALL
)
_TRAILING_COMMENTS = re.compile(r"(?:[ \t]*/\*.*?\*/)*(?:[ \t]*//.*)?")
_INDENT = "  "


@dataclass
class _ValueSpan:
    start: int
    end: int
    entry_start: int  # An entry starts at its key, or at its value if it has no key.
    comma_offset: int | None = None  # A value's comma is the one that follows it.
    children: dict[str | int, "_ValueSpan"] = field(default_factory=dict)


def parse(text: str | bytes, duplicates: list[str] | None = None) -> Any:
    """Raise ValueError for malformed text. Any key that occurs twice in one object is added to `duplicates`."""

    def as_object(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        pairs = list(pairs)
        if duplicates is not None:
            duplicates.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        return dict(pairs)

    try:
        return json.loads(text or "{}", object_pairs_hook=as_object)
    except ValueError:
        import json5  # This parser accepts comments and trailing commas, but is slow to load.

        text = decode_unmasked(text) if isinstance(text, bytes) else text
        return json5.loads(text, object_pairs_hook=as_object) if _has_more_than_comments(text) else {}


def _has_more_than_comments(text: str) -> bool:
    """Return whether the text holds more than comments. An editor's settings file may hold nothing else."""
    return bool(_JSON_TOKEN.sub(lambda token: "" if token["comment"] else token[0], text).strip())


def with_value(text: str, keys: KeyPath, value: Any, *, multiline: bool = False) -> str:
    """Replace a value in well-formed text, or append it to its parent, over several lines if `multiline`."""
    text = text if _has_more_than_comments(text) else (text.rstrip() + "\n{}\n").lstrip()
    parent, key = _span_at_key_path(text, keys[:-1]), keys[-1]
    if old := parent.children.get(key):
        return text[: old.start] + _to_json_text(value) + text[old.end :]
    last = max(parent.children.values(), key=lambda child: child.end, default=None)
    outer, inside = _indent_at(text, parent.start), text[parent.start + 1 : parent.end - 1]
    is_one_line = last is not None and "\n" not in text[parent.start : last.entry_start]
    indent = _indent_at(text, last.entry_start) if last and not is_one_line else outer + _INDENT
    serialized = _to_json_text(value, "" if is_one_line else indent)
    if multiline and not is_one_line:
        serialized = json.dumps(value, ensure_ascii=False, indent=indent.removeprefix(outer) or _INDENT)
        serialized = serialized.replace("\n", f"\n{indent}")
    entry = (f"{_to_json_text(key)}: " if isinstance(key, str) else "") + serialized
    if last is None:
        return f"{text[: parent.start + 1]}{inside.rstrip()}\n{indent}{entry}\n{outer}{text[parent.end - 1 :]}"
    after = last.end if last.comma_offset is None else last.comma_offset + 1
    # A comment on the last entry's line stays on that line.
    insert_at = comments.end() if not is_one_line and (comments := _TRAILING_COMMENTS.match(text, after)) else after
    commas = (",", "") if last.comma_offset is None else ("", ",")
    gap = " " if is_one_line else f"\n{indent}"
    return f"{text[:after]}{commas[0]}{text[after:insert_at]}{gap}{entry}{commas[1]}{text[insert_at:]}"


def with_array_items(text: str, keys: KeyPath, items: list[Any]) -> str:
    """Change a list item by item, so that the comments among them stay."""
    node = _span_at_key_path(text, keys)
    old = parse(text[node.start : node.end])
    for index in reversed(range(len(old))):
        if old[index] not in items or index >= len(items) + sum(item not in items for item in old):
            text = without_entry(text, (*keys, index))
            del old[index]
    for index, item in enumerate(items):
        if old[index : index + 1] != [item]:
            text = with_value(text, (*keys, index), item)
    return text


def without_entry(text: str, keys: KeyPath) -> str:
    """Remove an entry and the comments inside it. All other comments stay."""
    parent = _span_at_key_path(text, keys[:-1])
    node = parent.children[keys[-1]]
    if node.comma_offset is not None:
        text = text[: node.comma_offset] + text[node.comma_offset + 1 :]
    head, tail = text[: node.entry_start], text[node.end :]
    if head.rstrip(" \t").endswith("\n") and tail.lstrip(" \t").startswith("\n"):
        head, tail = head.rstrip(" \t"), tail.lstrip(" \t")[1:]
    elif node.comma_offset is None and not head.rstrip(" \t").endswith("\n"):
        head = head.rstrip(" \t")
    else:
        tail = tail.lstrip(" \t")
    earlier_commas = [c.comma_offset for c in parent.children.values() if c.comma_offset and c.end < node.start]
    if node.comma_offset is None and earlier_commas:
        head = head[: max(earlier_commas)] + head[max(earlier_commas) + 1 :]
    return head + tail


def _to_json_text(value: Any, indent: str = "") -> str:
    """Return the value as JSON. Given an indent, each object in a list of objects gets its own line."""
    if indent and value and isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return "[\n" + ",\n".join(indent + _INDENT + _to_json_text(item) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _span_at_key_path(text: str, keys: KeyPath) -> _ValueSpan:
    tokens = (token for token in _JSON_TOKEN.finditer(text) if not token["comment"])
    first = next(tokens)
    node = _scan_value(first, tokens, first.start())
    for key in keys:
        node = node.children[key]
    return node


def _scan_value(first: re.Match[str], tokens: Iterator[re.Match[str]], entry_start: int) -> _ValueSpan:
    node, child = _ValueSpan(first.start(), first.end(), entry_start), None
    for token in tokens if first[0] in ("{", "[") else ():
        if token[0] in ("}", "]"):
            node.end = token.end()
            break
        if token[0] == "," and child:
            child.comma_offset = token.start()
        elif first[0] == "[":
            child = node.children[len(node.children)] = _scan_value(token, tokens, token.start())
        else:
            (key,), _colon = parse(f"{{{token[0]}: 0}}"), next(tokens)
            child = node.children[key] = _scan_value(next(tokens), tokens, token.start())
    return node
