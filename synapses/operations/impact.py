"""What a change reaches, and what it breaks."""

import os
from typing import Annotated

from synapses.operations.base import Argument, HelpTopic, Operation, Paths, ToolAccess, ToolAction, tools
from synapses.operations.base.arguments import SYMBOL_HELP, DiffSpec, PathScope, TokenBudget, file_argument
from synapses.project import Project
from synapses_graph.context.reply import Reply
from synapses_graph.context.runners.command import RunCommand, shell_script

_SYMBOLS_ARG = Argument(
    SYMBOL_HELP, "Ids or names", "symbol", "entity name function target query", is_positional=True, metavar="SYMBOL"
)
_FILES_ARG = file_argument(
    "Ask about all that this file or folder defines.", "All that these define", synonyms="path paths file_path"
)
_DEPTH_ARG = Argument(
    "How many hops of callers to follow, from 1 to 10. The default is 2.", "Default 2", synonyms="hops max_depth"
)
_TESTS_ARG = Argument("Print only the commands that run the tests, a line each.", mcp="refused")


class GetImpact(Operation):
    """List the callers, overrides and tests that a change reaches.

    With no argument, the change is the uncommitted one.
    """

    command, method, topic = "impact", "impact", HelpTopic.CODE_QUERIES
    action = ToolAction(tools.IMPACT_TOOL, ToolAccess.READ)
    examples = ("Cart.total", "--diff main", "--tests")

    symbols: Annotated[Paths, _SYMBOLS_ARG] = ()
    files: Annotated[Paths, _FILES_ARG] = ()
    diff: DiffSpec = None
    depth: Annotated[int | None, _DEPTH_ARG] = None
    scope: PathScope = ()
    budget: TokenBudget = None
    tests: Annotated[bool, _TESTS_ARG] = False

    def run(self, project: Project) -> Reply:
        reply = self.call_method(project)
        if not self.tests:
            return reply
        commands, remarks = reply.data["commands"], reply.data["remarks"]
        # The lines have to work in the folder where the user stands.
        script = shell_script(
            [RunCommand(os.path.relpath(project.root / c["cwd"]), tuple(c["argv"])) for c in commands]
        )
        notices = (
            [r for r in remarks if r.startswith("No test")] if commands else ["There are no tests to run.", *remarks]
        )
        return Reply(script, {"commands": commands}, is_verbatim=True, notice="\n".join(notices))
