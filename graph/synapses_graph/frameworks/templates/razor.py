"""Razor: MVC's views, Razor Pages and Blazor's components."""

import posixpath
import re
from collections.abc import Iterator

from synapses_graph.frameworks.csharp._routing import TEMPLATES
from synapses_graph.frameworks.templates import _razor_names as names
from synapses_graph.frameworks.templates._markup import HTML_COMMENT, Lines, blanked, enclosed, extension_of
from synapses_graph.frameworks.templates._razor_links import blazor_requests, view_links
from synapses_graph.frameworks.templates._razor_variables import member_reads
from synapses_graph.languages.paths import folder_and_ancestors, folder_of
from synapses_graph.model import Confidence
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import OWN_FILE, MountRow, RenderRow, RouteRow, RouterRow, Row, Step, UsesRow
from synapses_graph.wiring.strings import hole

_COMMENT = re.compile("|".join([enclosed(r"@\*", r"\*@"), HTML_COMMENT]))
_PAGE = re.compile(r'^\ufeff?[ \t]*+@page\b[ \t]*+(?:"(.*)")?', re.MULTILINE)
_ROUTE_ATTRIBUTE = re.compile(r'^[ \t]*+@attribute[ \t]++\[Route\((?:"(.*)"|([\w.]++))\)', re.MULTILINE)
_AUTHORIZE = re.compile(r"^[ \t]*+@attribute[ \t]++\[[\w.]*?(Authorize|AllowAnonymous)\b", re.MULTILINE)
_LAYOUT = re.compile(r"(?<![\w.])Layout\s*+=(?!=)([^;\n]*+)")
_STRING = re.compile(r'"([^"\n]*+)"')
_PARTIAL = re.compile(
    r"""\bHtml\.(?:Render)?Partial(?:Async)?\(\s*+"([^"\n]++)"\s*+[,)]|<partial\b[^<>]*?\bname=["']([^"'@]++)["']"""
)
_VIEW_COMPONENT = re.compile(
    r'\bComponent\.InvokeAsync(?:\(\s*+(?:"|(?:typeof|nameof)\()|<)(?:\w++\.)*+(\w++)|<vc:([\w-]++)'
)
_COMPONENT = re.compile(
    r"(?:(?<![\w>)])<|(?<=>)<|^[ \t]*+@layout[ \t]++|Layout=\"@?typeof\()(?:\w++\.)*+([A-Z]\w*+)", re.MULTILINE
)
_FRAGMENT = re.compile(r"(?:^|/)(?:_[^/]*$|Components/|(?:Display|Editor)Templates/)|Partial[^/]*$")

_Found = Iterator[tuple[int, Row]]  # Each row comes with its offset.


def _page_routes(path: str, text: str) -> _Found:
    """The page is a router, so that its model's handlers share its patterns. One for GET supersedes the route here."""
    place, directive = names.place_of(path), _PAGE.search(text)
    if directive is None:
        return
    own, router = directive[1] or "", names.page_router(path)
    page = (
        posixpath.join(place.area, place.name)
        if place.is_in_pages
        else f"{hole('pages')}/{posixpath.basename(path)[:-7]}"
    )
    prefixes = [page, posixpath.dirname(page)] if posixpath.basename(page) == "Index" else [page]
    rows: list[Row] = [RouterRow(names.pages_router(place.root), is_application=True)]
    for template in [own] if own.startswith(("/", "~/")) else [f"{prefix}/{own}" for prefix in prefixes]:
        rows.append(MountRow(names.pages_router(place.root), router, TEMPLATES.parse(template)))
    aliases, steps = (names.page_name(place.area, place.name),), tuple(map(Step, _AUTHORIZE.findall(text)))
    rows.append(
        RouteRow(router, "", TEMPLATES.parse(""), ("GET",), "", OWN_FILE, steps, aliases=aliases, origin=router)
    )
    yield from ((directive.start(), row) for row in rows)


def _used_views(path: str, text: str) -> _Found:
    place, folders = names.place_of(path), names.own_folders(path)
    layouts = [(found.start(), name) for found in _LAYOUT.finditer(text) for name in _STRING.findall(found[1])]
    for offset, name in [*layouts, *((found.start(), found[1] or found[2]) for found in _PARTIAL.finditer(text))]:
        yield offset, RenderRow(names.view_paths(name, place.root, place.area, folders))
    for found in _VIEW_COMPONENT.finditer(text):
        name = (found[1] or found[2]).removesuffix("ViewComponent").replace("-", "")
        yield found.start(), UsesRow(names.VIEW_COMPONENTS, name.lower())
    # `_ViewStart` gives its layout to a whole view that sets none. Only a page is certainly not used as a partial.
    is_page = bool(_PAGE.search(text))
    is_whole = "Title" in text if place.name.startswith("Shared/") else not place.is_in_pages
    if not _LAYOUT.search(text) and (is_page or (is_whole and place.name and not _FRAGMENT.search(place.name))):
        above = [folder for folder in folder_and_ancestors(folder_of(path)) if folder.startswith(place.root)]
        starts = tuple(
            f"./{posixpath.relpath(folder or '.', folder_of(path) or '.')}/_ViewStart.cshtml" for folder in above
        )
        yield 0, RenderRow(starts, Confidence.EXACT if is_page else Confidence.LIKELY)


def _component_rows(path: str, text: str) -> _Found:
    steps, router = tuple(map(Step, _AUTHORIZE.findall(text))), f"{path}#component"
    for found in (*_PAGE.finditer(text), *_ROUTE_ATTRIBUTE.finditer(text)):
        pattern = TEMPLATES.parse(hole(found[found.lastindex or 0]) if found[1] is None else found[1])
        yield found.start(), RouterRow(router, is_application=True)
        yield found.start(), RouteRow(router, "", pattern, ("GET",), "", OWN_FILE, steps, is_page=True)
    markup = re.split(r"@code\s*+\{", text)[0] if text.count("@code") == 1 and text.rstrip().endswith("}") else text
    for found in _COMPONENT.finditer(markup):
        yield found.start(1), RenderRow((f"{found[1]}.razor",), Confidence.LIKELY)
    yield from blazor_requests(text)


def _scan(path: str, text: str) -> list[Row]:
    if (extension := extension_of(path)) not in ("cshtml", "razor"):
        return []
    text, lines = blanked(text, _COMMENT), Lines(text)
    if extension == "razor":
        found = list(_component_rows(path, text))
    else:
        found = [*_page_routes(path, text), *_used_views(path, text), *view_links(path, text), *member_reads(text)]
    return [lines.place(row, offset) for offset, row in found]


FRAMEWORK = Framework(name="Razor", scan_text=_scan)
