"""Turn an ERB template into its Ruby code, with every statement on the line where it is written."""

import re

from synapses_graph.languages.ruby.conventions import STRICT_LOCALS

_TAG = re.compile(r"<%(?P<kind>[%#]|={0,2}|-)-?(?P<code>.*?)(?:[-=]?%>|\Z)", re.DOTALL)
_CODE_BEFORE_COMMENT = re.compile(r"""(?:"(?:\#\{[^{}]*\}|\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^#"'])*+(?=#(?!\{))""")
_STRICT_LOCALS = re.compile(r"(?m)(<%-?|^[-/])[ ]?# +locals: +(?=\()")


def with_strict_locals_as_call(text: str) -> str:
    """The comment `locals: (story:, size: 1)` declares a template's locals, and its defaults are code."""
    return _STRICT_LOCALS.sub(lambda found: f"{found[1].replace('/', '-')} {STRICT_LOCALS}", text, count=1)


def code_of(text: str) -> str:
    pieces, end = [], 0
    for tag in _TAG.finditer(text):
        if tag["kind"] not in ("%", "#"):
            pieces += ["\n" * text.count("\n", end, tag.start("code")), without_last_comment(tag["code"]), ";"]
            end = tag.end("code")
    return "".join(pieces) + "\n" * text.count("\n", end) + ("" if text.endswith("\n") else " ")


def without_last_comment(code: str) -> str:
    """A comment ends with its tag, and must not hide the next tag on its line."""
    start = code.rfind("\n") + 1
    before = _CODE_BEFORE_COMMENT.match(code, start) if "#" in code[start:] else None
    return code[: before.end()] if before else code
