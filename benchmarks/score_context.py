"""Score get_context on real tasks: does the packet hold the functions that the fix changed?

    score_context.py tasks/python.jsonl [--query title] [--tier 1] [--misses FILE]

file@1    the first entity is in a gold file
file@5    every gold file is among the first 5 distinct files of the entities
func@10   every gold function is among the packet's first 10 entities
shown     the Markdown reply prints the source of every gold function (over half of its lines, or 20)
whole     it prints all of them; this keeps `shown` honest, since agents edit from whole functions
named     every gold function is among the entities, or among the names in the packet's `more`
served    the packet was of the tier asked for, not a fallback

Only entities that the Markdown names count, and source counts only as `LINE<tab>text`.
For a tier above 0, name a settings file that enables the brain in $SYNAPSES_CONFIG.

The last line printed is the result, as JSON. A refused call counts as a miss.
"""

from __future__ import annotations

import argparse
import itertools
import json
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from corpus import fetch
from mcp_client import Client, ToolError

BYTES_PER_TOKEN = 3.5
Row = dict[str, Any]


def is_gold(entity: Row, gold: Row) -> bool:
    return bool(
        entity["path"] == gold["path"]
        and entity["name"] == gold["name"].replace("::", ".").rpartition(".")[2]
        and entity["start_line"] <= gold["end_line"]
        and entity["end_line"] >= gold["start_line"]
    )


def is_shown(reply: str, gold: Row, root: Path, *, whole: bool = False) -> bool:
    lines = (root / gold["path"]).read_text(encoding="utf-8", errors="replace").split("\n")
    body = {(n, lines[n - 1].strip()) for n in range(gold["start_line"], gold["end_line"] + 1)}
    telling = {(n, text) for n, text in body if len(text) > 12} or body
    printed = {(int(n), text.strip()) for n, text in re.findall(r"(?m)^ *(\d+)\t(.*)$", reply)}
    found = len(telling & printed)
    return found == len(telling) if whole else found >= 20 or found > len(telling) / 2


def judge(task: Row, packet: Row, reply: str, root: Path) -> dict[str, bool]:
    entities, more = ([s for s in packet.get(field, []) if s["name"] in reply] for field in ("entities", "more"))
    files = list(dict.fromkeys(entity["path"] for entity in entities))
    gold = task["gold"]
    return {
        "file@1": any(g["path"] in files[:1] for g in gold),
        "file@5": all(g["path"] in files[:5] for g in gold),
        "func@10": all(any(is_gold(entity, g) for entity in entities[:10]) for g in gold),
        "shown": all(is_shown(reply, g, root) for g in gold),
        "whole": all(is_shown(reply, g, root, whole=True) for g in gold),
        "named": all(any(is_gold(symbol, g) for symbol in entities + more) for g in gold),
    }


def run(tasks: list[Row], options: argparse.Namespace) -> Iterator[Row]:
    synapses = shlex.split(options.command)
    for spec, group in itertools.groupby(sorted(tasks, key=lambda t: t["corpus"]), lambda t: t["corpus"]):
        root = fetch(spec)
        print(spec, file=sys.stderr, flush=True)
        rebuild = [] if options.reuse else ["--rebuild"]
        subprocess.run([*synapses, "index", *rebuild, "--path", root], check=True, capture_output=True)
        with Client([*synapses, "mcp", "--path", str(root)], root) as client:
            for task in group:
                call = {
                    "mode": "intent",
                    "task": task[options.query],
                    "intent": options.intent,
                    "token_budget": options.budget,
                    "brain_tier": options.tier,
                }
                started = time.perf_counter()
                try:
                    reply = client.call("get_context", **call)
                    seconds = time.perf_counter() - started
                    packet = json.loads(client.call("get_context", **call, format="json"))
                    entities, served = packet["entities"], packet["tier"]["served"] == options.tier
                except ToolError as error:
                    print(f"{task['id']}: {error}", file=sys.stderr)
                    reply, packet, entities, served, seconds = "", {}, [], False, time.perf_counter() - started
                yield {
                    "task": task,
                    "hits": {**judge(task, packet, reply, root), "served": served},
                    "top": [entity["id"] for entity in entities[:10]],
                    "tokens": len(reply.encode()) / BYTES_PER_TOKEN,
                    "seconds": seconds,
                }


def summarise(results: list[Row], budget: int) -> Row:
    seconds = sorted(result["seconds"] for result in results)
    return {
        "tasks": len(results),
        **{name: round(100 * sum(r["hits"][name] for r in results) / len(results), 1) for name in results[0]["hits"]},
        "mean_tokens": round(sum(result["tokens"] for result in results) / len(results)),
        "over_budget": sum(result["tokens"] > budget for result in results),
        "p50_ms": round(1000 * seconds[len(seconds) // 2]),
        "p95_ms": round(1000 * seconds[int(len(seconds) * 0.95)]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--command", default="synapses", help="how to run the product")
    parser.add_argument(
        "--query", choices=["text", "title"], default="text", help="the whole report, or its first line"
    )
    parser.add_argument("--intent", default="debug")
    parser.add_argument("--budget", type=int, default=4000)
    parser.add_argument("--tier", type=int, default=0)
    parser.add_argument("--corpus", default="", help="only corpora whose spec holds this text")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth task, for a slow model")
    parser.add_argument("--reuse", action="store_true", help="keep existing indexes, while only ranking changes")
    parser.add_argument("--misses", type=Path, help="write the tasks that missed func@10 here, with what was returned")
    options = parser.parse_args()

    rows = [json.loads(line) for path in options.tasks for line in path.read_bytes().splitlines()]
    tasks = [row for row in rows if options.corpus.lower() in row["corpus"].lower()][:: options.every]
    if not tasks:
        sys.exit("no task matches")
    results = list(run(tasks, options))
    if options.misses:
        options.misses.write_text("".join(json.dumps(r) + "\n" for r in results if not r["hits"]["func@10"]))
    print(json.dumps(summarise(results, options.budget)))


if __name__ == "__main__":
    main()
