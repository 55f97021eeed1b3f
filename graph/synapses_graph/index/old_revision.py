"""Link files against the old versions of changed files, to prove who used a definition that has been removed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from synapses_graph.index.build.joining import project_types
from synapses_graph.index.build.linking import decode_file_body, edges_of_rows, new_linker, wiring_rows
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages import language_of_outline, may_be_template
from synapses_graph.languages.facts import Definition, FileFacts, Outline
from synapses_graph.languages.terms import FileTerms
from synapses_graph.model import CLASS_KINDS, MAX_SYMBOLS_PER_FILE, ORDINAL_BITS, Confidence, EdgeKind, Symbol
from synapses_graph.resolve.outline_loader import terms_key
from synapses_graph.wiring.evaluator import TooComplexError
from synapses_graph.wiring.join.template_members import ProjectTypes
from synapses_graph.wiring.rows import EdgeRow, FileRows, Row
from synapses_graph.wiring.tables import is_migration

# This is far above any real file id, so that an old symbol's key is never mistaken for a current one.
_FIRST_OLD_FILE_ID = 1 << 40


class OldRevisionEdge(NamedTuple):
    source_ordinal: int
    line: int
    kind: EdgeKind
    confidence: Confidence
    target_path: str
    target_ordinal: int
    target: Definition | Symbol


class OldRevisionLinker:
    def __init__(
        self, graph: Graph, root_name: str, old_facts: Mapping[str, FileFacts | None], old_texts: Mapping[str, str]
    ) -> None:
        """`old_facts` maps each changed path to its old facts, or to None if the file did not exist."""
        self._graph = graph
        self._stored = StoredFacts(graph.connection)
        self._old_facts = old_facts
        self._old_paths = list(old_facts)
        self._old_file_ids = {path: _FIRST_OLD_FILE_ID + number for number, path in enumerate(old_facts)}
        self._old_values_by_key: dict[str, set[str]] = defaultdict(set)
        for key, value in (pair for facts in old_facts.values() if facts for pair in facts.lookup_entries):
            self._old_values_by_key[key].add(value)
        self._old_texts = old_texts
        self._linker = new_linker(self, root_name)
        self._link = cache(self._link_file)  # A diff asks for the edges and the rows of the same files.

    def outline(self, path: str) -> tuple[int, Outline] | None:
        if path not in self._old_facts:
            return self._stored.outline(path)
        facts = self._old_facts[path]
        return (self._old_file_ids[path], facts.outline) if facts else None

    def terms(self, path: str) -> FileTerms | None:
        if path not in self._old_facts:
            return self._stored.terms(path)
        return facts.terms if (facts := self._old_facts[path]) else None

    def lookup_values(self, key: str) -> tuple[str, ...]:
        unchanged = {value for value, path in self._stored.values_with_paths(key) if path not in self._old_facts}
        return tuple(sorted(unchanged | self._old_values_by_key.get(key, set())))

    def dependent_files(self, paths: Iterable[str]) -> set[int]:
        """Return the ids of the current files whose links could differ if these paths had their old contents."""
        old = {path: facts for path in paths if (facts := self._old_facts[path])}
        return self._stored.dependent_files([*old, *(key for facts in old.values() for key, _ in facts.lookup_entries)])

    def has_other_class_options(self, path: str) -> bool:
        """Return whether a file's classes gave a framework other options before, such as a component's selector."""
        old, new = (
            {d.name: d.literals for d in found[1].declarations if d.kind in CLASS_KINDS and d.literals} if found else {}
            for found in (self.outline(path), self._stored.outline(path))
        )
        return any(not options.items() <= new.get(name, {}).items() for name, options in old.items())

    def edges_of(self, file: Symbol | str) -> Iterator[OldRevisionEdge]:
        """Link a current file or a removed one. If the file has changed, the line numbers are those of its old text."""
        edges, _ = self._link(file if isinstance(file, str) else file.path)
        for (source, kind, target, line), confidence in edges.items():
            ordinal = source % MAX_SYMBOLS_PER_FILE
            yield OldRevisionEdge(ordinal, line, EdgeKind(kind), Confidence(confidence), *self.locate(target))

    def wiring_rows(self, current: list[FileRows]) -> list[FileRows]:
        """Return all files' rows as they were. A file that did not change may have read a constant that did."""
        changed = [terms_key(path) for path in self._old_paths if self.terms(path) != self._stored.terms(path)]
        outlines = {path: (self.outline(path), self._stored.outline(path)) for path in self._old_paths}
        changed += [path for path, (old, new) in outlines.items() if not (old and new and old[1] == new[1])]
        readers = self._stored.dependent_files(changed)
        files = []
        for file in current:
            if file.path not in self._old_facts:
                files.append(replace(file, rows=self._link(file.path)[1]) if file.file_id in readers else file)
        for path, facts in self._old_facts.items():
            language = language_of_outline(path, facts.outline) if facts else None
            if facts and language and (rows := self._link(path)[1]):
                is_test, count = facts.definitions[0].is_test, len(facts.definitions)
                files.append(FileRows(self._old_file_ids[path], path, language.family, is_test, count, rows))
        return files

    def _link_file(self, path: str) -> tuple[dict[tuple[int, int, int, int], int], list[Row]]:
        """Return a file's edges, and the rows that it gives the join."""
        if path in self._old_facts:
            if (facts := self._old_facts[path]) is None:
                return {}, []
            file_id, body, text = self._old_file_ids[path], facts.body, self._old_texts[path]
        else:
            file = self._graph.file(path)
            assert file is not None
            file_id = file.file_id
            body, text = decode_file_body(self._stored.link_job(file_id).body), self._graph.text(file_id)
        links, rows = self._linker.link(path, body), list[Row]()
        with suppress(TooComplexError):
            rows = wiring_rows(self._linker, links, path, body, lambda: text, self._graph.wrappers)
        # An old migration names the fields of its own time, so their removal does not break it.
        by_name = {} if is_migration(path) else edges_of_rows(file_id, rows)
        return by_name | links.edges, [row for row in rows if type(row) is not EdgeRow]

    def types(self) -> ProjectTypes:
        """Return the classes as they were, for the join to follow the templates' variables into."""
        current = project_types(self._graph.connection, self._linker.resolver)

        def list_classes() -> Iterator[tuple[str, str, int]]:
            yield from (place for place in current.list_classes() if place[1] not in self._old_facts)
            for path, facts in self._old_facts.items():
                definitions = enumerate(facts.definitions if facts else ())
                yield from ((d.name, path, n) for n, d in definitions if d.kind in CLASS_KINDS and not d.is_test)

        return replace(current, list_classes=list_classes)

    def possible_templates(self, current: dict[str, int]) -> dict[str, int]:
        old = {p: self._old_file_ids[p] for p, facts in self._old_facts.items() if facts and may_be_template(p)}
        return {path: file_id for path, file_id in current.items() if path not in self._old_facts} | old

    def locate(self, key: int) -> tuple[str, int, Definition | Symbol]:
        number, ordinal = (key >> ORDINAL_BITS) - _FIRST_OLD_FILE_ID, key % MAX_SYMBOLS_PER_FILE
        if number < 0 or (facts := self._old_facts[self._old_paths[number]]) is None:
            return self._graph.symbol(key).path, ordinal, self._graph.symbol(key)
        return self._old_paths[number], ordinal, facts.definitions[ordinal]
