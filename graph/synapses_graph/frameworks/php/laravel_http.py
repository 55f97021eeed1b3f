"""The URLs that Laravel's helpers make, and the requests of its tests and of its HTTP client."""

import re

from synapses_graph.frameworks.php._laravel import facade, is_in_application
from synapses_graph.frameworks.php._laravel_terms import written_name
from synapses_graph.languages.php.blade import FORM_FUNCTION
from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Custom, NamedUrl, Request
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.models import Framework, Rule
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import HOLE_START, ROUTE_NAME_START, is_blank
from synapses_graph.wiring.values import Value

_URLS = f"{{{facade('URL')},url(),Illuminate.{{,Contracts.}}Routing.UrlGenerator()}}"
_REDIRECTOR = f"{{{facade('Redirect')},redirect(),Illuminate.Routing.Redirector()}}"
_VERBS = "{get,post,put,patch,delete,options,head}"
_SENDERS = f"{{{_VERBS}{{,Json}},json,call,visit}}"
# These return the test itself.
_is_test_setup = re.compile(
    r"actingAs\w*|as[A-Z]\w*|be|with\w+|from\w*|following\w+|login\w*|signIn\w*|disable\w+"
).fullmatch


def _absolute(url: str) -> str:
    """Laravel takes a path from the application's root, with or without a slash."""
    return url if url.startswith(("/", HOLE_START, ROUTE_NAME_START)) or "://" in url else f"/{url}"


def _url(call: Call) -> Value:
    if call.argument("path|to|0") is None:
        return call.result()
    url = _absolute(call.text("path|to|0"))
    if not is_blank(url):
        call.emit(RequestRow(url, is_link=True))
    return url if call.name != "redirect" else call.result()


def _form(call: Call) -> Value:
    if call.text("1") != "GET":  # Otherwise its action is a link, as any other URL is.
        call.emit(RequestRow(call.text("0"), call.text("1")))
    return None


def _is_called_on_test(call: Call) -> bool:
    """In Pest, `$this` has no type, and `test()` or a function such as `actingAs` returns the test too."""
    file = call.frame.file
    if not file.language.is_test(file.path) or (isinstance(call.callee, Definition) and call.callee.function()):
        return False
    receiver = call.lazy.operands[0].operands[0]
    while receiver.term[0] == TermOp.CALL:
        name, callee = written_name(receiver), receiver.operands[0]
        if not (_is_test_setup(name) or name == "test"):
            return False
        if callee.term[0] != TermOp.MEMBER:
            return True
        receiver = callee.operands[0]
    return receiver.term[1] == "$this"


def _send(call: Call) -> Value:
    if call.rows is None:
        return call.result()
    name = written_name(call.lazy)
    takes_method = name in ("json", "call")
    url = call.text("uri|1" if takes_method else "uri|0")
    method = next(iter(call.methods("method|0")), "") if takes_method else method_in_name(name) or "GET"
    is_known = is_in_application(call.evaluator) or call.path.startswith(("Illuminate.", "Pest.", "Orchestra."))
    if url and not is_blank(url) and (is_known or _absolute(url) == url):
        call.emit(RequestRow(_absolute(url), method, confidence=Confidence.EXACT if is_known else Confidence.LIKELY))
    return call.result()


class _TestRequest(Rule, frozen=True):
    def accepts(self, call: Call) -> bool:
        return call.lazy.operands[0].term[0] == TermOp.MEMBER and _is_called_on_test(call)

    def apply(self, call: Call) -> Value:
        return _send(call)


FRAMEWORK = Framework(
    name="Laravel's URLs",
    rules=[
        NamedUrl(
            f"{{route,to_route,{{{_URLS},{_REDIRECTOR}}}.{{route,signedRoute,temporarySignedRoute}}}}",
            name="name|route|0",
        ),
        NamedUrl(
            "*.{redirectToRoute,redirectRoute,assertRedirectToRoute,assertRedirectToSignedRoute,visitRoute}",
            when=lambda call: is_in_application(call.evaluator),
        ),
        Custom(f"{{url,secure_url,redirect,{_URLS}.{{to,secure}},{_REDIRECTOR}.{{to,intended,guest,secure}}}}", _url),
        Custom(FORM_FUNCTION, _form),
        _TestRequest(f"**.{_SENDERS}()"),
        Custom(f"{{Pest.Laravel.{_SENDERS},Laravel.Dusk.Browser().visit}}", _send),
        Request(facade(f"Http.{_VERBS}"), url="url|0"),
    ],
)
