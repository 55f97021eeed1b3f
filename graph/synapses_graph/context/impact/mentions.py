"""Find the occurrences of a name that no edge explains: in strings, templates, settings, keywords and prose."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from synapses_graph.context.impact.imports import is_import_line
from synapses_graph.context.impact.occurrences import OwnerNameMatcher, OwnerProximity, SearchedFile
from synapses_graph.context.impact.sought_names import Form, SoughtName
from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.model import ORDINAL_BITS, Json
from synapses_graph.sources.notebooks import CellLine
from synapses_graph.wiring.tables import is_migration

# With more mentions than this, a name of one word or of several is listed only near the name of its owner.
_MAX_WORD_MENTIONS, _MAX_PHRASE_MENTIONS = 25, 250
_MAX_SINGLE_SEARCHES = 20  # With more names, it is quicker to split each file into words.
# Django's `owner__email` names two fields, so a double underscore separates words.
_WORD = re.compile(r"[^\W_]+(?:_[^\W_]+)*")
_STARTS_WORD, _ENDS_WORD = re.compile(r"(?<!\w)|(?<=[^\W_]__)"), re.compile(r"(?!\w)|__[^\W_]")

_FileAndLine = tuple[SearchedFile, int]


class Mention(Struct, frozen=True):
    path: str
    line: int
    text: str
    name: SoughtName
    cell_line: CellLine | None

    def to_json(self) -> Json:
        data = {"path": self.path, "line": self.line, "text": self.text, "name": self.name.text}
        return data | (self.cell_line.to_json() if self.cell_line else {})


class MentionList(Struct):
    listed: list[Mention] = []
    unlisted: dict[SoughtName, int] = {}  # For each common word, how many mentions are far from its owner.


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
    # A route's word may also be a symbol's name, and each has its own rule.
    groups = ([n for n in by_text[t] if (n.form is Form.URL) is is_url] for t in places for is_url in (False, True))
    for namesakes in filter(None, groups):
        name = max(namesakes, key=lambda item: item.is_breaking)
        text = name.text
        form = min(item.form for item in namesakes)
        if not (unexplained := _keep_unexplained(graph, name, form, namesakes, places[text])):
            continue
        is_one_word = len(split_identifier(text)) < 2 and form is not Form.URL
        limit = _MAX_PHRASE_MENTIONS if not is_one_word else 0 if form is Form.RESPELT else _MAX_WORD_MENTIONS
        is_common = len(unexplained) > limit
        in_definitions = {(item.path, line) for item in namesakes for line in item.header_lines}
        owner = OwnerNameMatcher({item.owner for item in namesakes}, text)
        for file, line in unexplained:
            is_own = (file.path, line) in in_definitions
            proximity = OwnerProximity.QUALIFIED if is_own else owner.proximity_to_line(file, line)
            farthest = OwnerProximity.SAME_LINE if file.is_prose(line) else OwnerProximity.SAME_DEFINITION
            if is_common and proximity > farthest:
                if form is not Form.RESPELT:
                    mentions.unlisted[name] = mentions.unlisted.get(name, 0) + 1
            elif not file.is_local(text, line):
                order = (not name.is_breaking, _is_last(file, line), file.is_test, proximity, file.path, line)
                snippet, cell_line = file.snippet_around(text, line), graph.cell_line(file.path, line)
                ranked.append((order, Mention(file.path, line, snippet, name, cell_line)))
    by_line = {(item.path, item.line): item for _, item in sorted(ranked, key=lambda pair: pair[0])}
    mentions.listed = list(by_line.values())
    return mentions


def _is_last(file: SearchedFile, line: int) -> bool:
    """Prose, the generated pages of documentation and old migrations keep working with a name that is gone."""
    is_page = not file.is_code and not {"doc", "docs"}.isdisjoint(file.path.split("/"))
    is_translation = file.path.endswith((".xlf", ".xliff"))  # Each language repeats the words of every key.
    return file.is_prose(line) or is_page or is_translation or is_migration(file.path)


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


def _keep_unexplained(
    graph: Graph, name: SoughtName, form: Form, namesakes: list[SoughtName], places: list[_FileAndLine]
) -> list[_FileAndLine]:
    if form is Form.MODULE:
        return _keep_module_paths(name.text, places)
    if form is Form.URL:
        return _keep_urls_without_edges(graph, "|".join(item.url_pattern for item in namesakes), places)
    places = _keep_without_edges(graph, name, places)
    return [(file, line) for file, line in places if form is Form.NAME or file.has_as_data(name.text, line)]


def _keep_urls_without_edges(graph: Graph, pattern: str, places: list[_FileAndLine]) -> list[_FileAndLine]:
    """Leave out imports, and the lines that declare or request any route."""
    whole = re.compile(pattern)
    lines = ((file, number, file.lines[number - 1]) for file, number in places)
    found = [(f, n) for f, n, line in lines if whole.search(line) and not (f.is_code and is_import_line(line))]
    explained = {file.file_id: graph.lines_with_routes(file.file_id) for file in {file for file, _ in found}}
    return [(file, line) for file, line in found if line not in explained[file.file_id]]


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
