"""For commands that pass their flags to one method of the API."""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import Any

from click import argument, option

from synapses.cli.options import FORMAT, F, reporting, wants_json
from synapses.cli.terminal import answer
from synapses.project import Project
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError


def all_of(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    return lambda function: reduce(lambda decorated, decorate: decorate(decorated), decorators[::-1], function)


def many(*names: str, help: str, metavar: str = "PATTERN") -> Callable[[F], F]:
    return option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.")


AGENT = option("--agent", default="", envvar="SYNAPSES_AGENT", help="Who you are. Default $SYNAPSES_AGENT.")
REPORTING = all_of(FORMAT, reporting)
ID = all_of(argument("name", metavar="[ID]", required=False), option("--id", help="The same as ID."))


def run(part: Callable[[Project], Callable[..., Reply]], given: dict[str, Any], *, is_activity: bool = True) -> Reply:
    """Call a method with the flags that were given."""
    root, as_json = given.pop("root"), wants_json(given.pop("as_json"), given.pop("format_name"))
    arguments = {name: value for name, value in given.items() if value not in (None, ())}
    agent = given.get("agent", "") if is_activity else ""
    return answer(root, lambda project: part(used_by(project, agent))(**arguments), as_json=as_json)


def used_by(project: Project, agent: str) -> Project:
    if agent:
        with suppress(SynapsesError):  # The command itself says so, if it needs the state.
            project.claims.renew(agent)
    return project


def with_id(given: dict[str, Any], *, is_required: bool = True) -> dict[str, Any]:
    given["id"] = given.pop("name") or given["id"]
    if is_required and not given["id"]:
        raise SynapsesError("give an ID")
    return given
