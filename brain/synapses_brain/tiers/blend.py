"""Combine a model's picks with the graph's order, so that a good model helps and a bad one costs little.

Invariant: code that the task names is kept, and at most four other candidates overtake the graph's first six.
"""

from collections.abc import Mapping, Sequence

from synapses_graph.context.draft import HITS_SECTION, Candidate
from synapses_graph.context.request import ChosenHit

_PROTECTED_TOP_RANKS = 6
_MAX_PROMOTED_PICKS = 4  # At most this many picks from beyond the protected ranks get a bonus.
_FIRST_PICK_BONUS = 0.9  # The best candidate scores 1. The second pick gets half of this bonus, and so on.
_MIN_PICKS_TO_DETECT_ECHO = 3
# A hit that the model did not pick is kept if it is among the first few, or in the first ten with a high enough score.
_ALWAYS_KEPT_HITS = 3
_MAX_UNPICKED_HITS = 10
_MIN_UNPICKED_SCORE = 0.02


def echoes_input_order(picks: Sequence[int], candidates: int) -> bool:
    """Small models often list the first candidates, whatever the task."""
    return list(picks) == list(range(len(picks))) and len(picks) >= min(_MIN_PICKS_TO_DETECT_ECHO, max(candidates, 2))


def blend_picks(candidates: Sequence[Candidate], picks: Mapping[int, str]) -> list[ChosenHit]:
    """`candidates` are in the graph's order. `picks` maps indexes into them to the model's reasons, best first."""
    promoted = [rank for rank in picks if rank >= _PROTECTED_TOP_RANKS][:_MAX_PROMOTED_PICKS]
    rewarded = [rank for rank in picks if rank < _PROTECTED_TOP_RANKS or rank in promoted]
    scores, ceiling = {}, 1.0
    for rank, candidate in enumerate(candidates):
        # A neighbour's score is on another scale than a hit's, so none may exceed the score before it.
        ceiling = min(ceiling, candidate.score)
        is_strong = rank < _ALWAYS_KEPT_HITS or (rank < _MAX_UNPICKED_HITS and ceiling >= _MIN_UNPICKED_SCORE)
        if rank in picks or candidate.is_named or (is_strong and candidate.section == HITS_SECTION):
            scores[rank] = ceiling + (_FIRST_PICK_BONUS / (rewarded.index(rank) + 1) if rank in rewarded else 0.0)
    best = max(scores.values())
    listed_first = {rank for rank in scores if rank < _ALWAYS_KEPT_HITS or candidates[rank].is_named}
    return [
        ChosenHit(candidates[rank], scores[rank] / best, picks.get(rank, ""), is_listed_first=rank in listed_first)
        for rank in sorted(scores, key=lambda rank: -scores[rank])
    ]
