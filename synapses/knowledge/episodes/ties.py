"""The episodes that bear on a packet: by their code, or by their words if they name none."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from synapses.knowledge.episodes.anchors import Anchors
from synapses.knowledge.episodes.wording import described
from synapses.knowledge.packet_subjects import PacketSubjects, Tie
from synapses.knowledge.words import words_in
from synapses.state.records import Anchor, Episode
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.model import Kind, Symbol
from synapses_graph.search.lookup import is_under

_CONTENT_CHARS = 600
_FEWEST_FOR_THE_SAME = 3
# Next to an episode about the very symbol.
_ABOUT_ITS_FILE, _WORDED = 0.7, 0.5


def episode_ties(scene: PacketSubjects, episodes: Sequence[Episode]) -> Iterator[Tie]:
    matching, emphasis = _Matching(scene), scene.emphasis
    for episode in sorted(episodes, key=lambda episode: episode.saved_at, reverse=True):
        if found := matching.anchored(episode) or matching.worded(episode):
            text, data = described(episode, matching.anchors, _CONTENT_CHARS)
            worth = emphasis.failure if episode.kind == "failure" else emphasis.episode
            yield scene.tie(
                "episodes", text, data, worth * found[0] * (emphasis.stale if data["stale"] else 1), found[1]
            )


class _Matching:
    def __init__(self, scene: PacketSubjects) -> None:
        self._scene = scene
        self.anchors = Anchors(scene.graph, scene.root)

    def anchored(self, episode: Episode) -> tuple[float, list[Symbol]] | None:
        found = [self._entities(anchor) for anchor in episode.anchors if self._could_be_here(anchor)]
        about = [symbol for _, symbols in found for symbol in symbols]
        return (max(worth for worth, symbols in found if symbols), about) if about else None

    def _entities(self, anchor: Anchor) -> tuple[float, list[Symbol]]:
        scene = self._scene
        if not anchor.digest:
            return _ABOUT_ITS_FILE, scene.main_where(lambda symbol: is_under(symbol.path, anchor.path))
        if (it := self.anchors.find(anchor).symbol) is None:
            return 0, []
        around = scene.with_owners(it)
        about = [s for s in scene.all if s == it and (s in scene.main or s.kind is not Kind.FILE)]
        about += scene.main_where(
            lambda s: it in self._owners[s] or s in around or (s.path == it.path and s.parent is None)
        )
        if about or not (it.kind is Kind.FILE or scene.emphasis.takes_in_the_file):
            return 1.0, about
        return _ABOUT_ITS_FILE, scene.main_where(lambda symbol: symbol.path == it.path)

    @cached_property
    def _owners(self) -> dict[Symbol, list[Symbol]]:
        return {symbol: self._scene.with_owners(symbol) for symbol in self._scene.main}

    def _could_be_here(self, anchor: Anchor) -> bool:
        """Looking for what has moved takes some queries, and most episodes are about other code."""
        if not anchor.digest or not self._near.isdisjoint((anchor.path, anchor.qualified_name)):
            return True
        is_missing = anchor.path not in self._paths
        return is_missing and 2 * len(self._terms.intersection(anchor.file_terms)) > len(anchor.file_terms)

    @cached_property
    def _paths(self) -> set[str]:
        return set(self._scene.graph.paths())

    @cached_property
    def _near(self) -> set[str]:
        symbols = [*self._scene.all, *(owner for owners in self._owners.values() for owner in owners)]
        return {name for symbol in symbols for name in (symbol.path, symbol.qualified_name)}

    @cached_property
    def _terms(self) -> set[str]:
        return {term for file in self._scene.files for term in count_terms(self._scene.graph.text(file.file_id))}

    def worded(self, episode: Episode) -> tuple[float, list[Symbol]] | None:
        """One word in common is chance, unless it is a tag."""
        scene, words = self._scene, words_in(" ".join([episode.content[:_CONTENT_CHARS], *episode.tags]))
        if episode.anchors:  # Its code is elsewhere, so the task has to be about the very same thing.
            in_task = scene.task.found_in(words)
            is_the_task = len(in_task) >= _FEWEST_FOR_THE_SAME and 4 * len(in_task) >= 3 * len(scene.task.terms)
            return (_WORDED, []) if is_the_task else None
        in_task, tags = words.found_in(scene.task), words_in(" ".join(episode.tags))
        about = [
            symbol
            for symbol, name in scene.names.items()
            if (shared := words.found_in(name)) and (len(shared | in_task) > 1 or tags.found_in(name))
        ]
        return (_WORDED, about) if about or scene.is_asked_about(words, words) else None
