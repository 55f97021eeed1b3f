"""The broad ranking signals, which choose a shortlist. Each gives every document a value of about 0 to 1."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from synapses_graph.model import CLASS_KINDS, ORDINAL_BITS, SymbolKind, symbol_key
from synapses_graph.search.documents import DocumentTable, Scores, scale_to_best
from synapses_graph.search.evidence import TaskEvidence

BroadSignal = Callable[[TaskEvidence], Scores]

BROAD_SIGNALS: dict[str, BroadSignal] = {}

_MAX_SCORED_LINES = 150  # A function gains nothing by being longer than this.
_BODY_TERM_COUNT_CAP = 800  # A function gains nothing by having more terms than this.
_MAX_FILE_NAME_LOOKUPS = 800  # Only so many of a task's distinct words are looked up as file names.


def _add_signal(name: str, compute: BroadSignal, cache_of: Callable[[TaskEvidence], dict[str, Scores]]) -> BroadSignal:
    def signal(e: TaskEvidence) -> Scores:
        if name not in (cache := cache_of(e)):
            cache[name] = compute(e)
        return cache[name]

    BROAD_SIGNALS[name] = signal
    return signal


def _register_per_task_signal(compute: BroadSignal) -> BroadSignal:
    return _add_signal(compute.__name__, compute, lambda e: e.signal_cache)


def _register_static_signal(compute: Callable[[DocumentTable], Scores]) -> BroadSignal:
    """Register a signal that is the same for every task, and so is cached with the documents."""
    return _add_signal(compute.__name__, lambda e: compute(e.documents), lambda e: e.documents.static_signal_cache)


def _scale_to_best(e: TaskEvidence, scores: Scores) -> Scores:
    return scale_to_best(scores, e.documents.is_non_test_code)


# These signals match the words of the whole task, or of its title, which is its first line.


@_register_per_task_signal
def body_text(e: TaskEvidence) -> Scores:
    return _scale_to_best(e, e.body_field.score(e.term_weights.all_text))


@_register_per_task_signal
def name_covered(e: TaskEvidence) -> Scores:
    """Score the share of the symbol's name that the task contains."""
    return e.name_field.count_matches(e.task.terms) / np.maximum(e.documents.name_term_count, 1)


@_register_per_task_signal
def title_in_address(e: TaskEvidence) -> Scores:
    """Score the share of the title, weighted by rarity, that is in the symbol's name, its class's name or its path."""
    return _scale_to_best(e, e.title_coverage[0])


@_register_per_task_signal
def title_covered(e: TaskEvidence) -> Scores:
    """Score the share of the title that is in the symbol's name, its class's name, its path or its body."""
    return _scale_to_best(e, e.title_coverage[1])


@_register_per_task_signal
def path_text(e: TaskEvidence) -> Scores:
    return _scale_to_best(e, e.path_field.score(e.term_weights.all_text))[e.documents.file_document]


@_register_per_task_signal
def file_text(e: TaskEvidence) -> Scores:
    return _scale_to_best(e, e.file_field.score(e.term_weights.written_text))[e.documents.file_document]


@_register_per_task_signal
def file_title(e: TaskEvidence) -> Scores:
    return _scale_to_best(e, e.file_field.score(e.term_weights.title))[e.documents.file_document]


# These signals score the symbols and files that the task mentions by name.


@_register_per_task_signal
def named_with_owner(e: TaskEvidence) -> Scores:
    return e.scores_by_symbol(e.mentioned_with_owner)


@_register_per_task_signal
def class_named(e: TaskEvidence) -> Scores:
    return e.scores_by_symbol(e.mentioned)[e.documents.parent_id] * e.documents.is_member


@_register_per_task_signal
def file_named(e: TaskEvidence) -> Scores:
    return e.scores_by_file(e.mentioned_files)


@_register_per_task_signal
def file_repeated(e: TaskEvidence) -> Scores:
    """Score how often the file's name is a word of the task, as in `parser: fix...` or `admin.site`."""
    counts = Counter(word.decode().lower() for word in e.task_tokens)
    files = e.graph.files_with_stems(list(counts)[:_MAX_FILE_NAME_LOOKUPS])
    return e.scores_by_file({key: math.log1p(counts[name]) / 2 for name, key, _ in files})


@_register_per_task_signal
def file_defines_title_name(e: TaskEvidence) -> Scores:
    by_file, mentioned = defaultdict[int, list[float]](list), e.mentioned_in_title
    for (key, value), number in zip(mentioned.items(), e.documents.ids_for_keys([*mentioned]), strict=True):
        by_file[symbol_key(key >> ORDINAL_BITS)].append(value * e.documents.is_core_code[number])
    return e.scores_by_file({file: math.tanh(math.fsum(values)) for file, values in by_file.items()})


@_register_per_task_signal
def in_traceback(e: TaskEvidence) -> Scores:
    """Score the functions in the task's stack trace. Frames nearer its end count for more."""
    return e.scores_by_symbol({f.key: 1 / (len(e.stack_frames) - i) ** 0.5 for i, f in enumerate(e.stack_frames)})


# These signals describe the kind and the size of a symbol.


@_register_per_task_signal
def is_test(e: TaskEvidence) -> Scores:
    return e.zero_scores() if e.task.asks_for_tests else e.documents.is_test.astype(np.float64)


@_register_static_signal
def is_side_code(documents: DocumentTable) -> Scores:
    return documents.is_auxiliary.astype(np.float64)


@_register_static_signal
def is_class(documents: DocumentTable) -> Scores:
    return documents.has_kind(*CLASS_KINDS).astype(np.float64)


@_register_static_signal
def is_file(documents: DocumentTable) -> Scores:
    return documents.has_kind(SymbolKind.FILE, SymbolKind.MODULE).astype(np.float64)


@_register_per_task_signal
def is_variable(e: TaskEvidence) -> Scores:
    """Penalise variables, type aliases and macros, or favour them if the task asks for a value."""
    is_data = e.documents.has_kind(SymbolKind.VARIABLE, SymbolKind.TYPE, SymbolKind.MACRO).astype(np.float64)
    return -is_data if e.task.asks_for_a_value else is_data


@_register_static_signal
def is_section(documents: DocumentTable) -> Scores:
    return documents.has_kind(SymbolKind.SECTION).astype(np.float64)


@_register_static_signal
def length(documents: DocumentTable) -> Scores:
    """Favour long functions, where most work happens. A class's length is that of its methods, so it does not count."""
    lines = np.where(documents.is_callable, np.minimum(documents.code_lines, _MAX_SCORED_LINES), 10)
    return np.log(np.maximum(lines, 1), dtype=np.float64) / math.log(_MAX_SCORED_LINES)


@_register_static_signal
def word_count(documents: DocumentTable) -> Scores:
    return np.log1p(np.minimum(documents.body_term_count, _BODY_TERM_COUNT_CAP)) / 5 * documents.is_callable
