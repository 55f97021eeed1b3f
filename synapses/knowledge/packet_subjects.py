"""What a packet is about, for deciding which knowledge bears on it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from synapses.knowledge.phases import Emphasis
from synapses.knowledge.words import Words
from synapses_graph.context.draft import CHANGED, HITS, MIN_LEADING_SCORE, MIN_RELEVANT_SCORE, Draft, Note
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json, Symbol, symbol_key

_MAIN_SECTIONS = (HITS, CHANGED, "chain")
_LEAST_NEIGHBOUR = 0.1
_NEIGHBOUR_WORTH = 0.5
_COVERED = 0.66


class Tie(NamedTuple):
    worth: float
    note: Note


class PacketSubjects:
    """What is tied to a symbol comes with any entity, what is tied to a file with the main ones, and what is only
    worded alike with the leading ones."""

    def __init__(self, graph: Graph, root: Path, draft: Draft, task: str, emphasis: Emphasis) -> None:
        self.graph = graph
        self.root = root
        self.emphasis = emphasis
        self.task = Words(task.strip().partition("\n")[0][:400])
        self.focus = [symbol for symbol in draft.focus if symbol.key in draft.candidates]
        candidates = draft.candidates.values()
        self.main = {
            c.symbol: c.score for c in candidates if c.section in _MAIN_SECTIONS and c.score >= MIN_RELEVANT_SCORE
        }
        self.main |= dict.fromkeys(self.focus, 1.0)
        self.leading = [symbol for symbol, score in self.main.items() if score >= MIN_LEADING_SCORE]
        self.all = {c.symbol: c.score * _NEIGHBOUR_WORTH for c in candidates if c.score >= _LEAST_NEIGHBOUR} | self.main

    @cached_property
    def files(self) -> dict[Symbol, list[Symbol]]:
        """The main entities, by file."""
        files: dict[Symbol, list[Symbol]] = {}
        for symbol in self.main:
            files.setdefault(self.graph.symbol(symbol_key(symbol.file_id)), []).append(symbol)
        return files

    @cached_property
    def names(self) -> dict[Symbol, Words]:
        """The words in the name of each leading entity and of its file."""
        return {s: Words(f"{s.path.rpartition('/')[2].partition('.')[0]} {s.qualified_name}") for s in self.leading}

    def with_owners(self, symbol: Symbol) -> list[Symbol]:
        """Return it and what it is inside of, short of the file."""
        found = [symbol]
        while (owner := self.graph.owner(found[-1])) and owner.parent is not None and owner not in found:
            found.append(owner)
        return found

    def main_where(self, test: Callable[[Symbol], bool]) -> list[Symbol]:
        return list(filter(test, self.main))

    def is_asked_about(self, title: Words, text: Words) -> bool:
        """Whether the task itself is about something, whichever code it finds."""
        in_title = self.task.found_in(title)
        covers_the_task = len(in_title | self.task.found_in(text)) >= _COVERED * len(self.task.terms)
        return bool(in_title) and (covers_the_task or len(in_title) >= (2 if len(title.terms) <= 3 else 3))

    def tie(self, section: str, text: str, data: Json, worth: float, about: Iterable[Symbol]) -> Tie:
        """With nothing to be about, it is in the packet for the task's sake."""
        entities = list(about)
        nearness = max((self.all[symbol] for symbol in entities), default=1.0)
        keys = frozenset(symbol.key for symbol in entities)
        return Tie(worth * nearness**0.5, Note(section, text, keys, data, is_guidance=True))
