"""Real processes and real clients, at the same moment."""

import json
import subprocess
import sys
import time
from collections import Counter
from itertools import combinations

import anyio
import pytest

from mcp_session import client_of, data_of, text_of
from workspace import PATIENCE

pytestmark = pytest.mark.slow

# These are the functions that each target covers, worked out without the product's code.
PARTS = {
    "shop": {"total", "init", "vat", "charge"},
    "shop/cart.py": {"total", "init"},
    "Cart": {"total", "init"},
    "Cart.total": {"total"},
    "Cart.__init__": {"init"},
    "shop/t*.py": {"vat"},
    "vat": {"vat"},
    "shop/payments.py": {"charge"},
}
RACE = """
import json, multiprocessing, random, sys
import synapses, synapses.state.database, synapses.team.tasks

def race(number):
    project, agent, chance, won = synapses.Project("."), f"agent{number}", random.Random(number), []
    for turn in range(rounds):
        if number == 0:
            project.tasks.create(str(turn))
        targets = chance.sample(names, chance.randint(1, 2)) if turn else ["vat"]
        together.wait()
        is_granted = project.claims.claim(targets, agent=agent).data["granted"]
        task = project.tasks.next(agent=agent).data["task"]
        together.wait()
        won.append([targets, is_granted, task and task["title"]])
        if task:
            project.tasks.update(task["id"], status="done", agent=agent)
        if is_granted:
            project.claims.release(agent=agent)
    return won

names, rounds, context = json.loads(sys.argv[1]), int(sys.argv[2]), multiprocessing.get_context("fork")
together = context.Barrier(16, timeout=120)
with context.Pool(16) as pool:
    print(json.dumps(pool.map(race, range(16), chunksize=1)))
"""


def test_sixteen_processes_never_share_code_or_a_task(team):
    rounds = 50  # Without the write lock, a few rounds are enough to give two agents the same code.
    team.index()
    command = [sys.executable, "-c", RACE, json.dumps(list(PARTS)), str(rounds)]
    done = subprocess.run(command, cwd=team.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    turns = list(zip(*json.loads(done.stdout), strict=True))
    assert (len(turns), Counter(granted for _, granted, _ in turns[0])) == (rounds, {True: 1, False: 15})
    for turn, results in enumerate(turns):
        parts = [(set().union(*map(PARTS.get, targets)), granted) for targets, granted, _ in results]
        held = [own for own, granted in parts if granted]
        assert [pair for pair in combinations(held, 2) if pair[0] & pair[1]] == []
        assert all(own & set().union(*held) for own, _ in parts), "a claim on free code was refused"
        assert [task for *_, task in results if task] == [str(turn)]


def test_holder_that_is_killed_inside_a_write_loses_its_claim_its_task_and_the_lock(team):
    team.tasks.create("one")
    script = """
import synapses
project = synapses.Project(".")
project.tasks.next(agent="doomed", ttl=2), project.claims.claim("vat", agent="doomed", ttl=2)
with project.services.store().writing():
    print(flush=True), input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=team.root, **pipes) as holder:
        assert holder.stdout.readline() == b"\n"
        holder.kill()
    deadline = time.monotonic() + PATIENCE
    while not (reply := team.claims.claim("shop/tax.py", agent="successor").data)["granted"]:
        assert (time.monotonic() < deadline, reply["conflicts"][0]["agent"]) == (True, "doomed")
        time.sleep(0.1)
    while not team.tasks.next(agent="successor").data["task"]:
        assert time.monotonic() < deadline


def test_two_clients_in_two_worktrees_see_each_others_conflict_and_coupling(team, let_pass):
    other = team.worktree("other")

    async def scenario():
        async with client_of(team) as one, client_of(other) as two:
            first = await data_of(one, "tasks", action="claim", targets="vat", purpose="New rate", ttl=1000, priority=0)
            refused = await data_of(two, "tasks", action="claim", targets=["shop/tax.py"])
            second = await data_of(two, "tasks", action="claim", targets=["Cart.total"], ttl=1000)
            assert (first["granted"], refused["granted"], second["granted"]) == (True, False, True)
            assert first["agent"] != second["agent"]
            assert [(c["agent"], c["worktree"]) for c in refused["conflicts"]] == [(first["agent"], str(team.root))]
            assert [(c["purpose"], c["edge"]["kind"]) for c in second["coupled"]] == [("New rate", "calls")]
            for client, others in ((one, second), (two, first)):
                packet = await data_of(client, "get_context", task="vat", intent="modify")
                assert [claim["agent"] for claim in packet["claims"]] == [others["agent"]]
            assert "Cart.total calls shop/tax.py::vat" in await text_of(one, "tasks", {"action": "overview"})

            elsewhere = await data_of(one, "tasks", action="claim", targets="vat", root=str(other.root), ttl=0)
            assert not elsewhere["granted"]

            let_pass(team, 600)
            await data_of(one, "search", query="coupon")
            let_pass(team, 600)
            third = await data_of(one, "tasks", action="claim", targets="Cart", agent="third", root=str(other.root))
            assert [claim["worktree"] for claim in third["claims"]] == [str(other.root)]
            assert [claim["agent"] for claim in third["coupled"]] == [first["agent"]]

    anyio.run(scenario)
