"""The main operation: a task in, a packet out."""

from typing import Annotated

from synapses import Project, Reply
from synapses.operations.base import Argument, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import (
    INTENT_ARG,
    SYMBOL_HELP,
    TIER_ARG,
    AgentName,
    ExcludedSymbols,
    Handle,
    PathScope,
    TokenBudget,
    file_argument,
)
from synapses.operations.base.operation import get_parameters
from synapses_graph.context.intents import PHASE_CHOICES
from synapses_graph.search.task import MAX_TASK_CHARS

_TASK_ARG = Argument(
    "What you want to do, in plain words.",
    "In plain words",
    synonyms="query question prompt text goal description request q",
    is_positional=True,
    max_stdin_chars=MAX_TASK_CHARS,
)
_ENTITY_ARG = Argument(f"Start from this symbol too. {SYMBOL_HELP}", "Symbols, files, path:10-40", metavar="SYMBOL")
_PHASE_ARG = Argument("The phase of the work. The default is the worktree's.", "Of the work", choices=PHASE_CHOICES)


def _list_modes() -> list[str]:
    """This loads every operation, so it is called only when the shell completes `--mode`."""
    from synapses.operations.base.tool_signature import mcp_tool_signature

    return list(mcp_tool_signature(tools.CONTEXT_TOOL.name).actions)


_MODE_ARG = Argument("A mode of the `get_context` tool, such as `map`.", mcp="refused", completions=_list_modes)


class GetContext(Operation):
    """Answer a task with the source that matters."""

    command, method, topic = "context", "context", HelpTopic.CODE_QUERIES
    action = ToolAction(tools.CONTEXT_TOOL, ToolAccess.READ, "intent", "`task`")
    examples = (
        '"The coupon discount is applied twice" --intent debug',
        '"Make Cart.total round down" --intent modify --budget 8000',
    )

    task: Annotated[str, _TASK_ARG] = ""
    intent: Annotated[str | None, INTENT_ARG] = None
    entity: Annotated[Paths, _ENTITY_ARG] = ()
    files: Annotated[Paths, file_argument("Start from this file too.", "Start from these too")] = ()
    scope: PathScope = ()
    exclude: ExcludedSymbols = ()
    handle: Handle = ""
    phase: Annotated[str | None, _PHASE_ARG] = None
    tier: Annotated[int | None, TIER_ARG] = None
    budget: TokenBudget = None
    agent: AgentName = ""
    # The command takes every argument of the `get_context` tool, so that any call of that tool can be typed.
    mode: Annotated[str, _MODE_ARG] = "intent"
    start: Annotated[str, Argument("Where `--mode path` starts.", tool_name="from", mcp="refused")] = ""
    goal: Annotated[str, Argument("Where `--mode path` ends.", tool_name="to", mcp="refused")] = ""

    def run(self, project: Project) -> Reply:
        if self.mode == "intent":
            return self.call_method(project)

        from synapses.operations.base.tool_signature import mcp_tool_signature

        signature = mcp_tool_signature(tools.CONTEXT_TOOL.name)
        sent = {each.tool_name: getattr(self, field) or None for field, each in get_parameters(GetContext).items()}
        values = signature.convert_arguments(sent | {"token_budget": self.budget})
        return signature.build_operation(values).run(project)
