"""Choose the tests that a reply names, and group them by file."""

from collections import Counter

from msgspec import Struct

from synapses_graph.context.impact.dependents import Dependent


class ListedTest(Struct, frozen=True):
    test: Dependent
    rank: int  # The likeliest test has the lowest.
    file_rank: int
    previous: Dependent | None  # This is the test that is listed above it in its file.

    def shortened(self, bullet: str) -> str:
        """Leave out the path and the reason that the entry above already gives."""
        if self.previous is None:
            return bullet
        head, _, lines = bullet.removeprefix(f"- {self.test.symbol.path}::").partition("\n")
        is_same = (self.previous.why, self.previous.distance) == (self.test.why, self.test.distance)
        if is_same and not lines:
            head = head.partition(f": {self.test.why}")[0]
        return f"  - {head.removeprefix('- ')}\n{lines}"


def list_tests(tests: list[Dependent], limit: int | None, *, shows_lines: bool) -> list[ListedTest]:
    """Return the tests in the order in which they get room: each file's likeliest, then each file's second."""
    file_ranks: dict[str, int] = {}
    previous: dict[str, Dependent] = {}
    turns: Counter[str] = Counter()
    listed = []
    for rank, test in enumerate(tests):
        path = test.symbol.path
        listed.append((turns[path], ListedTest(test, rank, file_ranks.setdefault(path, rank), previous.get(path))))
        previous[path] = test
        turns[path] += 1
    ordered = [entry for _, entry in sorted(listed, key=lambda pair: (pair[0], pair[1].rank))]
    return [
        entry
        for number, entry in enumerate(ordered)
        if limit is None or number < limit or (shows_lines and entry.test.distance == 1 and entry.test.use_lines)
    ]
