"""The hook that Claude Code runs before an edit, started by the command that `connect` wrote."""

import json
import subprocess

import pytest

from mcp_session import text_of, with_client


@pytest.fixture
def before_edit(shop, home):
    assert shop.commit().run("connect", "claude", "--edit-hook").returncode == 0
    (group,) = json.loads((shop.root / ".claude/settings.local.json").read_text())["hooks"]["PreToolUse"]

    def run(path, raw=None, **edit):
        event = raw or json.dumps({"cwd": str(shop.root), "tool_input": {"file_path": str(path), **edit}})
        done = subprocess.run(group["hooks"][0]["command"], shell=True, input=event, capture_output=True, text=True)
        assert (done.returncode, "permissionDecision" in done.stdout) == (0, False)
        return json.loads(done.stdout or "{}")

    return run


def test_only_an_edit_of_claimed_code_is_warned_of(shop, before_edit, monkeypatch):
    shop.claims.claim(["Cart.total", "docs/"], agent="ann", purpose="Round down")
    cart = shop.worktree("other").root / "shop/cart.py"
    inside = {"old_string": "net + vat(net)", "new_string": "net"}
    warning = before_edit(cart, **inside)["hookSpecificOutput"]["additionalContext"]
    assert "shop/cart.py::Cart.total, held by ann" in warning
    assert before_edit(cart, old_string="return 0", new_string="return 1") == {}
    assert "held by ann" in before_edit(cart, content="")["systemMessage"]
    assert "docs/, held by ann" in before_edit("docs/new/page.md", content="x")["systemMessage"]
    monkeypatch.setenv("SYNAPSES_AGENT", "Ann")
    assert before_edit(cart, edits=[inside]) == {}


def test_claim_made_through_the_same_clients_server_is_its_own(shop, before_edit):
    async def scenario(client):
        await text_of(client, "tasks", {"action": "claim", "targets": "shop/tax.py"})
        assert before_edit("shop/tax.py", content="") == {}

    with_client(shop, scenario)
    assert "held by agent-" in before_edit("shop/tax.py", content="")["systemMessage"]


def test_error_never_blocks_the_edit(shop, before_edit):
    assert "did not check" in before_edit("", raw="not JSON")["systemMessage"]
    shop.write("synapses.json", "{")
    assert "not valid JSON" in before_edit("shop/tax.py", content="")["systemMessage"]
    assert shop.run("connect", "cursor", "--edit-hook").returncode == 2
