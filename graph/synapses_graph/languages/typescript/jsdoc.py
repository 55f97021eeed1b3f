"""Read the types in JSDoc comments, and return each in TypeScript's syntax."""

import re

from msgspec import Struct

_PARAM_RETURN_OR_TYPE_TAG = re.compile(
    r"@(param|arg|argument|returns?|type|typedef)\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}[\s*]*\[?([\w$.]*)"
)
_IMPORT_TAG = re.compile(r"@import\s+([^@;]*?from\s*['\"][^'\"]+['\"])")
_ANY_TAG_WITH_TYPE = re.compile(r"@(?!example|default|see)\w+[\s*]*\{(?!@)")
_IMPORT_TYPE = re.compile(r"\bimport\([\s*]*(['\"][^'\"\n]+['\"])")
_LEADING_ASTERISK = re.compile(r"(?<=\n)[ \t]*\*")
_BRACE = re.compile(r"[{}]")
_CLOSURE_COMPILER_SYNTAX = re.compile(r"(?m)^\s*\*|^\.\.\.|(?:^|(?<=[<|(,]))\s*[?!]|[=?]$|\.(?=<)")


class JsDocTypes(Struct):
    parameters: dict[str, str] = {}
    return_type: str = ""
    variable_type: str = ""
    typedefs: dict[str, str] = {}


def parse_type_tags(comment: str) -> JsDocTypes:
    types = JsDocTypes()
    for tag, doc_type, name in _PARAM_RETURN_OR_TYPE_TAG.findall(comment):
        type_text = _CLOSURE_COMPILER_SYNTAX.sub("", doc_type.strip())
        if tag == "typedef":
            types.typedefs[name] = type_text
        elif tag == "type":
            types.variable_type = type_text
        elif tag.startswith("return"):
            types.return_type = type_text
        else:
            types.parameters[name] = type_text
    return types


def parse_type_imports(comment: str) -> list[tuple[int, str]]:
    """Return the line offset and an import statement for each `@import`, and each `import("x")` in a type."""
    statements = [(tag.start(), "import " + _LEADING_ASTERISK.sub("", tag[1])) for tag in _IMPORT_TAG.finditer(comment)]
    for tag in _ANY_TAG_WITH_TYPE.finditer(comment):
        types = _IMPORT_TYPE.finditer(comment, tag.end(), _find_closing_brace(comment, tag.end()))
        statements += [(imported.start(), f"import {imported[1]}") for imported in types]
    return [(comment.count("\n", 0, start), statement) for start, statement in statements]


def _find_closing_brace(comment: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(comment, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return start
