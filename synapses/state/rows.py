"""Records to rows and back. A list is stored as JSON text, which every database and driver treats alike."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeVar, get_origin

import msgspec
from msgspec.structs import asdict, fields

from synapses.state.records import Record
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json

R = TypeVar("R", bound=Record)


def key_column(kind: type[Record]) -> str:
    return kind.__struct_fields__[0]


def key_of(record: Record) -> str:
    return str(getattr(record, key_column(type(record))))


@cache
def _list_columns(kind: type[Record]) -> frozenset[str]:
    return frozenset(field.name for field in fields(kind) if get_origin(field.type) is tuple)


def to_row(record: Record) -> Json:
    row = asdict(record)
    return row | {name: msgspec.json.encode(row[name]).decode() for name in _list_columns(type(record))}


def from_rows(kind: type[R], rows: Iterable[Mapping[Any, Any]]) -> list[R]:
    lists = _list_columns(kind)
    try:
        values = [
            {name: msgspec.json.decode(row[name]) if name in lists else row[name] for name in kind.__struct_fields__}
            for row in rows
        ]
        return sorted((msgspec.convert(value, kind) for value in values), key=key_of)
    except (msgspec.MsgspecError, LookupError, TypeError) as error:
        raise SynapsesError(f"the state database has a damaged row in {kind.table}: {error}") from None
