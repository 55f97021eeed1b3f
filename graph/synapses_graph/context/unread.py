"""Choose the unread files that could change an answer, and word the remarks about them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from synapses_graph.context.draft import PacketDraft
from synapses_graph.context.reply import join_first_few
from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.index.unread import UNREAD_SCAN_LIMITS, UnreadFile, language_family
from synapses_graph.languages import module_stem
from synapses_graph.model import UNNAMED_KINDS, Json, Symbol, SymbolKind
from synapses_graph.sources.git_tree import GitTree
from synapses_graph.sources.snapshot import SPARSE_REASON, FileLimits
from synapses_graph.sources.working_tree import WorkingTree
from synapses_graph.text import one_line

_MAX_SPARSE_FILES_READ = 2_000
_MAX_NAMES_SEARCHED_SINGLY = 20  # With more names, it is quicker to split the text into words.
_MAX_NAMED_FILES, _MAX_FILES_IN_JSON = 3, 200
_WORD = re.compile(rb"[\w\x80-\xff]+")


def referring_names(symbols: Iterable[Symbol]) -> set[str]:
    """Return the names by which other code uses these symbols: a constructor's is its class, a file's its module."""
    return {
        module_stem(symbol.path).rpartition("/")[2]
        if symbol.kind in (SymbolKind.FILE, *UNNAMED_KINDS)
        else symbol.qualified_name.split(".")[-2 if symbol.is_constructor and "." in symbol.qualified_name else -1]
        for symbol in symbols
    } - {""}


def files_that_could_use(unread: Sequence[UnreadFile], paths: Iterable[str]) -> list[UnreadFile]:
    """Keep the unread files whose language could use these paths.

    A partly parsed file is left out, because most of it was read and a C project has hundreds of them.
    """
    families = set(filter(None, map(language_family, set(paths))))
    return [file for file in unread if file.could_use(families) and not file.is_partly_parsed]


def add_unread_files(draft: PacketDraft, graph: Graph, root: Path, unread: list[UnreadFile]) -> None:
    """Add a packet's files that have merge conflicts, its partly parsed focus, and files that may use the focus."""
    focus = {symbol.path for symbol in draft.focus}
    shown = {candidate.symbol.path for candidate in draft.candidates.values()}
    own = [file for file in unread if file.path in focus or (file.is_in_conflict and file.path in shown)]
    users = files_mentioning(graph, root, files_that_could_use(unread, focus), referring_names(draft.focus))
    draft.unread = list(dict.fromkeys(draft.unread + own + users))


def files_mentioning(graph: Graph, root: Path, files: Sequence[UnreadFile], names: Collection[str]) -> list[UnreadFile]:
    """Keep the files that contain one of the names, and the code and folders that cannot be searched."""
    words = {word for name in names for word in _WORD.findall(name.encode(errors="replace"))[-1:]}
    if not words:
        return []
    has_word = {path: _contains_any_word(data, words) for path, data in _read_contents(graph, root, files)}
    return [file for file in files if has_word.get(file.path, file.is_folder or file.family is not None)]


def files_matching(graph: Graph, root: Path, files: Sequence[UnreadFile], patterns: dict[str, str]) -> list[UnreadFile]:
    """Keep the files in which a pattern matches. `patterns` maps each one to a word that all its matches have."""
    matching = {
        path
        for path, data in (_read_contents(graph, root, files) if patterns else ())
        if any(word.encode() in data and re.search(pattern.encode(), data) for pattern, word in patterns.items())
    }
    return [file for file in files if file.path in matching]


def _contains_any_word(data: bytes, words: set[bytes]) -> bool:
    data = data.replace(b"\0", b"") if b"\0" in data[:200] else data  # This exposes the ASCII names in UTF-16.
    if len(words) > _MAX_NAMES_SEARCHED_SINGLY:
        return not words.isdisjoint(_WORD.findall(data))
    # The pattern starts with the name, which lets the regex engine skip ahead to it.
    return any(re.search(b"%b(?<!\\w%b)(?!\\w)" % (word, word), data) for word in words)


def _read_contents(graph: Graph, root: Path, files: Sequence[UnreadFile]) -> Iterator[tuple[str, bytes]]:
    for file in files:
        if file.has_text and (symbol := graph.file(file.path)):
            yield file.path, graph.text(symbol.file_id).encode()
    on_disk = [file.path for file in files if not (file.has_text or file.is_folder or file.reason == SPARSE_REASON)]
    read = zip(on_disk, WorkingTree(root, bool, UNREAD_SCAN_LIMITS).read(on_disk), strict=True)
    yield from ((path, data) for path, data in read if isinstance(data, bytes))
    sparse = {file.path for file in files if file.reason == SPARSE_REASON}
    if 0 < len(sparse) <= _MAX_SPARSE_FILES_READ:
        with suppress(SynapsesError):  # A partial clone does not have these files.
            tree = GitTree(root, None, sparse.__contains__, FileLimits())
            paths = list(tree.scan().files)
            read = zip(paths, tree.read(paths), strict=True)
            yield from ((path, data) for path, data in read if isinstance(data, bytes))


def unread_remarks(files: Sequence[UnreadFile]) -> list[str]:
    conflicts = join_first_few([file.path for file in files if file.is_in_conflict], _MAX_NAMED_FILES)
    others = [f"{file.path} ({one_line(file.reason, 70)})" for file in files if not file.is_in_conflict]
    remarks = []
    if conflicts:
        remarks.append(f"Merge conflict markers are in {conflicts}: both sides are read as code.")
    if others:
        remarks.append(f"Not read, and could change this answer: {join_first_few(others, _MAX_NAMED_FILES)}.")
    return remarks


def unread_json(files: Sequence[UnreadFile]) -> list[Json]:
    return [file.to_json() for file in files[:_MAX_FILES_IN_JSON]]
