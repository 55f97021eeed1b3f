"""The tools that are several calls in one, chosen by `action`."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial

from synapses.config.settings import load_settings
from synapses.project import Project
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json

Actions = Mapping[str, Callable[[Project], Callable[..., Reply]]]

RULES: Actions = {
    "list": lambda project: project.rules.list,
    # Or an agent would delete the rule that it just broke.
    "upsert": lambda project: partial(project.rules.upsert, may_weaken=False),
    "delete": lambda project: partial(project.rules.delete, may_weaken=False),
    "check": lambda project: project.rules.check,
    "upsert_adr": lambda project: project.adrs.upsert,
    "list_adrs": lambda project: project.adrs.list,
    "accept_adr": lambda project: project.adrs.accept,
    "dismiss_adr": lambda project: partial(_dismiss, project),
}
MEMORY: Actions = {
    "save": lambda project: project.memory.save,
    "search": lambda project: project.memory.search,
    "list": lambda project: project.memory.list,
    "delete": lambda project: project.memory.delete,
}
TASKS: Actions = {
    "claim": lambda project: project.claims.claim,
    "release": lambda project: project.claims.release,
    "create": lambda project: project.tasks.create,
    "update": lambda project: project.tasks.update,
    "next": lambda project: project.tasks.next,
    "overview": lambda project: project.tasks.overview,
    "set_phase": lambda project: partial(_set_phase, project),
}
DRIFT: Actions = {
    "check": lambda project: project.drift.check,
    "reset_task": lambda project: project.drift.reset,
    "get_history": lambda project: project.drift.history,
    "similarity": lambda project: project.drift.similarity,
    "laserscore": lambda project: project.drift.score,
    "capabilities": lambda project: project.drift.capabilities,
}

_PARAMETERS = {"from": "from_", "token_budget": "budget"}
_ARGUMENTS = {parameter: argument for argument, parameter in _PARAMETERS.items()}


def _dismiss(project: Project, id: str = "", title: str = "", agent: str = "") -> Reply:
    return project.adrs.dismiss(id or title, agent=agent)


def _set_phase(project: Project, phase: str, agent: str) -> Reply:
    return project.phase(phase, agent=agent)


def act(actions: Actions, project: Project, arguments: Json, *, is_strict: bool = True) -> Reply:
    """Models fill unused arguments with empty values, so those count as not given, and erase nothing."""
    action = arguments.pop("action")
    method = actions[action](project)
    parameters = inspect.signature(method).parameters
    given = {_PARAMETERS.get(name, name): value for name, value in arguments.items() if value not in ("", [], [""])}
    given = {name: value for name, value in given.items() if value or name != "ttl"}
    given["budget"] = given.get("budget") or load_settings(project.root).context.token_budget
    for name, value in given.items():
        if is_strict and value and name not in parameters and name not in ("agent", "budget"):
            raise SynapsesError(f"`{_ARGUMENTS.get(name, name)}` does not go with the action `{action}`")
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in given:
            raise SynapsesError(f"the action `{action}` needs `{name}`")
    return method(**{name: value for name, value in given.items() if name in parameters})
