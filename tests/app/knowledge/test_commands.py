"""The commands take the tools' arguments as flags, and print what the API gives."""

import json

import pytest
from click.testing import CliRunner

from synapses.cli.app import app


@pytest.fixture
def run(shop):
    def run(*arguments, code=0, stdin=None):
        result = CliRunner().invoke(
            app, [*arguments, "--path", str(shop.root), "--json"], stdin, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return json.loads(result.stdout)

    return run


def test_rules(run):
    run("rules", "upsert", "--id", "a", "--from", "shop/web.py", "--to", "shop/tax.py", "--transitive")
    assert [(v["rule"], v["path"], v["line"]) for v in run("rules", "check", code=1)["violations"]] == [
        ("a", "shop/web.py", 1)
    ]
    assert run("rules", "check", "--update-baseline")["baselined"] == run("rules", "check")["baselined"] == 1
    run("rules", "check", "--no-baseline", code=1)
    assert "transitive" not in run("rules", "upsert", "a", "--direct")["rule"]
    run("rules", "delete", "a")
    assert run("rules", "list")["rules"] == []


def test_adrs(run):
    drafts = [run("rules", "upsert-adr", "--title", title, "--status", "draft")["id"] for title in ("One", "Two")]
    run("rules", "accept-adr", drafts[0], "--decision", "Yes.", "--linked-files", "shop/tax.py,shop/web.py")
    run("rules", "dismiss-adr", "--title", "Two")
    (adr,) = run("rules", "list-adrs")["adrs"]
    assert [adr[field] for field in ("id", "title", "status", "path", "linked_files")] == [
        *("0001-one", "One", "accepted", "docs/adr/0001-one.md"),
        ["shop/tax.py", "shop/web.py"],
    ]


def test_memory_phase_and_state(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNAPSES_AGENT", "me")
    name = run("memory", "save", "-", "--symbol", "vat", "--tag", "tax", stdin="Rounded twice.\n")["id"]
    assert [
        (e["id"], e["content"], e["stale"], e["agent"]) for e in run("memory", "search", "round", "tax")["episodes"]
    ] == [(name, "Rounded twice.", False, "me")]
    assert run("phase", "testing")["phase"] == run("phase")["phase"] == run("context", "vat")["phase"] == "testing"
    run("state", "export", str(tmp_path / "state.json"))
    run("memory", "delete", name)
    assert run("memory", "list")["episodes"] == []
    assert run("state", "import", str(tmp_path / "state.json"))["added"] == 1
