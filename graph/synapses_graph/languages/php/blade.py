"""Find the PHP in a Blade template, and write it out as a PHP file that has each expression on the same line."""

import re
from collections.abc import Iterator
from typing import Final

from msgspec import Struct

FORM_FUNCTION: Final = "__form"  # A form becomes a call of this with its action and its method.
ECHO, CODE, BOUND, TAG = "{{", "<?", ":", "<"  # These name the fragments that are no directive.

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_START = re.compile(
    r"\{\{--|@?(?:\{\{\{?|\{!!)|<\?(?:php\b|=)|(?<![\w@])@(\w++)[ \t]*+|<((?:x[-:]|livewire:|flux:)[\w:.-]++)"
)
_CLOSING = {"{{--": "--}}", "{{": "}}", "{{{": "}}}", "{!!": "!!}", "<?php": "?>", "<?=": "?>"}
_BRACKET_OR_STRING = re.compile(rf"[()]|{_STRING}|(?<!\S)//[^\n)]*+", re.DOTALL)
_ATTRIBUTE = re.compile(
    r"""\s*+(?:(?P<name>[\w:@.$%-]++)(?:=(?P<value>"[^"]*+"|'[^']*+'|[^\s>]++))?|\{\{[^{}]*+\}\})"""
)
_MAX_ARGUMENT_CHARS = 20_000
_MAX_UNCLOSED_BRACKETS = 20  # Each costs a search of that many characters.
# A directive is the project's own or else CSS, whose arguments have no variable, string or call.
_looks_like_php = re.compile(r"""[$'"]|\w::\w|\w\(\)""").search
_CSS_RULES = frozenset({"media", "supports", "container", "import", "document", "scope"})
_GATES = frozenset({"can", "cannot", "canany", "elsecan", "elsecannot", "elsecanany"})
_QUOTED_NAME = re.compile(r"""["']\\*([\w\\]+)["']""")
_FORM = re.compile(r"<form\b(?:\{\{(?:(?!\{\{|\}\}).)*+\}\}|[-=]>|[^<>])*+", re.DOTALL | re.IGNORECASE)
_WHOLE_ACTION = re.compile(r"""\baction=["']\s*+(?:\{\{|\{!!)""")
_FORM_METHOD = re.compile(r"""\smethod=["']?(\w*)""")
METHOD_OVERRIDE: Final = re.compile(
    r"""(?:@method|\bmethod_field)[ \t]*+\(["'](\w+)["']\)|name=["']_method["'][^<>\n]{0,200}?value=["'](\w+)"""
)


class Fragment(Struct, frozen=True):
    kind: str  # It is a directive's name, or one of the constants above.
    start: int
    code: str  # For a directive these are its arguments, and for a component's tag it is empty.
    name: str = ""  # This is the name of a component, or of the attribute that is bound.


def fragments(text: str) -> Iterator[Fragment]:
    """Yield a template's code and the tags of its components, in order. Comments and escaped text are left out."""
    position, unclosed, unclosed_brackets = 0, set[str](), 0
    bound: list[Fragment] = []  # An attribute's value may have echoes too, so these wait for their turn.
    while found := _START.search(text, position):
        while bound and bound[0].start <= found.start():
            yield (attribute := bound.pop(0))
            position = max(position, attribute.start + len(attribute.code))
        if position > found.start():
            continue
        opening, position = found[0].removeprefix("@"), found.end()
        if found[2]:
            yield Fragment(TAG, found.start(), "", found[2])
            bound += _bound_attributes(text, position)
        elif found[1] and text.startswith("(", position):
            end = _closing_bracket(text, position) if unclosed_brackets < _MAX_UNCLOSED_BRACKETS else 0
            unclosed_brackets += not end
            if end and found[1] not in _CSS_RULES:
                yield Fragment(found[1], position + 1, text[position + 1 : end])
                position = end
        elif found[1] and found[1] not in ("php", "verbatim"):
            yield Fragment(found[1], position, "")
        elif (closing := f"@end{found[1]}" if found[1] else _CLOSING[opening]) not in unclosed:
            if (end := text.find(closing, position)) < 0:
                unclosed.add(closing)
                end = len(text) if opening == "<?php" else position
            if found[1] == "php" or opening == "<?php":
                yield Fragment(CODE, position, text[position:end])
            elif found[0][0] != "@" and opening != "{{--":
                yield Fragment(ECHO, position, text[position:end])
            position = end + (len(closing) if closing not in unclosed else 0)
    yield from bound


def _closing_bracket(text: str, opening: int) -> int:
    depth = 0
    for token in _BRACKET_OR_STRING.finditer(text, opening, opening + _MAX_ARGUMENT_CHARS):
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            return token.start()
    return 0


def _bound_attributes(text: str, position: int) -> Iterator[Fragment]:
    """Two colons leave an attribute to Alpine."""
    while found := _ATTRIBUTE.match(text, position):
        name, value, position = found["name"] or "", found["value"] or "", found.end()
        if name.startswith(":$"):
            yield Fragment(BOUND, found.start("name") + 1, name[1:], name[2:])
        elif name.startswith(":") and not name.startswith("::") and value[:1] in ("'", '"') and "{{" not in value:
            yield Fragment(BOUND, found.start("value") + 1, value[1:-1], name[1:])


def as_php(text: str) -> str:
    """Blocks are left out, since a variable of PHP outlives its block."""
    pieces, position, methods = ["<?php "], 0, _form_methods(text)
    for fragment in fragments(text):
        if fragment.start >= position and fragment.code.strip():
            statement = _statement(fragment, methods.get(fragment.start))
            lost_lines = "\n" * (fragment.code.count("\n") - statement.count("\n"))
            pieces += ["\n" * text.count("\n", position, fragment.start), statement, lost_lines]
            position = fragment.start + len(fragment.code)
    return "".join(pieces) + "\n" * text.count("\n", position) + ("" if text.endswith("\n") else " ")


def _statement(fragment: Fragment, form_method: str | None) -> str:
    kind, code = fragment.kind, _without_last_comment(fragment.code)
    if form_method is not None:
        return f"{FORM_FUNCTION}({code}, '{form_method}');"
    if kind in (CODE, ECHO, BOUND, "php"):
        return code if code.rstrip().endswith(("{", ":")) and kind == CODE else f"{code};"
    if kind in ("foreach", "forelse", "for"):
        return f"{'for' if kind == 'for' else 'foreach'} ({code});"
    if kind in _GATES:
        return rf"\Illuminate\Support\Facades\Gate::allows({code});"
    if kind in ("use", "inject"):
        names = [name.replace("\\\\", "\\") for name in _QUOTED_NAME.findall(code)]
        if kind == "use":
            return f"use {' as '.join(names) or code.strip(chr(34) + chr(39))};"
        service = rf"\{names[1]}::class" if len(names) > 1 else code.partition(",")[2]
        return f"${names[0]} = app({service});" if names else ""
    return f"[{code}];" if _looks_like_php(code) else ""


def _without_last_comment(code: str) -> str:
    """It would hide whatever else is on its line."""
    if "//" not in (last_line := code.rpartition("\n")[2]):
        return code
    comments = (token for token in re.finditer(rf"{_STRING}|//", last_line) if token[0] == "//")
    return next((code[: len(code) - len(last_line) + comment.start()] for comment in comments), code)


def _form_methods(text: str) -> dict[int, str]:
    """Return the method of each form whose action is one expression, by that expression's offset."""
    methods = {}
    forms = list(_FORM.finditer(text))
    for form, limit in zip(forms, [*(form.start() for form in forms[1:]), len(text)], strict=False):
        if action := _WHOLE_ACTION.search(text, *form.span()):
            end = text.find("</form", form.end(), limit)
            override = METHOD_OVERRIDE.search(text, form.end(), limit if end < 0 else end)
            declared = _FORM_METHOD.search(form[0])
            method = override[1] or override[2] if override else declared[1] if declared else "GET"
            methods[action.end()] = method.upper()
    return methods
