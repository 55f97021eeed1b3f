"""Choose the files that could change an answer and were not read, and say so."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from synapses_graph.context.draft import Draft
from synapses_graph.context.reply import first_few
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import SEARCH_LIMITS, Unread, family_of
from synapses_graph.languages import module_stem
from synapses_graph.model import Json, Kind, Symbol
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.snapshot import SPARSE, Limits
from synapses_graph.sources.working_tree import WorkingTree
from synapses_graph.text import one_line

_MAX_SEARCHED_IN_GIT = 2_000
_FEW_NAMES = 20  # With more, it is quicker to split the text into words.
_NAMED, _LISTED_IN_JSON = 3, 200
_WORD = re.compile(rb"[\w\x80-\xff]+")


def names_of(symbols: Iterable[Symbol]) -> set[str]:
    """Return the words by which other code would use these. A constructor goes by its class, a file by its module."""
    return {
        module_stem(each.path).rpartition("/")[2]
        if each.kind in (Kind.FILE, Kind.SECTION)
        else each.qualified_name.split(".")[-2 if each.is_constructor and "." in each.qualified_name else -1]
        for each in symbols
    } - {""}


def possible_users(unread: Sequence[Unread], paths: Iterable[str]) -> list[Unread]:
    """Keep those whose language could use these files.

    A partly parsed file is left out, as most of it was read, and a C project has hundreds to search.
    """
    families = set(filter(None, map(family_of, set(paths))))
    return [file for file in unread if file.could_use(families) and not file.is_partly_parsed]


def note_unread(draft: Draft, graph: Graph, root: Path, unread: list[Unread]) -> None:
    """Add the conflicts in a packet's files, its focus if that was not all parsed, and what could use the focus."""
    focus = {symbol.path for symbol in draft.focus}
    shown = {candidate.symbol.path for candidate in draft.candidates.values()}
    own = [file for file in unread if file.path in focus or (file.is_in_conflict and file.path in shown)]
    others = possible_users(unread, focus)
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
    read = zip(on_disk, WorkingTree(root, bool, SEARCH_LIMITS).read(on_disk), strict=True)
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
    remarks = []
    if conflicts:
        remarks.append(f"Merge conflict markers are in {first_few(conflicts, _NAMED)}: both sides are read as code.")
    if others:
        remarks.append(f"Not read, and could change this answer: {first_few(others, _NAMED)}.")
    return remarks


def unread_json(files: Sequence[Unread]) -> list[Json]:
    return [file.to_json() for file in files[:_LISTED_IN_JSON]]
