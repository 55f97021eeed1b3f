"""Decide whether a request gets the section of registrations."""

from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.intents import DEFAULT_INTENT
from synapses_graph.context.registrations.addition import parse_addition
from synapses_graph.context.request import PacketRequest
from synapses_graph.index.graph import Graph


def add_registrations(draft: PacketDraft, graph: Graph, request: PacketRequest) -> None:
    """The default intent gets them too, if its task starts with "Add" and a family is clearly found."""
    task = request.task
    if task is None or task.asks_for_tests or request.intent.name not in ("add", DEFAULT_INTENT):
        return
    addition = parse_addition(task)
    if addition and (addition.is_explicit or request.intent.name == "add"):
        # The rest takes about 15 ms to load, which other packets from the shell should not pay.
        from synapses_graph.context.registrations.nearest import add_nearest_sibling

        add_nearest_sibling(draft, graph, request, addition)
