"""Read the types that JavaScript writes in comments. Each comes back as TypeScript would spell it."""

import re

from msgspec import Struct

_TAG = re.compile(
    r"@(param|arg|argument|returns?|type|typedef)\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}[\s*]*\[?([\w$.]*)"
)
_IMPORT = re.compile(r"@import\s+([^@;]*?from\s*['\"][^'\"]+['\"])")
_TYPED_TAG = re.compile(r"@(?!example|default|see)\w+[\s*]*\{(?!@)")
_IMPORT_TYPE = re.compile(r"\bimport\([\s*]*(['\"][^'\"\n]+['\"])")
_MARGIN = re.compile(r"(?<=\n)[ \t]*\*")
_BRACE = re.compile(r"[{}]")
_CLOSURE_ONLY = re.compile(r"(?m)^\s*\*|^\.\.\.|(?:^|(?<=[<|(,]))\s*[?!]|[=?]$|\.(?=<)")


class Types(Struct):
    parameters: dict[str, str] = {}
    result: str = ""
    value: str = ""
    aliases: dict[str, str] = {}


def types_in(comment: str) -> Types:
    found = Types()
    for tag, written, name in _TAG.findall(comment):
        spelled = _CLOSURE_ONLY.sub("", written.strip())
        if tag == "typedef":
            found.aliases[name] = spelled
        elif tag == "type":
            found.value = spelled
        elif tag.startswith("return"):
            found.result = spelled
        else:
            found.parameters[name] = spelled
    return found


def imports_in(comment: str) -> list[tuple[int, str]]:
    """Return a statement for each `@import` and each `import("x")` in a type, with the number of lines before it."""
    found = [(tag.start(), "import " + _MARGIN.sub("", tag[1])) for tag in _IMPORT.finditer(comment)]
    for tag in _TYPED_TAG.finditer(comment):
        types = _IMPORT_TYPE.finditer(comment, tag.end(), _closing_brace(comment, tag.end()))
        found += [(imported.start(), f"import {imported[1]}") for imported in types]
    return [(comment.count("\n", 0, start), statement) for start, statement in found]


def _closing_brace(comment: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(comment, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return start
