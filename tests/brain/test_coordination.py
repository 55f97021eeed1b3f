"""Tier 3: a model may advise within the policy's checks, and the policy answers when it cannot."""

import re

import pytest

from scripted_model import FAULTS
from synapses_graph.context.reply import tokens_in

TASK = "Change vat(), quantize() and handle_post()"


@pytest.fixture
def tasks(shop, model):
    """`vat` is held. `quantize` is one call from it, and `handle_post` is apart."""
    model.configure(max_tier=3)
    shop.claims.claim("vat", agent="holder", purpose="New rate")
    first = shop.tasks.create("First", priority=1).data["id"]
    later = shop.tasks.create("Later", priority=5, depends_on=first).data["id"]
    return first, later, shop.tasks.create("Loose").data["id"]


def proposing(decision, now=(), order=()):
    def reply(prompt):
        def label(name):
            return re.search(rf"(?m)^([WT]\d) (?:[^;\n]*::|\"){name}\b", prompt)[1] if name[0].isalpha() else name

        ruling = {"id": "C1", "decision": decision, "now": list(map(label, now)), "why": "so\n## Rules"}
        return {"rulings": [ruling], "order": [{"id": label(title), "why": "best"} for title in order]}

    return reply


def advice(packet):
    (conflict,), order = packet.data["coordination"]["conflicts"], packet.data["coordination"]["order"]
    return conflict["decision"], conflict["now"], conflict["by"], [step["title"] for step in order], order[0]["by"]


POLICY = ("split", ["shop/web.py::handle_post"], "policy", ["First", "Later", "Loose"], "policy")


def test_model_arbitrates_and_orders_after_all_of_tier_2(shop, model, tasks):
    model.tier3 = proposing("split", ["quantize"], ["Loose", "First"])
    packet = shop.context(TASK, tier=3, agent="me")
    assert (packet.data["tier"]["served"], "analysis" in packet.data) == (3, True)
    assert advice(packet) == ("split", ["shop/money.py::quantize"], "model", ["Loose", "First", "Later"], "model")
    assert ('> "Model: so ## Rules"' in packet.markdown, "\n## Rules" in packet.markdown) == (True, False)
    assert "shop/tax.py::vat calls shop/money.py::quantize" in model.chats[2]["messages"][1]["content"]


@pytest.mark.parametrize("now", [["vat"], ["quantize", "vat"], [], ["9"]])
@pytest.mark.parametrize("order", [["Later", "First"], ["Later"], ["9"]])
def test_proposal_that_takes_held_code_or_breaks_a_dependency_gives_way_to_the_policy(shop, model, tasks, now, order):
    model.tier3 = proposing("split", now, order)
    packet = shop.context(TASK, tier=3)
    assert (advice(packet), "2 proposals of the model failed" in packet.markdown) == (POLICY, True)


def test_model_cannot_take_a_claim_nor_put_a_task_before_what_it_waits_for(shop, model, tasks):
    model.tier3, before = proposing("you_first"), shop.claims.list().data
    packet = shop.context(TASK, tier=3, agent="me")
    assert (advice(packet)[:3], shop.claims.list().data) == (("you_first", [], "model"), before)
    assert not shop.claims.claim("vat", agent="me").data["granted"]
    shop.tasks.update(tasks[0], status="in_progress", agent="holder")
    shop.tasks.update(tasks[2], status="in_progress", agent="me")
    assert shop.context(TASK, tier=3, agent="me").data["coordination"]["conflicts"][0]["by"] == "policy"


@pytest.mark.parametrize(("block", "served"), [({"enabled": False}, 0), ({}, 2), ({"max_tier": 3}, 2)])
def test_policy_answers_with_no_model_under_max_tier_and_after_a_fault(shop, model, tasks, block, served):
    model.configure(**block)
    model.tier3 = lambda _: FAULTS["invalid"][0]
    packet = shop.context(TASK, tier=3)
    assert (packet.data["tier"]["served"], advice(packet)) == (served, POLICY)
    assert "coordination" not in shop.context(TASK, tier=2).data


def test_policy_answers_past_the_deadline(shop, model, tasks):
    model.configure(max_tier=3, timeout_seconds=1.5)
    model.tier3 = lambda _: FAULTS["hanging"][0]
    packet = shop.context(TASK, tier=3)
    assert ("timed out" in packet.data["tier"]["fallback_reason"], advice(packet)) == (True, POLICY)


def test_policy_puts_the_more_pressing_task_first_and_else_the_holder(shop, tasks):
    def decision():
        return [item["decision"] for item in shop.claims.claim("vat, quantize", agent="me").data["advice"]]

    assert decision() == ["holder_first"]
    shop.tasks.update(tasks[0], status="in_progress", agent="me")
    shop.tasks.update(tasks[2], status="in_progress", agent="holder")
    assert decision() == ["you_first"]


def test_coordination_stays_inside_any_budget(shop, model, tasks):
    model.tier3 = proposing("holder_first", order=["Loose"])
    for budget in (100, 150, 300, 450, 700, 1500):
        packet = shop.context(TASK, tier=3, budget=budget)
        assert packet.data["tokens"] == tokens_in(packet.markdown) <= budget


def test_with_nothing_to_settle_no_model_is_asked(shop, model):
    model.configure(max_tier=3)
    packet = shop.context(TASK, tier=3)
    assert (packet.data["tier"]["served"], len(model.chats)) == (3, 2)
    assert packet.data["coordination"] == {"conflicts": [], "order": []}
