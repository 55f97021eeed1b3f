"""A question for the local model. `cli/commands/ask.py` adds the flags that need a terminal."""

from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, ToolAccess, ToolAction, tools
from synapses_graph.search.task import MAX_TASK_CHARS

_PROMPT_ARG = Argument(
    "Your question.", "The question", synonyms="question query task", is_positional=True, max_stdin_chars=MAX_TASK_CHARS
)
MODEL_ARG = Argument("A profile, or a model of your server.", flags="-m", mcp="refused")


class Ask(Operation):
    """Have the local model explore the code and answer in words."""

    command, method, topic = "ask", "ask", HelpTopic.MODEL
    action = ToolAction(tools.ASK_TOOL, ToolAccess.READ)
    examples = ('"What happens if the cart is empty?"',)

    prompt: Annotated[str, _PROMPT_ARG]
    model: Annotated[str, MODEL_ARG] = ""
