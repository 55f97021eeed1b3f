"""Rank symbols for a task: broad signals choose a shortlist, closer ones order it, with a true reason for each hit."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct, json

from synapses_graph.errors import require_choice
from synapses_graph.index.fulltext.words import WORD, count_terms, parts_of, terms_of_word
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol
from synapses_graph.search.close_signals import CLOSE_SIGNALS
from synapses_graph.search.documents import SCORE_DIGITS, Mask, Scores
from synapses_graph.search.evidence import Evidence
from synapses_graph.search.shortlist import Shortlist
from synapses_graph.search.signals import BROAD_SIGNALS, body_text
from synapses_graph.search.task import Task
from synapses_graph.sources.selection import PathTest

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
SIGNAL_NAMES = (*BROAD_SIGNALS, *CLOSE_SIGNALS)
# These only choose the shortlist. On it, closer signals say the same better.
_ONLY_BROAD = ("body_text", "title_in_address", "title_covered", "path_text", "file_title", "class_named", "length")
FINAL_SIGNALS = tuple(name for name in SIGNAL_NAMES if name not in _ONLY_BROAD)

_BELOW_THE_SHORTLIST = 0.01
_WORDS_IN_A_REASON = 4
# In a task of more words than this, one found in a test is chance. So is one found in a body, if less than this
# share of them are in the code at all.
_FEW_WORDS = 2
_KNOWN_SHARE = 0.3


class Hit(Struct, frozen=True):
    symbol: Symbol
    odds: float  # Of its being the answer, next to the best hit's 1. Scores are fitted as log-odds.


class Weights(Struct):
    """Log-odds, by signal, as benchmarks/fit_ranking.py writes them."""

    broad: dict[str, float]
    final: dict[str, float]

    def without(self, names: Collection[str]) -> "Weights":
        return Weights(*({n: w for n, w in part.items() if n not in names} for part in (self.broad, self.final)))


@cache
def fitted_weights() -> Weights:
    return json.decode(WEIGHTS_FILE.read_bytes(), type=Weights)


def broad_scores(evidence: Evidence, weights: Mapping[str, float]) -> Scores:
    scores = evidence.zeros()
    for name, weight in weights.items():
        scores += weight * BROAD_SIGNALS[name](evidence)
    return scores


def final_signal(shortlist: Shortlist, name: str) -> Scores:
    if name in CLOSE_SIGNALS:
        return CLOSE_SIGNALS[name](shortlist)
    return BROAD_SIGNALS[name](shortlist.evidence)[shortlist.numbers]


class Ranking:
    def __init__(self, graph: Graph, task: Task, disabled_signals: Sequence[str] = ()) -> None:
        for name in disabled_signals:
            require_choice("signal", name, SIGNAL_NAMES)
        self.task = task
        self._weights = fitted_weights().without(disabled_signals)
        self._evidence = Evidence(graph, task)
        self._broad = broad_scores(self._evidence, self._weights.broad)

    def hits(self, limit: int, in_scope: PathTest | None = None, set_aside: Collection[str] = ()) -> list[Hit]:
        evidence = self._evidence
        among = evidence.matching & self._has_a_match()
        if in_scope is not None:
            among &= self._in_files(key for key, path in evidence.graph.file_keys() if in_scope(path))
        if set_aside:
            among &= ~self._in_files(file.key for path in set_aside if (file := evidence.graph.file(path)))
        if not among.any():
            return []
        scores = self._final_scores(among)
        best = evidence.best(scores, limit, among)
        symbols = evidence.graph.symbols(evidence.documents.keys[best].tolist())
        odds = np.exp((scores[best] - scores[best[0]]).round(SCORE_DIGITS)).tolist()
        return list(map(Hit, symbols, odds))

    def _final_scores(self, among: Mask) -> Scores:
        """What is not on the shortlist keeps its order, below all that is."""
        shortlist = Shortlist(self._evidence, self._broad, among)
        final = np.zeros(len(shortlist.numbers))
        for name, weight in self._weights.final.items():
            final += weight * final_signal(shortlist, name)
        rest = among.copy()
        rest[shortlist.numbers] = False
        scores: Scores = self._broad - self._broad[rest].max(initial=0.0) + final.min() - _BELOW_THE_SHORTLIST
        scores[shortlist.numbers] = final
        return scores

    def _in_files(self, keys: Iterable[int]) -> Mask:
        return self._evidence.spread_over_files(dict.fromkeys(keys, 1.0)) > 0

    def _has_a_match(self) -> bool:
        """Nonsense has no match, even if one of its words is in some string somewhere."""
        e = self._evidence
        terms = {term for word in self._known_words for term in terms_of_word(word)}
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
        names = f"{best.name} {best.path.rpartition('/')[2]}"
        if 2 * len(known) > len(self._words) or self._telling_words(names, known):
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
        rarity = self._evidence.rarity
        return {term: rarity[term] * (2.0 if term in self.task.title_terms else 1.0) for term in rarity}

    def relevance(self, keys: Sequence[int]) -> list[float]:
        """Return how well each symbol's own text matches, from 0 to about 1."""
        evidence = self._evidence
        matches: list[float] = body_text(evidence)[evidence.documents.numbers(keys)].round(SCORE_DIGITS).tolist()
        return matches

    def how_named(self, symbol: Symbol) -> str:
        e = self._evidence
        if symbol.key in e.documents.keys[e.documents.numbers([frame.key for frame in e.frames])]:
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
