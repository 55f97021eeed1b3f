"""Turn changed lines into changed symbols: edited, added or removed, or with a new signature."""

import re
from collections import defaultdict
from enum import StrEnum
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct

from synapses_graph.context.impact.headers import accepts_old_calls, statement_lines
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import Unread
from synapses_graph.languages import is_code, language_of
from synapses_graph.languages.facts import Definition, FileFacts
from synapses_graph.languages.reading import facts_of
from synapses_graph.model import CALLABLE_KINDS, Kind, Symbol
from synapses_graph.sources.changes import FileChange, changes_in
from synapses_graph.sources.selection import PathTest
from synapses_graph.sources.snapshot import LINK
from synapses_graph.sources.text import BINARY

_RECEIVER_NAME = re.compile(r"(?<=^func \()\w+ ")


class Change(StrEnum):
    REMOVED = "removed"
    SIGNATURE = "signature changed"
    EXTENDED = "gained optional parameters"
    BECAME_PROPERTY = "became a property"
    BECAME_METHOD = "became a method"
    UNEXPORTED = "no longer exported"
    REDECLARED = "prototype changed"
    EDITED = "edited"
    ADDED = "added"


SIGNATURE_CHANGES = frozenset({Change.SIGNATURE, Change.BECAME_PROPERTY, Change.BECAME_METHOD})


class Changed(Struct):
    path: str
    change: Change
    old: Definition | None
    old_ordinal: int
    symbol: Symbol | None  # As it is on the new side.
    lines: set[int] = set()  # Those that were edited, if the graph is that of the diff's new side.

    @property
    def id(self) -> str:
        if self.symbol is not None or self.old is None:
            return self.symbol.id if self.symbol else self.path
        return self.path if self.old.kind is Kind.FILE else f"{self.path}::{self.old.qualified_name}{self.old.suffix}"


class Diff(Struct):
    symbols: list[Changed] = []
    files: dict[str, FileChange] = {}
    former: dict[str, FileFacts | None] = {}  # None for a file that is new.
    lost_names: list[Changed] = []  # A file no longer offers these. Most were never used through it.
    unread: dict[str, str] = {}  # The files that may have changed and could not be compared, with the reason.


def read_diff(graph: Graph, root: Path, written: str, wanted: PathTest) -> Diff:
    compared = changes_in(root, written, wanted, partial(graph.current_text, root))
    diff = Diff(unread=compared.unread)
    for change in compared.changes:
        old, new = _facts(change.path, change.old_text), _facts(change.path, change.new_text)
        if (change.old_text and not old) or (change.new_text and not new):
            diff.unread[change.path] = "it was not indexed on one side of the change"
        if new or (old and not change.new_text):
            diff.files[change.path], diff.former[change.path] = change, old
            diff.symbols += _changed_in(graph, change, old, new)
        if old and new:
            diff.lost_names += _lost_names(change.path, old, new)
    diff.symbols += _redeclared(graph, diff.symbols)
    return diff


def unread_in(diff: Diff, unread: list[Unread]) -> list[Unread]:
    """Return the files of a diff that could not be compared, or that are not wholly parsed."""
    known = {file.path: file for file in unread}
    uncompared = [known.get(path) or Unread(path, reason) for path, reason in sorted(diff.unread.items())]
    partly_parsed = [known[path] for path in diff.files if path in known]
    return [file for file in uncompared if file.reason not in (LINK, BINARY)] + partly_parsed


def touched_names(change: FileChange) -> set[str]:
    """Return the qualified name of each definition that loses or gains a line."""
    names = set()
    for text, lines in ((change.old_text, change.removed), (change.new_text, change.added)):
        definitions = facts.definitions if (facts := _facts(change.path, text)) else []
        innermost = {n: d for d in definitions for n in range(d.doc_line or d.start_line, d.end_line + 1)}
        names |= {innermost[line].qualified_name for line in lines if line in innermost}
    return names


def _lost_names(path: str, old: FileFacts, new: FileFacts) -> list[Changed]:
    before, after = (facts.outline.declarations[0].members or {} for facts in (old, new))
    removed = {d.qualified_name for d in old.definitions} - {d.qualified_name for d in new.definitions}
    names = sorted(filter(str.isidentifier, before.keys() - after.keys() - removed))
    placeholders = (Definition(name, name, Kind.VARIABLE, 0, 0, 0, 0, 0, 0, 0) for name in names)
    return [Changed(path, Change.UNEXPORTED, placeholder, 0, None) for placeholder in placeholders]


def _redeclared(graph: Graph, changed: list[Changed]) -> list[Changed]:
    """A C prototype is no symbol, so an edit to one counts for the function that it declares."""
    found: dict[int, Changed] = {}
    for item in changed:
        language = language_of(item.path)
        if item.symbol and item.symbol.kind is Kind.FILE and language and language.has_includes:
            lines = graph.lines(item.symbol.file_id)
            for edge in graph.edges_from(item.symbol.key):
                declared = graph.symbol(edge.target)
                if declared.kind is Kind.FUNCTION and not item.lines.isdisjoint(statement_lines(lines, edge.line)):
                    found[declared.key] = Changed(declared.path, Change.REDECLARED, None, 0, declared)
    listed = {item.id for item in changed}
    return sorted((item for item in found.values() if item.id not in listed), key=lambda item: item.id)


def _facts(path: str, text: str) -> FileFacts | None:
    language = language_of(path)
    if not text or language is None or isinstance(facts := facts_of(language, path, text), str):
        return None
    return facts


def _changed_in(graph: Graph, change: FileChange, was: FileFacts | None, now: FileFacts | None) -> list[Changed]:
    """Of a class that is removed or added whole, the members are listed too, as each has its own callers."""
    old, new = (facts.definitions if facts else [] for facts in (was, now))
    successors, edited = _successors(old, new), defaultdict[int, set[int]](set)
    is_one_piece = not old and not is_code(change.path)  # The sections of a new text are no news.
    new_owners, old_owners = _owners(new[:1] if is_one_piece else new), _owners(old)
    for line in change.added if new else ():
        edited[new_owners.get(line, 0)].add(line)
    for old_line, place in change.removed.items():
        if (ordinal := successors.get(old_owners.get(old_line, 0))) is not None:
            edited[ordinal].add(min(max(place, new[ordinal].start_line), new[ordinal].end_line))
    predecessors = {ordinal: before for before, ordinal in successors.items()}
    for ordinal, definition in enumerate(new if old else ()):  # Several definitions may share a line.
        is_same = ordinal in predecessors and old[predecessors[ordinal]].signature == definition.signature
        if not is_same and definition.outer == ordinal and definition.kind is not Kind.SECTION:
            edited[ordinal].add(definition.name_line)

    file = graph.file(change.path)
    present = {(s.qualified_name, s.suffix): s for s in graph.symbols_of_file(file.file_id)} if file else {}
    is_current = file is not None and graph.text(file.file_id) == change.new_text
    found = []
    for ordinal, lines in sorted(edited.items()):
        before, definition = predecessors.get(ordinal), new[ordinal]
        how = Change.ADDED
        if before is not None and was and now:
            how = _how_it_is_used(was, before, now, ordinal) or _how(old[before], definition, change)
        if symbol := present.get((definition.qualified_name, definition.suffix)):
            former = None if before is None else old[before]
            found.append(Changed(change.path, how, former, before or 0, symbol, lines if is_current else set()))
    gone = [n for n, d in enumerate(old) if n not in successors and d.outer == n and d.kind is not Kind.SECTION]
    return found + [Changed(change.path, Change.REMOVED, old[n], n, None) for n in gone]


def _owners(definitions: list[Definition]) -> dict[int, int]:
    return {line: d.outer for d in definitions for line in range(d.doc_line or d.start_line, d.end_line + 1)}


def _successors(old: list[Definition], new: list[Definition]) -> dict[int, int]:
    """Pair the definitions of each name: first those with the same signature, then the rest in order."""
    waiting: dict[str, list[int]] = defaultdict(list)
    for ordinal, definition in enumerate(new):
        waiting[definition.qualified_name].append(ordinal)
    pairs: dict[int, int] = {}
    for needs_same in (True, False):
        for ordinal, definition in enumerate(old):
            namesakes = waiting[definition.qualified_name] if ordinal not in pairs else []
            fitting = [n for n in namesakes if not needs_same or new[n].signature == definition.signature]
            if fitting:
                pairs[ordinal] = fitting[0]
                namesakes.remove(fitting[0])
    return pairs


def _how_it_is_used(old: FileFacts, old_ordinal: int, new: FileFacts, ordinal: int) -> Change | None:
    """Return the change if a member that was called is now read, or the reverse."""
    if old.definitions[old_ordinal].kind is Kind.SECTION or new.definitions[ordinal].kind is Kind.SECTION:
        return None  # An outline does not list the sections of a text.
    was, now = old.outline.declarations[old_ordinal], new.outline.declarations[ordinal]
    if was.kind is Kind.METHOD and not was.is_property and now.is_property:
        return Change.BECAME_PROPERTY
    return Change.BECAME_METHOD if now.kind is Kind.METHOD and was.is_property and not now.is_property else None


def _how(old: Definition, new: Definition, change: FileChange) -> Change:
    language = language_of(change.path)
    has_parameters = old.kind is Kind.CLASS and "(" in new.signature and language and language.has_overloads
    if old.kind not in CALLABLE_KINDS and not has_parameters:
        return Change.EDITED
    before, after = _header(old, change.old_text), _header(new, change.new_text)
    if _is_static(old, change.old_text) != _is_static(new, change.new_text):
        return Change.SIGNATURE
    if "".join(before.split()) == "".join(after.split()):
        return Change.EDITED
    return Change.EXTENDED if accepts_old_calls(before, after, new.name) else Change.SIGNATURE


def _is_static(definition: Definition, text: str) -> bool:
    """Python says so above the header."""
    first, last = definition.start_line, definition.name_line
    return first < last and "@staticmethod" in text and "@staticmethod" in "".join(_lines_of(text)[first - 1 : last])


@lru_cache(maxsize=2)
def _lines_of(text: str) -> list[str]:
    return text.split("\n")


def _header(definition: Definition, text: str) -> str:
    """A long signature is stored cut short."""
    header = definition.signature
    if header.endswith("..."):
        header = "\n".join(_lines_of(text)[definition.name_line - 1 : definition.header_end])
    return _RECEIVER_NAME.sub("", header)
