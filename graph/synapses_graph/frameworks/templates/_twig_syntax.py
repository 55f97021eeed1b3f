"""Rewrite Twig's other notations as plain tags and expressions. Every line keeps its number."""

import re
from collections.abc import Iterator
from typing import Final

from synapses_graph.frameworks.templates._jinja_expressions import is_name, is_string
from synapses_graph.frameworks.templates._markup import COMMON, enclosed, split_tokens

COMPONENTS: Final = "Twig component"  # A class provides its name, and each of its props as `name prop`.
_STRING = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
_INTERPOLATION = r"#\{([^{}]*+)\}"
_PART = re.compile(
    rf"(?P<comment>{enclosed(r'[{]#', '#[}]')})|(?P<tag>{enclosed('[{]%', '%[}]')})"
    rf"|(?P<output>\{{\{{(?:{_STRING}|\{{(?:{_STRING}|\{{[^{{}}]*+\}}|[^{{}}])*+\}}|[^{{}}])*+\}}\}})"
    r"|(?P<component><twig:)"
)
_IN_CODE = re.compile(rf"{_STRING}|#[^\n]*+(?=\n)|\}}(?=\}})|\?\.(?=[^\W\d])|\.{{2,3}}")
_IN_ATTRIBUTE = re.compile(r"\{\{((?:(?!\{\{).)*?)\}\}|[^\n]", re.DOTALL)
_TYPE_HINT = re.compile(r"@var\s++(?:\$?(?P<first>[a-z_]\w*+)\s++)?(?P<type>[\w\\]++(?:\[\])?)\S*+(?: ++\$?(\w++))?")


def in_plain_syntax(text: str) -> str:
    pieces, position = [], 0
    while found := _PART.search(text, position):
        if found["component"] and (tag := COMMON.tag.match(text, found.start())):
            found, plain = tag, _component_call(tag[1].removeprefix("twig:"), tag[2])
        elif found["comment"]:
            plain = found[0] + "".join(_declared_types(found[0]))
        else:
            plain = found[0] if found["component"] else f"{found[0][:2]}{_plain_code(found[0][2:-2])}{found[0][-2:]}"
        pieces += [text[position : found.start()], plain]
        position = found.end()
    return "".join(pieces) + text[position:]


def _plain_code(code: str) -> str:
    """Make a concatenation of each interpolated string. The braces of nested hashes must not look like the end."""

    def plain(found: re.Match[str]) -> str:
        if found[0][0] == '"':
            return re.sub(_INTERPOLATION, r'"~(\1)~"', found[0])
        return {"#": "", "}": "} ", "?": ".", ".": " ~ "}.get(found[0][0], found[0])

    return _IN_CODE.sub(plain, code) + (" " if code.endswith("}") else "")


def _declared_types(comment: str) -> Iterator[str]:
    """Editors read `{# @var post \\App\\Post #}`, which says what the tag `types` does."""
    for hint in _TYPE_HINT.finditer(comment):
        if name := hint["first"] or hint[3]:
            yield f"{{% types {{ {name}: '{hint['type']}' }} %}}"


def _component_call(name: str, attributes: str) -> str:
    def entry(found: re.Match[str]) -> str:
        key, value = found["name"], found["value"]
        if not value:
            return f"({_plain_code(found[0][2:-2])})," if found[0].startswith("{{") else "\n" * found[0].count("\n")
        value = value[1:-1] if value[0] in "\"'" else value
        if key.startswith(":"):
            return f"'{key[1:]}': {_plain_code(value)},"
        parts = _IN_ATTRIBUTE.sub(lambda part: f" {part[1]} " if part[1] else "", value)
        return f"'{key}': {_plain_code(parts)},"

    entries = COMMON.attribute.sub(entry, attributes).removesuffix("/")
    return "\n" * attributes.count("\n") if name == "block" else f"{{{{ component('{name}', {{ {entries} }} ) }}}}"


def string_value(tokens: list[str]) -> str:
    """Return the text of an expression that is one string, and otherwise nothing."""
    return tokens[0][1:-1].replace("\\\\", "\\") if len(tokens) == 1 and is_string(tokens[0]) else ""


def hash_entries(tokens: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each key with its value. A name alone is both."""
    for key, *rest in filter(None, split_tokens(tokens[1:], ",")) if tokens[:1] == ["{"] else ():
        if (name := key if is_name(key) else string_value([key])) and (not rest or ":" in rest[:2]):
            yield name, rest[rest.index(":") + 1 :] if rest else [key]
