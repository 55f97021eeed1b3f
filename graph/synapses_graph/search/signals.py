"""The signals that ranking adds up. Each gives every document a value of about 0 to 1.

Their weights are in weights.json, written by benchmarks/fit_ranking.py. A weight of 0 switches a signal off.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from synapses_graph.index.words import WORD
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, CONTAINER_KINDS, EdgeKind, Kind, Symbol
from synapses_graph.search.documents import Scores
from synapses_graph.search.evidence import Evidence

Signal = Callable[[Evidence], Scores]

TEXT_SIGNALS: dict[str, Signal] = {}
LATE_SIGNALS: dict[str, Signal] = {}  # These start from the best hits by the sum of the others.


def _text(signal: Signal) -> Signal:
    TEXT_SIGNALS[signal.__name__] = signal
    return signal


def _late(signal: Signal) -> Signal:
    LATE_SIGNALS[signal.__name__] = signal
    return signal


def _relative(evidence: Evidence, scores: Scores) -> Scores:
    """Scale to the best of the product code, so that short and long tasks weigh the same."""
    best = scores.max(where=evidence.documents.is_product, initial=0.0) or scores.max(initial=0.0)
    return np.minimum(scores / best, 1.5) if best else scores


# Words, of the whole task and of its first line.


@_text
def body_text(e: Evidence) -> Scores:
    return _relative(e, e.body.score(e.task.terms))


@_text
def body_title(e: Evidence) -> Scores:
    return _relative(e, e.body.score(e.task.title_terms))


@_text
def name_text(e: Evidence) -> Scores:
    return _relative(e, e.name.score(e.task.terms))


@_text
def name_title(e: Evidence) -> Scores:
    return _relative(e, e.name.score(e.task.title_terms))


@_text
def name_covered(e: Evidence) -> Scores:
    """The share of the symbol's name that the task contains."""
    return e.name.matches(e.task.terms) / np.maximum(e.documents.name_length, 1)


@_text
def title_covered(e: Evidence) -> Scores:
    """The share of the title, by rarity, that is anywhere in the symbol, its class's name or its path."""
    covered, documents = e.zeros(), e.documents
    for term in sorted(e.task.title_terms.keys() & e.body.idf.keys()):
        in_name = e.name.has(term)
        has_it = e.body.has(term) | in_name[documents.class_or_itself] | e.path.has(term)[documents.file]
        covered += e.body.idf[term] * has_it
    return _relative(e, covered)


@_text
def class_name_text(e: Evidence) -> Scores:
    return name_text(e)[e.documents.class_or_itself]


@_text
def class_name_title(e: Evidence) -> Scores:
    return name_title(e)[e.documents.class_or_itself]


@_text
def class_text(e: Evidence) -> Scores:
    return _relative(e, e.whole_class.score(e.task.terms))[e.documents.class_or_itself]


@_text
def class_title(e: Evidence) -> Scores:
    return _relative(e, e.whole_class.score(e.task.title_terms))[e.documents.class_or_itself]


@_text
def path_text(e: Evidence) -> Scores:
    return _relative(e, e.path.score(e.task.terms))[e.documents.file]


@_text
def path_title(e: Evidence) -> Scores:
    return _relative(e, e.path.score(e.task.title_terms))[e.documents.file]


@_text
def file_text(e: Evidence) -> Scores:
    return _relative(e, e.whole_file.score(e.task.terms))[e.documents.file]


@_text
def file_title(e: Evidence) -> Scores:
    return _relative(e, e.whole_file.score(e.task.title_terms))[e.documents.file]


# What the task names.


@_text
def named(e: Evidence) -> Scores:
    return e.spread(e.named)


@_text
def named_in_title(e: Evidence) -> Scores:
    return e.spread(e.named_in_title)


@_text
def named_with_owner(e: Evidence) -> Scores:
    return e.spread(e.named_with_owner)


@_text
def class_named(e: Evidence) -> Scores:
    return np.where(e.documents.in_class, named(e)[e.documents.parent], 0.0)


@_text
def file_named(e: Evidence) -> Scores:
    return e.spread(e.named_files)[e.documents.file]


@_text
def in_traceback(e: Evidence) -> Scores:
    """Frames nearer the end count for more."""
    return e.spread({frame.key: 1 / (len(e.frames) - depth) ** 0.5 for depth, frame in enumerate(e.frames)})


# What a symbol is, whatever the task.


@_text
def is_test(e: Evidence) -> Scores:
    return e.zeros() if e.task.asks_for_tests else e.documents.is_test.astype(np.float64)


@_text
def is_side_code(e: Evidence) -> Scores:
    return e.documents.is_side.astype(np.float64)


@_text
def is_class(e: Evidence) -> Scores:
    return e.documents.of_kind(*CLASS_KINDS).astype(np.float64)


@_text
def is_file(e: Evidence) -> Scores:
    return e.documents.of_kind(Kind.FILE, Kind.MODULE).astype(np.float64)


@_text
def is_variable(e: Evidence) -> Scores:
    return e.documents.of_kind(Kind.VARIABLE, Kind.TYPE, Kind.MACRO).astype(np.float64)


@_text
def is_section(e: Evidence) -> Scores:
    return e.documents.of_kind(Kind.SECTION).astype(np.float64)


@_text
def length(e: Evidence) -> Scores:
    """Work happens in long functions. A class's length is its methods', so it does not count."""
    lines = np.where(e.documents.of_kind(Kind.FUNCTION, Kind.METHOD), np.minimum(e.documents.code_lines, 150), 10)
    return np.log(np.maximum(lines, 1), dtype=np.float64) / math.log(150)


# The graph around the best hits.


def _passed_on(
    e: Evidence, leaders: list[tuple[Symbol, float]], neighbours: Callable[[Symbol], Iterable[int]]
) -> Scores:
    """Each leader shares its weight among its neighbours."""
    received: dict[int, float] = defaultdict(float)
    for leader, weight in leaders:
        keys = set(neighbours(leader)) - {leader.key}
        for key in keys:
            received[key] += weight / len(keys) ** 0.25
    return np.tanh(e.spread(received))


@_late
def called_by_hits(e: Evidence) -> Scores:
    return _passed_on(e, e.leaders, lambda hit: (edge.target for edge in e.edges_from(hit, EdgeKind.CALLS)))


@_late
def calls_hits(e: Evidence) -> Scores:
    return _passed_on(e, e.leaders, lambda hit: (edge.source for edge in e.edges_to(hit, EdgeKind.CALLS)))


@_late
def overridden_by_hits(e: Evidence) -> Scores:
    return _passed_on(e, e.leaders, lambda hit: (edge.target for edge in e.edges_from(hit, EdgeKind.OVERRIDES)))


@_late
def used_by_matching_tests(e: Evidence) -> Scores:
    kinds = (EdgeKind.CALLS, EdgeKind.REFERENCES)
    used = _passed_on(e, e.leading_tests, lambda test: (edge.target for edge in e.edges_from(test, *kinds)))
    return np.maximum(used, used[e.documents.class_or_itself] / 2)


# The source of the best hits.


@_late
def quotes_code(e: Evidence) -> Scores:
    """The task and the symbol share runs of three words: a pasted message or a pasted line."""
    wanted, shared = _runs(e.task.text), {}
    for hit in e.shortlist:
        first = hit.body_line if hit.kind in CALLABLE_KINDS else hit.start_line
        code = [] if hit.kind in CONTAINER_KINDS else e.graph.lines(hit.file_id)[first - 1 : hit.end_line]
        shared[hit.key] = math.log1p(len(wanted & _runs(" ".join(code)))) / 3
    return e.spread(shared)


def _runs(text: str) -> set[tuple[str, str, str]]:
    words = WORD.findall(text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))
