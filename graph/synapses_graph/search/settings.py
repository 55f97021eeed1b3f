"""Find settings by the text that they put on the screen, and by the code or the section that stands for them."""

import re

from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.languages.text.locales import is_base_locale
from synapses_graph.model import EdgeKind, Symbol, SymbolKind

_PLACEHOLDER = re.compile(r"\{+[^{}]*\}+|%(?:\[\d\]|\d\$)?[a-z]|<[^<>]*>")
_QUOTATION = re.compile(r"""["“`]([^"“”`]+)["”`]|(?<!\w)['\u2018](.+?)['\u2019](?!\w)""")
_KEY = re.compile(r"(?<![\w.:/-])\w+(?:[.:-]\w+)+")
_STRING = re.compile(r"""["'][^"']*["']""")
_WORD = re.compile(r"\w+")
# A shorter text, such as "Add user", counts only where it is quoted or is the whole query.
_MIN_UNQUOTED_WORDS = 4
_MAX_WORDS_IN_PLACEHOLDER = 6
_MAX_TEXTS = 4
_MAX_KEYS_LOOKED_UP = 50


def settings_with_text(graph: Graph, query: str) -> list[Symbol]:
    """Return the translation keys whose text a query has, or of whose text it quotes a long part."""
    words = _words(query)
    quotations = [words, *(_words(found[1] or found[2]) for found in _QUOTATION.finditer(query))]
    parts = [quotation for quotation in quotations if quotation.count(" ") > _MIN_UNQUOTED_WORDS - 1]
    matches = []
    for symbol in graph.settings_with_text(is_base_locale):
        pieces = [piece for piece in map(_words, _PLACEHOLDER.split(symbol.doc)) if piece.strip()]
        if not pieces or symbol.is_test:
            continue
        if all(piece in words for piece in pieces):
            length = sum(piece.count(" ") - 1 for piece in pieces)
            pattern = rf"(?: \w+){{0,{_MAX_WORDS_IN_PLACEHOLDER}}}".join(piece.rstrip() for piece in pieces) + " "
            if "".join(pieces) in quotations or (
                length >= _MIN_UNQUOTED_WORDS - (len(pieces) > 1) and re.search(pattern, words)
            ):
                matches.append((-length, symbol.id, symbol))
        elif lengths := [part.count(" ") - 1 for part in parts if any(part in piece for piece in pieces)]:
            matches.append((1 - max(lengths), symbol.id, symbol))
    return [symbol for length, _, symbol in sorted(matches) if length == min(matches)[0]][:_MAX_TEXTS]


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.lower()))} "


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
