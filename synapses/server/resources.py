"""The resources that a client can attach: the map, the rules and the ADRs."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote, unquote

from synapses.config.settings import load_settings
from synapses.knowledge.adrs.log import AdrLog
from synapses.output.lists import with_warnings
from synapses.project import Project
from synapses_graph.context.reply import Reply
from synapses_graph.text import one_line

ADR_PREFIX = "synapses://adrs/"
_LIST_BUDGET = 8_000
_MAX_LISTED_ADRS = 200  # The newest are listed, and the URI template reaches the rest.


class McpResource(NamedTuple):
    uri: str
    name: str
    description: str


_FIXED_RESOURCE_QUERIES: dict[McpResource, Callable[[Project], Reply]] = {
    McpResource(
        "synapses://map", "map", "The project's parts, what each imports, and its most used symbols"
    ): Project.map,
    McpResource("synapses://rules", "rules", "The team's architecture rules"): lambda p: p.rules.list(
        budget=_LIST_BUDGET
    ),
    McpResource("synapses://adrs", "adrs", "The decision records, each with its status"): (
        lambda project: project.adrs.list(budget=_LIST_BUDGET)
    ),
}
FIXED_RESOURCES = list(_FIXED_RESOURCE_QUERIES)


def _adr_log(project: Project) -> AdrLog:
    return AdrLog(project.root, load_settings(project.root).adr.folder)


def all_resources(project: Project) -> list[McpResource]:
    log, found = _adr_log(project), list(FIXED_RESOURCES)
    for record in log.records[-_MAX_LISTED_ADRS:]:
        about = one_line(f"ADR ({log.status(record) or 'no status'}): {record.title}")
        found.append(McpResource(ADR_PREFIX + quote(record.id, safe="", errors="replace"), one_line(record.id), about))
    return found


def read(project: Project, uri: str) -> str | None:
    """Return None if there is no such resource."""
    for resource, query in _FIXED_RESOURCE_QUERIES.items():
        if resource.uri == uri:
            return with_warnings(query(project))
    found = _adr_log(project).matches(unquote(uri.removeprefix(ADR_PREFIX))) if uri.startswith(ADR_PREFIX) else []
    return found[0].document.text if len(found) == 1 else None
