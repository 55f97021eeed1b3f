"""State that the first release stored opens whole, from each place where that kept it.

`released/` holds its database at revision 0003, and its export, both made by that release for the shop.
"""

import json
import re
import socket
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import NullPool, create_engine

from shop_fixture import SHOP
from stored_work import add_submodule, check_out_submodules
from synapses.state import database
from workspace import Workspace

RELEASED = Path(__file__).with_name("released")


def released(name, root):
    text = (RELEASED / name).read_text(encoding="utf-8")
    return text.replace("{root}", str(root)).replace("{host}", socket.gethostname())


def dump(root, key):
    """Return the released SQL dump, with claims that do not expire and its rows under a project's key."""
    text = released("state.sql", root).replace("VALUES('',", f"VALUES('{key}',")
    return re.sub(r"(?m)^(INSERT INTO \"claims\".*,')\d{4}", r"\g<1>2999", text)


def store_in_file(folder, root, key=""):
    folder.mkdir(exist_ok=True)
    with closing(sqlite3.connect(folder / "state.db")) as connection:
        connection.executescript(dump(root, key))


def store_on_server(url, root, key):
    options = {"options": "-c search_path=synapses"}
    engine = create_engine(url.replace("postgresql", "postgresql+psycopg"), poolclass=NullPool, connect_args=options)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE SCHEMA synapses")
        database.run_migrations(connection, "0003")
        for line in dump(root, key).splitlines():
            if line.startswith("INSERT") and "alembic_version" not in line:
                connection.exec_driver_sql(line.replace("'','review'", f"'{socket.gethostname()}:{root}','review'"))


def assert_whole(project, former_root=None):
    exported, expected = project.export_state().data, json.loads(released("export.json", former_root or project.root))
    assert [phase.pop("phase") for phase in exported.pop("phases")] == [expected.pop("phases")[0]["phase"]]
    assert exported == expected
    claims = {claim["target"]: claim["agent"] for claim in project.claims.list().data["claims"]}
    assert claims == {"shop/tax.py::vat": "ann", "shop/cart.py": "bob"}
    assert [task["status"] for task in project.tasks.overview().data["tasks"]] == ["in_progress", "blocked", "done"]
    assert [episode["stale"] for episode in project.memory.list().data["episodes"]] == [False] * 3
    assert (project.phase().data["phase"], project.drift.history(agent="ann").data["checks"]) == ("review", 2)
    assert not project.claims.claim("Cart.total", agent="cy").data["granted"]


@pytest.fixture
def top(tmp_path):
    return Workspace(tmp_path / "top").load("#- main.py\n").commit()


def first_commit(project):
    return project.git("rev-list", "--max-parents=0", "HEAD").strip()


def test_in_git(shop):
    store_in_file(shop.commit().root / ".git/synapses", shop.root)
    assert_whole(shop)
    assert shop.export_state().markdown == released("export.json", shop.root)


def test_outside_git_and_then_through_git_init_and_clean(shop):
    store_in_file(shop.root / ".synapses", shop.root)
    shop.write(".synapses/.gitignore", "*\n")
    assert_whole(shop)
    shop.commit().git("clean", "-ffdx")
    assert_whole(shop)


def test_left_behind_by_git_init_above(top):
    shop = Workspace(top.root / "svc").load(SHOP)
    store_in_file(shop.root / ".synapses", shop.root)
    assert_whole(shop)


def test_in_the_git_directory_of_another_worktrees_submodule(top, shop):
    vend = add_submodule(top, shop.commit(), "vend")
    other = check_out_submodules(top.worktree("other"))
    store_in_file(top.root / ".git/worktrees/other/modules/vend/synapses", other.root / "vend")
    assert (len(top.memory.list().data["episodes"]), vend.phase().data["phase"]) == (3, None)
    assert_whole(Workspace(other.root / "vend"))


def test_under_a_folder_that_has_been_renamed_and_was_imported_again(top):
    old = Workspace(top.root / "svc").load(SHOP).root
    top.commit().git("mv", "svc", "api")
    store_in_file(top.commit().root / ".git/synapses", old, "svc")
    assert_whole(api := Workspace(top.root / "api"), old)
    with closing(sqlite3.connect(top.root / ".git/synapses/state.db")) as connection, connection:
        columns = "id, content, kind, outcome, tags, anchors, agent, saved_at"
        connection.execute(f"INSERT INTO episodes SELECT 'api', {columns} FROM episodes")
    assert_whole(api, old)
    api.memory.delete(api.memory.list().data["episodes"][0]["id"])
    assert len(api.memory.list().data["episodes"]) == 2


def test_export(shop):
    assert shop.import_state(text := released("export.json", shop.root)).data["added"] == 11
    assert shop.export_state().markdown == text


@pytest.mark.slow
def test_on_a_server_under_a_folder_that_has_been_renamed(top, postgres):
    old = Workspace(top.root / "svc").load(SHOP).root
    store_on_server(postgres, old, f"{first_commit(top)}/svc")
    top.commit().git("mv", "svc", "api")
    assert_whole(Workspace(top.commit().root / "api"), old)


@pytest.mark.slow
def test_on_a_server_under_a_submodules_own_key(top, shop, postgres):
    vend = add_submodule(top, shop.commit(), "vend")
    store_on_server(postgres, vend.root, first_commit(shop))
    assert_whole(vend)
    assert not top.claims.claim("vend/shop/cart.py", agent="cy").data["granted"]


@pytest.mark.slow
def test_on_a_server_under_a_given_key(shop, postgres):
    shop.configure(state={"project": "team/shop"})
    store_on_server(postgres, shop.root, "team/shop")
    assert_whole(shop)


@pytest.mark.slow
def test_in_a_submodule_whose_superproject_names_a_server(top, shop, postgres_server):
    vend = add_submodule(top, shop.commit(), "vend")
    top.configure(state={"url": postgres_server.new_database()})
    store_in_file(top.root / ".git/modules/vend/synapses", vend.root)
    assert_whole(vend)


@pytest.mark.parametrize("place", [".synapses", ".git/synapses"])
def test_reading_makes_it_private(shop, place, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    folder = (shop.commit() if place.startswith(".git") else shop).root / place
    store_in_file(folder, shop.root)
    for name in ("state.db", "state.db.0002.backup", "state.db.files.lock", "state.db.moved", "connections.json"):
        (folder / name).touch(), (folder / name).chmod(0o644)
    folder.chmod(0o755)
    shop.export_state()
    paths = [
        folder,
        *folder.glob("state.db*"),
        folder / "connections.json",
        *tmp_path.glob("data/synapses/projects/**/*"),
    ]
    assert folder / "state.db.0003.backup" in paths
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700 if p.is_dir() else 0o600 for p in paths]
