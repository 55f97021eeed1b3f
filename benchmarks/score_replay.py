"""Replay applications' commits: given a commit's message at its parent, does the packet hold what the commit edited?

    python benchmarks/score_replay.py benchmarks/replay/*.jsonl --clones DIR

Each line of a task file has `repo`, `commit` and `gold`, the functions that the commit edited. Clone each repository
to DIR/owner+name/repo first. The figures are those of score_context.py, for each repository and then for all tasks.
"""

from __future__ import annotations

import argparse
import itertools
import json
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from mcp_client import Client, ToolError
from score_context import BYTES_PER_TOKEN, Row, judge, summarise

TRAILER = re.compile(r"(?im)^\s*(?:[\w-]+-by|change-id):.*$|^Merge pull request #\d+ from \S+$")
MAX_MESSAGE_CHARS = 6000


def git(folder: Path, *args: str) -> str:
    done = subprocess.run(["git", *args], cwd=folder, check=True, stdout=subprocess.PIPE)
    return done.stdout.decode(errors="replace")


def borrow_objects(clone: Path, root: Path) -> None:
    """Make a repository with the clone's objects and no refs, so that no commit after a task's parent is in sight."""
    git(root, "init", "-q")
    objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (root / ".git/objects/info/alternates").write_text(objects)


def check_out(root: Path, revision: str) -> None:
    """A clone may lack its largest files. Git then fails, but writes the rest."""
    subprocess.run(["git", "checkout", "-qf", "--detach", revision], cwd=root, capture_output=True, check=False)
    if len(set(git(root, "rev-parse", "HEAD", revision).split())) != 1:
        raise SystemExit(f"cannot check out {revision}")


def replay(repo: str, tasks: list[Row], options: argparse.Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        root, synapses = Path(folder), shlex.split(options.command)
        borrow_objects(options.clones / repo.replace("/", "+") / "repo", root)
        check_out(root, tasks[0]["commit"] + "^")
        subprocess.run([*synapses, "index", "--path", root], check=True, capture_output=True)
        with Client([*synapses, "mcp", "--path", str(root)], root) as client:
            for task in tasks:
                check_out(root, task["commit"] + "^")
                text = TRAILER.sub("", git(root, "log", "-1", "--format=%B", task["commit"])).strip()
                call = {"task": text[:MAX_MESSAGE_CHARS], "intent": "debug", "token_budget": options.budget}
                try:
                    packet = json.loads(client.call("get_context", **call, brain_tier=options.tier, format="json"))
                    started = time.perf_counter()  # The first call has paid for the update of the index.
                    reply = client.call("get_context", **call, brain_tier=options.tier)
                    served = packet["tier"]["served"] == options.tier
                except ToolError:
                    started, reply, packet, served = time.perf_counter(), "", {}, False
                yield {
                    "seconds": time.perf_counter() - started,
                    "hits": {**judge(task, packet, reply, root), "served": served},
                    "tokens": len(reply.encode()) / BYTES_PER_TOKEN,
                }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--budget", type=int, default=4000)
    parser.add_argument("--tier", type=int, default=0)
    options = parser.parse_args()

    rows = [json.loads(line) for path in options.tasks for line in path.read_bytes().splitlines()]
    results: list[Row] = []
    for repo, tasks in itertools.groupby(rows, lambda row: row["repo"]):
        outcomes = list(replay(repo, list(tasks), options))
        print(json.dumps({"repo": repo, **summarise(outcomes, options.budget)}), flush=True)
        results += outcomes
    print(json.dumps(summarise(results, options.budget)))


if __name__ == "__main__":
    main()
