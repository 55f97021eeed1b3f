"""Measure whole runs of a coding agent on real commits, with grep and file reads alone and with Synapses too.

    python benchmarks/agent_runs.py RUNS draw --clones DIR --each 5 owner/name...   # checks out each task's parent
    python benchmarks/agent_runs.py RUNS brief grep 1 6 11                          # prints an agent's instructions
    python benchmarks/agent_runs.py RUNS score

Give each brief to a new agent that has seen nothing else, with at most one task from each repository. The agent sees
a task's files only through agent_tools.py, which logs each call. RUNS keeps the tasks, the logs and the answers.

A task is a commit that score_replay.py could use, that only modifies files, changes at most 40 lines outside the tests,
and has a message of six words or more that is not about tidying. They are drawn by hash from a repository's newest 150.
An answer is located if it edits every function that the commit edited. `grading` prints the answers, shuffled and
without their arms, beside the commits, for a model to judge. `score` counts its verdicts if RUNS/verdicts.json exists.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import json
import re
import statistics
import sys
from pathlib import Path

from agent_tools import ARMS, answer_path, log_path, tree_path
from mine_replay import mine
from score_context import Row
from score_replay import MAX_MESSAGE_CHARS, TRAILER, borrow_objects, check_out, git
from synapses.setup.clients.entries import GUIDANCE_TEXT
from synapses_graph.languages import language_of

NEWEST_COMMITS, MAX_CHANGED_LINES, MIN_MESSAGE_WORDS = 150, 40, 6
TIDYING = re.compile(
    r"(?i)\b(?:refactor|lint|clean ?up|typo|bump|format|rename|simplif|style|chore|deps|review|comment|wip|upgrade"
    r"|test)"
)
BRIEF = """\
You are a coding agent. For each task below, work out the exact edits that it needs, and submit them. Do one task at a
time. Be as careful as in real work{thrift}.

You can see a task's repository only through these commands, where N is the task's number. Do not look at its files, its
history, this benchmark's files or the internet in any other way. Run one command at a time, with no pipe after it.

    {tools} N grep ARGS...              ripgrep, with line numbers; it takes rg's options
    {tools} N files [GLOB]              lists files
    {tools} N read PATH [FIRST LAST]    prints a file, or those lines of it
{synapses}
Submit a task's edits once, with a quoted here-document that has one such block for each edit. The old text has to be
whole lines, exactly as they are and without line numbers, and to occur once in the file. Leave out tests and docs.

    {tools} N submit <<'END'
    path/of/file
    <<<<<<<
    old text
    =======
    new text
    >>>>>>>
    END

If a task is unclear, make your best guess at what its author did.
"""
THRIFT = ", and as economical: every call and every byte that you read has a cost"
SYNAPSES_BRIEF = """\
    {tools} N synapses ARGS...          runs `synapses ARGS...` in the repository

The repository's AGENTS.md says this. You have the shell commands, and no MCP tools.

{guidance}"""


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def is_test(path: str) -> bool:
    return bool((language := language_of(path)) and language.is_test(path))


def draw_from(repo: str, clone: Path, count: int) -> list[Row]:
    tasks = []
    for task in sorted(itertools.islice(mine(repo, clone), NEWEST_COMMITS), key=lambda task: hashed(task["commit"])):
        text = TRAILER.sub("", git(clone, "log", "-1", "--format=%B", task["commit"])).strip()[:MAX_MESSAGE_CHARS]
        sides = (f"{task['commit']}^", task["commit"])
        changes = [line.split("\t") for line in git(clone, "diff", "--no-renames", "--numstat", *sides).splitlines()]
        changed = {path: int(a) + int(b) for a, b, path in changes if a != "-" and not is_test(path)}
        created = git(clone, "diff", "--no-renames", "--name-only", "--diff-filter=AD", *sides).splitlines()
        is_small = sum(changed.values()) <= MAX_CHANGED_LINES and all(map(is_test, created))
        if is_small and len(text.split()) >= MIN_MESSAGE_WORDS and not TIDYING.search(text.partition("\n")[0]):
            tasks.append(task | {"text": text, "patch": git(clone, "diff", *sides, "--", *changed)})
        if len(tasks) == count:
            break
    return tasks


def draw(options: argparse.Namespace) -> None:
    clones = {repo: options.clones / repo.replace("/", "+") / "repo" for repo in options.repos}
    tasks = [task for repo, clone in clones.items() for task in draw_from(repo, clone, options.each)]
    for number, task in enumerate(tasks, 1):
        (root := tree_path(options.runs, number)).mkdir(parents=True)
        borrow_objects(clones[task["repo"]], root)
        check_out(root, task["commit"] + "^")
    (options.runs / "tasks.json").write_text(json.dumps(tasks))


def read_tasks(runs: Path) -> dict[int, Row]:
    return dict(enumerate(json.loads((runs / "tasks.json").read_text()), 1))


def brief(options: argparse.Namespace) -> None:
    tools = f"{sys.executable} {Path(__file__).resolve().with_name('agent_tools.py')} {options.runs} {options.arm}"
    synapses = SYNAPSES_BRIEF.format(tools=tools, guidance=GUIDANCE_TEXT) if options.arm == "synapses" else ""
    print(BRIEF.format(tools=tools, synapses=synapses, thrift=THRIFT if options.thrifty else ""))
    for number in options.numbers:
        print(f"## Task {number}\n\n{read_tasks(options.runs)[number]['text']}\n")


def read_edits(runs: Path, arm: str, number: int) -> list[Row]:
    path = answer_path(runs, arm, number)
    return json.loads(path.read_text()) if path.exists() else []


def grading(options: argparse.Namespace) -> None:
    for number, task in read_tasks(options.runs).items():
        print(f"## Task {number}\n\n{task['text']}\n\n### The real commit\n\n{task['patch']}")
        for label, arm in sorted((hashed(f"{arm} {number}")[:6], arm) for arm in ARMS):
            print(f"### Answer {label}\n\n{''.join(edit['patch'] for edit in read_edits(options.runs, arm, number))}")


def score(options: argparse.Namespace) -> None:
    verdicts_path = options.runs / "verdicts.json"  # It maps each answer's label to whether it is right.
    verdicts = json.loads(verdicts_path.read_text()) if verdicts_path.exists() else {}
    for arm in ARMS:
        runs = []
        for number, task in read_tasks(options.runs).items():
            calls = [json.loads(line) for line in log_path(options.runs, arm, number).read_text().splitlines()]
            edits = read_edits(options.runs, arm, number)
            spans = [(edit["path"], *span) for edit in edits for span in edit["changed_lines"]]
            runs.append(
                {
                    "calls": len(calls),
                    "bytes": sum(call["bytes"] for call in calls),
                    "located": all(
                        any(p == g["path"] and a <= g["end_line"] and b >= g["start_line"] for p, a, b in spans)
                        for g in task["gold"]
                    ),
                    "right": verdicts.get(hashed(f"{arm} {number}")[:6], False),
                    "in_two_calls": len(calls) <= 2,
                    "used_grep_or_reads": any(call["tool"] != "synapses" for call in calls),
                }
            )
        medians = {f"median_{name}": statistics.median(run[name] for run in runs) for name in ("calls", "bytes")}
        totals = {name: sum(run[name] for run in runs) for name in runs[0] if verdicts or name != "right"}
        print(json.dumps({"arm": arm, "tasks": len(runs), **totals, **medians}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs", type=lambda text: Path(text).resolve())
    commands = parser.add_subparsers(required=True)
    parsers = {step: commands.add_parser(step.__name__) for step in (draw, brief, grading, score)}
    for step, each in parsers.items():
        each.set_defaults(run=step)
    parsers[draw].add_argument("repos", nargs="+")
    parsers[draw].add_argument("--clones", type=Path, required=True)
    parsers[draw].add_argument("--each", type=int, default=5)
    parsers[brief].add_argument("arm", choices=ARMS)
    parsers[brief].add_argument("numbers", type=int, nargs="+")
    parsers[brief].add_argument("--thrifty", action="store_true", help="tell the agent that calls and bytes cost")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
