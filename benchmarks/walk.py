"""Check that a `modify` packet lists a function's callers, as a compiler or type checker resolved them.

    walk.py CALLS.jsonl.gz [--functions 100] [--seed 0]

The file starts with a line {"corpus": SPEC}; each other line is a call {"path", "line", "target": [{"path", "line"}]}.
Functions with 1 to 10 calling functions are sampled, and each is asked for by its id and by its qualified name.
"""

import argparse
import io
import json
import random
from collections import defaultdict
from pathlib import Path

from corpus import fetch
from score_calls import FUNCTIONS, holds, read_truth
from synapses import Project

MAX_CALLERS = 10


def true_callers(project, calls):
    stream = io.StringIO()
    project.export(stream)
    in_file = defaultdict(list)
    for row in map(json.loads, stream.getvalue().splitlines()):
        if row["type"] == "symbol":
            in_file[row["path"]].append(row)

    def function_at(place):
        functions = [s for s in in_file[place["path"]] if s["kind"] in FUNCTIONS and holds(s, place["line"])]
        return functions[-1] if functions else None

    callers = defaultdict(set)
    for call in calls:
        if isinstance(call["target"], list) and (caller := function_at(call)):
            for target in filter(None, map(function_at, call["target"])):
                callers[target["id"], target["qualified_name"]].add(caller["id"])
    return callers


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("calls", type=Path)
    parser.add_argument("--functions", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    header, calls = read_truth(options.calls)
    project = Project(fetch(header["corpus"]))
    callers = true_callers(project, calls)
    eligible = sorted(function for function, found in callers.items() if len(found) <= MAX_CALLERS)
    sample = random.Random(options.seed).sample(eligible, min(options.functions, len(eligible)))

    for form, position in (("id", 0), ("qualified name", 1)):
        listed, complete = 0, 0
        for function in sample:
            packet = project.context(f"Change {function[position]}", intent="modify")
            found = callers[function] & {entity["id"] for entity in packet.data["entities"]}
            listed += len(found)
            complete += found == callers[function]
        total = sum(len(callers[function]) for function in sample)
        figures = {"functions": len(sample), "callers": total, "listed": round(100 * listed / total, 1)}
        print(json.dumps({"asked_by": form, **figures, "functions_with_all": complete}))


if __name__ == "__main__":
    main()
