"""Mine a repository's newest commits for the tasks of score_replay.py, and print them as lines of JSON.

    python benchmarks/mine_replay.py owner/name --clones DIR --count 50 > tasks.jsonl

A task is a commit that edits one to four existing functions outside the tests, in at most four files. Those functions,
as they are in the parent, are its gold. Merges, reverts and messages of under three words are left out.
"""

from __future__ import annotations

import argparse
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path

from score_context import Row
from score_replay import TRAILER, git
from synapses_graph.index.build.extraction import extract_with_wiring
from synapses_graph.languages import is_code, language_of
from synapses_graph.model import CALLABLE_KINDS

MAX_FILES = MAX_FUNCTIONS = 4
MIN_MESSAGE_WORDS = 3
HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? ")


def is_product_code(path: str) -> bool:
    language = language_of(path)
    return language is not None and is_code(path) and not language.is_test(path)


def edited_functions(clone: Path, commit: str, path: str) -> Iterator[Row]:
    """An insertion edits a function only if the lines on both sides of it are the function's."""
    patch = git(clone, "diff", "-U0", "--ignore-all-space", f"{commit}^", commit, "--", f":(literal){path}")
    hunks = [(int(start), int(count or 1)) for start, count in HUNK.findall(patch)]
    facts = extract_with_wiring(language_of(path), path, git(clone, "show", f"{commit}^:{path}"), "")
    for ordinal, function in enumerate([] if isinstance(facts, str) else facts.definitions):
        first, last = function.start_line, function.end_line
        is_edited = any(start <= last and start + n > first if n else first <= start < last for start, n in hunks)
        if is_edited and function.kind in CALLABLE_KINDS and function.outer_ordinal == ordinal and not function.is_test:
            yield {"path": path, "name": function.name, "start_line": first, "end_line": last}


def mine(repo: str, clone: Path, extensions: tuple[str, ...] = ("",)) -> Iterator[Row]:
    """Yield the tasks, newest first. Only those whose gold is all in files with these extensions are kept."""
    for entry in git(clone, "log", "-z", "--no-merges", "--min-parents=1", "--format=%H %B").split("\0")[:-1]:
        commit, _, message = entry.partition(" ")
        if len(TRAILER.sub("", message).split()) < MIN_MESSAGE_WORDS or message.lower().startswith("revert"):
            continue
        modified = git(clone, "diff", "-z", "--name-only", "--no-renames", "--diff-filter=M", f"{commit}^", commit)
        paths = list(filter(is_product_code, modified.split("\0")[:-1]))
        if 0 < len(paths) <= MAX_FILES and all(path.endswith(extensions) for path in paths):
            gold = [function for path in paths for function in edited_functions(clone, commit, path)]
            if 0 < len(gold) <= MAX_FUNCTIONS:
                yield {"repo": repo, "commit": commit, "gold": gold}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repo")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--extension", nargs="+", default=[""], help="keep the commits whose code is all in such files")
    options = parser.parse_args()

    tasks = mine(options.repo, options.clones / options.repo.replace("/", "+") / "repo", tuple(options.extension))
    for task in reversed(list(itertools.islice(tasks, options.count))):
        print(json.dumps(task))


if __name__ == "__main__":
    main()
