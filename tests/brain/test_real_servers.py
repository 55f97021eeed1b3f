"""The protocol, on the real Ollama and llama-server. The model is too small for its answers to mean anything."""

import json
import time

import pytest

import model_servers
from mcp_session import data_of, text_of, with_client
from model_servers import MODEL
from synapses_brain.backends.chat import Prompt
from synapses_brain.deadline import Deadline
from synapses_brain.errors import BrainError, PromptTooLongError
from synapses_brain.runtime.provider import ModelProvider
from synapses_brain.settings import BrainSettings
from synapses_brain.tiers.reply_schema import object_schema, string_schema

pytestmark = pytest.mark.models

SERVICES = """
#- cache.py
def invalidate_cache(key):
    ENTRIES.pop(key, None)

ENTRIES = {}
#- notifications.py
def send_notification(user, text):
    send_email(user.address, text)

def send_email(address, text): ...
"""
CALLS = [
    {"task": "Fix the race condition in the cache invalidation logic", "intent": "debug", "brain_tier": 1},
    {"task": "Redesign the notification system to support multiple channels", "intent": "plan", "brain_tier": 2},
]


@pytest.fixture(scope="module")
def llama(ollama, tmp_path_factory):
    with model_servers.llama_server(tmp_path_factory.mktemp("llama"), ollama[1], "its-key", 2048) as url:
        yield url


def assert_served(packet, tier):
    assert packet["tier"] == {"requested": tier, "served": tier, "fallback_reason": None}
    cited = [name for finding in packet.get("analysis", ()) for name in finding["entities"]]
    assert (bool(cited), set(cited) <= {entity["id"] for entity in packet["entities"]}) == (tier >= 2, True)


def test_ollama_serves_both_tiers_over_mcp_with_the_usual_settings(project, ollama):
    block = {"enabled": True, "model": MODEL, "url": ollama[0], "default_tier": 1, "max_tier": 2, "timeout_seconds": 30}
    project.load(SERVICES).configure(brain=block)

    async def scenario(client):
        for call in CALLS:
            reply = await text_of(client, "get_context", call | {"mode": "intent", "format": "json"})
            assert_served(json.loads(reply), call["brain_tier"])

    with_client(project, scenario)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_ollama_serves_tier_3_over_mcp_and_the_claim_stays(project, ollama, database, request):
    if database == "postgres":
        request.getfixturevalue("postgres")
    block = {"enabled": True, "model": MODEL, "url": ollama[0], "max_tier": 3, "timeout_seconds": 120}
    project.load(SERVICES).commit().configure(brain=block)
    project.claims.claim("send_notification", agent="holder", purpose="Add retries")
    tasks = {project.tasks.create(title).data["id"] for title in ("Send by SMS", "Expire the cache")}

    async def scenario(client):
        packet = await data_of(client, "get_context", **CALLS[1] | {"brain_tier": 3})
        assert_served(packet, 3)
        assert [conflict["agent"] for conflict in packet["coordination"]["conflicts"]] == ["holder"]
        assert {(step["id"], step["by"]) for step in packet["coordination"]["order"]} == {(id, "model") for id in tasks}

    with_client(project, scenario)
    assert [claim["agent"] for claim in project.claims.list().data["claims"]] == ["holder"]


def test_ollama_names_a_missing_model(project, ollama):
    project.load(SERVICES).configure(brain={"enabled": True, "model": "absent", "url": ollama[0]})
    assert "has no model 'absent'" in project.context("cache").data["tier"]["fallback_reason"]


def test_neither_server_cuts_a_prompt_or_a_reply_unnoticed(ollama, llama):
    for url, context in ((ollama[0], 8192), (llama, 2048)):
        settings = BrainSettings(model=MODEL, url=url, context_tokens=100_000, api_key="its-key")
        chat = ModelProvider(settings, (), Deadline(600, time.monotonic())).chat_model()
        assert chat.context_tokens == context
        schema = object_schema(text=string_schema(100))
        with pytest.raises(PromptTooLongError):
            chat.complete(Prompt("Count.", "1 2 " * context, schema, 10))
        with pytest.raises(BrainError, match="cut off"):
            chat.complete(Prompt("Count.", "1 2", schema, 2))


def test_llama_server_serves_both_tiers_in_full_with_its_key(project, llama, monkeypatch):
    project.load(SERVICES).configure(brain={"enabled": True, "url": f"{llama}/v1", "timeout_seconds": 600})
    assert "set brain.api_key" in project.context("cache").data["tier"]["fallback_reason"]
    monkeypatch.setenv("SYNAPSES_BRAIN_API_KEY", "its-key")
    assert_served(project.context(CALLS[1]["task"], intent="plan", tier=2).data, 2)
