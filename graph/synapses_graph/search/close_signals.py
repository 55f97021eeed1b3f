"""The signals that order a shortlist. They cost too much to work out for every symbol."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter

import numpy as np

from synapses_graph.index.fulltext.words import count_terms, runs_of, terms_of_word
from synapses_graph.languages import language_of
from synapses_graph.model import CALLABLE_KINDS, Kind, Symbol
from synapses_graph.search import signals
from synapses_graph.search.documents import Field, Scores, relative, saturated, summed
from synapses_graph.search.shortlist import Shortlist, degree

Signal = Callable[[Shortlist], Scores]

CLOSE_SIGNALS: dict[str, Signal] = {}

_ADDRESS_WEIGHT = 2.0  # What a word of the name or path counts for, next to one of the body.
_IN_BODY = 0.6  # And the reverse, where a word is only there or not.
_SHORT_SENTENCE = 10.0  # The rarity of about two words. Added to each sentence's, it keeps the shortest from winning.
_DATA_HEAD_START = 2.0  # About what the broad signals hold against all that is no function.
_SIGNATURE_TAIL = 12
_MODELS = 5
_MODEL_TERMS = 40


def _signal(signal: Signal) -> Signal:
    CLOSE_SIGNALS[signal.__name__] = signal
    return signal


def _each(values: Iterable[float]) -> Scores:
    return np.fromiter(values, np.float64)


# Words, each counted once however many fields have it.


@_signal
def all_fields(s: Shortlist) -> Scores:
    e = s.evidence
    counts = s.in_body / s.documents.bodies.length_penalty[s.numbers, None] + _ADDRESS_WEIGHT * s.in_address
    return s.relative(saturated(counts) @ e.rarity_times(e.emphasis.whole))


@_signal
def title_in_callers_or_callees(s: Shortlist) -> Scores:
    """The title's words in its address, or else in theirs: a helper is about whatever its callers are named for."""
    e = s.evidence
    return s.relative(np.maximum(s.in_address_or_users, s.in_addresses_used) @ e.rarity_times(e.emphasis.title))


@_signal
def best_sentence(s: Shortlist) -> Scores:
    """How much it and its callers have of any one sentence. A long function has some of each, and all of none."""
    e = s.evidence
    sentences = np.array([e.rarity_times(dict.fromkeys(terms, 1.0)) for terms in e.emphasis.sentences or [{*e.terms}]])
    covered = np.maximum(s.in_address_or_users, _IN_BODY * (s.in_body > 0)) @ sentences.T
    return s.relative((covered / np.sqrt(sentences.sum(axis=1) + _SHORT_SENTENCE)).max(axis=1))


@_signal
def words_in_names(s: Shortlist) -> Scores:
    """This and `whole_name` are fitted below zero: they take back what other signals count twice."""
    return s.relative((s.in_names > 0) @ s.evidence.rarity_times(s.evidence.emphasis.written))


@_signal
def class_name_text(s: Shortlist) -> Scores:
    e, documents = s.evidence, s.documents
    by_name = relative(e.name.score(e.emphasis.written), documents.is_product)
    return by_name[documents.parent[s.numbers]] * documents.in_class[s.numbers]


@_signal
def name_repeated(s: Shortlist) -> Scores:
    counts = Counter(s.evidence.words)
    return _each(math.log1p(counts[symbol.name.encode()]) for symbol in s.symbols)


@_signal
def whole_name(s: Shortlist) -> Scores:
    return (signals.name_covered(s.evidence)[s.numbers] >= 1).astype(np.float64)


@_signal
def like_the_best(s: Shortlist) -> Scores:
    """It has the words that the best functions use most, whether or not the task has them."""
    documents, lines, usual = s.documents, s.evidence.graph.lines, defaultdict[str, float](float)
    models = [(symbol, n) for symbol, n in zip(s.symbols, s.numbers, strict=True) if symbol.kind in CALLABLE_KINDS]
    for symbol, number in models[:_MODELS]:
        counts = count_terms("\n".join(lines(symbol.file_id)[symbol.doc_line - 1 : symbol.end_line]))
        share = s.odds[number] / math.sqrt(counts.total() or 1)
        for term, count in counts.items():
            usual[term] += share * math.sqrt(count)
    most = sorted(usual.items(), key=itemgetter(1), reverse=True)[: 2 * _MODEL_TERMS]
    terms = dict(sorted(most, key=lambda pair: (-round(pair[1], 9), pair[0]))[:_MODEL_TERMS])
    return s.relative(Field(documents.postings(s.evidence.graph, terms), documents.bodies).score(terms)[s.numbers])


# The source, as it is spelt.


@_signal
def spells_title(s: Shortlist) -> Scores:
    e = s.evidence
    whole = sum(e.body.idf.get(term, 0.0) for term in e.task.title_terms)
    return np.minimum(_spelt(s, runs_of(e.task.title)) / (whole or 1), 1)


@_signal
def spells_mentions(s: Shortlist) -> Scores:
    return s.relative(_spelt(s, runs_of(" ".join(s.evidence.task.mentions))))


def _spelt(s: Shortlist, words: list[bytes]) -> Scores:
    idf = s.evidence.body.idf
    rarity = {word: idf.get(term, 0.0) for word in words for term in terms_of_word(word.decode())[-1:]}
    is_code = ~s.documents.of_kind(Kind.SECTION)[s.numbers]  # In prose, every word is spelt as in the task.
    return _each(math.fsum(rarity[word] for word in rarity.keys() & own) for own in s.spelt_as_in_the_task) * is_code


@_signal
def quotes_code(s: Shortlist) -> Scores:
    """The task and the symbol share runs of three words: a pasted message or a pasted line."""
    wanted = set(_threes(s.evidence.words))
    pairs = zip(s.code, s.spelt_as_in_the_task, strict=True)
    shared = (len(wanted.intersection(_threes(code))) if any(map(own.issuperset, wanted)) else 0 for code, own in pairs)
    return np.log1p(_each(shared)) / 3


def _threes(words: list[bytes]) -> Iterable[tuple[bytes, bytes, bytes]]:
    return zip(words, words[1:], words[2:], strict=False)


# What a symbol is.


@_signal
def doc_length(s: Shortlist) -> Scores:
    """A long doc has the task's words, and often only passes the work on."""
    lines = (max(y.body_line - y.header_end - 1, 0) + y.start_line - y.doc_line for y in s.symbols)
    return np.log1p(_each(lines)) / 5


@_signal
def is_called_implicitly(s: Shortlist) -> Scores:
    """No task names an operator's method, however much it is about the operator."""
    languages = ((symbol, language_of(symbol.path)) for symbol in s.symbols)
    return _each(bool(of and of.is_called_implicitly(y.name) and not y.is_constructor) for y, of in languages)


@_signal
def has_no_body(s: Shortlist) -> Scores:
    """A declaration ends with its signature. A function on one line does not."""

    def ends_with_signature(symbol: Symbol) -> bool:
        last = s.evidence.graph.lines(symbol.file_id)[symbol.end_line - 1].strip(" \t;,")
        return symbol.signature.endswith(last) or last.endswith(symbol.signature[-_SIGNATURE_TAIL:])

    return _each(y.kind in CALLABLE_KINDS and y.end_line <= y.header_end and ends_with_signature(y) for y in s.symbols)


@_signal
def length_in_a_named_path(s: Shortlist) -> Scores:
    """In the file that a task names, the long functions are likeliest."""
    return signals.path_text(s.evidence)[s.numbers] * signals.length(s.evidence)[s.numbers]


@_signal
def length_in_a_long_task(s: Shortlist) -> Scores:
    """Any long function has many of the words of a long report."""
    how_long = min(max(math.log(max(len(s.evidence.terms), 1) / 12, 8), 0), 1)
    return signals.length(s.evidence)[s.numbers] ** 2 * how_long


# The graph.


@_signal
def used_by_the_best(s: Shortlist) -> Scores:
    return np.sqrt(s.reached[s.numbers])


@_signal
def two_steps_from_the_best(s: Shortlist) -> Scores:
    return np.sqrt(s.passed_on(s.reached, s.outward)[s.numbers])


@_signal
def used_by_what_is_named(s: Shortlist) -> Scores:
    named = signals.named_with_owner(s.evidence) + s.evidence.spread(s.evidence.named_in_title) ** 2
    return np.tanh(s.passed_on(named, s.outward)[s.numbers])


@_signal
def uses_the_best_data(s: Shortlist) -> Scores:
    """If a field, constant or type fits the task, the work is in the functions that use it."""
    if s.evidence.task.asks_for_a_value:
        return np.zeros(len(s.numbers))
    user, used = s.inward
    odds = np.exp(s.broad[used] - s.broad[s.numbers[0]] + _DATA_HEAD_START) * ~s.documents.is_callable[used]
    return np.tanh(np.sqrt(summed(user, odds / np.sqrt(degree(used)), s.documents.count)[s.numbers]))
