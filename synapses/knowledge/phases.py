"""Each worktree's phase, and what each phase wants to be told."""

from typing import Final

import msgspec
from msgspec import Struct

from synapses.output.lists import reply
from synapses.output.user_text import MAX_NAME_CHARS, checked
from synapses.state.records import WorktreePhase, now
from synapses.state.store import Store
from synapses.state.view import View
from synapses_graph.context.intents import NO_PHASE, PHASE_CHOICES
from synapses_graph.context.reply import Reply
from synapses_graph.errors import require_choice


class Emphasis(Struct, frozen=True):
    """The worth of each kind of knowledge, which orders it within its share of the budget. At 0 it is left out."""

    advice: str = ""
    share: float = 0.2
    rule: float = 1.0
    violation: float = 0.0
    adr: float = 0.9
    unsettled_adr: float = 0.0  # Superseded, deprecated, or a draft.
    episode: float = 0.8
    failure: float = 1.0
    stale: float = 0.5  # A factor.
    # Whether an episode about one symbol comes with the others of its file.
    takes_in_the_file: bool = False


EMPHASES: Final = {
    None: Emphasis(),
    "planning": Emphasis(
        "weigh the modules and the earlier decisions, and record a new decision as an ADR",
        share=0.35,
        adr=3.0,
        unsettled_adr=1.0,
    ),
    "implementation": Emphasis("follow the siblings, and keep the contracts and the rules", rule=1.5),
    "testing": Emphasis("cover what is untested first, then the past failures", failure=2.0, adr=0.5),
    "review": Emphasis("check the change against the violations and the ADRs", share=0.35, violation=4.0, adr=2.0),
    "maintenance": Emphasis(
        "read the past failures first, and confirm or delete each stale episode",
        share=0.35,
        failure=3.0,
        stale=3.0,
        takes_in_the_file=True,
    ),
}


def stored_phase(state: View, worktree: str) -> str | None:
    return next((row.phase for row in state.all(WorktreePhase, worktree=worktree)), None)


def phase_reply(store: Store, name: str | None, agent: str) -> Reply:
    if name is not None:
        require_choice("phase", name, PHASE_CHOICES)
        row = {"worktree": store.checkout.phase_key, "phase": name, "agent": checked("agent", agent, MAX_NAME_CHARS)}
        with store.writing() as state:
            if name == NO_PHASE:
                state.delete(WorktreePhase, store.checkout.phase_key)
            else:
                state.put(msgspec.convert(row | {"saved_at": now()}, WorktreePhase))
    with store.reading() as view:
        phase = stored_phase(view, store.checkout.phase_key)
    return reply(phase_remark(phase) if phase else "No phase is set in this worktree.", {"phase": phase})


def phase_remark(phase: str) -> str:
    return f"Phase {phase}: {EMPHASES[phase].advice}."
