"""A packet's entities as boxes, each with its source and the reason that it is there."""

from collections import Counter
from textwrap import dedent

from synapses.output.highlight import highlighted
from synapses.view.boxes import box, picture
from synapses.view.layout import users_first
from synapses_graph.context.render.markdown import section_title
from synapses_graph.context.reply import Reply
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json

_MAX_BOXES = 150
_MAX_UNSENT_LINES = 120
_MAX_LINE_CHARS = 400


def packet_graph(graph: Graph, task: str, packet: Reply) -> Json:
    entities = packet.data["entities"][:_MAX_BOXES]
    numbers = {entity["id"]: number for number, entity in enumerate(entities)}
    arrows: dict[tuple[int, int], Json] = {}
    for edge in packet.data["relationships"]:
        if edge["source"] != edge["target"] and edge["source"] in numbers and edge["target"] in numbers:
            pair = numbers[edge["source"]], numbers[edge["target"]]
            arrow = {"source": pair[0], "target": pair[1], "shapes": True, "is_main": True, "weight": 1}
            arrows.setdefault(pair, edge | arrow)
    boxes = [_box(graph, entity) for entity in entities]
    return picture(boxes, list(arrows.values()), users_first(len(boxes), Counter(list(arrows)))) | {
        "task": task,
        "tokens": packet.data["tokens"],
        "entities": len(packet.data["entities"]),
        "markdown": packet.markdown,
        "remarks": packet.data["remarks"],
        "notes": {name: packet.data[name] for name in ("rules", "adrs", "episodes", "claims")},
    }


def _box(graph: Graph, entity: Json) -> Json:
    owner = "" if entity["kind"] in ("file", "section") else entity["qualified_name"].removesuffix(entity["name"])
    about = {key: entity[key] for key in ("id", "kind", "path", "start_line", "end_line", "why", "section")}
    return box(
        entity["name"],
        owner.rstrip(".") or "/".join(entity["path"].split("/")[-2:]),
        **about,
        group=section_title(entity["section"]),
        has_source="source" in entity,
        lines=_lines(graph, entity),
    )


def _lines(graph: Graph, entity: Json) -> list[Json]:
    """Those that the agent gets, among those around them."""
    if (file := graph.file(entity["path"])) is None:
        return []
    text, first = graph.lines(file.file_id), entity["start_line"]
    heads = (line.partition("\t")[0] for line in entity.get("source", "").split("\n"))
    marked = {line["line"] for line in entity.get("lines", ())}
    sent = {int(head) for head in heads if head.isdigit()} | marked
    last_unsent = min(first + _MAX_UNSENT_LINES, entity["end_line"])
    lines = dedent("\n".join(line[:_MAX_LINE_CHARS] for line in text[first - 1 : max([last_unsent, *sent])]))
    return [
        {"number": number, "pieces": pieces, "is_sent": number in sent, "is_marked": number in marked}
        for number, pieces in enumerate(highlighted(entity["path"], lines.split("\n")), first)
        if number in sent or number <= last_unsent
    ]
