"""Look for a text in the catalogues that are too long for the index or are gettext's, and return its keys.

Nothing of these files is printed. A key counts only where it leads to something in the index.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.index.graph import Graph
from synapses_graph.search.file_roles import FileRole, role_of
from synapses_graph.search.phrases.alignment import Alignment, alignments
from synapses_graph.search.phrases.catalogue_keys import CatalogueKey, key_at
from synapses_graph.search.phrases.passages import IS_UNSPACED, Passage
from synapses_graph.sources.selection import PathPredicate
from synapses_graph.sources.snapshot import FileLimits
from synapses_graph.sources.working_tree import WorkingTree

_MAX_BYTES_READ = 40_000_000
_MAX_CATALOGUES_SEARCHED = 3
_MAX_LINES_TRIED = 200
_MAX_LINE_CHARS = 2000
_WORDS_SOUGHT = 3
_CONTINUED_STRING = re.compile(r'"\r?\n"')
_MESSAGE_ID = re.compile(r'msgid "(.+)"')
_MAX_LINES_IN_ENTRY = 8


def keys_of_text(
    graph: Graph, root: Path, is_included: PathPredicate, passage: Passage
) -> Iterator[tuple[Alignment, CatalogueKey]]:
    words = sorted({word[0] for word in passage.written}, key=lambda word: (-len(word), word))
    sought = words if IS_UNSPACED(words[0]) else words[:_WORDS_SOUGHT]
    # One of the longest words may be the value in a hole.
    needed = max(len(sought) * 2 // 3, 1)
    catalogues = _catalogues(graph, root, is_included)
    counted = ((sum(w.encode() in data for w in sought), path, data) for path, data in catalogues)
    best = sorted((found for found in counted if found[0] >= needed), key=lambda found: (-found[0], found[1]))
    for _, path, data in best[:_MAX_CATALOGUES_SEARCHED]:
        text = data.decode(errors="replace")
        lines = (_CONTINUED_STRING.sub("", text) if path.endswith(".po") else text).split("\n")
        numbers = [n for n, line in enumerate(lines) if sum(word in line for word in sought) >= needed]
        for number in numbers[:_MAX_LINES_TRIED]:
            for found in alignments(passage, lines[number][:_MAX_LINE_CHARS].lower()):
                if key := _key(graph, path, lines[: number + 1], found.start):
                    yield found, key


def _key(graph: Graph, path: str, lines: list[str], column: int) -> CatalogueKey | None:
    if not path.endswith(".po"):
        return key_at(graph, path, lines, column)
    entry = reversed(lines[-_MAX_LINES_IN_ENTRY:]) if lines[-1].startswith("msgstr") else ()
    found = next(filter(None, map(_MESSAGE_ID.match, entry)), None)
    return CatalogueKey(found[1], None) if found else None


def _catalogues(graph: Graph, root: Path, is_included: PathPredicate) -> Iterator[tuple[str, bytes]]:
    # The index lists a file that is too long, and so has applied the user's exclusions to it.
    skipped = {f.path for f in graph.files_not_fully_parsed() if not f.is_indexed}
    skipped = {path for path in skipped if role_of(path) is FileRole.OTHER_CATALOGUE}
    tree = WorkingTree(root, lambda path: path in skipped or (path.endswith(".po") and is_included(path)), FileLimits())
    try:
        paths = sorted(tree.scan().files)
    except (SynapsesError, OSError):
        return
    room = _MAX_BYTES_READ
    for path, data in zip(paths, tree.read(paths), strict=True):
        if isinstance(data, bytes):
            yield path, data
            if (room := room - len(data)) < 0:
                return
