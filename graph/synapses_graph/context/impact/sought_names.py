"""Decide which names, and which spellings of them, to search the text for."""

import re
from collections.abc import Iterator
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.context.impact.diff import BREAKING_CHANGES, SymbolDiff
from synapses_graph.context.impact.occurrences import PROSE_EXTENSIONS
from synapses_graph.context.impact.removed_keys import keys_removed_by_diff
from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.languages import is_code, module_stem
from synapses_graph.languages.signatures.parameters import DefinitionLike
from synapses_graph.model import UNNAMED_KINDS, SymbolKind

_ROUTE_PARAMETER = re.compile(r"[^/]*[<{(:*\[$].*?(?:[>})\]](?=/|$)|(?=/|$))")
_API_BASE = re.compile(r"(?:/(?:api|rest|v\d+))++(?=/\w)")


class Form(IntEnum):
    """Where a text counts as a mention. If it is sought in several forms, the first applies."""

    NAME = 0
    RESPELT = 1  # A field's name as a column or a key spells it. It counts only as data.
    MODULE = 2  # It counts only as a part of a dotted or slashed path.
    URL = 3  # It counts only within the path of a route.


class SoughtName(Struct, frozen=True):
    text: str
    owner: str  # The class or module that has the name. It narrows down the mentions of a common word.
    is_breaking: bool = False  # The symbol was removed or takes other arguments.
    form: Form = Form.NAME
    path: str = ""
    header_lines: tuple[int, ...] = ()  # These lines of `path` are the comment above the definition.
    url_pattern: str = ""


def sought_names_for(path: str, definition: DefinitionLike, *, is_gone: bool = False) -> list[SoughtName]:
    """A template or settings file goes by its file name, a module by its stem, and a route by its path."""
    folder, _, file_name = path.rpartition("/")
    if definition.kind is SymbolKind.FILE:
        above, _, stem = module_stem(path).rpartition("/")
        text, owner = (stem, above) if is_code(path) else (file_name, folder)
        return [SoughtName(text, owner.rpartition("/")[2], is_gone, Form.MODULE if is_code(path) else Form.NAME)]
    if definition.kind is SymbolKind.ROUTE:
        return _sought_url(definition.name, is_gone)
    if definition.kind in UNNAMED_KINDS or definition.is_test or definition.name.startswith("__"):
        return []
    *owners, text = definition.qualified_name.split(".")
    if definition.is_constructor and owners:
        text = owners.pop()
    name = SoughtName(text, owners[-1] if owners else module_stem(path).rpartition("/")[2], is_gone)
    is_field = definition.kind is SymbolKind.VARIABLE and bool(owners) and not text.isupper()
    respelt = [replace(name, text=other, form=Form.RESPELT) for other in _other_spellings(text)] if is_field else []
    comment = () if is_gone else range(definition.doc_start_line or definition.start_line, definition.start_line)
    return [replace(name, path=path, header_lines=tuple(comment)), *respelt]


def _other_spellings(name: str) -> list[str]:
    """Return the name in snake case and in camel case, as columns and JSON's keys have it."""
    words = [word.lower() for word in split_identifier(name)]
    spellings = ("_".join(words), "".join([*words[:1], *map(str.capitalize, words[1:])]))
    return [spelling for spelling in dict.fromkeys(spellings) if spelling and spelling != name]


def _sought_url(route: str, is_gone: bool) -> list[SoughtName]:
    """Seek the longest word of a route's path, where the whole path, or all of it after the API's base, is around."""
    path = route.partition(" ")[2].removesuffix("/")
    pieces = _ROUTE_PARAMETER.split(path)
    # A client or an OpenAPI document states the base once, and the rest of the path in each place.
    base = _API_BASE.match(pieces[0])
    own = [pieces[0][base.end() :], *pieces[1:]] if base else pieces
    word = max(re.findall(r"[^\W_]+(?:_[^\W_]+)*", " ".join(own)), key=len, default="")
    whole, rest = ("[^/]{1,40}".join(map(re.escape, parts)) for parts in (pieces, own))
    # Several segments may follow a base URL that ends with the slash, while one alone would match any word.
    patterns = [rf"(?<![\w-]){whole[1:]}" if "/" in whole[1:] else whole]
    if base and path.count("/", base.end()) > 1:
        patterns.append(rf"(?<![\w/-]){rest}")
    if path[1:] == word and len(split_identifier(word)) > 1:
        patterns.append(rf"""(?<=["'`]){word}(?=["'`?])""")
    pattern = rf"(?:{'|'.join(patterns)})(?!/[<{{:]\w)/?(?![\w/-]|\.\w)"
    return [SoughtName(word, "", is_gone, Form.URL, url_pattern=pattern)] if word else []


def sought_names_for_diff(diff: SymbolDiff) -> Iterator[SoughtName]:
    for item in diff.symbols:
        is_gone = item.change in BREAKING_CHANGES
        if item.old and (is_gone or item.old.kind is not SymbolKind.FILE):
            names = sought_names_for(item.path, item.old, is_gone=is_gone)
            yield from names if is_gone else (replace(name, header_lines=()) for name in names[:1])
    for path, change in diff.files.items():
        if change.new_text and not path.lower().endswith(PROSE_EXTENSIONS):
            facts = diff.old_facts[path]
            for key, owner in sorted(keys_removed_by_diff(change, facts.definitions if facts else [])):
                yield SoughtName(key, owner, is_breaking=True)
