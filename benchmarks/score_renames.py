"""Replay real renames and removals: at a commit's parent, does `impact` report the lines that the commit changed?

    python benchmarks/score_renames.py --clones DIR [--repo miniflux --repo gotify] [--misses]

Clone each repository to DIR/owner+name/repo first. The cases are in benchmarks/renames/. They were mined by
mine_renames.py, which says what an answer is, and their labels are model-checked. Do not tune on the held-out set.

A case is asked by its `query`, then by `path:line` (if that is the symbol itself, and not one around it), then by its
bare name. If none finds a symbol, every answer is missed. An edge line is a line of a dependent at distance 1, or the
line that defines an override. A setting has no single definition, so the lines that define it are edge lines too.
The case's own definition line never counts. With --grep, every line of `git grep -w NAME` is an edge line.

The figures, each pooled over lines and as the mean over the cases that have such lines:

    reported    answer lines that have an edge, a possible edge or a mention
    edge        answer lines that have an edge; `+poss` adds the possible edges
    precision   right / (right + wrong) among the edge lines; `+poss` adds the possible edges
    strict      answer lines / all edge lines, with no exceptions
    unjudged    the number of edge lines that are neither right nor wrong
    mentions    the number listed; `grep` counts the lines of `git grep -w` without an edge or a possible edge,
                and `noise` the listed mentions that are no answer

An edge line is right if it is an answer, or if the case's `labels` name it as a true use that the commit left alone.
Otherwise it is unjudged if it does not spell the name in any form (an alias, a request by a route's name), or is in a
migration (which is never edited). Any other edge line is wrong.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from score_replay import borrow_objects, check_out

Row = dict[str, Any]
Line = tuple[str, int]

CASES = Path(__file__).with_name("renames")
LARGEST_BUDGET = 100_000
MIGRATION = re.compile(r"(?i)(?:^|/)(?:migrations?|alembic|changelogs?|drizzle|db/update|versions)(?:/|\.go$)")
EDGE_FIELDS = ("broken", "callers", "imports", "tests", "test_users", "overrides")
LINE_KINDS = ("code", "template", "config", "sql", "prose")
# Each share is a count over another count.
SHARES = {
    "reported": ("reported", "answers"),
    "edge": ("by_edge", "answers"),
    "edge+poss": ("by_edge+poss", "answers"),
    "precision": ("right", "judged"),
    "prec+poss": ("right+poss", "judged+poss"),
    "strict": ("by_edge", "edges"),
    "strict+poss": ("by_edge+poss", "edges+poss"),
}
COUNTS = ("unjudged", "unjudged+poss", "mentions", "grep", "noise")


def spellings(name: str, kind: str) -> re.Pattern[str]:
    """Match the name as a whole word, also between double underscores, and in the forms that frameworks derive."""
    forms = re.escape(name)
    if kind in ("field", "setting"):
        words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+", re.split(r"[.:]", name)[-1])
        forms = f"(?i:{'[_-]?'.join(words)})"
        if kind == "field":
            pascal = "".join(word.capitalize() for word in words)
            derived_query = rf"\w+(?:By|And|Or)\w*{pascal}(?:[A-Z_]\w*)?"
            forms = rf"(?:get_?|set|is|with)?{forms}(?:_id|Id|ID|_display)?|{derived_query}"
    return re.compile(rf"(?:(?<!\w)|(?<=__))(?:{forms})(?:(?!\w)|(?=__))")


def lines_of(groups: Iterable[Row]) -> set[Line]:
    return {(group["path"], number) for group in groups for number in group["lines"]}


def text_at(root: Path, line: Line) -> str:
    with contextlib.suppress(OSError, IndexError):
        return (root / line[0]).read_bytes().split(b"\n")[line[1] - 1].decode(errors="replace").strip()
    return ""


def grep(root: Path, name: str) -> set[Line]:
    found = subprocess.run(["git", "grep", "-InwFz", "-e", name], cwd=root, capture_output=True, check=False).stdout
    return {(path.decode(), int(number)) for path, number, *_ in (row.split(b"\0") for row in found.split(b"\n")[:-1])}


def ask(case: Row, root: Path, command: str) -> tuple[str | None, Row]:
    """Return the first query that finds the symbol, and the reply to it."""
    place = f"{case['path']}:{case['line']}"
    for query in dict.fromkeys((case["query"], place, case["name"])):
        call = [*shlex.split(command), "impact", query, "--json", "--budget", str(LARGEST_BUDGET), "--path", str(root)]
        done = subprocess.run(call, capture_output=True, text=True, check=False)
        if "Traceback" in done.stderr:
            raise SystemExit(f"{shlex.join(call)} crashed at {case['commit']}^:\n{done.stderr}")
        reply = json.loads(done.stdout) if done.returncode == 0 else {}
        if any(query != place or is_the_symbol(symbol, case) for symbol in reply.get("symbols", ())):
            return query, reply
    return None, {}


def is_the_symbol(symbol: Row, case: Row) -> bool:
    if case["kind"] == "route":
        return bool(symbol["kind"] == "route")
    return bool(re.search(rf"(?<!\w){re.escape(case['name'])}(?!\w)[^.]*$", symbol["id"].rpartition("::")[2]))


def read_reply(reply: Row, case: Row, root: Path) -> dict[str, set[Line]]:
    """Return the reply's edge lines, possible edge lines and mentions."""

    def uses(*sections: str) -> Iterator[Line]:
        for entry in itertools.chain.from_iterable(reply.get(section, ()) for section in sections):
            if entry["distance"] == 1:
                numbers = [line["line"] for line in entry["lines"]] + entry.get("more_lines", [])
                yield from ((entry["path"], number) for number in numbers)

    def definition_line(entry: Row) -> Line:
        """A symbol starts at its decorators or annotations, so look for its name."""
        span = [(entry["path"], number) for number in range(entry["start_line"], entry["end_line"] + 1)]
        pattern = spellings(case["name"], case["kind"])
        return next((line for line in span if pattern.search(text_at(root, line))), span[0])

    defined = [entry for entry in reply.get("overrides", ()) if entry["distance"] <= 1]
    defined += reply.get("symbols", []) if case["kind"] == "setting" else []
    return {
        "edges": {*uses(*EDGE_FIELDS), *map(definition_line, defined)},
        "possible": set(uses("possible_callers")),
        "mentions": {(mention["path"], mention["line"]) for mention in reply.get("mentions", ())},
    }


def judge(case: Row, found: dict[str, set[Line]], grepped: set[Line], root: Path) -> Row:
    """Return the case's counts, and its missed and wrong lines."""
    own = {(case["path"], case["line"])}
    edges, mentions = found["edges"] - own, found["mentions"] - own
    all_edges = edges | (found["possible"] - own)
    answers, pattern = lines_of(case["answer"]), spellings(case["name"], case["kind"])
    right = answers | lines_of(case.get("labels", ()))
    wrong = {at for at in all_edges - right if pattern.search(text_at(root, at)) and not MIGRATION.search(at[0])}

    def recall(lines: set[Line]) -> dict[str, int]:
        sets = {"answers": lines, "reported": all_edges | mentions, "by_edge": edges, "by_edge+poss": all_edges}
        return {name: len(lines & at) for name, at in sets.items()}

    counts = recall(answers)
    for suffix, lines in (("", edges), ("+poss", all_edges)):
        sets = {"edges": lines, "right": right, "judged": right | wrong, "unjudged": lines - right - wrong}
        counts |= {name + suffix: len(lines & at) for name, at in sets.items()}
    counts |= {"mentions": len(mentions), "grep": len(grepped - all_edges - own), "noise": len(mentions - answers)}
    faults = {
        "missed": answers - all_edges - mentions,
        "only a mention": (answers & mentions) - all_edges,
        "only possible": (answers & all_edges) - edges,
        "wrong": wrong & edges,
        "wrong possible": wrong - edges,
    }
    return {
        "counts": counts,
        "by_line_kind": {k: recall(lines_of(g for g in case["answer"] if g["in"] == k)) for k in LINE_KINDS},
        "faults": [[fault, *at, text_at(root, at)[:160]] for fault, lines in faults.items() for at in sorted(lines)],
    }


def replay(cases: list[Row], options: argparse.Namespace) -> Iterator[Row]:
    """Score one repository's cases in one checkout, so that the index is updated and not rebuilt."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        borrow_objects(options.clones.resolve() / cases[0]["repo"].replace("/", "+") / "repo", root)
        index = [*shlex.split(options.command), "index", "--path", str(root)]
        for case in cases:
            started = time.perf_counter()
            check_out(root, case["commit"] + "^")
            grepped = grep(root, case["name"])
            if options.grep:
                query, reply, found = case["query"], {}, {"edges": grepped, "possible": set(), "mentions": set()}
            else:
                subprocess.run(index, check=True, stdout=subprocess.DEVNULL)
                query, reply = ask(case, root, options.command)
                found = read_reply(reply, case, root)
            facts = {name: case[name] for name in ("repo", "commit", "query", "kind", "language")}
            seconds = round(time.perf_counter() - started, 1)
            yield facts | {"asked": query, "seconds": seconds, **judge(case, found, grepped, root), "reply": reply}


def format_row(title: str, rows: list[dict[str, int]]) -> str:
    total: Counter[str] = Counter()
    for row in rows:
        total.update(row)
    cells = [f"{title:<32}{len(rows):>6}{total['answers']:>6}"]
    for part, whole in SHARES.values():
        shares = [row[part] / row[whole] for row in rows if row.get(whole)]
        cells.append(f"{f'{total[part] / total[whole]:.0%} ({statistics.mean(shares):.0%})' if shares else '-':>13}")
    return "".join(cells + [f"{total.get(name, '-'):>{len(name) + 2}}" for name in COUNTS])


def format_table(results: list[Row]) -> Iterator[str]:
    titles = [f"{name:>13}" for name in SHARES] + [f"  {name}" for name in COUNTS]
    yield f"{'pooled (mean over cases)':<32} cases lines" + "".join(titles)
    yield format_row("all", [result["counts"] for result in results])
    for column in ("kind", "language", "repo"):
        yield ""
        for value in sorted({result[column] for result in results}):
            yield format_row(value, [result["counts"] for result in results if result[column] == value])
    yield ""
    for kind in LINE_KINDS:
        rows = [result["by_line_kind"][kind] for result in results]
        yield format_row(f"answers in {kind}", [row for row in rows if row["answers"]])
    unknown = sum(result["asked"] is None for result in results)
    fallbacks = sum(result["asked"] not in (None, result["query"]) for result in results)
    seconds = sum(result["seconds"] for result in results)
    yield f"\n{unknown} cases found no symbol, and {fallbacks} were asked in another form. {seconds:.0f} s."


def format_faults(result: Row) -> Iterator[str]:
    asked = "" if result["asked"] == result["query"] else f" (found by: {result['asked'] or 'nothing'})"
    yield f"{result['repo']} {result['commit'][:10]}^ {result['kind']} {result['query']}{asked}"
    yield from (f"    {fault:<15}{path}:{line}  {text}" for fault, path, line, text in result["faults"])


def read_rows(paths: Iterable[Path]) -> list[Row]:
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--clones", type=Path, required=True, help="the folder that holds owner+name/repo")
    parser.add_argument("--cases", type=Path, default=CASES, help="the folder that holds development/ and held_out/")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--grep", action="store_true", help="score `git grep -w` in place of the product")
    parser.add_argument("--held-out", action="store_true", help="score the held-out set, not the development set")
    parser.add_argument("--repo", action="append", help="only repositories whose owner/name contains this; repeatable")
    parser.add_argument("--language", action="append", choices=("python", "typescript", "java", "go", "csharp"))
    parser.add_argument("--kind", action="append", choices=("field", "setting", "route", "function"))
    parser.add_argument("--misses", action="store_true", help="list the answers without an edge, and the wrong edges")
    parser.add_argument("--results", type=Path, help="keep the results here and resume from them; a file per product")
    options = parser.parse_args()
    if options.misses and options.held_out:
        parser.error("--misses is only for the development set")
    return options


def main() -> None:
    options = parse_options()
    folder = options.cases / ("held_out" if options.held_out else "development")
    cases = [
        case
        for case in read_rows(sorted(folder.glob("*.jsonl")))
        if any(part.lower() in case["repo"].lower() for part in options.repo or [""])
        and case["language"] in (options.language or [case["language"]])
        and case["kind"] in (options.kind or [case["kind"]])
    ]
    if not cases:
        raise SystemExit("no case matches")
    kept = read_rows([options.results]) if options.results and options.results.exists() else []
    done = {(result["commit"], result["query"]): result for result in kept}
    to_do = [case for case in cases if (case["commit"], case["query"]) not in done]
    for repo, group in itertools.groupby(to_do, lambda case: case["repo"]):
        print(repo, file=sys.stderr, flush=True)
        for result in replay(list(group), options):
            done[result["commit"], result["query"]] = result
            if options.results:
                with options.results.open("a") as file:
                    print(json.dumps(result), file=file)
    results = [done[case["commit"], case["query"]] for case in cases]
    for result in results if options.misses else ():
        print(*format_faults(result), sep="\n")
    print(*format_table(results), sep="\n")


if __name__ == "__main__":
    main()
