"""Time indexing and queries, beside the parse floor and beside codegraph if it is on PATH.

    speed.py [SPEC_OR_FOLDER] [--repeat N] [--no-peer]

The parse floor is a process that reads the tree's .py files and parses them with tree-sitter, in one worker a core,
and does nothing else. Ratios to it carry from one machine to another; seconds do not. Everything runs on a copy.
Times are medians of whole processes. Memory is the peak of the summed resident sizes of a process and its children.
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
from contextlib import suppress
from pathlib import Path

import anyio
import psutil
from mcp import Client, StdioServerParameters

from corpus import fetch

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
PEER_ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
}
SAMPLE_SECONDS = 0.1
SETTLE_SECONDS = 2.1  # Files saved more recently than this are always read again.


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
    """Add a statement to the body of the file's first function that has a one-line header."""
    lines = file.read_text(encoding="utf-8").split("\n")
    at = next(n for n, line in enumerate(lines) if line.lstrip().startswith("def ") and line.endswith("):"))
    indent = len(lines[at + 1]) - len(lines[at + 1].lstrip())
    lines.insert(at + 1, f"{' ' * indent}print({number})")
    file.write_text("\n".join(lines), encoding="utf-8")


def typical_file(root):
    """The file at the 90th percentile by size, of those with a function: edits land in the larger files."""
    files = sorted((len(data), path) for path in root.rglob("*.py") if b"(self):\n" in (data := path.read_bytes()))
    return files[len(files) * 9 // 10][1]


def run_tool(root, repeat, floor_script, *, cold, update, query, index_folder, environment=None):
    colds, floors = [], []
    for _ in range(repeat):  # Taken in turns, so that a slow spell of the machine meets both.
        shutil.rmtree(root / index_folder, ignore_errors=True)
        floors.append(measure([sys.executable, floor_script], root)[0])
        colds.append(measure(cold, root, environment))
    size = sum(path.stat().st_size for path in (root / index_folder).rglob("*") if path.is_file())
    unchanged = [measure(update, root, environment)[0] for _ in range(repeat)]
    queries = [measure([*query, task], root, environment)[0] for task in TASKS]
    edits, file = [], typical_file(root)
    for number in range(repeat):
        edit(file, number)
        edits.append(measure(update, root, environment)[0])
    floor = statistics.median(floors)
    times = {
        "cold": [seconds for seconds, _ in colds],
        "no_change": unchanged,
        "one_file": edits,
        "shell_query": queries,
    }
    result = {
        "floor_s": round(floor, 2),
        "peak_mb": round(max(peak for _, peak in colds)),
        "index_mb": round(size / 1e6),
    }
    for name, values in times.items():
        result |= {
            f"{name}_s": round(statistics.median(values), 2),
            f"{name}_x": round(statistics.median(values) / floor, 2),
        }
    return result


async def warm_query_ms(root):
    server = StdioServerParameters(command=SYNAPSES[0], args=[*SYNAPSES[1:], "mcp"], cwd=root)
    async with Client(server) as client:
        seconds = []
        for task in TASKS * 5:
            started = time.perf_counter()
            result = await client.call_tool("get_context", {"task": task})
            seconds.append(time.perf_counter() - started)
            if result.is_error:
                sys.exit(result.content[0].text)
    return round(1000 * statistics.median(seconds[len(TASKS) :]))


def copy_of(source, target):
    """A git repository, as most projects are."""
    shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(".git", ".synapses", ".codegraph"))
    subprocess.run(["git", "init", "--quiet"], cwd=target, check=True)
    subprocess.run(["git", "add", "--all"], cwd=target, check=True)
    time.sleep(SETTLE_SECONDS)
    return target


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", nargs="?", default="pypi:Django==4.2", help="a folder, or a spec for corpus.py")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true", help="leave codegraph out")
    options = parser.parse_args()
    source = Path(options.corpus) if Path(options.corpus).is_dir() else fetch(options.corpus)

    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        floor_script = work / "floor.py"
        floor_script.write_text(FLOOR, encoding="utf-8")
        root, index = copy_of(source, work / "ours"), [*SYNAPSES, "index"]
        ours = run_tool(
            root,
            options.repeat,
            floor_script,
            cold=index,
            update=index,
            query=[*SYNAPSES, "context"],
            index_folder=".synapses",
        )
        time.sleep(SETTLE_SECONDS)
        print(json.dumps({"tool": "synapses", **ours, "mcp_query_ms": anyio.run(warm_query_ms, root)}), flush=True)

        if (peer := shutil.which("codegraph")) and not options.no_peer:
            (work / "home").mkdir()
            theirs = run_tool(
                copy_of(source, work / "theirs"),
                options.repeat,
                floor_script,
                cold=[peer, "init", "."],
                update=[peer, "sync"],
                query=[peer, "explore"],
                index_folder=".codegraph",
                environment=os.environ | PEER_ENVIRONMENT | {"HOME": str(work / "home")},
            )
            print(json.dumps({"tool": "codegraph", **theirs}))


if __name__ == "__main__":
    main()
