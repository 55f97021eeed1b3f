"""Decide which tier serves a call. A tier that cannot be had is never an error: the graph answers, and says why."""

from typing import Annotated, Final

from msgspec import Meta, Struct

from synapses_graph.errors import SynapsesError

HIGHEST_TIER: Final = 3

TierNumber = Annotated[int, Meta(ge=0, le=HIGHEST_TIER)]


class BrainSettings(Struct, frozen=True):
    enabled: bool = False
    model: str | None = None
    url: str = "http://localhost:11434"
    default_tier: TierNumber = 1
    max_tier: TierNumber = 2
    timeout_seconds: Annotated[float, Meta(gt=0)] = 30


class Tier(Struct, frozen=True):
    requested: int
    served: int
    fallback_reason: str | None


def choose_tier(requested: int | None, settings: BrainSettings) -> Tier:
    if requested is None:
        requested = min(settings.default_tier, settings.max_tier) if settings.enabled else 0
    if not 0 <= requested <= HIGHEST_TIER:
        raise SynapsesError(f"the tier must be from 0 to {HIGHEST_TIER}, not {requested}")
    if requested == 0:
        return Tier(0, 0, None)
    return Tier(requested, 0, "this version has no model back end" if settings.enabled else "the brain is not enabled")
