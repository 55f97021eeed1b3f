"""Rewrite the syntax that is newer than the grammar into older syntax with the same names and the same offsets."""

import re
from collections.abc import Callable

from tree_sitter import Node

from synapses_graph.languages.grammar import blank_out

_TEXT_NODE_TYPES = frozenset({"string_fragment", "comment", "jsx_text", "regex_pattern"})
_MODIFIER = rb"(?:static|override|abstract|declare|public|protected|private)"
# The first group of each pattern is what has to change.
_REWRITES: list[tuple[bytes, Callable[[bytes], bytes]]] = [
    (rb"import\s+(defer(?=\s*\*)|source(?=\s+[\w$]+\s+from\b))", blank_out),
    (rb"import(\.(?:defer|source))\(", blank_out),
    (rb"export\s+(type)\s*\*", blank_out),
    (rb"""from\s*["'][^"'\n]+["'][ \t]*((?:with|assert)\s*\{[^{}]*\})""", blank_out),
    (rb"[<,]\s*(?:const\s+)?(in\s+out|in|out)\s+[\w$]+\s*(?=[,>=]|extends\b)", blank_out),
    (_MODIFIER + rb"\s+(accessor)[ \t]+[#\w$\[]", blank_out),
    (rb"\b((?:await\s+)?using)[ \t]+(?!of\b|in\b|as\b)[\w$]+\s*(?:[:=]|of\b)", lambda old: b"const".ljust(len(old))),
    # It has no place for an imported type in an array type, after `keyof` or in a call's type arguments.
    (rb"""(?:keyof\s+|<typeof\s+)(import\(["'][^"'\n]+["']\))""", lambda old: b"_".ljust(len(old))),
    (rb"""(import\(["'][^"'\n]+["']\))(?:\.\w+)+(?:<|\[\])""", lambda old: b"_".ljust(len(old))),
]
_TYPE_ARGUMENTS_OF_TAG = re.compile(rb"(?<!=)>`")
_LONE_AMPERSAND = re.compile(rb"(?<=\w )&(?= \w)")  # In JSX text, the grammar takes it for the start of an entity.
# The grammar takes these words for modifiers even where they are a member's name.
_MODIFIER_AS_NAME = re.compile(rb"(?<![\w$.#])(?:abstract|accessor)(?=[ \t]*[?!]?[:=(;<])")
_SPARE_SPACE = re.compile(rb"^[ \t]|(?<=[=:,{(]) | (?=[}|])")


def rewrite_new_syntax(source: bytes, root: Node) -> bytes:
    """`root` is the tree of `source`, which tells code from strings and comments even where it has errors."""
    rewritten = bytearray(source)
    for pattern, replace in _REWRITES:
        for match in re.finditer(pattern, source):
            if _is_code(root, match.start(1)) and not _breaks_a_line(match[1], new := replace(match[1])):
                rewritten[match.start(1) : match.end(1)] = new
    for match in _LONE_AMPERSAND.finditer(source):
        node = root.descendant_for_byte_range(match.start(), match.end())
        if node is not None and (node.is_error or (node.parent is not None and node.parent.is_error)):
            rewritten[match.start()] = ord("|")
    for match in _TYPE_ARGUMENTS_OF_TAG.finditer(source):
        if _is_code(root, match.start()) and _is_code(root, match.start() + 1):
            _separate_type_arguments(rewritten, match.start() + 1)
    return bytes(rewritten)


def disguise_modifiers_as_names(source: bytes) -> bytes:
    return _MODIFIER_AS_NAME.sub(lambda name: name[0].upper(), source)


def _is_code(root: Node, position: int) -> bool:
    node = root.descendant_for_byte_range(position, position + 1)
    return node is None or node.type not in _TEXT_NODE_TYPES


def _breaks_a_line(old: bytes, new: bytes) -> bool:
    return old.count(b"\n") != new.count(b"\n")


def _separate_type_arguments(source: bytearray, backtick: int) -> None:
    """The grammar reads a tagged template with type arguments only if `!` follows them. A space makes room for it."""
    start = source.rfind(b"\n", 0, backtick) + 1
    line = bytes(source[start:backtick])
    if space := _SPARE_SPACE.search(line):
        source[start:backtick] = line[: space.start()] + line[space.end() :] + b"!"
    elif line == b"}>":  # It ends type arguments of several lines, whose last one is indented.
        above = source.rfind(b"\n", 0, start - 1) + 1
        if source[above] in b" \t":
            source[above:backtick] = source[above + 1 : backtick] + b"!"
