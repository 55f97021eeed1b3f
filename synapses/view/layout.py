"""Place boxes in rows, so that most arrows point down and no box covers another.

networkx has no layered layout, and a force-directed one turns a real project into a knot.
"""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from synapses_graph.model import Json

Weights = Mapping[tuple[int, int], int]  # By the numbers of an arrow's two boxes.

WIDTH, BOX_HEIGHT = 880, 44
_GAP, _ROW_STEP, _MARGIN = 20, 74, 20
_MAX_SPREAD = 70  # Between the boxes of a row that has room to spare.
_SWEEPS = 6


def users_first(count: int, weights: Weights) -> list[int]:
    """Order the boxes so that little weight points backwards: move each to its best place, until none moves."""
    balance = [0] * count
    for (source, target), weight in weights.items():
        balance[source] += weight
        balance[target] -= weight
    order = sorted(range(count), key=lambda box: -balance[box])
    for _ in range(count):
        before = list(order)
        for box in before:
            now = order.index(box)
            order.remove(box)
            costs = [0]
            for other in order:
                costs.append(costs[-1] + weights.get((box, other), 0) - weights.get((other, box), 0))
            order.insert(min(range(count), key=lambda place: (costs[place], abs(place - now))), box)
        if order == before:
            break
    return order


def placed(widths: Sequence[int], order: Sequence[int], arrows: Iterable[tuple[int, int]]) -> tuple[list[Json], int]:
    """Return each box's place, and the height of the whole. The arrows that follow `order` decide the rows."""
    rank = {box: place for place, box in enumerate(order)}
    above, below = defaultdict(list), defaultdict(list)
    for source, target in arrows:
        if rank[source] < rank[target]:
            above[target].append(source)
            below[source].append(target)
    rows = _rows(widths, order, above, below)
    centres = {box: centre for row in rows for box, centre in _spread(row, widths).items()}
    for sweep in range(_SWEEPS):
        for row in rows[:: -1 if sweep % 2 else 1]:
            pulls = {box: statistics.fmean(centres[o] for o in [*above[box], *below[box]] or [box]) for box in row}
            row.sort(key=pulls.__getitem__)
            centres |= _spread(row, widths)
    tops = {box: _MARGIN + number * _ROW_STEP for number, row in enumerate(rows) for box in row}
    places = [{"x": round(centres[box] - w / 2), "y": tops[box], "width": w} for box, w in enumerate(widths)]
    return places, max(tops.values(), default=0) + BOX_HEIGHT + _MARGIN


def _rows(
    widths: Sequence[int], order: Sequence[int], above: Mapping[int, list[int]], below: Mapping[int, list[int]]
) -> list[list[int]]:
    """Each box goes to the first row with room that is under all that point at it. Loose ones come last."""
    rows: list[list[int]] = []
    row_of: dict[int, int] = {}
    loose = [box for box in order if not (above[box] or below[box])]
    for group in ([box for box in order if box not in loose], loose):
        first = len(rows)
        for box in group:
            number = max((row_of[other] + 1 for other in above[box]), default=first)
            while number < len(rows) and sum(widths[each] + _GAP for each in (*rows[number], box)) > WIDTH - _MARGIN:
                number += 1
            rows += [[]] if number == len(rows) else []
            rows[number].append(box)
            row_of[box] = number
    return rows


def _spread(row: Sequence[int], widths: Sequence[int]) -> dict[int, float]:
    taken = sum(widths[box] for box in row)
    gap = min((WIDTH - 2 * _MARGIN - taken) / max(len(row) - 1, 1), _MAX_SPREAD)
    left, centres = (WIDTH - taken - gap * (len(row) - 1)) / 2, {}
    for box in row:
        centres[box] = left + widths[box] / 2
        left += widths[box] + gap
    return centres
