"""The flags that many commands share."""

from collections.abc import Callable
from typing import TypeVar

from click import option

from synapses_graph.errors import require_choice

F = TypeVar("F", bound=Callable[..., object])

ROOT = option("--path", "root", metavar="DIR", help="The project. By default, the one you are in.")
JSON = option("--json", "as_json", is_flag=True, help="Print one JSON object.")
FORMAT = option("--format", "format_name", default="markdown", help="markdown, or json as with --json.")
BUDGET = option("--budget", "--token-budget", "budget", type=int, help="The most tokens that the reply may take.")
SCOPE = option("--scope", multiple=True, metavar="PATH", help="Only under this path. Repeatable.")
EXCLUDE = option("--exclude", multiple=True, metavar="ID", help="Already seen: no source. Repeatable.")


def reporting(command: F) -> F:
    """Add `--path` and `--json`."""
    return ROOT(JSON(command))


def wants_json(as_json: bool, format_name: str) -> bool:
    require_choice("format", format_name, ("markdown", "json"))
    return as_json or format_name == "json"
