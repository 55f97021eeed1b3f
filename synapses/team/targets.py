"""Compare and format targets: the files, folders, globs, symbols and tasks that can be claimed.

Invariant: overlap depends on the two targets alone. So every worktree and machine agrees, whatever its files.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

from synapses.output.user_text import join_names
from synapses.state.paths import ANY_DEPTH, is_inside
from synapses.state.records import ClaimTarget
from synapses.team.agents import fold_case
from synapses_graph.model import Symbol, SymbolKind


def symbol_target(symbol: Symbol) -> ClaimTarget:
    is_file = symbol.kind is SymbolKind.FILE
    return ClaimTarget("file", symbol.path) if is_file else ClaimTarget("symbol", symbol.path, symbol.qualified_name)


def format_target(target: ClaimTarget) -> str:
    ending = {"symbol": f"::{target.symbol_name}", "folder": "/"}.get(target.kind, "")
    return (target.path or ".") + ending


def format_targets(targets: Iterable[ClaimTarget], limit: int = 4) -> str:
    return join_names([format_target(target) for target in targets], limit)


def overlaps(one: ClaimTarget, other: ClaimTarget) -> bool:
    if "task" in (one.kind, other.kind):
        return one == other
    if "glob" in (one.kind, other.kind):
        return globs_overlap(_glob_segments(one), _glob_segments(other))
    return target_covers(one, other) or target_covers(other, one)


def target_covers(outer: ClaimTarget, inner: ClaimTarget) -> bool:
    """Return whether one target covers another. It may miss that a glob covers a folder or another glob."""
    if outer == inner or "task" in (outer.kind, inner.kind):
        return outer == inner
    if outer.kind == "glob":
        return inner.kind in ("file", "symbol") and overlaps(outer, inner)
    inner_path, outer_path = fold_case(inner.path), fold_case(outer.path)
    if outer.kind == "symbol":
        return inner_path == outer_path and f"{inner.symbol_name}.".startswith(f"{outer.symbol_name}.")
    return is_inside(inner_path, outer_path)


@lru_cache(maxsize=4096)
def _glob_segments(target: ClaimTarget) -> tuple[str, ...]:
    segments = tuple(filter(None, fold_case(target.path).split("/")))
    could_be_a_folder = target.kind == "folder" or (target.kind == "glob" and "." not in segments[-1])
    return (*segments, ANY_DEPTH) if could_be_a_folder else segments


def globs_overlap(one: Sequence[str], other: Sequence[str]) -> bool:
    """Return whether some path, even a future one, could match two globs of `*`, `?` and `**` that are split at `/`."""
    segments_overlap = partial(_patterns_overlap, "*", lambda x, y: x == y or "?" in (x, y))
    return _patterns_overlap(ANY_DEPTH, lambda a, b: a == b or segments_overlap(a, b), one, other)


def _patterns_overlap(star: str, matches: Callable[[str, str], bool], one: Sequence[str], other: Sequence[str]) -> bool:
    """Return whether two patterns can match one sequence. A star may end, or consume the other's next item."""
    reached, pending = {(0, 0)}, [(0, 0)]
    while pending:
        i, j = pending.pop()
        if star in (*one[i : i + 1], *other[j : j + 1]):
            steps = {(min(i + 1, len(one)), j), (i, min(j + 1, len(other)))}
        else:
            steps = {(i + 1, j + 1)} if i < len(one) and j < len(other) and matches(one[i], other[j]) else set()
        pending += steps - reached
        reached |= steps
    return (len(one), len(other)) in reached
