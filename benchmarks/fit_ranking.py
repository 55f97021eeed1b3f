"""Fit the ranking weights to tasks whose answers are known, and measure what each signal adds.

    fit_ranking.py TASKS.jsonl... [--write] [--ablate]

A task is a line {"corpus", "title", "text", "gold": [{"path", "name", "start_line", "end_line"}]}, where `corpus`
is a spec for corpus.py and `gold` lists the functions that the real fix edited. Each task is used twice: whole, and
by its title alone. The model is a softmax over each task's candidates, with an L2 penalty. The broad weights are
fitted first, and the final ones on the shortlists that those choose.

Figures are func@10, the share of tasks with every gold function in the top ten. "Held out" scores each project with
weights of both kinds that were fitted on the others alone. --ablate fits the final weights without each signal, with
each project held out of that fit, and also gives the loss, which is less noisy: the mean of -ln(the gold's chance).
"""

import argparse
import json
import re
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize

from corpus import fetch
from synapses.config.settings import Settings
from synapses_graph.index.index import Index
from synapses_graph.search.broad_signals import BROAD_SIGNALS
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.ranking import (
    FINAL_STAGE_SIGNALS,
    SIGNAL_WEIGHTS_FILE,
    SignalWeights,
    evaluate_on_shortlist,
    sum_broad_signals,
)
from synapses_graph.search.shortlist import Shortlist
from synapses_graph.search.task import parse_task_text

CANDIDATES = 600
PENALTY = 0.001
START = {"body_text": 2.0, "title_covered": 3.0, "is_test": -3.0, "is_section": -3.0}
# Gold is always a function of the product, so a free fit would bury everything else. People ask about those too.
FLOORS = {"is_class": -3, "is_variable": -2, "is_file": -3, "is_section": -4, "is_test": -6, "is_side_code": -3}
# Prose seldom reaches the tasks' shortlists, so the fit cannot see that it should follow code with the same words.
CEILINGS = {"is_section": -2}


@dataclass
class Example:
    project: str
    group: str  # Python or the others, and the whole text or the title.
    values: np.ndarray  # A row for each candidate, a column for each signal.
    gold: list[int]  # Rows.
    wanted: int  # How many gold functions there are, candidates or not.


def project_of(task):
    return re.split(r"==|@\d|#", task["corpus"])[0]


def collect(tasks, candidates, weights_by_project):
    by_corpus = defaultdict(list)
    for task in tasks:
        by_corpus[task["corpus"]].append(task)
    with ProcessPoolExecutor() as pool:
        groups = pool.map(partial(examples_in_corpus, candidates, weights_by_project), by_corpus.values())
        return [example for group in groups for example in group]


def examples_in_corpus(candidates, weights_by_project, tasks):
    root, weights = fetch(tasks[0]["corpus"]), weights_by_project[project_of(tasks[0])]

    def examples(graph, _report):
        return [example(graph, task, query, candidates, weights) for task in tasks for query in ("text", "title")]

    return Index(root, Settings().working_tree(root)).read(examples)


def example(graph, task, query, candidates, weights):
    evidence = TaskEvidence(graph, parse_task_text(task[query]))
    numbers, columns = candidates(evidence, sum_broad_signals(evidence, weights))
    keys = {gold_key(graph, gold) for gold in task["gold"]}
    gold = np.flatnonzero(np.isin(evidence.documents.keys[numbers], [key for key in keys if key])).tolist()
    language = "python" if task["gold"][0]["path"].endswith(".py") else "others"
    return Example(project_of(task), f"{language} {query}", np.column_stack(columns), gold, len(keys))


def broad_candidates(evidence, scores):
    numbers = evidence.top_documents(scores, CANDIDATES, evidence.matching_documents_mask)
    return numbers, [signal(evidence)[numbers] for signal in BROAD_SIGNALS.values()]


def final_candidates(evidence, scores):
    shortlist = Shortlist(evidence, scores, evidence.matching_documents_mask)
    return shortlist.ids, [evaluate_on_shortlist(shortlist, name) for name in FINAL_STAGE_SIGNALS]


def gold_key(graph, gold):
    file, name = graph.file(gold["path"]), re.split(r"\.|::", gold["name"])[-1]
    for symbol in graph.symbols_of_file(file.file_id) if file else []:
        if symbol.name == name and symbol.start_line <= gold["end_line"] and symbol.end_line >= gold["start_line"]:
            return symbol.outermost_key
    return None


def fit(examples, names, without=(), start=None):
    usable = [example for example in examples if example.gold]
    values = np.concatenate([example.values for example in usable])
    sizes = [len(example.values) for example in usable]
    starts = np.cumsum([0, *sizes[:-1]])
    mean_gold = np.mean([example.values[example.gold].mean(axis=0) for example in usable], axis=0)

    def loss(weights):
        odds = np.exp(values @ weights)
        totals = np.add.reduceat(odds, starts)
        mean_expected = odds / np.repeat(totals, sizes) @ values / len(usable)
        penalty = PENALTY * weights @ weights / 2
        return np.log(totals).mean() - mean_gold @ weights + penalty, mean_expected - mean_gold + PENALTY * weights

    bounds = [(0, 0) if name in without else (FLOORS.get(name), CEILINGS.get(name)) for name in names]
    first = [(start or {}).get(name, 0.0) for name in names]
    fitted = minimize(loss, first, jac=True, bounds=bounds, method="L-BFGS-B", options={"ftol": 1e-7}).x
    return {name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)}


def fits_without_each_project(examples, start, without=()):
    projects = {example.project for example in examples}
    return {p: fit([e for e in examples if e.project != p], list(start), without, start) for p in projects}


def figures(examples, weights_by_project):
    hits, losses = defaultdict(list), []
    for example in examples:
        scores = example.values @ list(weights_by_project[example.project].values())
        top = np.argsort(-scores, kind="stable")[:10]
        hits[example.group].append(len(set(example.gold) & set(top)) == example.wanted)
        losses += [np.logaddexp.reduce(scores) - scores[example.gold].mean()] if example.gold else []
    shares = {group: round(100 * float(np.mean(found)), 1) for group, found in sorted(hits.items(), reverse=True)}
    return json.dumps(shares | {"loss": round(float(np.mean(losses)), 3)})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="replace the weights that the product uses")
    parser.add_argument("--ablate", nargs="*", metavar="A,B", help="fit again without each signal, or each such set")
    options = parser.parse_args()
    tasks = [json.loads(line) for path in options.tasks for line in path.read_bytes().splitlines()]
    for_all = partial(dict.fromkeys, set(map(project_of, tasks)))

    broad = START
    for _ in range(2):  # The candidates depend on the weights.
        wide = collect(tasks, broad_candidates, for_all(broad))
        broad = fit(wide, BROAD_SIGNALS)
    short = collect(tasks, final_candidates, for_all(broad))
    final = fit(short, FINAL_STAGE_SIGNALS)
    encoded = msgspec.json.encode(SignalWeights(broad, final))
    print(encoded.decode())
    if options.write:
        SIGNAL_WEIGHTS_FILE.write_bytes(msgspec.json.format(encoded) + b"\n")

    other_broad = fits_without_each_project(wide, broad)
    held_out = collect(tasks, final_candidates, other_broad)
    print("fitted on all", figures(short, for_all(final)))
    print("held out, broad alone", figures(wide, other_broad))
    print("held out", figures(held_out, fits_without_each_project(short, final)), flush=True)
    for names in () if options.ablate is None else options.ablate or FINAL_STAGE_SIGNALS:
        print(
            "without", names, figures(held_out, fits_without_each_project(short, final, names.split(","))), flush=True
        )


if __name__ == "__main__":
    main()
