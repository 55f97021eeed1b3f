"""What an action, a page or a view component returns: views, redirects and the URLs of other actions."""

from synapses_graph.frameworks.csharp import _actions
from synapses_graph.frameworks.csharp._routing import project_folder
from synapses_graph.frameworks.templates import _razor_names as names
from synapses_graph.languages.paths import folder_of
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, NamedUrl, Request
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, RenderRow, RequestRow, UsesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import has_hole, hole, is_blank, url_of_route
from synapses_graph.wiring.values import Object, Record, Value, as_text

# An inherited member is written by its bare name, or after `this`.
_SELF = "{,Controller().,ControllerBase().,PageModel().,ViewComponent().}"
_URL_HELPER = "{Url,IUrlHelper(),Controller().Url,ControllerBase().Url,PageModel().Url}"
_RESULTS = "{Results,TypedResults}"
_BY_NAME = f"{{{_RESULTS}.{{RedirectTo,CreatedAt,AcceptedAt}}Route,LinkGenerator().Get{{Path,Uri}}ByName}}"


def _caller(call: Call) -> tuple[list[Definition], list[Definition]]:
    """Return the method that the call is linked for, and its class with the ancestors. Either may be missing."""
    entity = call.evaluator.file.entity(call.evaluator.owner)
    while entity.ordinal and entity.declaration.kind is not SymbolKind.METHOD:
        entity = entity.parent
    method = call.evaluator.definition_of(entity)
    owner = method.declaring_class if entity.ordinal else None
    return ([method], _actions.parts_of(owner)) if owner else ([], [])


def _name_argument(call: Call, selector: str) -> str | None:
    """Overloads put a model or route values where a name could be."""
    value = call.argument(selector)
    return (
        as_text(value) if isinstance(value, str) or (isinstance(value, Object) and value.path == "String()") else None
    )


def _route_value(call: Call, name: str) -> str | None:
    records = [value for value in (*call.items("0:"), call.argument("values|routeValues")) if isinstance(value, Record)]
    found = [field.value() for record in records for key, field in record.entries() if key.lower() == name]
    return as_text(found[0] or "") if found else None


def _component_name(parts: list[Definition]) -> str:
    """Return nothing for a class that is no view component."""
    if not any(name.endswith("ViewComponent") for part in parts for name in (part.name, *part.external_bases())):
        return ""
    written = [attribute.known_text("Name") for attribute in _actions.inherited(parts, "ViewComponent")]
    return next(filter(None, written), parts[0].name.removesuffix("ViewComponent"))


def _view(call: Call) -> Value:
    methods, parts = _caller(call)
    name = _name_argument(call, "viewName|0") or (hole() if len(call.positional) > 1 else "")
    if parts and call.rows is not None and not is_blank(name):
        path, area = parts[0].path, _actions.area_of([*methods, *parts]) or names.place_of(parts[0].path).area
        root = project_folder(call.evaluator.frame_of(parts[0].entity.file))
        views = f"{root}Areas/{area}/Views/" if area else f"{root}Views/"
        if component := _component_name(parts):
            name = name if name.startswith(("~/", "/")) else f"Components/{component}/{name or 'Default'}"
            paths = (*names.view_paths(name, root, area, []), f"{name}.cshtml")
        elif path.endswith(".cshtml.cs"):
            paths = names.view_paths(name, root, area, names.own_folders(path))
        else:
            name = name or _actions.action_of(methods)
            paths = names.view_paths(name, root, area, [f"{views}{_actions.controller_name(parts[0])}/"])
            paths += names.view_paths(name, root, area, [folder_of(path)])[:1]  # Views may be kept by feature.
        call.emit(RenderRow(paths))
    return call.result()


def _page(call: Call) -> Value:
    if call.frame.file.path.endswith(".cshtml.cs"):
        call.emit(RenderRow((call.frame.file.path.removesuffix(".cs"),)))
    return call.result()


def _link(call: Call, name: str) -> Value:
    if has_hole(name):
        return call.result()
    call.emit(RequestRow(url_of_route(name), is_link=True))
    return url_of_route(name)


def _action_url(call: Call) -> Value:
    methods, parts = _caller(call)
    is_in_controller = bool(parts) and parts[0].name.endswith("Controller")
    own_controller, own_action = (
        (_actions.controller_name(parts[0]), _actions.action_of(methods)) if is_in_controller else (hole(), hole())
    )
    action = call.text("actionName|action|0") or own_action
    controller = (
        _name_argument(call, "controllerName|controller|1") or _route_value(call, "controller") or own_controller
    )
    area = _route_value(call, "area")
    area = _actions.area_of([*methods, *parts]) or names.place_of(call.frame.file.path).area if area is None else area
    return _link(call, names.action_name(area, controller, action))


def _page_url(call: Call) -> Value:
    place, page = names.place_of(call.frame.file.path), _name_argument(call, "pageName|0") or ""
    if not place.is_in_pages and not page.startswith("/"):
        return call.result()
    handler = _name_argument(call, "pageHandler|1") or _route_value(call, "handler") or ""
    area = _route_value(call, "area")
    area = _actions.area_of(_caller(call)[1]) or place.area if area is None else area
    return _link(call, names.page_name(area, names.linked_page(place, page), handler))


def _redirect(call: Call) -> Value:
    call.emit(RequestRow(call.text("url|localUrl|0").removeprefix("~"), "GET", is_link=True))
    return call.result()


def _use_component(call: Call) -> Value:
    value = call.argument("0")
    name = _component_name(_actions.parts_of(value)) if isinstance(value, Definition) else call.known_text("0")
    call.emit(UsesRow(names.VIEW_COMPONENTS, name.lower()))
    return call.result()


def _provide_components(file: SourceFile) -> None:
    for method in file.definitions(SymbolKind.METHOD):
        owner = method.declaring_class if method.name in ("Invoke", "InvokeAsync") else None
        if owner is not None and (name := _component_name(_actions.parts_of(owner))):
            file.emit(method, ProvidesRow(names.VIEW_COMPONENTS, name.lower()))


def _has_name_second(call: Call) -> bool:
    """The name may follow a value or the request's context."""
    return _name_argument(call, "0") is None and _name_argument(call, "1") is not None


FRAMEWORK = Framework(
    name="ASP.NET Core MVC results",
    read_file=_provide_components,
    rules=[
        Custom(f"{_SELF}{{View,PartialView,Partial}}", _view),
        Custom(f"{_SELF}Page", _page),
        Custom(f"{_SELF}ViewComponent", _use_component),
        Custom("ViewComponentAttribute", Call.result),
        Custom("NonHandlerAttribute", Call.result),
        Custom(f"{_SELF}{{RedirectToAction,RedirectToActionPermanent,CreatedAtAction,AcceptedAtAction}}", _action_url),
        Custom(f"{_URL_HELPER}.{{Action,ActionLink}}", _action_url),
        Custom(f"{_SELF}{{RedirectToPage,RedirectToPagePermanent}}", _page_url),
        Custom(f"{_URL_HELPER}.{{Page,PageLink}}", _page_url),
        Custom(f"{_SELF}{{Redirect,RedirectPermanent,LocalRedirect}}", _redirect),
        Custom(f"{{{_RESULTS},Response,HttpResponse(),HttpContext().Response}}.{{Redirect,LocalRedirect}}", _redirect),
        NamedUrl(f"{_SELF}{{RedirectToRoute,CreatedAtRoute,AcceptedAtRoute}}", name="routeName|0"),
        NamedUrl(f"{_URL_HELPER}.{{RouteUrl,Link}}", name="routeName|0"),
        NamedUrl(_BY_NAME, name="1", when=_has_name_second),
        NamedUrl(_BY_NAME, name="routeName|endpointName|0"),
        Request("NavigationManager().NavigateTo", method="GET", is_link=True),
    ],
)
