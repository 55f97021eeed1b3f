"""Go's html/template and text/template: the templates that a file defines and includes, and the functions it calls."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Final

from synapses_graph.frameworks.templates._go_variables import member_reads
from synapses_graph.frameworks.templates._markup import Lines, blanked, enclosed, extension_of, tags
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, RenderRow, RequestRow, Row, UsesRow
from synapses_graph.wiring.strings import hole, url_of_route

DEFINED_TEMPLATES: Final = "go template"
TEMPLATE_FUNCTIONS: Final = "go template function"
_OWN_EXTENSIONS = frozenset({"gohtml", "gotmpl", "tmpl"})
_SHARED_EXTENSIONS = frozenset({"html", "htm", "tpl", "txt", "xml"})
_GO_SYNTAX = re.compile(r'\{\{-?\s*+(?:(?:define|template|block)\s++"|end\s*+-?\}\}|(?:\w++\s++)?(?:\.[A-Za-z]|\$\w))')
_COMMENT = re.compile(enclosed(r"\{\{-? ?/\*", r"\*/ ?-?\}\}"))
_ACTION = re.compile(enclosed(r"\{\{", r"\}\}"))
_NAMING_ACTION = re.compile(r'\{\{-?\s*+(define|block|template)\s++["`]([^"`]++)')
# Only the group is a function's name. The rest skips strings, fields, variables and numbers.
_WORD = re.compile(r'"(?:\\.|[^"\\])*+"?|`[^`]*+`?|[.$\d]\w*+|([A-Za-z_]\w*+)')
_BUILT_IN_TEXT = """
    and block break call continue define else end eq false ge gt html if index js le len lt ne nil not or print printf
    println range slice template true urlquery with
"""
_BUILT_IN = frozenset(_BUILT_IN_TEXT.split())
# Projects write their own function for URLs, which takes a route's name or a path with printf's verbs.
_URL_FUNCTION = re.compile(
    r'\{\{-?\s*+(?:\$?\.\w++\.|\$?\.)?(?i:printf|route(?:path|url)?|url(?:_?for)?|path(?:_?for)?|reverse)\s++"([^"]++)"'
)
_VERB = re.compile(r"%[\d.]*+[a-z]")
_URL_ATTRIBUTE = re.compile(
    r"(?:data-)?(?:hx-(?P<method>get|post|put|patch|delete)|href|src|(?:form)?action|[\w-]*url)"
)


def _scan(path: str, text: str) -> Iterator[Row]:
    extension = extension_of(path)
    if extension not in _OWN_EXTENSIONS and not (extension in _SHARED_EXTENSIONS and _GO_SYNTAX.search(text)):
        return
    text, lines = blanked(text, _COMMENT), Lines(text)
    named = [(found[1], found[2], found.start()) for found in _NAMING_ACTION.finditer(text)]
    defined = {name for keyword, name, _ in named if keyword != "template"}
    for keyword, name, offset in named:
        if keyword != "template":
            yield lines.place(ProvidesRow(DEFINED_TEMPLATES, name), offset)
        elif name not in defined:
            yield lines.place(UsesRow(DEFINED_TEMPLATES, name, EdgeKind.RENDERS), offset)
            yield from [lines.place(RenderRow((name,)), offset)] if "." in name else ()
    first_uses: dict[str, int] = {}
    for action in _ACTION.finditer(text):
        for name in set(_WORD.findall(action[0])) - _BUILT_IN - {""}:
            first_uses.setdefault(name, action.start())
    yield from (lines.place(UsesRow(TEMPLATE_FUNCTIONS, name), first_uses[name]) for name in sorted(first_uses))
    reads = member_reads(_ACTION.finditer(text), partial(_called_template, defined))
    yield from (lines.place(row, offset) for offset, row in reads)
    if _URL_FUNCTION.search(text):
        yield from (lines.place(row, offset) for row, offset in _built_urls(text))


def _called_template(defined: set[str], name: str) -> RenderRow | UsesRow | None:
    if name in defined:
        return None
    return RenderRow((name,)) if "." in name else UsesRow(DEFINED_TEMPLATES, name, EdgeKind.RENDERS)


def _built_urls(text: str) -> Iterator[tuple[RequestRow, int]]:
    for tag in tags(text):
        for name, attribute in tag.attributes.items():
            if (kind := _URL_ATTRIBUTE.fullmatch(name)) and (found := _URL_FUNCTION.match(attribute.value)):
                written = found[1]
                url = _VERB.sub(hole(), written) if "/" in written else url_of_route(written)
                method = kind["method"] or {"action": tag.value("method") or "GET", "href": "GET"}.get(name, "")
                method = method.upper() if method.isalpha() else ""
                is_link = method in ("GET", "") and not kind["method"]
                if written.startswith("/") or not ("/" in written or "printf" in found[0]):
                    yield RequestRow(url, method, is_link, Confidence.LIKELY), attribute.offset


FRAMEWORK = Framework(name="Go templates", scan_text=_scan)
