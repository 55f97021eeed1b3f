"""`synapses doctor` finds each fault, and names its fix."""

import errno
import json
import sys

import pytest

from synapses.health.doctor import run_health_checks
from synapses_graph.sources import watched_tree
from workspace import needs_program


@pytest.fixture(autouse=True)
def _own_home(users, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))


def finding(project, name):
    (found,) = [check for check in run_health_checks(project).data["checks"] if check["name"] == name]
    assert (found["fix"] is None) == (found["status"] == "ok")
    return f"{found['status']}: {found['detail']}"


def test_what_is_optional_is_off_and_no_fault(shop):
    needs_program("bwrap")
    done = shop.commit().run("doctor", "--json")
    statuses = {check["name"]: check["status"] for check in json.loads(done.stdout)["checks"]}
    working = dict.fromkeys(("settings", "index", "watcher", "tools", "sandbox", "tracing"), "ok")
    assert (done.returncode, statuses) == (0, working | dict.fromkeys(("hook", "agents", "model"), "off"))


def test_broken_settings_fail_once(shop):
    shop.write("synapses.json", "{")
    done = shop.run("doctor")
    assert (done.returncode, done.stdout.count("not valid JSON"), "Fix: " in done.stdout) == (1, 1, True)


def test_index_and_watcher(shop, monkeypatch):
    def exhausted(*_):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr(watched_tree, "open_events", exhausted)
    assert finding(shop, "watcher").startswith("warning")
    shop.configure(limits={"max_files": 1})
    assert finding(shop, "index").startswith("failed")


def test_hook_that_would_not_run(shop):
    shop.commit().run("hook", "install")
    assert finding(shop, "hook") == "ok: installed"
    hook, launcher = shop.root / ".git/hooks/pre-commit", shop.root / ".git/synapses/pre-commit"
    hook.chmod(0o644)
    assert "is not executable" in finding(shop, "hook")
    launcher.write_text(launcher.read_text().replace(sys.executable, "/gone/python"))
    assert finding(shop, "hook") == "failed: it runs /gone/python, which is gone"
    hook.unlink()
    assert "its line is gone" in finding(shop, "hook")


def test_agents_settings(shop, home):
    shop.write(".zed/settings.json", '// mine\n{"context_servers": {"synapses": {"command": "git"},}}')
    shop.write(".codex/config.toml", '[mcp_servers.synapses]\nurl = "http://127.0.0.1:1/mcp"\n')
    shop.write(".cursor/mcp.json", "")
    assert finding(shop, "agents") == "ok: codex, zed"
    shop.write(".mcp.json", '{"mcpServers": {"synapses": {"command": ".venv/bin/synapses"}}}')
    assert finding(shop, "agents").startswith("failed: .mcp.json starts '.venv/bin/synapses'")
    shop.write(".mcp.json", '{"mcpServers": {"synapses": {"command": "git", "args": ["mcp", "--path", "/"]}}}')
    assert finding(shop, "agents").startswith("failed: .mcp.json serves another folder, '/'")
    shop.write(".mcp.json", '{"mcpServers": ')
    assert finding(shop, "agents").startswith("failed: .mcp.json cannot be parsed")


def test_model_and_sandbox_fail_only_if_they_are_wanted(shop, users, programs):
    assert [finding(shop, name)[:3] for name in ("model", "sandbox")] == ["off", "off"]
    users({"enabled": True}, sandbox={"ask_may_run": True})
    assert finding(shop, "model").startswith("failed: nothing answers at 127.0.0.1")
    assert finding(shop, "sandbox").startswith("failed: no sandbox can be used here (bubblewrap: it is not installed")
