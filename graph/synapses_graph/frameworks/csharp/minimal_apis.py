"""ASP.NET Core's application, its middleware and its minimal APIs."""

from msgspec.structs import replace

from synapses_graph.frameworks.csharp._actions import guards
from synapses_graph.frameworks.csharp._routing import TEMPLATES, controllers_router, project_folder
from synapses_graph.frameworks.templates._razor_names import pages_router
from synapses_graph.languages.terms import TYPE_ARGUMENT
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Configure, Custom, Mount, Route, Router
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import MountRow, RouteRow, RouterRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import Object, Value

# An application, a group and a route share most of their methods, so one access path stands for them all.
_BUILDER = "WebApplication()"
_BUILDER_TYPES = (
    "{IEndpointRouteBuilder,RouteGroupBuilder,IApplicationBuilder,RouteHandlerBuilder,IEndpointConventionBuilder,"
    "IVersionedEndpointRouteBuilder}"
)
# A lambda's parameter has no declared type, and no other library has methods of these names.
_ANY = f"{{{_BUILDER},*}}"
_OWN_MEMBERS = frozenset({"Services", "Configuration", "Environment", "Logger", "Lifetime", "Urls", "GetTestClient"})


class _Endpoint(Route, frozen=True, kw_only=True):
    """Only some of a handler's attributes are guards, and a lambda can have them too."""

    def apply(self, call: Call) -> Value:
        route = super().apply(call)
        if call.rows is not None and isinstance(handler := call.argument(self.handler), Definition):
            steps = tuple(guards([handler]))
            call.rows[:] = [replace(row, steps=steps) if isinstance(row, RouteRow) else row for row in call.rows]
        return route


def _member_of_builder(evaluator: TermEvaluator, member: Object, name: str) -> Value:
    """Any package can add a convention such as `WithTags`, and they all return their receiver."""
    if name in _OWN_MEMBERS or evaluator.models.knows(member.path):
        return None
    is_endpoint = name.startswith("Map") and name != "MapToApiVersion"
    return replace(member, path=f"{_BUILDER}.{'OtherEndpoint' if is_endpoint else 'Convention'}")


def _map_discovered(call: Call) -> Value:
    """Mount the project's controllers or pages, which declare their own routes."""
    router = call.new_router(_BUILDER, RouterRow(""), call.receiver)
    is_pages = call.name == "MapRazorPages"
    child = pages_router(project_folder(call.frame)) if is_pages else controllers_router(call.frame)
    if call.name in ("MapControllers", "MapRazorPages"):
        call.emit(MountRow(call.router(router), child))
    else:  # This maps the controllers' attribute routes too, but not under its own conventions.
        call.emit(MountRow(call.router(call.receiver), child))
    return router


def _map_fallback(call: Call) -> Value:
    handler = call.argument("-1")
    pattern = call.text("0") if len(call.positional) > 1 else "{*path:nonfile}"
    route, key = call.result(_BUILDER), handler.key if isinstance(handler, Definition) else None
    call.emit(RouteRow(call.router(call.receiver), route.identity, TEMPLATES.parse(pattern), handler=key))
    return route


def _mark_groups(file: SourceFile) -> None:
    """A group that a method is given has some prefix, even if reflection hides the caller."""
    for method in file.definitions(SymbolKind.METHOD):
        for position, written in enumerate(method.entity.declaration.parameter_types):
            is_group = written == "RouteGroupBuilder" or (method.name == "AddRoutes" and _is_in_carter_module(method))
            if is_group and (identity := method.parameter_identity(position)):
                file.emit(method, RouterRow(identity, needs_mount=True))


def _is_in_carter_module(method: Definition) -> bool:
    """Carter passes such a module a group, with a prefix from the module's constructor."""
    return (owner := method.declaring_class) is not None and "CarterModule" in owner.external_bases()


def _has_pattern(call: Call) -> bool:
    """Another package's overload may take the handler first."""
    return not isinstance(call.argument("0|pattern"), Definition)


FRAMEWORK = Framework(
    name="ASP.NET Core minimal APIs",
    syntax=TEMPLATES,
    aliases={
        _BUILDER_TYPES: "WebApplication",
        f"{_BUILDER_TYPES}()": _BUILDER,
        "Microsoft.AspNetCore.Builder.WebApplication": "WebApplication",
        f"Microsoft.AspNetCore.{{Builder,Routing}}.{_BUILDER_TYPES}()": _BUILDER,
        "WebApplication.Create{,Slim,Empty}Builder()": "WebApplicationBuilder()",
    },
    member_readers={_BUILDER: _member_of_builder},
    read_file=_mark_groups,
    rules=[
        Router(
            "{WebApplication,WebApplication.Create,WebApplicationBuilder().Build}",
            is_application=True,
            returns=_BUILDER,
        ),
        Router(f"{_ANY}.MapGroup", parent="this", prefix="0|prefix", returns=_BUILDER),
        Mount(f"{_ANY}.UseEndpoints", child="0", returns="this"),
        _Endpoint(
            f"{_ANY}.Map{{Get,Post,Put,Patch,Delete}}",
            path="pattern|0",
            handler="handler|1",
            returns=_BUILDER,
            when=_has_pattern,
        ),
        _Endpoint(
            f"{_ANY}.MapMethods", path="pattern|0", methods="httpMethods|1", handler="handler|2", returns=_BUILDER
        ),
        _Endpoint(f"{_BUILDER}.Map", path="pattern|0", handler="handler|1", returns=_BUILDER),
        _Endpoint(f"{_ANY}.{{MapHub,MapHealthChecks}}", path="pattern|0", handler=TYPE_ARGUMENT, returns=_BUILDER),
        Custom(f"{_ANY}.MapFallback", _map_fallback),
        Custom(
            f"{_ANY}.Map{{Controllers,RazorPages,ControllerRoute,AreaControllerRoute,DefaultControllerRoute}}",
            _map_discovered,
        ),
        Configure(f"{_BUILDER}.WithName", name="0"),
        Configure(f"{_BUILDER}.{{UseMiddleware,AddEndpointFilter}}", middleware=f"{TYPE_ARGUMENT}|0"),
        Configure(f"{_BUILDER}.{{RequireAuthorization,AllowAnonymous,RequireRateLimiting,RequireHost}}", is_guard=True),
        Custom(f"{_BUILDER}.Convention", lambda call: call.receiver, is_pure=True),
        Custom(f"{_BUILDER}.OtherEndpoint", lambda call: call.result(_BUILDER), is_pure=True),
    ],
)
