"""Score the graph's call edges against what a compiler or type checker resolved.

    score_calls.py calls/python.jsonl.gz [--errors FILE]

recall      the share of call sites with a target in the corpus that have an edge to that target
precision   the share of judged edges that are right. An edge is judged where the oracle resolved
            a call of that name at that place; one for a call that is really external is wrong,
            and so is the wrong overload in Java. Calls of local variables are not judged.

Edges of confidence `possible` are guesses that the product marks as such: they count for neither.
Each line printed is one file's result, as JSON.
"""

from __future__ import annotations

import argparse
import gzip
import json
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

from corpus import fetch

Row = dict[str, Any]
FUNCTIONS = ("function", "method")
MAX_HEADER_LINES = 12  # Decorators and annotations between a definition's first line and its name.


def acceptable(site: Row, in_file: dict[str, list[Row]]) -> set[str]:
    """Return the ids of the symbols that an edge from this site may point at."""

    def defined_at(place: Row) -> list[Row]:
        around = [s for s in in_file[place["path"]] if holds(s, place["line"]) and s["id"] != s["path"]]
        tightest = min(map(length, around), default=0)
        return [s for s in around if length(s) == tightest and place["line"] - s["start_line"] <= MAX_HEADER_LINES]

    if not isinstance(site["target"], list):
        return set()
    found = [symbol for place in site["target"] for symbol in defined_at(place)]
    if exact := site.get("exact"):  # The chosen overload, or a constructor's class.
        found = [s for s in found if s["path"] == exact["path"] and holds(s, exact["line"])]
    return {symbol["id"] for symbol in found}


def holds(symbol: Row, line: int) -> bool:
    return bool(symbol["start_line"] <= line <= symbol["end_line"])


def length(symbol: Row) -> int:
    return int(symbol["end_line"] - symbol["start_line"])


def is_caller(source: Row, line: int, neighbours: list[Row]) -> bool:
    """A call inside a function belongs to a function, not to the class or file around it."""
    if source["kind"] in FUNCTIONS:
        return holds(source, line)
    return not any(
        s["kind"] in FUNCTIONS and s["start_line"] < line < s["end_line"] and length(s) < length(source)
        for s in neighbours
    )


def score(sites: list[Row], symbols: dict[str, Row], edges: list[Row]) -> tuple[Row, list[Row]]:
    """Return the figures, and the wrong edges and missed sites."""
    in_file = defaultdict(list)
    for symbol in symbols.values():
        in_file[symbol["path"]].append(symbol)
    at_line = defaultdict(list)
    for site in sites:
        site["accepted"] = acceptable(site, in_file)
        at_line[site["path"], site["line"]].append(site)
    edges = list({(e["source"], e["target"], e["line"]): e for e in edges}.values())

    right, errors, covered = 0, [], set()
    for edge in edges:
        source, target, line = symbols[edge["source"]], symbols[edge["target"]], edge["line"]
        near = at_line.get((source["path"], line), [])
        agreeing = [site for site in near if target["id"] in site["accepted"]]
        namesakes = [site for site in near if site["name"] == target["name"]]
        if agreeing and is_caller(source, line, in_file[source["path"]]):
            right += 1
            covered.update(map(id, agreeing))
        elif agreeing:
            errors.append({"wrong": edge, "oracle": "another caller"})
        elif namesakes and all(site["target"] not in ("unknown", "local") for site in namesakes):
            errors.append({"wrong": edge, "oracle": namesakes[0].get("exact") or namesakes[0]["target"]})

    wrong = len(errors)
    wanted = [site for site in sites if isinstance(site["target"], list)]
    errors += [{"missed": {k: v for k, v in s.items() if k != "accepted"}} for s in wanted if id(s) not in covered]
    figures = {
        "precision": round(100 * right / max(right + wrong, 1), 1),
        "recall": round(100 * len(covered) / len(wanted), 1),
        "sites": len(wanted),
        "judged_edges": right + wrong,
        "unjudged_edges": len(edges) - right - wrong,
    }
    return figures, errors


def read_truth(path: Path) -> tuple[Row, list[Row]]:
    header, *sites = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    return header, sites


def read_graph(synapses: list[str], root: Path) -> tuple[dict[str, Row], list[Row]]:
    subprocess.run([*synapses, "index", "--rebuild", "--path", root], check=True, capture_output=True)
    export = subprocess.run([*synapses, "export", "--format", "jsonl", "--path", root], check=True, capture_output=True)
    rows = [json.loads(line) for line in export.stdout.splitlines()]
    symbols = {row["id"]: row for row in rows if row["type"] == "symbol"}
    calls = [row for row in rows if row["type"] == "edge" and row["kind"] == "calls"]
    if not all(edge.get("line") for edge in calls):
        raise SystemExit("a call edge has no line")
    return symbols, [edge for edge in calls if edge["confidence"] != "possible"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truth", type=Path, nargs="+")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--errors", type=Path, help="write the wrong edges and missed sites here")
    options = parser.parse_args()

    all_errors = []
    for path in options.truth:
        header, sites = read_truth(path)
        figures, errors = score(sites, *read_graph(shlex.split(options.command), fetch(header["corpus"])))
        all_errors += errors
        print(json.dumps({"language": header["language"], "corpus": header["corpus"], **figures}), flush=True)
    if options.errors:
        options.errors.write_text("".join(json.dumps(error) + "\n" for error in all_errors))


if __name__ == "__main__":
    main()
