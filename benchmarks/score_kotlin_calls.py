"""Score Kotlin's call edges as score_calls.py does, on projects that are named by a repository and a commit.

    python benchmarks/score_kotlin_calls.py benchmarks/kotlin/*.jsonl.gz --clones DIR [--errors FILE]

DIR/owner+name/repo is a git directory. Two things differ from the other languages, and both concern constructors.
A secondary one is judged under its class's name, so that an edge to the wrong one counts as wrong. And a property that
takes part in no call is no candidate for the compiler's target, since `class A(val b: B)` has one on its first line.
"""

from __future__ import annotations

import argparse
import json
import shlex
from pathlib import Path

from score_apps import check_out
from score_calls import Row, read_graph, read_truth, score


def judged_symbols(symbols: dict[str, Row], edges: list[Row]) -> dict[str, Row]:
    in_calls = {edge[end] for edge in edges for end in ("source", "target")}
    judged = {key: symbol for key, symbol in symbols.items() if symbol["kind"] != "variable" or key in in_calls}
    for key, symbol in judged.items():
        if symbol["name"] == "constructor":
            symbol["name"] = key.partition("::")[2].partition(".constructor")[0].rpartition(".")[2]
    return judged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truth", type=Path, nargs="+")
    parser.add_argument("--clones", type=Path, required=True, metavar="DIR")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--errors", type=Path, help="write the wrong edges and missed sites here")
    options = parser.parse_args()

    all_errors = []
    for path in options.truth:
        header, sites = read_truth(path)
        symbols, edges = read_graph(shlex.split(options.command), check_out(header, options.clones))
        figures, errors = score(sites, judged_symbols(symbols, edges), edges)
        all_errors += errors
        print(json.dumps({"repo": header["repo"], **figures}), flush=True)
    if options.errors:
        options.errors.write_text("".join(json.dumps(error) + "\n" for error in all_errors))


if __name__ == "__main__":
    main()
