"""Turn one file's calls and conventions into the rows in which it states its part of the wiring."""

from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial

from msgspec.structs import replace

from synapses_graph.languages.facts import FileBody
from synapses_graph.model import EdgeKind
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.hierarchy import HierarchyEdges
from synapses_graph.resolve.memo import TooDeepError
from synapses_graph.resolve.outline_loader import LoadedFile
from synapses_graph.wiring.call_reader import MAX_RUNS_PER_CALL, CallReader
from synapses_graph.wiring.definitions import interface_parameter_identity, parameter_identity
from synapses_graph.wiring.evaluator import TermEvaluator
from synapses_graph.wiring.models import ModelSet
from synapses_graph.wiring.row_differences import origin_of, routers_added_to
from synapses_graph.wiring.rows import MiddlewareRow, MountRow, RouterRow, Row, SupersedesRow
from synapses_graph.wiring.source_file import SourceFile
from synapses_graph.wiring.values import Lazy


def link_wiring(resolver: Resolver, file: LoadedFile, body: FileBody, models: ModelSet) -> list[Row]:
    with closing(TermEvaluator(resolver, file, models)) as evaluator:
        rows = list(_rows_of_calls(evaluator, body))
        source_file = SourceFile(evaluator, body, rows)
        for read_file in models.file_readers:
            with suppress(TooDeepError):
                evaluator.choices.every(partial(read_file, source_file), MAX_RUNS_PER_CALL)
        with suppress(TooDeepError):
            rows += _mounts_under_interfaces(evaluator, {router for row in rows for router in routers_added_to(row)})
    return _without_repeats(rows)


def _rows_of_calls(evaluator: TermEvaluator, body: FileBody) -> Iterator[Row]:
    if not body.calls:
        return
    frame, reader = evaluator.frame_of(evaluator.file), CallReader(evaluator)
    in_wrappers = {row for function in frame.terms.functions for row in function.dependent_calls}
    for place in body.calls:
        lazy, evaluator.owner = Lazy(frame, place.row), place.owner
        decorated = evaluator.definition_of(frame.file.entity(place.owner)) if place.is_decorator else None
        rows = []
        with evaluator.looking_for_framework(), suppress(TooDeepError):
            rows = reader.rows_of(lazy, decorated)
        for row in rows:
            origin = origin_of(lazy, row) if place.row in in_wrappers else ""
            placed = replace(row, owner=place.owner, line=place.line, end_line=place.end_line)
            yield replace(placed, origin=origin, is_in_test=place.is_in_test)


def _mounts_under_interfaces(evaluator: TermEvaluator, used_routers: set[str]) -> Iterator[MountRow]:
    """A method that adds routes to its parameter may be called only through an interface that it implements."""
    if not used_routers:
        return
    frame = evaluator.frame_of(evaluator.file)
    for number, function in enumerate(frame.terms.functions):
        for position in range(0 if function.is_anonymous else len(function.parameters)):
            if (identity := parameter_identity(frame, number, position)) in used_routers:
                edges = HierarchyEdges(evaluator.resolver).edges_from(frame.file.entity(function.ordinal))
                for base in (base for kind, base, _ in edges if kind is EdgeKind.OVERRIDES):
                    parent = interface_parameter_identity(evaluator.definition_of(base), position)
                    yield MountRow(parent, identity, is_dispatched=True)


def _without_repeats(rows: list[Row]) -> list[Row]:
    """Keep the first of the rows that describe one router, which every route on it emits again."""
    first: dict[Row, Row] = {}
    for row in rows:
        is_about_router = isinstance(row, RouterRow | MountRow | MiddlewareRow | SupersedesRow)
        first.setdefault(replace(row, owner=0, line=0, end_line=0) if is_about_router else row, row)
    return list(first.values())
