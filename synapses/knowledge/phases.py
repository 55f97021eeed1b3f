"""Store each worktree's phase, and say which kinds of knowledge matter most in each phase."""

from typing import Final

from msgspec import Struct, convert

from synapses.output.lists import make_reply
from synapses.output.user_text import MAX_NAME_CHARS, validate_text
from synapses.state.records import WorktreePhase, now
from synapses.state.store import StateStore
from synapses.state.view import StateView
from synapses_graph.context.intents import NO_PHASE, PHASE_CHOICES
from synapses_graph.context.reply import Reply
from synapses_graph.errors import require_choice


class PhaseWeights(Struct, frozen=True):
    """The weight of each kind of knowledge, which orders it within its share of the budget. Zero leaves it out."""

    advice: str = ""
    budget_share: float = 0.2
    rule: float = 1.0
    violation: float = 0.0
    adr: float = 0.9
    inactive_adr: float = 0.0  # Drafts, superseded ADRs and deprecated ADRs are inactive.
    episode: float = 0.8
    failure_episode: float = 1.0
    stale_factor: float = 0.5  # A stale episode's weight is multiplied by this factor.
    # If true, an episode about one symbol also matches the other symbols of its file.
    matches_episodes_by_file: bool = False


PHASE_WEIGHTS: Final = {
    None: PhaseWeights(),
    "planning": PhaseWeights(
        "weigh the modules and the earlier decisions, and record a new decision as an ADR",
        budget_share=0.35,
        adr=3.0,
        inactive_adr=1.0,
    ),
    "implementation": PhaseWeights("follow the siblings, and keep the contracts and the rules", rule=1.5),
    "testing": PhaseWeights("cover what is untested first, then the past failures", failure_episode=2.0, adr=0.5),
    "review": PhaseWeights(
        "check the change against the violations and the ADRs", budget_share=0.35, violation=4.0, adr=2.0
    ),
    "maintenance": PhaseWeights(
        "read the past failures first, and confirm or delete each stale episode",
        budget_share=0.35,
        failure_episode=3.0,
        stale_factor=3.0,
        matches_episodes_by_file=True,
    ),
}


def worktree_phase(state: StateView) -> str | None:
    return next((row.phase for row in state.all(WorktreePhase, worktree=state.checkout.phase_key)), None)


def phase_reply(store: StateStore, name: str | None, agent: str) -> Reply:
    if name is not None:
        require_choice("phase", name, PHASE_CHOICES)
        agent = validate_text("agent", agent, MAX_NAME_CHARS)
        row = {"worktree": store.checkout.phase_key, "phase": name, "agent": agent}
        with store.writing() as state:
            if name == NO_PHASE:
                state.delete(WorktreePhase, store.checkout.phase_key)
            else:
                state.put(convert(row | {"saved_at": now()}, WorktreePhase))
    with store.reading() as view:
        phase = worktree_phase(view)
    return make_reply(phase_remark(phase) if phase else "No phase is set in this worktree.", {"phase": phase})


def phase_remark(phase: str) -> str:
    return f"Phase {phase}: {PHASE_WEIGHTS[phase].advice}."
