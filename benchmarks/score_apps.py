"""Score the graph against how web applications are really wired, as their running frameworks recorded it.

    python benchmarks/score_apps.py benchmarks/apps/*.json.gz --clones DIR [--peer COMMAND] [--misses FILE]

route            the task "METHOD url" has the route's handler among the packet's first 3 entities
handler_test     the first test that impact recommends for a handler really runs it; a file or a helper is a miss
handler_file     some test in the file of that first recommendation runs it
tests_recall     of the test files that ran a function, the share that impact names
tests_precision  of the test files that impact names, the share that ran it; left out where it names none
template         the export leads from a handler to a template that it rendered, in at most 3 edges, none `possible`
template_direct  the same, without the templates that only another template extends or includes

The first five use seeded samples of at most 100: routes; handlers that a test requested and ran; functions that
at least one test ran, and at most a quarter of them. Only test files that were recorded count, for or against.
DIR/owner+name/repo is a git directory. Commits are checked out under $SYNAPSES_CORPORA (~/.cache/synapses-corpora).

One line of JSON is printed for each application, with its sample sizes in `n`, and a last line of means.
A figure with nothing to measure is null, and is left out of its mean. A refused call counts as a miss.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import random
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from codegraph_peer import Codegraph
from mcp_client import Client, ToolError

FIGURES = ("route", "handler_test", "handler_file", "tests_recall", "tests_precision", "template", "template_direct")
Row = dict[str, Any]
Result = tuple[str, float, Row]  # The figure, a score from 0 to 1, and what --misses shows.
Ask = Callable[..., Row]  # It takes the name and arguments of one of our tools.
T = TypeVar("T")


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def check_out(truth: Row, clones: Path) -> Path:
    name, commit = truth["repo"].replace("/", "+"), truth["commit"]
    cache = Path(os.environ.get("SYNAPSES_CORPORA") or "~/.cache/synapses-corpora").expanduser().resolve()
    root = cache / f"app-{name}-{commit[:12]}"
    if not root.is_dir():
        work = root.with_name(f".tmp-{os.getpid()}-{root.name}")
        output("git", "clone", "--quiet", "--shared", "--no-checkout", clones.resolve() / name / "repo", work)
        output("git", "-C", work, "update-ref", "--no-deref", "HEAD", commit)
        output("git", "-C", work, "read-tree", commit)
        subprocess.run(["git", "-C", work, "checkout-index", "-au"], check=False)  # A clone may lack large files.
        absent = output("git", "-C", work, "ls-files", "-z", "--deleted").split("\0")[:-1]
        output("git", "-C", work, "update-index", "--skip-worktree", "--", *absent)
        work.rename(root)
    return root


def sample(items: list[T]) -> list[T]:
    return random.Random(0).sample(items, min(100, len(items)))


def ask_synapses(client: Client, tool: str, **arguments: Any) -> Row:
    try:
        return dict(json.loads(client.call(tool, **arguments, format="json")))
    except ToolError as error:
        print(f"{arguments}: {error}", file=sys.stderr)
        return {"entities": [], "tests": []}


def is_function(symbol: Row, function: Row) -> bool:
    return bool(
        symbol["path"] == function["path"]
        and symbol["name"] == function["name"].rpartition(".")[2]
        and symbol["start_line"] <= function["line"] <= symbol["end_line"]
    )


def is_test(symbol: Row, test: Row) -> bool:
    return bool(symbol["path"] == test["path"] and f".{symbol['qualified_name']}".endswith(f".{test['name']}"))


def score_routes(truth: Row, ask: Ask) -> Iterator[Result]:
    for route in sample(truth["routes"]):
        task = f"{route['method'].replace('*', 'GET')} {route['url']}"
        top = ask("get_context", task=task, brain_tier=0)["entities"][:3]
        hit = any(is_function(entity, route["handler"]) for entity in top)
        yield "route", hit, {"task": task, **route, "top": [entity["id"] for entity in top]}


def score_tests(truth: Row, ask: Ask) -> Iterator[Result]:
    tests, functions = truth["tests"], truth["functions"]
    recorded = {test["path"] for test in tests}
    runners: dict[int, list[Row]] = defaultdict(list)
    for test in tests:
        for index in test["ran"]:
            runners[index].append(test)
    handlers = sample(sorted({index for test in tests for index in test["handlers"] if index in test["ran"]}))
    others = sample(sorted(index for index, found in runners.items() if len(found) <= len(tests) / 4))
    for index in sorted({*handlers, *others}):
        function = functions[index]
        reply = ask("get_impact", symbol=f"{function['path']}:{function['line']}", token_budget=1_000_000)
        if reply.get("omitted"):
            print(f"{function}: the reply was cut: {reply['omitted']}", file=sys.stderr)
        entries = [entry for entry in reply["tests"] if entry["path"] in recorded]
        named, real = {entry["path"] for entry in entries}, {test["path"] for test in runners[index]}
        shown = {"function": function, "first": [f"{entry['id']}: {entry.get('why')}" for entry in entries[:1]]}
        if index in handlers:
            hit = bool(entries) and any(is_test(entries[0], test) for test in runners[index])
            yield "handler_test", hit, {**shown, "real": sorted(real)}
            yield "handler_file", bool(entries) and entries[0]["path"] in real, {}
        if index in others:
            yield "tests_recall", len(named & real) / len(real), {**shown, "missing": sorted(real - named)}
            if named:
                yield "tests_precision", len(named & real) / len(named), {**shown, "wrong": sorted(named - real)}


def score_templates(truth: Row, export: str) -> Iterator[Result]:
    symbols: dict[str, list[Row]] = defaultdict(list)
    edges: dict[str, set[str]] = defaultdict(set)
    for row in map(json.loads, filter(None, export.split("\n"))):
        if row["type"] == "symbol":
            symbols[row["path"]].append(row)
        elif row["type"] == "edge" and row["confidence"] != "possible":
            edges[row["source"]].add(row["target"])
    for render in truth["renders"]:
        function, template = truth["functions"][render["function"]], render["template"]
        reached = {symbol["id"] for symbol in symbols[function["path"]] if is_function(symbol, function)}
        for _ in range(3):
            reached |= {target for source in reached for target in edges[source]}
        hit = any(symbol["id"] in reached for symbol in symbols[template])
        yield "template", hit, {**render, "function": function, "indexed": bool(symbols[template])}
        if not render.get("nested"):
            yield "template_direct", hit, {}


def score(truth: Row, options: argparse.Namespace) -> list[Result]:
    synapses, root = shlex.split(options.command), check_out(truth, options.clones)
    if options.peer:
        with Codegraph(root, options.peer) as peer:
            return [
                *score_routes(truth, peer.ask),
                *score_tests(truth, peer.ask),
                *score_templates(truth, peer.export()),
            ]
    output(*synapses, "index", *([] if options.reuse else ["--rebuild"]), "--path", root)
    with Client([*synapses, "mcp", "--path", str(root)], root) as client:
        ask = partial(ask_synapses, client)
        results = [*score_routes(truth, ask), *score_tests(truth, ask)]
    if truth["renders"]:
        results += score_templates(truth, output(*synapses, "export", "--format", "jsonl", "--path", root))
    return results


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(sum(known) / len(known), 1) if known else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truths", type=Path, nargs="+", metavar="FILE.json.gz")
    parser.add_argument("--clones", type=Path, required=True, metavar="DIR")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--peer", choices=("impact", "affected"), help="score codegraph, with this command for tests")
    parser.add_argument("--reuse", action="store_true", help="keep existing indexes, while only ranking changes")
    parser.add_argument("--misses", type=Path, help="write what fell short here, with what was returned")
    options = parser.parse_args()

    lines: list[Row] = []
    misses: list[Row] = []
    for path in options.truths:
        truth = json.loads(gzip.decompress(path.read_bytes()))
        results = score(truth, options)
        scores = {figure: [100 * value for name, value, _ in results if name == figure] for figure in FIGURES}
        sizes = {figure: len(values) for figure, values in scores.items()}
        lines.append({"app": truth["repo"], **{figure: mean(scores[figure]) for figure in FIGURES}, "n": sizes})
        print(json.dumps(lines[-1]), flush=True)
        misses += [
            {"app": truth["repo"], "figure": f, "score": float(v), **row} for f, v, row in results if row and v < 1
        ]
        if options.misses:
            options.misses.write_text("".join(json.dumps(miss) + "\n" for miss in misses), encoding="utf-8")
    print(json.dumps({"apps": len(lines), **{figure: mean(line[figure] for line in lines) for figure in FIGURES}}))


if __name__ == "__main__":
    main()
