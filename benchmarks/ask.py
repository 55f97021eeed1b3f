"""Put the questions in ask_questions.toml to a model through `ask`, and score its answers.

    ask.py MODEL

The server and the limits are those of your own settings. Each answer is printed, as a pattern can be fooled.
"""

import json
import re
import statistics
import sys
import tomllib
from pathlib import Path

from corpus import fetch
from synapses import Project


def judged(question, reply):
    first, last = question["lines"]
    answer, citations, steps = reply["answer"] or "", reply["citations"], reply["steps"]
    return {
        "answered": bool(answer),
        "right": all(re.search(pattern, answer, re.IGNORECASE) for pattern in question["says"]),
        "cites_the_proof": any(c["path"] == question["path"] and first <= c["line"] <= last for c in citations),
        "citations": len(citations),
        "flagged": sum(not citation["was_read"] for citation in citations),
        "steps": len(steps),
        "invalid_steps": sum(step["action"] == "invalid" for step in steps),
    }


def main(model):
    listed = tomllib.loads(Path(__file__).with_name("ask_questions.toml").read_text(encoding="utf-8"))
    project, rows, seconds = Project(fetch(listed["corpus"])), [], []
    for question in listed["questions"]:
        reply = project.ask(question["prompt"], model=model).data
        rows.append(judged(question, reply))
        seconds.append(reply["seconds"])
        told = {key: reply[key] for key in ("answer", "citations", "fallback_reason", "seconds")}
        print(json.dumps({"prompt": question["prompt"], **told, "score": rows[-1]}), file=sys.stderr, flush=True)
    totals = {key: sum(row[key] for row in rows) for key in rows[0]}
    print(json.dumps({"model": model, "questions": len(rows), **totals, "median_seconds": statistics.median(seconds)}))


if __name__ == "__main__":
    main(sys.argv[1])
