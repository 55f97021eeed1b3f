"""Add to a packet the settings that a task names, and the code that uses them."""

from synapses_graph.context.draft import HITS_SECTION, PacketDraft
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.settings import settings_named_in, users_of_setting

_MAX_SETTINGS_PER_TASK = 4
_MAX_USERS_WITH_SOURCE = 4
_MAX_USERS_LISTED = 12


def settings_in_task(graph: Graph, text: str) -> list[Symbol]:
    return settings_named_in(graph, text)[:_MAX_SETTINGS_PER_TASK]


def add_users_of_settings(draft: PacketDraft, graph: Graph) -> None:
    """A setting is only a line, so the places that use it are shown with it, code first."""
    for setting in [symbol for symbol in draft.focus if symbol.kind is SymbolKind.SETTING]:
        users = [user for user in users_of_setting(graph, setting) if draft.is_in_scope(user[0])]
        users.sort(key=lambda user: not is_code(user[0].path))
        for rank, (user, line) in enumerate(users[:_MAX_USERS_LISTED]):
            candidate = draft.add(user, 1.0, f"uses {setting.name}", HITS_SECTION, [line])
            if rank < _MAX_USERS_WITH_SOURCE and is_code(user.path):
                candidate.snippet_priority = 1.0
