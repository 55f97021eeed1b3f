"""Convert records to rows and back. A field that is not text is stored as JSON text, which all drivers treat alike."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Literal, TypeVar, get_origin, get_type_hints

import msgspec
from msgspec.structs import asdict

from synapses.state.records import StateRecord
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json

R = TypeVar("R", bound=StateRecord)


def key_column(kind: type[StateRecord]) -> str:
    return kind.__struct_fields__[0]


def record_key(record: StateRecord) -> str:
    return str(getattr(record, key_column(type(record))))


@cache
def _json_columns(kind: type[StateRecord]) -> frozenset[str]:
    types = get_type_hints(kind)
    return frozenset(n for n in kind.__struct_fields__ if types[n] is not str and get_origin(types[n]) is not Literal)


def to_row(record: StateRecord) -> Json:
    row = asdict(record)
    return row | {name: msgspec.json.encode(row[name]).decode() for name in _json_columns(type(record))}


def from_rows(kind: type[R], rows: Iterable[Mapping[Any, Any]]) -> list[R]:
    encoded = _json_columns(kind)
    try:
        values = [
            {name: msgspec.json.decode(row[name]) if name in encoded else row[name] for name in kind.__struct_fields__}
            for row in rows
        ]
        return [msgspec.convert(value, kind) for value in values]
    except (msgspec.MsgspecError, LookupError, TypeError) as error:
        raise SynapsesError(f"the state database has a damaged row in {kind.table}: {error}") from None
