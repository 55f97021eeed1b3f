"""Django's URL configuration, views and test client."""

from synapses_graph.resolve.values import Namespace
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, Mount, NamedUrl, Render, Request, Route
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.patterns import REGEX, UUID, PathSyntax
from synapses_graph.wiring.rows import MountRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import ListValue, Object, Value

_INCLUDED = "django.urls.include()"
_SYNTAX = PathSyntax(
    parameter=r"<(?:(?P<type>\w+):)?\w+>",
    types={"int": r"\d+", "slug": r"[-\w]+", "path": ".+", "uuid": UUID},
    joining="append",
)


def _url_module_id(path: str) -> str:
    return f"{path}::urlpatterns"


def _include(call: Call) -> Value:
    included = call.argument("0|arg")
    module = call.evaluator.imported(included) if isinstance(included, str) else included
    if isinstance(module, Namespace) and module.module.paths:
        return call.result(routes=Object(path=_INCLUDED, identity=_url_module_id(module.module.paths[0])))
    return call.result(routes=module)


def _includes(call: Call) -> bool:
    view = call.argument("1|view")
    return isinstance(view, ListValue) or (isinstance(view, Object) and view.path == _INCLUDED)


def _url_rules(function: str, syntax: PathSyntax) -> list[Rule]:
    return [
        Mount(function, when=_includes, router="", prefix="0|route", child="1.routes|view.routes|1", syntax=syntax),
        Route(function, router="", path="0|route", handler="1|view", method="*", name="3|name", syntax=syntax),
    ]


def _read_file(file: SourceFile) -> None:
    for module, values in file.assignments("urlpatterns"):
        for route in file.evaluator.members.items(ListValue(tuple(values))):
            if isinstance(route, Object):
                file.emit(module, *route.rows, MountRow(_url_module_id(file.path), route.identity or route.path))


FRAMEWORK = Framework(
    name="Django",
    rules=[
        *_url_rules("django.urls.path", _SYNTAX),
        *_url_rules("django.urls.re_path", REGEX),
        Custom("django.urls.include", _include, is_pure=True),
        NamedUrl("django.urls.{reverse,reverse_lazy}", name="0|viewname"),
        Render("django.shortcuts.render", template="1|template_name"),
        Request("django.test.Client().{get,post,put,patch,delete,head,options,trace}", url="0|path"),
    ],
    aliases={"django.test.{TestCase,SimpleTestCase,TransactionTestCase}().client": "django.test.Client()"},
    read_file=_read_file,
)
