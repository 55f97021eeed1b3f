"""What both pictures share: labels that fit their boxes, and the form in which the page gets a graph."""

from collections.abc import Sequence
from unicodedata import east_asian_width

from synapses.view import layout
from synapses_graph.model import Json
from synapses_graph.text import one_line

# In pixels, for the monospaced fonts of page.css.
_LABEL_CHAR, _CAPTION_CHAR, _PADDING = 7.9, 6.4, 22
_MAX_CHARS = 30


def box(label: str, caption: str, **more: object) -> Json:
    return {"label": _tail(label), "caption": _tail(caption), **more}


def _tail(text: str) -> str:
    """The end of a name or path tells most."""
    text = one_line(text, 10_000)
    return text if len(text) <= _MAX_CHARS else "…" + text[1 - _MAX_CHARS :]


def _columns(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text)


def picture(boxes: Sequence[Json], arrows: Sequence[Json], order: Sequence[int]) -> Json:
    """An arrow has `source` and `target`, and with `shapes` it has a say in the layout."""
    widths = [
        round(max(_columns(each["label"]) * _LABEL_CHAR, _columns(each["caption"]) * _CAPTION_CHAR)) + _PADDING
        for each in boxes
    ]
    places, height = layout.placed(widths, order, [(a["source"], a["target"]) for a in arrows if a["shapes"]])
    return {
        "boxes": [each | place for each, place in zip(boxes, places, strict=True)],
        "arrows": list(arrows),
        "size": {"width": layout.WIDTH, "height": height, "box_height": layout.BOX_HEIGHT},
    }
