"""Rank symbols for a task: a weighted sum of signals, with a true reason for each hit."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct

from synapses_graph.errors import require_choice
from synapses_graph.index.graph import Graph
from synapses_graph.index.words import WORD, count_terms, parts_of, terms_of_word
from synapses_graph.model import Symbol
from synapses_graph.search.documents import Mask, Scores
from synapses_graph.search.evidence import Evidence
from synapses_graph.search.signals import LATE_SIGNALS, TEXT_SIGNALS
from synapses_graph.search.task import Task

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
SIGNAL_NAMES = (*TEXT_SIGNALS, *LATE_SIGNALS)

_WORDS_IN_A_REASON = 4
# In a task of more words than this, one found in a test is chance. So is one found in a body, if less than this
# share of them are in the code at all.
_FEW_WORDS = 2
_KNOWN_SHARE = 0.3


class Hit(Struct, frozen=True):
    symbol: Symbol
    odds: float  # Of its being the answer, next to the best hit's 1. Scores are fitted as log-odds.


@cache
def fitted_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def signal_values(evidence: Evidence, weights: Mapping[str, float], *, every: bool = False) -> dict[str, Scores]:
    """Work out the signals that have a weight, or every one."""
    values = {name: signal(evidence) for name, signal in TEXT_SIGNALS.items() if every or weights.get(name)}
    evidence.text_score = weighted_sum(evidence, values, weights)
    return values | {name: signal(evidence) for name, signal in LATE_SIGNALS.items() if every or weights.get(name)}


def weighted_sum(evidence: Evidence, values: Mapping[str, Scores], weights: Mapping[str, float]) -> Scores:
    return sum((weights.get(name, 0.0) * scores for name, scores in values.items()), evidence.zeros())


class Ranking:
    def __init__(self, graph: Graph, task: Task, disabled_signals: Sequence[str] = ()) -> None:
        for name in disabled_signals:
            require_choice("signal", name, SIGNAL_NAMES)
        weights = {name: weight for name, weight in fitted_weights().items() if name not in disabled_signals}
        self.task = task
        self._evidence = Evidence(graph, task)
        self._scores = weighted_sum(self._evidence, signal_values(self._evidence, weights), weights)

    def hits(
        self, limit: int, in_scope: Callable[[str], bool] | None = None, set_aside: Collection[str] = ()
    ) -> list[Hit]:
        evidence = self._evidence
        among = evidence.matching if self._has_a_match() else np.zeros_like(evidence.matching)
        if in_scope is not None:
            among = among & self._in_files(key for key, path in evidence.graph.file_keys() if in_scope(path))
        if set_aside:
            among = among & ~self._in_files(file.key for path in set_aside if (file := evidence.graph.file(path)))
        best = evidence.best(self._scores, limit, among)
        return [Hit(symbol, math.exp(score - best[0][1])) for symbol, score in best]

    def _in_files(self, keys: Iterable[int]) -> Mask:
        return self._evidence.spread(dict.fromkeys(keys, 1.0))[self._evidence.documents.file] > 0

    def _has_a_match(self) -> bool:
        """Nonsense has no match, even if one of its words is in some string somewhere."""
        e = self._evidence
        terms = {term: 1 for word in self._known_words for term in terms_of_word(word)}
        if e.named or e.frames or e.named_files or (terms and len(self._words) <= _FEW_WORDS):
            return True
        wanted = ~e.documents.is_test | e.task.asks_for_tests
        in_names, in_bodies = e.name.matches(terms) + e.path.matches(terms), e.body.matches(terms)
        is_mostly_foreign = len(self._known_words) < len(self._words) * _KNOWN_SHARE
        if is_mostly_foreign:
            return bool((e.name.matches(terms) + (in_bodies > 1))[wanted].any())
        return bool((in_names + in_bodies)[wanted].any() or (in_bodies > 1).any())

    @property
    def unknown_words(self) -> list[str]:
        return [word for word in self._words if word not in self._known_words]

    def is_weak(self, best: Symbol) -> bool:
        """Whether half the task is foreign to the code, and even its best hit only mentions one word of the rest."""
        known = self._known_words
        if 2 * len(known) > len(self._words) or self._telling_words(
            f"{best.name} {best.path.rpartition('/')[2]}", known
        ):
            return False
        return len(self._telling_words(f"{best.path} {self._text_of(best)}", known)) <= 1

    @cached_property
    def _words(self) -> list[str]:
        """The task's words that carry meaning, as written, once each."""
        distinct = {terms_of_word(word): word for word in reversed(WORD.findall(self.task.prose))}
        return [word for terms, word in distinct.items() if terms and terms[0] in self.task.terms][::-1]

    @cached_property
    def _known_words(self) -> list[str]:
        """A made-up identifier is not known just because one of its pieces is."""
        known = self.term_weights.keys()
        found = []
        for word in self._words:
            *pieces, whole = terms_of_word(word)
            if whole in known or (len(pieces) > 1 and 2 * sum(piece in known for piece in pieces) > len(pieces)):
                found.append(word)
        return found

    @cached_property
    def term_weights(self) -> dict[str, float]:
        """How telling each term of the task is that the code has at all."""
        e = self._evidence
        idf = e.path.idf | e.name.idf | e.body.idf
        return {term: idf[term] * (2.0 if term in self.task.title_terms else 1.0) for term in sorted(idf)}

    def relevance(self, keys: Sequence[int]) -> list[float]:
        """Return how well each symbol's own text matches, from 0 to about 1."""
        return [round(float(match), 6) for match in self._body_match[self._evidence.documents.numbers(keys)]]

    @cached_property
    def _body_match(self) -> Scores:
        return TEXT_SIGNALS["body_text"](self._evidence)

    def how_named(self, symbol: Symbol) -> str:
        e = self._evidence
        if any(frame.outer == symbol.key for frame in e.frames):
            is_frame = any(place.function for place in self.task.places)
            return "in the stack trace" if is_frame else "holds a line that the task cites"
        return "named in the task" if symbol.key in e.named_with_owner or e.named.get(symbol.key) == 1.0 else ""

    def why(self, symbol: Symbol) -> str:
        if named := self.how_named(symbol):
            return named
        for words in (self._known_words, self._pieces):
            for where, text in (("", self._text_of(symbol)), ("its path ", symbol.path)):
                if found := self._telling_words(text, words):
                    return f"{where}matches {', '.join(found)}"
        return "has a name that the task mentions"

    @cached_property
    def _pieces(self) -> list[str]:
        return [piece for word in self._words for piece in parts_of(word)] + sorted(self.task.compounds)

    def _text_of(self, symbol: Symbol) -> str:
        lines = self._evidence.graph.lines(symbol.file_id)[symbol.doc_line - 1 : symbol.end_line]
        return "\n".join([symbol.qualified_name, *lines])

    def _telling_words(self, text: str, words: Sequence[str]) -> list[str]:
        """Return the rarest of these words that the text has."""
        present, weights = count_terms(text), self.term_weights
        terms = {word: term for word in words for term in terms_of_word(word)[-1:]}
        found = [word for word, term in terms.items() if term in present and term in weights]
        return sorted(found, key=lambda word: -weights[terms[word]])[:_WORDS_IN_A_REASON]
