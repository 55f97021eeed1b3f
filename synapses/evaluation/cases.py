"""Build tasks with known answers, from the repository's commits or from a file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from synapses_graph.context.impact.diff import read_symbol_diff
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code, language_of
from synapses_graph.model import CALLABLE_KINDS, Symbol, SymbolKind
from synapses_graph.search import lookup
from synapses_graph.search.task import MAX_TASK_CHARS
from synapses_graph.sources.git import git, split_records, try_git
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.text import decode_and_mask

MAX_EDITS_PER_COMMIT = 4  # A wider change is not a task of finding one place.
_MAX_COMMITS_READ = 2_000
_MIN_COMMIT_MESSAGE_WORDS = 3
_COMMIT_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id):.*$")


class EvalCase(Struct, frozen=True):
    name: str
    task: str
    expected_symbols: list[Symbol]


class ReplayedCommit(Struct, frozen=True):
    id: str
    parent: str
    message: str

    def to_case(self, parents_graph: Graph, root: Path, is_indexed: PathPredicate) -> EvalCase | None:
        """The diff is reversed, so that its symbols are the parent's. A new function is not an expected answer."""
        diff = read_symbol_diff(parents_graph, root, f"{self.id}..{self.parent}", is_indexed)
        edited = [item.symbol for item in diff.symbols if item.symbol and item.symbol.kind in CALLABLE_KINDS]
        answers = [symbol for symbol in edited if not symbol.is_test]
        return EvalCase(self.id[:10], self.message, answers) if 0 < len(answers) <= MAX_EDITS_PER_COMMIT else None


def commits_to_replay(root: Path, is_indexed: PathPredicate) -> Iterator[ReplayedCommit]:
    """Yield the commits that could serve as tasks, newest first."""
    options = ("-z", "--no-merges", "--no-show-signature", "--encoding=UTF-8", f"--max-count={_MAX_COMMITS_READ}")
    output = try_git(root, "log", *options, "--format=%H %P%n%B", "HEAD", "--", ".")
    if output is None:
        raise SynapsesError(f"{root} has no commits to replay: give a file of tasks with --tasks")
    for entry in output.split(b"\0"):
        ids, _, message = decode_and_mask("", entry).partition("\n")
        message = _COMMIT_TRAILER.sub("", message).strip()[:MAX_TASK_CHARS]
        if len(ids.split()) == 2 and len(message.split()) >= _MIN_COMMIT_MESSAGE_WORDS:
            commit, parent = ids.split()
            listing = ("diff-tree", "-r", "-z", "--name-only", "--relative", "--diff-filter=M", parent, commit)
            paths = [path for path in split_records(git(root, *listing)) if is_indexed(path) and _is_product_code(path)]
            if 0 < len(paths) <= MAX_EDITS_PER_COMMIT:
                yield ReplayedCommit(commit, parent, message)


def _is_product_code(path: str) -> bool:
    language = language_of(path)
    return language is not None and is_code(path) and not language.is_test(path)


def parse_cases(text: str, graph: Graph, root: Path) -> list[EvalCase]:
    """Parse a file in which each line is a JSON object with `task` and `gold`, a list of symbols."""
    cases = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            cases += [_parse_case(json.loads(line), f"line {number}", graph, root)] if line.strip() else []
        except (ValueError, RecursionError):
            message = f"line {number} of the tasks is not JSON: each task is one object on one line"
            raise SynapsesError(message) from None
        except SynapsesError as error:
            raise SynapsesError(f"line {number} of the tasks: {error}") from None
    if not cases:
        raise SynapsesError("the file has no task")
    return cases


def _parse_case(row: object, name: str, graph: Graph, root: Path) -> EvalCase:
    fields = row if isinstance(row, dict) else {}
    task, gold = fields.get("task") or fields.get("text"), fields.get("gold")
    gold = [gold] if isinstance(gold, str) else gold
    if not (isinstance(task, str) and task.strip() and isinstance(gold, list) and gold):
        raise SynapsesError("it needs `task`, some text, and `gold`, a list of symbols")
    symbols = dict.fromkeys(_find_gold_symbol(item, graph, root) for item in gold)
    return EvalCase(str(fields.get("id", name)), task, list(symbols))


def _find_gold_symbol(item: object, graph: Graph, root: Path) -> Symbol:
    fields = item if isinstance(item, dict) else {}
    if not (isinstance(item, str) or {"path", "name"} <= fields.keys()):
        raise SynapsesError("each item of `gold` is a symbol's id, or an object with `path` and `name`")
    written = f"{fields['path']}::{fields['name']}" if fields else str(item)
    symbols = lookup.without_tests_and_locals(lookup.find_symbols(graph, root, written))
    line = fields.get("start_line")
    symbols = [s for s in symbols if isinstance(line, int) and s.start_line <= line <= s.end_line] or symbols
    if len(symbols) > 1:
        raise SynapsesError(f"{quoted(written)} could mean {symbols[0].id} or {symbols[1].id}: give one id")
    if symbols[0].kind is SymbolKind.FILE:
        raise SynapsesError(f"{quoted(written)} is a file or outside any definition: name the functions that change")
    return graph.symbol(symbols[0].outermost_key)
