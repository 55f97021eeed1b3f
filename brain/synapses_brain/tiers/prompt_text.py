"""Prepare code and other untrusted text for a prompt."""

import re
from collections.abc import Mapping

from synapses_graph.context.draft import Candidate
from synapses_graph.context.render.excerpts import choose_excerpt_lines
from synapses_graph.index.graph import Graph

_MAX_LINE_CHARS = 120
# Code that contains one of these could otherwise end its chat message and speak as the system.
_CHAT_TOKENS = re.compile(r"<[|\uff5c][^<>\s]{1,40}[|\uff5c]>|</?(?:s|think|start_of_turn|end_of_turn)>|\[/?INST\]")


def prompt_label(number: int) -> str:
    """Return a label such as E1. It is short because the model has to write it, and is unlikely to occur in code."""
    return f"E{number + 1}"


def truncate(text: str, max_bytes: int) -> str:
    """Return at most `max_bytes` of the text, without any control tokens of a chat template."""
    return _CHAT_TOKENS.sub(" ", text).encode(errors="replace")[: max(max_bytes, 0)].decode(errors="ignore")


def best_excerpt(graph: Graph, candidate: Candidate, term_weights: Mapping[str, float], size: int) -> str:
    """Return a symbol's header and the lines that best match the task, indented so none can pose as a candidate."""
    lines = graph.lines(candidate.symbol.file_id)
    numbers = choose_excerpt_lines(graph, candidate, term_weights, size * 3 // 2)
    chosen = (lines[number - 1].strip()[:_MAX_LINE_CHARS] for number in numbers)
    return truncate("".join(f"  {line}\n" for line in chosen if line), size).rstrip()
