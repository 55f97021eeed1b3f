"""Order the tests that a reply names, and group them by file."""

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


def list_tests(tests: list[Dependent]) -> list[ListedTest]:
    """Return the tests in the order in which they get room. The direct ones come first, and files take turns."""
    file_ranks: dict[str, int] = {}
    turns: Counter[str] = Counter()
    order = []
    for rank, test in enumerate(tests):
        file_ranks.setdefault(test.symbol.path, rank)
        order.append((rank > 0 and test.distance > 1, turns[test.symbol.path], rank))
        turns[test.symbol.path] += 1
    previous: dict[str, Dependent] = {}
    listed = []
    for *_, rank in sorted(order):
        path = tests[rank].symbol.path
        listed.append(ListedTest(tests[rank], rank, file_ranks[path], previous.get(path)))
        previous[path] = tests[rank]
    return listed
