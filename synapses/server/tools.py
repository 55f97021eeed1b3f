"""The tools, with no protocol in sight: what each is called, takes and does."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from synapses.modes import MODES, ContextCall, get_context
from synapses.project import Project
from synapses.server.arguments import Argument, check
from synapses_graph.context.intents import INTENTS, PHASES
from synapses_graph.context.reply import Reply
from synapses_graph.errors import require_choice
from synapses_graph.model import Json

# Clients cut long instructions, so the advice that matters is first.
INSTRUCTIONS = (
    "Call get_context with your task before you grep or open files. It returns the relevant source, current and "
    "line-numbered, so you can edit from it without reading the file again. Use intent=modify before changing a "
    "function, and get_impact afterwards, to see what broke and which tests to run. Edges marked `likely` are "
    "inferred, and `possibly` means not proven."
)


@dataclass(frozen=True)
class Tool:
    description: str
    arguments: Mapping[str, Argument]
    run: Callable[[Project, Json], Reply]


_COMMON = {
    "scope": Argument("array", "Only under these files or folders."),
    "token_budget": Argument("integer", "The most tokens that the reply may take. Default 4000."),
    "format": Argument("string", "Default markdown.", ("markdown", "json")),
    "root": Argument("string", "Another worktree of this repository to answer for."),
}


def _search(project: Project, arguments: Json) -> Reply:
    budget = arguments.pop("token_budget", None)
    return project.search(**arguments, budget=budget)


def _impact(project: Project, arguments: Json) -> Reply:
    symbols, budget = arguments.pop("symbol", ()), arguments.pop("token_budget", None)
    return project.impact(symbols, **arguments, budget=budget)


TOOLS = {
    "get_context": Tool(
        "Describe a task in plain words, or paste a bug report or stack trace, and get the source that matters with "
        "its callers, overrides and tests, inside a token budget. One call replaces a round of greps and file reads.",
        {
            "mode": Argument(
                "string",
                "intent (default): answer `task`. context: `entity` with its callers, callees and tests. "
                "path: a call chain `from` one symbol `to` another. map: an overview of the repository.",
                MODES,
            ),
            "task": Argument("string", "What you want to do or know. The first line counts most."),
            "intent": Argument(
                "string",
                "understand (default): the flow downward. debug: callers leading here, and what is raised. "
                "modify: all direct callers, overrides and tests. add: siblings to imitate. "
                "review: uncommitted changes with their callers and tests. plan: modules and their dependencies.",
                INTENTS,
            ),
            "entity": Argument("string", "A symbol: an id (path::Class.method), a name, a file or path:line."),
            "files": Argument("array", "Start from these files too."),
            "exclude": Argument("array", "Ids that you have already seen. Their source is not sent again."),
            "from": Argument("string", "The symbol where the call chain starts."),
            "to": Argument("string", "The symbol where it ends."),
            "brain_tier": Argument("integer", "0 is the graph alone. A tier that is not available falls back to it."),
            "phase": Argument("string", "The phase of the work, which adds what matters in it.", PHASES),
            **_COMMON,
        },
        lambda project, arguments: get_context(project, msgspec.convert(arguments, ContextCall)),
    ),
    "search": Tool(
        "List matching symbols with their ids, line ranges and signatures or matching lines. Cheaper than "
        "get_context when you only need to know where something is.",
        {
            "query": Argument("string", "A name, words, exact text or a regular expression.", is_required=True),
            "mode": Argument(
                "string",
                "ranked (default): by name and meaning of words. exact: this very text. regex: a Python pattern.",
                ("ranked", "exact", "regex"),
            ),
            "limit": Argument("integer", "The most results. Default 10."),
            **_COMMON,
        },
        _search,
    ),
    "get_impact": Tool(
        "See what a change reaches: callers with their call lines, overrides, and the tests to run. Before an edit, "
        "give a symbol. After one, give nothing: it reads the git diff and names the callers that the edit broke.",
        {
            "symbol": Argument("array", "Ids (path::Class.method), names or path:line."),
            "files": Argument("array", "All that these files or folders define."),
            "diff": Argument(
                "string",
                "working (the default, if nothing else is given): uncommitted changes. staged. A revision, to compare "
                "the working tree with. Or a range, such as main...HEAD.",
            ),
            "depth": Argument("integer", "Hops of callers. Default 2."),
            **_COMMON,
        },
        _impact,
    ),
}


def call_tool(open_worktree: Callable[[str | None], Project], name: str, given: Mapping[str, Any]) -> str:
    require_choice("tool", name, TOOLS)
    arguments = check(TOOLS[name].arguments, given)
    wants_json = arguments.pop("format", None) == "json"
    project = open_worktree(arguments.pop("root", None))
    reply = TOOLS[name].run(project, arguments)
    return json.dumps(reply.data, ensure_ascii=False) if wants_json else reply.markdown
