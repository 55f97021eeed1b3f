"""Try to get a stale answer, a failed query or a wrong index, and measure an idle server. Linux only.

    stress.py [fresh] [crowd] [idle] [--corpus SPEC_OR_FOLDER --target SYMBOL_ID]

Everything runs on a copy. Files are changed so that they gain and lose calls of one Python function, the target, and
its callers are asked for over MCP. Prints one JSON object for each part, and exits with 1 if any fell short.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil

from mcp_client import Client, ToolError
from speed import SYNAPSES, copy_of, source_of

ROUNDS, SERVERS, WRITER_KILLS, SERVER_KILLS, IDLE_SECONDS = 200, 8, 20, 4, 60
# A rebuild always gets its turn. The others often find that a server has done their work, and are then run again.
WRITERS = (["index"], ["index", "--rebuild"], ["watch"], ["index", "--rebuild"])
QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Checkout:
    """Keeps a record of the probes: functions that call the target, one at the end of each of some files."""

    def __init__(self, root, target):
        self.root, self.target, self.rng = root, target, random.Random(4)
        path, _, name = target.partition("::")
        self._probe = f"\n\ndef probe_{{:05}}():\n    from {path[:-3].replace('/', '.')} import {name}\n    {name}(0)\n"
        real = self.rng.sample(sorted(file for file in root.rglob("*.py") if file.stat().st_size > 3000), 12)
        self.originals = {file: file.read_text(encoding="utf-8") for file in real if file != root / path}
        self.probes, self.count = {}, 0

    def with_probe(self, file):
        self.count += 1
        self.probes[file] = self.count
        return self.originals.setdefault(file, "") + self._probe.format(self.count)

    def save_in_place(self):
        file = self.rng.choice(sorted(self.originals))
        file.write_text(self.with_probe(file), encoding="utf-8")

    def save_by_renaming(self):
        file = self.rng.choice(sorted(self.originals))
        Path(f"{file}.new").write_text(self.with_probe(file), encoding="utf-8")
        Path(f"{file}.new").replace(file)

    def save_with_the_same_size_and_time(self):
        file = self.rng.choice(sorted(self.probes))
        before = file.stat()
        file.write_text(self.with_probe(file), encoding="utf-8")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def add_in_a_new_folder(self):
        file = self.root / f"added{self.count}/inner/module.py"
        file.parent.mkdir(parents=True)
        file.write_text(self.with_probe(file), encoding="utf-8")

    def rename(self):
        file = self.rng.choice(sorted(self.probes))
        new = file.rename(file.with_name(f"renamed{self.rng.getrandbits(32)}.py"))
        self.probes[new], self.originals[new] = self.probes.pop(file), self.originals.pop(file)

    def delete(self):
        file = self.rng.choice(sorted(self.probes))
        file.unlink()
        del self.probes[file], self.originals[file]

    def changes(self):
        saves = (self.save_in_place, self.save_by_renaming, self.save_with_the_same_size_and_time)
        return cycle([*saves, self.add_in_a_new_folder, self.rename, *saves, self.delete])

    def expected(self):
        return {
            (file.relative_to(self.root).as_posix(), number, self.originals[file].count("\n") + 3)
            for file, number in self.probes.items()
        }

    def answered(self, client):
        """Return the probes among the target's callers, and how many others there are."""
        reply = client.call("get_impact", symbol=self.target, depth=1, token_budget=20_000, format="json")
        data = json.loads(reply)
        callers = data["callers"] + data["tests"]
        probes = {(c["path"], int(c["name"][6:]), c["start_line"]) for c in callers if c["name"].startswith("probe_")}
        return probes, len(callers) - len(probes)

    def serve(self):
        client = Client([*SYNAPSES, "mcp"], self.root)
        client.request("tools/list", {})
        return client


def fresh(checkout):
    stale, seconds, changes = 0, [], checkout.changes()
    with checkout.serve() as client:
        checkout.answered(client)
        for _ in range(ROUNDS):
            next(changes)()
            started = time.perf_counter()
            stale += checkout.answered(client)[0] != checkout.expected()
            seconds.append(time.perf_counter() - started)
    return not stale, {"rounds": ROUNDS, "stale": stale, "median_ms": round(1000 * statistics.median(seconds))}


class Crowd:
    def __init__(self, checkout):
        self.checkout, self.stop, self.counts = checkout, threading.Event(), Counter()
        self.clients = [checkout.serve() for _ in range(SERVERS)]
        self.killed, self.errors, self.largest_log = set(), [], 0
        self.saved = 0  # The last number that the counter file was given.

    def edit(self):
        """One file counts upward, so that an answer can be judged while the others keep changing."""
        checkout, changes, counter = self.checkout, self.checkout.changes(), self.checkout.root / "counter.py"
        while not self.stop.wait(checkout.rng.uniform(0.1, 0.8)):
            next(changes)()
            text = checkout.with_probe(counter)
            del checkout.probes[counter], checkout.originals[counter]
            counter.write_text(text, encoding="utf-8")
            self.saved = checkout.count
            self.counts["changes"] += 2

    def ask(self, seat):
        while not self.stop.wait(0.3):
            client, saved = self.clients[seat], self.saved
            try:
                probes, others = self.checkout.answered(client)
            except (ToolError, OSError) as error:
                if client.pid in self.killed:
                    self.clients[seat] = self.checkout.serve()
                else:
                    self.errors.append(str(error))
            else:
                seen = max((number for path, number, _ in probes if path == "counter.py"), default=0)
                self.counts.update(queries=1, stale=seen < saved, without_callers=not others)

    def writer(self):
        """Return the process that holds the index's lock."""
        with suppress(FileNotFoundError):
            log = (self.checkout.root / ".synapses/index.db-wal").stat().st_size
            self.largest_log = max(self.largest_log, log)
        with suppress(FileNotFoundError):
            inode = f":{(self.checkout.root / '.synapses/index.db.lock').stat().st_ino}"
            rows = map(str.split, Path("/proc/locks").read_text().splitlines())
            return next((int(row[4]) for row in rows if row[5].endswith(inode)), None)
        return None

    def kill_if_writing(self, pid, delay):
        """It is frozen for the last look, so that it surely dies with the lock in hand."""
        if self.writer() != pid:
            return False
        time.sleep(delay)
        process = psutil.Process(pid)
        process.suspend()
        if is_writing := self.writer() == pid:
            print(f"{time.strftime('%X')} killing {process.cmdline()[4:]}: {dict(self.counts)}", file=sys.stderr)
            self.killed.add(pid)
            process.kill()
        else:
            process.resume()
        return is_writing

    def kill_writers(self):
        rng = random.Random(5)
        while self.counts["writers_killed"] < WRITER_KILLS:
            command = WRITERS[self.counts["writers_killed"] % len(WRITERS)]
            with subprocess.Popen([*SYNAPSES, *command], cwd=self.checkout.root, **QUIET) as process:
                while process.poll() is None:
                    time.sleep(0.005)
                    if self.kill_if_writing(process.pid, rng.uniform(0, 12 if "--rebuild" in command else 0.2)):
                        self.counts["writers_killed"] += 1
                        break
            if process.returncode > 0:
                self.errors.append(f"{command} ended with {process.returncode}")
        while self.counts["servers_killed"] < SERVER_KILLS:
            time.sleep(0.005)
            if (pid := self.writer()) in {client.pid for client in self.clients} - self.killed:
                self.counts["servers_killed"] += self.kill_if_writing(pid, rng.uniform(0, 0.2))
        time.sleep(5)


def crowd(checkout):
    people = Crowd(checkout)
    with ThreadPoolExecutor(SERVERS + 1) as threads:
        running = [threads.submit(people.edit), *(threads.submit(people.ask, seat) for seat in range(SERVERS))]
        try:
            people.kill_writers()
        finally:
            people.stop.set()
    for thread in running:
        thread.result()
    updated = export(checkout.root)
    for client in people.clients:
        client.__exit__()
    rebuilt = checkout.root.parent / "rebuilt" / checkout.root.name
    shutil.copytree(checkout.root, rebuilt, symlinks=True, ignore=shutil.ignore_patterns(".synapses"))
    is_equal, counts = updated == export(rebuilt), people.counts
    figures = {"failed": people.errors, "equals_rebuild": is_equal, "largest_wal_mb": round(people.largest_log / 1e6)}
    return is_equal and not (people.errors or counts["stale"] or counts["without_callers"]), {**counts, **figures}


def export(root):
    return subprocess.run([*SYNAPSES, "export"], cwd=root, capture_output=True, check=True).stdout


def idle(checkout):
    """With an uncommitted edit left in the tree, which some tools index again at every poll."""

    def usage():
        times = {file.name: file.stat().st_mtime_ns for file in (folder, *folder.iterdir())}
        return sum(server.cpu_times()[:4]), server.io_counters().write_chars, times

    with checkout.serve() as client:
        server, folder = psutil.Process(client.pid), checkout.root / ".synapses"
        checkout.answered(client)
        checkout.save_in_place()
        time.sleep(3)
        before = usage()
        time.sleep(IDLE_SECONDS)
        after = usage()
        figures = {
            "cpu_percent": round(100 * (after[0] - before[0]) / IDLE_SECONDS, 2),
            "bytes_written": after[1] - before[1],
            "index_touched": after[2] != before[2],
            "memory_mb": round(server.memory_info().rss / 1e6),
            "descriptors": server.num_fds(),
        }
    return figures["cpu_percent"] < 1 and not figures["bytes_written"] and not figures["index_touched"], figures


PARTS = {"fresh": fresh, "crowd": crowd, "idle": idle}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="by default, all")
    parser.add_argument("--corpus", default="pypi:Django==4.2", help="a folder, or a spec for corpus.py")
    parser.add_argument("--target", default="django/utils/text.py::slugify", help="a function with a few callers")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"unknown part {unknown.pop()!r}")
    source = source_of(options.corpus)
    with tempfile.TemporaryDirectory() as temporary:
        checkout = Checkout(copy_of(source, Path(temporary, "project")), options.target)
        subprocess.run([*SYNAPSES, "index"], cwd=checkout.root, check=True, **QUIET)
        all_passed = True
        for name in options.parts or PARTS:
            passed, figures = PARTS[name](checkout)
            print(json.dumps({"part": name, "passed": passed, **figures}), flush=True)
            all_passed &= passed
    sys.exit(not all_passed)


if __name__ == "__main__":
    main()
