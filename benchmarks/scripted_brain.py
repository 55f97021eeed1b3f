"""Measure the bounds of Tier 1 with a scripted model server.

    scripted_brain.py best TASKS.jsonl [--reuse]    a model that picks the answers, and nothing else
    scripted_brain.py worst TASKS.jsonl [--reuse]   one that picks as many wrong candidates as it may, from the end
    scripted_brain.py faults FOLDER                 how long after the deadline each fault's packet comes, over MCP

The first two pass their arguments to score_context.py, and print what it does.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rapidfuzz.distance import Prefix

from mcp_client import Client

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from scripted_model import FAULTS, ScriptedModel

PICKS = 6
DEADLINE_SECONDS = 2


def knowing(tasks, *, is_helpful):
    def reply(prompt):
        asked, _, listing = prompt.removeprefix("Task:\n").rpartition("\n\nCandidates:\n")
        task = max(tasks, key=lambda task: Prefix.similarity(task["text"].replace("\r\n", "\n").strip(), asked))
        gold = {(item["path"], item["name"].replace("::", ".")) for item in task["gold"]}
        candidates = re.findall(r"(?m)^(E\d+) (.*?)(?:::(.*?)(?:[#(].*)?)?$", listing)
        right = [label for label, path, name in candidates if (path, name) in gold]
        wrong = [label for label, *_ in candidates[::-1] if label not in right]
        labels = (right or ["E1"]) if is_helpful else (wrong or right)
        return {"picks": [{"id": label, "why": "scripted"} for label in labels[:PICKS]]}

    return reply


def configure(server, **block):
    brain = {"enabled": True, "model": "scripted", "url": server.url, "timeout_seconds": 600} | block
    Path(os.environ["SYNAPSES_CONFIG"]).write_text(json.dumps({"brain": brain}))


def time_faults(model, root):
    call = {"task": "the session is not saved after a request fails", "format": "json"}
    with Client(["synapses", "mcp", "--path", root], Path(root)) as client:
        plain = json.loads(client.call("get_context", **call, brain_tier=0))["entities"]
        for name, (reply, _) in [*FAULTS.items(), ("down", (None, None))]:
            configure(model, model=name, timeout_seconds=DEADLINE_SECONDS)
            model.tier1 = lambda _, reply=reply: reply
            if name == "down":
                model.stop()
            started = time.perf_counter()
            packet = json.loads(client.call("get_context", **call, brain_tier=1))
            late = round(time.perf_counter() - started - DEADLINE_SECONDS, 2)
            same = packet["entities"] == plain
            print(json.dumps({"fault": name, "seconds_past_deadline": late, "same_entities": same} | packet["tier"]))


def main():
    if len(sys.argv) < 3 or sys.argv[1] not in ("best", "worst", "faults"):
        sys.exit(__doc__)
    mode, path, *options = sys.argv[1:]
    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SYNAPSES_CONFIG"] = f"{folder}/synapses.json"
        model.routes["/api/show"] = 200, {"modified_at": folder}  # So that no reply of an earlier run is in the cache.
        configure(model)
        if mode == "faults":
            return time_faults(model, path)
        tasks = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
        model.tier1 = knowing(tasks, is_helpful=mode == "best")
        scorer = Path(__file__).with_name("score_context.py")
        return subprocess.run([sys.executable, scorer, path, "--tier", "1", *options], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
