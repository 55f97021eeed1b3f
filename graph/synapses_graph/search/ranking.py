"""Rank symbols for a task, and explain each hit. Broad signals choose a shortlist, and costlier ones order it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct, json

from synapses_graph.errors import require_choice
from synapses_graph.index.fulltext.words import WORD, count_terms, split_identifier, terms_of_word
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol
from synapses_graph.search.broad_signals import BROAD_SIGNALS, body_text
from synapses_graph.search.documents import SCORE_DIGITS, BoolArray, Scores
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.phrases.finder import ProjectFolder, find_text_places, lift_texts
from synapses_graph.search.resources import lift_resources
from synapses_graph.search.shortlist import Shortlist
from synapses_graph.search.shortlist_signals import SHORTLIST_SIGNALS
from synapses_graph.search.task import TaskQuery, with_title_words
from synapses_graph.search.vocabulary.missing_words import find_missing_words
from synapses_graph.sources.selection import PathPredicate

SIGNAL_WEIGHTS_FILE = Path(__file__).with_name("weights.json")
SIGNAL_NAMES = (*BROAD_SIGNALS, *SHORTLIST_SIGNALS)
# These signals only choose the shortlist. For ordering it, the shortlist signals measure the same things better.
_BROAD_ONLY = ("body_text", "title_in_address", "title_covered", "path_text", "file_title", "class_named", "length")
FINAL_STAGE_SIGNALS = tuple(name for name in SIGNAL_NAMES if name not in _BROAD_ONLY)

_GAP_BELOW_SHORTLIST = 0.01
_MAX_WORDS_IN_REASON = 3
_MAX_SHORT_TASK_CHARS, _TEXT_FACTOR_IN_REPORT = 300, 0.7
# In a longer task than this, a single word found in a test is a coincidence. So is a single word found in a body,
# if less than the minimum share of the task's words occur in the project at all.
_MAX_SHORT_TASK_WORDS = 2
_MIN_KNOWN_WORD_SHARE = 0.3


class Hit(Struct, frozen=True):
    symbol: Symbol
    odds: float  # These are its odds of being the answer, relative to the best hit's. Scores are fitted as log-odds.


class SignalWeights(Struct):
    """The weight of each signal in log-odds, as benchmarks/fit_ranking.py writes them."""

    broad: dict[str, float]
    final: dict[str, float]

    def without(self, names: Collection[str]) -> "SignalWeights":
        return SignalWeights(*({n: w for n, w in part.items() if n not in names} for part in (self.broad, self.final)))


@cache
def fitted_weights() -> SignalWeights:
    return json.decode(SIGNAL_WEIGHTS_FILE.read_bytes(), type=SignalWeights)


def sum_broad_signals(evidence: TaskEvidence, weights: Mapping[str, float]) -> Scores:
    scores = evidence.zero_scores()
    for name, weight in weights.items():
        scores += weight * BROAD_SIGNALS[name](evidence)
    return scores


def evaluate_on_shortlist(shortlist: Shortlist, name: str) -> Scores:
    if name in SHORTLIST_SIGNALS:
        return SHORTLIST_SIGNALS[name](shortlist)
    return BROAD_SIGNALS[name](shortlist.evidence)[shortlist.ids]


class Ranking:
    def __init__(
        self, graph: Graph, task: TaskQuery, disabled_signals: Sequence[str] = (), folder: ProjectFolder | None = None
    ) -> None:
        """With the project's folder, a text in another language is also sought in catalogues that the index lacks."""
        for name in disabled_signals:
            require_choice("signal", name, SIGNAL_NAMES)
        self.task = task
        self._weights = fitted_weights().without(disabled_signals)
        self._evidence = TaskEvidence(graph, task)
        self.text_places, explained = find_text_places(self._evidence, folder)
        self.missing_words = find_missing_words(self._evidence, explained)
        self.text_places += [place for word in self.missing_words for place in word.places]
        if stand_ins := [word.stand_in for word in self.missing_words if word.stand_in]:
            self._evidence = TaskEvidence(graph, with_title_words(task, stand_ins))
        self._broad_scores = sum_broad_signals(self._evidence, self._weights.broad)

    def hits(self, limit: int, in_scope: PathPredicate | None = None, left_out: Collection[str] = ()) -> list[Hit]:
        evidence = self._evidence
        candidates = evidence.matching_documents_mask & self._has_real_match()
        candidates |= self._text_strengths > 0
        if in_scope is not None:
            candidates &= self._in_files_mask(key for key, path in evidence.graph.file_keys() if in_scope(path))
        if left_out:
            candidates &= ~self._in_files_mask(file.key for path in left_out if (file := evidence.graph.file(path)))
        if not candidates.any():
            return []
        scores = self._final_scores(candidates)
        lift_resources(evidence, scores, candidates)
        lift_texts(scores, self._text_strengths, candidates)
        best = evidence.top_documents(scores, limit, candidates)
        symbols = evidence.graph.symbols(evidence.documents.keys[best].tolist())
        odds = np.exp((scores[best] - scores[best[0]]).round(SCORE_DIGITS)).tolist()
        return list(map(Hit, symbols, odds))

    def _final_scores(self, candidates: BoolArray) -> Scores:
        """Score the shortlist. The other candidates keep their broad order, below everything on the shortlist."""
        shortlist = Shortlist(self._evidence, self._broad_scores, candidates)
        final = np.zeros(len(shortlist.ids))
        for name, weight in self._weights.final.items():
            final += weight * evaluate_on_shortlist(shortlist, name)
        rest = candidates.copy()
        rest[shortlist.ids] = False
        best_of_rest = self._broad_scores[rest].max(initial=0.0)
        scores: Scores = self._broad_scores - best_of_rest + final.min() - _GAP_BELOW_SHORTLIST
        scores[shortlist.ids] = final
        return scores

    @cached_property
    def _text_strengths(self) -> Scores:
        weakest_first = sorted((p for p in self.text_places if not p.is_catalogue), key=lambda place: place.strength)
        e = self._evidence
        # A long report that names code quotes the symptom, whose place is seldom that of the fault.
        is_report = len(self.task.text) > _MAX_SHORT_TASK_CHARS and bool(e.mentioned or e.stack_frames)
        factor = _TEXT_FACTOR_IN_REPORT if is_report else 1.0
        return e.scores_by_symbol({place.symbol.key: place.strength * factor for place in weakest_first})

    def lines_with_text(self, symbol: Symbol) -> list[int]:
        return sorted({line for place in self.text_places if place.symbol == symbol for line in place.lines})

    def _in_files_mask(self, keys: Iterable[int]) -> BoolArray:
        return self._evidence.scores_by_file(dict.fromkeys(keys, 1.0)) > 0

    def _has_real_match(self) -> bool:
        """Return False for a task that is nonsense, even if one of its words happens to be in some string."""
        e = self._evidence
        terms = {term for word in self._known_words for term in terms_of_word(word)}
        is_short = len(self._task_words) <= _MAX_SHORT_TASK_WORDS
        if e.mentioned or e.stack_frames or e.mentioned_files or (terms and is_short):
            return True
        is_eligible = ~e.documents.is_test | e.task.asks_for_tests
        in_names, in_paths, in_bodies = (f.count_matches(terms) for f in (e.name_field, e.path_field, e.body_field))
        if len(self._known_words) < len(self._task_words) * _MIN_KNOWN_WORD_SHARE:
            return bool((in_names + (in_bodies > 1))[is_eligible].any())
        return bool((in_names + in_paths + in_bodies)[is_eligible].any() or (in_bodies > 1).any())

    @property
    def unknown_words(self) -> list[str]:
        return [word for word in self._task_words if word not in self._known_words]

    def is_weak(self, best: Symbol) -> bool:
        """Return whether half the task's words are unknown, and even the best hit only mentions one of the rest."""
        known = self._known_words
        names = f"{best.name} {best.path.rpartition('/')[2]}"
        if self.lines_with_text(best) or 2 * len(known) > len(self._task_words) or self._rarest_words_in(names, known):
            return False
        return len(self._rarest_words_in(f"{best.path} {self._symbol_text(best)}", known)) <= 1

    @cached_property
    def _task_words(self) -> list[str]:
        """The task's words that carry meaning, as written, once each."""
        task = self._evidence.task
        distinct = {terms_of_word(word): word for word in reversed(WORD.findall(task.clean_text))}
        return [word for terms, word in distinct.items() if terms and terms[0] in task.terms][::-1]

    @cached_property
    def _known_words(self) -> list[str]:
        """The task's words that occur in the project. One matching part is not enough for an identifier."""
        known = self.term_weights.keys()
        words = []
        for word in self._task_words:
            *parts, whole = terms_of_word(word)
            if whole in known or (len(parts) > 1 and 2 * sum(part in known for part in parts) > len(parts)):
                words.append(word)
        return words

    @cached_property
    def term_weights(self) -> dict[str, float]:
        """The rarity of each of the task's terms that occurs in the project, doubled for those in the title."""
        idf = self._evidence.idf
        return {term: idf[term] * (2.0 if term in self._evidence.task.title_term_counts else 1.0) for term in idf}

    def relevance(self, keys: Sequence[int]) -> list[float]:
        """Return how well each symbol's own text matches, from 0 to about 1."""
        evidence = self._evidence
        matches: list[float] = body_text(evidence)[evidence.documents.ids_for_keys(keys)].round(SCORE_DIGITS).tolist()
        return matches

    def mention_reason(self, symbol: Symbol) -> str:
        e = self._evidence
        if symbol.key in e.documents.keys[e.documents.ids_for_keys([frame.key for frame in e.stack_frames])]:
            is_frame = any(location.function for location in self.task.locations)
            return "in the stack trace" if is_frame else "holds a line that the task cites"
        return "named in the task" if symbol.key in e.mentioned_with_owner or e.mentioned.get(symbol.key) == 1.0 else ""

    def why(self, symbol: Symbol) -> str:
        if reason := self.mention_reason(symbol) or next((p.why for p in self.text_places if p.symbol == symbol), ""):
            return reason
        for words in (self._known_words, self._word_parts):
            for where, text in (("", self._symbol_text(symbol)), ("its path ", symbol.path)):
                if matched := self._rarest_words_in(text, words):
                    return f"{where}matches {', '.join(matched)}"
        return "has a name that the task mentions"

    @cached_property
    def _word_parts(self) -> list[str]:
        return [part for word in self._task_words for part in split_identifier(word)] + sorted(self.task.compound_terms)

    def _symbol_text(self, symbol: Symbol) -> str:
        lines = self._evidence.graph.lines(symbol.file_id)[symbol.doc_start_line - 1 : symbol.end_line]
        return "\n".join([symbol.qualified_name, *lines])

    def _rarest_words_in(self, text: str, words: Sequence[str]) -> list[str]:
        present, weights = count_terms(text), self.term_weights
        terms = {word: term for word in words for term in terms_of_word(word)[-1:]}
        matched = [word for word, term in terms.items() if term in present and term in weights]
        return sorted(matched, key=lambda word: -weights[terms[word]])[:_MAX_WORDS_IN_REASON]
