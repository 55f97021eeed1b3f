"""Find the entries of a Django URL configuration.

Whoever includes a list mounts its entries. The list's own file does not, because another file may import the list
under a prefix without including the module.
"""

from synapses_graph.resolve.values import Namespace
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.patterns import UUID, Path, PathSyntax, unknown_part
from synapses_graph.wiring.rows import MountRow, RouterRow, Row
from synapses_graph.wiring.strings import has_hole
from synapses_graph.wiring.values import Object, Value

SYNTAX = PathSyntax(
    parameter=r"<(?:(?P<type>\w+):)?\w+>",
    types={"str": "[^/]+", "int": r"\d+", "slug": r"[-\w]+", "path": ".+", "uuid": UUID},
    joining="append",
    takes_first_match=True,
)


def url_module(evaluator: TermEvaluator, value: Value) -> Value:
    if not isinstance(value, str):
        return value
    return Object() if has_hole(value) else evaluator.imported(value)


def entries_of(evaluator: TermEvaluator, urls: Value) -> list[Object]:
    """Return the entries of a list or of a module's `urlpatterns`, from every branch that builds it."""
    members = evaluator.members
    lists = (
        evaluator.choices.every(lambda: members.of(urls, "urlpatterns"), 16) if isinstance(urls, Namespace) else [urls]
    )
    entries = [_entry(item) for found in lists for item in members.items(found)]
    return list({entry.identity or entry.path: entry for entry in entries}.values())


def _entry(item: Value) -> Object:
    found = item.external if isinstance(item, Definition) else item
    return found if isinstance(found, Object) else Object()


def unmounted_router(identity: str, label: str = "", namespace: str = "") -> RouterRow:
    """Return a router whose prefix is unknown until a URL configuration includes it, and so replaces the prefix."""
    return RouterRow(identity, Path(f"{unknown_part(label)}/", is_appended=True), namespace, is_application=True)


def mount_rows(parent: str, entries: list[Object], prefix: Path) -> list[Row]:
    rows: list[Row] = []
    for entry in entries:
        child = "" if entry.is_unknown else entry.identity or entry.path
        rows += (*entry.rows, MountRow(parent, child, prefix, replaces_prefix=True))
    return rows
