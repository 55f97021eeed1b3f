"""Time a running MCP server on a Flask application with 5,000 routes, each of which a test and a script request."""

import argparse
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from mcp_client import Client

MODULES, ROUTES_PER_MODULE, QUERIES, EDITS = 100, 50, 30, 5
SETTLE_SECONDS = 2.1  # Files saved more recently than this are always read again.


def write(root: Path) -> None:
    application = "from flask import Flask\napp = Flask(__name__)\n"
    for m in range(MODULES):
        application += f'from area{m} import pages as p{m}\napp.register_blueprint(p{m}, url_prefix="/area{m}")\n'
        views, tests, script = f'from flask import Blueprint\npages = Blueprint("area{m}", __name__)\n', "", ""
        for r in range(ROUTES_PER_MODULE):
            views += f'@pages.get("/item{r}/<int:id>")\ndef read_{m}_{r}(id): return id\n'
            tests += f'def test_{m}_{r}(client): client.get("/area{m}/item{r}/7")\n'
            script += f"export function load{m}x{r}(id) {{ return fetch(`/area{m}/item{r}/${{id}}`) }}\n"
        for name, text in ((f"area{m}.py", views), (f"test_area{m}.py", tests), (f"area{m}.js", script)):
            (root / name).write_text(text)
    (root / "app.py").write_text(application)


def milliseconds(client: Client, tool: str, **arguments: object) -> float:
    started = time.perf_counter()
    client.call(tool, **arguments)
    return 1000 * (time.perf_counter() - started)


def measure(command: list[str], root: Path) -> dict[str, list[float]]:
    write(root)
    subprocess.run(["git", "init"], cwd=root, check=True, capture_output=True)
    time.sleep(SETTLE_SECONDS)
    subprocess.run([*command, "index"], cwd=root, check=True, capture_output=True)
    with Client([*command, "mcp"], root) as client:
        client.call("get_context", task="read an item")
        numbers = range(QUERIES)
        times = {
            "words": [milliseconds(client, "get_context", task=f"Change read_{n}_{n} to check ids") for n in numbers],
            "URL": [milliseconds(client, "get_context", task=f"500 on GET /area{n}/item{n}/7") for n in numbers],
            "impact": [milliseconds(client, "get_impact", symbol=f"read_{n}_{n}") for n in numbers],
            "after editing a route": [],
        }
        for n in range(EDITS):
            edited = root / f"area{n}.py"
            edited.write_text(edited.read_text().replace("/item0/", "/thing/"))
            times["after editing a route"].append(milliseconds(client, "get_context", task=f"Change read_{n}_0"))
    return times


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="synapses", help="how to run the product")
    with tempfile.TemporaryDirectory() as folder:
        for query, times in measure(shlex.split(parser.parse_args().command), Path(folder)).items():
            print(f"{query}: {statistics.median(times):.0f} ms")
