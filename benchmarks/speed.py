"""Time indexing and queries, beside the parse floor and beside codegraph if it is on PATH.

    speed.py [SPEC_OR_FOLDER] [--repeat N] [--tasks FILE] [--no-peer]

The parse floor is a process that reads the tree's .py files and parses them with tree-sitter, in one worker a core,
and does nothing else. Ratios to it carry from one machine to another; seconds do not. Everything runs on a copy.
Times are medians of whole processes. Memory is the peak of the summed resident sizes of a process and its children.
A running MCP server is asked each task once, after a few others, so that no reply can come from a cache.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path

import psutil

from codegraph_peer import PEER_ENVIRONMENT
from corpus import fetch
from mcp_client import Client

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
SYNAPSES = [sys.executable, "-P", "-m", "synapses"]
FLOOR = """
import os, sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
import tree_sitter, tree_sitter_python
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
def parse(path):
    parser.parse(path.read_bytes())
if __name__ == "__main__":
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ProcessPoolExecutor(cores) as pool:
        list(pool.map(parse, Path().rglob("*.py"), chunksize=32))
"""
TASKS = [
    "Password reset link stops working after the user logs in",
    "Bulk create ignores the batch size on SQLite",
    "Where are uploaded files moved from the temporary folder?",
    "Add an option to keep the database between test runs",
    "Cache key is wrong when the language changes",
]
WARM_UP = ["How are sessions stored?", "Where is the template cache cleared?", "Migration fails on a renamed index"]
TASKS_FROM_A_FILE = 30
SERVED_EDITS = 9
SAMPLE_SECONDS = 0.1
SETTLE_SECONDS = 2.1  # Files saved more recently than this are always read again.


@dataclass
class Tool:
    name: str
    root: Path
    index_folder: str
    cold: list[str]
    update: list[str]
    query: list[str]
    server: list[str]
    call: tuple[str, str]  # The MCP tool, and its argument for the task.
    environment: dict[str, str] | None = None
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    peak_mb: float = 0.0
    index_mb: float = 0.0

    def run(self, kind, command):
        seconds, peak_mb = measure(command, self.root, self.environment)
        self.seconds[kind].append(seconds)
        return peak_mb


def measure(command, folder, environment=None):
    """Return seconds and peak megabytes."""
    peak, finished = 0, threading.Event()

    def sample():
        nonlocal peak
        while not finished.wait(SAMPLE_SECONDS):
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))

    started = time.perf_counter()
    process = psutil.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    sampler = threading.Thread(target=sample)
    sampler.start()
    errors = process.communicate()[1]
    seconds = time.perf_counter() - started
    finished.set()
    sampler.join()
    if process.returncode:
        sys.exit(f"{command} failed: {errors.decode(errors='replace')}")
    return seconds, peak / 1e6


def edit(file, number):
    """Add a statement to the body of the file's first function that has a one-line header. Return its line."""
    lines = file.read_text(encoding="utf-8").split("\n")
    at = next(n for n, line in enumerate(lines) if line.lstrip().startswith("def ") and line.endswith("):"))
    indent = len(lines[at + 1]) - len(lines[at + 1].lstrip())
    lines.insert(at + 1, f"{' ' * indent}print({number})")
    file.write_text("\n".join(lines), encoding="utf-8")
    return at + 2


def typical_file(root):
    """The file at the 90th percentile by size, of those with a function: edits land in the larger files."""
    files = sorted((len(data), path) for path in root.rglob("*.py") if b"(self):\n" in (data := path.read_bytes()))
    return files[len(files) * 9 // 10][1]


def in_the_shell(tools, repeat, floor_script):
    """The tools and the floor take turns, so that a slow spell of the machine meets them all."""
    for _ in range(repeat):
        for tool in tools:
            shutil.rmtree(tool.root / tool.index_folder, ignore_errors=True)
            tool.seconds["floor"].append(measure([sys.executable, floor_script], tool.root)[0])
            tool.peak_mb = max(tool.peak_mb, tool.run("cold", tool.cold))
            tool.index_mb = sum(path.stat().st_size for path in (tool.root / tool.index_folder).rglob("*")) / 1e6
    for number in range(repeat):
        for task, tool in product(TASKS, tools):
            tool.run("shell_query", [*tool.query, task])
        for tool in tools:
            tool.run("no_change", tool.update)
            edit(typical_file(tool.root), number)
            tool.run("one_file", tool.update)


def in_servers(tools, tasks):
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(tool.server, tool.root, tool.environment)) for tool in tools]

        def ask(number, task):
            started = time.perf_counter()
            reply = clients[number].call(tools[number].call[0], **{tools[number].call[1]: task})
            return time.perf_counter() - started, reply

        for task, number in product(WARM_UP, range(len(tools))):
            ask(number, task)
            time.sleep(SETTLE_SECONDS)
        for kind, texts in tasks.items():
            for task, number in product(texts, range(len(tools))):
                tools[number].seconds[f"mcp_{kind}"].append(ask(number, task)[0])
        # Not codegraph, which answers from its old index for two seconds after an edit.
        ours, file = tools[0], typical_file(tools[0].root)
        edits = [edit_and_ask(partial(ask, 0), ours.root, file, 1000 + number) for number in range(SERVED_EDITS)]
        ours.seconds["edit_to_answer"] = edits


def edit_and_ask(ask, root, file, number):
    time.sleep(SETTLE_SECONDS)
    line = edit(file, number)
    seconds, reply = ask(f"{TASKS[number % len(TASKS)]}, see {file.relative_to(root).as_posix()}:{line}")
    if f"print({number})" not in reply:
        sys.exit("the answer does not show the edit")
    return seconds


def tasks_by_kind(file, corpus):
    if file is None:
        return {"titles": TASKS}
    project = corpus.partition("==")[0]
    rows = [row for row in map(json.loads, file.read_bytes().splitlines()) if row["corpus"].startswith(project)]
    if not rows:
        sys.exit(f"{file} has no task for {project}")
    rows = rows[:: max(len(rows) // TASKS_FROM_A_FILE, 1)][:TASKS_FROM_A_FILE]
    return {"titles": [row["title"] for row in rows], "reports": [row["text"] for row in rows]}


def tools_on_copies(source, work, *, with_peer):
    commands = [[*SYNAPSES, name] for name in ("index", "index", "context", "mcp")]
    yield Tool("synapses", copy_of(source, work / "ours"), ".synapses", *commands, ("get_context", "task"))
    if with_peer and (peer := shutil.which("codegraph")):
        (work / "home").mkdir()
        commands = [peer, "init", "."], [peer, "sync"], [peer, "explore"], [peer, "serve", "--mcp"]
        environment = os.environ | PEER_ENVIRONMENT | {"HOME": str(work / "home")}
        root = copy_of(source, work / "theirs")
        yield Tool("codegraph", root, ".codegraph", *commands, ("codegraph_explore", "query"), environment)


def source_of(corpus):
    """A folder, or a spec for corpus.py."""
    return Path(corpus) if Path(corpus).is_dir() else fetch(corpus)


def copy_of(source, target):
    shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(".git", ".synapses", ".codegraph"))
    return make_repository(target)


def make_repository(folder):
    """Most projects are one."""
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    subprocess.run(["git", "add", "--all"], cwd=folder, check=True)
    time.sleep(SETTLE_SECONDS)
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", default="pypi:Django==4.2", help="a folder, or a spec for corpus.py")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--tasks", type=Path, help="as for score_context.py: titles and reports for the servers")
    parser.add_argument("--no-peer", action="store_true", help="leave codegraph out")
    options = parser.parse_args()
    source = source_of(options.corpus)
    tasks = tasks_by_kind(options.tasks, options.corpus)

    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        floor_script = work / "floor.py"
        floor_script.write_text(FLOOR, encoding="utf-8")
        tools = list(tools_on_copies(source, work, with_peer=not options.no_peer))
        in_the_shell(tools, options.repeat, floor_script)
        in_servers(tools, tasks)
    floor = statistics.median(seconds for tool in tools for seconds in tool.seconds["floor"])
    for tool in tools:
        result = {"tool": tool.name, "peak_mb": round(tool.peak_mb), "index_mb": round(tool.index_mb)}
        for kind, seconds in tool.seconds.items():
            median = statistics.median(seconds)
            result |= {f"{kind}_s": round(median, 3), f"{kind}_x": round(median / floor, 3)}
        print(json.dumps(result))


if __name__ == "__main__":
    main()
