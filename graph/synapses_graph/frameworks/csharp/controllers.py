"""ASP.NET Core's controllers, with attribute routes and conventional routes."""

import re
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.frameworks.csharp import _actions
from synapses_graph.frameworks.csharp._actions import attributes, inherited, kind_of
from synapses_graph.frameworks.csharp._conventions import ROUTING_CALLS, RoutingSettings, routing_settings, transformed
from synapses_graph.frameworks.csharp._routing import TEMPLATES, controllers_router
from synapses_graph.frameworks.templates._razor_names import action_name
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import HTTP_METHODS, RouteRow, RouterRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.strings import hole

_VERBS = (*(f"Http{method.title()}" for method in HTTP_METHODS), "AcceptVerbs")
_ROUTING = ("Route", *_VERBS)
_TOKEN = re.compile(r"\[\[|\]\]|\[(\w+)\]")
# `Controller` declares these as methods that are no actions, and an override keeps that.
_NOT_ACTIONS = re.compile(r"On(?:Action|Result)Execut(?:ing|ed|ionAsync)|Dispose|ToString|Equals|GetHashCode")


class _Selector(Struct, frozen=True):
    """One way to reach an action. Without a template, it has only the controller's route or a conventional one."""

    template: str | None
    methods: tuple[str, ...] = ()
    name: str = ""


def _selector(attribute: Call) -> _Selector:
    kind, name = kind_of(attribute), attribute.known_text("Name")
    where = "Route" if kind == "AcceptVerbs" else "0|template"
    template = None if attribute.argument(where) is None else attribute.text(where)
    if isinstance(attribute.callee, Definition) and (kind == "Route" or template is not None):
        template = hole(attribute.callee.name)  # Its constructor may pass any template to the base class.
    methods = attribute.methods("0:") if kind == "AcceptVerbs" else tuple(filter(None, [method_in_name(kind)]))
    return _Selector(template, methods, name)


def _selectors(methods: list[Definition]) -> list[_Selector]:
    """A verb without a template limits the `[Route]` attributes beside it. If there is none, it is a route itself."""
    declared = [[_selector(attribute) for attribute in attributes(method, *_ROUTING)] for method in methods]
    routed = next(filter(None, ([s for s in own if s.template is not None or s.name] for own in declared)), [])
    silent = tuple(
        dict.fromkeys(m for own in declared for s in own if s.template is None and not s.name for m in s.methods)
    )
    selectors = [_Selector(s.template, s.methods or silent, s.name) for s in routed]
    is_used = any(not selector.methods for selector in routed)
    return selectors + ([_Selector(None, silent)] if not routed or (silent and not is_used) else [])


def _templates(prefixes: list[_Selector], selector: _Selector) -> Iterator[tuple[str, str]]:
    """Yield each full template with its route's name."""
    own = selector.template
    if own is not None and (own.startswith(("/", "~/")) or not prefixes):
        yield own, selector.name
    else:
        for prefix in prefixes:
            full = "/".join(filter(None, ((prefix.template or "").rstrip("/"), own)))
            yield full, selector.name or ("" if own else prefix.name)


def _with_tokens(template: str, values: dict[str, str]) -> str:
    return _TOKEN.sub(lambda t: values.get(t[1].lower(), t[0]) if t[1] else t[0][0], template)


def _action_routes(
    parts: list[Definition], methods: list[Definition], router: str, settings: RoutingSettings
) -> Iterator[RouteRow]:
    area = _actions.area_of([*methods, *parts])
    values = {"area": area, "controller": _actions.controller_name(parts[0]), "action": _actions.action_of(methods)}
    prefixes = [_selector(attribute) for attribute in inherited(parts, "Route", "RoutePrefix")]
    steps, alias = (*_actions.guards(parts), *_actions.guards(methods)), action_name(*values.values())
    tokens = {name: transformed(value, settings.transformer) for name, value in values.items()}
    for selector in _selectors(methods):
        templates = _templates(prefixes, selector)
        found = [(_with_tokens(template, tokens), _with_tokens(name, tokens), True) for template, name in templates]
        for convention in [] if found else settings.conventions:
            found += [(template, "", not number) for number, template in enumerate(convention.templates(values))]
        for template, name, is_full in found:
            path, aliases = TEMPLATES.parse(template), (alias,) if is_full else ()
            yield RouteRow(router, "", path, selector.methods, name, methods[0].key, steps, aliases=aliases)


def _is_controller(parts: list[Definition]) -> bool:
    """A class from another package may be a controller, which shows in the routes on its subclass's methods."""
    is_abstract = any(attributes(part, "abstract") for part in parts if part.name == parts[0].name)
    if is_abstract or parts[0].entity.declaration.type_parameters or inherited(parts, "NonController"):
        return False
    names = [parts[0].name, *(base for part in parts for base in part.external_bases())]
    is_named = any(name.endswith(("Controller", "ControllerBase")) for name in names)
    return is_named or any(attributes(m, *_VERBS) for part in parts for m in part.own_members(SymbolKind.METHOD))


def _read_controllers(file: SourceFile) -> None:
    """Each part of a partial class declares its own actions, and the part that stands for all the inherited ones."""
    frame = file.evaluator.frame_of(file.evaluator.file)
    for controller in file.definitions(SymbolKind.CLASS) if frame.terms.decorators else ():
        parts = _actions.parts_of(controller)
        if controller.entity.declaration.parent or not _is_controller(parts):
            continue
        router = RouterRow(controllers_router(frame), is_application=True)
        settings = routing_settings(file, parts)
        for methods in filter(_is_action, _actions.methods_with_overridden(parts)):
            holder = methods[0].entity.parent
            holder = holder.parent if holder.declaration.is_extension else holder
            if holder is controller.entity:
                file.emit(methods[0], router, *_action_routes(parts, methods, router.id, settings))
            elif holder.declaration.name != controller.name and parts[0].entity is controller.entity:
                file.emit(controller, router, *_action_routes(parts, methods, router.id, settings))


def _is_action(methods: list[Definition]) -> bool:
    is_public = bool(attributes(methods[0], "public"))
    return is_public and not inherited(methods, "NonAction") and not _NOT_ACTIONS.fullmatch(methods[0].name)


FRAMEWORK = Framework(
    name="ASP.NET Core controllers",
    indexed_patterns=ROUTING_CALLS,
    read_file=_read_controllers,
    # A controller is read as a whole, so these rules only make the reader keep the attributes and the calls.
    rules=[
        Custom(f"{{{','.join(_ROUTING)},Area,Authorize,AllowAnonymous}}Attribute", Call.result),
        Custom("{RouteTokenTransformerConvention,*.MapRoute,*.UseMvcWithDefaultRoute}", Call.result),
    ],
)
