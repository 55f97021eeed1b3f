"""Work out which entities a packet is about, in order to decide which knowledge is relevant to it."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from synapses.knowledge.phases import PhaseWeights
from synapses.knowledge.words import TopicWords
from synapses_graph.context.draft import (
    CHANGED_SECTION,
    HITS_SECTION,
    MIN_LEADING_SCORE,
    MIN_RELEVANT_SCORE,
    PacketDraft,
    PacketNote,
)
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json, Symbol, symbol_key

_MIN_NEIGHBOUR_SCORE = 0.1
_NEIGHBOUR_WEIGHT = 0.5
_MIN_TASK_COVERAGE = 0.66


class WeightedNote(NamedTuple):
    weight: float
    note: PacketNote


class PacketSubjects:
    """Knowledge can match any entity by symbol, the main entities by file, and the leading ones by words alone."""

    def __init__(self, graph: Graph, root: Path, draft: PacketDraft, task: str, weights: PhaseWeights) -> None:
        self.graph = graph
        self.root = root
        self.weights = weights
        self.task_words = TopicWords(task.strip().partition("\n")[0][:400])
        self.focus = [symbol for symbol in draft.focus if symbol.key in draft.candidates]
        candidates = draft.candidates.values()
        hits = (c for c in draft.in_sections(HITS_SECTION, CHANGED_SECTION, "chain") if c.score >= MIN_RELEVANT_SCORE)
        self.main_scores = {hit.symbol: hit.score for hit in hits} | dict.fromkeys(self.focus, 1.0)
        self.leading = [symbol for symbol, score in self.main_scores.items() if score >= MIN_LEADING_SCORE]
        neighbours = {c.symbol: c.score * _NEIGHBOUR_WEIGHT for c in candidates if c.score >= _MIN_NEIGHBOUR_SCORE}
        self.scores = neighbours | self.main_scores

    @cached_property
    def main_by_file(self) -> dict[Symbol, list[Symbol]]:
        files: dict[Symbol, list[Symbol]] = {}
        for symbol in self.main_scores:
            files.setdefault(self.graph.symbol(symbol_key(symbol.file_id)), []).append(symbol)
        return files

    @cached_property
    def name_words(self) -> dict[Symbol, TopicWords]:
        """The words in the name of each leading entity and of its file."""
        return {s: TopicWords(f"{basename(s.path).partition('.')[0]} {s.qualified_name}") for s in self.leading}

    def with_enclosing(self, symbol: Symbol) -> list[Symbol]:
        """Return the symbol and the definitions that enclose it, without the file."""
        chain = [symbol]
        while (owner := self.graph.owner(chain[-1])) and owner.parent_key is not None and owner not in chain:
            chain.append(owner)
        return chain

    def text_matches_task(self, title: TopicWords, text: TopicWords) -> bool:
        """Return whether the task's own words match a title and text, whatever code the task finds."""
        in_title = self.task_words.shared_with(title)
        shared = in_title | self.task_words.shared_with(text)
        covers_the_task = len(shared) >= _MIN_TASK_COVERAGE * len(self.task_words.terms)
        return bool(in_title) and (covers_the_task or len(in_title) >= (2 if len(title.terms) <= 3 else 3))

    def make_note(self, section: str, text: str, data: Json, weight: float, symbols: Iterable[Symbol]) -> WeightedNote:
        """Build a note, weighted by its best entity's score. With no entities it matches the task, at full weight."""
        entities = list(symbols)
        nearness = max((self.scores[symbol] for symbol in entities), default=1.0)
        keys = frozenset(symbol.key for symbol in entities)
        return WeightedNote(weight * nearness**0.5, PacketNote(section, text, keys, data, is_guidance=True))
