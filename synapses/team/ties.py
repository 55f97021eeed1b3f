"""Others' claims on the entities of a packet."""

from collections.abc import Iterator

from synapses.team.board import Board
from synapses.team.targets import overlaps, target_of
from synapses.team.wording import claim_item
from synapses_graph.context.draft import Draft, Note


def claim_notes(draft: Draft, board: Board, agent: str) -> Iterator[Note]:
    """The claim on the best entity comes first."""
    claims, found = board.of_others(agent), []
    entities = [(key, target_of(candidate.symbol)) for key, candidate in draft.candidates.items()] if claims else []
    for claim in claims:
        if places := [place for place, (_, entity) in enumerate(entities) if overlaps(entity, claim.target)]:
            found.append((places, claim))
    for places, claim in sorted(found, key=lambda pair: pair[0][0]):
        text, data = claim_item(board, claim)
        keys = [entities[place][0] for place in places]
        yield Note("claims", text, frozenset(keys), data, is_guidance=True)
