"""Django REST framework's routers and view sets, with the routers of drf-nested-routers."""

from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.python._django_views import action_route
from synapses_graph.frameworks.python._paths import base_names, same_class
from synapses_graph.frameworks.python._views import listed
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Ignore, decorator_steps
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import REGEX
from synapses_graph.wiring.rows import HTTP_METHODS, MountRow, RouteRow, RouterRow
from synapses_graph.wiring.values import ListValue, Object, Value

_ROUTER = "rest_framework.routers.SimpleRouter"
_ANY_LOOKUP = "[^/.]+"
_OWN_VIEW_SETS = {"ViewSet", "GenericViewSet", "ModelViewSet", "ReadOnlyModelViewSet"}
# Each standard action has its verb, whether it is about one object, and the classes that supply it.
_STANDARD_ACTIONS = {
    "list": ("GET", False, {"ModelViewSet", "ReadOnlyModelViewSet", "ListModelMixin"}),
    "create": ("POST", False, {"ModelViewSet", "CreateModelMixin"}),
    "retrieve": ("GET", True, {"ModelViewSet", "ReadOnlyModelViewSet", "RetrieveModelMixin"}),
    "update": ("PUT", True, {"ModelViewSet", "UpdateModelMixin"}),
    "partial_update": ("PATCH", True, {"ModelViewSet", "UpdateModelMixin"}),
    "destroy": ("DELETE", True, {"ModelViewSet", "DestroyModelMixin"}),
}


def _new_router(call: Call) -> Value:
    router, flag = call.new_router(f"{_ROUTER}()", RouterRow("")), call.keywords.lazy("trailing_slash")
    router.options = {"slash": "" if flag is not None and flag.value() is None else "/", "parent": ""}
    if call.name.startswith("Nested"):
        lookup = f"(?P<{call.known_text('lookup') or 'nested_1'}_pk>{_ANY_LOOKUP})"
        above = call.text("0.parent|parent_router.parent") + call.text("1|parent_prefix")
        router.options["parent"] = f"{above}/{lookup}/"
        if flag is None:
            router.options["slash"] = call.argument("0.slash|parent_router.slash")
    return router


def _register(call: Call) -> Value:
    if call.rows is None:
        return call.result()
    view, prefix = call.argument("1|viewset"), call.text("this.parent") + call.text("0|prefix")
    router, slash = call.router(call.receiver), "" if call.argument("this.slash") == "" else "/"

    def route(name: str, *segments: str) -> RouteRow:
        path = "/".join(filter(None, (prefix, *segments)))
        pattern = REGEX.parse(path + slash if path else "")
        return RouteRow(router, call.identity(pattern), pattern, name=f"{basename}-{name}" if basename else "")

    basename = call.known_text("2|basename|base_name") or _default_basename(view)
    if not isinstance(view, Definition):
        call.emit(route("list"), route("detail", f"(?P<pk>{_ANY_LOOKUP})"))
        return call.result()
    field, regex = _attribute(view, "lookup_url_kwarg", "lookup_field"), _attribute(view, "lookup_value_regex")
    lookup, steps = f"(?P<{field or 'pk'}>{regex or _ANY_LOOKUP})", decorator_steps(call, view)
    allowed = [name.upper() for name in listed(view, "http_method_names") if isinstance(name, str)]
    for action, verb, is_detail, declared in _actions(view):
        name, path = "detail" if is_detail else "list", ""
        if declared is not None and declared.decorated is not None:
            name = declared.known_text("url_name") or declared.decorated.name.replace("_", "-")
            path = declared.text("url_path") or declared.decorated.name
        if not allowed or verb in ("", *allowed):
            row = replace(route(name, lookup if is_detail else "", path), steps=steps)
            call.emit(action_route(call, row, view, verb, action, declared))
    return call.result()


def _actions(view: Definition) -> Iterator[tuple[str, str, bool, Call | None]]:
    """Yield each action's name and verb, whether it is about one object, and its `@action` if it has one."""
    methods, bases = view.methods(), set(base_names(view))
    for action, (verb, is_detail, suppliers) in _STANDARD_ACTIONS.items():
        if action in methods or bases & suppliers:
            yield action, verb, is_detail, None
    if any(base.endswith("ViewSet") for base in bases - _OWN_VIEW_SETS):  # Another package's class may answer any verb.
        yield from (("list", "", False, None), ("retrieve", "", True, None))
    decorators = [(name, decorator) for name, method in methods.items() for decorator in method.decorators()]
    declared = {name: decorator for name, decorator in decorators if decorator.name == "action"}
    for name, decorator in decorators:
        owner, _, verb = decorator.lazy.label().partition(".mapping.")  # It is like `@password.mapping.delete`.
        if decorator.name == "action" or (verb.upper() in HTTP_METHODS and owner in declared):
            extra = declared[owner] if verb else decorator
            for method in [verb.upper()] if verb else extra.methods("methods|0") or ["GET"]:
                yield name, method, extra.argument("detail|1") is not None, extra


def _attribute(view: Definition, *names: str) -> str:
    return next((value for name in names if isinstance(value := view.member(name), str)), "")


def _default_basename(view: Value) -> str:
    """It is the name of the model in `queryset = models.User.objects.all()`."""
    queryset = view.member("queryset") if isinstance(view, Definition) else None
    written = queryset.call.lazy.label() if isinstance(queryset, Object | Definition) and queryset.call else ""
    return next((name.lower() for name in written.split(".") if name[:1].isupper()), "")


def _extend_registry(call: Call) -> Value:
    """`router.registry.extend(other.registry)` serves the other router's view sets too."""
    own, other = call.receiver, call.argument("0")
    if isinstance(own, Object) and isinstance(other, Object):
        call.emit(MountRow(call.router(own.receiver), call.router(other.receiver)))
    return None


def _read_urls(_: TermEvaluator, member: Object, name: str) -> Value:
    return ListValue((member.receiver,)) if name == "urls" else None


FRAMEWORK = Framework(
    name="Django REST framework",
    rules=[
        Custom(
            f"{{{_ROUTER},rest_framework_nested.routers.Nested{{Simple,Default}}Router}}",
            _new_router,
            is_pure=True,
            is_router=True,
        ),
        Custom(f"{_ROUTER}().register", _register),
        Custom(f"{_ROUTER}().registry.extend", _extend_registry),
        Custom(f"{_ROUTER}().get_urls", lambda call: ListValue((call.receiver,)), is_pure=True),
        Custom(
            "rest_framework.urlpatterns.format_suffix_patterns",
            lambda call: call.argument("0|urlpatterns"),
            is_pure=True,
        ),
        Ignore("rest_framework.decorators.{action,api_view,renderer_classes,parser_classes,schema}"),
        Ignore("{drf_spectacular.utils.{extend_schema,extend_schema_view},drf_yasg.utils.swagger_auto_schema}"),
    ],
    aliases=same_class(
        "{rest_framework.routers.DefaultRouter,rest_framework_nested.routers.{Simple,Default}Router}", _ROUTER
    ),
    member_readers={f"{_ROUTER}()": _read_urls},
)
