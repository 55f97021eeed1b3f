"""Find the occurrences of a name that no edge explains: in strings, templates, settings, keywords and prose."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from synapses_graph.context.impact.diff import BREAKING_CHANGES, SymbolDiff
from synapses_graph.context.impact.imports import is_import_line
from synapses_graph.context.impact.occurrences import PROSE_EXTENSIONS, OwnerNameMatcher, OwnerProximity, SearchedFile
from synapses_graph.context.impact.removed_keys import keys_removed_by_diff
from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code, module_stem
from synapses_graph.languages.signatures.parameters import DefinitionLike
from synapses_graph.model import ORDINAL_BITS, Json, SymbolKind

# With more mentions than this, a name of one word or of several is listed only near the name of its owner.
_MAX_WORD_MENTIONS, _MAX_PHRASE_MENTIONS = 25, 250
_MAX_SINGLE_SEARCHES = 20  # With more names, it is quicker to split each file into words.
# Django's `owner__email` names two fields, so a double underscore separates words.
_WORD = re.compile(r"[^\W_]+(?:_[^\W_]+)*")
_STARTS_WORD, _ENDS_WORD = re.compile(r"(?<!\w)|(?<=[^\W_]__)"), re.compile(r"(?!\w)|__[^\W_]")

_FileAndLine = tuple[SearchedFile, int]


class SoughtName(Struct, frozen=True):
    text: str
    owner: str  # The class or module that has the name. It narrows down the mentions of a common word.
    is_breaking: bool = False  # The symbol was removed or takes other arguments.
    is_module: bool = False  # A module's name counts only as a part of a dotted or slashed path.


class Mention(Struct, frozen=True):
    path: str
    line: int
    text: str
    name: SoughtName

    def to_json(self) -> Json:
        return {"path": self.path, "line": self.line, "text": self.text, "name": self.name.text}


class MentionList(Struct):
    listed: list[Mention] = []
    unlisted: dict[SoughtName, int] = {}  # For each common word, how many mentions are far from its owner.


def sought_name_for(path: str, definition: DefinitionLike, *, is_gone: bool = False) -> SoughtName | None:
    """Return the name to search for. A template or settings file goes by its file name, and a module by its stem."""
    folder, _, file_name = path.rpartition("/")
    if definition.kind is SymbolKind.FILE:
        above, _, stem = module_stem(path).rpartition("/")
        text, owner = (stem, above) if is_code(path) else (file_name, folder)
        return SoughtName(text, owner.rpartition("/")[2], is_gone, is_module=is_code(path))
    if definition.kind is SymbolKind.SETTING:  # Its dots are a part of its name.
        return SoughtName(definition.name, file_name.partition(".")[0], is_gone)
    has_no_name = definition.kind in (SymbolKind.SECTION, SymbolKind.ROUTE)
    if has_no_name or definition.is_test or definition.name.startswith("__"):
        return None
    *owners, text = definition.qualified_name.split(".")
    if definition.is_constructor and owners:
        text = owners.pop()
    return SoughtName(text, owners[-1] if owners else module_stem(path).rpartition("/")[2], is_gone)


def sought_names_for_diff(diff: SymbolDiff) -> Iterator[SoughtName]:
    for item in diff.symbols:
        is_gone = item.change in BREAKING_CHANGES
        is_named = item.old and (is_gone or item.old.kind is not SymbolKind.FILE)
        if item.old and is_named and (name := sought_name_for(item.path, item.old, is_gone=is_gone)):
            yield name
    for path, change in diff.files.items():
        if change.new_text and not path.lower().endswith(PROSE_EXTENSIONS):
            facts = diff.old_facts[path]
            for key, owner in sorted(keys_removed_by_diff(change, facts.definitions if facts else [])):
                yield SoughtName(key, owner, is_breaking=True)


def find_mentions(graph: Graph, names: Iterable[SoughtName], listed_lines: set[tuple[str, int]]) -> MentionList:
    """Find the mentions outside `listed_lines`. Those that may be broken come first, and those in prose last."""
    by_text: dict[str, list[SoughtName]] = defaultdict(list)
    for name in dict.fromkeys(names):
        by_text[name.text].append(name)
    places: dict[str, list[_FileAndLine]] = defaultdict(list)
    for file, line, text in _find_occurrences(graph, by_text):
        if (file.path, line) not in listed_lines:
            places[text].append((file, line))
    mentions = MentionList()
    ranked: list[tuple[tuple[bool, bool, bool, OwnerProximity, str, int], Mention]] = []
    for text, found in places.items():
        name = max(by_text[text], key=lambda item: item.is_breaking)
        is_module = all(item.is_module for item in by_text[text])
        unexplained = _keep_module_paths(text, found) if is_module else _keep_without_edges(graph, name, found)
        if not unexplained:
            continue
        is_common = len(unexplained) > (_MAX_WORD_MENTIONS if len(split_identifier(text)) < 2 else _MAX_PHRASE_MENTIONS)
        owner = OwnerNameMatcher({item.owner for item in by_text[text]}, text)
        for file, line in unexplained:
            proximity = owner.proximity_to_line(file, line)
            farthest = OwnerProximity.SAME_LINE if file.is_prose(line) else OwnerProximity.SAME_DEFINITION
            if is_common and proximity > farthest:
                mentions.unlisted[name] = mentions.unlisted.get(name, 0) + 1
            elif not file.is_local(text, line):
                order = (not name.is_breaking, file.is_prose(line), file.is_test, proximity, file.path, line)
                ranked.append((order, Mention(file.path, line, file.snippet_around(text, line), name)))
    by_line = {(item.path, item.line): item for _, item in sorted(ranked, key=lambda pair: pair[0])}
    mentions.listed = list(by_line.values())
    return mentions


def _find_occurrences(graph: Graph, names: Mapping[str, object]) -> Iterator[tuple[SearchedFile, int, str]]:
    """Yield each line that has a name as a whole word. The work is linear in the text, however many names there are."""
    by_word: dict[str, list[str]] = defaultdict(list)
    for text in names:
        for word in sorted(_WORD.findall(text), key=len)[-1:]:
            by_word[word].append(text)
    for key, path in graph.file_keys() if by_word else ():
        source = graph.text(key >> ORDINAL_BITS)
        words = by_word.keys() if len(by_word) <= _MAX_SINGLE_SEARCHES else by_word.keys() & _WORD.findall(source)
        if not (words := {word for word in words if len(by_word) > _MAX_SINGLE_SEARCHES or word in source}):
            continue
        file = SearchedFile(graph, key >> ORDINAL_BITS, path, source)
        for number, line in enumerate(file.lines, 1):
            if len(words) > _MAX_SINGLE_SEARCHES or any(word in line for word in words):
                for word in words.intersection(_WORD.findall(line)):
                    yield from ((file, number, text) for text in by_word[word] if _has_whole_word(line, text))


def _has_whole_word(line: str, name: str) -> bool:
    """Return whether the name is a whole word, or is between double underscores as in `owner__email`."""
    start = -1
    while (start := line.find(name, start + 1)) >= 0:
        if _STARTS_WORD.match(line, start) and _ENDS_WORD.match(line, start + len(name)):
            return True
    return False


def _keep_module_paths(module: str, places: list[_FileAndLine]) -> list[_FileAndLine]:
    """Keep the places where a module is named by its path, in a string or outside code, and not by an import."""
    name = re.escape(module)
    in_a_path = re.compile(rf"""\w[./]{name}\b|["']{name}[.:]\w|{name}\.\w+["']""")
    in_a_string = re.compile(rf"""["'`][^"'`]*{name}""")
    lines = ((file, number, file.lines[number - 1]) for file, number in places)
    return [
        (file, number)
        for file, number, line in lines
        if in_a_path.search(line) and (not file.is_code or (in_a_string.search(line) and not is_import_line(line)))
    ]


def _keep_without_edges(graph: Graph, name: SoughtName, places: list[_FileAndLine]) -> list[_FileAndLine]:
    """Keep the lines that have no edge to any symbol of this name, and define none except a variable."""
    uses = graph.count_uses_by_line(name.text)
    users, has_moved = {file_id for file_id, _ in uses}, name.is_breaking and bool(uses)
    on_a_receiver = re.compile(rf"\b(\w+)(?:\??\.|->){re.escape(name.text)}\b")

    def is_known_import(file: SearchedFile, line: int) -> bool:
        """An import that only re-exports the name is a mention, unless it leads to where the name has moved."""
        is_linked = has_moved or file.file_id in users
        return file.is_code and is_linked and is_import_line(file.lines[line - 1])

    def has_edges(file: SearchedFile, line: int) -> bool:
        """In `self.email = user.email`, one edge does not explain both."""
        receivers = set(on_a_receiver.findall(file.lines[line - 1])) if name.is_breaking else ()
        return uses[file.file_id, line] >= max(len(receivers), 1)

    return [(file, n) for file, n in places if not has_edges(file, n) and not is_known_import(file, n)]
