"""Score the routes of Rails applications against the tables that the real router made of their routes files.

    python benchmarks/score_rails_routes.py benchmarks/rails/*.json.gz --clones DIR [--errors]
    python benchmarks/score_rails_routes.py FILE.json.gz --clones DIR --record deb-spec | owner/name@commit

A row is a method and a pattern, once for each way to spell its optional parts. It agrees if Synapses lists it with the
same name and, where the controller's own file defines the action, with that method as its handler.
"""

from __future__ import annotations

import argparse
import gzip
import json
import re
import shlex
from pathlib import Path
from typing import Any

from corpus import fetch
from score_apps import check_out, output

Row = dict[str, Any]
ORACLE = Path(__file__).parent / "oracles" / "rails_routes.rb"


def spellings(pattern: str) -> set[str]:
    if part := re.search(r"\(([^()]*)\)", pattern.replace("(.:format)", "")):
        before, after = part.string[: part.start()], part.string[part.end() :]
        return spellings(before + after) | spellings(before + part[1] + after)
    return {"/" + "/".join(filter(None, pattern.replace("(.:format)", "").split("/")))}


def by_request(routes: list[Row]) -> list[tuple[tuple[str, str], Row]]:
    return [((route["method"], path), route) for route in routes for path in sorted(spellings(route["pattern"]))]


def agrees(real: Row, ours: Row) -> bool:
    handler = ours["handler"] and {key: ours["handler"][key] for key in ("path", "name")}
    return real["name"] in (None, ours["name"] or "") and real["handler"] in (None, handler)


def score(truth: Row, root: Path, synapses: list[str]) -> tuple[Row, list[Row]]:
    listed = json.loads(output(*synapses, "routes", "--json", "--token-budget", "1000000", "--path", root))["routes"]
    ours = by_request([route for route in listed if re.match(r"config/routes[./]", route["path"])])
    real = by_request(truth["routes"])
    missed = [row for key, row in real if not any(key == other and agrees(row, route) for other, route in ours)]
    extra = [row for key, row in ours if not any(key == other and agrees(route, row) for other, route in real)]
    figures = {
        "rows": len(real),
        "recall": round(100 - 100 * len(missed) / len(real), 1),
        "precision": round(100 - 100 * len(extra) / max(len(ours), 1), 1),
    }
    return figures, [{"missed": row} for row in missed] + [{"extra": row} for row in extra]


def root_of(truth: Row, clones: Path) -> Path:
    return fetch(truth["corpus"]) if "corpus" in truth else check_out(truth, clones)


def record(path: Path, application: str, clones: Path) -> None:
    repo, _, commit = application.partition("@")
    truth: Row = {"repo": repo, "commit": commit} if commit else {"corpus": application}
    truth["routes"] = json.loads(output("ruby", ORACLE, root_of(truth, clones)))
    path.write_bytes(gzip.compress(json.dumps(truth).encode(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truths", type=Path, nargs="+", metavar="FILE.json.gz")
    parser.add_argument("--clones", type=Path, required=True, metavar="DIR", help="as for score_apps.py")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--record", metavar="APPLICATION", help="write this application's table to the file, with ruby")
    parser.add_argument("--errors", action="store_true", help="print the rows that disagree")
    options = parser.parse_args()

    if options.record:
        record(options.truths[0], options.record, options.clones)
        return
    for path in options.truths:
        truth = json.loads(gzip.decompress(path.read_bytes()))
        figures, errors = score(truth, root_of(truth, options.clones), shlex.split(options.command))
        for line in [*(errors if options.errors else []), {"app": truth.get("repo") or truth["corpus"], **figures}]:
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
