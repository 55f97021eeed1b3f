"""Work out which methods a Django or REST framework view answers, and what runs for each."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.python._paths import base_names
from synapses_graph.frameworks.python._settings import import_string, setting
from synapses_graph.frameworks.python._views import (
    as_view_call,
    handled_by,
    hooks,
    is_assigned,
    listed,
    verb_methods,
    view_of,
)
from synapses_graph.wiring.calls import Call, step_of
from synapses_graph.wiring.concepts import decorator_steps
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.rows import RouteRow, Step
from synapses_graph.wiring.values import Object, Record, Value

# These give the verbs that the frameworks' own classes answer, by a pattern for the name of the class.
_VERBS_BY_BASE = {
    r"(?:Template|Detail|\w*List|\w*Archive\w*|\w+Done|\w+Complete)View": ("GET",),
    r"(?:Base|Process)?(?:Form|Create|Update|Delete|Login|Password(?:Change|Reset|ResetConfirm))View": ("GET", "POST"),
    r"LogoutView|ObtainAuthToken": ("POST",),
    r"\w*(?:List|Retrieve)\w*APIView": ("GET",),
    r"\w*Create\w*APIView": ("POST",),
    r"\w*Update\w*APIView": ("PUT", "PATCH"),
    r"\w*Destroy\w*APIView": ("DELETE",),
}
_ANSWERS_NOTHING = re.compile(r"View|(?:Generic)?APIView|\w*Mixin|object|Generic|ABC|Protocol")
_ACTION_BY_VERB = {"POST": "create", "PUT": "update", "PATCH": "partial_update", "DELETE": "destroy"}
_VERBS_BY_DECORATOR = {"require_GET": ("GET",), "require_safe": ("GET",), "require_POST": ("POST",)}
_ALWAYS = (
    "__init__|setup|dispatch|initial|initialize_request|finalize_response|test_func|has_permission|check_permissions"
    "|get_(?:permissions|permission_required|authenticators|throttles|redirect_url)"
)
# A generic view calls these. A plain view calls its own methods itself, which makes ordinary edges.
_GENERIC = (
    r"get_(?:queryset|context_data|template_names|form\w*|initial|serializer(?:_class|_context)?|ordering|paginate_by)"
    "|filter_queryset|render_to_response"
)
_BY_ACTION = {
    "list": "paginate_queryset|get_paginated_response",
    "retrieve": "get_object|check_object_permissions",
    "create": "form_valid|form_invalid|get_success_url|perform_create|get_success_headers",
    "update": "get_object|check_object_permissions|perform_update",
    "partial_update": "get_object|check_object_permissions|perform_update|update",
    "destroy": "get_object|check_object_permissions|perform_destroy",
}
_VALIDATION = r"|validate\w*|to_internal_value|save"
_SERIALIZER_HOOKS = {"create": f"{_VALIDATION}|create"} | dict.fromkeys(
    ("update", "partial_update"), f"{_VALIDATION}|update"
)
_GUARD_HOOKS = {
    "authentication_classes": "authenticate",
    "permission_classes": r"has_\w*permission",
    "throttle_classes": "allow_request",
}


def view_routes(call: Call, route: RouteRow, value: Value) -> list[RouteRow]:
    view, wrappers = view_of(value)
    route = replace(route, steps=(*wrappers, *decorator_steps(call, view)))
    if isinstance(value, Object) and value.path.endswith(".as_asgi()"):  # It is a consumer of Django Channels.
        callbacks = tuple(hooks([view], r"(?:websocket_)?(?:connect|disconnect|receive(?:_json)?)"))
        return [replace(route, methods=("WS",), handler=view.key if view else None, callbacks=callbacks)]
    if view is None:
        return [route]
    if view.is_function:
        return [_function_route(route, view)]
    made = as_view_call(value)
    actions = made.argument("0|actions") if made else None
    if isinstance(actions, Record):
        named = [(verb.upper(), action.value()) for verb, action in actions.entries()]
        return [action_route(call, route, view, verb, name) for verb, name in named if isinstance(name, str)]
    return list(_class_routes(call, route, view))


def _function_route(route: RouteRow, view: Definition) -> RouteRow:
    route = replace(route, handler=view.key)
    for decorator in [] if view.is_anonymous else view.decorators():
        if decorator.name in ("api_view", "require_http_methods"):
            is_given = decorator.argument(selector := "0|http_method_names|request_method_list") is not None
            route = replace(route, methods=decorator.methods(selector) if is_given else ("GET",))
        elif decorator.name in _VERBS_BY_DECORATOR:
            route = replace(route, methods=_VERBS_BY_DECORATOR[decorator.name])
        elif decorator.name in _GUARD_HOOKS:
            route = _guarded(route, decorator.name, decorator.items("0"))
    return route


def _class_routes(call: Call, route: RouteRow, view: Definition) -> Iterator[RouteRow]:
    bases, own, methods = base_names(view), verb_methods(view), view.methods()
    known = {base: [v for p, verbs in _VERBS_BY_BASE.items() if re.fullmatch(p, base) for v in verbs] for base in bases}
    inherited = [verb for verbs in known.values() for verb in verbs]
    allowed = [name.upper() for name in listed(view, "http_method_names") if isinstance(name, str)]
    verbs = [verb for verb in dict.fromkeys((*own, *inherited)) if not allowed or verb in allowed]
    # Nothing says which verbs a class of another package answers.
    if not verbs or any(not known[base] and not _ANSWERS_NOTHING.fullmatch(base) for base in bases):
        verbs += [verb for verb in allowed if verb not in verbs] if allowed else [""]
    for verb in verbs:
        action = _ACTION_BY_VERB.get(verb, "list" if any("List" in base for base in bases) else "retrieve")
        is_rest = any(base.endswith("APIView") for base in bases)
        handler = own.get(verb) or (_action_method(view, action) if is_rest else None)
        handler = handler or (None if verb else methods.get("dispatch"))
        is_generic = verb in inherited or not verb or "GenericAPIView" in bases
        actions = (action,) if is_rest else ("retrieve", "list", action, *(() if verb else ("create",)))
        callbacks = _callbacks(view, actions if is_generic else ())
        yield handled_by(call, _with_guards(route, view, verb.lower()), verb, handler or view, callbacks)


def action_route(
    call: Call, route: RouteRow, view: Definition, verb: str, action: str, declared: Call | None = None
) -> RouteRow:
    """Return the route for one action of a view set. `declared` is its `@action`, if it has one."""
    handler = _action_method(view, action) if verb else None
    callbacks = _callbacks(view, (action,) if action in _BY_ACTION else ())
    return handled_by(call, _with_guards(route, view, action, declared), verb, handler or view, callbacks)


def _action_method(view: Definition, action: str) -> Definition | None:
    methods = view.methods()
    return methods.get(action) or (methods.get("update") if action == "partial_update" else None)


def _callbacks(view: Definition, actions: tuple[str, ...]) -> Iterator[int]:
    yield from hooks([view], "|".join((_ALWAYS, *(f"{_GENERIC}|{_BY_ACTION[action]}" for action in actions))))
    for attribute in ("filterset_class", "filter_backends", "pagination_class") if "list" in actions else ():
        yield from hooks(listed(view, attribute), r"filter\w*|paginate_queryset|get_paginated_response")
    for action in actions:
        yield from hooks(
            listed(view, "serializer_class"), rf"to_representation|get_\w+{_SERIALIZER_HOOKS.get(action, '')}"
        )
        yield from hooks(listed(view, "form_class"), r"__init__|clean\w*|save" if action == "create" else "__init__")


def _with_guards(route: RouteRow, view: Definition, method: str, declared: Call | None = None) -> RouteRow:
    mixins = [name for name in base_names(view) if name.endswith(("RequiredMixin", "PassesTestMixin"))]
    route = replace(route, steps=(*route.steps, *_method_decorators(view, method), *map(Step, mixins)))
    for attribute in _GUARD_HOOKS:
        is_replaced = declared is not None and declared.argument(attribute) is not None
        classes = declared.items(attribute) if declared and is_replaced else _guard_classes(view, attribute)
        route = _guarded(route, attribute, classes)
    return route


def _method_decorators(view: Definition, method: str) -> Iterator[Step]:
    """Yield what `method_decorator` applies to `dispatch` or a method, from the class or on the method itself."""
    names, methods = ("dispatch", method), view.methods()
    for owner in (*view.ancestors(), *(methods[name] for name in names if name in methods)):
        for decorator in owner.decorators():
            if decorator.name == "method_decorator" and (owner.is_function or decorator.text("1|name") in names):
                yield from decorator.steps("0|decorator")


def _guard_classes(view: Definition, attribute: str) -> list[Value]:
    """A REST framework view that lists no permissions has those of the settings."""
    evaluator = view.evaluator
    is_rest = attribute == "permission_classes" and any(b.startswith("rest_framework.") for b in view.external_bases())
    if not is_rest or is_assigned(view, attribute) or "get_permissions" in view.methods():
        return listed(view, attribute)
    defaults = setting(evaluator, "REST_FRAMEWORK")
    names = evaluator.members.items(defaults.get("DEFAULT_PERMISSION_CLASSES")) if isinstance(defaults, Record) else []
    return [import_string(evaluator, name) for name in names]


def _guarded(route: RouteRow, kind: str, classes: list[Value]) -> RouteRow:
    steps = [step for step in route.steps if step.name != kind] + [s for s in map(step_of, classes) if s]
    steps = [replace(s, name=s.name.rpartition("permissions.")[2]) for s in steps]
    return replace(route, steps=tuple(steps), callbacks=(*route.callbacks, *hooks(classes, _GUARD_HOOKS[kind])))
