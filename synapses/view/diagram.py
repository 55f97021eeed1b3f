"""Build the JSON of a diagram, with its boxes in rows so that most arrows point down and no box covers another.

networkx has no layered layout, and a force-directed one turns a real project into a knot.
"""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from unicodedata import east_asian_width

from synapses_graph.model import Json
from synapses_graph.text import one_line

BoxPair = tuple[int, int]  # An arrow is given by the indexes of its source box and target box.
BoxLinks = Mapping[int, list[int]]

WIDTH_PX, BOX_HEIGHT_PX = 880, 44
_MIN_GAP_PX, _ROW_PITCH_PX, _MARGIN_PX = 20, 74, 20
_MAX_GAP_PX = 70  # The boxes of a row with room to spare are at most this far apart.
_REORDER_PASSES = 6
# These sizes match the monospaced fonts of page.css.
_LABEL_CHAR_PX, _CAPTION_CHAR_PX, _PADDING_PX = 7.9, 6.4, 22
_MAX_LABEL_CHARS = 30


def make_box(label: str, caption: str, **more: object) -> Json:
    return {"label": _truncate_start(label), "caption": _truncate_start(caption), **more}


def _truncate_start(text: str) -> str:
    """Shorten a name or path from the left, because its end says the most."""
    text = one_line(text, 10_000)
    return text if len(text) <= _MAX_LABEL_CHARS else "…" + text[1 - _MAX_LABEL_CHARS :]


def _box_width(box: Json) -> int:
    label, caption = (sum(2 if east_asian_width(c) in "WF" else 1 for c in box[key]) for key in ("label", "caption"))
    return round(max(label * _LABEL_CHAR_PX, caption * _CAPTION_CHAR_PX)) + _PADDING_PX


def make_diagram(boxes: Sequence[Json], arrows: Sequence[Json], order: Sequence[int]) -> Json:
    """Lay out the boxes. Each arrow has a `source` and a `target`, and affects the layout if its `shapes` is true."""
    widths = list(map(_box_width, boxes))
    positions, height = place_boxes(widths, order, [(a["source"], a["target"]) for a in arrows if a["shapes"]])
    return {
        "boxes": [entry | position for entry, position in zip(boxes, positions, strict=True)],
        "arrows": list(arrows),
        "size": {"width": WIDTH_PX, "height": height, "box_height": BOX_HEIGHT_PX},
    }


def order_boxes(count: int, weights: Mapping[BoxPair, int]) -> list[int]:
    """Order the boxes so that few arrows point backwards, by moving each to its best place until none moves."""
    balance = [0] * count
    for (source, target), weight in weights.items():
        balance[source] += weight
        balance[target] -= weight
    order = sorted(range(count), key=lambda box: -balance[box])
    for _ in range(count):
        before = list(order)
        for box in before:
            current = order.index(box)
            order.remove(box)
            costs = [0, *accumulate(weights.get((box, other), 0) - weights.get((other, box), 0) for other in order)]
            order.insert(min(range(count), key=lambda place: (costs[place], abs(place - current))), box)
        if order == before:
            break
    return order


def place_boxes(widths: Sequence[int], order: Sequence[int], arrows: Iterable[BoxPair]) -> tuple[list[Json], int]:
    """Return each box's position and the diagram's height. The arrows that agree with `order` decide the rows."""
    rank = {box: place for place, box in enumerate(order)}
    above, below = defaultdict(list), defaultdict(list)
    for source, target in arrows:
        if rank[source] < rank[target]:
            above[target].append(source)
            below[source].append(target)
    rows = _boxes_by_row(widths, order, above, below)
    centres = {box: centre for row in rows for box, centre in _box_centres(row, widths).items()}
    for sweep in range(_REORDER_PASSES):
        for row in rows[:: -1 if sweep % 2 else 1]:
            targets = {box: statistics.fmean(centres[o] for o in [*above[box], *below[box]] or [box]) for box in row}
            row.sort(key=targets.__getitem__)
            centres |= _box_centres(row, widths)
    tops = {box: _MARGIN_PX + number * _ROW_PITCH_PX for number, row in enumerate(rows) for box in row}
    positions = [{"x": round(centres[box] - w / 2), "y": tops[box], "width": w} for box, w in enumerate(widths)]
    return positions, max(tops.values(), default=0) + BOX_HEIGHT_PX + _MARGIN_PX


def _boxes_by_row(widths: Sequence[int], order: Sequence[int], above: BoxLinks, below: BoxLinks) -> list[list[int]]:
    """Put each box in the first row that has room and is below all boxes that point at it. Isolated boxes go last."""
    rows: list[list[int]] = []
    row_of: dict[int, int] = {}
    isolated = [box for box in order if not (above[box] or below[box])]
    for group in ([box for box in order if box not in isolated], isolated):
        first = len(rows)
        for box in group:
            row = max((row_of[other] + 1 for other in above[box]), default=first)
            while row < len(rows) and sum(widths[b] + _MIN_GAP_PX for b in (*rows[row], box)) > WIDTH_PX - _MARGIN_PX:
                row += 1
            rows += [[]] if row == len(rows) else []
            rows[row].append(box)
            row_of[box] = row
    return rows


def _box_centres(row: Sequence[int], widths: Sequence[int]) -> dict[int, float]:
    taken = sum(widths[box] for box in row)
    gap = min((WIDTH_PX - 2 * _MARGIN_PX - taken) / max(len(row) - 1, 1), _MAX_GAP_PX)
    left, centres = (WIDTH_PX - taken - gap * (len(row) - 1)) / 2, {}
    for box in row:
        centres[box] = left + widths[box] / 2
        left += widths[box] + gap
    return centres
