"""JSP: included pages, tag files, and the URLs that `<c:url>` and `<spring:url>` build."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates._markup import Lines, blanked, enclosed, extension_of, hole_for, with_holes
from synapses_graph.frameworks.templates._urls import requests_to
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RenderRow, Row

_COMMENT = re.compile(enclosed("<%--", "--%>"))
_VALUE = r"""\s*+=\s*+["']([^"'<>]++)["']"""
_INCLUDE = re.compile(rf"<(?:%@\s*+include|jsp:directive\.include|jsp:include)\s[^<>]*?\b(?:file|page){_VALUE}")
_TAG_LIBRARY = re.compile(r"<%@\s*+taglib\s[^<>]*+")
_PREFIX, _TAG_FOLDER = re.compile(rf"\bprefix{_VALUE}"), re.compile(rf"\btagdir{_VALUE}")
_CUSTOM_TAG = re.compile(r"<(\w++):([\w-]++)")
_URL = re.compile(rf"<(?:c|s|spring):url\s[^<>]*?\bvalue{_VALUE}")
_URI_VARIABLE = re.compile(r"(?<![$#])\{\w++\}")


def _scan(path: str, text: str) -> Iterator[Row]:
    if extension_of(path) not in ("jsp", "jspf", "jspx", "tag"):
        return
    lines, text = Lines(text), blanked(text, _COMMENT)
    for found in _INCLUDE.finditer(text):
        name = with_holes(found[1]).partition("?")[0]
        yield lines.place(RenderRow((name if name.startswith("/") else f"./{name}",)), found.start())
    libraries = [(_PREFIX.search(library), _TAG_FOLDER.search(library)) for library in _TAG_LIBRARY.findall(text)]
    folders = {prefix[1]: folder[1].rstrip("/") for prefix, folder in libraries if prefix and folder}
    for found in _CUSTOM_TAG.finditer(text) if folders else ():
        if found[1] in folders:
            yield lines.place(RenderRow((f"{folders[found[1]]}/{found[2]}.tag",)), found.start())
    for found in _URL.finditer(text):
        url = _URI_VARIABLE.sub(lambda variable: hole_for(variable[0]), found[1])
        yield from (lines.place(row, found.start()) for row in requests_to(url, "", is_link=True))


FRAMEWORK = Framework(name="JSP", scan_text=_scan)
