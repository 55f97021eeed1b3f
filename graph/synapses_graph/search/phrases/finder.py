"""Find the places that hold a text which a task repeats, and the places that show it by its key."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from synapses_graph.index.fulltext.words import STOP_WORDS, terms_of_word
from synapses_graph.model import CALLABLE_KINDS, Symbol
from synapses_graph.search.documents import Bm25Field, BoolArray, Scores
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.file_roles import CATALOGUE_ROLES, FileRole, role_of
from synapses_graph.search.phrases.alignment import without_holes
from synapses_graph.search.phrases.catalogue_keys import CatalogueKey, key_at, users_of_key
from synapses_graph.search.phrases.matching import Match, matches_by_text, strength_of
from synapses_graph.search.phrases.passages import Passage, passages_of
from synapses_graph.search.resources import renderers_of
from synapses_graph.sources.selection import PathPredicate

_RENDERER_STRENGTH = 0.7
_STRENGTH_WEIGHT = 3.0  # This is in log-odds, and is judged, not fitted.
_FEW_PLACES, _MAX_PLACES_PER_TEXT = 3, 12
_MIN_FOREIGN_WORDS = 2
_HAS_TEXT = "has a text of the task"

_Place = tuple[Symbol, list[int], str]


class TextPlace(NamedTuple):
    symbol: Symbol
    lines: list[int]
    why: str
    strength: float  # It is 1 for one of the few places of a text that the task surely means.
    is_sure: bool = False
    is_catalogue: bool = False


class ProjectFolder(NamedTuple):
    root: Path
    is_included: PathPredicate  # It applies the user's `include` and `exclude`.


def find_text_places(e: TaskEvidence, folder: ProjectFolder | None) -> tuple[list[TextPlace], set[str]]:
    """Return the places of each text, surest first and catalogues last, and the task's words that those explain."""
    passages = passages_of(e.task.text)
    field = _field_for(e, passages)
    places: list[TextPlace] = []
    explained: set[str] = set()
    for passage in passages:
        for group in matches_by_text(e, field, passage):
            places += _places_of_matches(e, group)
            found = group[0].alignment
            explained.update(passage.words[found.first : found.last + 1] if group[0].strength == 1 else ())
    # Reading files is slow, so it is done for one passage at most, and only if the index has explained none.
    foreign = None if explained or folder is None else next((p for p in passages if _is_foreign(e, field, p)), None)
    if folder and foreign and (translated := list(_places_of_translation(e, folder, foreign))):
        places += translated
        explained.update(foreign.words)
    strongest = {(place.symbol.key, place.lines[0]): place for place in sorted(places, key=lambda p: p.strength)}
    return sorted(strongest.values(), key=lambda p: (p.is_catalogue, -p.strength, p.symbol.id, p.lines)), explained


def lift_texts(scores: Scores, strengths: Scores, candidates: BoolArray) -> None:
    """Raise the places of the task's texts, in place. The surest come first, but only just, so no other hit is lost."""
    ids = np.flatnonzero(candidates & (strengths > 0))
    best, own, strength = scores[candidates].max(), scores[ids], strengths[ids]
    raised = np.maximum(own + _STRENGTH_WEIGHT * strength, best - 2 * _STRENGTH_WEIGHT * (1 - strength))
    just_below = best - 0.01 * (best - own)
    scores[ids] = np.where(strength == 1, best + 0.5 / (1 + best - own), np.minimum(raised, just_below))


def _field_for(e: TaskEvidence, passages: list[Passage]) -> Bm25Field:
    terms = {term for passage in passages for term in passage.terms}
    is_read = terms <= e.task.terms.keys()
    return e.body_field if is_read else Bm25Field(e.documents.read_postings(e.graph, terms), e.documents.body_stats)


def _is_foreign(e: TaskEvidence, field: Bm25Field, passage: Passage) -> bool:
    """Return whether at least half of a quotation's words are neither English filler nor anywhere in the code."""
    if not passage.may_be_a_text:
        return False
    is_own = e.has_role(FileRole.CODE, FileRole.TEMPLATE, FileRole.BASE_CATALOGUE) & ~e.documents.is_test
    terms = (terms_of_word(word) for word in passage.words if word.isalpha() and word not in STOP_WORDS)
    foreign = sum(not is_own[field.documents_with(parts[-1])].any() for parts in terms if parts)
    return foreign >= max(_MIN_FOREIGN_WORDS, len(passage.words) / 2)


def _places_of_translation(e: TaskEvidence, folder: ProjectFolder, passage: Passage) -> Iterator[TextPlace]:
    from synapses_graph.search.phrases.unindexed_catalogues import keys_of_text

    sure = [
        ((found.length, found.is_whole), key)
        for found, key in keys_of_text(e.graph, folder.root, folder.is_included, passage)
        if strength_of(passage, found, FileRole.OTHER_CATALOGUE) == 1
    ]
    best = max((quality for quality, _ in sure), default=None)
    for key in list(dict.fromkeys(key for quality, key in sure if quality == best))[:_FEW_PLACES]:
        # With gettext the key is the English text, whose holes a template writes in its own way.
        english = Passage(without_holes(key.name), is_quoted=True, is_whole_task=False)
        groups = matches_by_text(e, _field_for(e, [english]), english) if " " in key.name else []
        if groups and groups[0][0].strength == 1:
            places = _places_of_matches(e, groups[0])
            yield from (p._replace(why=f"{_HAS_TEXT} in English") if p.why == _HAS_TEXT else p for p in places)
        else:
            yield from _weighed(e, *_places_of_key(e, key), 1.0)


def _places_of_key(e: TaskEvidence, key: CatalogueKey) -> tuple[list[_Place], list[_Place]]:
    """Return the places that show a key, and its entry in the base catalogue."""
    entries = [(key.setting, [key.setting.name_line], _HAS_TEXT)] if key.setting else []
    return [(user, [line], why) for user, line, why in users_of_key(e, key)], entries


def _places_of_matches(e: TaskEvidence, matches: list[Match]) -> list[TextPlace]:
    matches = sorted(matches, key=lambda m: (role_of(m.symbol.path), m.symbol.id, m.lines))
    places: list[_Place] = []
    entries: list[_Place] = []
    keys = set()
    for symbol, lines, column, _, _ in matches[:_MAX_PLACES_PER_TEXT]:
        if role_of(symbol.path) not in CATALOGUE_ROLES:
            places.append((symbol, lines, _HAS_TEXT))
        elif key := key_at(e.graph, symbol.path, e.graph.lines(symbol.file_id)[: lines[0]], column):
            users, in_base = ([], []) if key in keys else _places_of_key(e, key)
            is_own_entry = key not in keys and (key.setting is None or key.setting.path != symbol.path)
            places += users
            entries += ([(symbol, lines, _HAS_TEXT)] if is_own_entry else []) + in_base
            keys.add(key)
    return _weighed(e, places, entries, matches[0].strength)


def _weighed(e: TaskEvidence, places: list[_Place], entries: list[_Place], strength: float) -> list[TextPlace]:
    # A text that stands in many places says little about any of them.
    share = max(len({symbol.key for symbol, _, _ in places}) / _FEW_PLACES, 1) ** -0.5
    found = [TextPlace(*place, strength * share, strength == 1) for place in places[:_MAX_PLACES_PER_TEXT]]
    found += [TextPlace(*entry, strength * share, strength == 1, is_catalogue=True) for entry in entries]
    templates = [symbol for symbol, _, _ in places if role_of(symbol.path) is FileRole.TEMPLATE]
    renderers = [user for part in templates for user in renderers_of(e.graph, part) if user[0].kind in CALLABLE_KINDS]
    if strength * share == 1 and len(renderers) <= _FEW_PLACES:
        found += [TextPlace(e.document_symbol(user), [line], why, _RENDERER_STRENGTH) for user, line, why in renderers]
    return found
