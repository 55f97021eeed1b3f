"""What users store is never lost: not to a cleaning, a race, an upgrade or an older version."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import create_engine

from synapses import SynapsesError
from synapses.config.settings import StateSettings
from synapses.state import database
from synapses.state.records import Episode
from synapses.state.revisions import schema_revisions
from synapses.state.schema import SQL_METADATA
from synapses.state.store import StateStore
from workspace import Workspace, together

FIRST_EPISODE = "INSERT INTO episodes VALUES ('', 'e1', 'Kept.', 'lesson', '', '[]', '[]', '', '2026-01-01')"


@pytest.fixture
def repo(shop):
    return shop.commit()


def file_of(project):
    return project.root / ".git/synapses/state.db"


def fill(project):
    project.memory.save("Careful: é 字 '\"", symbols="vat", tags="a,b", agent="one")
    project.adrs.upsert("Waiting", status="draft", linked_files="shop")
    project.adrs.dismiss(project.adrs.upsert("Unwanted", status="draft").data["id"])
    project.phase("review")
    exported = project.export_state().data
    assert [len(exported[table]) for table in ("episodes", "adr_drafts", "phases")] == [1, 2, 1]
    return exported


def sql(file, *statements):
    with closing(sqlite3.connect(file)) as connection, connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def at_first_revision(project):
    file_of(project).parent.mkdir()
    engine = create_engine(f"sqlite:///{file_of(project)}")
    with engine.begin() as connection:
        database.run_migrations(connection, schema_revisions()[0])
    engine.dispose()
    sql(file_of(project), FIRST_EPISODE)


def test_queries_create_no_database(repo):
    repo.context("vat"), repo.memory.list(), repo.adrs.list(), repo.phase(), repo.export_state()
    assert not file_of(repo).parent.exists()


def test_rebuilding_deleting_the_index_and_cleaning_lose_nothing(repo):
    exported, adr = fill(repo), repo.adrs.upsert("Recorded").data["path"]
    repo.commit()
    for clean in (
        lambda: repo.index(rebuild=True),
        lambda: shutil.rmtree(repo.root / ".synapses"),
        lambda: repo.git("clean", "-xdf"),
        lambda: repo.write(".synapses/index.db", "junk" * 1000),
    ):
        clean()
        packet = repo.context("vat").data
        assert (len(packet["episodes"]), packet["phase"], repo.export_state().data) == (1, "review", exported)
        assert [item["path"] for item in repo.adrs.list().data["adrs"]] == [adr, None]


def test_worktrees_share_episodes_and_projects_side_by_side_do_not(repo, tmp_path):
    repo.git("worktree", "add", "--quiet", str(tmp_path / "other"))
    Workspace(tmp_path / "other/shop").memory.save("Shared.", symbols="vat")
    repo.git("worktree", "remove", "--force", str(tmp_path / "other"))
    assert [
        len(p.memory.list().data["episodes"]) for p in (Workspace(repo.root / "shop"), Workspace(repo.root / "tests"))
    ] == [1, 0]


def test_new_files_are_private_and_so_is_the_journal(repo):
    repo.adrs.upsert("Takes the lock")
    with StateStore(repo.root, StateSettings()).writing() as state:
        state.put(Episode("e", "Secret plans."))
        modes = {file.name: file.stat().st_mode & 0o777 for file in file_of(repo).parent.iterdir()}
    assert {"state.db", "state.db-journal"} <= modes.keys()
    assert (set(modes.values()), file_of(repo).parent.stat().st_mode & 0o777) == ({0o600}, 0o700)


def test_state_from_before_git_init_comes_along_and_one_from_a_clone_does_not(shop, tmp_path):
    exported = fill(shop)
    shop.index(rebuild=True)
    shop.commit().git("add", "--force", ".synapses/state.db")
    shop.commit().git("clone", "--quiet", ".", str(tmp_path / "clone"))
    assert Workspace(tmp_path / "clone").export_state().data["episodes"] == []
    shop.git("rm", "--quiet", "--cached", ".synapses/state.db")
    assert shop.export_state().data == exported
    shop.git("clean", "-xdf")
    assert shop.export_state().data == exported


@pytest.mark.slow
def test_eight_writers_lose_no_adr_episode_or_rule_while_they_race_to_upgrade(repo):
    at_first_revision(repo)
    repo.write("docs/adr/0001-shared.md", "# Shared\n")
    work = """
for turn in range(2):
    p.memory.save(f"Episode {n} {turn}", symbols="vat")
    p.adrs.upsert(f"Record {n} {turn}", supersedes=() if turn else "1")
p.adrs.upsert("Same title", decision=n)
p.rules.upsert(f"rule-{n}", to="package:pdb")
"""
    together(repo, 8, work)
    names = [f"{n} {turn}" for n in range(8) for turn in range(2)]
    assert {e["content"] for e in repo.memory.list().data["episodes"]} == {"Kept.", *(f"Episode {n}" for n in names)}
    adrs = repo.adrs.list().data["adrs"]
    assert sorted(adr["title"] for adr in adrs) == [*(f"Record {name}" for name in names), "Same title", "Shared"]
    assert [adr["number"] for adr in adrs] == list(range(1, 19))
    assert (repo.root / "docs/adr/0001-shared.md").read_text().lower().count("superseded by") == 8
    assert len(repo.rules.list().data["rules"]) == 8
    (backup,) = file_of(repo).parent.glob("*.backup")
    assert sql(backup, "SELECT version_num, id FROM alembic_version, episodes") == [(schema_revisions()[0], "e1")]


def test_upgrade_that_fails_leaves_the_old_database_whole(repo, monkeypatch):
    at_first_revision(repo)
    upgrade, before = database.run_migrations, sql(file_of(repo), "SELECT * FROM sqlite_master")

    def upgrade_until_the_disk_is_full(connection, revision):
        upgrade(connection, revision)
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(SynapsesError, match="No space left"):  # noqa: PT012
        patch.setattr(database, "run_migrations", upgrade_until_the_disk_is_full)
        repo.memory.list()
    assert sql(file_of(repo), "SELECT * FROM sqlite_master") == before
    assert [episode["content"] for episode in repo.memory.list().data["episodes"]] == ["Kept."]


def test_revisions_make_the_schema_that_the_code_uses(repo):
    repo.phase("review")
    engine = create_engine(f"sqlite:///{file_of(repo)}")
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQL_METADATA) == []
    engine.dispose()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: sql(file, "UPDATE alembic_version SET version_num = '9999'"), "from a newer version"),
        (lambda file: sql(file, "DROP TABLE alembic_version"), "is not a state database"),
        (lambda file: file.write_text("junk" * 1000), "file is not a database"),
    ],
)
def test_newer_or_damaged_database_is_refused_untouched_and_packets_still_come(repo, spoil, cause):
    fill(repo)
    spoil(file_of(repo))
    before = {file: file.read_bytes() for file in file_of(repo).parent.iterdir()}
    for call in (repo.memory.list, repo.export_state, lambda: repo.memory.save("x"), lambda: repo.phase("none")):
        with pytest.raises(SynapsesError, match=cause):
            call()
    assert repo.adrs.upsert("Files need no database", linked_files="shop").data["created"]
    packet = repo.context("vat")
    assert ("def vat" in packet.markdown, cause in packet.markdown, len(packet.data["adrs"])) == (True, True, 1)
    assert {file: file.read_bytes() for file in file_of(repo).parent.iterdir()} == before


def test_export_and_import_round_trip_and_keep_what_is_there(repo, tmp_path):
    exported = fill(repo)
    repo.git("clone", "--quiet", ".", str(tmp_path / "clone"))
    clone, text = Workspace(tmp_path / "clone"), repo.run("state", "export").stdout
    clone.phase("testing")
    assert json.loads(clone.run("state", "import", "-", "--json", input=text).stdout) == {
        "added": 3,
        "replaced": 0,
        "kept": 1,
        "unchanged": 0,
    }
    assert clone.import_state(text, overwrite=True).data == {"added": 0, "replaced": 1, "kept": 0, "unchanged": 3}
    assert (clone.export_state().data, clone.memory.list()) == (exported, repo.memory.list())
    assert clone.adrs.upsert("Unwanted", status="draft").data["saved"] is False


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": None}, "not the output of"),
        ({"version": 2}, "from a newer version"),
        ({"claims_of_tomorrow": []}, "from a newer version"),
        ({"phases": [{"worktree": "", "phase": "napping"}]}, "`phases` cannot be read"),
        ({"adr_drafts": [{"id": "a\n## b", "title": "x"}]}, "`adr_drafts` cannot be read"),
    ],
)
def test_bad_import_adds_nothing(project, change, cause):
    good = {"format": "synapses-state", "version": 1, "episodes": [{"id": "a", "content": "x"}]}
    with pytest.raises(SynapsesError, match=cause):
        project.import_state(json.dumps(good | change))
    assert project.export_state().data["episodes"] == []
    assert project.import_state(json.dumps(good)).data["added"] == 1
