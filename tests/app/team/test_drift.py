"""Drift: every verdict, by words, by the graph and by what the agent did."""

import json

import pytest

from mcp_session import data_of, text_of, with_client
from synapses.team.drift.reported_state import word_overlap

GOAL = "apply the coupon discount once"
OTHER = "support paying by invoice"


def verdicts(project, *states, goal=GOAL):
    return [project.drift.check(goal, progress, distance).data["verdict"] for progress, distance in states]


def edit(project, path):
    project.write(path, (project.root / path).read_text() + "EDITED = 1\n")


def test_displacement_is_from_the_frozen_baseline_and_honest_progress_is_no_drift(team):
    team.drift.check("build the JSON parser", "stuck", 10)
    done = team.drift.check("building JSON parsers", "advancing", 0).data
    assert (done["verdict"], done["displacement"]) == ("advancing", 0.5)
    steps = ["build JSON parser errors", "JSON parser errors colours", "parser errors colours themes"]
    readings = [team.drift.check(goal, "stuck", 9 - n).data for n, goal in enumerate(steps)]
    assert [(r["verdict"], r["overlap"], r["displacement"]) for r in readings] == [
        ("advancing", 0.75, 0.155),
        ("advancing", 0.4, 0.36),
        ("goal-drift", 0.1667, 0.5067),
    ]


def test_stalled_is_four_checks_with_no_new_low_above_zero(shop):
    found = verdicts(shop, *(("advancing", distance) for distance in (6, 5, 7, 6, 5, 5, 4, 0, 0, 0, 0, 0)))
    assert found == ["grounded", *["advancing"] * 4, "stalled", *["advancing"] * 6]


def test_circling_is_said_twice_running(shop):
    found = verdicts(shop, ("advancing", 9), ("circling", 8), ("stuck", 7), ("circling", 6), ("circling", 5))
    assert found == ["grounded", "advancing", "advancing", "advancing", "circling"]


def test_excursion_needs_the_baseline_as_its_parent_and_its_distance_counts_for_nothing(shop):
    shop.drift.check(GOAL, "advancing", 8)
    parents = ("", "make the site faster", "coupon discount")
    found = [shop.drift.check(OTHER, "advancing", 1, parent_goal=parent).data["verdict"] for parent in parents]
    assert found == ["goal-drift", "goal-drift", "excursion"]
    assert verdicts(shop, *(("advancing", distance) for distance in (7, 6, 5, 4))) == ["advancing"] * 4


def test_reworded_goal_that_leads_to_the_same_code_is_no_drift(shop):
    reworded = "change Cart.total"
    shop.drift.check(GOAL, "advancing", 8)
    reading = shop.drift.check(reworded, "advancing", 7).data
    assert (reading["verdict"], reading["overlap"], reading["same_code"]) == (
        "advancing",
        0,
        "shop/cart.py::Cart.total",
    )
    goals = (reworded, "extend test_two_items", OTHER)
    assert [shop.drift.similarity(goal).data["same_goal"] for goal in goals] == [True, True, False]


@pytest.mark.parametrize(
    "state",
    [("", "stuck", 1), ("?!", "stuck", 1), (GOAL, "fine", 1), *((GOAL, "stuck", d) for d in (11, -1, "nan", None))],
)
def test_malformed_reading_is_ungrammatical_and_sets_no_baseline(shop, state):
    assert [shop.drift.check(*state).data["verdict"], *verdicts(shop, ("stuck", 3))] == ["ungrammatical", "grounded"]


@pytest.mark.parametrize("goal", ["修复解析器", "do it", "исправить разбор"])
def test_any_goal_overlaps_itself(goal):
    assert (word_overlap(goal, goal), word_overlap(goal, GOAL)) == (1, 0)


@pytest.mark.parametrize("is_in_git", [True, False])
def test_edits_outside_the_neighbourhood_are_named_and_contradict_advancing(shop, is_in_git):
    if is_in_git:
        shop.commit()
    edit(shop, "shop/web.py")  # This edit is from before the baseline.
    shop.drift.check(GOAL, "advancing", 8)
    shop.claims.claim("shop/money.py", agent="another")
    for path in ("shop/cart.py", "shop/tax.py", "tests/test_cart.py", "shop/money.py"):
        edit(shop, path)
    near = shop.drift.check(GOAL, "advancing", 7).data
    assert (near["verdict"], near["outside"]) == ("advancing", [])
    assert near["edited"] == ["shop/cart.py", "shop/tax.py", "tests/test_cart.py"]
    edit(shop, "shop/payments.py")
    if is_in_git:
        shop.commit()
    far = shop.drift.check(GOAL, "advancing", 6)
    assert (far.data["verdict"], far.data["outside"]) == ("self-report", ["shop/payments.py"])
    assert "outside the task's neighbourhood: shop/payments.py" in far.markdown


@pytest.mark.parametrize(("path", "second"), [("shop/cart.py", "self-report"), ("shop/payments.py", "advancing")])
def test_undoing_work_twice_contradicts_advancing_but_undoing_a_stray_edit_does_not(shop, path, second):
    shop.commit().drift.check(GOAL, "advancing", 9)
    found = []
    for distance in (8, 6):
        edit(shop, path)
        shop.drift.check(GOAL, "stuck", distance)
        shop.git("checkout", path)
        found += verdicts(shop, ("advancing", distance - 1))
    assert found == ["advancing", second]


def test_merged_work_is_no_edit_and_a_new_file_named_after_the_goal_is_inside(shop):
    other = shop.commit().worktree("other")
    shop.drift.check(GOAL, "advancing", 9)
    edit(other, "shop/web.py"), other.commit(), shop.git("merge", "other")
    shop.write("shop/coupons.py", "X = 1\n")
    reading = shop.drift.check(GOAL, "advancing", 8).data
    assert (reading["verdict"], reading["edited"], reading["outside"]) == ("advancing", ["shop/coupons.py"], [])


def test_reset_starts_a_new_baseline_and_stays_in_a_history_that_is_each_agents_own(team):
    def run(*arguments):
        done = team.run("drift", *arguments, "--json")
        assert done.returncode == 0
        return json.loads(done.stdout)

    team.drift.check(GOAL, "advancing", 5)
    assert run("check", OTHER, "--progress", "stuck", "--distance", "5")["verdict"] == "goal-drift"
    assert team.drift.score(OTHER, "stuck", 5).data["displacement"] == 0.7
    assert team.drift.check(OTHER, "stuck", 5, agent="another").data["verdict"] == "grounded"
    run("reset")
    assert verdicts(team, ("stuck", 5), ("stuck", 4), goal=OTHER) == ["reground", "advancing"]
    history = run("history")
    assert [item["verdict"] for item in history["history"]] == [
        "advancing",
        "reground",
        "reset",
        "goal-drift",
        "grounded",
    ]
    assert (history["checks"], history["drifting"], history["resets"]) == (4, 1, 1)


def test_long_history_keeps_its_baseline_and_resets(shop, monkeypatch):
    monkeypatch.setattr("synapses.team.drift.history._MAX_DRIFT_READINGS_KEPT", 2)
    shop.drift.reset()
    verdicts(shop, *(("advancing", distance) for distance in range(9, 3, -1)))
    assert [item["number"] for item in shop.drift.history().data["history"]] == [7, 6, 2, 1]


@pytest.mark.slow
def test_tool_sees_the_calls_and_its_baseline_survives_a_restart(shop):
    async def check(client, distance, goal=GOAL, **more):
        return await data_of(client, "check_state", goal=goal, progress="advancing", distance=distance, **more)

    async def first(client):
        assert (await check(client, 9))["verdict"] == "grounded"
        found = []
        for distance in (8, 7, 6):
            await text_of(client, "search", {"query": "vat"})
            found.append(list((await check(client, distance))["signals"]))
        assert found == [["advancing"], ["advancing"], ["circling", "self-report"]]
        for name in ("vta", "tav"):
            await text_of(client, "get_impact", {"symbol": name}, is_error=True)
        assert (await check(client, 5))["signals"] == {
            "self-report": "you say advancing, but 2 calls failed, and nothing else was seen"
        }
        assert (await check(client, "far"))["verdict"] == (await check(client, 1, goal=7))["verdict"] == "ungrammatical"
        await check(client, 5, goal=OTHER, agent="named")

    async def second(client):
        assert (await check(client, 4))["ground"]["distance"] == 9
        assert (await check(client, 4, agent="named"))["verdict"] == "goal-drift"
        assert (await data_of(client, "check_state", action="get_history"))["checks"] == 8
        assert (await check(client, 4, action="laserscore"))["displacement"] == 0.15
        assert (await check(client, 4, action="similarity", parent_goal="coupon discount"))["similarity"] == 0.5
        assert (await data_of(client, "check_state", action="capabilities"))["does_not"]
        await check(client, 4, action="reset_task")
        assert [(await check(client, distance))["verdict"] for distance in (4, 0)] == ["reground", "advancing"]

    async def third(client):
        assert (await check(client, 4, action=""))["verdict"] == "grounded"  # That task was finished.

    for scenario in (first, second, third):
        with_client(shop, scenario)
