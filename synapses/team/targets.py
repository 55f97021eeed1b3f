"""What can be claimed, and when two claims overlap.

Invariant: overlap depends on the two targets alone. So every worktree and machine agrees, whatever its files.
"""

from functools import lru_cache

from synapses.state.records import Target
from synapses.team.agents import folded
from synapses.team.globs import ANY_DEPTH, could_meet
from synapses_graph.model import Kind, Symbol
from synapses_graph.search.lookup import is_under


def target_of(symbol: Symbol) -> Target:
    is_file = symbol.kind is Kind.FILE
    return Target("file", symbol.path) if is_file else Target("symbol", symbol.path, symbol.qualified_name)


def written(target: Target) -> str:
    """As it could be claimed again."""
    ending = {"symbol": f"::{target.name}", "folder": "/"}.get(target.kind, "")
    return (target.path or ".") + ending


def overlaps(one: Target, other: Target) -> bool:
    if "task" in (one.kind, other.kind):
        return one == other
    if "glob" in (one.kind, other.kind):
        return could_meet(_parts(one), _parts(other))
    return contains(one, other) or contains(other, one)


def contains(outer: Target, inner: Target) -> bool:
    """It may miss that a glob takes in a folder or another glob."""
    if outer == inner or "task" in (outer.kind, inner.kind):
        return outer == inner
    if outer.kind == "glob":
        return inner.kind in ("file", "symbol") and overlaps(outer, inner)
    if outer.kind == "symbol":
        return folded(outer.path) == folded(inner.path) and f"{inner.name}.".startswith(f"{outer.name}.")
    return is_under(folded(inner.path), folded(outer.path))


@lru_cache(maxsize=4096)
def _parts(target: Target) -> tuple[str, ...]:
    parts = tuple(filter(None, folded(target.path).split("/")))
    could_be_a_folder = target.kind == "folder" or (target.kind == "glob" and "." not in parts[-1])
    return (*parts, ANY_DEPTH) if could_be_a_folder else parts
