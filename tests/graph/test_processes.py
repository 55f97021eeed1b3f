"""Many processes on one index, and all that can happen to it."""

import ctypes
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from synapses import Project
from synapses_graph.errors import SynapsesError
from synapses_graph.index import database, folder
from synapses_graph.index.build import update, workers
from synapses_graph.index.index import Index
from synapses_graph.languages import is_indexable
from synapses_graph.resolve import linker
from synapses_graph.sources import working_tree
from synapses_graph.sources.snapshot import FileLimits
from synapses_graph.sources.working_tree import WorkingTree
from workspace import COMMAND, PATIENCE, Workspace

pytestmark = pytest.mark.slow

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and signals")

# Indexes in batches of one file, and dies without warning at the given step of a stage.
DYING_BUILD = """
import os, sys
from synapses import Project
from synapses_graph.index.build import update
update._MIN_BATCH_BYTES = update._MAX_BATCH_BYTES = update._FILES_PER_LINK_BATCH = 1
update._COMMIT_INTERVAL_SECONDS, update.worker_count = -1, lambda: 1
def die(stage, done, total):
    if stage == sys.argv[1] and sys.argv[2] == ("last" if done == total else str(done)):
        os._exit(9)
Project(".", progress=die).index(rebuild="rebuild" in sys.argv)
"""


def build_and_die(project, *arguments):
    assert subprocess.run([COMMAND[0], "-P", "-c", DYING_BUILD, *arguments], cwd=project.root).returncode == 9


def index_file(project):
    return project.root / ".synapses/index.db"


@pytest.mark.parametrize(("stage", "most_parsed", "most_linked"), [("parsing", 5, 8), ("linking", 0, 4)])
def test_killed_first_build_goes_on_where_it_was(shop, stage, most_parsed, most_linked):
    build_and_die(shop, stage, "4")
    report = shop.update()
    assert (len(report.parsed) <= most_parsed, len(report.linked) <= most_linked) == (True, True)
    assert shop.dump() == shop.rebuilt().dump()


def test_files_may_change_between_the_deaths_of_a_first_build(shop):
    build_and_die(shop, "linking", "7")
    shop.write("shop/tax.py", "def first(): ...\n" + (shop.root / "shop/tax.py").read_text())
    shop.write("zone.py", "def zone(): ...\n")
    build_and_die(shop, "parsing", "last")
    (shop.root / "shop/web.py").unlink()
    build_and_die(shop, "linking", "last")
    assert shop.dump() == shop.rebuilt().dump()
    assert shop.context("coupon discount") == shop.rebuilt().context("coupon discount")


@pytest.mark.parametrize("stage", ["parsing", "linking"])
def test_killed_rebuild_leaves_the_old_index(shop, stage):
    expected = shop.dump()
    build_and_die(shop, stage, "4", "rebuild")
    assert shop.update().parsed == []
    assert shop.dump() == expected


def test_query_with_nothing_to_update_does_not_wait_for_the_writer(shop):
    shop.index()
    (shop.root / "shop/tax.py").touch()
    with (
        shop.another_writer(),
        closing(database.open_db(index_file(shop))) as writer,
        database.write_transaction(writer),
    ):
        database.recreate_tables(writer)
        assert "shop/tax.py::vat" in shop.run("search", "vat").stdout


def test_writer_with_an_older_listing_does_not_undo_a_newer_write(shop, monkeypatch):
    monkeypatch.setattr(working_tree, "MAX_EDITOR_SAVE_NS", -(10**12))

    class Overtaken(WorkingTree):
        def scan(self):
            listing = super().scan()
            if not (shop.root / "new.py").exists():
                shop.write("new.py", "")
                shop.index()
            return listing

    index = Index(shop.root, Overtaken(shop.root, is_indexable, FileLimits()))
    assert "new.py" in index.read(lambda graph, _: graph.names())


@pytest.mark.parametrize(
    "writer", ["listed later", "listed earlier", "had other settings", "was in a sibling worktree"]
)
def test_one_write_serves_those_who_waited_for_it(shop, writer):
    shop.index()
    shop.write("new.py", "")
    tree, waits = WorkingTree(shop.root, is_indexable, FileLimits()), []
    earlier = tree.scan()

    def write_meanwhile(*_):
        waits.append(True)
        if len(waits) == 1:
            listing = earlier if writer == "listed earlier" else tree.scan()
            with closing(database.open_db(index_file(shop))) as connection:
                root = shop.root.parent / "sibling/project" if writer == "was in a sibling worktree" else shop.root
                settings = "other" if writer == "had other settings" else ""
                selection = Index(root, tree, selection=settings)._request.settings_key
                written = update.IndexUpdate(connection, tree, listing, print)
                written.apply(shop.root.name, selection, wrappers="", rebuild=False)
        elif len(waits) == 3:
            lock.close()

    with ExitStack() as lock:
        lock.enter_context(shop.another_writer())
        assert "new.py" in Index(shop.root, tree, write_meanwhile).read(lambda graph, _: graph.names())
    assert (len(waits) == 1) == (writer == "listed later")


ASKER = """
import sys
from synapses import Project
project, me = Project("."), sys.argv[1]
for round in range(12):
    with open(f"own{me}.py", "w") as file:
        file.write(f"from shop.tax import vat\\ndef caller_{me}_{round}(): vat()\\n")
    callers = [caller["name"] for caller in project.impact("vat", depth=1, budget=9000).data["callers"]]
    assert f"caller_{me}_{round}" in callers and "total" in callers, callers
"""


@pytest.mark.parametrize("harm", [None, "delete the folder", "delete the file", "rebuild"])
def test_processes_that_edit_and_ask_all_get_whole_and_current_answers(shop, harm):
    def ask(number):
        return subprocess.run([COMMAND[0], "-P", "-c", ASKER, str(number)], cwd=shop.root, capture_output=True)

    with ThreadPoolExecutor(4) as threads:
        askers = [threads.submit(ask, number) for number in range(4)]
        while harm and not threading.Event().wait(0.3) and not all(asker.done() for asker in askers):
            if harm == "rebuild":
                shop.index(rebuild=True)
            elif harm == "delete the file":
                index_file(shop).unlink(missing_ok=True)
            else:
                shutil.rmtree(shop.root / ".synapses", ignore_errors=True)
    assert [asker.result().stderr.decode() for asker in askers] == [""] * 4
    assert shop.dump() == shop.rebuilt().dump()


def test_log_stays_short_though_there_is_always_a_reader(shop, monkeypatch):
    monkeypatch.setattr(database, "_MAX_WAL_BYTES", 300_000)
    shop.index()
    stop, sizes = threading.Event(), []

    def read_in_relay():
        with closing(database.open_db(index_file(shop))) as one, closing(database.open_db(index_file(shop))) as two:
            while not stop.wait(0.02):
                database.begin_read_transaction(one)
                two.rollback()
                one, two = two, one

    with ThreadPoolExecutor(1) as threads:
        reading = threads.submit(read_in_relay)
        for number in range(30):
            shop.write("a.py", f"def step{number}(): ...\n")
            shop.index()
            sizes += [log.stat().st_size for log in shop.root.glob(".synapses/*-wal")]
        stop.set()
        reading.result()
    assert 0 < sorted(sizes)[-3] <= 300_000  # A reader that the machine holds up may let it overshoot.


def run_sql(statement):
    def damage(file):
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute(statement)

    return damage


SIDE_FILES = ("", "-wal", "-shm", ".lock", ".progress")
DAMAGE = {
    "junk": lambda file: file.write_bytes(b"junk" * 5000),
    "junk everywhere": lambda file: [Path(f"{file}{end}").write_text("junk" * 999) for end in SIDE_FILES],
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: os.truncate(file, file.stat().st_size // 2),
    "no folder": lambda file: shutil.rmtree(file.parent),
    "a folder instead": lambda file: (file.unlink(), file.mkdir()),
    "a table missing": run_sql("DROP TABLE edges"),
    "garbled source": run_sql("UPDATE texts SET text = x'00010203'"),
    "another version": run_sql("UPDATE meta SET value = 'older' WHERE key = 'fingerprint'"),
    "another schema": lambda file: (file.unlink(), run_sql("CREATE TABLE meta (version, files)")(file)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_index_is_repaired_by_several_callers_at_once(shop, damage):
    expected = shop.context("coupon discount")
    DAMAGE[damage](index_file(shop))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(shop.context, ["coupon discount"] * 4)) == [expected] * 4


@on_posix
def test_a_reader_may_connect_while_the_database_is_being_replaced(tmp_path, monkeypatch):
    index = folder.IndexFolder(tmp_path)
    monkeypatch.setattr(index, "delete_database", lambda: sqlite3.connect(index.database_path).close())
    index.create_empty_database()
    assert index.database_path.stat().st_mode & 0o777 == 0o600


def test_any_page_may_be_overwritten(shop):
    expected, rng = (shop.context("coupon discount"), shop.exported()), random.Random(1)
    whole = index_file(shop).read_bytes()
    for start in range(0, len(whole), 8192):
        index_file(shop).write_bytes(whole[:start] + rng.randbytes(8192) + whole[start + 8192 :])
        assert (shop.context("coupon discount"), shop.exported()) == expected


def test_bug_in_synapses_is_not_taken_for_damage(shop):
    shop.index()
    with pytest.raises(ZeroDivisionError):
        Index(shop.root, WorkingTree(shop.root, is_indexable, FileLimits())).read(lambda *_: 1 / 0)
    assert shop.update().parsed == []


@on_posix
@pytest.mark.parametrize("is_first_build", [True, False])
def test_full_disk_is_named_and_forgotten(shop, is_first_build):
    import resource

    if not is_first_build:
        shop.index()
    shop.write("big.py", "".join(f"def step{number}(): step{number + 1}()\n" for number in range(2000)))
    done = shop.run("index", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "free some disk space" in done.stderr
    assert is_first_build or shop.update().parsed == ["big.py"]
    assert shop.dump() == shop.rebuilt().dump()


@on_posix
def test_current_index_answers_on_a_full_disk(shop):
    import resource

    shop.index()
    done = shop.run("search", "vat", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert "shop/tax.py::vat" in done.stdout, done.stderr


def test_no_statement_grows_with_the_number_of_files(project, monkeypatch):
    def connect(path, connect=database.open_db):
        connection = connect(path)
        connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 20)
        return connection

    monkeypatch.setattr(database, "open_db", connect)
    for number in range(60):
        project.write(f"m{number}.py", "from hub import hub\ndef user(): hub()\n")
    project.index()
    project.write("hub.py", "def hub(): ...\n")
    assert len(project.impact("hub.py::hub", budget=9000).data["callers"]) >= 60
    assert project.context("hub user").data["entities"]


def obey_permissions():
    drop_from_bounding_set, override_permissions = 24, 1
    if os.getuid() == 0:
        ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0)


@on_posix
@pytest.mark.parametrize("locked", [".", ".synapses", ".synapses/index.db"])
def test_read_only_checkout_is_indexed_in_the_cache_folder(shop, locked):
    if locked != ".":
        shop.index()
    shop.write("new.py", "")
    (shop.root / locked).chmod(0o555)
    status = json.loads(shop.run("status", "--json", preexec_fn=obey_permissions).stdout)
    (shop.root / locked).chmod(0o755)
    assert status["files"] == 9
    assert Path(status["index"]).is_relative_to(Path(os.environ["XDG_CACHE_HOME"]).parent)


def test_waiting_caller_hears_how_far_the_writer_is(shop):
    heard, is_halfway, has_heard = [], threading.Event(), threading.Event()

    def build_slowly(stage, _done, _total):
        if stage == "parsing":
            threading.Event().wait(0.3)
        elif stage == "linking":
            is_halfway.set()
            has_heard.wait(PATIENCE)

    def listen(*progress):
        heard.append(progress)
        has_heard.set()

    with ThreadPoolExecutor(1) as threads:
        threads.submit(Project(shop.root, progress=build_slowly).index)
        is_halfway.wait(PATIENCE)
        assert Project(shop.root, progress=listen).index().data["parsed"] == 0
    assert heard[0] == ("linking", 8, 8)


def test_writer_that_makes_no_progress_is_named(shop, monkeypatch, caplog):
    monkeypatch.setattr(folder, "_STALL_WARNING_SECONDS", -1)
    with ExitStack() as lock:
        lock.enter_context(shop.another_writer())
        Project(shop.root, progress=lambda *_: lock.close()).index()
    assert f"process {os.getpid()} " in caplog.text


def use_workers(monkeypatch, sabotage):
    serve = f"import os, sys, {workers.__name__} as w; {sabotage}; w._serve_worker_requests(sys.stdout.buffer)"
    monkeypatch.setattr(workers, "_WORKER_COMMAND", [COMMAND[0], "-P", "-c", serve])
    monkeypatch.setattr(update, "_MIN_BATCH_BYTES", 500)
    monkeypatch.setattr(update, "_FILES_PER_LINK_BATCH", 1)
    monkeypatch.setattr(update, "worker_count", lambda: 2)


def test_file_that_kills_its_worker_is_skipped_alone(shop, monkeypatch):
    expected = shop.rebuilt().dump()
    shop.write("shop/poison.py", "x = 1\n")
    dying = "f = w.parse_batch; w.parse_batch = lambda jobs: f(os._exit(1) if 'poison' in j.path else j for j in jobs)"
    use_workers(monkeypatch, dying)
    assert shop.index().data["skipped"] == [{"path": "shop/poison.py", "reason": "it crashed the parser"}]
    assert shop.dump() == expected


@pytest.mark.parametrize("module", ["python.flask", "settings.laravel"])
def test_framework_that_cannot_be_loaded_stops_the_build(shop, monkeypatch, capfd, module):
    use_workers(monkeypatch, f"sys.modules['synapses_graph.frameworks.{module}'] = None")
    with pytest.raises(SynapsesError, match=f"{module} could not be loaded"):
        shop.index()
    assert capfd.readouterr().err == ""


def test_links_of_dead_workers_are_made_anyway(shop, monkeypatch):
    expected = shop.rebuilt().dump()
    use_workers(monkeypatch, "f = w.link_batch; w.link_batch = lambda k, j: os._exit(1) if k.reads else f(k, j)")
    assert shop.dump() == expected


def test_file_that_breaks_the_resolver_is_reported_alone(shop, monkeypatch):
    run = linker._FileLinker.run
    monkeypatch.setattr(linker._FileLinker, "run", lambda self: {}[0] if "web" in self._file.path else run(self))
    problem = {"path": "shop/web.py", "reason": "its uses could not be resolved (KeyError)"}
    assert shop.index().data["partly_parsed"] == [problem]
    assert shop.callers("shop/tax.py::vat") == ["shop/cart.py::Cart.total"]


def add_worktree(project, place):
    project.git("worktree", "add", "--quiet", "--detach", str(place))
    return Workspace(place)


@pytest.mark.parametrize("inside", ["", "shop"])
def test_new_worktree_parses_only_what_differs(shop, tmp_path, inside):
    shop.commit().write("shop/only_here.py", "def uncommitted(): ...\n")
    Workspace(shop.root / inside).index()
    tree = add_worktree(shop, tmp_path / "tree")
    tree.write("shop/tax.py", "def vat(): ...\n")
    project = Workspace(tree.root / inside)
    assert project.update().parsed == ["tax.py" if inside else "shop/tax.py"]
    assert project.dump() == project.rebuilt().dump()
    assert project.index(rebuild=True).data["parsed"] > 5


def test_worktree_of_another_name_links_imports_of_the_root_again(project, tmp_path):
    project.load("#- __init__.py\n#- a.py\ndef f(): ...\n#- b.py\nfrom project.a import f\nf()\n").commit()
    assert project.callers("a.py::f") == ["b.py"]
    tree = add_worktree(project, tmp_path / "tree")
    assert (tree.update().parsed, tree.callers("a.py::f")) == ([], [])


@pytest.mark.parametrize("damage", ["junk", "cut short", "another version", "tracked"])
def test_sibling_index_that_cannot_be_trusted_is_not_copied(shop, tmp_path, damage):
    tree = add_worktree(shop.commit(), tmp_path / "tree")
    shop.index()
    DAMAGE[damage](index_file(shop)) if damage in DAMAGE else shop.git("add", "--force", ".synapses/index.db")
    assert len(tree.update().parsed) == 8


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("begin_saving", [Path.unlink, lambda file: file.write_text("")], ids=["deleted", "emptied"])
def test_symbols_do_not_vanish_in_the_middle_of_a_save(shop, in_git, begin_saving, monkeypatch):
    monkeypatch.setattr(working_tree, "MAX_EDITOR_SAVE_NS", PATIENCE * 10**9)
    if in_git:
        shop.git("init", "--quiet")
    shop.index()
    text = (shop.root / "shop/tax.py").read_text()
    begin_saving(shop.root / "shop/tax.py")
    threading.Timer(0.2, shop.write, ["shop/tax.py", "\n" + text]).start()
    assert shop.callers("shop/tax.py::vat") == ["shop/cart.py::Cart.total"]
