"""Find every line that has one of a task's rare words, as an agent would grep for it before an edit."""

import re
from typing import NamedTuple

import numpy as np

from synapses_graph.index.fulltext.words import WORD, split_identifier, terms_of_word
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol
from synapses_graph.search.documents import load_documents
from synapses_graph.search.file_roles import FileRole, role_of
from synapses_graph.search.task import TaskQuery
from synapses_graph.search.vocabulary.ordinary_words import is_ordinary
from synapses_graph.sources.selection import PathPredicate

_MAX_NAMES, _MAX_WORDS_TRIED = 3, 12
_MIN_WORD_CHARS = 5
_MAX_FILES_READ = 150
# A word on more lines than this is no lead. A name of several words was chosen with care, and may have more.
_MAX_LINES_OF_NAME, _MAX_LINES_OF_PLAIN_WORD = 30, 12
_IN_TEST_FOLDER = re.compile(r"(?i)(?:^|[/.])(?:tests?|specs?|fixtures|testdata)/")


class Occurrences(NamedTuple):
    word: str
    lines: list[tuple[Symbol, int]]  # Each is a file and a line of it.
    other_count: int  # So many more lines are in tests, documents and translations, or out of scope.


def find_occurrences(graph: Graph, task: TaskQuery, in_scope: PathPredicate | None) -> list[Occurrences]:
    """Take the first line's names of several words. If it has none, take its rarest plain word."""
    words = list({word.lower(): word for word in WORD.findall(task.title) if _may_be_rare(word)}.values())
    names = [word for word in words if len(split_identifier(word)) > 1]
    found = filter(None, (_find_word(graph, word, in_scope) for word in (names or words)[:_MAX_WORDS_TRIED]))
    return sorted(found, key=lambda each: len(each.lines))[: _MAX_NAMES if names else 1]


def _may_be_rare(word: str) -> bool:
    is_long = len(word) >= _MIN_WORD_CHARS and word.isascii() and not word[0].isdigit()
    return is_long and bool(terms_of_word(word)) and not is_ordinary(word)


def _find_word(graph: Graph, word: str, in_scope: PathPredicate | None) -> Occurrences | None:
    parts, terms = split_identifier(word), terms_of_word(word)
    limit = _MAX_LINES_OF_NAME if len(parts) > 1 else _MAX_LINES_OF_PLAIN_WORD
    as_written = _files_with_all(graph, terms[-1:])
    # A name is also spelled in other cases and with other separators, unless its parts are too common to look into.
    files, spelling = {*as_written, *_files_with_all(graph, terms[:-1] or terms)}, "[-_]?".join(map(re.escape, parts))
    if len(files) > _MAX_FILES_READ:
        files, spelling = set(as_written), rf"\b{re.escape(word)}\b"
    if len(as_written) > 2 * limit:
        return None
    pattern = re.compile(spelling, re.IGNORECASE)
    lines, other_count = [], 0
    for file in sorted(graph.symbols(files), key=lambda file: file.path):
        if pattern.search(graph.text(file.file_id)):
            numbers = [number for number, line in enumerate(graph.lines(file.file_id), 1) if pattern.search(line)]
            is_test = file.is_test or _IN_TEST_FOLDER.search(file.path)
            is_aside = is_test or role_of(file.path) in (FileRole.PROSE, FileRole.OTHER_CATALOGUE)
            if is_aside or (in_scope and not in_scope(file.path)):
                other_count += len(numbers)
            else:
                lines += [(file, number) for number in numbers]
    return Occurrences(word, lines, other_count) if 0 < len(lines) <= limit else None


def _files_with_all(graph: Graph, terms: tuple[str, ...]) -> list[int]:
    documents = load_documents(graph)
    postings = documents.read_postings(graph, set(terms)).merge_by_file(documents.file_document)
    files, counts = np.unique(postings.document_ids, return_counts=True)
    keys: list[int] = documents.keys[files[counts == len(set(terms))]].tolist()
    return keys
