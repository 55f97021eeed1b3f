"""Score the routes of Symfony applications against the tables that the real router made of them.

    python benchmarks/score_symfony_routes.py benchmarks/symfony/*.json.gz --clones DIR [--errors]
    php benchmarks/oracles/symfony_routes.php ... | python benchmarks/score_symfony_routes.py FILE --record REPO@COMMIT

A row is a method, a pattern, a name and a handler, and agrees only if all four do.
A handler outside the project counts as none.
"""

from __future__ import annotations

import argparse
import gzip
import json
import shlex
import sys
from pathlib import Path

from score_apps import Row, check_out, output

Route = tuple[str, str, str, str]


def handler_of(route: Row) -> str:
    return "{path} {name}".format(**route["handler"]) if route["handler"] else ""


def recorded_rows(truth: Row) -> set[Route]:
    return {
        (method, route["pattern"], route["name"], handler_of(route))
        for route in truth["routes"]
        for method in route["methods"] or ["*"]
    }


def listed_rows(root: Path, synapses: list[str]) -> set[Route]:
    """The routes of the project's other languages and of its tests are not the router's."""
    output(*synapses, "index", "--rebuild", "--path", root)
    rows = set()
    for route in json.loads(output(*synapses, "routes", "--json", "--budget", "1000000", "--path", root))["routes"]:
        if route["path"].endswith((".php", "ml")) and not route["path"].startswith("tests/"):
            rows.add((route["method"], route["pattern"], route["name"], handler_of(route)))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truths", type=Path, nargs="+", metavar="FILE.json.gz")
    parser.add_argument("--clones", type=Path, metavar="DIR", help="as for score_apps.py")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--record", metavar="REPO@COMMIT", help="write the table on standard input to the file")
    parser.add_argument("--errors", action="store_true", help="print the rows that disagree")
    options = parser.parse_args()

    if options.record:
        repo, _, commit = options.record.partition("@")
        table = {"repo": repo, "commit": commit, "routes": json.load(sys.stdin)}
        options.truths[0].write_bytes(gzip.compress(json.dumps(table).encode(), mtime=0))
        return
    if options.clones is None:
        parser.error("--clones is needed to score")
    for path in options.truths:
        truth = json.loads(gzip.decompress(path.read_bytes()))
        real, ours = recorded_rows(truth), listed_rows(check_out(truth, options.clones), shlex.split(options.command))
        for row in sorted(real ^ ours) if options.errors else ():
            print(json.dumps({"missed" if row in real else "extra": row}))
        recall, precision = (round(100 * len(real & ours) / max(len(rows), 1), 1) for rows in (real, ours))
        print(json.dumps({"app": path.name, "rows": len(real), "recall": recall, "precision": precision}), flush=True)


if __name__ == "__main__":
    main()
