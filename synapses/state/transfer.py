"""A project's state as one JSON object, to keep, or to take to another clone."""

import json
from collections import Counter

import msgspec

from synapses.state.records import EXPORTED, Record
from synapses.state.rows import key_of
from synapses.state.store import Store
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json

_HEADER = {"format": "synapses-state", "version": 1}


def export_state(store: Store) -> Reply:
    with store.reading() as state:
        data: Json = _HEADER | {kind.table: json.loads(msgspec.json.encode(state.all(kind))) for kind in EXPORTED}
    return Reply(json.dumps(data, indent=1) + "\n", data)


def import_state(store: Store, exported: str, *, overwrite: bool) -> Reply:
    """All of it goes in, or none."""
    records, counts = _records(exported), Counter(added=0, replaced=0, kept=0, unchanged=0)
    with store.writing() as state:
        for record in records:
            here = state.get(type(record), key_of(record))
            outcome = (
                "added" if here is None else "unchanged" if here == record else "replaced" if overwrite else "kept"
            )
            counts[outcome] += 1
            if outcome in ("added", "replaced"):
                state.put(record, is_imported=True)
    text = ", ".join(f"{outcome} {count:,}" for outcome, count in counts.items()).capitalize() + ".\n"
    return Reply(
        text + "Those kept differ from the file: --overwrite replaces them.\n" * bool(counts["kept"]), dict(counts)
    )


def _records(exported: str) -> list[Record]:
    try:
        data = msgspec.json.decode(exported)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise SynapsesError(f"the state to import is not valid JSON: {error}") from None
    if not isinstance(data, dict) or data.get("format") != _HEADER["format"] or "version" not in data:
        raise SynapsesError("this is not the output of `synapses state export`")
    unknown = sorted(data.keys() - _HEADER.keys() - {kind.table for kind in EXPORTED})
    if unknown or data.get("version") != _HEADER["version"]:
        sign = quoted(unknown[0]) if unknown else f"version {quoted(str(data.get('version')))}"
        raise SynapsesError(f"this export has {sign}, so it is from a newer version: upgrade Synapses")
    records: list[Record] = []
    for kind in EXPORTED:
        try:
            records += [msgspec.convert(row, kind) for row in msgspec.convert(data.get(kind.table, []), list)]
        except msgspec.ValidationError as error:
            raise SynapsesError(f"the export's `{kind.table}` cannot be read: {error}") from None
    return records
