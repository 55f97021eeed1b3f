"""The server in a subprocess: through the SDK's own client, and over raw pipes where the point is the pipes."""

import json
import os
import select
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import pairwise

import anyio
import psutil
import pytest

from mcp_session import text_of, with_client
from scripted_model import ScriptedModel, hanging, picking
from synapses_graph.context.reply import tokens_in
from synapses_graph.index.build.workers import worker_count
from workspace import COMMAND, PATIENCE, Workspace, names_in_index

INITIALIZE = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}
INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 3, "method": "tools/list"}
SEARCH = {
    "jsonrpc": "2.0",
    "id": 2,
    "method": "tools/call",
    "params": {"name": "search", "arguments": {"query": "vat"}},
}


@pytest.mark.parametrize("has_brain", [False, True])
def test_tool_list_is_flat_described_and_small(shop, users, has_brain):
    users({"enabled": has_brain})

    async def scenario(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "get_context",
            "search",
            "get_impact",
            "rules",
            "memory",
            "tasks",
            "check_state",
            *["ask"] * has_brain,
        ]
        listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
        assert tokens_in(listing + client.instructions) < 2500, "shorten a `brief`, or unlist an argument"
        hints = {tool.name: (tool.annotations.read_only_hint, tool.annotations.destructive_hint) for tool in tools}
        assert [hints[name] for name in ("search", "rules", "check_state")] == [
            (True, None),
            (False, None),
            (False, False),
        ]
        assert not any(word in listing for word in ("anyOf", "oneOf", "allOf", "$ref"))
        for schema in (schema for tool in tools for schema in tool.input_schema["properties"].values()):
            assert schema["description"]
            assert schema["type"] in ("string", "integer", "boolean") or schema["items"] == {"type": "string"}

    with_client(shop, scenario)


def test_tools_answer_as_the_api_does_and_see_edits(shop):
    async def scenario(client):
        for tool, arguments, expected in [
            (
                "get_context",
                {"task": "coupon", "scope": "shop/cart.py,tests", "files": None},
                shop.context("coupon", scope=["shop/cart.py", "tests"]),
            ),
            ("get_context", {"mode": "context", "entity": "vat", "brain_tier": 2}, shop.show("vat", tier=2)),
            ("get_context", {"mode": "path", "from": "place_order", "to": "vat"}, shop.path("place_order", "vat")),
            ("get_context", {"mode": "map", "token_budget": 10**9}, shop.map()),
            ("search", {"query": "amount", "mode": "exact", "limit": 10**9}, shop.search("amount", mode="exact")),
            ("get_impact", {"symbol": "vat", "diff": "", "depth": 1}, shop.impact("vat", depth=1)),
            (
                "get_impact",
                {"files": ["shop/tax.py"], "token_budget": 200},
                shop.impact(files="shop/tax.py", budget=200),
            ),
        ]:
            assert await text_of(client, tool, arguments) == expected.markdown
            assert json.loads(await text_of(client, tool, arguments | {"format": "json"})) == expected.data
        shop.write("shop/cache.py", "def invalidate_cache(): ...\n")
        call = {
            "mode": "intent",
            "task": "Fix the race condition in the cache invalidation logic",
            "intent": "debug",
            "brain_tier": 1,
        }
        packet = json.loads(await text_of(client, "get_context", call | {"format": "json"}))
        assert packet["entities"][0]["name"] == "invalidate_cache"
        assert packet["tier"] == {"requested": 1, "served": 0, "fallback_reason": "the brain is not enabled"}
        assert "Served as Tier 0, not 1: the brain is not enabled." in await text_of(client, "get_context", call)

    with_client(shop, scenario)


def test_knowledge_is_stored_through_the_tools_and_comes_with_its_code(shop, tmp_path):
    shop.write("hooks/outbound.py", "def deliver_webhook(url, body): ...\n")
    shop.commit().git("worktree", "add", "--quiet", str(tmp_path / "other"))
    as_in_the_spec = {
        "action": "upsert_adr",
        "title": "Use connection pooling for webhook delivery",
        "status": "accepted",
        "context": "Webhook delivery latency is too high with per-request connections",
        "decision": "Implement HTTP connection pooling with a max pool size of 100",
        "consequences": "Reduced latency, increased memory usage, need connection health checks",
    }

    async def scenario(client):
        async def data(tool, **arguments):
            return json.loads(await text_of(client, tool, arguments | {"format": "json"}))

        assert "Created docs/adr/0001-use-connection-pooling" in await text_of(client, "rules", as_in_the_spec)
        assert (await data("rules", action="upsert_adr", id=1, decision="", linked_files=[]))["changed"] == []
        rule = {"action": "upsert", "id": "r", "from": "hooks/**", "to": ["nowhere/**"], "transitive": False}
        assert "Warning: rule 'r': 'nowhere/**' matches no file" in await text_of(client, "rules", rule)
        saved = await data("memory", action="save", content="Retries doubled it.", symbols="deliver_webhook")
        assert saved["episodes"][0]["agent"].startswith("agent-")
        await data("tasks", action="set_phase", phase="review", root=str(tmp_path / "other"))
        for task, count in (("webhook delivery is slow", 1), ("the coupon discount is wrong", 0)):
            packet = await data("get_context", task=task)
            assert [len(packet[kind]) for kind in ("adrs", "rules", "episodes")] + [packet["phase"]] == [count] * 3 + [
                None
            ]
        for tool, arguments, cause in [
            ("rules", {"action": "delete", "id": "r"}, "for the user to decide"),
            ("rules", {"action": "upsert", "id": "r", "severity": "warning"}, "could weaken rule 'r'"),
            ("rules", {"action": "upsert", "id": "s", "title": "T"}, "`title` does not go with the action `upsert`"),
            ("rules", {"action": "dismiss_adr"}, "needs a `title`, or the `id`"),
            ("memory", {"action": "delete"}, "the action `delete` needs `id`"),
            ("tasks", {}, "`action` is required"),
        ]:
            assert cause in await text_of(client, tool, arguments, is_error=True)
        checked = await data("rules", action="check")
        assert (checked["passed"], checked["problems"]) == (False, ["rule 'r': 'nowhere/**' matches no file"])

    with_client(shop, scenario)
    assert Workspace(tmp_path / "other").phase().data["phase"] == "review"


def test_slow_model_holds_up_no_other_call_and_cancelling_reaches_it(shop):
    model = ScriptedModel()
    model.tier1 = lambda _: hanging
    shop.configure(brain={"enabled": True, "model": "m", "url": model.url, "timeout_seconds": 600})

    async def scenario(client):
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "get_context", {"task": "coupon"})
            assert await anyio.to_thread.run_sync(model.is_waited_for.wait, PATIENCE)
            assert "Tier 0: the graph alone." in await text_of(client, "get_context", {"task": "vat", "brain_tier": 0})
            assert not model.was_hung_up_on.is_set()
            calls.cancel_scope.cancel()
        assert await anyio.to_thread.run_sync(model.was_hung_up_on.wait, PATIENCE)
        model.tier1 = picking("vat")
        assert "Tier 1: reranked by m." in await text_of(client, "get_context", {"task": "vat"})

    with_client(shop, scenario)
    model.stop()


def test_bad_calls_are_tool_errors_and_the_server_goes_on(shop):
    async def scenario(client):
        for tool, arguments, cause in [
            ("get_context", {}, "the task is empty"),
            ("get_context", {"task": 5}, "`task` must be a string"),
            ("get_context", {"task": "x", "token_budget": True}, "`token_budget` must be an integer"),
            ("get_context", {"task": "x", "files": [1]}, "`files` must be a list of strings"),
            ("get_context", {"task": "x", "budget": 500}, "unknown argument 'budget'; the nearest is `token_budget`"),
            ("get_context", {"task": "x", "intent": "fix"}, "unknown intent 'fix'"),
            ("get_context", {"mode": "path", "from": "vat"}, "needs both `from` and `to`"),
            ("get_context", {"mode": "context"}, "needs `entity`"),
            ("search", {}, "`query` is required"),
            ("search", {"query": "x", "limit": -1}, "at least 1"),
            ("get_impact", {}, "not in a git repository"),
            ("get_impact", {"symbol": "vat", "depth": -1}, "the depth must be"),
            ("grep", {}, "unknown tool 'grep'"),
        ]:
            assert cause in await text_of(client, tool, arguments, is_error=True)
        shop.write("synapses.json", "{oops")
        assert "not valid JSON" in await text_of(client, "search", {"query": "vat"}, is_error=True)
        shop.configure()
        assert "shop/tax.py::vat" in await text_of(client, "search", {"query": "vat"})

    with_client(shop, scenario)


def test_root_may_be_another_worktree_and_nothing_else(shop, tmp_path):
    shop.commit().git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    Workspace(tmp_path / "tree").write("extra.py", "def only_there(): ...\n")
    Workspace(tmp_path / "stranger").commit()

    async def scenario(client):
        assert "only_there" in await text_of(client, "search", {"query": "only_there", "root": str(tmp_path / "tree")})
        for other in (tmp_path / "stranger", shop.root / "shop"):
            assert "not a worktree" in await text_of(
                client, "search", {"query": "x", "root": str(other)}, is_error=True
            )

    with_client(shop, scenario)


def start(folder, **options):
    return subprocess.Popen([*COMMAND, "mcp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)


def exchange(server, *messages):
    server.stdin.write(b"".join(json.dumps(message).encode() + b"\n" for message in messages))
    server.stdin.flush()
    return json.loads(server.stdout.readline())


def test_root_means_the_same_folder_in_the_other_worktree(shop, tmp_path):
    shop.commit().git("worktree", "add", "--quiet", str(tmp_path / "tree"))
    Workspace(tmp_path / "tree").write("shop/extra.py", "def only_there(): ...\n")

    async def scenario(client):
        for root in (tmp_path / "tree", tmp_path / "tree/shop"):
            found = await text_of(client, "search", {"query": "only_there", "root": str(root), "format": "json"})
            assert json.loads(found)["results"][0]["path"] == "extra.py"

    with_client(Workspace(shop.root / "shop"), scenario)


def test_handshake_and_exit_do_not_wait_for_the_index(shop):
    with shop.another_writer(), start(shop.root) as server:
        assert exchange(server, INITIALIZE)["result"]["serverInfo"]["name"] == "synapses"
        assert exchange(server, INITIALIZED, SEARCH, LIST_TOOLS)["id"] == 3
        server.stdin.close()
        assert server.wait(PATIENCE) == 0


@pytest.mark.slow
def test_call_during_a_build_reports_progress_and_then_answers(shop):
    heard = []

    async def scenario(client):
        with ExitStack() as build:
            report = build.enter_context(shop.another_writer())

            async def listen(progress, total, message):
                heard.append((progress, total, message))
                report("parsing", 2000, 4000)
                if len(heard) > 2 and "2,000" in message:
                    build.close()

            result = await client.call_tool("search", {"query": "vat"}, progress_callback=listen)
        assert "shop/tax.py::vat" in result.content[0].text

    with_client(shop, scenario)
    assert (30, 100, "Indexing: parsed 2,000 of 4,000 files") in heard
    assert all(earlier[0] < later[0] for earlier, later in pairwise(heard))


@pytest.mark.slow
def test_call_that_would_outlast_the_client_says_how_far_the_build_is(shop):
    shop.configure(limits={"call_wait_seconds": 0.1})

    async def scenario(client):
        with shop.another_writer() as report:
            await anyio.sleep(0.3)
            report("linking", 1000, 4000)
            text = await text_of(client, "search", {"query": "vat"}, is_error=True)
            assert "not ready: linked 1,000 of 4,000 files, about 70%" in text
        while "vat" not in names_in_index(shop):  # With no further call.
            await anyio.sleep(0.05)
        assert "shop/tax.py::vat" in await text_of(client, "search", {"query": "vat"})

    with_client(shop, scenario)


def test_server_watches_and_sees_a_save_of_the_same_size_and_time(shop):
    file = shop.root / "shop/job.py"

    async def scenario(client):
        await client.list_tools()
        shop.write(file, "def unasked(): ...\n")
        while "unasked" not in names_in_index(shop):
            await anyio.sleep(0.05)
        for number in range(10, 30):
            shop.write(file, f"def step_{number}(): ...\n")
            os.utime(file, (1e9, 1e9))
            assert f"1\tdef step_{number}()" in await text_of(client, "get_context", {"entity": "shop/job.py"})

    with_client(shop, scenario)


@pytest.mark.skipif(worker_count() < 2, reason="one core gets no workers")
@pytest.mark.parametrize("end", [lambda server: server.stdin.close(), subprocess.Popen.kill], ids=["closed", "killed"])
@pytest.mark.slow
def test_server_leaves_no_worker_behind(project, end):
    for number in range(40):
        project.write(f"m{number}.py", "def step(a): return step(a + 1)\n" * 3000)
    with start(project.root) as server:
        exchange(server, INITIALIZE)
        exchange(server, INITIALIZED, LIST_TOOLS)
        deadline, children = time.monotonic() + PATIENCE, []
        while len(children) < 2 and time.monotonic() < deadline:
            children = psutil.Process(server.pid).children()
        end(server)
    while any(map(is_running, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert [is_running(child) for child in children[:2]] == [False, False]


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("is_home", [False, True])
@pytest.mark.slow
def test_stdout_holds_only_the_protocol(shop, is_home):
    shop.configure(unknown_key=1)
    environment = os.environ | ({"HOME": str(shop.root), "USERPROFILE": str(shop.root)} if is_home else {})
    with start(shop.root, env=environment, stderr=subprocess.DEVNULL) as server:
        exchange(server, INITIALIZE)
        result = exchange(server, INITIALIZED, SEARCH)["result"]
        assert ("is a home or root folder" if is_home else "shop/tax.py::vat") in result["content"][0]["text"]
        assert server.communicate(timeout=60)[0] == b""


@pytest.mark.parametrize("id_comes_last", [False, True])
def test_oversized_message_is_refused_without_being_held_and_the_server_goes_on(shop, id_comes_last):
    call = b'"jsonrpc":"2.0","method":"tools/call","params":{"name":"rules","arguments":{"id":"7","title":"'
    with start(shop.root) as server:
        exchange(server, INITIALIZE)
        exchange(server, INITIALIZED, SEARCH)
        before = psutil.Process(server.pid).memory_info().rss
        server.stdin.write(b"{" + (b"" if id_comes_last else b'"id":9,') + call)
        for _ in range(300):
            server.stdin.write(b"x" * 1_000_000)
        assert psutil.Process(server.pid).memory_info().rss - before < 100_000_000
        server.stdin.write(b'"}}' + (b',"id":9' if id_comes_last else b"") + b"}\n")
        refusal = exchange(server)
        assert (refusal["id"], "longer than 4,194,304" in refusal["error"]["message"]) == (9, True)
        assert exchange(server, LIST_TOOLS)["id"] == 3
        server.stdin.close()


def test_closed_input_ends_the_server(shop):
    done = shop.run("mcp", stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not give an orphan a new parent")
def test_server_ends_with_its_client_though_the_pipe_stays_open(shop):
    launch = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", launch, *COMMAND, "mcp"], cwd=shop.root, **pipes) as launcher:
        exchange(launcher, INITIALIZE)
        (server,) = psutil.Process(launcher.pid).children()
        launcher.kill()
        has_ended = select.select([launcher.stdout], [], [], 60)[0] and launcher.stdout.read() == b""
        if not has_ended:
            server.kill()
        assert has_ended
