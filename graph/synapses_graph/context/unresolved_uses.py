"""Find the places that probably use a method or a property, although their receiver's type is unknown.

The name alone is never enough. The receiver has to be named after the class, as in `topic.delete()` for `Topic.delete`.
If the name has several words and no other definition, the class may be named anywhere in the same function.
"""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from synapses_graph.context.neighbours import SUBTYPE_KINDS, Neighbour, NeighbourFinder
from synapses_graph.index.fulltext.words import count_terms, split_identifier, stem
from synapses_graph.languages import language_of
from synapses_graph.model import ORDINAL_BITS, Confidence, EdgeKind, Symbol, SymbolKind
from synapses_graph.search.documents import DocumentTable, load_documents

_MAX_DOCUMENTS_READ = 400
_MAX_RELATED_CLASSES = 8
_MAX_RECEIVER_CHARS = 60
_COMMENT = re.compile(r"\s*(?:#|//|/?\* |<!--)")
_LAST_NAME = re.compile(r"(\w+)(?:\(\)|\[[^\]]*\])?[?!]?$")


class UnresolvedUseFinder:
    def __init__(self, neighbours: NeighbourFinder) -> None:
        self._neighbours = neighbours
        self._graph = neighbours.graph

    @cached_property
    def _documents(self) -> DocumentTable:
        return load_documents(self._graph)

    def users(self, member: Symbol) -> list[Neighbour]:
        owner = self._graph.owner(member)
        if member.kind is not SymbolKind.METHOD or member.is_constructor or owner is None:
            return []
        others = {(path, name) for _, path, name, is_test in self._graph.definitions_named(member.name) if not is_test}
        is_distinctive = len(others) == 1 and len(split_identifier(member.name)) > 1
        class_words = self._class_words(owner)
        files = self._files_with(member.name, sorted(class_words))
        explained = self._graph.count_uses_by_line(member.name) if files else {}
        access, language = re.compile(rf"(?:\.|->){re.escape(member.name)}\b"), language_of(member.path)
        lines_by_user: dict[Symbol, list[int]] = defaultdict(list)
        for file in self._graph.symbols(files):
            other = language_of(file.path)
            if not (language and other and (other.family == language.family or other.name == "text")):
                continue
            numbers = [
                number
                for number, line in enumerate(self._graph.lines(file.file_id), 1)
                if member.name in line and (file.file_id, number) not in explained and not _COMMENT.match(line)
                if any(is_distinctive or _receiver_word(line, f.start()) in class_words for f in access.finditer(line))
            ]
            for number, user in zip(
                numbers, self._graph.symbols_at(file.file_id, numbers) if numbers else (), strict=True
            ):
                lines_by_user[file if user.kind is SymbolKind.SECTION else user].append(number)
        users = sorted(lines_by_user.keys() - {member}, key=lambda user: user.id)
        return [
            Neighbour(u, member, EdgeKind.REFERENCES, True, Confidence.POSSIBLE, lines_by_user[u], 0.0) for u in users
        ]

    def _class_words(self, owner: Symbol) -> set[str]:
        """Return the last word of the class's name, and of those of the classes that inherit its members."""
        subclasses = self._neighbours.reachable(owner, SUBTYPE_KINDS, is_inward=True, limit=_MAX_RELATED_CLASSES)
        names = [owner.name, *(neighbour.symbol.name for neighbour in subclasses[:_MAX_RELATED_CLASSES])]
        return {stem(words[-1]) for name in names if (words := split_identifier(name))}

    def _files_with(self, name: str, any_of: list[str]) -> list[int]:
        """Return the keys of the files with a document that has all the name's terms, and one of the other terms."""
        documents, terms = self._documents, list(count_terms(name))

        def count_held(wanted: list[str]) -> NDArray[np.intp]:
            return np.bincount(documents.read_postings(self._graph, wanted).document_ids, minlength=documents.count)

        found = (count_held(terms) >= len(terms)) & (count_held(any_of) > 0)
        keys = documents.keys[found & documents.is_live]
        return np.unique(keys >> ORDINAL_BITS << ORDINAL_BITS).tolist() if len(keys) <= _MAX_DOCUMENTS_READ else []


def _receiver_word(line: str, end: int) -> str:
    name = _LAST_NAME.search(line, max(end - _MAX_RECEIVER_CHARS, 0), end)
    words = [word for word in split_identifier(name[1]) if word.isalpha()] if name else []
    return stem(words[-1]) if words else ""
