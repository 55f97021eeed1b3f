"""Thymeleaf: the URLs in its `th:` attributes, and the templates whose fragments and layouts it uses."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates._markup import (
    Attribute,
    Lines,
    Tag,
    blanked,
    enclosed,
    extension_of,
    hole_for,
    tags,
)
from synapses_graph.frameworks.templates._thymeleaf_variables import ThymeleafVariables
from synapses_graph.frameworks.templates._urls import requests_to
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RenderRow, Row
from synapses_graph.wiring.strings import is_blank

_IS_THYMELEAF = re.compile(r"\s(?:th:|data-th-|layout:|data-layout-)[a-z]")
_COMMENT = re.compile(enclosed(r"<!--(?!/\*/)", "-->"))  # Thymeleaf runs what is between `<!--/*/` and `/*/-->`.
_PREFIX = re.compile(r"th:|data-th-|layout:|data-layout-|(?=hx:)")
_FRAGMENT_ATTRIBUTES = frozenset({"replace", "insert", "include", "substituteby", "decorate", "decorator"})
_HTMX = re.compile(r"hx[-:](get|post|put|patch|delete)")
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_LINK = re.compile(rf"@{_BRACED}")
_INLINE_LINK = re.compile(rf"\[[\[(](@{_BRACED})[\])]\]")
_INLINE = re.compile(rf"\[[\[(][$*]{_BRACED}[\])]\]")
_VARIABLE = re.compile(rf"(?:__)?[$*#]{_BRACED}(?:__)?|\{{[\w.]*+\}}")
_TOKEN = re.compile(rf"'[^']*+'|\|[^|]*+\||(?:__)?[$*#@~]?{_BRACED}(?:__)?|::|\s\?:?\s|\s:\s|[\s\S]")
_NESTED_FRAGMENT = re.compile(r"~\{([^{}:(]++)(?=::|[(}])")
_MAX_EXPRESSION_CHARS = 2000


def _alternatives(expression: str) -> list[str]:
    """Return the texts that an expression can give, with a hole for each variable. Parameters are left out."""
    texts, depth, is_ended = [""], 0, False
    for token in _TOKEN.findall(expression[:_MAX_EXPRESSION_CHARS]):
        if token == "(" and (depth or texts[-1]):
            depth += 1
        elif depth:
            depth -= token == ")"
        elif len(token) > 2 and token.strip() in ("?", "?:", ":"):
            texts, is_ended = [*(texts[:-1] if token.strip() == "?" else texts), ""], False
        elif token == "::":  # A fragment's name follows.
            is_ended = True
        elif token.startswith(("@{", "~{")) and not is_ended:
            texts[-1:] = [texts[-1] + inner for inner in _alternatives(token[2:-1])]
        elif token.strip() not in ("", "+", "(", ")") and not is_ended:
            text = token[1:-1] if len(token) > 1 and token[0] in "'|" else token
            texts[-1] += _VARIABLE.sub(lambda variable: hole_for(variable[0].strip("_")), text)
    return texts


def _fragments(expression: str) -> Iterator[Row]:
    nested = (name for written in _NESTED_FRAGMENT.findall(expression) for name in _alternatives(written))
    for name in dict.fromkeys(name.partition("::")[0].strip() for name in (*_alternatives(expression), *nested)):
        if name not in ("", "this", "_") and not is_blank(name):
            yield RenderRow((name if name.endswith(".html") else f"{name}.html",))


def _requests(expression: str, method: str, *, is_link: bool) -> Iterator[Row]:
    for url in _alternatives(expression):
        yield from requests_to(url, method, is_link=is_link)


def _own_attributes(tag: Tag) -> dict[str, Attribute]:
    prefixed = ((_PREFIX.match(name), name, attribute) for name, attribute in tag.attributes.items())
    return {name[prefix.end() :]: attribute for prefix, name, attribute in prefixed if prefix}


def _method(tag: Tag, name: str, default: str) -> str:
    """A method that an expression gives is unknown."""
    own = _own_attributes(tag).get(name)
    method = (own.value if own else tag.value(name) or default).strip("' ").upper()
    return method if method.isalpha() else ""


def _rows_of(tag: Tag, name: str, expression: str, form_method: str) -> Iterator[Row]:
    if name in _FRAGMENT_ATTRIBUTES:
        yield from _fragments(expression)
    if htmx := _HTMX.fullmatch(name):
        yield from _requests(expression, htmx[1].upper(), is_link=False)
    elif name in ("action", "formaction"):
        method = _method(tag, "formmethod", form_method)
        yield from _requests(expression, method, is_link=method == "GET")
    elif name in ("href", "src"):
        yield from _requests(expression, "GET", is_link=tag.name in ("a", "area", "iframe"))
    else:  # A script or a fragment will use this URL, with a method that is not written here.
        yield from (row for link in _LINK.findall(expression) for row in _requests(link, "", is_link=True))


def _form_methods(found: list[Tag]) -> dict[int, str]:
    """Return the method of the form around each tag, by the tag's offset."""
    method_by_form, form_by_tag, form = {-1: ""}, {}, -1
    for tag in found:
        if tag.name == "form":
            form, method_by_form[tag.offset] = tag.offset, _method(tag, "method", "GET")
        elif tag.name == "/form":
            form = -1
        elif tag.name == "input" and tag.value("name") == "_method":
            method_by_form[form] = _method(tag, "value", "")
        form_by_tag[tag.offset] = form
    return {offset: method_by_form[form] for offset, form in form_by_tag.items()}


def _scan(path: str, text: str) -> Iterator[Row]:
    if extension_of(path) not in ("html", "htm", "xhtml") or not _IS_THYMELEAF.search(text):
        return
    lines, text = Lines(text), blanked(text, _COMMENT)
    found = list(tags(text))
    form_methods = _form_methods(found)
    variables, inlined = ThymeleafVariables(), list(_INLINE.finditer(text))[::-1]
    for tag in found:
        while inlined and inlined[-1].start() < tag.offset:
            inline = inlined.pop()
            yield from (lines.place(row, offset) for offset, row in variables.reads(inline[0], inline.start()))
        attributes = _own_attributes(tag)
        yield from (lines.place(row, offset) for offset, row in variables.enter(tag, attributes))
        for name, attribute in attributes.items():
            rows = list(_rows_of(tag, name, attribute.value, form_methods[tag.offset]))
            rows += [variables.context(attribute.value, row) for row in rows if type(row) is RenderRow]
            yield from (lines.place(row, attribute.offset) for row in rows)
    for link in _INLINE_LINK.finditer(text):
        yield from (lines.place(row, link.start()) for row in _requests(link[1], "", is_link=True))


FRAMEWORK = Framework(name="Thymeleaf", scan_text=_scan)
