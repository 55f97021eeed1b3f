"""Offer a model's suggestions as drafts, unless the team has met them before.

Asking for a packet stores nothing of the user's. A suggestion is cached beside the index, where any process finds it
by its id, and enters the state only when someone accepts, edits or dismisses it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import MsgspecError, convert, json

from synapses.config.settings import Settings
from synapses.files.text_file import write_whole
from synapses.knowledge.adrs.drafts import PREFIX, draft_id
from synapses.knowledge.adrs.log import Log
from synapses.knowledge.adrs.record import SECTIONS
from synapses.knowledge.words import Words, words_in
from synapses.state.records import AdrDraft, now
from synapses.state.store import Store
from synapses_graph.index.folder import IndexFolder
from synapses_graph.sources.git import same_folder_in_worktrees

_NEAREST = 8
_MAX_CACHED = 200
_FILE = "suggested-{}.json"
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

    def offer(
        self, title: str, texts: dict[str, str], linked_files: Sequence[str], model: str, index_folder: Path
    ) -> AdrDraft | None:
        """Return the draft for it. An earlier one is left as it is, so that an id goes on meaning what was shown."""
        if not Words(title).terms or any(_is_the_same(title, other) for other in self._recorded):
            return None
        earlier = [d for d in self._store.all(AdrDraft) if d.id == draft_id(title) or _is_the_same(title, d.title)]
        if earlier:
            return earlier[0] if all(draft.state == "waiting" for draft in earlier) else None
        if cached := suggested_draft(self._root, draft_id(title)):
            return cached
        parts = {name: texts[name] for name in SECTIONS} | {"linked_files": list(dict.fromkeys(linked_files))}
        draft = convert({"id": draft_id(title), "title": title, "agent": model, "saved_at": now()} | parts, AdrDraft)
        _cache(index_folder, draft)
        return draft


def suggested_draft(root: Path, name: str) -> AdrDraft | None:
    """Return the suggestion with this id or title that a packet gave in any worktree."""
    wanted = name if re.fullmatch(rf"{PREFIX}[0-9a-f]+", name) else draft_id(name)
    for checkout in (root, *same_folder_in_worktrees(root)):
        for is_tracked in (False, True):
            with suppress(OSError, MsgspecError):
                file = IndexFolder.of(checkout, is_tracked=is_tracked).path / _FILE.format(wanted)
                if not file.is_symlink() and (draft := json.decode(file.read_bytes(), type=AdrDraft)).id == wanted:
                    return draft
    return None


def _cache(folder: Path, draft: AdrDraft) -> None:
    file = folder / _FILE.format(draft.id)
    with suppress(OSError):
        file.unlink(missing_ok=True)  # It could be a link that came with the clone.
        for old in sorted(folder.glob(_FILE.format("*")), key=lambda each: -each.lstat().st_mtime_ns)[_MAX_CACHED:]:
            old.unlink()
    write_whole(file, json.encode(draft), is_private=True)


def _is_the_same(title: str, other: str) -> bool:
    one, two = words_in(title), words_in(other)
    fewest, most = sorted((len(one.terms), len(two.terms)))
    return len(one.found_in(two)) >= max(_SAME * fewest, min(most, 2), 1)
