"""Django's URL configuration."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.frameworks.python._django_urls import SYNTAX, entries_of, mount_rows, unmounted_router, url_module
from synapses_graph.frameworks.python._django_views import view_routes
from synapses_graph.frameworks.python._views import view_of
from synapses_graph.languages.python.settings import URL_CONVERTERS_KEY
from synapses_graph.languages.terms import TermOp
from synapses_graph.resolve.values import Namespace
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Ignore
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.patterns import REGEX, Path, parameter, unknown_part
from synapses_graph.wiring.rows import RouteRow, RouterRow
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Lazy, ListValue, Object, Value

_INCLUDED = "django.urls.include()"
_CONVERTER_NAME = re.compile(r"<(\w+):")
# Without the language, the request is served in the default one or redirected.
_LANGUAGE_PREFIX = Path(parameter("<language>", r"[a-z]{2}(?:-[a-zA-Z]+)?", is_optional=True) + "/", is_appended=True)


def _declare_entry(call: Call) -> Value:
    pattern, entry = _pattern(call), call.result()
    is_in_wrapper = any(call.lazy.row in function.dependent_calls for function in call.frame.terms.functions)
    entry.identity = call.identity(pattern, _target_ids(call) if is_in_wrapper else ())
    if call.rows is None:
        return entry
    if (included := _included(call)) is None:
        route = RouteRow("", entry.identity, pattern, name=call.known_text("name|3"))
        if is_in_wrapper:  # Its result may be put in a list by code that cannot be followed.
            route = replace(route, router=entry.identity, id=f"{entry.identity}.route")
            call.emit(unmounted_router(entry.identity))
        call.emit(*view_routes(call, route, call.argument("1|view")))
    else:
        urls, namespace = included
        call.emit(*mount_rows(entry.identity, entries_of(call.evaluator, urls), pattern))
        if isinstance(urls, Object) and urls.path and not (urls.rows or urls.identity):  # These are a dependency's.
            below = Path(pattern.pattern + unknown_part(urls.path), is_appended=True)
            call.emit(RouteRow(entry.identity, f"{entry.identity}.route", below))
        if isinstance(namespace, str) and namespace and not has_hole(namespace):
            call.emit(RouterRow(entry.identity, namespace=f"{namespace}:"))
    return entry


def _target_ids(call: Call) -> list[str]:
    """One call in a wrapper may make entries that have the same pattern and lead to different views."""
    if included := _included(call):
        return [entry.identity for entry in entries_of(call.evaluator, included[0])]
    view, _ = view_of(call.argument("1|view"))
    return [view.id if view else "", call.known_text("name|3")]


def _included(call: Call) -> tuple[Value, Value] | None:
    """Return the URLs that an entry includes and their namespace, or None if it leads to a view."""
    view = call.argument("1|view")
    if isinstance(view, Object) and view.path == _INCLUDED and view.call is not None:
        urls, app_name = _split(call, view.call.argument("0|arg"))
        return urls, view.call.argument("1|namespace") or app_name
    if isinstance(view, Object) and view.label.endswith(".urls"):
        return view, None
    return _split(call, view) if isinstance(view, ListValue) else None


def _split(call: Call, included: Value) -> tuple[Value, Value]:
    """Take `(urls, app_name)` or `(urls, app_name, namespace)` apart. A module names its application itself."""
    members, name = call.evaluator.members, None
    if isinstance(included, ListValue) and len(parts := included.parts) in (2, 3):
        last = parts[-1].value() if isinstance(parts[-1], Lazy) and parts[-1].term[0] != TermOp.SPREAD else parts[-1]
        if (
            last is None
            or isinstance(last, str)
            or (isinstance(last, Object) and last.label.endswith(("name", "namespace")))
        ):
            included, name = members.at(included, "0", None), last
    urls = url_module(call.evaluator, included)
    own_name = members.of(urls, "app_name") if isinstance(urls, Namespace) else None
    return urls, own_name if isinstance(own_name, str) else name


def _pattern(call: Call) -> Path:
    text = call.text("0|route|regex")
    if call.name != "path":
        return replace(REGEX, takes_first_match=True).parse(text)
    if all(name in SYNTAX.types for name in _CONVERTER_NAME.findall(text)):
        return SYNTAX.parse(text)
    return replace(SYNTAX, types={**SYNTAX.types, **dict(_converters(call))}).parse(text)


def _converters(call: Call) -> Iterator[tuple[str, str]]:
    evaluator, loader = call.evaluator, call.evaluator.resolver.loader
    for file in filter(None, map(loader.load_file, loader.lookup(URL_CONVERTERS_KEY))):
        frame = evaluator.frame_of(file)
        calls = (Lazy(frame, row) for row, term in enumerate(frame.terms.rows) if term[0] == TermOp.CALL)
        for registration in [evaluator.call_at(c) for c in calls if c.label().endswith("register_converter")]:
            converter = registration.argument("0|converter")
            regex = converter.member("regex") if isinstance(converter, Definition) else None
            if isinstance(regex, str) and not has_hole(regex):
                yield registration.known_text("1|type_name"), regex


def _language_prefixed(call: Call) -> Value:
    entry = call.result()
    if call.rows is not None:
        call.emit(*mount_rows(entry.identity, entries_of(call.evaluator, call.argument("0:")), _LANGUAGE_PREFIX))
    return ListValue((entry,))


FRAMEWORK = Framework(
    name="Django",
    syntax=SYNTAX,
    rules=[
        Custom("django.urls.{path,re_path}", _declare_entry),
        Custom("django.conf.urls.i18n.i18n_patterns", _language_prefixed),
        Custom("django.urls.register_converter", Call.result),  # The call is kept so that `_converters` finds it.
        Custom("django.conf.urls.url", _declare_entry),
        Custom("django.conf.urls.static.static", lambda _: ListValue(()), is_pure=True),
        Custom(
            "django.utils.translation.{gettext,gettext_lazy,ugettext_lazy}", lambda c: c.argument("0"), is_pure=True
        ),
        Ignore("django.utils.decorators.method_decorator"),
        Ignore("django.views.decorators.http.{require_GET,require_POST,require_safe,require_http_methods}"),
    ],
    aliases={
        "django.{conf.urls,urls.conf}.include": "django.urls.include",
        "django.urls.conf.path": "django.urls.path",
        "django.{conf.urls,urls.conf}.re_path": "django.urls.re_path",
        "django.urls.converters.register_converter": "django.urls.register_converter",
    },
)
