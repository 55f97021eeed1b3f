"""Build the JSON of a diagram for the page: boxes with labels that fit, their positions, and arrows."""

from collections.abc import Sequence
from unicodedata import east_asian_width

from synapses.view import layout
from synapses_graph.model import Json
from synapses_graph.text import one_line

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
    positions, height = layout.place_boxes(widths, order, [(a["source"], a["target"]) for a in arrows if a["shapes"]])
    return {
        "boxes": [entry | position for entry, position in zip(boxes, positions, strict=True)],
        "arrows": list(arrows),
        "size": {"width": layout.WIDTH_PX, "height": height, "box_height": layout.BOX_HEIGHT_PX},
    }
