"""One server's tool calls: who makes each, and what that means for their claims and drift checks."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from synapses.output.lists import with_warnings
from synapses.project import Project
from synapses.server.arguments import check
from synapses.server.tools import TOOLS
from synapses.team import agents
from synapses.team.drift import trace
from synapses_graph.errors import SynapsesError, require_choice

_UNTRACED = ("check_state", "tasks")  # An agent that waits for a claim is right to ask again.


class Calls:
    def __init__(self, *, is_shared: bool) -> None:
        """A server that `is_shared` has many clients, and so no name of its own to lend them."""
        self._default = "" if is_shared else agents.default_name()
        self._names: set[str] = set()  # That have been used, on a server that is not shared.

    def answer(self, open_worktree: Callable[[str | None], Project], name: str, given: Mapping[str, Any]) -> str:
        require_choice("tool", name, TOOLS)
        tool = TOOLS[name]
        arguments = check(tool.arguments, given)
        require_choice("format", form := arguments.pop("format", None) or "markdown", ("markdown", "json"))
        wants_json, named = form == "json", agents.optional(arguments.pop("agent", ""))
        project, default = open_worktree(worktree := arguments.pop("root", None)), self._default
        if default and worktree and project.root != open_worktree(None).root:
            default = agents.in_worktree(default, project.root)
        agent = named or default
        stores = tool.stores and arguments.get("action") not in tool.reading_actions
        if stores and not agent:
            raise SynapsesError("`agent` is required over HTTP: give the same name in every call")
        if self._default and (named or stores):
            self._names.add(agents.folded(agent))
        if named or agent in self._names:
            with suppress(SynapsesError):  # The call itself says so, if it needs the state.
                project.claims.renew(agent)
        text, has_failed = "", True
        try:
            reply = tool.run(project, arguments | {"agent": agent})
            text, has_failed = json.dumps(reply.data, ensure_ascii=False) if wants_json else with_warnings(reply), False
            return text
        finally:
            if name not in _UNTRACED and (caller := named or self._likely_caller(default)):
                trace.record(project.root, caller, name, arguments, text, has_failed=has_failed)

    def _likely_caller(self, default: str) -> str:
        """An agent that is alone seldom gives its name to a search. This guess renews no claim."""
        names = list(self._names)
        return names[0] if len(names) == 1 and not agents.is_a_default(names[0]) else default
