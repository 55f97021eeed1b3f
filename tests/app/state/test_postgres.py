"""The state on a real PostgreSQL."""

import json
import os
import socket
from pathlib import Path
from urllib.parse import quote

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import NullPool, create_engine

from postgres_server import PASSWORD, PostgresServer, sql
from synapses import SynapsesError
from synapses.state import database
from synapses.state.revisions import schema_revisions
from synapses.state.schema import SQL_METADATA
from workspace import Workspace, together

pytestmark = pytest.mark.slow


def engine_of(url):
    options = {"options": "-c search_path=synapses"}
    return create_engine(url.replace("postgresql", "postgresql+psycopg"), poolclass=NullPool, connect_args=options)


def holders(project):
    return [claim["agent"] for claim in project.claims.list().data["claims"]]


def test_clones_share_a_project_and_other_repositories_on_the_server_do_not(shop, postgres, tmp_path):
    shop.commit().git("clone", "--quiet", ".", str(tmp_path / "clone"))
    clone, other = Workspace(tmp_path / "clone").commit(), Workspace(tmp_path / "other").load("#- a.py\n").commit()
    shop.context("vat"), shop.tasks.overview()
    assert sql(postgres, "SELECT to_regnamespace('synapses')") == [(None,)]
    shop.claims.claim(".", agent="a"), shop.memory.save("Round once.", symbols="vat"), shop.phase("review")
    packet = clone.context("vat").data
    assert (len(packet["claims"]), len(packet["episodes"]), packet["phase"]) == (1, 1, None)
    assert other.claims.claim(".", agent="b").data["granted"]
    assert (holders(clone), holders(Workspace(shop.root / "shop"))) == (["a"], ["a"])
    assert not (shop.root / ".git/synapses/state.db").exists()


def test_project_with_no_first_commit_needs_a_key(shop, postgres, tmp_path):
    with pytest.raises(SynapsesError, match=r"needs state\.project"):
        shop.claims.claim("vat", agent="a")
    other = Workspace(tmp_path / "other")
    for project in (shop, other):
        project.configure(state={"project": "shop's %s"})
    shop.claims.claim("vat", agent="a")
    assert holders(other) == ["a"]


def test_export_carries_the_state_from_sqlite_to_the_server(shop, postgres_server, monkeypatch):
    shop.commit().memory.save("é 字 '\" %s", symbols="vat")
    shop.tasks.create("Later", depends_on=shop.tasks.create("First", priority=3, targets="vat,*.md").data["id"])
    shop.drift.check("round the tax", "stuck", 2.5)
    exported = shop.export_state()
    monkeypatch.setenv("SYNAPSES_STATE_URL", postgres_server.new_database())
    assert (shop.import_state(exported.markdown).data["added"], shop.export_state()) == (4, exported)


def test_racing_processes_upgrade_once_after_a_backup_and_a_newer_schema_is_refused(shop, postgres):
    shop.configure(state={"project": "p"})
    with engine_of(postgres).begin() as connection:
        connection.exec_driver_sql("CREATE SCHEMA synapses")
        database.run_migrations(connection, schema_revisions()[0])
        connection.exec_driver_sql("INSERT INTO episodes VALUES ('p', 'e', 'Kept.', 'lesson', '', '[]', '[]', '', '')")
    together(shop, 4, "p.tasks.create(n)")
    assert [len(shop.export_state().data[table]) for table in ("episodes", "tasks")] == [1, 4]
    assert sql(postgres, f"SELECT content FROM synapses_{schema_revisions()[0]}_backup.episodes") == [("Kept.",)]
    with engine_of(postgres).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQL_METADATA) == []
    sql(postgres, "UPDATE synapses.alembic_version SET version_num = '9999'")
    with pytest.raises(SynapsesError, match="from a newer version"):
        shop.tasks.create("x")


def test_while_the_server_is_down_packets_come_and_writes_fail_clearly(shop, monkeypatch):
    with PostgresServer() as server:
        monkeypatch.setenv("SYNAPSES_STATE_URL", server.new_database())
        shop.commit().claims.claim("vat", agent="a")
        server.stop()
        try:
            cause = f"cannot use the state server 127.0.0.1:{server.port}: Connection refused"
            packet = shop.run("context", "vat", "--tier", "3", "--agent", "a").stdout
            assert ("def vat" in packet, f"Without claims, episodes and the stored phase: {cause}" in packet) == (
                True,
                True,
            )
            done = shop.run("claim", "vat", "--agent", "b")
            assert (done.returncode, done.stderr) == (2, f"synapses: {cause}\n")
            assert shop.status().data["state"] == cause
            assert f"claims were not checked: {cause}" in shop.run("hook", "run").stdout
        finally:
            server.start()
        assert holders(shop) == ["a"]


def test_server_that_never_answers_is_waited_for_once(shop, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("SYNAPSES_STATE_URL", f"postgres://127.0.0.1:{silent.getsockname()[1]}/x?connect_timeout=2")
        first, second = (shop.commit().context("vat").markdown for _ in range(2))
    assert ("timeout expired" in first, "did not answer a moment ago" in second) == (True, True)


@pytest.mark.parametrize(
    ("password", "cause"),
    [
        (quote(PASSWORD), ""),
        ("wr0ngs3cret", "password authentication failed"),
        ("s3c@s3cret", "percent-encode"),
        ("s3c/s3cret", "percent-encode"),
        ("s3cret%zz", "percent-encode"),
    ],
)
def test_password_reaches_no_reply_and_no_log(shop, postgres, monkeypatch, password, cause):
    monkeypatch.delenv("SYNAPSES_STATE_URL")
    shop.commit().configure(state={"url": postgres.replace("admin", f"guarded:{password}")})
    done = shop.run("claim", "vat", "--agent", "a")
    said = (
        done.stdout + done.stderr + shop.context("state url").markdown + shop.search("guarded", mode="exact").markdown
    )
    assert (done.returncode, cause in done.stderr) == (2 if cause else 0, True)
    assert ("s3c" in said, "pa55" in said) == (False, False)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://db.invalid/x",
        "postgresql://localhost,db.invalid/x",
        "postgresql://localhost/x?host=db.invalid",
        "postgresql://localhost/x?service=other",
    ],
)
def test_server_on_another_machine_counts_only_in_the_users_own_settings(shop, monkeypatch, url):
    def connect(conninfo, **_):
        raise SynapsesError("stopped before connecting")

    monkeypatch.setattr("psycopg.connect", connect)
    shop.commit().configure(state={"url": url})
    assert "counts only in your own settings" in shop.context("vat").markdown
    Path(os.environ["SYNAPSES_CONFIG"]).write_text(json.dumps({"state": {"url": url}}))
    assert "stopped before connecting" in shop.context("vat").markdown
