"""Claims a second, and their latency, for many agents that each have a real MCP server on one checkout.

    claims.py [--agents 32] [--seconds 30] [--corpus SPEC_OR_FOLDER]

Each agent claims a random function, holds it for a pause, gives it up and starts again. With no pause that is the most
that the machine can do. It runs on a copy, once on SQLite and once on a PostgreSQL of its own, which syncs its commits.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from mcp_client import Client
from speed import SYNAPSES, copy_of, source_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from postgres_server import PostgresServer

FUNCTIONS = 500  # Few enough for some claims to meet.
PAUSES = (0, 5)


def functions_in(root):
    exported = subprocess.run([*SYNAPSES, "export", "--path", root], check=True, capture_output=True).stdout
    rows = map(json.loads, exported.splitlines())
    ids = [row["id"] for row in rows if row["kind"] == "method" and "test" not in row["id"] and row["id"][-1].isalpha()]
    middle = max(len(ids) - FUNCTIONS, 0) // 2
    return ids[middle : middle + FUNCTIONS]


def work(client, number, functions, pause, seconds):
    """Return the time and the reply of each claim."""
    chance, end, claims = random.Random(number), time.monotonic() + seconds, []
    time.sleep(chance.uniform(0, pause))
    while (started := time.monotonic()) < end:
        reply = json.loads(client.call("tasks", action="claim", targets=chance.choice(functions), format="json"))
        claims.append((time.monotonic() - started, reply))
        time.sleep(pause * chance.uniform(0.5, 1.5))
        if reply["granted"]:
            client.call("tasks", action="release")
    return claims


def measure(root, functions, options):
    with ExitStack() as servers, ThreadPoolExecutor(options.agents) as pool:
        clients = [servers.enter_context(Client([*SYNAPSES, "mcp"], root)) for _ in range(options.agents)]
        for client in clients:
            client.call("tasks", action="claim", targets=functions[0])
            client.call("tasks", action="release")
        for pause in PAUSES:
            runs = [pool.submit(work, c, n, functions, pause, options.seconds) for n, c in enumerate(clients)]
            claims = [claim for run in runs for claim in run.result()]
            times = [round(1000 * seconds) for seconds, _ in claims]
            yield {
                "pause": pause,
                "claims_a_second": round(len(claims) / options.seconds, 1),
                "p50_ms": statistics.median_low(times),
                "p95_ms": sorted(times)[int(0.95 * len(times))],
                "max_ms": max(times),
                "claims": len(claims),
                "refused": sum(not reply["granted"] for _, reply in claims),
                "coupled": sum(bool(reply["coupled"]) for _, reply in claims),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agents", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--corpus", default="pypi:Django==4.2")
    options = parser.parse_args()
    source = source_of(options.corpus)
    with tempfile.TemporaryDirectory() as folder, PostgresServer(is_durable=True) as server:
        root = copy_of(source, Path(folder) / "project")
        (root / "synapses.json").write_text('{"state": {"project": "benchmark"}}')
        functions = functions_in(root)
        for database, url in (("SQLite", ""), ("PostgreSQL", server.new_database())):
            os.environ["SYNAPSES_STATE_URL"] = url
            for result in measure(root, functions, options):
                print(json.dumps({"database": database, "agents": options.agents} | result), flush=True)


if __name__ == "__main__":
    main()
