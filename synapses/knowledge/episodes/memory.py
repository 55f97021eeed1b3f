"""`project.memory`."""

import math
import os
from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import asdict

from synapses.knowledge.episodes.anchors import Anchors
from synapses.knowledge.episodes.wording import described
from synapses.knowledge.mentions import Mentions
from synapses.knowledge.words import Words
from synapses.output.lists import Item, listing, reply
from synapses.output.user_text import MAX_NAME_CHARS, checked, checked_names, some
from synapses.services import Paths, Services, split_list
from synapses.state.records import EPISODE_KINDS, Anchor, Episode, now
from synapses_graph.context.reply import Reply, counted
from synapses_graph.errors import SynapsesError, quoted, require_choice
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json, Symbol
from synapses_graph.search import lookup

_MAX_INFERRED = 8
_LISTED_CHARS = 2_000
_LEAST_NEXT_TO_THE_BEST = 0.3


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
        """Store an episode. With `id`, change what is given of one, and confirm it for the code as it is now."""
        if kind is not None:
            require_choice("kind", kind, EPISODE_KINDS)
        given: Json = {
            "content": checked("content", content or "") or None,
            "kind": kind,
            "outcome": outcome and checked("outcome", outcome),
            "tags": None if tags is None else checked_names("tags", split_list(tags)),
            "agent": checked("agent", agent, MAX_NAME_CHARS),
        }
        if not id and not given["content"]:
            raise SynapsesError("an episode needs `content`: what was decided, what failed, or what was learned")
        store, names = self._services.store(), checked_names("symbols", split_list(symbols) + split_list(files))
        old = _with_id(store.all(Episode), id) if id else None
        fields = asdict(old) if old else {"id": os.urandom(5).hex()}
        fields |= {name: value for name, value in given.items() if value is not None}

        def anchored(graph: Graph, _: object) -> tuple[Episode, Item]:
            anchors = Anchors(graph, self._root)
            places = [self._anchor(graph, anchors, name) for name in names] or _renewed(anchors, old)
            places = places or list(map(anchors.of, Mentions(graph, fields["content"]).unambiguous()[:_MAX_INFERRED]))
            episode = msgspec.convert(fields | {"anchors": tuple(dict.fromkeys(places)), "saved_at": now()}, Episode)
            return episode, described(episode, anchors, _LISTED_CHARS)

        episode, (text, data) = self._services.open_index()[1].read(anchored)
        with store.writing() as state:
            state.put(episode)
        text += "" if episode.anchors else "\nIt is tied to no code: with `symbols` or `files` it arrives more surely."
        return reply(f"Saved {text}", {"id": episode.id, "episodes": [data]})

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
            raise SynapsesError("the query is empty: give some words, or use `list`")
        if limit < 1:
            raise SynapsesError(f"the limit must be at least 1, not {limit}")
        return self._listing(kind, tags, symbols, files, budget, lambda items: _ranked(items, query)[:limit])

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
        return self._listing(
            kind, tags, symbols, files, budget, lambda items: [item for item in items if item[1]["stale"] or not stale]
        )

    def delete(self, id: str) -> Reply:
        """Delete an episode."""
        store = self._services.store()
        episode = _with_id(store.all(Episode), id)
        with store.writing() as state:
            state.delete(Episode, episode.id)
        return reply(f"Deleted {episode.id}.", {"id": episode.id, "deleted": True})

    def _listing(
        self,
        kind: str | None,
        tags: Paths,
        symbols: Paths,
        files: Paths,
        budget: int | None,
        choose: Callable[[Sequence[Item]], Sequence[Item]],
    ) -> Reply:
        if kind is not None:
            require_choice("kind", kind, EPISODE_KINDS)
        wanted = {tag.casefold() for tag in split_list(tags)}
        episodes = sorted(self._services.store().all(Episode), key=lambda episode: episode.saved_at, reverse=True)
        episodes = [e for e in episodes if kind in (None, e.kind) and wanted <= {tag.casefold() for tag in e.tags}]

        def describe(graph: Graph, _: object) -> Sequence[Item]:
            anchors = Anchors(graph, self._root)
            named = [self._code(graph, anchors, name) for name in split_list(symbols) + split_list(files)]
            starts = tuple(f"{c if isinstance(c, str) else c.id}{joint}" for c in named for joint in (".", "::", "/"))
            items = [described(episode, anchors, _LISTED_CHARS) for episode in episodes]
            return [item for item in items if not named or _is_about(item[1], starts)]

        items = choose(self._services.open_index()[1].read(describe)) if episodes else []
        lines = [(f"- {text}", data) for text, data in items]
        return listing(f"{counted(len(items), 'episode')}.", "episodes", lines, budget, {})

    def _anchor(self, graph: Graph, anchors: Anchors, name: str) -> Anchor:
        code = self._code(graph, anchors, name)
        return Anchor(code) if isinstance(code, str) else anchors.of(code)

    def _code(self, graph: Graph, anchors: Anchors, name: str) -> Symbol | str:
        """Return the symbol or file, or the folder's path."""
        folder = lookup.relative_path(self._root, name.partition("::")[0])
        if folder and not graph.file(folder) and anchors.has_folder(folder):
            return folder
        found = lookup.obvious(lookup.find(graph, self._root, name))
        if len(found) > 1:
            raise SynapsesError(f"{quoted(name)} could mean {some([symbol.id for symbol in found], 6)}: give one id")
        return found[0]


def _is_about(episode: Json, starts: tuple[str, ...]) -> bool:
    return any(f"{name}.".startswith(starts) for name in episode["symbols"] + episode["files"])


def _with_id(episodes: list[Episode], written: str) -> Episode:
    for episode in episodes:
        if episode.id == written.strip():
            return episode
    raise SynapsesError(f"no episode has the id {quoted(written)}")


def _renewed(anchors: Anchors, episode: Episode | None) -> list[Anchor]:
    """What is gone gives way to its file, if that is left."""
    places = [(anchor, anchors.find(anchor)) for anchor in (episode.anchors if episode else ())]
    return [anchors.of(p.symbol) if p.symbol else anchor for anchor, p in places if p.symbol or not p.is_gone]


def _ranked(items: Sequence[Item], query: str) -> list[Item]:
    """By the rarity of the words that each has. Ties stay newest first."""
    texts = [" ".join([e["id"], e["content"], e["outcome"], *e["tags"], *e["symbols"], *e["files"]]) for _, e in items]
    asked = Words(query)
    shared = [asked.found_in(Words(text)) for text in texts]
    rarity = {term: math.log1p(len(items) / max(sum(term in terms for terms in shared), 1)) for term in asked.terms}
    scores = [
        sum(rarity[term] for term in sorted(terms)) + (query.strip().casefold() in text.casefold())
        for terms, text in zip(shared, texts, strict=True)
    ]
    least = max(scores, default=0.0) * _LEAST_NEXT_TO_THE_BEST
    return [
        item for score, item in sorted(zip(scores, items, strict=True), key=lambda p: -p[0]) if score and score >= least
    ]
