"""Whatever a model server does, the packet comes: that of the tier below, with the reason."""

import json
import os
import time
from pathlib import Path

import pytest

from scripted_model import FAULTS, ScriptedModel, answering, hanging, picking
from synapses.config.settings import load_settings
from synapses_brain.runtime import backoff
from synapses_graph.context.reply import tokens_in

TASK = "the amount to charge for an order is wrong"
BOTH_STYLES = pytest.mark.parametrize("model", ["ollama", "openai"], indirect=True)


def reason_for_falling_back(shop, budget=4000):
    plain, packet = (shop.context(TASK, tier=tier, budget=budget) for tier in (0, 1))
    assert packet.data["tier"]["served"] == 0
    assert (packet.data["entities"], packet.data["relationships"]) == (
        plain.data["entities"],
        plain.data["relationships"],
    )
    assert packet.markdown.splitlines()[2:] == plain.markdown.splitlines()[2:]
    assert packet.markdown.splitlines()[1].startswith("Served as Tier 0, not 1: ")
    assert packet.data["tokens"] == tokens_in(packet.markdown) <= budget
    return packet.data["tier"]["fallback_reason"]


def own_settings(**block):
    Path(os.environ["SYNAPSES_CONFIG"]).write_text(json.dumps({"brain": block}))


@BOTH_STYLES
@pytest.mark.parametrize("fault", FAULTS)
def test_fault_gives_exactly_the_tier_0_packet_and_the_reason(shop, model, fault):
    reply, reason = FAULTS[fault]
    shop.context(TASK, tier=1, budget=101)  # So that no import takes the deadline's time.
    model.configure(model="other", timeout_seconds=1.5 if "timed out" in reason else 60)
    model.tier1 = lambda _: reply
    assert reason in reason_for_falling_back(shop)
    assert "/elsewhere" not in [path for path, *_ in model.requests]


def test_reason_never_takes_an_entitys_room_at_any_budget(shop, model):
    model.tier1 = lambda _: FAULTS["crash"][0]
    for budget in range(100, 700, 37):
        reason_for_falling_back(shop, budget)


def test_server_that_is_down_or_lacks_the_model(shop, model):
    model.routes["/api/show"] = 404, {"error": "model 'm' not found"}
    assert reason_for_falling_back(shop) == "Ollama has no model 'm': pull it, or change brain.model"
    model.stop()
    assert reason_for_falling_back(shop) == f"nothing answers at 127.0.0.1:{model.server_port}"


def test_unfinished_reply_with_status_200_is_a_fault(shop, model):
    model.tier1 = lambda _: answering(
        200, {"message": {"content": '{"picks": [{"id": "E2", "why": ""}]}'}, "done": False}
    )
    assert "cut off" in reason_for_falling_back(shop)


def test_timeout_closes_the_connection_and_later_calls_leave_the_server_alone_for_a_while(shop, model, monkeypatch):
    shop.context(TASK, budget=101)
    model.configure(model="slow", timeout_seconds=1.5)
    model.tier1 = lambda _: hanging
    shop.context(TASK)
    assert model.was_hung_up_on.wait(60)
    model.tier1, asked = picking("vat"), len(model.chats)
    assert "timed out after 1.5 s (brain.timeout_seconds); next try in" in shop.context(TASK).markdown
    assert len(model.chats) == asked
    now = time.time()
    monkeypatch.setattr(backoff.time, "time", lambda: now + 11)
    assert shop.context("vat").data["tier"]["served"] == 1


@pytest.mark.parametrize("fault", ["busy", "invalid"])
def test_tier_1_is_served_when_tier_2_fails(shop, model, fault):
    model.tier1, model.tier2 = picking("Cart.total"), lambda _: FAULTS[fault][0]
    packet, reranked = shop.context(TASK, tier=2), shop.context(TASK, tier=1)
    assert (packet.data["tier"]["served"], reranked.data["tier"]["served"]) == (1, 1)
    assert (packet.data["entities"], "analysis" in packet.data) == (reranked.data["entities"], False)
    assert FAULTS[fault][1] in packet.markdown.splitlines()[1]


def test_prompt_that_overflows_is_cut_down_and_sent_again(shop, model):
    model.tier1 = lambda prompt: (
        FAULTS["overflow"][0] if len(model.chats) == 1 else {"picks": [{"id": "E1", "why": ""}]}
    )
    assert shop.context(TASK).data["tier"]["served"] == 1
    first, second = (len(chat["messages"][1]["content"]) for chat in model.chats)
    assert second < 0.6 * first


@BOTH_STYLES
def test_local_traffic_passes_no_proxy(shop, model, monkeypatch):
    proxy = ScriptedModel()
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert (shop.context(TASK).data["tier"]["served"], proxy.requests) == (1, [])
    proxy.stop()


@pytest.fixture
def no_connections(monkeypatch):
    """Stop each call before it connects, and return the servers that it would have reached."""
    from synapses_brain.backends.http_client import ModelServerClient
    from synapses_brain.errors import BrainError

    reached = []

    def call(self, *_):
        reached.append(self.address)
        raise BrainError("stopped")

    monkeypatch.setattr(ModelServerClient, "request", call)
    return reached


@pytest.mark.parametrize("key", ["url", "reranker"])
@pytest.mark.parametrize("host", ["models.invalid", "localhost.invalid", "localhost:secret@models.invalid"])
def test_other_machine_counts_only_in_the_users_own_settings(shop, no_connections, key, host):
    block = {"enabled": True, "model": "m", key: f"http://{host}:8000"}
    shop.configure(brain=block)
    own_settings(**{key: "http://another.invalid"})
    reason = reason_for_falling_back(shop)
    assert ("is not this machine" in reason, "secret" in reason, no_connections) == (True, False, [])
    own_settings(**block)
    assert (reason_for_falling_back(shop), no_connections) == ("stopped", [f"{host.rpartition('@')[2]}:8000"])


def test_default_address_is_ollamas_on_this_machine(shop, no_connections):
    shop.configure(brain={"enabled": True, "model": "llama3"})
    assert (reason_for_falling_back(shop), no_connections) == ("stopped", ["localhost:11434"])


@pytest.mark.parametrize(("name", "shown"), [("big:120b-cloud", {}), ("plain", {"remote_host": "https://x.invalid"})])
def test_remote_model_behind_a_local_ollama_needs_the_users_own_setting(shop, model, name, shown):
    model.routes["/api/show"] = 200, shown
    model.configure(model=name, url=f"{model.url}/v1", allow_remote_model=True)
    assert ("runs off this machine" in reason_for_falling_back(shop), model.chats) == (True, [])
    own_settings(allow_remote_model=True, enabled=True, model=name, url=model.url)
    assert shop.context(TASK).data["tier"]["served"] == 1


@pytest.mark.parametrize("model", ["openai"], indirect=True)
def test_cloud_model_is_refused_whatever_the_server_seems_to_be(shop, model):
    model.configure(model="big:cloud")
    assert ("runs off this machine" in reason_for_falling_back(shop), model.requests) == (True, [])
    model.configure()
    model.routes["/api/version"] = 500, {}
    assert ("HTTP 500" in reason_for_falling_back(shop), model.chats) == (True, [])


@pytest.mark.parametrize(
    ("own", "asked"),
    [
        ({"url": "http://mine.invalid"}, {}),
        ({"reranker": "http://mine.invalid"}, {"url": "http://mine.invalid", "reranker": ""}),
        ({"allow_remote_model": True}, {"model": "big:cloud"}),
    ],
)
def test_repository_cannot_use_the_users_leave_to_send_code_away(shop, no_connections, own, asked):
    own_settings(**own)
    shop.configure(brain={"enabled": True, "model": "dear"} | asked)
    assert (reason_for_falling_back(shop), no_connections) == ("the brain is not enabled", [])
    own_settings(**own, enabled=True, model="cheap")
    assert load_settings(shop.root).brain.model == "cheap"


def test_users_timeout_and_context_are_ceilings(shop):
    own_settings(timeout_seconds=20, context_tokens=4096)
    shop.configure(brain={"timeout_seconds": 9000, "context_tokens": 2048})
    brain = load_settings(shop.root).brain
    assert (brain.timeout_seconds, brain.context_tokens) == (20, 2048)


def test_cached_reply_is_served_while_the_server_rests_and_does_not_end_the_rest(shop, model):
    shop.context("vat")
    model.tier1 = lambda _: FAULTS["crash"][0]
    shop.context(TASK)
    assert shop.context("vat").data["tier"]["served"] == 1
    assert ("next try in" in shop.run("context", TASK, "--json").stdout, len(model.chats)) == (True, 2)


def test_other_error_that_speaks_of_a_context_is_no_overflow(shop, model):
    model.tier1 = lambda _: answering(400, {"error": "context canceled"})
    assert ("context canceled" in reason_for_falling_back(shop), len(model.chats)) == (True, 1)


def test_key_goes_only_to_its_own_server_and_into_no_reply(shop, model):
    own_settings(url=model.url, api_key="s3cret")
    model.tier1 = lambda _: answering(400, {"error": "bad key s3cret"})
    assert "s3cret" not in reason_for_falling_back(shop)
    assert model.requests[-1][2]["Authorization"] == "Bearer s3cret"
    own_settings(url="http://another.invalid", api_key="s3cret")
    reason_for_falling_back(shop)
    assert "Authorization" not in model.requests[-1][2]
