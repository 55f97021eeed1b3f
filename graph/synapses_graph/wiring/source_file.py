"""A file, as a framework's model sees it when it looks for wiring that no call declares."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from synapses_graph.languages.facts import FileBody
from synapses_graph.languages.language import ProjectFiles
from synapses_graph.languages.scopes import END_OF_FILE
from synapses_graph.languages.terms import CallPlace, TermOp
from synapses_graph.model import SymbolKind
from synapses_graph.wiring.calls import Call
from synapses_graph.wiring.definitions import Definition
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.rows import Row
from synapses_graph.wiring.values import Lazy, Value


class SourceFile:
    def __init__(self, evaluator: TermEvaluator, body: FileBody, rows: list[Row]) -> None:
        self.evaluator = evaluator
        self.path = evaluator.file.path
        self.project: ProjectFiles = evaluator.resolver.loader
        self._body = body
        self._rows = rows

    @property
    def module(self) -> Definition:
        return self.evaluator.definition_of(self.evaluator.file.entity(0))

    def definitions(self, *kinds: SymbolKind) -> Iterator[Definition]:
        file = self.evaluator.file
        ordinals = (n for n, declaration in enumerate(file.outline.declarations) if declaration.kind in kinds)
        return (self.evaluator.definition_of(file.entity(ordinal)) for ordinal in ordinals)

    def assignments(self, name: str) -> Iterator[tuple[Definition, list[Value]]]:
        """Yield the file and each class that assigns a member of this name, with all the values that it may have."""
        frame = self.evaluator.frame_of(self.evaluator.file)
        for ordinal, members in frame.terms.members.items():
            if name in members:
                values = self.evaluator.choices.every(Lazy(frame, members[name]).value)
                yield self.evaluator.definition_of(frame.file.entity(ordinal)), values

    def project_calls(self, name: str) -> Iterator[Call]:
        """Yield the calls in all files of a method or class that is among a framework's `indexed_patterns`."""
        loader = self.evaluator.resolver.loader
        for file in filter(None, map(loader.load_file, self.evaluator.files_matching(name))):
            frame = self.evaluator.frame_of(file)
            for row, (op, _, _, operands) in enumerate(frame.terms.rows):
                if op == TermOp.CALL and frame.terms.rows[operands[0]][1] == name:
                    yield self.evaluator.call_at(Lazy(frame, row))

    def emit(self, at: Definition, *rows: Row) -> None:
        """Emit rows on the line of one of the file's own definitions. A row's word is sought from there to its end."""
        ordinal = max(at.entity.ordinal, 0) if at.entity.file is self.evaluator.file else 0
        line = self._body.definition_lines[ordinal] if ordinal else 1
        end = self._last_line(ordinal) if any(row.word for row in rows) else line
        self._rows += [replace(row, owner=ordinal, line=line, end_line=end if row.word else line) for row in rows]

    def emit_at_decorator(self, decorator: Call, *rows: Row) -> None:
        """Emit rows on the lines of a decorator or an annotation. One that is in another file gets none."""
        owner = decorator.decorated.entity if decorator.decorated else None
        if owner is not None and owner.file is self.evaluator.file:
            for place in self._body.calls:
                if place.row == decorator.lazy.row and place.owner == owner.ordinal:
                    self._rows += [
                        replace(r, owner=place.owner, line=place.line, end_line=place.end_line) for r in rows
                    ]

    def emit_at_call(self, call: Lazy, *rows: Row) -> None:
        """Emit rows on the lines of a call. One that is in another file gets none."""
        if call.frame.file is self.evaluator.file and (place := self._place_by_row.get(call.row)):
            self._rows += [replace(row, owner=place.owner, line=place.line, end_line=place.end_line) for row in rows]

    @cached_property
    def _place_by_row(self) -> dict[int, CallPlace]:
        return {place.row: place for place in self._body.calls}

    def _last_line(self, ordinal: int) -> int:
        """The body knows only where definitions begin, so one is taken to last until the next outside it."""
        declarations, lines = self.evaluator.file.outline.declarations, self._body.definition_lines
        later = (n for n in range(ordinal + 1, len(lines)) if ordinal and 0 <= declarations[n].parent < ordinal)
        return max(next((lines[n] - 1 for n in later), END_OF_FILE), lines[ordinal])
