"""Index and query a very large tree and a tenth of it, to show what grows with size.

    scale.py [jdk] [worst]

jdk      the Java sources of Debian's OpenJDK 17. The tenth is the folders whose names hash to 0 modulo 10.
worst    generated Python: one function with 50,000 callers, and 10,000 methods of one name with as many calls
         that could mean any of them. The tenth has a tenth of each.

Queries go to a running MCP server, each once. An edit adds a line to one function, the same in both trees, and is
timed up to the reply that shows it.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from corpus import fetch
from mcp_client import Client
from speed import SETTLE_SECONDS, SYNAPSES, make_repository, measure

EDITS = 15
PER_FILE = 100
JDK_TASKS = [
    "HashMap resize loses entries when a tree bin is split",
    "How does the HTTP client follow a redirect?",
    "Where is the default size of the common fork join pool configured?",
    "A zip entry with a long name fails to open",
    "Add a way to format a duration in days",
    "What breaks if Objects.requireNonNull returns void?",
    "The table header is not repainted after a column is moved",
    "How are certificates checked during a TLS handshake?",
    "XML parser fails on an external entity in an attribute",
    "The compiler reports a wrong error for a record pattern in a switch",
]
WORST_CALLS = [
    ("get_context", {"task": "What breaks if I change record_event?", "intent": "modify"}),
    ("get_context", {"task": "record_event drops the last event", "intent": "debug"}),
    ("get_context", {"task": "How does a job run?"}),
    ("get_context", {"task": "Add a job that runs twice", "intent": "add"}),
    ("get_context", {"task": "Change Job7.run", "intent": "modify"}),
    ("get_context", {"mode": "context", "entity": "record_event"}),
    ("get_context", {"mode": "context", "entity": "run"}),
    ("get_context", {"mode": "path", "from": "handle_7", "to": "store_event"}),
    ("get_context", {"mode": "map"}),
    ("get_impact", {"symbol": "record_event"}),
    ("get_impact", {"symbol": "Job7.run"}),
    ("search", {"query": "run"}),
]


@dataclass
class Edit:
    path: str
    after: str  # The start of a function's last header line.
    line: str


def jdk(root, *, is_tenth):
    (source,) = fetch("deb:openjdk-17-source").glob("usr/lib/jvm/openjdk-17/lib/src")
    edit = Edit(
        "java.base/java/time/zone/ZoneRules.java", "    public boolean isFixedOffset() {", "        int n{0} = 0;"
    )
    for file in source.rglob("*.java"):
        path = file.relative_to(source)
        if not is_tenth or zlib.crc32(path.parent.as_posix().encode()) % 10 == 0 or path == Path(edit.path):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, root / path)
    return [("get_context", {"task": task}) for task in JDK_TASKS], edit


def worst(root, *, is_tenth):
    callers, namesakes = (5_000, 1_000) if is_tenth else (50_000, 10_000)

    def write(name, count, head, item):
        for first in range(0, count, PER_FILE):
            items = (item.format(number) for number in range(first, first + PER_FILE))
            (root / f"{name}_{first // PER_FILE}.py").write_text(head + "".join(items), encoding="utf-8")

    events = "def store_event(event): ...\ndef record_event(event):\n    store_event(event)\n"
    (root / "events.py").write_text(events, encoding="utf-8")
    write("handlers", callers, "from events import record_event\n", "def handle_{0}(event):\n    record_event(event)\n")
    write("jobs", namesakes, "", "class Job{0}:\n    def run(self):\n        return {0}\n")
    write("runners", namesakes, "", "def start_{0}(job):\n    job.run()\n")
    return WORST_CALLS, Edit("handlers_0.py", "def handle_7(event):", "    n{0} = 0")


def timed(client, tool, arguments):
    started = time.perf_counter()
    reply = client.call(tool, **arguments)
    return time.perf_counter() - started, reply


def timed_edit(client, root, edit, number):
    file, added = root / edit.path, edit.line.format(number)
    lines = file.read_text(encoding="utf-8").split("\n")
    at = lines.index(edit.after) + 1
    file.write_text("\n".join([*lines[:at], added, *lines[at:]]), encoding="utf-8")
    seconds, reply = timed(client, "get_context", {"mode": "context", "entity": f"{edit.path}:{at}"})
    if added not in reply:
        raise SystemExit("the answer does not show the edit")
    return seconds


def run(make, root, *, is_tenth):
    calls, edit = make(root, is_tenth=is_tenth)
    lines = sum(file.read_bytes().count(b"\n") for file in root.rglob("*.*") if file.is_file())
    make_repository(root)
    cold, peak = measure([*SYNAPSES, "index"], root)
    with Client([*SYNAPSES, "mcp"], root) as client:
        client.call("get_context", task="Where is the event queue?")
        queries = [timed(client, *call)[0] for call in calls]
        time.sleep(SETTLE_SECONDS)
        edits = [timed_edit(client, root, edit, number) for number in range(EDITS)]
    return {
        "lines": lines,
        "cold_s": round(cold, 1),
        "us_per_line": round(cold / lines * 1e6, 1),
        "peak_mb": round(peak),
        "index_mb": round(sum(file.stat().st_size for file in (root / ".synapses").iterdir()) / 1e6),
        "query_s": round(statistics.median(queries), 3),
        "each_query_s": [round(seconds, 2) for seconds in queries],
        "edit_s": round(statistics.median(edits), 3),
    }


def main():
    trees = {"jdk": jdk, "worst": worst}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="*", metavar="TREE", help="jdk or worst; both by default")
    names = parser.parse_args().trees or trees
    if unknown := set(names) - trees.keys():
        parser.error(f"unknown tree {min(unknown)}")
    for name in names:
        for is_tenth in (True, False):
            with tempfile.TemporaryDirectory() as root:
                result = run(trees[name], Path(root), is_tenth=is_tenth)
            print(json.dumps({"tree": name + " tenth" * is_tenth, **result}), flush=True)


if __name__ == "__main__":
    main()
