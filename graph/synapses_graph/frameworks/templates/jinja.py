"""Django's and Jinja's templates, and those of Nunjucks and Tera, which borrow their syntax."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import ClassVar

from synapses_graph.frameworks.templates._jinja_expressions import TOKEN, is_name, possible_strings
from synapses_graph.frameworks.templates._jinja_names import FILTERS, GLOBALS, KEYWORDS, TAGS, TESTS
from synapses_graph.frameworks.templates._jinja_variables import JinjaVariables
from synapses_graph.frameworks.templates._markup import (
    JINJA_COMMENT,
    Lines,
    enclosed,
    extension_of,
    split_tokens,
)
from synapses_graph.frameworks.templates._urls import ROUTE_BY_NAME
from synapses_graph.model import EdgeKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import MACROS, MacroRow, RenderRow, RequestRow, Row, UsesRow
from synapses_graph.wiring.strings import has_hole, is_blank, url_of_route

_EXTENSIONS = frozenset({"html", "htm", "xhtml", "jinja", "jinja2", "j2", "djhtml", "njk", "nunjucks", "tera"})
_OTHER_EXTENSIONS = frozenset({"vue", "svelte", "gohtml", "gotmpl", "hbs", "handlebars", "mustache", "liquid", "twig"})
_IN_TEMPLATE_FOLDER = re.compile(r"(?:templates?|jinja2)/")
_MANUAL_PAGE = re.compile(r"(?:^|/)docs?/(?!.*_templates/).*\.(?:md|rst|txt)$")  # It only shows a template's code.
_RAW = enclosed(r"\{%[-+]?\s*+(?:raw|verbatim)\b", r"\{%[-+]?\s*+end(?:raw|verbatim)\b")
_ELEMENT = re.compile(
    rf"{JINJA_COMMENT}|{_RAW}|(?P<tag>{enclosed(r'[{]%', r'%[}]')})|(?P<output>{enclosed(r'[{][{]', r'[}][}]')})"
)
_LOADING_TAGS = frozenset({"extends", "include", "embed", "import", "from", "use"})
_AFTER_TEMPLATE_NAME = frozenset({"ignore", "with", "without", "only", "import", "as"})
_MAX_SIGNATURE_CHARS = 200
_MAX_LIBRARIES = 20


class TemplateReader:
    variables_reader: ClassVar[type[JinjaVariables]] = JinjaVariables

    def __init__(self, path: str, text: str) -> None:
        self._own_name = f"./{path.rpartition('/')[2]}"
        self._lines = Lines(text)
        self._elements = [found for found in _ELEMENT.finditer(text) if found.lastgroup]
        self._libraries: list[str] = []  # These are Django's, with the one that was loaded last first.
        self._variables: dict[str, list[str]] = {}
        self._local_names: set[str] = set()
        self._modules: dict[str, list[str]] = {"self": [self._own_name], "_self": [self._own_name]}
        self._macros: dict[str, tuple[list[str], str]] = {}  # Each has its templates, and its name in them.

    def rows(self) -> Iterator[Row]:
        statements = [(found, TOKEN.findall(found.string, *_inside(found))) for found in self._elements]
        yield from self._defined_macros(statements)
        variables = self.variables_reader()
        for found, tokens in statements:
            rows = [*self._tag_rows(tokens)] if found["tag"] and tokens else []
            yield from (self._lines.place(row, found.start()) for row in rows)
            uses = [*self._used_names(tokens, is_tag=bool(found["tag"]))]
            uses += variables.rows(tokens, [*((0, row) for row in rows), *uses], is_tag=bool(found["tag"]))
            if uses and "\n" not in found[0]:
                yield from (self._lines.place(row, found.start()) for _, row in uses)
            elif uses:
                offsets = [token.start() for token in TOKEN.finditer(found.string, *_inside(found))]
                yield from (self._lines.place(row, offsets[index]) for index, row in uses)
            for route in ROUTE_BY_NAME.finditer(found[0]) if "url" in found[0] else ():
                link = RequestRow(url_of_route(route["name"]), is_link=True)
                yield self._lines.place(link, found.start() + route.start())

    def _defined_macros(self, statements: list[tuple[re.Match[str], list[str]]]) -> Iterator[Row]:
        opened: list[tuple[re.Match[str], str]] = []
        for found, tokens in statements:
            if found["tag"] and tokens[:1] == ["macro"] and len(tokens) > 1:
                opened.append((found, tokens[1]))
            elif found["tag"] and tokens[:1] == ["endmacro"] and opened:
                start, name = opened.pop()
                if not opened and name.isidentifier():
                    self._macros[name] = ([self._own_name], name)
                    signature = " ".join(start[0].strip("{%-+}").split())[:_MAX_SIGNATURE_CHARS]
                    first, last = self._lines.number(start.start()), self._lines.number(found.end() - 1)
                    yield MacroRow(name, signature, line=first, end_line=last)

    def _tag_rows(self, tokens: list[str]) -> Iterator[Row]:
        tag, *rest = tokens
        if tag in _LOADING_TAGS:
            yield from self._loaded_templates(tag, rest)
        elif tag == "load":
            libraries = rest[-1:] if "from" in rest else rest[::-1]
            self._libraries = [*libraries, *self._libraries][:_MAX_LIBRARIES]
        elif tag in ("set", "with") and rest[1:2] == ["="]:
            value = split_tokens(rest[2:], ",")[0]
            value = value[: value.index("=") - 1] if tag == "with" and "=" in value else value
            self._variables[rest[0]] = [
                *possible_strings(value, self._variables),
                *self._variables.get(rest[0], ())[:3],
            ]
            self._local_names.add(rest[0])
        elif tag in ("for", "macro"):
            self._local_names.update(takewhile(lambda token: token != "in", rest))
        elif tag == "filter" and rest:
            yield self._use_of_filter(rest[0])
        elif tag not in KEYWORDS and not tag.startswith("end"):
            yield UsesRow(TAGS, tag, preferred_keys=self._in_libraries(tag))

    def _loaded_templates(self, tag: str, tokens: list[str]) -> Iterator[Row]:
        written = list(takewhile(lambda token: token not in _AFTER_TEMPLATE_NAME, tokens))
        is_list = written[:1] == ["["]
        parts = split_tokens(written[1:], ",") if is_list else [written]
        names = [name for part in parts for name in possible_strings(part, self._variables) if not is_blank(name)]
        names = list(filter(None, names))
        yield from [RenderRow(tuple(names))] if is_list and names else (RenderRow((name,)) for name in names)
        known, rest = [name for name in names if not has_hole(name)], tokens[len(written) :]
        if tag == "import" and rest[:1] == ["as"] and len(rest) > 1:
            self._modules[rest[1]] = [self._own_name] if written == ["_self"] else known
        elif tag == "from":
            for name, *alias in filter(None, split_tokens(rest[1:], ",")):
                self._macros[alias[1] if alias[:1] == ["as"] and alias[1:] else name] = (known, name)
                yield from (UsesRow(MACROS, name, EdgeKind.IMPORTS, template=template) for template in known)

    def _used_names(self, tokens: list[str], *, is_tag: bool) -> Iterator[tuple[int, Row]]:
        """Yield each use with the index of its token."""
        padded = [" ", " ", *tokens, " ", " ", " "]
        for index in range(2 + is_tag, len(tokens) + 2):
            before, token, after = padded[index - 1 : index + 2]
            if not is_name(token) or before in (".", "macro") or padded[index - 2] == before == ":":
                continue
            rows: Iterable[Row] = ()
            if before == "|":
                rows = [self._use_of_filter(token)]
            elif before == "is" or (before == "not" and padded[index - 2] == "is"):
                rows = [] if token in KEYWORDS else [UsesRow(TESTS, token)]
            elif after == padded[index + 2] == ":" and token in self._modules:  # Tera writes `forms::input()`.
                rows = [UsesRow(MACROS, padded[index + 3], template=t) for t in self._modules[token]]
            elif after == "(" or ("." in token and token[0].isupper()):
                rows = self._use_of_global(token, is_called=after == "(")
            for row in rows:
                yield index - 2, row

    def _use_of_global(self, name: str, *, is_called: bool) -> Iterator[Row]:
        root, _, member = name.partition(".")
        templates, macro = (self._modules[root], member) if root in self._modules else self._macros.get(name, ([], ""))
        if macro:
            yield from (UsesRow(MACROS, macro, template=template) for template in templates)
        elif root not in self._local_names and name not in KEYWORDS:
            key = ".".join(name.split(".")[:2])
            yield UsesRow(GLOBALS, key, EdgeKind.CALLS if is_called else EdgeKind.REFERENCES)

    def _use_of_filter(self, name: str) -> Row:
        return UsesRow(FILTERS, name, preferred_keys=self._in_libraries(name))

    def _in_libraries(self, name: str) -> tuple[str, ...]:
        return tuple(f"{library}:{name}" for library in self._libraries)


def _inside(element: re.Match[str]) -> tuple[int, int]:
    """Return the span between an element's delimiters, without the marks that control white space."""
    text = element[0]
    return element.start() + 2 + (text[2] in "-+~"), element.end() - 2 - (text[-3] in "-+~")


def _scan(path: str, text: str) -> Iterator[Row]:
    extension = extension_of(path)
    is_template = extension in _EXTENSIONS or (extension not in _OTHER_EXTENSIONS and _IN_TEMPLATE_FOLDER.search(path))
    if is_template and ("{%" in text or "{{" in text) and not _MANUAL_PAGE.search(path):
        yield from TemplateReader(path, text).rows()


FRAMEWORK = Framework(name="Django and Jinja templates", scan_text=_scan)
