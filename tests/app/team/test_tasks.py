"""Tasks: their order, their dependencies, and the claims that come with them."""

import json

import pytest

from synapses import SynapsesError


def create(project, title, **fields):
    return project.tasks.create(title, **fields).data["id"]


def take(project, agent):
    return (project.tasks.next(agent=agent).data["task"] or {}).get("title")


def test_next_goes_by_effective_priority_and_waits_for_dependencies(team):
    create(team, "middling", priority=5)
    base = create(team, "base", priority=1)
    create(team, "urgent", priority=9, depends_on=base)
    create(team, "last", priority=-1)
    assert [take(team, agent) for agent in "abcd"] == ["base", "middling", "last", None]
    team.tasks.update(base, status="done", agent="A")
    assert take(team, "d") == "urgent"


def test_next_avoids_held_code_then_coupled_code_and_claims_its_own(team):
    team.claims.claim("vat", agent="holder")
    create(team, "held", priority=9, targets="shop/tax.py, shop/web.py")
    coupled = create(team, "coupled", targets="Cart.total")
    create(team, "apart", targets="shop/payments.py")
    assert take(team, "a") == "apart"
    second, third = (team.tasks.next(agent=agent).data for agent in "bc")
    assert (second["id"], [item["agent"] for item in second["coupled"]]) == (coupled, ["holder"])
    assert (third["task"]["title"], [item["agent"] for item in third["conflicts"]]) == ("held", ["holder"])
    overview = team.tasks.overview().data
    assert [claim["agent"] for claim in overview["claims"]] == ["holder", "a", "b"]
    assert [(pair["agents"], pair["edge"]["kind"]) for pair in overview["coupled"]] == [(["holder", "b"], "calls")]
    assert {task["title"]: task["agent"] for task in overview["tasks"]} == {"apart": "a", "coupled": "b", "held": "c"}
    team.claims.claim("preview", agent="b")
    team.tasks.update(coupled, status="done", agent="b")
    assert [claim["target"] for claim in team.claims.list(agent="b").data["claims"]] == ["shop/checkout.py::preview"]


def test_task_stays_with_a_live_holder_and_leaves_a_silent_one(team, let_pass):
    id = create(team, "one", targets="vat")
    take(team, "first")
    for status in ("done", "open", "in_progress"):
        with pytest.raises(SynapsesError, match="is held by first"):
            team.tasks.update(id, status=status, agent="second")
    assert team.tasks.update(id, priority=3).data["task"]["agent"] == "first"
    let_pass(team, 1801)
    assert team.tasks.update(id, status="in_progress", agent="second").data["task"]["agent"] == "second"
    team.claims.release(agent="second")
    assert take(team, "third") == "one"


def test_claims_follow_the_targets_and_stay_if_the_new_ones_are_held(shop):
    def own():
        return [(claim["target"], claim["ttl"]) for claim in shop.claims.list(agent="a").data["claims"]]

    id = create(shop, "one", targets="shop/tax.py")
    shop.tasks.next(agent="a", ttl=7200), shop.claims.claim("shop/web.py", agent="b")
    with pytest.raises(SynapsesError, match="who alone can change"):
        shop.tasks.update(id, targets="none", agent="b")
    blocked = shop.tasks.update(id, targets="shop/web.py", agent="a").data
    assert (blocked["task"]["unclaimed"], own()) == (["shop/web.py"], [("shop/tax.py", 7200)])
    shop.claims.release(agent="b")
    assert shop.tasks.update(id, status="in_progress", agent="a").data["task"]["unclaimed"] == []
    assert own() == [("shop/web.py", 7200)]
    assert (len(shop.claims.release(id, agent="a").data["released"]), own()) == (2, [])


def test_failed_call_takes_no_task_and_an_ended_one_is_not_begun_again(shop):
    id = create(shop, "one")
    with pytest.raises(SynapsesError, match="token budget"):
        shop.tasks.next(agent="a", budget=50)
    shop.tasks.update(id, status="done", agent="b")
    with pytest.raises(SynapsesError, match="is done already"):
        shop.tasks.update(id, status="in_progress", agent="a")


def test_cycle_is_refused_and_changes_nothing(team):
    first = create(team, "first")
    second = create(team, "second", depends_on=first)
    third = create(team, "third", depends_on=[second])
    for later in (first, third):
        with pytest.raises(SynapsesError, match=f"wait for each other: .*{later} -> "):
            team.tasks.update(first, depends_on=later, title="changed")
    with pytest.raises(SynapsesError, match=f"waits for {second}"):
        team.tasks.update(third, status="in_progress", title="changed", agent="a")
    assert [task["title"] for task in team.tasks.overview().data["tasks"]] == ["first", "second", "third"]
    assert team.tasks.update(third, depends_on="none").data["task"]["status"] == "open"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"title": " "}, "needs a `title`"),
        ({"depends_on": "t-1"}, "no task has the id 't-1'"),
        ({"targets": "vta"}, "no symbol or file"),
        ({"priority": 10**30}, "`priority` must be"),
    ],
)
def test_bad_task_names_the_cause(shop, fields, cause):
    with pytest.raises(SynapsesError, match=cause):
        shop.tasks.create(**{"title": "x"} | fields)
    assert shop.tasks.overview().data["tasks"] == []


def test_commands(shop):
    def run(*arguments):
        return json.loads(shop.run("tasks", *arguments, "--json").stdout)

    id = run("create", "Round", "--priority", "-2", "--target", "vat", "--description", "Down.")["id"]
    assert run("next", "--agent", "a", "--ttl", "900")["task"]["targets"] == ["shop/tax.py::vat"]
    run("update", id, "--status", "done", "--agent", "a")
    (task,) = run("overview")["tasks"]
    assert (task["status"], task["priority"], task["description"], task["changed_by"]) == ("done", -2, "Down.", "a")
