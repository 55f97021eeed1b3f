"""Decide which tier to try. An unavailable tier is never an error: a lower one answers, and the packet says why."""

from typing import Final, Literal

from msgspec import Struct

from synapses_brain.settings import HIGHEST_TIER, BrainSettings
from synapses_graph.errors import SynapsesError

# A model sees this many candidates. They hold the whole answer for about 84% of the Python tasks.
RERANK_CANDIDATES: Final = 40
# The rulings of Tier 3. They are here so that code which needs no model can name them without loading pydantic.
ConflictDecision = Literal["holder_first", "you_first", "split"]


class TierChoice(Struct, frozen=True):
    requested: int
    served: int
    fallback_reason: str | None

    def lower_to(self, served: int, reason: str) -> "TierChoice":
        return TierChoice(self.requested, served, reason) if served < self.served else self


def choose_tier(requested: int | None, settings: BrainSettings) -> TierChoice:
    """Return the requested tier, with `served` lowered to the highest that the settings allow."""
    if requested is None:
        requested = min(settings.default_tier, settings.max_tier) if settings.enabled else 0
    if not 0 <= requested <= HIGHEST_TIER:
        raise SynapsesError(f"the tier must be from 0 to {HIGHEST_TIER}, not {requested}")
    tier = TierChoice(requested, requested, None)
    if not settings.enabled:
        return tier.lower_to(0, "the brain is not enabled")
    return tier.lower_to(settings.max_tier, f"brain.max_tier is {settings.max_tier}")
