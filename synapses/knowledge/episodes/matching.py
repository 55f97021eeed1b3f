"""Find the episodes that are relevant to a packet, by the code that they are anchored to or by their words."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from synapses.knowledge.episodes.anchors import AnchorResolver
from synapses.knowledge.episodes.formatting import describe_episode
from synapses.knowledge.packet_subjects import PacketSubjects, WeightedNote
from synapses.knowledge.words import cached_words
from synapses.state.records import Episode, EpisodeAnchor
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.lookup import is_under

_MAX_EPISODE_CHARS = 600
_MIN_SHARED_TASK_WORDS = 3
# These weights are relative to an episode about the symbol itself, which has 1.
_SAME_FILE_WEIGHT, _WORD_MATCH_WEIGHT = 0.7, 0.5


def match_episodes(subjects: PacketSubjects, episodes: Sequence[Episode]) -> Iterator[WeightedNote]:
    matcher, weights = _EpisodeMatcher(subjects), subjects.weights
    for episode in sorted(episodes, key=lambda episode: episode.saved_at, reverse=True):
        if match := matcher.match_by_anchors(episode) or matcher.match_by_words(episode):
            text, data = describe_episode(episode, matcher.resolver, _MAX_EPISODE_CHARS)
            weight = (weights.failure_episode if episode.kind == "failure" else weights.episode) * match[0]
            weight *= weights.stale_factor if data["stale"] else 1
            yield subjects.make_note("episodes", text, data, weight, match[1])


class _EpisodeMatcher:
    def __init__(self, subjects: PacketSubjects) -> None:
        self._subjects = subjects
        self.resolver = AnchorResolver(subjects.graph, subjects.root)

    def match_by_anchors(self, episode: Episode) -> tuple[float, list[Symbol]] | None:
        matches = [self._match_anchor(anchor) for anchor in episode.anchors if self._anchor_may_be_in_packet(anchor)]
        entities = [symbol for _, symbols in matches for symbol in symbols]
        return (max(weight for weight, symbols in matches if symbols), entities) if entities else None

    def _match_anchor(self, anchor: EpisodeAnchor) -> tuple[float, list[Symbol]]:
        subjects = self._subjects
        if not anchor.digest:
            return _SAME_FILE_WEIGHT, [symbol for symbol in subjects.main_scores if is_under(symbol.path, anchor.path)]
        if (target := self.resolver.resolve(anchor).symbol) is None:
            return 0, []
        around = subjects.with_enclosing(target)
        is_in_packet = target in (subjects.main_scores if target.kind is SymbolKind.FILE else subjects.scores)
        entities = [target] if is_in_packet else []
        for symbol, enclosing in self._enclosing.items():
            if target in enclosing or symbol in around or (symbol.path == target.path and symbol.parent_key is None):
                entities.append(symbol)
        if entities or not (target.kind is SymbolKind.FILE or subjects.weights.matches_episodes_by_file):
            return 1.0, entities
        return _SAME_FILE_WEIGHT, [symbol for symbol in subjects.main_scores if symbol.path == target.path]

    @cached_property
    def _enclosing(self) -> dict[Symbol, list[Symbol]]:
        return {symbol: self._subjects.with_enclosing(symbol) for symbol in self._subjects.main_scores}

    def _anchor_may_be_in_packet(self, anchor: EpisodeAnchor) -> bool:
        """Rule out most anchors cheaply, because searching for code that has moved takes several queries."""
        if not anchor.digest or not self._packet_names.isdisjoint((anchor.path, anchor.qualified_name)):
            return True
        is_missing = anchor.path not in self.resolver.indexed_paths
        return is_missing and 2 * len(self._packet_terms.intersection(anchor.file_terms)) > len(anchor.file_terms)

    @cached_property
    def _packet_names(self) -> set[str]:
        symbols = [*self._subjects.scores, *(owner for owners in self._enclosing.values() for owner in owners)]
        return {name for symbol in symbols for name in (symbol.path, symbol.qualified_name)}

    @cached_property
    def _packet_terms(self) -> set[str]:
        texts = (self._subjects.graph.text(file.file_id) for file in self._subjects.main_by_file)
        return {term for text in texts for term in count_terms(text)}

    def match_by_words(self, episode: Episode) -> tuple[float, list[Symbol]] | None:
        """Match an episode by its words. One shared word counts as chance, unless it is a tag."""
        subjects, words = self._subjects, cached_words(" ".join([episode.content[:_MAX_EPISODE_CHARS], *episode.tags]))
        if episode.anchors:  # The episode's code is not in the packet, so the task has to match it closely.
            in_task = subjects.task_words.shared_with(words)
            is_close = len(in_task) >= _MIN_SHARED_TASK_WORDS and 4 * len(in_task) >= 3 * len(subjects.task_words.terms)
            return (_WORD_MATCH_WEIGHT, []) if is_close else None
        in_task, tags = words.shared_with(subjects.task_words), cached_words(" ".join(episode.tags))
        entities = [
            symbol
            for symbol, name in subjects.name_words.items()
            if (shared := words.shared_with(name)) and (len(shared | in_task) > 1 or tags.shared_with(name))
        ]
        return (_WORD_MATCH_WEIGHT, entities) if entities or subjects.text_matches_task(words, words) else None
