"""Turn other agents' claims on the entities of a packet into notes."""

from collections.abc import Iterator

from synapses.team.board import TeamBoard
from synapses.team.formatting import claim_item
from synapses.team.targets import overlaps, symbol_target
from synapses_graph.context.draft import PacketDraft, PacketNote


def claim_notes(draft: PacketDraft, board: TeamBoard, agent: str) -> Iterator[PacketNote]:
    """Yield a note for each claim that overlaps the draft, with the claim on the best entity first."""
    claims, matches = board.others_code_claims(agent), []
    entities = [(key, symbol_target(candidate.symbol)) for key, candidate in draft.candidates.items()] if claims else []
    for claim in claims:
        if ranks := [rank for rank, (_, entity) in enumerate(entities) if overlaps(entity, claim.target)]:
            matches.append((ranks, claim))
    for ranks, claim in sorted(matches, key=lambda pair: pair[0][0]):
        text, data = claim_item(board, claim)
        keys = [entities[rank][0] for rank in ranks]
        yield PacketNote("claims", text, frozenset(keys), data, is_guidance=True)
