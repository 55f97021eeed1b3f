"""Choose the files that could change an answer and were not read, and say so."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from synapses_graph.context.draft import Draft
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import Unread, family_of, unread_files
from synapses_graph.languages import module_stem
from synapses_graph.model import Json, Kind, Symbol
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.snapshot import SPARSE, Limits
from synapses_graph.sources.working_tree import WorkingTree
from synapses_graph.text import one_line

# A file past these limits is not searched, and so may hold any name.
_SEARCHED = Limits(max_file_bytes=50_000_000)
_MAX_SEARCHED_IN_GIT = 2_000
_FEW_NAMES = 20  # With more, it is quicker to split the text into words.
_NAMED_IN_TEXT, _LISTED_IN_JSON = 3, 200
_WORD = re.compile(rb"[\w\x80-\xff]+")


def names_of(symbols: Iterable[Symbol]) -> set[str]:
    """Return the words by which other code would use these. A constructor goes by its class, a file by its module."""
    return {
        module_stem(each.path).rpartition("/")[2]
        if each.kind in (Kind.FILE, Kind.SECTION)
        else each.qualified_name.split(".")[-2 if each.is_constructor and "." in each.qualified_name else -1]
        for each in symbols
    } - {""}


def families_of(paths: Iterable[str]) -> set[str]:
    return set(filter(None, map(family_of, set(paths))))


def note_unread(draft: Draft, graph: Graph, root: Path) -> None:
    """Add the conflicts in a packet's files, its focus if that was not all parsed, and what could use the focus."""
    unread, focus = unread_files(graph), {symbol.path for symbol in draft.focus}
    shown = {candidate.symbol.path for candidate in draft.candidates.values()}
    own = [file for file in unread if file.path in focus or (file.is_in_conflict and file.path in shown)]
    # Most of a partly parsed file was read, and a C project has hundreds to search.
    families = families_of(focus)
    others = [file for file in unread if file.could_use(families) and not file.is_partly_parsed]
    draft.unread = list(dict.fromkeys(draft.unread + own + holding(graph, root, others, names_of(draft.focus))))


def holding(graph: Graph, root: Path, files: Sequence[Unread], names: Collection[str]) -> list[Unread]:
    """Keep the files in which one of the names stands, and the code and folders that cannot be searched."""
    words = {word for name in names for word in _WORD.findall(name.encode(errors="replace"))[-1:]}
    if not words:
        return []
    holds = {path: _holds(data, words) for path, data in _contents(graph, root, files)}
    return [file for file in files if holds.get(file.path, file.is_folder or file.family is not None)]


def _holds(data: bytes, words: set[bytes]) -> bool:
    data = data.replace(b"\0", b"") if b"\0" in data[:200] else data  # So that UTF-16 has its ASCII names.
    if len(words) > _FEW_NAMES:
        return not words.isdisjoint(_WORD.findall(data))
    # The name comes first, which lets the search skip ahead to it.
    return any(re.search(b"%b(?<!\\w%b)(?!\\w)" % (word, word), data) for word in words)


def _contents(graph: Graph, root: Path, files: Sequence[Unread]) -> Iterator[tuple[str, bytes]]:
    for file in files:
        if file.has_text and (symbol := graph.file(file.path)):
            yield file.path, graph.text(symbol.file_id).encode()
    on_disk = [file.path for file in files if not (file.has_text or file.is_folder or file.reason == SPARSE)]
    read = zip(on_disk, WorkingTree(root, bool, _SEARCHED).read(on_disk), strict=True)
    yield from ((path, data) for path, data in read if isinstance(data, bytes))
    sparse = {file.path for file in files if file.reason == SPARSE}
    if 0 < len(sparse) <= _MAX_SEARCHED_IN_GIT:
        with suppress(SynapsesError):  # A partial clone does not have them.
            tree = GitTree(root, None, sparse.__contains__, Limits())
            paths = list(tree.scan().files)
            read = zip(paths, tree.read(paths), strict=True)
            yield from ((path, data) for path, data in read if isinstance(data, bytes))


def unread_remarks(files: Sequence[Unread]) -> list[str]:
    """Return a sentence for the conflicts and one for the rest, where there are any."""
    conflicts = [file.path for file in files if file.is_in_conflict]
    others = [f"{file.path} ({one_line(file.reason, 70)})" for file in files if not file.is_in_conflict]
    remarks = [f"Merge conflict markers are in {_some(conflicts)}: both sides are read as code."] if conflicts else []
    return remarks + ([f"Not read, and could change this answer: {_some(others)}."] if others else [])


def unread_json(files: Sequence[Unread]) -> list[Json]:
    return [file.to_json() for file in files[:_LISTED_IN_JSON]]


def _some(items: list[str]) -> str:
    more = len(items) - _NAMED_IN_TEXT
    return ", ".join(items[:_NAMED_IN_TEXT]) + (f" and {more:,} more" if more > 0 else "")
