"""The pages that Django's admin site has for each registered model."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.python._django_models import model_names
from synapses_graph.frameworks.python._django_urls import SYNTAX, entries_of, mount_rows, unmounted_router
from synapses_graph.frameworks.python._paths import same_class
from synapses_graph.frameworks.python._views import hooks, listed
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import Path
from synapses_graph.wiring.rows import MountRow, RouteRow
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import ListValue, Object, Value

_SITE = "django.contrib.admin.AdminSite()"
_DEFAULT_SITE = "django.contrib.admin.site"
_PATH_BY_SITE_PAGE = {"index": "", "login": "login/", "logout": "logout/", "password_change": "password_change/"}
_PATH_BY_PAGE = {
    "changelist": "",
    "add": "add/",
    "history": "<path:object_id>/history/",
    "delete": "<path:object_id>/delete/",
    "change": "<path:object_id>/change/",
}
_ALWAYS = r"get_queryset|has_\w+_permission"
_FORM = (
    r"get_(?:form|fields|fieldsets|readonly_fields|exclude|inline\w+|changeform\w+)"
    r"|formfield_for_\w+|save_\w+|changeform_view|render_change_form"
)
_HOOKS_BY_PAGE = {
    "changelist": r"get_(?:list_\w+|actions|ordering|search_\w+|changelist\w*)|lookup_allowed|delete_queryset",
    "add": f"{_FORM}|response_add",
    "history": "get_object",
    "delete": "get_object|delete_model|get_deleted_objects|response_delete",
    "change": f"{_FORM}|get_object|response_change|view_on_site",
}
# These attributes name the admin's methods, or hold functions and classes that it uses.
_FORM_ATTRIBUTES = ("readonly_fields", "form", "inlines")
_ATTRIBUTES_BY_PAGE = {
    "changelist": ("list_display", "list_filter", "actions"),
    "add": _FORM_ATTRIBUTES,
    "change": _FORM_ATTRIBUTES,
}
_HELPER_HOOKS = rf"lookups|queryset|__init__|clean\w*|save|{_ALWAYS}|{_FORM}"


def _site(identity: str, name: str = "admin") -> Object:
    return Object(path=_SITE, identity=identity, rows=(unmounted_router(identity, "admin", f"{name}:"),))


def _register(call: Call) -> Value:
    if call.rows is None:
        return call.result()
    is_decorator = call.decorated is not None
    given = call.argument("site" if is_decorator else "this")
    is_custom = isinstance(given, Definition) or (isinstance(given, Object) and given.rows)
    site, admin = call.router(given if is_custom else _site(_DEFAULT_SITE)), call.argument("@|1|admin_class")
    admin = admin if isinstance(admin, Definition) and admin.is_class else None
    for app, model in map(model_names, call.items("0:" if is_decorator else "0|model_or_iterable")):
        router = call.identity(app, model)
        call.emit(MountRow(site, router, SYNTAX.parse(f"{app}/{model}/")))
        for page, path in _PATH_BY_PAGE.items():
            name = "" if has_hole(app + model) else f"{app}_{model}_{page}"
            route = RouteRow(router, f"{router}.{page}", SYNTAX.parse(path), name=name)
            if admin is not None:
                handler = admin.methods().get(f"{page}_view", admin)
                route = replace(route, handler=handler.key, callbacks=tuple(dict.fromkeys(_callbacks(admin, page))))
            call.emit(route)
        for urls in _own_urls(admin):
            call.emit(*mount_rows(router, entries_of(call.evaluator, urls), Path()))
    return call.result()


def _own_urls(admin: Definition | None) -> list[Value]:
    """Return what each class's `get_urls` returns, since an override adds to the list of the one above it."""
    methods = [ancestor.methods().get("get_urls") for ancestor in admin.ancestors()] if admin else []
    return [urls for method in methods if method for urls in method.results()]


def _callbacks(admin: Definition, page: str) -> Iterator[int]:
    used = [item for attribute in _ATTRIBUTES_BY_PAGE.get(page, ()) for item in listed(admin, attribute)]
    names = [re.escape(item) for item in used if isinstance(item, str)]
    yield from hooks([admin], "|".join((_ALWAYS, _HOOKS_BY_PAGE[page], *names)))
    yield from hooks(used, _HELPER_HOOKS)
    yield from (item.key for item in used if isinstance(item, Definition) and item.is_function and item.key)


def _new_site(call: Call) -> Value:
    return _site(call.identity(), call.known_text("0|name") or "admin")


def _read_urls(_: TermEvaluator, member: Object, name: str) -> Value:
    if name != "urls":
        return None
    site = given if isinstance(given := member.receiver, Object) and given.rows else _site(_DEFAULT_SITE)
    own_pages = [
        RouteRow(site.identity, f"{site.identity}.{page}", SYNTAX.parse(path), name=page)
        for page, path in _PATH_BY_SITE_PAGE.items()
    ]
    return ListValue((Object(path=site.path, identity=site.identity, rows=(*site.rows, *own_pages)),))


FRAMEWORK = Framework(
    name="Django admin",
    rules=[
        Custom("django.contrib.admin.AdminSite", _new_site, is_pure=True),
        Custom(f"{{django.contrib.admin,django.contrib.admin.decorators,{_SITE}}}.register", _register),
    ],
    aliases={
        "django.contrib.{admin,admin.sites,gis.admin}.site": _SITE,
        **same_class("django.contrib.admin.sites.AdminSite", "django.contrib.admin.AdminSite"),
    },
    member_readers={_SITE: _read_urls},
)
