"""Fit the ranking weights to tasks whose answers are known, and measure what each signal adds.

    fit_ranking.py TASKS.jsonl... [--write] [--ablate]

A task is a line {"corpus", "title", "text", "gold": [{"path", "name", "start_line", "end_line"}]}, where `corpus`
is a spec for corpus.py and `gold` lists the functions that the real fix edited. Each task is used twice: whole, and
by its title alone. The model is a softmax over each task's candidates, with an L2 penalty.

Figures are func@10, the share of tasks with every gold function in the top ten. "Held out" fits on the other
projects only; the pool of candidates and the hits that feed the graph signals still come from the full fit.
"""

import argparse
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from corpus import fetch
from synapses_graph.index.index import Index
from synapses_graph.languages import is_supported
from synapses_graph.search.evidence import Evidence
from synapses_graph.search.ranking import SIGNAL_NAMES, WEIGHTS_FILE, signal_values, weighted_sum
from synapses_graph.search.task import read_task
from synapses_graph.sources.snapshot import Limits
from synapses_graph.sources.working_tree import WorkingTree

CANDIDATES = 600
PENALTY = 0.001
# Candidates and the graph signals depend on the weights, so fitting alternates with collecting them.
ROUNDS = 3
START = {"body_text": 1.0, "name_text": 1.0}
# Gold is always a function of the product, so a free fit would bury everything else. People ask about those too.
FLOORS = {"is_class": -3, "is_variable": -2, "is_file": -3, "is_section": -4, "is_test": -6, "is_side_code": -3}


@dataclass
class Example:
    project: str
    query: str
    values: np.ndarray  # A row for each candidate, a column for each signal.
    gold: list[int]  # Rows.
    is_complete: bool  # Every gold function is a candidate.


def collect(tasks, weights):
    by_corpus = defaultdict(list)
    for task in tasks:
        by_corpus[task["corpus"]].append(task)
    examples = []
    for spec, group in by_corpus.items():
        root = fetch(spec)
        index = Index(root, WorkingTree(root, is_supported, Limits()))
        examples += index.read(partial(examples_of, group, weights))
    return examples


def examples_of(tasks, weights, graph, _report):
    return [example(graph, task, query, weights) for task in tasks for query in ("text", "title")]


def example(graph, task, query, weights):
    evidence = Evidence(graph, read_task(task[query]))
    values = signal_values(evidence, weights, every=True)
    scores = np.where(evidence.matching, weighted_sum(evidence, values, weights), -np.inf)
    keys = [gold_key(graph, gold) for gold in task["gold"]]
    gold = [int(n) for n in evidence.documents.numbers([key for key in keys if key]) if evidence.matching[n]]
    best = [int(n) for n in np.argsort(-scores, kind="stable")[:CANDIDATES] if evidence.matching[n]]
    rows = list(dict.fromkeys(best + gold))
    table = np.column_stack([values[name][rows] for name in SIGNAL_NAMES])
    project = re.split(r"==|@\d|#", task["corpus"])[0]
    return Example(project, query, table, [rows.index(number) for number in gold], len(gold) == len(keys))


def gold_key(graph, gold):
    file, name = graph.file(gold["path"]), re.split(r"\.|::", gold["name"])[-1]
    for symbol in graph.symbols_of_file(file.file_id) if file else []:
        if symbol.name == name and symbol.start_line <= gold["end_line"] and symbol.end_line >= gold["start_line"]:
            return symbol.outer
    return None


def fit(examples, without=()):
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

    bounds = [(0, 0) if name in without else (FLOORS.get(name), None) for name in SIGNAL_NAMES]
    return minimize(loss, np.zeros(len(SIGNAL_NAMES)), jac=True, bounds=bounds, method="L-BFGS-B").x


def func_at_10(examples, weights_of):
    hits = defaultdict(list)
    for example in examples:
        top = np.argsort(-(example.values @ weights_of(example)), kind="stable")[:10]
        hits[example.query].append(example.is_complete and set(example.gold) <= set(top))
    return {query: round(100 * float(np.mean(found)), 1) for query, found in hits.items()}


def held_out(examples, without=()):
    projects = {example.project for example in examples}
    fits = {project: fit([e for e in examples if e.project != project], without) for project in projects}
    return func_at_10(examples, lambda example: fits[example.project])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help="replace the weights that the product uses")
    parser.add_argument("--ablate", action="store_true", help="fit again without each signal")
    options = parser.parse_args()
    tasks = [json.loads(line) for path in options.tasks for line in path.read_bytes().splitlines()]

    weights = START
    for _ in range(ROUNDS):
        examples = collect(tasks, weights)
        fitted = fit(examples)
        weights = {name: round(float(weight), 2) for name, weight in zip(SIGNAL_NAMES, fitted, strict=True)}
    print("weights", json.dumps(weights))
    print("fitted on all", func_at_10(examples, lambda _: fitted))
    print("held out", held_out(examples))
    for name in SIGNAL_NAMES if options.ablate else ():
        print("held out, without", name, held_out(examples, {name}), flush=True)
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
