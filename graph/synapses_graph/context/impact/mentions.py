"""Find where a name still stands and no edge explains it: in strings, templates, settings, keywords and prose."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from synapses_graph.context.impact.diff import SIGNATURE_CHANGES, Change, Diff
from synapses_graph.context.impact.lost_keys import lost_keys
from synapses_graph.context.impact.occurrences import PROSE, Nearness, Owner, SourceFile
from synapses_graph.index.fulltext.words import parts_of
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code, module_stem
from synapses_graph.languages.signatures.parameters import Defined
from synapses_graph.model import ORDINAL_BITS, Json, Kind

# A name of one word, or of several, is narrowed by its owner if it stands in more places than this.
_COMMON_WORD, _COMMON_PHRASE = 25, 250
_FEW_NAMES = 20  # With more, it is quicker to split each file into words.
# Django's `owner__email` names two fields, so a double underscore separates words.
_WORD = re.compile(r"[^\W_]+(?:_[^\W_]+)*")
_STARTS_WORD, _ENDS_WORD = re.compile(r"(?<!\w)|(?<=[^\W_]__)"), re.compile(r"(?!\w)|__[^\W_]")
_IMPORT = re.compile(r"\s*(?:(?:from|import|use|using)\b.*|export .* from .*|.*\brequire\(.*|[\w ]+,?)")

_Place = tuple[SourceFile, int]


class Name(Struct, frozen=True):
    text: str
    owner: str  # The class or module that has it, by which a common word is narrowed.
    is_gone: bool = False  # Or takes other arguments, so a place that names it may be broken.
    is_module: bool = False  # It counts only as a part of a dotted or slashed path.


class Mention(Struct, frozen=True):
    path: str
    line: int
    text: str
    name: Name

    def to_json(self) -> Json:
        return {"path": self.path, "line": self.line, "text": self.text, "name": self.name.text}


class Mentions(Struct):
    listed: list[Mention] = []
    unlisted: dict[Name, int] = {}  # For each common word, how many places have nothing to do with its owner.


def name_of(path: str, definition: Defined, *, is_gone: bool = False) -> Name | None:
    """A template or a settings file goes by its whole name, and a module by its stem."""
    folder, _, file_name = path.rpartition("/")
    if definition.kind is Kind.FILE:
        above, _, stem = module_stem(path).rpartition("/")
        text, owner = (stem, above) if is_code(path) else (file_name, folder)
        return Name(text, owner.rpartition("/")[2], is_gone, is_module=is_code(path))
    if definition.kind is Kind.SECTION or definition.is_test or definition.name.startswith("__"):
        return None
    *owners, text = definition.qualified_name.split(".")
    if definition.is_constructor and owners:
        text = owners.pop()
    return Name(text, owners[-1] if owners else module_stem(path).rpartition("/")[2], is_gone)


def names_in(diff: Diff) -> Iterator[Name]:
    for item in diff.symbols:
        is_gone = item.change is Change.REMOVED or item.change in SIGNATURE_CHANGES
        is_named = item.old and (is_gone or item.old.kind is not Kind.FILE)
        if item.old and is_named and (name := name_of(item.path, item.old, is_gone=is_gone)):
            yield name
    for path, change in diff.files.items():
        if change.new_text and not path.lower().endswith(PROSE):
            facts = diff.former[path]
            for key, owner in sorted(lost_keys(change, facts.definitions if facts else [])):
                yield Name(key, owner, is_gone=True)


def find_mentions(graph: Graph, names: Iterable[Name], listed_lines: set[tuple[str, int]]) -> Mentions:
    """`listed_lines` are in the reply already. What is gone comes first, and comments and prose last."""
    by_text: dict[str, list[Name]] = defaultdict(list)
    for name in dict.fromkeys(names):
        by_text[name.text].append(name)
    places: dict[str, list[_Place]] = defaultdict(list)
    for file, line, text in _occurrences(graph, by_text):
        if (file.path, line) not in listed_lines:
            places[text].append((file, line))
    found = Mentions()
    ranked: list[tuple[tuple[bool, bool, bool, Nearness, str, int], Mention]] = []
    for text, candidates in places.items():
        name = max(by_text[text], key=lambda each: each.is_gone)
        is_module = all(each.is_module for each in by_text[text])
        unexplained = _in_paths(text, candidates) if is_module else _unexplained(graph, name, candidates)
        if not unexplained:
            continue
        is_common = len(unexplained) > (_COMMON_WORD if len(parts_of(text)) < 2 else _COMMON_PHRASE)
        owner = Owner({each.owner for each in by_text[text]}, text)
        for file, line in unexplained:
            nearness = owner.nearness(file, line)
            if is_common and nearness > (Nearness.SAME_LINE if file.is_prose(line) else Nearness.SAME_DEFINITION):
                found.unlisted[name] = found.unlisted.get(name, 0) + 1
            elif not file.is_local(text, line):
                order = (not name.is_gone, file.is_prose(line), file.is_test, nearness, file.path, line)
                ranked.append((order, Mention(file.path, line, file.around(text, line), name)))
    by_line = {(each.path, each.line): each for _, each in sorted(ranked, key=lambda pair: pair[0])}
    found.listed = list(by_line.values())
    return found


def _occurrences(graph: Graph, names: Mapping[str, object]) -> Iterator[tuple[SourceFile, int, str]]:
    """Yield each line that has a name as a whole word. The work is linear in the text, however many names there are."""
    by_word: dict[str, list[str]] = defaultdict(list)
    for text in names:
        for word in sorted(_WORD.findall(text), key=len)[-1:]:
            by_word[word].append(text)
    for key, path in graph.file_keys() if by_word else ():
        source = graph.text(key >> ORDINAL_BITS)
        words = by_word.keys() if len(by_word) <= _FEW_NAMES else by_word.keys() & _WORD.findall(source)
        if not (words := {word for word in words if len(by_word) > _FEW_NAMES or word in source}):
            continue
        file = SourceFile(graph, key >> ORDINAL_BITS, path, source)
        for number, line in enumerate(file.lines, 1):
            if len(words) > _FEW_NAMES or any(word in line for word in words):
                for word in words.intersection(_WORD.findall(line)):
                    yield from ((file, number, text) for text in by_word[word] if _stands_in(line, text))


def _stands_in(line: str, name: str) -> bool:
    """As a whole word, or between the double underscores of a look-up such as `owner__email`."""
    start = -1
    while (start := line.find(name, start + 1)) >= 0:
        if _STARTS_WORD.match(line, start) and _ENDS_WORD.match(line, start + len(name)):
            return True
    return False


def _in_paths(module: str, places: list[_Place]) -> list[_Place]:
    """Keep the places where a module is named by its path, in a string or outside code, and not by an import."""
    name = re.escape(module)
    in_a_path = re.compile(rf"""\w[./]{name}\b|["']{name}[.:]\w|{name}\.\w+["']""")
    in_a_string = re.compile(rf"""["'`][^"'`]*{name}""")
    lines = ((file, number, file.lines[number - 1]) for file, number in places)
    return [
        (file, number)
        for file, number, line in lines
        if in_a_path.search(line) and (not file.is_code or (in_a_string.search(line) and not _IMPORT.fullmatch(line)))
    ]


def _unexplained(graph: Graph, name: Name, places: list[_Place]) -> list[_Place]:
    """An edge to a namesake explains a line too, and so does a namesake's definition, unless that is a variable's."""
    uses = graph.lines_that_use(name.text)
    users, has_moved = {file_id for file_id, _ in uses}, name.is_gone and bool(uses)
    on_a_receiver = re.compile(rf"\b(\w+)(?:\??\.|->){re.escape(name.text)}\b")

    def is_known_import(file: SourceFile, line: int) -> bool:
        """One that only passes the name on is a mention, unless it leads to where the name has moved."""
        return file.is_code and (has_moved or file.file_id in users) and bool(_IMPORT.fullmatch(file.lines[line - 1]))

    def has_edges(file: SourceFile, line: int) -> bool:
        """In `self.email = user.email`, one edge does not explain both."""
        receivers = set(on_a_receiver.findall(file.lines[line - 1])) if name.is_gone else ()
        return uses[file.file_id, line] >= max(len(receivers), 1)

    return [(file, n) for file, n in places if not has_edges(file, n) and not is_known_import(file, n)]
