"""Offer a model's suggested ADRs as drafts, unless the team has already recorded or dismissed them.

Asking for a packet never changes the user's state. A suggestion is cached beside the index, where any process can find
it by its id, and enters the state database only when someone accepts, edits or dismisses it.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import MsgspecError, convert, json

from synapses.config.settings import Settings
from synapses.files.text_file import write_atomically
from synapses.knowledge.adrs.drafts import DRAFT_ID_PREFIX, draft_id
from synapses.knowledge.adrs.log import AdrLog
from synapses.knowledge.adrs.record import ADR_HEADINGS
from synapses.knowledge.words import TopicWords, cached_words
from synapses.state.records import AdrDraft, now
from synapses.state.store import StateStore
from synapses_graph.index.folder import IndexFolder
from synapses_graph.sources.git import same_folder_in_worktrees

_MAX_RELATED_TITLES = 8
_MAX_CACHED_SUGGESTIONS = 200
_SUGGESTION_FILE = "suggested-{}.json"
_MIN_TITLE_OVERLAP = 0.66  # Two titles count as the same if they share this part of the shorter one's words.


class AdrSuggestions:
    def __init__(self, root: Path, settings: Settings) -> None:
        self._root = root
        self._folder_setting = settings.adr.folder
        self._store = StateStore(root, settings.state)

    @cached_property
    def _recorded_titles(self) -> list[str]:
        return [record.title for record in AdrLog(self._root, self._folder_setting).records]

    def related_titles(self, task: str) -> list[str]:
        """Return the titles of the ADRs and drafts that share the most words with a task."""
        words, titles = TopicWords(task), self._recorded_titles + [draft.title for draft in self._store.all(AdrDraft)]
        shared = {title: len(cached_words(title).shared_with(words)) for title in titles}
        return sorted(filter(shared.__getitem__, shared), key=lambda title: -shared[title])[:_MAX_RELATED_TITLES]

    def offer_draft(
        self, title: str, texts: dict[str, str], linked_files: Sequence[str], model: str, index_folder: Path
    ) -> AdrDraft | None:
        """Return a suggestion as a draft. An earlier draft is not changed, so that its id keeps its meaning."""
        if not TopicWords(title).terms or any(_is_same_title(title, other) for other in self._recorded_titles):
            return None
        earlier = [d for d in self._store.all(AdrDraft) if d.id == draft_id(title) or _is_same_title(title, d.title)]
        if earlier:
            return earlier[0] if all(draft.state == "waiting" for draft in earlier) else None
        if cached := find_cached_suggestion(self._root, draft_id(title)):
            return cached
        parts = {name: texts[name] for name in ADR_HEADINGS} | {"linked_files": list(dict.fromkeys(linked_files))}
        draft = convert({"id": draft_id(title), "title": title, "agent": model, "saved_at": now()} | parts, AdrDraft)
        _cache_adr_suggestion(index_folder, draft)
        return draft


def find_cached_suggestion(root: Path, name: str) -> AdrDraft | None:
    """Return the suggestion with this id or title that a packet offered in any worktree."""
    key = name if re.fullmatch(rf"{DRAFT_ID_PREFIX}[0-9a-f]+", name) else draft_id(name)
    for checkout in (root, *same_folder_in_worktrees(root)):
        for is_tracked in (False, True):
            with suppress(OSError, MsgspecError):
                file = IndexFolder.for_project(checkout, is_tracked=is_tracked).path / _SUGGESTION_FILE.format(key)
                if not file.is_symlink() and (draft := json.decode(file.read_bytes(), type=AdrDraft)).id == key:
                    return draft
    return None


def _cache_adr_suggestion(folder: Path, draft: AdrDraft) -> None:
    file = folder / _SUGGESTION_FILE.format(draft.id)
    with suppress(OSError):
        file.unlink(missing_ok=True)  # The file could be a symbolic link that came with the clone.
        newest_first = sorted(folder.glob(_SUGGESTION_FILE.format("*")), key=lambda path: -path.lstat().st_mtime_ns)
        for old in newest_first[_MAX_CACHED_SUGGESTIONS:]:
            old.unlink()
    write_atomically(file, json.encode(draft), is_private=True)


def _is_same_title(title: str, other: str) -> bool:
    words, other_words = cached_words(title), cached_words(other)
    shorter, longer = sorted((len(words.terms), len(other_words.terms)))
    return len(words.shared_with(other_words)) >= max(_MIN_TITLE_OVERLAP * shorter, min(longer, 2), 1)
