"""The includes, partials and layouts of EJS, Pug and Handlebars."""

import posixpath
import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates._markup import Lines, blanked, enclosed, extension_of
from synapses_graph.frameworks.templates._scripts import expression_text
from synapses_graph.frameworks.templates._urls import requests_to
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RenderRow, Row

_EJS_CODE = re.compile(enclosed("<%(?![#%])", "%>"))
# The form without parentheses is from before version 3. `layout` and `partial` are those of ejs-mate.
_EJS_INCLUDE = re.compile(
    r"""(?<![\w.])(?:(?:include|layout|partial)\(\s*+(?P<call>["'`][^,()\n]*+)|include ++(?P<bare>[\w./-]++) *+-?%>)"""
)
_HANDLEBARS_COMMENT = re.compile(enclosed(r"\{\{~?!--", r"--~?\}\}"))
_HANDLEBARS_USE = re.compile(r"""\{\{~?(?:#?>|(?P<layout>!<))\s*+["']?(?P<name>[\w./-]++)""")
_HANDLEBARS_INLINE = re.compile(r"""\{\{~?#\*inline\s++["']([\w./-]++)""")
_PUG_COMMENT = re.compile(r"^([ \t]*+)//.*+(?:\n(?:\1[ \t].*+|[ \t]*+$))*+", re.MULTILINE)
_PUG_INCLUDE = re.compile(r"^[ \t]*+(?:extends?|include)(?::[\w:-]++)? ++(\S++)", re.MULTILINE)
_PUG_TAG = re.compile(r"(?:^[ \t]*+|: |#\[)(a|form)(?:[.#][\w-]++)*+\(((?:[^()]|\([^()]*+\))*+)\)", re.MULTILINE)
_PUG_OPERAND = r"""(?:"[^"]*+"|'[^']*+'|`[^`]*+`|[\w.]++)"""
_PUG_ATTRIBUTE = re.compile(rf"(?<![\w-])(href|action|method) *+= *+({_PUG_OPERAND}(?: *+\+ *+{_PUG_OPERAND})*+)")


def _included(name: str, extension: str) -> RenderRow:
    """A name is relative to the file that includes it. Failing that, it is looked for among the views."""
    name = name if posixpath.splitext(name)[1] else f"{name}.{extension}"
    return RenderRow((name,) if name.startswith(("/", "./", "../")) else (f"./{name}", name))


def _ejs_rows(text: str, extension: str) -> Iterator[tuple[Row, int]]:
    for code in _EJS_CODE.finditer(text):
        for found in _EJS_INCLUDE.finditer(text, *code.span()):
            yield _included(found["bare"] or expression_text(found["call"]), extension), found.start()


def _handlebars_rows(text: str, extension: str) -> Iterator[tuple[Row, int]]:
    inline = set(_HANDLEBARS_INLINE.findall(text))
    for found in _HANDLEBARS_USE.finditer(blanked(text, _HANDLEBARS_COMMENT)):
        if found["name"] not in inline:
            name = f"{found['name'].removesuffix(f'.{extension}')}.{extension}"
            yield RenderRow((f"{'layouts' if found['layout'] else 'partials'}/{name}", name)), found.start()


def _pug_rows(text: str, extension: str) -> Iterator[tuple[Row, int]]:
    text = blanked(text, _PUG_COMMENT)
    for found in _PUG_INCLUDE.finditer(text):
        yield _included(found[1], extension), found.start(1)
    for tag in _PUG_TAG.finditer(text):
        attributes = {name: expression_text(value) for name, value in _PUG_ATTRIBUTE.findall(tag[2])}
        url, method = attributes.get("href" if tag[1] == "a" else "action", ""), attributes.get("method", "GET").upper()
        for row in requests_to(url, method if method.isalpha() else "", is_link=method == "GET"):
            yield row, tag.start(1)


_READERS = {
    "ejs": _ejs_rows,
    "pug": _pug_rows,
    "jade": _pug_rows,
    "hbs": _handlebars_rows,
    "handlebars": _handlebars_rows,
    "mustache": _handlebars_rows,
}


def _scan(path: str, text: str) -> Iterator[Row]:
    if read := _READERS.get(extension := extension_of(path)):
        lines = Lines(text)
        yield from (lines.place(row, offset) for row, offset in read(text, extension))


FRAMEWORK = Framework(name="EJS, Pug and Handlebars", scan_text=_scan)
