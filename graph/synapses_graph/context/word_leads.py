"""Add to a packet the lines of the texts that its task quotes, and remarks on the words that the code lacks."""

from synapses_graph.context.draft import HITS_SECTION, PacketDraft
from synapses_graph.search.ranking import Ranking
from synapses_graph.search.vocabulary.missing_words import MissingWord

_MAX_CATALOGUE_LINES = 4
_MAX_LINES_PER_PLACE = 4
_CATALOGUE_SCORE = 0.5


def add_lines_with_texts(draft: PacketDraft, ranking: Ranking) -> None:
    places = [place for place in ranking.text_places if draft.is_in_scope(place.symbol)]
    for place in places:
        if candidate := draft.candidates.get(place.symbol.key):
            lines = ranking.lines_with_text(place.symbol)[:_MAX_LINES_PER_PLACE]
            candidate.pinned_lines.update(lines)
            candidate.preferred_lines.update(lines)
    entries = [place for place in places if place.is_catalogue][:_MAX_CATALOGUE_LINES]
    for place in entries:
        draft.add(place.symbol, _CATALOGUE_SCORE * place.strength, place.why, HITS_SECTION, place.lines)
    # A text that the task surely means follows the places that show it, as it may be what has to change.
    sure = {place.symbol.key for place in entries if place.strength == 1}
    if not sure:
        return
    shown = {place.symbol.key for place in places if place.strength == 1 and not place.is_catalogue}
    first = {key for key, c in draft.candidates.items() if c.score == 1 or key in shown}
    draft.candidates = dict(sorted(draft.candidates.items(), key=lambda p: (p[0] not in first, p[0] not in sure)))


def missing_word_remarks(words: list[MissingWord], *, are_listed: bool = False) -> list[str]:
    """If the reply already lists the words that are missing, only what is known beyond that is said."""
    words = [word for word in words if word.is_worth_a_remark]
    bare = [word.word for word in words if not (word.found_in or word.nearest_names or word.stand_in)]
    remarks = [_remark(word) for word in words if word.word not in bare]
    return remarks + ([f"Not in the code: {', '.join(bare)}."] if bare and not are_listed else [])


def _remark(word: MissingWord) -> str:
    if word.nearest_names:
        searched = f' Searched for "{word.stand_in}" too.' if word.stand_in else ""
        return f"Not in the code: {word.word}. Nearest names: {', '.join(word.nearest_names)}.{searched}"
    where = f"is only in {' and '.join(word.found_in).replace(' and ', ', ', max(len(word.found_in) - 2, 0))}"
    guess = f' The code may call it "{word.stand_in}", which was searched for too.' if word.stand_in else ""
    return f'"{word.word}" {where if word.found_in else "is in no name"}.{guess}'
