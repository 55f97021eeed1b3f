"""Keep a model's suggestions as drafts, unless the team has met them before."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec import convert

from synapses.knowledge.adrs.drafts import draft_id
from synapses.knowledge.adrs.log import Log
from synapses.knowledge.adrs.record import SECTIONS
from synapses.knowledge.words import Words, words_in
from synapses.settings import Settings
from synapses.state.records import AdrDraft, now
from synapses.state.store import Store
from synapses_graph.errors import SynapsesError

_NEAREST = 8
_MAX_WAITING = 20  # Nobody would read more.
_SAME = 0.66  # Of the shorter title's words.


class Suggestions:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self._folder_setting = settings.adr.folder
        self._store = Store(root, settings.state)

    @cached_property
    def _recorded(self) -> list[str]:
        return [record.title for record in Log(self._root, self._folder_setting).records]

    def decided(self, task: str) -> list[str]:
        """Return the titles of the records and drafts that share most words with a task."""
        asked, titles = Words(task), self._recorded + [draft.title for draft in self._store.all(AdrDraft)]
        shared = {title: len(words_in(title).found_in(asked)) for title in titles}
        return sorted(filter(shared.__getitem__, shared), key=lambda title: -shared[title])[:_NEAREST]

    def keep(self, title: str, texts: dict[str, str], linked_files: Sequence[str], model: str) -> AdrDraft | None:
        """Return the draft that waits for it. One that waited already is left as it is, as it may have been edited."""
        if not Words(title).terms or any(_is_the_same(title, other) for other in self._recorded):
            return None
        with self._store.writing() as state:
            drafts = state.all(AdrDraft)
            earlier = [draft for draft in drafts if draft.id == draft_id(title) or _is_the_same(title, draft.title)]
            if earlier:
                return earlier[0] if all(draft.state == "waiting" for draft in earlier) else None
            if sum(draft.state == "waiting" for draft in drafts) >= _MAX_WAITING:
                raise SynapsesError(f"{_MAX_WAITING} drafts are waiting already")
            parts = {name: texts[name] for name in SECTIONS} | {"linked_files": list(dict.fromkeys(linked_files))}
            draft = convert(
                {"id": draft_id(title), "title": title, "agent": model, "saved_at": now()} | parts, AdrDraft
            )
            state.put(draft)
        return draft


def _is_the_same(title: str, other: str) -> bool:
    one, two = words_in(title), words_in(other)
    fewest, most = sorted((len(one.terms), len(two.terms)))
    return len(one.found_in(two)) >= max(_SAME * fewest, min(most, 2), 1)
