"""The resources that a client can attach: the map, the rules and the ADRs."""

from typing import NamedTuple
from urllib.parse import quote, unquote

from synapses.config.settings import load_settings
from synapses.knowledge.adrs.log import AdrLog
from synapses.output.lists import with_warnings
from synapses.project import Project
from synapses_graph.text import one_line

_MAP_URI, _RULES_URI, _ADR_LIST_URI = "synapses://map", "synapses://rules", "synapses://adrs"
ADR_URI_PREFIX = f"{_ADR_LIST_URI}/"
_LIST_BUDGET = 8_000
_MAX_LISTED_ADRS = 200  # The newest are listed, and the URI template reaches the rest.


class McpResource(NamedTuple):
    uri: str
    name: str
    description: str


FIXED_RESOURCES = [
    McpResource(_MAP_URI, "map", "The project's parts, what each imports, and its most used symbols"),
    McpResource(_RULES_URI, "rules", "The team's architecture rules"),
    McpResource(_ADR_LIST_URI, "adrs", "The decision records, each with its status"),
]


def _adr_log(project: Project) -> AdrLog:
    return AdrLog(project.root, load_settings(project.root).adr.folder)


def all_resources(project: Project) -> list[McpResource]:
    log, found = _adr_log(project), list(FIXED_RESOURCES)
    for record in log.records[-_MAX_LISTED_ADRS:]:
        about = one_line(f"ADR ({log.status(record) or 'no status'}): {record.title}")
        uri = ADR_URI_PREFIX + quote(record.id, safe="", errors="replace")
        found.append(McpResource(uri, one_line(record.id), about))
    return found


def read_mcp_resource(project: Project, uri: str) -> str | None:
    """Return None if there is no such resource."""
    if uri == _MAP_URI:
        return with_warnings(project.map())
    if uri == _RULES_URI:
        return with_warnings(project.rules.list(budget=_LIST_BUDGET))
    if uri == _ADR_LIST_URI:
        return with_warnings(project.adrs.list(budget=_LIST_BUDGET))
    name = unquote(uri.removeprefix(ADR_URI_PREFIX))
    found = _adr_log(project).find_by_name(name) if uri.startswith(ADR_URI_PREFIX) else []
    return found[0].document.text if len(found) == 1 else None
