"""The main operation: a task in, a packet out."""

from typing import Annotated

from synapses import Project, Reply
from synapses.operations.base import (
    Agent,
    Argument,
    Budget,
    HelpTopic,
    Operation,
    Paths,
    Scope,
    ToolAccess,
    ToolAction,
    tools,
)
from synapses.operations.base.arguments import INTENT, SYMBOL_HELP, TIER, Exclude, file_argument
from synapses.operations.base.operation import parameters_of
from synapses_graph.context.intents import PHASE_CHOICES
from synapses_graph.search.task import MAX_TASK_CHARS

_TASK = Argument(
    "What you want to do, in plain words.",
    "In plain words",
    synonyms="query question prompt text goal description request q",
    is_positional=True,
    max_stdin_chars=MAX_TASK_CHARS,
)
_ENTITY = Argument(f"Start from this symbol too. {SYMBOL_HELP}", "Symbol, file or path:line", metavar="SYMBOL")
_FILES = file_argument("Start from this file too.", "Start from these too")
_PHASE = Argument("The phase of the work. The default is the worktree's.", "Of the work", choices=PHASE_CHOICES)
_MODES = ("intent", "map", "path", "context")
_MODE = Argument("A mode of the `get_context` tool, such as `map`.", mcp="refused", completions=_MODES)


class GetContext(Operation):
    """Answer a task with the source that matters."""

    command, method, topic = "context", "context", HelpTopic.CODE
    action = ToolAction(tools.GET_CONTEXT, ToolAccess.READ, "intent", "`task`")
    examples = (
        '"The coupon discount is applied twice" --intent debug',
        '"Make Cart.total round down" --intent modify --budget 8000',
    )

    task: Annotated[str, _TASK] = ""
    intent: Annotated[str | None, INTENT] = None
    entity: Annotated[str, _ENTITY] = ""
    files: Annotated[Paths, _FILES] = ()
    scope: Scope = ()
    exclude: Exclude = ()
    phase: Annotated[str | None, _PHASE] = None
    tier: Annotated[int | None, TIER] = None
    budget: Budget = None
    agent: Agent = ""
    # The command takes every argument of the `get_context` tool, so that any call of that tool can be typed.
    mode: Annotated[str, _MODE] = "intent"
    start: Annotated[str, Argument("Where `--mode path` starts.", tool_name="from", mcp="refused")] = ""
    goal: Annotated[str, Argument("Where `--mode path` ends.", tool_name="to", mcp="refused")] = ""

    def run(self, project: Project) -> Reply:
        if self.mode == "intent":
            return self.call_method(project)

        from synapses.operations.base.tool_signature import signature_of

        signature = signature_of(tools.GET_CONTEXT.name)
        values = {each.tool_name: getattr(self, field) or None for field, each in parameters_of(GetContext).items()}
        return signature.operation_of(signature.convert_arguments(values | {"token_budget": self.budget})).run(project)
