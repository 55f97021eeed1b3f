"""Score the routes of Laravel applications against the tables that the real router made of their route files.

    python benchmarks/score_laravel_routes.py benchmarks/laravel/*.json.gz --clones DIR [--errors]
    python benchmarks/score_laravel_routes.py FILE.json.gz --clones DIR --record owner/name@commit MOUNT...

A row is a method and a pattern. It agrees if Synapses lists it with the same name, with at least its middleware, and,
where the controller's own file defines the action, with that method as its handler. A route for any method is one row.
Only the routes under `routes/` count against precision, since the router ran no others.
"""

from __future__ import annotations

import argparse
import gzip
import json
import re
import shlex
from pathlib import Path
from typing import Any

from score_apps import check_out, output

Row = dict[str, Any]
ORACLE = Path(__file__).parent / "oracles" / "laravel_routes.php"


def handler_of(action: str, root: Path) -> str | None:
    """Return the id of an action's method, if Composer's autoloader would find it in the class's own file."""
    controller, _, method = action.partition("@")
    for prefix, folder in json.loads((root / "composer.json").read_bytes())["autoload"]["psr-4"].items():
        path = Path(folder, controller.removeprefix(prefix).replace("\\", "/") + ".php")
        is_there = controller.startswith(prefix) and (root / path).is_file()
        if is_there and re.search(rf"function {method or '__invoke'}\s*\(", (root / path).read_text(errors="replace")):
            return f"{path}::{path.stem}.{method or '__invoke'}"
    return None


def record(path: Path, application: str, mounts: list[str], clones: Path) -> None:
    repo, _, commit = application.partition("@")
    truth: Row = {"repo": repo, "commit": commit, "mounts": mounts, "routes": []}
    root = check_out(truth, clones)
    for route in map(json.loads, output("php", ORACLE, root, *mounts).splitlines()):
        route["pattern"] = "/" + route.pop("uri").strip("/")
        route["handler"] = handler_of(route.pop("action"), root)
        route["name"] = None if (route["name"] or ".").endswith(".") else route["name"]  # It is only a group's prefix.
        route["middleware"] = [name.rpartition("\\")[2] for name in route["middleware"] if isinstance(name, str)]
        truth["routes"].append(route)
    path.write_bytes(gzip.compress(json.dumps(truth).encode(), mtime=0))


def request_of(route: Row) -> tuple[str, str]:
    """The router drops the field from `{post:slug}`."""
    return route["method"], re.sub(r":\w+(?=\??\})", "", route["pattern"])


def agrees(real: Row, ours: Row) -> bool:
    has_middleware = set(real["middleware"]) <= set(ours["middleware"])
    is_same = request_of(real) == request_of(ours) and real["name"] == (ours["name"] or None)
    return is_same and has_middleware and real["handler"] in (None, (ours["handler"] or {}).get("id"))


def score(truth: Row, root: Path, synapses: list[str]) -> tuple[Row, list[Row]]:
    output(*synapses, "index", "--path", root)
    listed = json.loads(output(*synapses, "routes", "--json", "--token-budget", "1000000", "--path", root))["routes"]
    ours, real = [route for route in listed if route["path"].startswith("routes/")], truth["routes"]
    missed = [row for row in real if not any(agrees(row, route) for route in listed)]
    extra = [route for route in ours if not any(agrees(row, route) for row in real)]
    figures = {
        "rows": len(real),
        "recall": round(100 - 100 * len(missed) / len(real), 1),
        "precision": round(100 - 100 * len(extra) / max(len(ours), 1), 1),
    }
    return figures, [{"missed": row} for row in missed] + [{"extra": row} for row in extra]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("truths", type=Path, nargs="+", metavar="FILE.json.gz")
    parser.add_argument("--clones", type=Path, required=True, metavar="DIR", help="as for score_apps.py")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument("--record", nargs="+", metavar="ARGUMENT", help="write an application's table, with php")
    parser.add_argument("--errors", action="store_true", help="print the rows that disagree")
    options = parser.parse_args()

    if options.record:
        record(options.truths[0], options.record[0], options.record[1:], options.clones)
        return
    for path in options.truths:
        truth = json.loads(gzip.decompress(path.read_bytes()))
        figures, errors = score(truth, check_out(truth, options.clones), shlex.split(options.command))
        for line in [*(errors if options.errors else []), {"app": truth["repo"], **figures}]:
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
