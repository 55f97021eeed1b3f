"""Link the code that makes a command or an event to the method that takes it, for a bus that no framework models."""

import re

from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, EdgeKind, Symbol

_MESSAGE_ENDINGS = ("Command", "Query", "Event", "Message", "Notification")
_RECEIVER_NAME = re.compile(r"(?i)(?:handle|consume|execute)(?:async)?|__invoke")
_MAX_USES = 60


def is_message(symbol: Symbol) -> bool:
    return symbol.kind in CLASS_KINDS and symbol.name.endswith(_MESSAGE_ENDINGS)


def receivers_of(graph: Graph, message: Symbol) -> list[Symbol]:
    return [
        user for user, is_parameter in _users(graph, message) if is_parameter and _RECEIVER_NAME.fullmatch(user.name)
    ]


def senders_to(graph: Graph, receiver: Symbol) -> list[Symbol]:
    if not _RECEIVER_NAME.fullmatch(receiver.name):
        return []
    edges = (edge for edge in graph.edges_from(receiver.key) if edge.line <= receiver.header_end)
    messages = filter(is_message, graph.symbols(edge.target for edge in edges))
    users = (user for message in messages for user, _ in _users(graph, message) if user.parent_key != message.key)
    senders = {user for user in users if user.parent_key != receiver.parent_key}
    return sorted(senders, key=lambda sender: sender.id)


def _users(graph: Graph, message: Symbol) -> list[tuple[Symbol, bool]]:
    """Return the functions that name a message, and whether each does so in its signature."""
    edges = graph.edges_to(message.key, EdgeKind.REFERENCES) + graph.edges_to(message.key, EdgeKind.CALLS)
    if len(edges) > _MAX_USES:
        return []
    users = zip(graph.symbols(edge.source for edge in edges), edges, strict=True)
    return [(s, edge.line <= s.header_end) for s, edge in users if s.kind in CALLABLE_KINDS and not s.is_test]
