"""The links and forms in Razor that name an action, a page or a route instead of a URL."""

import re
from collections.abc import Iterator

from synapses_graph.frameworks.templates import _razor_names as names
from synapses_graph.frameworks.templates._markup import RAZOR, Tag, tags, with_holes
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import has_hole, hole, url_of_route

_TARGETS = ("asp-action", "asp-controller", "asp-page", "asp-page-handler", "asp-route")
_HELPER = re.compile(
    r"\b(Html\.(?:ActionLink|RouteLink|BeginForm|BeginRouteForm)|Url\.(?:Action|ActionLink|Page|PageLink|RouteUrl))"
    r"\(((?:[^()]|\([^()]*+\))*+)\)"
)
_ARGUMENT = re.compile(r'(?:"[^"]*+"|\{[^{}]*+\}|\([^()]*+\)|[^,])++')
_NAME = re.compile(r'\s*+(?:"([^"]*+)"|nameof\((?:\w++\.)*+(\w++)\))\s*+')
_AREA = re.compile(r'\b[aA]rea\s*+=\s*+(?:"(\w*+)")?')
_CSHARP_URL = r'\(\s*+(\$?)"([^"\n]*+)"\s*+([,)+])'
_NAVIGATION = re.compile(rf"\.(NavigateTo){_CSHARP_URL}")
_SENDING = re.compile(rf"(?i:http|client)\.(Get|Post|Put|Patch|Delete)\w*Async(?:<[^()]{{1,120}}>)?{_CSHARP_URL}")

_Found = Iterator[tuple[int, RequestRow]]


def view_links(path: str, text: str) -> _Found:
    place = names.place_of(path)
    for offset, name, method in (*_tag_helper_links(place, text), *_html_helper_links(place, text)):
        if name and not has_hole(name):
            yield offset, RequestRow(url_of_route(name), method, is_link=method != "POST")


def _tag_helper_links(place: names.ViewPlace, text: str) -> Iterator[tuple[int, str, str]]:
    method = "GET"
    for tag in tags(text, RAZOR):
        if tag.name == "form":
            has_target = any(target in tag.attributes for target in _TARGETS)
            # The tag helper makes POST the default. A form with no target is sent back to its own page.
            method = tag.value("method").upper() or ("POST" if has_target else "GET")
            if has_target or (method == "POST" and "action" not in tag.attributes):
                yield tag.offset, _target(place, tag), method if method.isalpha() else ""
        elif any(target in tag.attributes for target in _TARGETS):
            own = "GET" if tag.name == "a" else tag.value("formmethod").upper() or method
            yield tag.offset, _target(place, tag), own if own.isalpha() else ""


def _target(place: names.ViewPlace, tag: Tag) -> str:
    action, controller, page, handler, route = (_attribute_text(tag.value(name)) for name in _TARGETS)
    area = with_holes(tag.value("asp-area"), RAZOR) if "asp-area" in tag.attributes else place.area
    if route:
        return route
    if page or handler or (place.is_in_pages and not (action or controller)):
        return _page(place, area, page, handler)
    return _action(place, area, controller, action)


def _attribute_text(value: str) -> str:
    found = _NAME.fullmatch(value[1:]) if value.startswith("@nameof") else None
    return found[2] if found else with_holes(value, RAZOR)


def _page(place: names.ViewPlace, area: str, page: str, handler: str) -> str:
    """A partial or a layout does not know which page it is shown in."""
    is_own_page = place.is_in_pages and not re.search(r"(?:^|/)(?:_|Shared/)", place.name)
    is_known = page.startswith("/") or is_own_page or (bool(page) and place.is_in_pages and "Shared/" not in place.name)
    return names.page_name(area, names.linked_page(place, page), handler) if is_known else ""


def _action(place: names.ViewPlace, area: str, controller: str, action: str) -> str:
    """A view's folder and name are those of the action that shows it, unless it is shared."""
    folder, _, view = place.name.partition("/")
    own = folder if view and folder != "Shared" and not place.is_in_pages else hole()
    is_own_controller = not controller or controller.lower() == own.lower()
    return names.action_name(area, controller or own, action or (view if is_own_controller else "Index"))


def _html_helper_links(place: names.ViewPlace, text: str) -> Iterator[tuple[int, str, str]]:
    for call in _HELPER.finditer(text):
        helper, written = call[1], _ARGUMENT.findall(call[2])[call[1] in ("Html.ActionLink", "Html.RouteLink") :]
        first, second, *_ = *map(_name_in, written), "", ""
        area = place.area if (given := _AREA.search(call[2])) is None else hole() if given[1] is None else given[1]
        method = "" if "Url" in helper else "POST" if "Form" in helper and "FormMethod.Get" not in call[2] else "GET"
        if "Route" in helper:
            yield call.start(), first, method
        elif "Page" in helper:
            yield call.start(), _page(place, area, first, second), method
        else:
            yield call.start(), _action(place, area, second, first), method


def _name_in(argument: str) -> str:
    """Overloads put route values or options where a name could be."""
    if found := _NAME.fullmatch(argument):
        return found[1] or found[2] or ""
    return "" if argument.strip().startswith(("new", "null", "FormMethod")) else hole()


def blazor_requests(text: str) -> _Found:
    """A component's relative URLs start at the application's root."""
    for tag in tags(text, RAZOR):
        href = tag.value("href")
        if tag.name in ("a", "navlink") and re.match(r"[\w-]++(?:[/?#]|$)", href):
            yield tag.offset, RequestRow(f"/{with_holes(href, RAZOR)}", "GET", is_link=True)
    for found in (*_NAVIGATION.finditer(text), *_SENDING.finditer(text)):
        url = re.sub(r"\{([^{}]*)\}", lambda part: hole(part[1]), found[3]) if found[2] else found[3]
        url += hole() if found[4] == "+" else ""
        if ":" not in url.partition("?")[0] and not found[3].startswith("{"):
            is_link = found[1] == "NavigateTo"
            base, method = ("", "GET") if is_link else (hole("BaseAddress"), found[1].upper())
            yield found.start(), RequestRow(f"{base}/{url.removeprefix('/')}", method, is_link)
