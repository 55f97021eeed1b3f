"""Run one server's tool calls: find out which agent calls, renew its claims, and record the call for drift checks."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from synapses.config.settings import load_settings
from synapses.operations.base.tool_signature import mcp_tool_signature
from synapses.operations.base.tools import DRIFT_TOOL, TASKS_TOOL, ToolAccess
from synapses.output.lists import with_warnings
from synapses.project import Project
from synapses.team import agents
from synapses.team.drift import trace
from synapses_graph.errors import SynapsesError, require_choice

_UNTRACED_TOOLS = (DRIFT_TOOL, TASKS_TOOL)  # An agent that waits for a claim is right to repeat its call.


class ToolCallRunner:
    def __init__(self, *, is_shared: bool) -> None:
        """A shared server has many clients, so it gives them no default agent name."""
        self._default_agent = "" if is_shared else agents.default_agent_name()
        self._agents_seen: set[str] = set()  # This stays empty on a shared server.

    def run(self, open_worktree: Callable[[str | None], Project], tool: str, sent: Mapping[str, Any]) -> str:
        signature = mcp_tool_signature(tool)
        values = signature.convert_arguments(sent)
        require_choice("format", reply_format := values.pop("format", "markdown"), ("markdown", "json"))
        named_agent, default_agent = agents.clean_agent_name(values.pop("agent", "")), self._default_agent
        project = open_worktree(worktree := values.pop("root", None))
        if default_agent and worktree and project.root != open_worktree(None).root:
            default_agent = agents.add_worktree_suffix(default_agent, project.root)
        agent = named_agent or default_agent
        needs_agent = signature.selected_action(values).access is not ToolAccess.READ
        if needs_agent and not agent:
            raise SynapsesError("`agent` is required over HTTP: give the same name in every call")
        if self._default_agent and (named_agent or needs_agent):
            self._agents_seen.add(agents.fold_case(agent))
        if named_agent or agent in self._agents_seen:
            with suppress(SynapsesError):  # The operation reports the error itself, if it needs the state.
                project.claims.renew(agent)
        text, has_failed = "", True
        try:
            # A list of stored records is whole in the shell, but an agent's context always needs a budget.
            if not signature.is_read_only and not values.get("token_budget"):
                values["token_budget"] = load_settings(project.root).context.token_budget
            reply = signature.build_operation(values | {"agent": agent}).run(project)
            text = json.dumps(reply.data, ensure_ascii=False) if reply_format == "json" else with_warnings(reply)
            has_failed = False
            return text
        finally:
            if signature.tool not in _UNTRACED_TOOLS and (caller := named_agent or self._likely_caller(default_agent)):
                trace.trace_tool_call(project.root, caller, tool, values, text, has_failed=has_failed)

    def _likely_caller(self, default_agent: str) -> str:
        """An agent that works alone seldom gives its name to a search. This guess renews no claim."""
        names = list(self._agents_seen)
        return names[0] if len(names) == 1 and not agents.is_default_agent_name(names[0]) else default_agent
