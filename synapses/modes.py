"""`get_context` is four queries in one tool. Its twin command takes the same arguments, so both come here."""

from collections.abc import Sequence

from msgspec import Struct, field

from synapses.project import Project
from synapses_graph.context.intents import INTENTS, PHASE_CHOICES
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError, require_choice

MODES = ("intent", "context", "path", "map")


class ContextCall(Struct, frozen=True):
    mode: str = "intent"
    task: str = ""
    intent: str | None = None
    files: Sequence[str] = ()
    scope: Sequence[str] = ()
    exclude: Sequence[str] = ()
    entity: str = ""
    start: str = field(default="", name="from")
    goal: str = field(default="", name="to")
    brain_tier: int | None = None
    token_budget: int | None = None
    phase: str | None = None
    agent: str = ""


def get_context(project: Project, call: ContextCall) -> Reply:
    require_choice("mode", call.mode, MODES)
    for what, value, choices in (("intent", call.intent, INTENTS), ("phase", call.phase, PHASE_CHOICES)):
        if value is not None:
            require_choice(what, value, choices)
    tier, budget = call.brain_tier or 0, call.token_budget
    if call.mode == "map":
        return project.map(scope=call.scope, budget=budget)
    if call.mode == "path":
        if not call.start or not call.goal:
            raise SynapsesError("mode `path` needs both `from` and `to`")
        return project.path(call.start, call.goal, scope=call.scope, tier=tier, budget=budget, agent=call.agent)
    if call.mode == "context":
        if not call.entity:
            raise SynapsesError("mode `context` needs `entity`: a symbol's id or name, a file, or path:line")
        return project.show(
            call.entity, scope=call.scope, exclude=call.exclude, tier=tier, budget=budget, agent=call.agent
        )
    return project.context(
        call.task,
        intent=call.intent,
        entity=call.entity,
        files=call.files,
        scope=call.scope,
        exclude=call.exclude,
        phase=call.phase,
        tier=call.brain_tier,
        budget=budget,
        agent=call.agent,
    )
