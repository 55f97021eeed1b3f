"""A project in a temporary folder, written from one string in which `#- path` starts each file."""

import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from synapses import Project
from synapses.cli.app import app, load_command
from synapses.cli.help import subcommands
from synapses_graph.index.folder import IndexFolder
from synapses_graph.index.index import Index, no_progress
from synapses_graph.languages import is_indexable
from synapses_graph.sources.snapshot import FileLimits
from synapses_graph.sources.working_tree import WorkingTree

COMMAND = [sys.executable, "-P", "-m", "synapses"]
STREAMS = ("stdin", "stdout", "stderr")
PATIENCE = 60  # Seconds to wait for what should happen at once. Only a failing test takes them.


def lacking(reason):
    """Skip the test, except in CI, which installs all that any test needs."""
    (pytest.fail if os.environ.get("SYNAPSES_TEST_EVERYTHING") else pytest.skip)(reason)


def needs_program(name):
    return shutil.which(name) or lacking(f"{name} is not installed")


def seeds(count, quick):
    """The rest are left to CI."""
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, count))]


def split_files(fixture):
    _, *pieces = re.split(r"(?m)^#- (.+)\n", fixture)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def ids(reply, section=None):
    return [entity["id"] for entity in reply.data["entities"] if section in (None, entity["section"])]


def export_of(project, format="jsonl"):
    stream = io.StringIO()
    project.export(stream, format=format)
    return stream.getvalue()


def names_in_index(project):
    """Return the paths and symbol names as they are stored, which no query would."""
    file = project.root / ".synapses/index.db"
    if not file.exists():
        return set()
    with closing(sqlite3.connect(file, timeout=PATIENCE)) as connection:
        has_tables = connection.execute("SELECT 1 FROM sqlite_master").fetchone()
        query = "SELECT name FROM symbols UNION SELECT path FROM files"
        return {name for (name,) in connection.execute(query)} if has_tables else set()


def together(project, count, work):
    """Run `work` in several processes, which start it at the same moment."""
    script = f"import sys, synapses\np, n = synapses.Project('.'), sys.argv[1]\nprint(flush=True)\ninput()\n{work}"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    children = [
        subprocess.Popen([sys.executable, "-c", script, str(n)], cwd=project.root, **pipes) for n in range(count)
    ]
    for child in children:
        child.stdout.readline()
    for child in children:
        print(file=child.stdin, flush=True)
    assert [(child.communicate(timeout=2 * PATIENCE)[1], child.returncode) for child in children] == [("", 0)] * count


class Workspace(Project):
    def __init__(self, root):
        root.mkdir(exist_ok=True)
        super().__init__(root)

    def load(self, fixture):
        for path, text in split_files(fixture).items():
            self.write(path, text)
        return self

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def configure(self, **settings):
        self.write("synapses.json", json.dumps(settings))

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=change")
        return self

    def worktree(self, name):
        self.git("worktree", "add", "--quiet", str(self.root.with_name(name)))
        return Workspace(self.root.with_name(name))

    def run(self, *arguments, **options):
        options.setdefault("cwd", self.root)
        return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=120, **options)

    def at_a_terminal(self, *arguments, typed="", **variables):
        """Return what a person would see of a command, escape sequences included."""
        ours, theirs = os.openpty()
        settings = {key: value for key, value in os.environ.items() if key not in ("NO_COLOR", "DISPLAY", "BROWSER")}
        settings |= {"TERM": "xterm-256color", "COLUMNS": "200", **variables}
        with subprocess.Popen([*COMMAND, *arguments], cwd=self.root, env=settings, **dict.fromkeys(STREAMS, theirs)):
            os.close(theirs)
            os.write(ours, typed.encode())
            seen = b""
            with suppress(OSError):  # That is how a terminal ends.
                while chunk := os.read(ours, 65_536):
                    seen += chunk
        os.close(ours)
        return seen.decode(errors="replace").replace("\r\n", "\n")

    def contents(self):
        """Return each file's bytes and each folder, but for git's and the index."""
        found = (path for path in self.root.rglob("*") if {".git", ".synapses"}.isdisjoint(path.parts))
        return {path.relative_to(self.root).as_posix(): path.is_dir() or path.read_bytes() for path in found}

    @contextmanager
    def another_writer(self):
        """Hold the index's lock, and yield a function that tells those who wait how far that writer is."""
        folder = IndexFolder(self.root / ".synapses")
        with folder.try_write_lock(PATIENCE):
            yield folder.publish_progress(no_progress)

    def update(self):
        return Index(self.root, WorkingTree(self.root, is_indexable, FileLimits())).read(lambda _, report: report)

    def exported(self, format="jsonl"):
        return export_of(self, format)

    def dump(self):
        return [json.loads(line) for line in self.exported().splitlines()]

    def symbols(self):
        return {row["id"]: row for row in self.dump() if row["type"] == "symbol"}

    def files(self):
        return [name for name, symbol in self.symbols().items() if symbol["kind"] == "file"]

    def edges(self, kind):
        return [(row["source"], row["target"]) for row in self.dump() if row["type"] == "edge" and row["kind"] == kind]

    def callers(self, target):
        rows = [row for row in self.dump() if row["kind"] == "calls" and row["confidence"] != "possible"]
        return [row["source"] for row in rows if row["target"] == target]

    def rebuilt(self):
        """Return a copy with no index."""
        copy = Path(tempfile.mkdtemp(dir=self.root.parent)) / self.root.name
        shutil.copytree(self.root, copy, symlinks=True, ignore=shutil.ignore_patterns(".synapses"))
        return Workspace(copy)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def all_commands():
    """Yield each command and subcommand, with the words that run it."""
    for name in app.list_commands():
        yield name, (command := load_command(name))
        yield from ((f"{name} {each.name}", each) for each in subcommands(command))
