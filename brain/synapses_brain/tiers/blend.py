"""Join a model's picks with the graph's order, so that a good model helps and a bad one costs little.

Invariant: what the task names stays, and the graph's first six are never passed by more than four others.
"""

from collections.abc import Mapping, Sequence

from synapses_graph.context.draft import HITS, Candidate
from synapses_graph.context.request import Chosen

_SAFE_PLACES = 6
_MAX_LIFTED = 4  # From beyond those.
_FIRST_PICK = 0.9  # Added to a candidate's odds, of which the graph's best has 1. The second gets half, and so on.
_FEWEST_COPIED = 3
# Passed over by the model, a hit still stays if it is among the first few, or among the first ten with these odds.
_NEVER_PRUNED = 3
_PLACES = 10
_LEAST_ODDS = 0.02


def is_a_copy(picks: Sequence[int], candidates: int) -> bool:
    """Small models write down the first candidates, whatever the task."""
    return list(picks) == list(range(len(picks))) and len(picks) >= min(_FEWEST_COPIED, max(candidates, 2))


def blend(candidates: Sequence[Candidate], picks: Mapping[int, str]) -> list[Chosen]:
    """`candidates` are in the graph's order. `picks` has the places of some, best first, each with its reason."""
    lifted = [place for place in picks if place >= _SAFE_PLACES][:_MAX_LIFTED]
    counted = [place for place in picks if place < _SAFE_PLACES or place in lifted]
    scores, ceiling = {}, 1.0
    for place, candidate in enumerate(candidates):
        # A neighbour's score is on another scale than a hit's odds.
        ceiling = min(ceiling, candidate.score)
        is_strong = place < _NEVER_PRUNED or (place < _PLACES and ceiling >= _LEAST_ODDS)
        if place in picks or candidate.is_named or (is_strong and candidate.section == HITS):
            scores[place] = ceiling + (_FIRST_PICK / (counted.index(place) + 1) if place in counted else 0.0)
    best = max(scores.values())
    safe = {place for place in scores if place < _NEVER_PRUNED or candidates[place].is_named}
    return [
        Chosen(candidates[place], scores[place] / best, picks.get(place, ""), is_safe=place in safe)
        for place in sorted(scores, key=lambda place: -scores[place])
    ]
