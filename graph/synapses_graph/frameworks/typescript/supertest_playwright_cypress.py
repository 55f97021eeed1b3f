"""The clients that tests use: supertest, Playwright and Cypress."""

from synapses_graph.frameworks.typescript._requests import VERBS, Link, Send, has_record_first
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.concepts import Custom
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import HTTP_METHODS
from synapses_graph.wiring.values import Value

_AGENT = "supertest()"
_CYPRESS = "{cy,*.cy}"


def _agent(call: Call) -> Value:
    """An agent is made from the application itself, or from the URL at which it listens."""
    target = call.argument("0")
    return call.result(_AGENT, base_url=target if isinstance(target, str) else None)


FRAMEWORK = Framework(
    name="supertest, Playwright and Cypress",
    aliases={"supertest.{SuperTest,SuperAgentTest,Agent}()": _AGENT, "supertest/lib/agent()": _AGENT},
    rules=[
        Custom("{supertest,supertest.agent,chai.request,chai.request.{agent,execute}}", _agent, is_pure=True),
        Send(f"{_AGENT}.{VERBS}"),
        Send(f"{_AGENT}.del", method="DELETE"),
        Link("*.{goto,waitForURL}"),
        Link(f"{_CYPRESS}.visit", url="0.url|0"),
        Send(f"{_CYPRESS}.request", url="0.url", options="0", method="GET", when=has_record_first),
        Send(f"{_CYPRESS}.request", url="1", methods="0", when=lambda call: call.text("0").upper() in HTTP_METHODS),
        Send(f"{_CYPRESS}.request", method="GET"),
    ],
)
