"""A watched tree lists what a plain scan would, looks at no more than has changed, and ignores the rest."""

import errno
import os
import shutil
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from synapses import SynapsesError
from synapses.watched_project import SharedWatcher
from synapses_graph.index import watcher
from synapses_graph.index.index import Index
from synapses_graph.languages import is_indexable
from synapses_graph.sources import events, watched_tree, working_tree
from synapses_graph.sources.selection import excluded_folder_matcher
from synapses_graph.sources.snapshot import FileLimits
from synapses_graph.sources.watched_tree import WatchedTree
from synapses_graph.sources.working_tree import WorkingTree
from workspace import PATIENCE, Workspace, names_in_index

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="inotify")
pytestmark = pytest.mark.usefixtures("settled")


@pytest.fixture
def tree(project):
    project.load("#- .gitignore\nout/\n*.tmp.py\nlogs/*\n!logs/keep.py\n#- pkg/a.py\na = 1\n#- out/old.py\n")
    with closing(WatchedTree(project.root)) as tree:
        tree.set_filters(is_indexable, excluded_folder_matcher(()), FileLimits())
        yield tree


def same_as_plain(tree, project):
    listing, plain = tree.scan(), WorkingTree(project.root, is_indexable, FileLimits()).scan()
    assert (listing.files, listing.skipped) == (plain.files, plain.skipped)
    return sorted(listing.files)


def watches_held():
    return sum(info.read_text().count("inotify wd:") for info in Path("/proc/self/fdinfo").iterdir() if info.exists())


@pytest.mark.parametrize("in_git", [True, False])
def test_each_kind_of_change_is_seen_at_once(tree, project, in_git):
    root = project.root
    if in_git:
        project.commit()
    for folder in ("empty/deeper", "logs"):
        (root / folder).mkdir(parents=True)
    assert same_as_plain(tree, project) == ["pkg/a.py"]
    for change, path, is_listed in [
        (lambda: project.write("empty/deeper/b.py", ""), "empty/deeper/b.py", True),
        (lambda: project.write("logs/keep.py", ""), "logs/keep.py", True),
        (lambda: project.write("pkg/x.tmp.py", ""), "pkg/x.tmp.py", False),
        (lambda: (root / "pkg/a.py").rename(root / "pkg/c.py"), "pkg/a.py", False),
        (lambda: (root / "pkg").rename(root / "lib"), "lib/c.py", True),
        (lambda: project.write("lib/c.py", "edited = 1\n"), "lib/c.py", True),
        (lambda: (root / "out").rename(root / "lib/in"), "lib/in/old.py", True),
        (lambda: project.write("lib/.gitignore", "in/\n!*.tmp.py\n"), "lib/x.tmp.py", True),
        (lambda: (root / "lib/.gitignore").unlink(), "lib/in/old.py", True),
        (lambda: project.write("lib/in/new.py", ""), "lib/in/new.py", True),
        (lambda: project.write("lib/pyvenv.cfg", ""), "lib/c.py", False),
        (lambda: (root / "lib/pyvenv.cfg").unlink(), "lib/c.py", True),
        (lambda: (shutil.rmtree(root / "lib"), project.write("lib/d.py", "")), "lib/d.py", True),
        (lambda: Workspace(root / "clone").load("#- .gitignore\nno.py\n#- no.py\n").commit(), "clone/no.py", False),
        (lambda: project.write("clone/yes.tmp.py", ""), "clone/yes.tmp.py", True),
        (lambda: (root / "link.py").symlink_to("lib/d.py"), "link.py", False),
        (lambda: (root.rename(f"{root}-old"), Workspace(root).write("fresh.py", "")), "fresh.py", True),
    ]:
        change()
        assert (path in same_as_plain(tree, project)) == is_listed, path


def test_changes_inside_git_are_seen(tree, project, tmp_path):
    project.write("node_modules/dep/patched.py", "")
    project.git("init", "--quiet")
    tree.scan()
    project.git("add", "--force", "out/old.py", "node_modules/dep/patched.py")
    assert same_as_plain(tree, project) == ["node_modules/dep/patched.py", "out/old.py", "pkg/a.py"]
    for path in ("out/old.py", "node_modules/dep/patched.py"):
        shutil.rmtree(project.root / path.partition("/")[0])
        assert path not in same_as_plain(tree, project)
        for text in ("", "edited = 1\n"):
            project.write(path, text)
            assert path in same_as_plain(tree, project)
    project.write(".git/info/exclude", "pkg/\n")
    assert "pkg/a.py" not in same_as_plain(tree, project)
    project.git("config", "core.excludesFile", str(tmp_path / "ignore"))
    project.write("b.py", "")
    assert "b.py" in same_as_plain(tree, project)
    (tmp_path / "ignore").write_text("b.py\n")
    assert "b.py" not in same_as_plain(tree, project)


def test_ignored_clone_is_followed_once_it_is_asked_for(project):
    project.load("#- .gitignore\nrefs/\n").commit().configure(include_clones=["./refs/lib/"], include=["*.py"])
    project.write("refs/notes.py", "")
    with closing(SharedWatcher(project.root)) as watch:
        assert watch.open().status().data["files"] == 0
        clone = Workspace(project.root / "refs/lib").load("#- a.py\n").commit()
        assert watch.open().status().data["files"] == 1
        clone.write("inner/b.py", "")
        assert watch.open().status().data["files"] == 2
        project.configure(include=["*.py"])
        assert watch.open().status().data["files"] == 0
    project.configure(include_clones=["../other"])
    with pytest.raises(SynapsesError, match="not a folder inside the project"):
        project.index()


def test_edit_through_a_hard_link_is_seen(tree, project, tmp_path):
    os.link(project.root / "pkg/a.py", tmp_path / "other name")
    tree.scan()
    (tmp_path / "other name").write_text("much_longer = 1\n")
    same_as_plain(tree, project)


def test_edit_that_raises_no_event_is_seen_once_the_listing_is_old(tree, project, tmp_path, monkeypatch):
    tree.scan()
    os.link(project.root / "pkg/a.py", tmp_path / "other name")
    (tmp_path / "other name").write_text("much_longer = 1\n")
    monkeypatch.setattr("synapses_graph.sources.watched_tree._FULL_SCAN_INTERVAL_NS", 0)
    same_as_plain(tree, project)


@on_linux
def test_edit_is_seen_without_listing_the_project_though_its_event_is_late(tree, project, monkeypatch):
    from synapses_graph.sources import inotify

    project.commit()
    monkeypatch.setattr(inotify, "_is_on_local_file_system", lambda _: True)
    monkeypatch.setattr(inotify, "_FLUSH_TIMEOUT_SECONDS", PATIENCE)
    tree.scan()
    monkeypatch.setattr(working_tree, "list_project_files", lambda *_: pytest.fail("the project was listed"))
    monkeypatch.setattr(tree._events._inotify, "handle_event", delayed(tree._events._inotify.handle_event))
    project.write("pkg/a.py.new", "longer = 1\n")
    (project.root / "pkg/a.py.new").replace(project.root / "pkg/a.py")
    assert tree.scan().files["pkg/a.py"].size == len("longer = 1\n")


@on_linux
def test_edit_compares_one_stamp_unless_another_process_has_written(shop, monkeypatch):
    from synapses_graph.sources import inotify

    monkeypatch.setattr(inotify, "_is_on_local_file_system", lambda _: True)
    monkeypatch.setattr(inotify, "_FLUSH_TIMEOUT_SECONDS", PATIENCE)
    with closing(SharedWatcher(shop.commit().root)) as watch:
        served = watch.open()
        served.index()
        served.index()
        # A stamp that differs, and that only a comparison of all files would meet.
        with closing(sqlite3.connect(shop.root / ".synapses/index.db")) as connection, connection:
            connection.execute("UPDATE files SET stamp = 'odd', digest = NULL WHERE path = 'shop/cart.py'")
        shop.write("shop/tax.py", "def vat(): 'edited'\n")
        assert served.refresh().parsed == ["shop/tax.py"]

        other = WorkingTree(shop.root, lambda path: path.endswith(".py") and path != "shop/money.py", FileLimits())
        assert Index(shop.root, other).refresh(wait=True).removed == ["shop/money.py"]
        assert served.refresh().parsed == ["shop/money.py"]


def delayed(function):
    return lambda *arguments: (threading.Event().wait(0.03), function(*arguments))


@on_linux
def test_events_are_not_relied_on_where_others_can_write(tree, project, monkeypatch):
    mount = psutil.disk_partitions(all=True)[0]._replace(mountpoint=str(project.root), fstype="nfs4")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [mount])
    monkeypatch.setattr(tree, "_on_event", lambda _: None)
    tree.scan()
    project.write("pkg/b.py", "")
    assert "pkg/b.py" in same_as_plain(tree, project)


@on_linux
def test_lost_events_make_it_look_at_everything(tree, project, monkeypatch):
    from watchdog.observers.inotify_c import InotifyConstants, InotifyEvent

    tree.scan()
    queue = tree._events._inotify
    with monkeypatch.context() as patch:
        deliver = queue.handle_event
        patch.setattr(queue, "handle_event", lambda event: event.name or deliver(event))
        project.write("pkg/b.py", "")
        tree._events.flush()
    queue.handle_event(InotifyEvent(-1, InotifyConstants.IN_Q_OVERFLOW, 0, b""))
    assert "pkg/b.py" in same_as_plain(tree, project)


@on_linux
@pytest.mark.parametrize("in_git", [True, False])
def test_ignored_trees_cost_no_watch_and_folders_no_thread_or_descriptor(tree, project, in_git):
    if in_git:
        project.commit()
    tree.set_filters(
        lambda path: is_indexable(path) and not path.startswith("gen/"), excluded_folder_matcher(["gen/"]), FileLimits()
    )
    tree.scan()
    process = psutil.Process()
    before = watches_held(), process.num_threads(), process.num_fds()
    for number in range(50):
        for top in ("out", "node_modules", "gen", "pkg"):
            project.write(f"{top}/d{number}/x.py", "")
    assert len(tree.scan().files) == 51
    assert (watches_held() - 50, process.num_threads(), process.num_fds()) == before


@on_linux
def test_own_output_and_ignored_files_do_not_wake_it(tree, project):
    project.commit().write("pkg/log.tmp.py", "")
    tree.scan()
    project.write("pkg/log.tmp.py", "first")
    tree.scan()
    tree.change_event.clear()
    project.index(rebuild=True)
    project.git("status")
    for path in ("out/new.py", "pkg/log.tmp.py", "pkg/a.pyc", "pkg/__pycache__/a.pyc"):
        project.write(path, "again")
    tree.scan()
    assert not tree.change_event.is_set()
    project.write("pkg/a.py", "")
    assert tree.change_event.wait(PATIENCE)


def test_burst_of_events_is_one_update(tree, project, monkeypatch):
    monkeypatch.setattr(watcher, "_MAX_DEBOUNCE_SECONDS", PATIENCE)
    tree.scan()
    saves = list(range(5))

    class SavingMeanwhile(threading.Event):
        def wait(self, timeout=None):
            if saves:
                project.write("pkg/a.py", f"a = {saves.pop()}\n")
                assert tree.change_event.wait(PATIENCE)

    project.write("pkg/a.py", "")
    next(watcher.wait_for_changes(tree, SavingMeanwhile()))
    assert saves == []


def fail_after_a_few_watches(monkeypatch):
    from watchdog.observers import inotify_c

    add, left = inotify_c.inotify_add_watch, [True] * 2

    def limited(*arguments):
        if not left:
            raise OSError(errno.ENOSPC, "inotify watch limit reached")
        return left.pop() and add(*arguments)

    monkeypatch.setattr(inotify_c, "inotify_add_watch", limited)


@pytest.mark.parametrize("way", ["native", "one watch on the tree", pytest.param("polling", marks=on_linux)])
def test_index_follows_the_files_with_no_query(shop, way, monkeypatch, caplog):
    monkeypatch.setattr(watcher, "_IDLE_TO_SCAN_TIME_RATIO", 0)
    monkeypatch.setattr(watcher, "_MIN_POLL_SECONDS", 0.05)
    if way == "polling":
        fail_after_a_few_watches(monkeypatch)
    elif way != "native":
        monkeypatch.setattr(watched_tree, "open_events", events.RecursiveEventSource)
    with closing(SharedWatcher(shop.root)) as watch:
        watch.open().index()
        assert ("watch limit reached): polling" in caplog.text) == (way == "polling")
        assert way != "polling" or watches_held() == 0
        watchdog = threading.Timer(PATIENCE, watch.close)
        watchdog.start()
        updates = watch.updates()
        for change, name, is_there in [
            (lambda: shop.write("new/deep/x.py", "def added(): ...\n"), "added", True),
            (lambda: (shop.root / "new").rename(shop.root / "moved"), "moved/deep/x.py", True),
            (lambda: shop.write("moved/deep/x.py", "def edited(): ...\n"), "edited", True),
            (lambda: shop.configure(exclude=["moved/"]), "edited", False),
            (lambda: shop.configure(), "edited", True),
        ]:
            change()
            assert any((name in names_in_index(shop)) == is_there for _ in updates), name
        watchdog.cancel()


def test_polling_leaves_an_unchanged_index_closed(tree, monkeypatch):
    class FivePolls(threading.Event):
        left = 5

        def wait(self, timeout=None):
            self.left -= 1
            return self.left < 0

    tree.close()
    assert len(list(watcher.wait_for_changes(tree, FivePolls()))) == 1


def test_bad_settings_are_one_warning_and_the_watcher_goes_on(shop, caplog, monkeypatch):
    steps = [lambda: shop.write("synapses.json", "{oops"), lambda: None, shop.configure]
    monkeypatch.setattr("synapses.watched_project.wait_for_changes", lambda *_: (step() for step in steps))
    with closing(SharedWatcher(shop.root)) as watch:
        watch.open().index()
        assert [report.parsed for report in watch.updates()] == [["synapses.json"]]
    assert caplog.text.count("is not valid JSON") == 1
