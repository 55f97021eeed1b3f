"""Resolve the names of the project's symbols in files that are not code, such as an entry point or a mapper."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from synapses_graph.languages import language_named
from synapses_graph.languages.language import Module
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.memo import TooDeepError
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.resolve.values import Namespace, ValueSet, union
from synapses_graph.wiring.rows import EdgeRow, QualifiedNameRow, Row
from synapses_graph.wiring.written_names import edges_to


def resolve_qualified_names(resolver: Resolver, file: LoadedFile, rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if type(row) is QualifiedNameRow:
            with suppress(TooDeepError):
                edges = _edges(resolver, file, row)
                yield from (replace(edge, owner=row.owner, line=row.line, end_line=row.line) for edge in edges)
        else:
            yield row


def _edges(resolver: Resolver, file: LoadedFile, row: QualifiedNameRow) -> list[EdgeRow]:
    importer = LoadedFile(file.path, file.file_id, language_named(row.language), file.outline)
    root: ValueSet = (Namespace(Module((), package="")),)
    values = resolver.modules.resolve_import(importer, row.module) if row.module else root
    for name in row.names:
        receivers = resolver.members.variables_to_values(values)
        values = union([resolver.members.lookup(receiver, name, importer) for receiver in receivers])
    paths = [path for value in values if isinstance(value, Namespace) for path in value.module.paths]
    modules = [module.entity(0).symbol_key for path in paths if (module := resolver.loader.load_file(path))]
    to_modules = [EdgeRow(key, row.kind, row.confidence) for key in modules if key is not None]
    return [*edges_to(values, row.confidence, row.kind), *to_modules]
