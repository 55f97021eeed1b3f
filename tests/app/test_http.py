"""`synapses serve`, through the SDK's own client."""

import os
import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from mcp_session import data_of, text_of
from workspace import COMMAND, PATIENCE, needs_program

pytestmark = pytest.mark.slow

HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}},
}


@contextmanager
def serving(project, *options):
    """Yield the URL and the token, which nothing that the server prints may hold."""
    command, pipes = [*COMMAND, "serve", "--port", "0", *options], dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=project.root, text=True, **pipes) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/mcp", server.stdout.readline())[0]
            place = re.search(r"is in (.*)\. Ctrl-C", server.stdout.readline())[1]
            token = os.environ[place[1:]] if place[0] == "$" else Path(place).read_text().strip()
            yield url, token
        finally:
            server.terminate()
        assert token not in "".join(server.communicate(timeout=PATIENCE))


def test_client_with_the_token_gets_the_tools_and_has_to_give_its_name(shop):
    async def scenario(url, token):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=PATIENCE)
        async with http, Client(streamable_http_client(url, http_client=http)) as client:
            assert await text_of(client, "get_context", {"task": "vat"}) == shop.context("vat").markdown
            claim = {"action": "claim", "targets": "vat"}
            for tool, call in (("tasks", claim), ("memory", {"action": "save", "content": "x"}), ("check_state", {})):
                assert "`agent` is required" in await text_of(client, tool, call, is_error=True)
            assert [(await data_of(client, "tasks", **claim, agent=name))["granted"] for name in "ab"] == [True, False]
            assert (await data_of(client, "tasks", action="overview"))["agents"] == ["a"]

    with serving(shop) as (url, token):
        anyio.run(scenario, url, token)
    assert Path(os.environ["SYNAPSES_CONFIG"]).with_name("serve.token").stat().st_mode & 0o777 == 0o600


def test_request_needs_the_token_a_known_host_and_no_foreign_origin(shop, monkeypatch):
    monkeypatch.setenv("SYNAPSES_TOKEN", "a-token-of-the-users-own")
    with serving(shop, "--allow-host", "Box.invalid", "--allow-origin", "app://editor") as (url, token):
        cases = [
            ({}, 200),
            ({"Authorization": ""}, 401),
            ({"Authorization": f"Bearer {token}x"}, 401),
            ({"Authorization": f"Basic {token}"}, 401),
            ({"Host": "evil.invalid"}, 421),
            ({"Host": "localhost.evil.invalid"}, 421),
            ({"Host": "box.invalid:1"}, 200),
            ({"Origin": "http://evil.invalid"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
            ({"Origin": "app://editor"}, 200),
        ]
        usual = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
        with httpx2.Client(trust_env=False, timeout=PATIENCE) as http:
            assert [(h, http.post(url, json=HELLO, headers=usual | h).status_code) for h, _ in cases] == cases
            assert http.get(f"{url}/../other?token={token}").status_code == 401


def test_oversized_body_is_refused_before_it_is_sent(shop):
    with serving(shop) as (url, token):
        address = httpx2.URL(url)
        with socket.create_connection((address.host, address.port), PATIENCE) as connection:
            head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
            connection.sendall(f"{head}Content-Type: application/json\r\nContent-Length: {10**10}\r\n\r\n".encode())
            assert connection.recv(100).startswith(b"HTTP/1.1 413")
        headers, chunks = {"Authorization": f"Bearer {token}"}, (b" " * 100_000 for _ in range(43))
        assert httpx2.post(url, content=chunks, headers=headers, trust_env=False, timeout=PATIENCE).status_code == 413


@pytest.mark.parametrize(("token", "cause"), [("", "at least 16"), ("x" * 16, "Address already in use")])
def test_server_that_cannot_start_says_why(shop, monkeypatch, token, cause):
    monkeypatch.setenv("SYNAPSES_TOKEN", token)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = shop.run("serve", "--port", str(taken.getsockname()[1]))
    assert (done.returncode, cause in done.stderr, done.stderr.count("\n")) == (2, True, 1)


def test_diagnostics_need_the_token_and_score_the_stack(shop, users, request):
    bwrap, programs = needs_program("bwrap"), request.getfixturevalue("programs")
    programs("bwrap", f'exec {bwrap} "$@"')
    with serving(shop) as (url, token):

        def get(query="", token=token):
            address = url.replace("/mcp", f"/diagnostics/local-agent-stack?{query}")
            return httpx2.get(address, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=PATIENCE)

        assert [reply.status_code for reply in (get(token="x"), get("context=-1"), get("requires_tools=maybe"))] == [
            401,
            400,
            400,
        ]
        bare = get("context=4096&requires_tools=true").json()
        assert (bare["status"], bare["execution_isolation"]["backend"]) == ("unavailable", "bubblewrap")
        assert ("synapses model setup" in bare["recommendations"][0], bare["hardware"]["cores"] > 0) == (True, True)
        programs("llama-server", "")
        users({"profiles": [{"id": "own", "size_gib": 0.1, "file": __file__, "recommended_ram_gib": 1}]})
        ready, short = get().json(), get("context=20000").json()
        assert (ready["status"], ready["score"], ready["recommendations"]) == ("ready", 100, [])
        assert (short["status"], short["score"] < 100, len(short["recommendations"])) == ("degraded", True, 1)
