"""The requests of Rails' tests: by URL in request, integration and system tests, and by action in controller tests."""

import re

from synapses_graph.frameworks.ruby._controllers import action_alias
from synapses_graph.frameworks.ruby._urls import is_bare, record_route, written_name
from synapses_graph.languages.ruby.conventions import SUBJECT
from synapses_graph.model import Confidence
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom, starts_with_url
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import RequestRow
from synapses_graph.wiring.strings import url_of_route
from synapses_graph.wiring.values import Value

_TEST_HOST = re.compile(r"^https?://(?:(?:www\.)?example\.(?:com|org)|test\.host)(?=/)")
_is_session = re.compile(r"(?:driver|session|browser|page)$").search


def _is_in_test(call: Call) -> bool:
    file = call.frame.file
    return file.language.is_test(file.path) and (
        is_bare(call) or bool(_is_session(call.lazy.operands[0].label().rpartition(".")[0]))
    )


def _request(call: Call) -> Value:
    name, target = written_name(call), call.argument("0")
    method = (
        "GET" if name == "visit" else call.known_text("method").upper() or "GET" if name == "process" else name.upper()
    )
    frame = call.evaluator.frame_of(call.evaluator.file)
    if starts_with_url(call):
        call.emit(RequestRow(_TEST_HOST.sub("", call.text("0")), method))
    elif name == "visit" and isinstance(target, str) and target[:1].isalpha():
        call.emit(RequestRow(f"/{target}", method))
    elif isinstance(target, str) and target.isidentifier() and (subject := frame.terms.members.get(0, {}).get(SUBJECT)):
        call.emit(RequestRow(url_of_route(action_alias(frame.terms.rows[subject][1], target)), method))
    elif call.positional and not isinstance(target, str) and (route := record_route(call, call.positional[0])):
        call.emit(RequestRow(url_of_route(route), method, confidence=Confidence.LIKELY))
    return call.result()


FRAMEWORK = Framework(
    name="Rails' tests",
    rules=[Custom("**.{get,post,put,patch,delete,head,visit,process}", _request, when=_is_in_test)],
)
