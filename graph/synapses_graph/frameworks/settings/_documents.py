"""List the keys of a YAML, JSON, TOML or properties file with their lines. A malformed file has fewer, or none."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from synapses_graph.languages.grammar import subnodes, text_of
from synapses_graph.languages.parsing import parse
from synapses_graph.wiring.settings import MALFORMED_SETTINGS, ScannedFile

ITEM = "[]"  # It stands for a list's item in a path.
_MAX_DEPTH = 20
_JSON_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_TOML_PART = r"""[\w-]+|"[^"\n]*"|'[^'\n]*'"""
_TOML_LINE = re.compile(rf"\s*(\[*)\s*((?:{_TOML_PART})(?:\s*\.\s*(?:{_TOML_PART}))*)\s*[=\]]")
_PROPERTY = re.compile(r"(?m)^[ \t]*(?:[#!].*|((?:[^\s=:\\]|\\.)+)[ \t]*[=:]?[ \t]*((?:.*\\\n)*.*))")
# A line of a key or a certificate that was pasted without backslashes would be read as a name.
_is_encoded_data = re.compile(r"(?=.*\d)(?=.*[A-Z])[\w+/-]{20,}={0,2}|[\w+/]+==").fullmatch


class Entry(Struct, frozen=True, gc=False):
    path: tuple[str, ...]
    line: int
    end_line: int
    value: str | None  # It is None for a mapping or a list.
    document: int = 0  # A YAML file may have several.


def entries_of(file: ScannedFile) -> list[Entry]:
    """The format may be followed by another extension, as in `config.toml.sample`."""
    extensions = file.name.split(".")[1:]
    if "yml" in extensions or "yaml" in extensions:
        return yaml_entries(file.text, partial(_note_malformed, file))
    if "toml" in extensions:
        return list(_toml_entries(file))
    return list(_properties_entries(file.text)) if "properties" in extensions else json_entries(file.text)


def _note_malformed(file: ScannedFile, why: str) -> None:
    """A template, such as a Helm chart's, is well-formed only once it is filled in."""
    if not file.has("{{", "{%", "<%"):
        file.problem = f"{MALFORMED_SETTINGS}: {why}"


def yaml_entries(text: str, on_error: Callable[[str], None] = lambda _: None) -> list[Entry]:
    import yaml

    entries: list[Entry] = []

    def add(node: Any, path: tuple[str, ...], document: int, seen: set[int]) -> None:
        if node.id == "scalar" or id(node) in seen or len(path) > _MAX_DEPTH:  # An alias repeats a node.
            return
        seen.add(id(node))
        for key, value in node.value if node.id == "mapping" else ((None, item) for item in node.value):
            name = key.value if key is not None and key.id == "scalar" else ITEM
            line, inner = (key or value).start_mark.line + 1, len(entries)
            entries.append(Entry((*path, name), line, line, None))
            add(value, (*path, name), document, seen)
            is_scalar = value.id == "scalar"
            last = value.end_mark.line + bool(value.end_mark.column) if is_scalar else entries[-1].end_line
            entries[inner] = Entry((*path, name), line, max(last, line), value.value if is_scalar else None, document)

    # The composer recurses, and in C that would end the process.
    if not re.search(r"(?:[\[{][^\]}]{0,40}?){200}|(?:[-?] +){200}", text):
        # Maven's `@name@` is filled in before the file is read, and Symfony accepts `{ a: - }`. Neither is YAML.
        readable = re.sub(r"(?<=[:-] )@(?=[\w.-]+@)|-(?<=: -)(?= +[,}])", "_", text)
        try:
            for number, root in enumerate(yaml.compose_all(readable, getattr(yaml, "CSafeLoader", yaml.SafeLoader))):
                add(root, (), number, set())
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            on_error("it is not valid YAML" + (f" near line {mark.line + 1}" if mark else ""))
    return entries


def json_entries(text: str, first_line: int = 1) -> list[Entry]:
    """JSON is read as a JavaScript value, which allows the comments and last commas that settings files have."""
    entries: list[Entry] = []

    def add(node: Node, path: tuple[str, ...]) -> None:
        for item in subnodes(node) if node.type in ("object", "array") and len(path) <= _MAX_DEPTH else ():
            key, value = item.child_by_field_name("key"), item.child_by_field_name("value")
            if node.type == "array" or item.type == "shorthand_property_identifier":
                name, value = ITEM if node.type == "array" else text_of(item), item
            elif key is not None and value is not None:
                name = _unquoted(key)
            else:
                continue
            lines = item.start_point[0] + first_line, item.end_point[0] + first_line
            scalar = None if value.type in ("object", "array") else _unquoted(value)
            entries.append(Entry((*path, name), *lines, scalar))
            add(value, (*path, name))

    tree = parse("tree_sitter_typescript.language_tsx", f"({text}\n)".encode())
    root = tree.root_node
    while root.type not in ("object", "array") and (inner := subnodes(root)):
        root = inner[0]
    add(root, ())
    return entries


def _unquoted(node: Node) -> str:
    return unescaped(text_of(node)[1:-1]) if node.type == "string" else text_of(node)


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    decoded = _JSON_ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else " " if m[2] in "nrt\n" else m[2], text)
    return decoded.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _toml_entries(file: ScannedFile) -> Iterator[Entry]:
    """No TOML parser gives positions. So lines are matched, and the parser says which of them are keys."""
    import tomllib

    try:
        data = tomllib.loads(file.text)
    except (tomllib.TOMLDecodeError, RecursionError):
        _note_malformed(file, "it is not valid TOML")
        return
    table: tuple[str, ...] = ()
    for number, line in enumerate(file.text.split("\n"), 1):
        if found := _TOML_LINE.match(line):
            parts = tuple(part.strip("\"'") for part in re.findall(_TOML_PART, found[2]))
            path, value = parts if found[1] else table + parts, data
            for part in path:
                value = value.get(part) if isinstance(value, dict) else None  # type: ignore[assignment]
            table = path if found[1] and (value is not None or found[1] == "[[") else table
            if value is not None:
                yield Entry(path, number, number, None if isinstance(value, dict | list) else str(value))


def _properties_entries(text: str) -> Iterator[Entry]:
    line, offset = 1, 0
    for found in _PROPERTY.finditer(text):
        line, offset = line + text.count("\n", offset, found.start()), found.start()
        if found[1] and not _is_encoded_data(found[0].strip()):
            yield Entry((unescaped(found[1]),), line, line + found[2].count("\n"), unescaped(found[2]))
