"""Synapses never stores or prints a secret's value, and only the owner can read what it stores."""

import hashlib
import json
import os
import sqlite3
import stat
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from synapses import SynapsesError
from synapses.setup.clients.catalog import CLIENTS
from synapses.setup.clients.connection import connect_client, disconnect_client
from synapses.setup.clients.masking import masked_settings
from synapses_brain.runtime import cache

APP = """
#- app/settings.py
DATABASES = {"default": {"USER": "app", "PASSWORD": "HUSHpython"}}
def connect(password="HUSHdefault"):
    return DATABASES
#- application.yml
spring:
  datasource:
    password: HUSHyaml
#- appsettings.json
{"ConnectionStrings": {"Main": "Server=db;User Id=sa;Password=HUSHjson"}}
#- .env.example
QUEUE_ADDRESS=
SMTP_PASSWORD=HUSHtemplate
#- .env.example.local
QUEUE_ADDRESS=HUSHlocal
#- .env
QUEUE_ADDRESS=HUSHenv
"""


def stored_bytes(folder):
    with closing(sqlite3.connect(folder / "index.db")) as db:
        texts = b"".join(zlib.decompress(text) for (text,) in db.execute("SELECT text FROM texts"))
    return texts + b"".join(file.read_bytes() for file in folder.iterdir())


def open_to_others(folder):
    return [path.name for path in (folder, *folder.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077]


def test_no_reply_page_or_index_holds_a_secret(project):
    project.load(APP).commit().write("app/settings.py", 'def connect(user, password="HUSHedited"): ...\n')
    replies = [project.context(task) for task in ("datasource password", "ConnectionStrings", "connect")]
    replies += [project.impact(), project.context(intent="review"), project.search("assword", mode="exact")]
    said = "".join(reply.markdown + json.dumps(reply.data) for reply in replies) + project.exported()
    said += project.run("view", "datasource password", "--output", "-").stdout
    assert "3\t    password: <redacted>\n" in said
    assert "hush" not in said.lower()
    assert b"hush" not in stored_bytes(project.root / ".synapses").lower()


def test_an_adr_is_masked_in_replies_and_keeps_its_secret_when_it_is_edited(project):
    record = "# 1. Pool\n\n## Status\n\nAccepted\n\n## Context\n\n{0}\n\n## Decision\n\nIn `connect`: {0}\n"
    project.load(APP).write("docs/adr/0001-pool.md", record.format("postgres://app:HUSH4pw9x@db/app"))
    replies = [project.context("Change connect"), project.adrs.upsert(id="1", context="Too slow.")]
    assert all("app:<redacted>@db" in reply.markdown and "HUSH" not in json.dumps(reply.data) for reply in replies)
    assert "app:HUSH4pw9x@db" in (project.root / "docs/adr/0001-pool.md").read_text()


def test_an_episode_that_was_saved_on_unmasked_text_is_fresh_and_exports_no_secret(project):
    project.load(APP).memory.save("Rotate it", files="application.yml")
    exported = project.export_state().data
    (anchor,) = exported["episodes"][0]["anchors"]
    whole = (project.root / "application.yml").read_text().strip()
    anchor |= {"digest": hashlib.sha256(whole.encode()).hexdigest()[:16], "file_terms": ["hushyaml", "spring"]}
    project.import_state(json.dumps(exported), overwrite=True)
    assert [episode["stale"] for episode in project.memory.list().data["episodes"]] == [False]
    assert project.export_state().data["episodes"][0]["anchors"][0]["file_terms"] == ["spring"]


def test_a_template_of_the_environment_is_indexed(project):
    found = project.load(APP).search("QUEUE_ADDRESS", mode="exact").data["results"]
    assert [result["path"] for result in found] == [".env.example"]


def test_an_index_of_another_version_leaves_nothing_behind(project):
    folder = project.root / ".synapses"
    project.load(APP).index()
    with closing(sqlite3.connect(folder / "index.db", isolation_level=None)) as old:
        old.execute("PRAGMA secure_delete = OFF")
        old.execute("UPDATE meta SET value = 'older' WHERE key = 'fingerprint'")
        old.execute("CREATE TABLE freed AS SELECT ? AS text", ("HUSH" * 500_000,))
        old.execute("DROP TABLE freed")
        assert b"HUSH" in stored_bytes(folder)
        assert project.index().data["parsed"] == 4  # While the other version still has it open.
        assert b"HUSH" not in stored_bytes(folder)
    assert b"HUSH" not in stored_bytes(folder)
    assert project.index().data["parsed"] == 0


def test_the_index_and_the_caches_are_closed_to_others_also_if_they_were_open(project):
    caches = Path(os.environ["XDG_CACHE_HOME"]) / "synapses"
    project.load(APP).commit().index()
    cache.write_cached_text("question", "answer")
    assert open_to_others(project.root / ".synapses") + open_to_others(caches) == []
    for folder in (project.root / ".synapses", caches):
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
    assert (project.index().data["parsed"], cache.read_cached_text("question")) == (0, "answer")
    assert open_to_others(project.root / ".synapses") + open_to_others(caches) == []


@pytest.mark.parametrize(
    ("client", "path", "text"),
    [
        ("claude", ".mcp.json", '{"mcpServers": {"a": {"env": {"ANY": "HUSHenv"}, "url": "https://a.test/HUSHurl"}}}'),
        ("claude", ".mcp.json", '{"mcpServers": {"synapses": {"command": "x", "env": {"K": "HUSHenv"}, "args": []}}}'),
        ("codex", ".codex/config.toml", "mcp_servers = { a = { args = ['HUSHarg'], env = { K = 'HUSHenv' } } }\n"),
    ],
)
def test_connect_shows_and_keeps_no_key_and_gives_back_every_byte(project, home, client, path, text):
    project.commit().write(path, text)
    replies = [
        connect_client(project.root, CLIENTS[client], dry_run=True),
        connect_client(project.root, CLIENTS[client]),
    ]
    (receipts,) = project.root.glob(".git/**/connections.json")
    assert "HUSH" not in receipts.read_text()
    assert "HUSHenv" in (project.root / path).read_text()
    replies.append(disconnect_client(project.root, CLIENTS[client]))
    assert "<redacted>" in replies[0].markdown
    assert "HUSH" not in "".join(reply.markdown + json.dumps(reply.data) for reply in replies)
    assert (project.root / path).read_text() == text


def test_connect_does_not_replace_a_command_that_holds_a_secret(project, home):
    text = '{"mcpServers": {"synapses": {"command": "wrap", "args": ["--api-key", "HUSHarg"]}}}'
    project.write(".mcp.json", text)
    with pytest.raises(SynapsesError, match="move the secret"):
        connect_client(project.root, CLIENTS["claude"])
    assert (project.root / ".mcp.json").read_text() == text


@pytest.mark.parametrize("written", ["--key=tulip77", "-ktulip77", "$tulip77", "${KEY:-tulip77}", r"a\/tulip77"])
def test_another_servers_argument_is_hidden_however_it_is_written(written):
    settings = '{"mcpServers": {"other": {"args": ["--verbose", "${env:KEY}", "%s"]}}}'
    assert masked_settings(".mcp.json", settings % written) == settings % "<redacted>"
