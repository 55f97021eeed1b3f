"""The tools through which an agent of agent_runs.py sees a task's files. Each call is logged, with what it printed.

    python benchmarks/agent_tools.py RUNS ARM NUMBER TOOL ARGS...

It needs ripgrep. The command `synapses` is the one beside this Python.
"""

from __future__ import annotations

import difflib
import json
import re
import subprocess
import sys
from pathlib import Path

ARMS = ("grep", "synapses")
MAX_OUTPUT_CHARS = 30_000  # Agents' own tools cut their output at about this size.
EDIT = re.compile(r"(?ms)^([^\n]+)\n<{7}\n(.*?)^={7}\n(.*?)^>{7}$")


def tree_path(runs: Path, number: int) -> Path:
    return (runs / "trees" / str(number)).resolve()


def log_path(runs: Path, arm: str, number: int) -> Path:
    return runs / f"{arm}-{number}.calls.jsonl"


def answer_path(runs: Path, arm: str, number: int) -> Path:
    return runs / f"{arm}-{number}.answer.json"


def run(root: Path, *command: str | Path) -> str:
    done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return (done.stdout + done.stderr).decode(errors="replace")


def text_of(root: Path, path: str) -> str:
    file = (root / path).resolve()
    if not file.is_relative_to(root) or not file.is_file():
        raise SystemExit(f"no file {path}")
    return file.read_text(encoding="utf-8-sig", errors="replace")


def read(root: Path, path: str, first: str = "1", last: str = "2000") -> str:
    lines = list(enumerate(text_of(root, path).removesuffix("\n").split("\n"), 1))
    return "".join(f"{number}\t{line}\n" for number, line in lines[max(int(first), 1) - 1 : int(last)])


def parse_edit(root: Path, path: str, old: str, new: str) -> dict[str, object]:
    """An edit that does not apply is refused, as an agent's own edit tool would refuse it."""
    before = "\n" + text_of(root, path).removesuffix("\n") + "\n"
    if (count := before.count("\n" + old)) != 1:
        raise SystemExit(f"Nothing was submitted: this old text occurs {count} times in {path}:\n{old}")
    sides = [text[1:].splitlines(keepends=True) for text in (before, before.replace("\n" + old, "\n" + new))]
    steps = difflib.SequenceMatcher(None, *sides, autojunk=False).get_opcodes()
    changed = [sorted((start + 1, end)) for tag, start, end, _, _ in steps if tag != "equal"]
    return {"path": path, "changed_lines": changed, "patch": "".join(difflib.unified_diff(*sides, path, path))}


def main() -> None:
    folder, arm, written_number, tool, *args = sys.argv[1:]
    runs, number = Path(folder).resolve(), int(written_number)
    root = tree_path(runs, number)
    if tool == "submit":
        edits = [parse_edit(root, path.strip(), old, new) for path, old, new in EDIT.findall(sys.stdin.read())]
        answer_path(runs, arm, number).write_text(json.dumps(edits))
        print(f"{len(edits)} edits submitted.")
        return
    try:
        if tool == "grep":
            output = run(root, "rg", "--line-number", "--max-columns=400", "--sort=path", *args)
        elif tool == "files":
            output = run(root, "rg", "--files", "--sort=path", *(f"--iglob={glob}" for glob in args))
        elif tool == "read":
            output = read(root, *args)
        elif tool == "synapses" and arm == "synapses":
            output = run(root, Path(sys.executable).with_name("synapses"), *args)
        else:
            output = f"no tool {tool}\n"
    except SystemExit as error:
        output = f"{error}\n"
    if len(output) > MAX_OUTPUT_CHARS:
        output = f"{output[:MAX_OUTPUT_CHARS]}\n[cut]\n"
    with log_path(runs, arm, number).open("a") as log:
        log.write(json.dumps({"tool": tool, "args": args, "bytes": len(output.encode()), "output": output}) + "\n")
    print(output, end="")


if __name__ == "__main__":
    main()
