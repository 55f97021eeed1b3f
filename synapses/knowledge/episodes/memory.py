"""The public `project.memory` API, which saves, searches, lists and deletes episodes."""

import math
import os
from collections.abc import Sequence

import msgspec
from msgspec.structs import asdict

from synapses.knowledge.episodes.anchors import AnchorResolver
from synapses.knowledge.episodes.formatting import describe_episode
from synapses.knowledge.mentions import CodeMentions
from synapses.knowledge.words import TopicWords
from synapses.output.lists import ListItem, list_reply, make_reply
from synapses.output.user_text import MAX_NAME_CHARS, join_names, validate_names, validate_text
from synapses.services import Paths, Services
from synapses.state.records import EPISODE_KINDS, Episode, EpisodeAnchor, now
from synapses_graph.context.reply import Reply, count_noun, split_list
from synapses_graph.errors import SynapsesError, quoted, require_choice
from synapses_graph.hints import Hint
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json, Symbol
from synapses_graph.search import lookup

_MAX_INFERRED_ANCHORS = 8
_MAX_LISTED_CHARS = 2_000
_MIN_RELATIVE_SCORE = 0.3  # A search drops episodes that score below this share of the best score.


class Memory:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._root = services.root

    def save(
        self,
        content: str | None = None,
        *,
        id: str | None = None,
        kind: str | None = None,
        outcome: str | None = None,
        tags: Paths | None = None,
        symbols: Paths = (),
        files: Paths = (),
        agent: str = "",
    ) -> Reply:
        """Save an episode. With `id`, update the given fields of that one, and confirm it for the current code."""
        if kind is not None:
            require_choice("kind", kind, EPISODE_KINDS)
        changes: Json = {
            "content": validate_text("content", content or "") or None,
            "kind": kind,
            "outcome": None if outcome is None else validate_text("outcome", outcome),
            "tags": None if tags is None else validate_names("tags", split_list(tags)),
            "agent": validate_text("agent", agent, MAX_NAME_CHARS),
        }
        if not id and not changes["content"]:
            raise SynapsesError("an episode needs `content`: what was decided, what failed, or what was learned")
        store, names = self._services.store(), validate_names("symbols", split_list(symbols) + split_list(files))
        old = _find_episode(store.all(Episode), id) if id else None
        fields = asdict(old) if old else {"id": os.urandom(5).hex()}
        fields |= {name: value for name, value in changes.items() if value is not None}

        def build_episode(graph: Graph, _: object) -> tuple[Episode, ListItem]:
            resolver = AnchorResolver(graph, self._root)
            named = [self._find_code(graph, resolver, name) for name in names]
            anchors = [EpisodeAnchor(code) if isinstance(code, str) else resolver.make_anchor(code) for code in named]
            if not (anchors := anchors or _refresh_anchors(resolver, old)):
                mentioned = CodeMentions(graph, fields["content"]).unambiguous_symbols()
                anchors = [resolver.make_anchor(symbol) for symbol in mentioned[:_MAX_INFERRED_ANCHORS]]
            episode = msgspec.convert(fields | {"anchors": tuple(dict.fromkeys(anchors)), "saved_at": now()}, Episode)
            return episode, describe_episode(episode, resolver, _MAX_LISTED_CHARS)

        episode, (text, data) = self._services.open_index()[1].read(build_episode)
        with store.writing() as state:
            state.put(episode)
        anchoring = Hint("`symbols` or `files`", "--symbol or --file")
        text += "" if episode.anchors else f"\nIt is tied to no code: with {anchoring} it arrives more surely."
        return make_reply(f"Saved {text}", {"id": episode.id, "episodes": [data]})

    def search(
        self,
        query: str,
        *,
        kind: str | None = None,
        tags: Paths = (),
        symbols: Paths = (),
        files: Paths = (),
        limit: int = 10,
        budget: int | None = None,
    ) -> Reply:
        """List the episodes that best match some words, by their text, their tags and the names of their code."""
        if not query.strip():
            listing = Hint("the action `list`", "`synapses memory list`")
            raise SynapsesError(f"the query is empty: give some words, or use {listing}")
        if limit < 1:
            raise SynapsesError(f"the limit must be at least 1, not {limit}")
        return _episodes_reply(_rank_by_query(self._matching(kind, tags, symbols, files), query)[:limit], budget)

    def list(
        self,
        *,
        kind: str | None = None,
        tags: Paths = (),
        symbols: Paths = (),
        files: Paths = (),
        stale: bool = False,
        budget: int | None = None,
    ) -> Reply:
        """List the episodes, newest first: all, or those of a kind, with some tags, about some code, or stale."""
        items = self._matching(kind, tags, symbols, files)
        return _episodes_reply([(text, data) for text, data in items if data["stale"] or not stale], budget)

    def delete(self, id: str) -> Reply:
        """Delete an episode."""
        store = self._services.store()
        episode = _find_episode(store.all(Episode), id)
        with store.writing() as state:
            state.delete(Episode, episode.id)
        return make_reply(f"Deleted {episode.id}.", {"id": episode.id, "deleted": True})

    def _matching(self, kind: str | None, tags: Paths, symbols: Paths, files: Paths) -> Sequence[ListItem]:
        if kind is not None:
            require_choice("kind", kind, EPISODE_KINDS)
        required = {tag.casefold() for tag in split_list(tags)}
        episodes = sorted(self._services.store().all(Episode), key=lambda episode: episode.saved_at, reverse=True)
        episodes = [e for e in episodes if kind in (None, e.kind) and required <= {tag.casefold() for tag in e.tags}]

        def describe(graph: Graph, _: object) -> Sequence[ListItem]:
            resolver = AnchorResolver(graph, self._root)
            named = [self._find_code(graph, resolver, name) for name in split_list(symbols) + split_list(files)]
            prefixes = tuple(f"{c if isinstance(c, str) else c.id}{sep}" for c in named for sep in (".", "::", "/"))
            items = [describe_episode(episode, resolver, _MAX_LISTED_CHARS) for episode in episodes]
            return [item for item in items if not named or _is_anchored_under(item[1], prefixes)]

        return self._services.open_index()[1].read(describe) if episodes else []

    def _find_code(self, graph: Graph, resolver: AnchorResolver, name: str) -> Symbol | str:
        """Return the symbol or file that a name refers to, or the path of the folder."""
        folder = lookup.relative_path(self._root, name.partition("::")[0])
        if folder and not graph.file(folder) and resolver.has_folder(folder):
            return folder
        symbols = lookup.without_tests_and_locals(lookup.find_symbols(graph, self._root, name))
        if len(symbols) > 1:
            raise SynapsesError(f"{quoted(name)} could mean {join_names([s.id for s in symbols], 6)}: give one id")
        return symbols[0]


def _episodes_reply(items: Sequence[ListItem], budget: int | None) -> Reply:
    lines = [(f"- {text}", data) for text, data in items]
    return list_reply(f"{count_noun(len(items), 'episode')}.", "episodes", lines, budget, {})


def _is_anchored_under(episode: Json, prefixes: tuple[str, ...]) -> bool:
    return any(f"{name}.".startswith(prefixes) for name in episode["symbols"] + episode["files"])


def _find_episode(episodes: list[Episode], episode_id: str) -> Episode:
    for episode in episodes:
        if episode.id == episode_id.strip():
            return episode
    raise SynapsesError(f"no episode has the id {quoted(episode_id)}")


def _refresh_anchors(resolver: AnchorResolver, episode: Episode | None) -> list[EpisodeAnchor]:
    """Anchor an episode again to the current code. A deleted symbol is replaced by its file, if that still exists."""
    places = [(anchor, resolver.resolve(anchor)) for anchor in (episode.anchors if episode else ())]
    return [resolver.make_anchor(p.symbol) if p.symbol else old for old, p in places if p.symbol or not p.stale_reason]


def _rank_by_query(items: Sequence[ListItem], query: str) -> list[ListItem]:
    """Rank episodes by the rarity of the query words that they contain. Equal scores stay newest first."""
    texts = [" ".join([e["id"], e["content"], e["outcome"], *e["tags"], *e["symbols"], *e["files"]]) for _, e in items]
    words = TopicWords(query)
    shared = [words.shared_with(TopicWords(text)) for text in texts]
    rarity = {term: math.log1p(len(items) / max(sum(term in terms for terms in shared), 1)) for term in words.terms}
    scores = [
        sum(rarity[term] for term in sorted(terms)) + (query.strip().casefold() in text.casefold())
        for terms, text in zip(shared, texts, strict=True)
    ]
    cutoff = max(scores, default=0.0) * _MIN_RELATIVE_SCORE
    ranked = sorted(zip(scores, items, strict=True), key=lambda pair: -pair[0])
    return [item for score, item in ranked if score and score >= cutoff]
