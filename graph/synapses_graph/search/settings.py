"""Find settings by their keys in a text, and by the code or the section that stands for them."""

import re

from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import EdgeKind, Symbol, SymbolKind

_KEY = re.compile(r"(?<![\w.:/-])\w+(?:[.:-]\w+)+")
_STRING = re.compile(r"""["'][^"']*["']""")
_MAX_KEYS_LOOKED_UP = 50


def settings_named_in(graph: Graph, text: str) -> list[Symbol]:
    """Return the keys in a text that are no identifiers of code, such as `server.max-size` or `Smtp:Host`."""
    keys = list(dict.fromkeys(_KEY.findall(text)))[:_MAX_KEYS_LOOKED_UP]
    return [s for key in keys for s in graph.symbols_named(key) if s.kind is SymbolKind.SETTING and not s.is_test]


def users_of_setting(graph: Graph, setting: Symbol) -> list[tuple[Symbol, int]]:
    """Return each symbol of the product that uses a setting, with the line."""
    users = [(graph.symbol(edge.source), edge.line) for edge in graph.edges_to(setting.key, EdgeKind.REFERENCES)]
    return sorted((user for user in users if not user[0].is_test), key=lambda user: (user[0].id, user[1]))


def keys_read_as(graph: Graph, name: str) -> list[Symbol]:
    """Return the keys of this name that code reads, which a lookup drops if code has the name too."""
    keys = (s for s in graph.symbols_named(name) if s.kind is SymbolKind.SETTING and not (s.doc or s.is_test))
    return [key for key in keys if any(is_code(user.path) for user, _ in users_of_setting(graph, key))]


def settings_read_into(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """Return the settings that a variable or a field reads and is named after. To rename one is to rename both."""
    edges = graph.edges_from(symbol.key) if symbol.kind is SymbolKind.VARIABLE else []
    used = graph.symbols(sorted({edge.target for edge in edges}))
    name = _letters(symbol.name)
    return [s for s in used if s.kind is SymbolKind.SETTING and name and _letters(s.name).endswith(name)]


def fields_bound_to(graph: Graph, setting: Symbol) -> list[Symbol]:
    """Return the fields that get a setting by their own name, with no string. They are renamed with it."""
    users = users_of_setting(graph, setting) if setting.kind is SymbolKind.SETTING else []
    fields = [user for user, line in users if line == user.name_line and setting in settings_read_into(graph, user)]
    strings = (_STRING.findall(graph.lines(field.file_id)[field.name_line - 1]) for field in fields)
    return [f for f, found in zip(fields, strings, strict=True) if _letters(f.name) not in _letters("".join(found))]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def keys_in_section(graph: Graph, section: Symbol) -> list[Symbol]:
    starts = (f"{section.name}.", f"{section.name}:")
    symbols = graph.symbols_of_file(section.file_id, with_joined=True) if section.kind is SymbolKind.SETTING else []
    return [symbol for symbol in symbols if symbol.kind is SymbolKind.SETTING and symbol.name.startswith(starts)]
