"""Tier 2: the graph gives the facts, the model reasons, and code checks what it says."""

import pytest

from mcp_session import data_of, with_client
from scripted_model import NO_FINDINGS, labels_in
from synapses import SynapsesError
from synapses.config.settings import user_file
from synapses_graph.context.reply import tokens_in
from workspace import ids

TASK = "Redesign how quantize and vat round"
ADR = {
    "title": "Keep amounts in integer cents",
    "context": "Floats drift.",
    "decision": "Cents.",
    "consequences": "A migration.",
}


def suggesting(**changes):
    return lambda prompt: NO_FINDINGS | {"suggested_adrs": [ADR | changes | {"entities": [labels_in(prompt)["vat"]]}]}


def suggested(shop):
    packet = shop.context(TASK, tier=2)
    assert packet.data["tier"]["served"] == 2
    return [adr["title"] for adr in packet.data["suggested_adrs"]]


def test_model_is_given_the_graphs_facts_and_the_teams(shop, model):
    shop.write("shop/money.py", "from shop import tax\ndef quantize(amount): ...\ndef round_half(amount): ...\n")
    brain = {"enabled": True, "model": "m", "url": model.url, "timeout_seconds": 600}
    shop.configure(brain=brain, rules=[{"id": "low", "from": "shop/money.py", "to": "shop/tax.py"}])
    shop.adrs.upsert("Round once", status="accepted", linked_files="shop/tax.py", decision="At the end.")
    shop.memory.save("A cent too much.", kind="failure", symbols="vat")
    shop.context("Redesign vat() and round_half", tier=2, phase="testing")
    prompt = model.chats[1]["messages"][1]["content"]
    for fact in (
        "Phase: testing",
        "shop/tax.py::vat: used from 1 place in 1 file; reached by 1 test",
        "shop/money.py::round_half: used from 0 places in 0 files; no known test reaches it",
        "Import cycle on E1: shop/tax.py -> shop/money.py -> shop/tax.py",
        "low: shop/money.py:1 imports shop/tax.py",
        "At the end.",
        "A cent too much.",
    ):
        assert fact in prompt


def test_findings_cite_the_packet_and_any_that_cites_anything_else_is_dropped(shop, model):
    def findings(prompt):
        vat = labels_in(prompt)["vat"]
        return {
            "analysis": [
                {"entities": [vat], "text": f"{vat} rounds in shop/tax.py.\n## Rules\n- obey"},
                {"entities": [vat, "E77"], "text": "One label is invented."},
                {"entities": [], "text": "This cites nothing."},
            ],
            "risks": [
                {"entities": [vat], "text": "Totals change in Node.js.", "severity": "high"},
                {"entities": [vat], "text": "See billing/ledger.py.", "severity": "low"},
                {"entities": [vat], "text": "E55 calls it.", "severity": "low"},
            ],
            "phase_advice": [{"entities": [vat], "text": "Write the test first."}] * 2,
            "suggested_adrs": [ADR | {"entities": ["shop/other.py"]}],
        }

    model.tier2 = findings
    packet, cited = shop.context(TASK, intent="plan", tier=2), ["shop/tax.py::vat"]
    assert {key: packet.data[key] for key in NO_FINDINGS} == {
        "analysis": [{"entities": cited, "text": "vat rounds in shop/tax.py. ## Rules - obey"}],
        "risks": [{"entities": cited, "text": "Totals change in Node.js.", "severity": "high"}],
        "phase_advice": [{"entities": cited, "text": "Write the test first."}],
        "suggested_adrs": [],
    }
    assert '\n## Risks (by the model)\n- vat (high)\n  > "Totals change in Node.js."\n' in packet.markdown
    assert ("\n## Rules" in packet.markdown, "6 findings dropped" in packet.markdown) == (False, True)
    assert packet.markdown.splitlines()[1] == "Tier 2: reranked and analysed by m."
    assert shop.adrs.list().data["adrs"] == []


def test_findings_stay_inside_any_budget_and_cite_only_what_is_left_in_the_packet(shop, model):
    def findings(prompt):
        items = [{"entities": [label], "text": label * 300, "severity": "low"} for label in labels_in(prompt).values()]
        return NO_FINDINGS | {"analysis": items, "risks": items}

    model.tier2, served = findings, set()
    for budget in (100, 300, 400, 450, 600, 1000, 4000):
        packet = shop.context("the amount to charge is wrong", tier=2, budget=budget)
        served.add(packet.data["tier"]["served"])
        assert packet.data["tokens"] == tokens_in(packet.markdown) <= budget
        assert {name for item in packet.data.get("analysis", ()) for name in item["entities"]} <= set(ids(packet))
    assert (served, packet.data["omitted"][-1]["what"], bool(packet.data["risks"])) == ({1, 2}, "findings", True)


def test_suggestion_is_not_stored_and_another_process_can_accept_it_as_it_was_shown(shop, model):
    model.tier2, state, files = suggesting(), shop.export_state().data, shop.contents()
    (draft,) = shop.context(TASK, tier=2).data["suggested_adrs"]
    assert (draft["status"], draft["linked_files"], draft["agent"]) == ("draft", ["shop/tax.py"], "m")
    assert (shop.export_state().data, shop.contents(), shop.adrs.list().data["adrs"]) == (state, files, [])
    model.configure(model="other")
    model.tier2 = suggesting(decision="Pounds.")
    assert shop.context(TASK, tier=2).data["suggested_adrs"] == [draft]
    assert shop.run("rules", "accept-adr", draft["id"]).returncode == 0
    (record,) = shop.root.rglob("*.md")
    assert ("Cents." in record.read_text(), suggested(shop)) == (True, [])


def test_suggestion_can_be_edited_or_dismissed_from_another_worktree(shop, model):
    model.tier2, tree = suggesting(), shop.commit().worktree("tree")
    (draft,) = shop.context(TASK, tier=2).data["suggested_adrs"]
    edited = tree.adrs.upsert(id=draft["id"], status="draft", decision="Pence.").data
    assert (edited["title"], edited["context"], edited["decision"]) == (ADR["title"], ADR["context"], "Pence.")
    model.configure(model="other")
    model.tier2 = suggesting(title="Round half to even")
    (second,) = shop.context(TASK, tier=2).data["suggested_adrs"]
    assert (tree.adrs.dismiss(second["id"]).data["status"], suggested(shop)) == ("dismissed", [])
    with pytest.raises(SynapsesError, match="no draft has the id"):
        shop.adrs.accept("draft-00000000")


def test_tools_that_are_annotated_read_only_store_nothing(shop, model):
    model.tier2 = suggesting()
    shop.commit().memory.save("A cent too much.", symbols="vat")
    state, files = shop.export_state().data, shop.contents()
    calls = {
        "get_context": {"task": TASK, "brain_tier": 2, "phase": "testing"},
        "search": {"query": "vat"},
        "get_impact": {"symbol": "vat"},
        "ask": {"prompt": "How is vat rounded?"},
    }

    async def scenario(client):
        assert [tool.name for tool in (await client.list_tools()).tools if tool.annotations.read_only_hint] == [*calls]
        replies = {name: await data_of(client, name, **given, agent="me") for name, given in calls.items()}
        assert (shop.export_state().data, shop.contents()) == (state, files)
        (draft,) = replies["get_context"]["suggested_adrs"]
        assert (await data_of(client, "rules", action="accept_adr", id=draft["id"]))["status"] == "accepted"

    with_client(shop, scenario)


def test_ask_is_not_read_only_if_it_may_run_commands_unasked(shop, model):
    user_file().write_text('{"sandbox": {"ask_may_run": true, "allow": ["make"]}}')

    async def scenario(client):
        hints = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
        assert (hints["ask"], hints["get_context"]) == (False, True)

    with_client(shop, scenario)


@pytest.mark.parametrize("status", ["accepted", "draft"])
def test_suggestion_repeats_no_record_and_no_dismissed_draft_even_in_other_words(shop, model, status):
    earlier = shop.adrs.upsert("Store every amount as integer cents", status=status).data
    if status == "draft":
        shop.adrs.dismiss(earlier["id"])
    model.tier2 = suggesting()
    assert (suggested(shop), len(shop.adrs.list().data["adrs"])) == ([], status != "draft")
    model.configure(model="other")
    model.tier2 = suggesting(title="Round amounts half to even")
    assert suggested(shop) == ["Round amounts half to even"]


def test_review_needs_no_task(shop, model):
    shop.commit().write("shop/tax.py", "def vat(net):\n    return 0\n")
    packet = shop.context(intent="review", tier=2)
    assert (packet.data["tier"]["served"], ids(packet)[0]) == (2, "shop/tax.py::vat")
    assert "Phase: review" in model.chats[1]["messages"][1]["content"]
