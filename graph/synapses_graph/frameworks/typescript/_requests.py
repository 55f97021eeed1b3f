"""The rules that JavaScript's HTTP clients and routers share."""

import re

from synapses_graph.languages.terms import TermOp
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call, method_in_name
from synapses_graph.wiring.concepts import Request
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import HOLE, HOLE_START, hole
from synapses_graph.wiring.values import ListValue, Object, Record, Value, as_text

VERBS = "{get,post,put,patch,delete,head,options}"
_PLACEHOLDER = re.compile(r"\{([\w-]+)\}|(?<=/):([a-zA-Z_]\w*)")  # The client fills these in from other arguments.
_NAMES_ORIGIN = re.compile(r"(?i:base|origin|host|root|domain|env|protocol)|[A-Z]_URL|^$")
_ABSOLUTE_URL = re.compile(rf"(?:[a-z]+:|{HOLE.pattern}:?)?//", re.IGNORECASE)


class Send(Request, frozen=True, kw_only=True):
    """The call sends a request, whose method may be a field of the argument `options`."""

    options: str = ""
    method_fields: tuple[str, ...] = ("method",)
    has_hidden_base: bool = False  # A base URL may be set where the call cannot see it, as in an interceptor.

    def apply(self, call: Call) -> Value:
        if call.rows is not None and (url := self._url(call)) is not None:
            base = call.argument(self.base_url)
            if base is None and self.has_hidden_base and url != "/" and not as_text(url).startswith(HOLE_START):
                base = hole()
            for method in self._methods(call, url):
                call.emit(request_row(joined_url(base, url), method, self._confidence))
        return self._result(call)

    def _url(self, call: Call) -> Value:
        """In a list, such as an SWR key, the URL comes first."""
        url = call.argument(self.url)
        return call.evaluator.members.at(url, "0", call.context) if isinstance(url, ListValue) else url

    def _methods(self, call: Call, url: Value) -> list[str]:
        if call.argument(self.methods) is not None:
            return list(call.methods(self.methods)) or [""]
        inherited = url.options.get("method") if isinstance(url, Object) else None
        default = inherited if isinstance(inherited, str) else self.method or method_in_name(call.name)
        return [method_of(call.argument(self.options), default, self.method_fields)]


class Link(Request, frozen=True, kw_only=True):
    """The call or element leads the browser to a URL, which is a string or a record with a `pathname`."""

    method: str = "GET"

    def apply(self, call: Call) -> Value:
        if call.rows is not None:
            emit_link(call, call.argument(self.url), self.method, self._confidence)
        return self._result(call)


def emit_link(call: Call, target: Value, method: str, confidence: Confidence, base: str = "") -> None:
    """A relative link depends on the page that it is on, which a component does not know."""
    url = target.get("pathname") if isinstance(target, Record) else target
    text = "" if url is None else as_text(url)
    if (first := HOLE.match(text)) and not _NAMES_ORIGIN.search(first[1]):
        confidence = Confidence.POSSIBLE  # It is more likely the path of a page above, as in `${match.url}/edit`.
    if text.startswith(("/", HOLE_START)) or _ABSOLUTE_URL.match(text):
        call.emit(RequestRow(base + text if text.startswith("/") else text, method, True, confidence))


def request_row(url: str, method: str, confidence: Confidence = Confidence.EXACT) -> RequestRow:
    is_relative = not url.startswith(("/", HOLE_START)) and not _ABSOLUTE_URL.match(url)
    url = _PLACEHOLDER.sub(lambda found: hole(found[1] or found[2]), url)
    return RequestRow(url, method, confidence=max(confidence, Confidence.LIKELY) if is_relative else confidence)


def joined_url(base: Value, url: Value) -> str:
    text = as_text(url)
    if not base or _ABSOLUTE_URL.match(text):
        return text
    return f"{as_text(base).removesuffix('/')}/{text.removeprefix('/')}"


def method_of(options: Value, default: str, fields: tuple[str, ...] = ("method",)) -> str:
    """Return the method in a request's options. It is empty if options that could not be read may hold one."""
    if not isinstance(options, Record):
        return default if options is None or isinstance(options, str) else ""
    for field in fields:
        if (method := options.get(field)) is not None:
            return method_in_name(method if isinstance(method, str) else getattr(method, "path", ""))
    spreads = (field.operands[0].value() for field in options.fields if field.term[0] == TermOp.SPREAD)
    return default if all(method_of(spread, default, fields) for spread in spreads) else ""


def has_record_first(call: Call) -> bool:
    return isinstance(call.argument("0"), Record)
