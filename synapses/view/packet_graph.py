"""Build the diagram of a packet's entities, each with its source code and the reason that it was included."""

from textwrap import dedent

from synapses.output.highlight import highlight_lines
from synapses.view.diagram import make_box, make_diagram, order_boxes
from synapses_graph.context.render.markdown import line_label, section_title
from synapses_graph.context.reply import Reply
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json

_MAX_BOXES = 150
_MAX_UNSENT_SOURCE_LINES = 120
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
    boxes = [_entity_box(graph, entity) for entity in entities]
    return make_diagram(boxes, list(arrows.values()), order_boxes(len(boxes), dict.fromkeys(arrows, 1))) | {
        "task": task,
        "tokens": packet.data["tokens"],
        "entities": len(packet.data["entities"]),
        "markdown": packet.markdown,
        "remarks": packet.data["remarks"],
        "notes": {name: packet.data[name] for name in ("rules", "adrs", "episodes", "claims")},
    }


def _entity_box(graph: Graph, entity: Json) -> Json:
    owner = "" if entity["kind"] in ("file", "section") else entity["qualified_name"].removesuffix(entity["name"])
    fields = {key: entity[key] for key in ("id", "kind", "path", "start_line", "end_line", "why", "section")}
    fields |= {"group": section_title(entity["section"]), "has_source": "source" in entity}
    caption = owner.rstrip(".") or "/".join(entity["path"].split("/")[-2:])
    return make_box(entity["name"], caption, **fields, lines=_highlighted_entity_lines(graph, entity))


def _highlighted_entity_lines(graph: Graph, entity: Json) -> list[Json]:
    """Return the entity's source lines, and flag those that the packet sends to the agent."""
    if (file := graph.file(entity["path"])) is None:
        return []
    text, first = graph.lines(file.file_id), entity["start_line"]
    labels = {line.partition("\t")[0] for line in entity.get("source", "").split("\n")}
    marked = {line["line"] for line in entity.get("lines", ())}
    sent = {number for number in range(first, entity["end_line"] + 1) if line_label(number, text) in labels} | marked
    context_end = min(first + _MAX_UNSENT_SOURCE_LINES, entity["end_line"])
    lines = dedent("\n".join(line[:_MAX_LINE_CHARS] for line in text[first - 1 : max([context_end, *sent])]))
    return [
        {"number": number, "label": line_label(number, text), "pieces": pieces}
        | {"is_sent": number in sent, "is_marked": number in marked}
        for number, pieces in enumerate(highlight_lines(entity["path"], lines.split("\n")), first)
        if number in sent or number <= context_end
    ]
