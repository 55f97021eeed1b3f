"""Whether two globs could match one path, even one that does not exist yet."""

from collections.abc import Callable, Sequence

ANY_DEPTH = "**"


def could_meet(one: Sequence[str], other: Sequence[str]) -> bool:
    """Each is the parts of a path, in which `*`, `?` and a whole part `**` are wild."""
    return _meet(one, other, ANY_DEPTH, lambda a, b: a == b or _meet(a, b, "*", lambda x, y: x == y or "?" in (x, y)))


def _meet(one: Sequence[str], other: Sequence[str], star: str, alike: Callable[[str, str], bool]) -> bool:
    """Walk both at once. A star may end, or take whatever the other has next."""
    reached, pending = {(0, 0)}, [(0, 0)]
    while pending:
        i, j = pending.pop()
        if star in (*one[i : i + 1], *other[j : j + 1]):
            steps = {(min(i + 1, len(one)), j), (i, min(j + 1, len(other)))}
        else:
            steps = {(i + 1, j + 1)} if i < len(one) and j < len(other) and alike(one[i], other[j]) else set()
        pending += steps - reached
        reached |= steps
    return (len(one), len(other)) in reached
