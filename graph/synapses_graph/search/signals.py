"""The broad signals, which choose a shortlist. Each gives every document a value of about 0 to 1."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from synapses_graph.model import CLASS_KINDS, ORDINAL_BITS, Kind, symbol_key
from synapses_graph.search.documents import Documents, Scores, relative
from synapses_graph.search.evidence import Evidence

Signal = Callable[[Evidence], Scores]

BROAD_SIGNALS: dict[str, Signal] = {}

_LONGEST = 150  # Lines. A function gains nothing by being longer.
_MOST_WORDS = 800  # Nor by having more words.
_MAX_FILE_NAMES = 800  # Of a task's distinct words, how many are looked up as one.


def _register(name: str, compute: Signal, cache_of: Callable[[Evidence], dict[str, Scores]]) -> Signal:
    def signal(e: Evidence) -> Scores:
        if name not in (cache := cache_of(e)):
            cache[name] = compute(e)
        return cache[name]

    BROAD_SIGNALS[name] = signal
    return signal


def _signal(compute: Signal) -> Signal:
    """Register a signal that is computed once for each task."""
    return _register(compute.__name__, compute, lambda e: e.signals)


def _trait(compute: Callable[[Documents], Scores]) -> Signal:
    """Register a signal that is the same for every task, and so is cached with the documents."""
    return _register(compute.__name__, lambda e: compute(e.documents), lambda e: e.documents.traits)


def _relative(e: Evidence, scores: Scores) -> Scores:
    return relative(scores, e.documents.is_product)


# Words, of the whole task and of its first line.


@_signal
def body_text(e: Evidence) -> Scores:
    return _relative(e, e.body.score(e.emphasis.whole))


@_signal
def name_covered(e: Evidence) -> Scores:
    """The share of the symbol's name that the task contains."""
    return e.name.matches(e.task.terms) / np.maximum(e.documents.name_length, 1)


@_signal
def title_in_address(e: Evidence) -> Scores:
    """The share of the title, by rarity, that is in the symbol's name, its class's name or its path."""
    return _relative(e, e.title_cover[0])


@_signal
def title_covered(e: Evidence) -> Scores:
    """The share that is there or in its body."""
    return _relative(e, e.title_cover[1])


@_signal
def path_text(e: Evidence) -> Scores:
    return _relative(e, e.path.score(e.emphasis.whole))[e.documents.file]


@_signal
def file_text(e: Evidence) -> Scores:
    return _relative(e, e.whole_file.score(e.emphasis.written))[e.documents.file]


@_signal
def file_title(e: Evidence) -> Scores:
    return _relative(e, e.whole_file.score(e.emphasis.title))[e.documents.file]


# What the task names.


@_signal
def named_with_owner(e: Evidence) -> Scores:
    return e.spread(e.named_with_owner)


@_signal
def class_named(e: Evidence) -> Scores:
    return e.spread(e.named)[e.documents.parent] * e.documents.in_class


@_signal
def file_named(e: Evidence) -> Scores:
    return e.spread_over_files(e.named_files)


@_signal
def file_repeated(e: Evidence) -> Scores:
    """How often the file's name is a word of the task, as in `parser: fix...` or `admin.site`."""
    counts = Counter(word.decode().lower() for word in e.words)
    found = {key: math.log1p(counts[name]) / 2 for name, key, _ in e.graph.files_called(list(counts)[:_MAX_FILE_NAMES])}
    return e.spread_over_files(found)


@_signal
def file_defines_title_name(e: Evidence) -> Scores:
    by_file = defaultdict[int, list[float]](list)
    for (key, value), number in zip(e.named_in_title.items(), e.documents.numbers([*e.named_in_title]), strict=True):
        by_file[symbol_key(key >> ORDINAL_BITS)].append(value * e.documents.is_main[number])
    return e.spread_over_files({file: math.tanh(math.fsum(values)) for file, values in by_file.items()})


@_signal
def in_traceback(e: Evidence) -> Scores:
    """Frames nearer the end count for more."""
    return e.spread({frame.key: 1 / (len(e.frames) - depth) ** 0.5 for depth, frame in enumerate(e.frames)})


# What a symbol is, whatever the task.


@_signal
def is_test(e: Evidence) -> Scores:
    return e.zeros() if e.task.asks_for_tests else e.documents.is_test.astype(np.float64)


@_trait
def is_side_code(documents: Documents) -> Scores:
    return documents.is_side.astype(np.float64)


@_trait
def is_class(documents: Documents) -> Scores:
    return documents.of_kind(*CLASS_KINDS).astype(np.float64)


@_trait
def is_file(documents: Documents) -> Scores:
    return documents.of_kind(Kind.FILE, Kind.MODULE).astype(np.float64)


@_signal
def is_variable(e: Evidence) -> Scores:
    """Held against it, unless the task asks for a value."""
    is_one = e.documents.of_kind(Kind.VARIABLE, Kind.TYPE, Kind.MACRO).astype(np.float64)
    return -is_one if e.task.asks_for_a_value else is_one


@_trait
def is_section(documents: Documents) -> Scores:
    return documents.of_kind(Kind.SECTION).astype(np.float64)


@_trait
def length(documents: Documents) -> Scores:
    """Work happens in long functions. A class's length is its methods', so it does not count."""
    lines = np.where(documents.is_callable, np.minimum(documents.code_lines, _LONGEST), 10)
    return np.log(np.maximum(lines, 1), dtype=np.float64) / math.log(_LONGEST)


@_trait
def word_count(documents: Documents) -> Scores:
    return np.log1p(np.minimum(documents.body_length, _MOST_WORDS)) / 5 * documents.is_callable
