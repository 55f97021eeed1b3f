"""Read the types that JavaScript writes in comments. Each comes back as TypeScript would spell it."""

import re

from msgspec import Struct

_TAG = re.compile(
    r"@(param|arg|argument|returns?|type|typedef)\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}[\s*]*\[?([\w$.]*)"
)
_IMPORT = re.compile(r"@import\s+([^@;]*?from\s*['\"][^'\"]+['\"])")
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


def imports_in(comment: str) -> list[str]:
    return ["import " + re.sub(r"(?m)^\s*\*", "", clause) for clause in _IMPORT.findall(comment)]
