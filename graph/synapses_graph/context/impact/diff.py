"""Turn changed lines into changed symbols: edited, added or removed, or with a new signature."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct

from synapses_graph.context.impact.signature_text import accepts_old_calls, statement_lines
from synapses_graph.index.build.extraction import extract_with_wiring
from synapses_graph.index.graph import Graph
from synapses_graph.index.old_revision import OldRevisionLinker
from synapses_graph.index.unread import UnreadFile
from synapses_graph.languages import is_code, language_of
from synapses_graph.languages.facts import Definition, FileFacts
from synapses_graph.model import CALLABLE_KINDS, UNNAMED_KINDS, Symbol, SymbolKind
from synapses_graph.sources.changes import FileChange, compute_diff
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.snapshot import SYMLINK_REASON
from synapses_graph.sources.text import BINARY_REASON
from synapses_graph.wiring.settings import MALFORMED_SETTINGS

_GO_RECEIVER_NAME = re.compile(r"(?<=^func \()\w+ ")


class ChangeKind(StrEnum):
    REMOVED = "removed"
    SIGNATURE = "signature changed"
    NEW_OPTIONALS = "gained optional parameters"
    BECAME_PROPERTY = "became a property"
    BECAME_METHOD = "became a method"
    UNEXPORTED = "no longer exported"
    PROTOTYPE_CHANGED = "prototype changed"
    EDITED = "edited"
    ADDED = "added"


SIGNATURE_CHANGES = frozenset({ChangeKind.SIGNATURE, ChangeKind.BECAME_PROPERTY, ChangeKind.BECAME_METHOD})
BREAKING_CHANGES = SIGNATURE_CHANGES | {ChangeKind.REMOVED}


class ChangedSymbol(Struct):
    path: str
    change: ChangeKind
    old: Definition | None
    old_ordinal: int
    symbol: Symbol | None  # This is the symbol after the change, or None if it is gone.
    edited_lines: set[int] = set()  # It is empty unless the graph is that of the diff's new side.

    @property
    def id(self) -> str:
        if self.symbol is not None:
            return self.symbol.id
        if self.old is None or self.old.kind is SymbolKind.FILE:
            return self.path
        return f"{self.path}::{self.old.qualified_name}{self.old.id_suffix}"


def removal_of(path: str, name: str, kind: SymbolKind) -> ChangedSymbol:
    """Describe the removal of something that was no definition of its file, such as a route."""
    return ChangedSymbol(path, ChangeKind.REMOVED, Definition(name, name, kind, 0, 0, 0, 0, 0, 0, 0), 0, None)


class SymbolDiff(Struct):
    symbols: list[ChangedSymbol] = []
    files: dict[str, FileChange] = {}
    old_facts: dict[str, FileFacts | None] = {}  # The value is None for a new file.
    unexported: list[ChangedSymbol] = []  # A file no longer exports these names. Most were never imported from it.
    # These are the generated members that are gone, such as Lombok's getters. Each has the ordinal of its field.
    ungenerated: list[ChangedSymbol] = []
    uncompared: dict[str, str] = {}  # These files may have changed and could not be compared. The value says why.

    def old_linker(self, graph: Graph, root_name: str) -> OldRevisionLinker:
        old_texts = {path: change.old_text for path, change in self.files.items()}
        return OldRevisionLinker(graph, root_name, self.old_facts, old_texts)


def read_symbol_diff(graph: Graph, root: Path, written: str, is_selected: PathPredicate) -> SymbolDiff:
    compared = compute_diff(root, written, is_selected, partial(graph.indexed_text, root))
    diff = SymbolDiff(uncompared=compared.unread)
    for change in compared.changes:
        old, new = (_extract_facts(change.path, text, graph.wrappers) for text in (change.old_text, change.new_text))
        if (change.old_text and not old) or (change.new_text and not new):
            diff.uncompared[change.path] = "it was not indexed on one side of the change"
        if new and new.problem and new.problem.startswith(MALFORMED_SETTINGS):
            diff.uncompared[change.path] = new.problem
        if new or (old and not change.new_text):
            diff.files[change.path], diff.old_facts[change.path] = change, old
            diff.symbols += _changed_symbols(graph, change, old, new)
        if old:
            diff.ungenerated += _no_longer_generated(change.path, old, new)
        if old and new:
            diff.unexported += _no_longer_exported(change.path, old, new)
    diff.symbols += _changed_prototypes(graph, diff.symbols)
    return diff


def unread_in_diff(diff: SymbolDiff, unread: list[UnreadFile]) -> list[UnreadFile]:
    """Return the files of a diff that could not be compared, or that are not wholly parsed."""
    known = {file.path: file for file in unread}
    uncompared = [known.get(path) or UnreadFile(path, reason) for path, reason in sorted(diff.uncompared.items())]
    partly_parsed = [known[path] for path in diff.files if path in known]
    return [file for file in uncompared if file.reason not in (SYMLINK_REASON, BINARY_REASON)] + partly_parsed


def touched_names(change: FileChange) -> set[str]:
    names = set()
    for text, lines in ((change.old_text, change.removed_lines), (change.new_text, change.added_lines)):
        definitions = facts.definitions if (facts := _extract_facts(change.path, text)) else []
        innermost = {n: d for d in definitions for n in range(d.doc_start_line or d.start_line, d.end_line + 1)}
        names |= {innermost[line].qualified_name for line in lines if line in innermost}
    return names


def _no_longer_exported(path: str, old: FileFacts, new: FileFacts) -> list[ChangedSymbol]:
    before, after = (facts.outline.declarations[0].members or {} for facts in (old, new))
    removed = {d.qualified_name for d in old.definitions} - {d.qualified_name for d in new.definitions}
    names = sorted(filter(str.isidentifier, before.keys() - after.keys() - removed))
    placeholders = (Definition(name, name, SymbolKind.VARIABLE, 0, 0, 0, 0, 0, 0, 0) for name in names)
    return [ChangedSymbol(path, ChangeKind.UNEXPORTED, placeholder, 0, None) for placeholder in placeholders]


def _no_longer_generated(path: str, old: FileFacts, new: FileFacts | None) -> Iterator[ChangedSymbol]:
    kept = _generated_members(new) if new else {}
    for (field, name), ordinal in _generated_members(old).items():
        if (field, name) not in kept:
            owner, dot, _ = field.rpartition(".")
            member = Definition(name, f"{owner}{dot}{name}", SymbolKind.METHOD, 0, 0, 0, 0, 0, 0, 0)
            yield ChangedSymbol(path, ChangeKind.REMOVED, member, ordinal, None)


def _generated_members(facts: FileFacts) -> dict[tuple[str, str], int]:
    """Map a field's qualified name and the name of a member that stands for it to the field's ordinal."""
    members = (member for member in facts.outline.hidden_declarations if member.stands_for > 0)
    return {(facts.definitions[m.stands_for].qualified_name, m.name.removesuffix("()")): m.stands_for for m in members}


def _changed_prototypes(graph: Graph, changed: list[ChangedSymbol]) -> list[ChangedSymbol]:
    """Count an edit to a C prototype, which is not a symbol, as a change to the function that it declares."""
    by_key: dict[int, ChangedSymbol] = {}
    for item in changed:
        language = language_of(item.path)
        if item.symbol and item.symbol.kind is SymbolKind.FILE and language and language.has_includes:
            lines = graph.lines(item.symbol.file_id)
            for edge in graph.edges_from(item.symbol.key):
                declared = graph.symbol(edge.target)
                is_function = declared.kind is SymbolKind.FUNCTION
                if is_function and item.edited_lines.intersection(statement_lines(lines, edge.line)):
                    by_key[declared.key] = ChangedSymbol(declared.path, ChangeKind.PROTOTYPE_CHANGED, None, 0, declared)
    listed = {item.id for item in changed}
    return sorted((item for item in by_key.values() if item.id not in listed), key=lambda item: item.id)


def _extract_facts(path: str, text: str, wrappers: str = "") -> FileFacts | None:
    language = language_of(path)
    if not text or language is None or isinstance(facts := extract_with_wiring(language, path, text, wrappers), str):
        return None
    return facts


def _changed_symbols(
    graph: Graph, change: FileChange, old_file: FileFacts | None, new_file: FileFacts | None
) -> list[ChangedSymbol]:
    """List a file's changed symbols. Members of an added or removed class are listed too, as each has callers."""
    old, new = (facts.definitions if facts else [] for facts in (old_file, new_file))
    successors, edited = _pair_old_with_new(old, new), defaultdict[int, set[int]](set)
    is_new_text_file = not old and not is_code(change.path)  # It is listed without its sections.
    new_owners, old_owners = _outermost_by_line(new[:1] if is_new_text_file else new), _outermost_by_line(old)
    for line in change.added_lines if new else ():
        edited[new_owners.get(line, 0)].add(line)
    for old_line, place in change.removed_lines.items():
        if (ordinal := successors.get(old_owners.get(old_line, 0))) is not None:
            edited[ordinal].add(min(max(place, new[ordinal].start_line), new[ordinal].end_line))
    predecessors = {ordinal: before for before, ordinal in successors.items()}
    for ordinal, definition in enumerate(new if old else ()):  # Several definitions may share a line.
        is_same = ordinal in predecessors and old[predecessors[ordinal]].signature == definition.signature
        if not is_same and definition.outer_ordinal == ordinal and definition.kind not in UNNAMED_KINDS:
            edited[ordinal].add(definition.name_line)

    file = graph.file(change.path)
    present = {(s.qualified_name, s.id_suffix): s for s in graph.symbols_of_file(file.file_id)} if file else {}
    is_current = file is not None and graph.text(file.file_id) == change.new_text
    changed = []
    for ordinal, lines in sorted(edited.items()):
        before, definition = predecessors.get(ordinal), new[ordinal]
        kind = ChangeKind.ADDED
        if before is not None and old_file and new_file:
            property_change = _method_property_conversion(old_file, before, new_file, ordinal)
            kind = property_change or _classify_change(old[before], definition, change)
        if symbol := present.get((definition.qualified_name, definition.id_suffix)):
            was = None if before is None else old[before]
            changed.append(ChangedSymbol(change.path, kind, was, before or 0, symbol, lines if is_current else set()))
    outermost = [n for n, d in enumerate(old) if d.outer_ordinal == n and d.kind is not SymbolKind.SECTION]
    gone = [ordinal for ordinal in outermost if ordinal not in successors]
    return changed + [ChangedSymbol(change.path, ChangeKind.REMOVED, old[n], n, None) for n in gone]


def _outermost_by_line(definitions: list[Definition]) -> dict[int, int]:
    return {
        line: d.outer_ordinal for d in definitions for line in range(d.doc_start_line or d.start_line, d.end_line + 1)
    }


def _pair_old_with_new(old: list[Definition], new: list[Definition]) -> dict[int, int]:
    """Pair the definitions of each name: first those with the same signature, then the rest in order."""
    waiting: dict[str, list[int]] = defaultdict(list)
    for ordinal, definition in enumerate(new):
        waiting[_pairing_name(definition)].append(ordinal)
    pairs: dict[int, int] = {}
    for needs_same in (True, False):
        for ordinal, definition in enumerate(old):
            unpaired = waiting[_pairing_name(definition)] if ordinal not in pairs else []
            fitting = [n for n in unpaired if not needs_same or new[n].signature == definition.signature]
            if fitting:
                pairs[ordinal] = fitting[0]
                unpaired.remove(fitting[0])
    return pairs


def _pairing_name(definition: Definition) -> str:
    """A cell's number changes with the cells above it."""
    is_cell = definition.kind in UNNAMED_KINDS and definition.name.startswith("cell ")
    return f"a {definition.kind}" if is_cell else definition.qualified_name


def _method_property_conversion(old: FileFacts, old_ordinal: int, new: FileFacts, ordinal: int) -> ChangeKind | None:
    """Return the change if a member that was called is now read, or the reverse."""
    if old_ordinal >= len(old.outline.declarations) or ordinal >= len(new.outline.declarations):
        return None  # An outline does not list the sections and macros of a text.
    was, now = old.outline.declarations[old_ordinal], new.outline.declarations[ordinal]
    if was.kind is SymbolKind.METHOD and not was.is_property and now.is_property:
        return ChangeKind.BECAME_PROPERTY
    if now.kind is SymbolKind.METHOD and was.is_property and not now.is_property:
        return ChangeKind.BECAME_METHOD
    return None


def _classify_change(old: Definition, new: Definition, change: FileChange) -> ChangeKind:
    language = language_of(change.path)
    has_parameters = old.kind is SymbolKind.CLASS and "(" in new.signature and language and language.has_overloads
    if old.kind not in CALLABLE_KINDS and not has_parameters:
        return ChangeKind.EDITED
    before, after = _comparable_header(old, change.old_text), _comparable_header(new, change.new_text)
    if _is_static_method(old, change.old_text) != _is_static_method(new, change.new_text):
        return ChangeKind.SIGNATURE
    if "".join(before.split()) == "".join(after.split()):
        return ChangeKind.EDITED
    if language and language.name == "kotlin":  # An optional parameter breaks overrides, Java's calls and lambdas.
        return ChangeKind.SIGNATURE
    return ChangeKind.NEW_OPTIONALS if accepts_old_calls(before, after, new.name) else ChangeKind.SIGNATURE


def _is_static_method(definition: Definition, text: str) -> bool:
    first, last = definition.start_line, definition.name_line
    return first < last and "@staticmethod" in text and "@staticmethod" in "".join(_split_lines(text)[first - 1 : last])


@lru_cache(maxsize=2)
def _split_lines(text: str) -> list[str]:
    return text.split("\n")


def _comparable_header(definition: Definition, text: str) -> str:
    """Return a signature without a Go receiver's name. A long one is stored cut short, so it is read from the text."""
    header = definition.signature
    if header.endswith("..."):
        header = "\n".join(_split_lines(text)[definition.name_line - 1 : definition.header_end])
    return _GO_RECEIVER_NAME.sub("", header)
