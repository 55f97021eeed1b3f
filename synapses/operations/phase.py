"""The phase of the work in a worktree."""

from typing import Annotated

from synapses.operations.base import Access, Action, Agent, Argument, Operation, Topic, tools
from synapses_graph.context.intents import PHASE_CHOICES

_NAME = Argument(
    f"One of {', '.join(PHASE_CHOICES)}.", "As in get_context", "phase", is_positional=True, completions=PHASE_CHOICES
)


class Phase(Operation):
    """Show or set this worktree's phase. `none` clears it."""

    command, method, topic = "phase", "phase", Topic.KNOWLEDGE
    action = Action(tools.TASKS, Access.OVERWRITE, "set_phase", requires=("name",))
    examples = ("testing",)

    name: Annotated[str | None, _NAME] = None
    agent: Agent = ""
