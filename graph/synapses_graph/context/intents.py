"""Intents and phases, as data: how the walk weighs edges, and which sections the packet has."""

from collections.abc import Mapping
from typing import Annotated, Final

from msgspec import Meta, Struct, defstruct, field
from msgspec.structs import asdict, replace

from synapses_graph.errors import require_choice
from synapses_graph.model import EdgeKind

Fraction = Annotated[float, Meta(ge=0, le=1)]

# A phase multiplies a weight, so an edge that the user switched off stays off.
_PHASE_WEIGHT_FACTOR = 1.5
_MIN_PHASE_SECTION_SHARE = 0.3


class EdgeWeight(Struct, frozen=True):
    """How readily the walk follows one kind of edge: towards its sources (callers), and towards its targets."""

    inward: Fraction | None = field(default=None, name="in")
    outward: Fraction | None = field(default=None, name="out")


_WEIGHT_FIELDS = [(kind.label, Fraction | EdgeWeight | None, None) for kind in EdgeKind]
_WeightsByKind = defstruct("_KindSettings", _WEIGHT_FIELDS, frozen=True)


class WalkSettings(_WeightsByKind, frozen=True):  # type: ignore[call-arg, misc, valid-type]
    """What a user may change in one intent. A bare number is for both directions."""

    depth: Annotated[int, Meta(ge=0, le=6)] | None = None
    decay: Fraction | None = None


class Intent(Struct, frozen=True):
    name: str
    inward: Mapping[EdgeKind, float]
    outward: Mapping[EdgeKind, float]
    sections: tuple[str, ...]
    # The share of the budget that the sections get before the source of lesser hits does.
    section_share: float
    depth: int
    decay: float = 0.7

    def with_settings(self, settings: WalkSettings) -> "Intent":
        inward, outward, values = dict(self.inward), dict(self.outward), asdict(settings)
        for kind in EdgeKind:
            weight = values[kind.label]
            pair = (weight.inward, weight.outward) if isinstance(weight, EdgeWeight) else (weight, weight)
            for side, value in zip((inward, outward), pair, strict=True):
                if value is not None:
                    side[kind] = value
        others = {name: values[name] for name in ("depth", "decay") if values[name] is not None}
        return replace(self, inward=inward, outward=outward, **others)

    def in_phase(self, phase: str | None) -> "Intent":
        if phase is None:
            return self
        chosen = PHASES[phase]
        inward, outward = dict(self.inward), dict(self.outward)
        for weights, kinds in ((inward, chosen.boosts_inward), (outward, chosen.boosts_outward)):
            weights.update({kind: min(weights[kind] * _PHASE_WEIGHT_FACTOR, 1.0) for kind in kinds})
        sections = tuple(dict.fromkeys(self.sections + chosen.sections))
        share = max(self.section_share, _MIN_PHASE_SECTION_SHARE)
        return replace(self, inward=inward, outward=outward, sections=sections, section_share=share)


class WorkPhase(Struct, frozen=True):
    """What a phase of the work adds to any intent: sections, and edges that the walk follows more readily."""

    sections: tuple[str, ...]
    boosts_inward: tuple[EdgeKind, ...] = ()
    boosts_outward: tuple[EdgeKind, ...] = ()


def _build_intent(name: str, sections: tuple[str, ...], *, section_share: float, depth: int) -> Intent:
    inward = {kind: getattr(kind.properties.inward, name) for kind in EdgeKind}
    outward = {kind: getattr(kind.properties.outward, name) for kind in EdgeKind}
    return Intent(name, inward, outward, sections, section_share, depth)


_INTENTS = (
    _build_intent("understand", ("flow", "occurrences"), section_share=0.2, depth=3),
    _build_intent("debug", ("caller_chain", "raises"), section_share=0.06, depth=2),
    _build_intent(
        "modify", ("callers", "overrides", "tests", "possible_callers", "occurrences"), section_share=0.6, depth=1
    ),
    _build_intent("add", ("siblings",), section_share=0.3, depth=2),
    _build_intent("review", ("changed", "callers", "tests"), section_share=0.4, depth=1),
    _build_intent("plan", ("modules",), section_share=0.4, depth=2),
)
INTENTS: Final = {intent.name: intent for intent in _INTENTS}
DEFAULT_INTENT: Final = "understand"

# This intent serves `show`, which gives one symbol with all its neighbours.
SHOW_COMMAND_INTENT: Final = Intent(
    "show",
    inward=dict.fromkeys(EdgeKind, 1.0),
    outward=dict.fromkeys(EdgeKind, 1.0),
    sections=("members", "callers", "overrides", "callees", "tests", "possible_callers"),
    section_share=1.0,
    depth=0,
)
# One who asks for several symbols at once wants their source, so it has few neighbours.
SHOW_SEVERAL_INTENT: Final = replace(SHOW_COMMAND_INTENT, sections=("members", "callers", "overrides"))

PHASES: Final = {
    "planning": WorkPhase(
        ("modules",), boosts_inward=(EdgeKind.IMPORTS, EdgeKind.CONTAINS), boosts_outward=(EdgeKind.IMPORTS,)
    ),
    "implementation": WorkPhase(
        ("siblings", "overrides", "contracts"),
        boosts_outward=(EdgeKind.INHERITS, EdgeKind.IMPLEMENTS, EdgeKind.OVERRIDES),
    ),
    "testing": WorkPhase(("tests", "untested")),
    "review": WorkPhase(("callers", "tests"), boosts_inward=(EdgeKind.CALLS, EdgeKind.REFERENCES)),
    "maintenance": WorkPhase(("callers", "raises"), boosts_inward=(EdgeKind.CALLS,)),
}
NO_PHASE: Final = "none"
PHASE_CHOICES: Final = (*PHASES, NO_PHASE)


def intent_named(name: str) -> Intent:
    require_choice("intent", name, INTENTS)
    return INTENTS[name]
