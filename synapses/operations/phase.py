"""The phase of the work in a worktree."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import AgentName
from synapses_graph.context.intents import PHASE_CHOICES

_PHASE_ARG = Argument(
    f"One of {', '.join(PHASE_CHOICES)}.", "As in get_context", "phase", is_positional=True, completions=PHASE_CHOICES
)


class SetPhase(Operation):
    """Show or set this worktree's phase. `none` clears it."""

    command, method, topic = "phase", "phase", HelpTopic.KNOWLEDGE
    action = ToolAction(tools.TASKS_TOOL, ToolAccess.OVERWRITE, "set_phase", requires=("name",))
    examples = ("testing",)

    name: Annotated[str | None, _PHASE_ARG] = None
    agent: AgentName = ""
