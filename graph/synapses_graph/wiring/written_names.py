"""Ask the frameworks what the names that a file writes as data mean: its keywords, keys and strings."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses_graph.languages import language_named
from synapses_graph.languages.facts import FileBody, WrittenName
from synapses_graph.model import Confidence, EdgeKind
from synapses_graph.resolve.evaluator import Evaluator, Resolver
from synapses_graph.resolve.memo import TooDeepError
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.values import Member, TypeOrInstance, ValueSet, function_values
from synapses_graph.wiring.rows import EdgeRow, Row, WrittenNameRow

if TYPE_CHECKING:
    from synapses_graph.wiring.models import ModelSet


class NameUse:
    """A written name, as a framework's model sees it."""

    __slots__ = ("_evaluator", "_in_file", "_subjects", "file", "place", "resolver", "rows", "text")

    def __init__(
        self,
        resolver: Resolver,
        file: LoadedFile,
        evaluator: Evaluator,
        written: WrittenName,
        in_file: Sequence[WrittenName] = (),
    ) -> None:
        self.resolver = resolver
        self.file = file
        self.text = written.text
        self.place = written.place
        self.rows: list[Row] = []
        self._evaluator = evaluator
        self._subjects = written.subjects
        self._in_file = in_file

    def others_at(self, place: str) -> Iterator["NameUse"]:
        """Yield the file's names at a place, such as the table's name that a column's name depends on."""
        return (NameUse(self.resolver, self.file, self._evaluator, n) for n in self._in_file if n.place == place)

    @property
    def subject_count(self) -> int:
        return len(self._subjects)

    def subject(self, position: int = 0) -> ValueSet:
        """Return the values of one of the expressions around the name, such as the callee that it is passed to."""
        return self._evaluator.evaluate(self._subjects[position]) if position < len(self._subjects) else ()

    def referents(self, position: int = 0) -> ValueSet:
        """Unlike `subject`, return a variable itself and not its value."""
        return self._evaluator.referents(self._subjects[position]) if position < len(self._subjects) else ()

    def use(
        self, entity: DeclarationRef, confidence: Confidence = Confidence.EXACT, kind: EdgeKind = EdgeKind.REFERENCES
    ) -> None:
        if entity.symbol_key is not None:
            self.rows.append(EdgeRow(entity.symbol_key, kind, confidence))

    def use_all(self, values: ValueSet, confidence: Confidence = Confidence.EXACT, line: int = 0) -> None:
        """In a text of several lines, `line` counts from the first, which is 0."""
        self.rows += [replace(edge, line=line) for edge in edges_to(values, confidence)]

    def emit(self, *rows: Row) -> None:
        self.rows += rows


def edges_to(values: ValueSet, confidence: Confidence, kind: EdgeKind = EdgeKind.REFERENCES) -> Iterator[EdgeRow]:
    """Yield an edge to each class, variable and function among the results of a lookup."""
    for value in dict.fromkeys((*values, *function_values(values))):
        is_symbol = isinstance(value, Member) or (isinstance(value, TypeOrInstance) and value.type_level)
        if is_symbol and isinstance(value, Member | TypeOrInstance) and value.entity.symbol_key is not None:
            own = Confidence.POSSIBLE if value.ambiguous else Confidence.LIKELY if value.inferred else Confidence.EXACT
            yield EdgeRow(value.entity.symbol_key, kind, max(own, confidence))


def link_written_names(
    resolver: Resolver, file: LoadedFile, body: FileBody, evaluator: Evaluator, models: "ModelSet"
) -> Iterator[Row]:
    rows_by_meaning: dict[tuple[str, str, tuple[int, ...]], list[Row]] = {}
    for written in body.written_names:
        rows = rows_by_meaning.get(meaning := (written.text, written.place, written.subjects))
        if rows is None:
            use = NameUse(resolver, file, evaluator, written, body.written_names)
            with suppress(TooDeepError):
                for read in models.name_readers.get(written.place, ()):
                    read(use)
            rows = rows_by_meaning[meaning] = use.rows
        for row in rows:
            yield replace(row, owner=written.owner, line=written.line + row.line, end_line=written.end_line)


def link_names_in_text(
    resolver: Resolver,
    file: LoadedFile,
    rows: list[Row],
    models_of: Callable[[str], "ModelSet"],
    read_text: Callable[[], str],
) -> Iterator[Row]:
    """Replace each `WrittenNameRow` by the rows that its language's frameworks make of it."""
    names: dict[str, list[WrittenName]] = {}
    for row in rows:
        if type(row) is not WrittenNameRow:
            yield row
        elif not row.key or resolver.loader.lookup(row.key):
            text = read_text() if row.key else row.text
            name = WrittenName(text, row.place, (), row.owner, row.line, max(row.line, row.end_line))
            names.setdefault(row.language, []).append(name)
    for language, written in names.items():
        reader = LoadedFile(file.path, file.file_id, language_named(language), file.outline)
        body, models = FileBody([], [], [], written_names=written), models_of(reader.language.family)
        yield from link_written_names(resolver, reader, body, Evaluator(resolver, reader, []), models)
