"""Code and schemas as a model is given them."""

import re
from collections.abc import Mapping, Sequence

from synapses_graph.context.draft import Candidate
from synapses_graph.context.render.excerpts import excerpt
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json

_MAX_LINE_CHARS = 120
# Code that spells one of these would otherwise end its turn in the chat, and speak as the system.
_CHAT_MARKS = re.compile(r"<[|\uff5c][^<>\s]{1,40}[|\uff5c]>|</?(?:s|think|start_of_turn|end_of_turn)>|\[/?INST\]")


def label(number: int) -> str:
    """Short, as the model writes it, and no name in any code."""
    return f"E{number + 1}"


def cut(text: str, size: int) -> str:
    """Return at most so many bytes, with nothing in them that a chat template obeys."""
    return _CHAT_MARKS.sub(" ", text).encode(errors="replace")[: max(size, 0)].decode(errors="ignore")


def telling_source(graph: Graph, candidate: Candidate, term_weights: Mapping[str, float], size: int) -> str:
    """Its header and the lines that match the task best. Each is indented, so none can pose as a candidate."""
    lines = graph.lines(candidate.symbol.file_id)
    chosen = (
        lines[number - 1].strip()[:_MAX_LINE_CHARS] for number in excerpt(graph, candidate, term_weights, size * 3 // 2)
    )
    return cut("".join(f"  {line}\n" for line in chosen if line), size).rstrip()


def between(least: int, most: int, fullness: float) -> int:
    return least + int((most - least) * fullness)


# Servers turn a schema into a grammar. Patterns, `uniqueItems` and long limits crash some and are ignored by others.


def record(**fields: Json) -> Json:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def several(item: Json, least: int, most: int) -> Json:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def words(most: int) -> Json:
    return {"type": "string", "maxLength": most}


def one_of(choices: Sequence[str]) -> Json:
    return {"type": "string", "enum": list(choices)}
