"""Score the graph's edges from component templates against what the framework's own compiler resolved.

    score_templates.py templates/*.jsonl.gz [--clones DIR] [--errors FILE]

recall      the share of a template's uses with a target in the project that have an edge to that target, on their line.
            A target that is not a symbol of the graph is a miss, and `without_symbol` counts those.
precision   the share of judged edges that are right. An edge is judged where the oracle resolved a use of that name on
            that line. A call of a file is also judged where the line has a component's tag.

Only `calls`, `references` and `renders` edges count, and those of confidence `possible` count for neither figure.
A file of answers has a header, `{framework, oracle, files}` with either `corpus` (a spec of corpus.py) or `repo`,
`commit` and an optional `folder` (DIR/owner+name/repo is its git directory). Then it has one row for each use:

    path, line  where the name is written
    name        the name as it is written
    kind        such as `component`, `prop`, `event`, `name` or `member`; recall is also given for each kind
    target      a list of the acceptable definitions, or `external`, `local` (the template declares it) or `unknown`.
                A definition is `{path, line, name}`, with the line of its name, or `{path}` for a whole file
"""

from __future__ import annotations

import argparse
import json
import re
import shlex
from collections import Counter, defaultdict
from pathlib import Path

from corpus import fetch
from score_apps import check_out, output
from score_calls import Row, holds, length, read_truth

EDGE_KINDS = ("calls", "references", "renders")


def acceptable(site: Row, in_file: dict[str, list[Row]]) -> set[str]:
    """Return the ids of the symbols that an edge from this use may point at."""
    found = set()
    for place in site["target"] if isinstance(site["target"], list) else ():
        if "line" in place:
            named = [s for s in in_file[place["path"]] if s["name"] == place["name"] and holds(s, place["line"])]
        else:
            named = [s for s in in_file[place["path"]] if s["kind"] == "file"]
        shortest = min(map(length, named), default=0)
        found |= {symbol["id"] for symbol in named if length(symbol) == shortest}
    return found


def folded(name: str) -> str:
    """A template may write `userName` as `user-name`, and a store as `$userName`."""
    return re.sub(r"[-$]", "", name).lower()


def is_judged_by(site: Row, edge: Row, target: Row) -> bool:
    if target["kind"] == "file":
        return bool(site["kind"] == "component" and edge["kind"] != "references")
    return folded(site["name"]) == folded(target["name"])


def percent(part: int, whole: int) -> float:
    return round(100 * part / max(whole, 1), 1)


def score(sites: list[Row], symbols: dict[str, Row], edges: list[Row]) -> tuple[Row, list[Row]]:
    """Return the figures, and the wrong edges and missed uses."""
    in_file = defaultdict(list)
    for symbol in symbols.values():
        in_file[symbol["path"]].append(symbol)
    accepted = {id(site): acceptable(site, in_file) for site in sites}
    at_line = defaultdict(list)
    for site in sites:
        at_line[site["path"], site["line"]].append(site)

    right, unjudged, errors, covered = 0, 0, [], set()
    for edge in {(symbols[e["source"]]["path"], e["target"], e["line"]): e for e in edges}.values():
        target, near = symbols[edge["target"]], at_line.get((symbols[edge["source"]]["path"], edge["line"]), [])
        agreeing = [site for site in near if target["id"] in accepted[id(site)]]
        judging = [site for site in near if is_judged_by(site, edge, target)]
        if agreeing:
            right += 1
            covered.update(map(id, agreeing))
        elif judging and all(site["target"] != "unknown" for site in judging):
            errors.append({"wrong": edge, "oracle": judging[0]["target"]})
        elif near:
            unjudged += 1

    wrong = len(errors)
    wanted = [site for site in sites if isinstance(site["target"], list)]
    errors += [{"missed": s, "has_symbol": bool(accepted[id(s)])} for s in wanted if id(s) not in covered]
    totals, found = Counter(s["kind"] for s in wanted), Counter(s["kind"] for s in wanted if id(s) in covered)
    figures = {
        "precision": percent(right, right + wrong),
        "recall": percent(len(covered), len(wanted)),
        "uses": len(wanted),
        "without_symbol": sum(not accepted[id(site)] for site in wanted),
        "unknown_uses": sum(site["target"] == "unknown" for site in sites),
        "judged_edges": right + wrong,
        "unjudged_edges": unjudged,
        "by_kind": {kind: f"{found[kind]}/{total}" for kind, total in sorted(totals.items())},
    }
    return figures, errors


def read_graph(synapses: list[str], root: Path) -> tuple[dict[str, Row], list[Row]]:
    output(*synapses, "index", "--rebuild", "--path", root)
    export = output(*synapses, "export", "--format", "jsonl", "--path", root)
    rows = [json.loads(line) for line in export.split("\n") if line]
    edges = [row for row in rows if row["type"] == "edge" and row["kind"] in EDGE_KINDS]
    symbols = {row["id"]: row for row in rows if row["type"] == "symbol"}
    return symbols, [edge for edge in edges if edge["confidence"] != "possible"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truth", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, metavar="DIR", help="needed for the projects that are repositories")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--errors", type=Path, help="write the wrong edges and missed uses here")
    options = parser.parse_args()

    all_errors = []
    for path in options.truth:
        header, sites = read_truth(path)
        if "corpus" in header:
            root = fetch(header["corpus"])
        elif options.clones:
            root = check_out(header, options.clones) / header.get("folder", "")
        else:
            parser.error(f"{path} needs --clones")
        figures, errors = score(sites, *read_graph(shlex.split(options.command), root))
        all_errors += errors
        project = header.get("corpus") or header["repo"]
        print(json.dumps({"framework": header["framework"], "project": project, **figures}), flush=True)
    if options.errors:
        options.errors.write_text("".join(json.dumps(error) + "\n" for error in all_errors), encoding="utf-8")


if __name__ == "__main__":
    main()
