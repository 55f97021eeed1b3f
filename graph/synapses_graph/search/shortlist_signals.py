"""The ranking signals that order a shortlist. They cost too much to compute for every symbol."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter

import numpy as np

from synapses_graph.index.fulltext.words import count_terms, terms_of_word, tokenize
from synapses_graph.languages import language_of
from synapses_graph.model import CALLABLE_KINDS, Symbol, SymbolKind
from synapses_graph.search import broad_signals
from synapses_graph.search.documents import Bm25Field, Scores, saturate_counts, scale_to_best, sum_by_document
from synapses_graph.search.shortlist import Shortlist, endpoint_degrees

ShortlistSignal = Callable[[Shortlist], Scores]

SHORTLIST_SIGNALS: dict[str, ShortlistSignal] = {}

_NAME_OR_PATH_WEIGHT = 2.0  # A word in the name or path counts this much, relative to a word in the body.
_BODY_PRESENCE_WEIGHT = 0.6  # Where only a word's presence counts, the body counts this much, relative to the name.
_SENTENCE_IDF_SMOOTHING = 10.0  # This is the IDF of about two words. It keeps the shortest sentence from winning.
_NON_FUNCTION_BONUS = 2.0  # This about cancels the broad signals' penalty on symbols that are not functions.
_SIGNATURE_TAIL_CHARS = 12
_FEEDBACK_FUNCTION_COUNT = 5
_FEEDBACK_TERM_COUNT = 40


def _register_shortlist_signal(signal: ShortlistSignal) -> ShortlistSignal:
    SHORTLIST_SIGNALS[signal.__name__] = signal
    return signal


def _to_scores(values: Iterable[float]) -> Scores:
    return np.fromiter(values, np.float64)


# These signals match the task's words, and count each word once however many fields have it.


@_register_shortlist_signal
def all_fields(s: Shortlist) -> Scores:
    e = s.evidence
    in_body = s.body_counts / s.documents.body_stats.length_penalty[s.ids, None]
    counts = in_body + _NAME_OR_PATH_WEIGHT * s.name_and_path_counts
    return s.scale_to_best(saturate_counts(counts) @ e.weighted_idf(e.term_weights.all_text))


@_register_shortlist_signal
def title_in_callers_or_callees(s: Shortlist) -> Scores:
    """Match the title to the names and paths of a symbol and its neighbours, as a helper shares its callers' topic."""
    e = s.evidence
    in_callees = s.neighbour_matches(s.outgoing_edges.used, s.outgoing_edges.user)
    return s.scale_to_best(np.maximum(s.own_or_caller_name_matches, in_callees) @ e.weighted_idf(e.term_weights.title))


@_register_shortlist_signal
def best_sentence(s: Shortlist) -> Scores:
    """Score the sentence that a symbol and its callers cover best. A long function covers only a little of each."""
    term_sets = s.evidence.term_weights.terms_by_sentence or [set(s.evidence.terms)]
    sentences = np.array([s.evidence.weighted_idf(dict.fromkeys(terms, 1.0)) for terms in term_sets])
    covered = np.maximum(s.own_or_caller_name_matches, _BODY_PRESENCE_WEIGHT * (s.body_counts > 0)) @ sentences.T
    return s.scale_to_best((covered / np.sqrt(sentences.sum(axis=1) + _SENTENCE_IDF_SMOOTHING)).max(axis=1))


@_register_shortlist_signal
def words_in_names(s: Shortlist) -> Scores:
    """This signal and `whole_name` have negative weights, which take back what other signals count twice."""
    return s.scale_to_best((s.name_counts > 0) @ s.evidence.weighted_idf(s.evidence.term_weights.written_text))


@_register_shortlist_signal
def class_name_text(s: Shortlist) -> Scores:
    e, documents = s.evidence, s.documents
    by_name = scale_to_best(e.name_field.score(e.term_weights.written_text), documents.is_non_test_code)
    return by_name[documents.parent_id[s.ids]] * documents.is_member[s.ids]


@_register_shortlist_signal
def name_repeated(s: Shortlist) -> Scores:
    counts = Counter(s.evidence.task_tokens)
    return _to_scores(math.log1p(counts[symbol.name.encode()]) for symbol in s.symbols)


@_register_shortlist_signal
def whole_name(s: Shortlist) -> Scores:
    return (broad_signals.name_covered(s.evidence)[s.ids] >= 1).astype(np.float64)


@_register_shortlist_signal
def like_the_best(s: Shortlist) -> Scores:
    """Score the words that the best functions use most, even if the task lacks them (pseudo-relevance feedback)."""
    documents, lines, weights = s.documents, s.evidence.graph.lines, defaultdict[str, float](float)
    functions = [(symbol, n) for symbol, n in zip(s.symbols, s.ids, strict=True) if symbol.kind in CALLABLE_KINDS]
    for symbol, document in functions[:_FEEDBACK_FUNCTION_COUNT]:
        counts = count_terms("\n".join(lines(symbol.file_id)[symbol.doc_start_line - 1 : symbol.end_line]))
        share = s.top_hit_odds[document] / math.sqrt(counts.total() or 1)
        for term, count in counts.items():
            weights[term] += share * math.sqrt(count)
    heaviest = sorted(weights.items(), key=itemgetter(1), reverse=True)[: 2 * _FEEDBACK_TERM_COUNT]
    terms = dict(sorted(heaviest, key=lambda pair: (-round(pair[1], 9), pair[0]))[:_FEEDBACK_TERM_COUNT])
    field = Bm25Field(documents.read_postings(s.evidence.graph, terms), documents.body_stats)
    return s.scale_to_best(field.score(terms)[s.ids])


# These signals compare the exact spelling of the source with that of the task.


@_register_shortlist_signal
def spells_title(s: Shortlist) -> Scores:
    e = s.evidence
    total = sum(e.body_field.idf.get(term, 0.0) for term in e.task.title_term_counts)
    return np.minimum(_exact_token_scores(s, tokenize(e.task.title)) / (total or 1), 1)


@_register_shortlist_signal
def spells_mentions(s: Shortlist) -> Scores:
    return s.scale_to_best(_exact_token_scores(s, tokenize(" ".join(s.evidence.task.mentions))))


def _exact_token_scores(s: Shortlist, words: list[bytes]) -> Scores:
    idf = s.evidence.body_field.idf
    rarity = {word: idf.get(term, 0.0) for word in words for term in terms_of_word(word.decode())[-1:]}
    is_code = ~s.documents.has_kind(SymbolKind.SECTION)[s.ids]  # Prose would match the spelling of every word.
    return _to_scores(math.fsum(rarity[word] for word in rarity.keys() & own) for own in s.tokens_in_task) * is_code


@_register_shortlist_signal
def quotes_code(s: Shortlist) -> Scores:
    """Score the runs of three words that the task shares with the symbol, as a pasted message or line does."""
    runs = set(_trigrams(s.evidence.task_tokens))
    pairs = zip(s.source_tokens, s.tokens_in_task, strict=True)
    shared = (len(runs.intersection(_trigrams(code))) if any(map(own.issuperset, runs)) else 0 for code, own in pairs)
    return np.log1p(_to_scores(shared)) / 3


def _trigrams(words: list[bytes]) -> Iterable[tuple[bytes, bytes, bytes]]:
    return zip(words, words[1:], words[2:], strict=False)


# These signals describe the symbol itself.


@_register_shortlist_signal
def doc_length(s: Shortlist) -> Scores:
    """Penalise a long doc comment. It has many of the task's words, but its function often only delegates the work."""
    lines = (max(d.body_line - d.header_end - 1, 0) + d.start_line - d.doc_start_line for d in s.symbols)
    return np.log1p(_to_scores(lines)) / 5


@_register_shortlist_signal
def is_called_implicitly(s: Shortlist) -> Scores:
    """Favour methods such as operator overloads, which a task does not name even when it is about them."""
    pairs = ((symbol, language_of(symbol.path)) for symbol in s.symbols)
    return _to_scores(bool(lang and lang.is_called_implicitly(y.name) and not y.is_constructor) for y, lang in pairs)


@_register_shortlist_signal
def has_no_body(s: Shortlist) -> Scores:
    """Penalise declarations. A declaration ends with its signature, whereas a one-line function does not."""

    def is_declaration(symbol: Symbol) -> bool:
        last = s.evidence.graph.lines(symbol.file_id)[symbol.end_line - 1].strip(" \t;,")
        return symbol.signature.endswith(last) or last.endswith(symbol.signature[-_SIGNATURE_TAIL_CHARS:])

    return _to_scores(y.kind in CALLABLE_KINDS and y.end_line <= y.header_end and is_declaration(y) for y in s.symbols)


@_register_shortlist_signal
def length_in_a_named_path(s: Shortlist) -> Scores:
    """Favour the long functions in a file whose path matches the task."""
    return broad_signals.path_text(s.evidence)[s.ids] * broad_signals.length(s.evidence)[s.ids]


@_register_shortlist_signal
def length_in_a_long_task(s: Shortlist) -> Scores:
    """Penalise long functions for a long task, as any long function has many of a long report's words."""
    task_length = min(max(math.log(max(len(s.evidence.terms), 1) / 12, 8), 0), 1)
    return broad_signals.length(s.evidence)[s.ids] ** 2 * task_length


# These signals follow the graph's edges.


@_register_shortlist_signal
def used_by_the_best(s: Shortlist) -> Scores:
    return np.sqrt(s.propagated_odds[s.ids])


@_register_shortlist_signal
def two_steps_from_the_best(s: Shortlist) -> Scores:
    return np.sqrt(s.propagate(s.propagated_odds, s.outgoing_edges)[s.ids])


@_register_shortlist_signal
def used_by_what_is_named(s: Shortlist) -> Scores:
    named = broad_signals.named_with_owner(s.evidence) + s.evidence.scores_by_symbol(s.evidence.mentioned_in_title) ** 2
    return np.tanh(s.propagate(named, s.outgoing_edges)[s.ids])


@_register_shortlist_signal
def uses_the_best_data(s: Shortlist) -> Scores:
    """Favour the functions that use a field, constant or type that matches the task, as the work is in those."""
    if s.evidence.task.asks_for_a_value:
        return np.zeros(len(s.ids))
    user, used = s.incoming_edges
    log_odds = s.broad_scores[used] - s.broad_scores[s.ids[0]] + _NON_FUNCTION_BONUS
    odds = np.exp(log_odds) * ~s.documents.is_callable[used]
    return np.tanh(np.sqrt(sum_by_document(user, odds / np.sqrt(endpoint_degrees(used)), s.documents.count)[s.ids]))
