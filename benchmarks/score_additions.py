"""Replay commits that add a thing of an existing kind: does the packet name the existing files that they edited?

    python benchmarks/score_additions.py benchmarks/additions/held_out.jsonl --clones DIR

Each line of a task file has `repo` and `commit`. Clone each repository to DIR/owner+name/repo first. The task is the
commit's message, asked at its parent. `named` is the share of the edited files that the Markdown names, averaged over
the commits, and `files` is how many of the project's files it names in all. Repeat `--command` to compare builds.
"""

from __future__ import annotations

import argparse
import itertools
import json
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from score_replay import MAX_MESSAGE_CHARS, TRAILER, borrow_objects, check_out, git

PATH = re.compile(r"[^\s:,`]+")
TRANSLATIONS = re.compile(r"likewise (\S+) for (.+)")

Outcome = tuple[str, str, dict[str, float]]  # The command, the intent and the figures for one commit.


def named_files(markdown: str, files: set[str]) -> set[str]:
    grouped = {path.replace("*", code) for path, codes in TRANSLATIONS.findall(markdown) for code in codes.split()}
    return files & (grouped | set(PATH.findall(markdown)))


def replay(repo: str, commits: list[str], options: argparse.Namespace) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        for commit in commits:
            root = options.keep / commit if options.keep else Path(folder)
            root.mkdir(parents=True, exist_ok=True)
            borrow_objects(options.clones / repo.replace("/", "+") / "repo", root)
            check_out(root, commit + "^")
            task = TRAILER.sub("", git(root, "log", "-1", "--format=%B", commit)).strip()[:MAX_MESSAGE_CHARS]
            listing = git(root, "show", "--no-renames", "--format=", "--name-only", "--diff-filter=M", commit)
            edited, files = set(listing.splitlines()), set(git(root, "ls-files").splitlines())
            for command, intent in itertools.product(options.command or ["synapses"], options.intent or ["add"]):
                call = [*shlex.split(command), "context", "--path", str(root), "--intent", intent, "--", task]
                named = named_files(subprocess.run(call, check=True, capture_output=True, text=True).stdout, files)
                share = len(named & edited) / len(edited)
                yield command, intent, {"named": 100 * share, "all_named": 100 * (share == 1), "files": len(named)}


def report(repo: str, outcomes: list[Outcome]) -> None:
    for command, intent in dict.fromkeys(outcome[:2] for outcome in outcomes):
        rows = [outcome[2] for outcome in outcomes if outcome[:2] == (command, intent)]
        means = {name: round(mean(row[name] for row in rows), 1) for name in rows[0]}
        print(
            json.dumps({"repo": repo, "command": command, "intent": intent, "commits": len(rows), **means}), flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--command", action="append", help="how to run the product")
    parser.add_argument("--intent", action="append")
    parser.add_argument(
        "--keep", type=Path, help="a folder that keeps the checkouts and their indexes for the next run"
    )
    options = parser.parse_args()

    rows = [json.loads(line) for path in options.tasks for line in path.read_bytes().splitlines()]
    everything: list[Outcome] = []
    for repo, tasks in itertools.groupby(rows, lambda row: row["repo"]):
        outcomes = list(replay(repo, [task["commit"] for task in tasks], options))
        report(repo, outcomes)
        everything += outcomes
    report("all", everything)


if __name__ == "__main__":
    main()
