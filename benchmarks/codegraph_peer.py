"""Ask codegraph the questions of score_apps.py, and give its answers the form of ours.

A task goes to `codegraph context`. A route among its first three results also counts for the handler that it leads to.
Tests come from `codegraph impact`, five edges deep, or from `codegraph affected`, which names only files.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

PEER_ENVIRONMENT = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",  # Or its server would outlive the run.
}
NODE_FIELDS = ("id", "kind", "name", "path", "start_line", "end_line")


class Codegraph:
    def __init__(self, source, tests_command):
        self._work = tempfile.TemporaryDirectory()
        self._root, self._tests_command = Path(self._work.name) / "project", tests_command
        shutil.copytree(source, self._root, symlinks=True, ignore=shutil.ignore_patterns(".synapses"))
        self._run = cache(self._run_uncached)
        self._run("init", ".")
        with closing(sqlite3.connect(self._root / ".codegraph/codegraph.db")) as db:
            rows = db.execute("SELECT id, kind, name, file_path, start_line, end_line FROM nodes")
            self._nodes = {row[0]: dict(zip(NODE_FIELDS, row, strict=True)) for row in rows}
            self._edges = db.execute("SELECT source, target FROM edges").fetchall()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._work.cleanup()

    def _run_uncached(self, *arguments):
        environment = os.environ | PEER_ENVIRONMENT | {"HOME": self._work.name}
        options = {"cwd": self._root, "env": environment, "stdin": subprocess.DEVNULL, "text": True}
        return subprocess.run(["codegraph", *arguments], capture_output=True, check=False, **options).stdout

    def _json(self, *arguments):
        text = self._run(*arguments)
        return json.loads(text) if text.startswith("{") else {}

    def ask(self, tool, task="", symbol="", **_):
        return {"entities": self._entities(task)} if tool == "get_context" else {"tests": self._tests(symbol)}

    def _entities(self, task):
        reply = self._json("context", task, "--format", "json", "--no-code")
        found = dict.fromkeys(node["id"] for node in (*reply.get("entryPoints", ()), *reply.get("nodes", ())))
        handlers = {source: target for source, target in self._edges if source in found}
        return [self._nodes[handlers.get(key, key) if self._nodes[key]["kind"] == "route" else key] for key in found]

    def _tests(self, place):
        path, _, line = place.rpartition(":")
        if self._tests_command == "affected":
            files = self._json("affected", path, "--json").get("affectedTests", ())
            return [{"id": file, "path": file, "qualified_name": ""} for file in files]
        around = [
            n for n in self._nodes.values() if n["path"] == path and n["start_line"] <= int(line) <= n["end_line"]
        ]
        names = [node["name"] for node in around if node["kind"] in ("function", "method")]
        reply = self._json("impact", names[0], "--file", path, "--depth", "5", "--json") if names else {}
        return [self._as_test(node) for node in reply.get("affected", ())]

    def _as_test(self, node):
        at = (n for n in self._nodes.values() if n["path"] == node["filePath"] and n["kind"] == "class")
        classes = [n["name"] for n in at if n["start_line"] < node["startLine"] <= n["end_line"]]
        name = ".".join([*classes, node["name"]])
        return {"id": f"{node['filePath']}::{name}", "path": node["filePath"], "qualified_name": name}

    def export(self):
        symbols = ({"type": "symbol", **node} for node in self._nodes.values())
        edges = ({"type": "edge", "source": s, "target": t, "confidence": "exact"} for s, t in self._edges)
        return "\n".join(map(json.dumps, (*symbols, *edges)))
