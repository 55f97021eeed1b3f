"""Export a project's state as one JSON object, to keep or to take to another clone, and import it."""

import json
from collections import Counter
from functools import cache, partial
from pathlib import Path

import msgspec

from synapses.state.records import EXPORTED_RECORD_TYPES, StateRecord
from synapses.state.rows import record_key
from synapses.state.store import StateStore
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json
from synapses_graph.sources.snapshot import FileLimits
from synapses_graph.sources.text import decode_unmasked
from synapses_graph.sources.working_tree import WorkingTree

_EXPORT_HEADER = {"format": "synapses-state", "version": 1}


def export_state(store: StateStore, root: Path) -> Reply:
    with store.reading() as state:
        tables = {kind.table: json.loads(msgspec.json.encode(state.all(kind))) for kind in EXPORTED_RECORD_TYPES}
    data: Json = _EXPORT_HEADER | tables
    secret_terms = cache(partial(_secret_terms, root))
    for anchor in (anchor for episode in data["episodes"] for anchor in episode["anchors"]):
        anchor["file_terms"] = [term for term in anchor["file_terms"] if term not in secret_terms(anchor["path"])]
    return Reply(json.dumps(data, indent=1) + "\n", data)


def _secret_terms(root: Path, path: str) -> set[str]:
    """Return the words of a file's secrets, which an anchor from the first release may have among its rare terms."""
    from synapses_graph.index.fulltext.words import count_terms
    from synapses_graph.sources.redaction import mask_secrets

    (data,) = [None] if ".." in path.split("/") else WorkingTree(root, bool, FileLimits()).read([path])
    text = decode_unmasked(data) if isinstance(data, bytes) else ""
    return count_terms(text).keys() - count_terms(mask_secrets(path, text)).keys()


def import_state(store: StateStore, exported: str, *, overwrite: bool) -> Reply:
    """Import all the records of an export, or none."""
    records, counts = _parse_state_export(exported), Counter(added=0, replaced=0, kept=0, unchanged=0)
    with store.writing() as state:
        for record in records:
            stored = state.get(type(record), record_key(record))
            on_conflict = "replaced" if overwrite else "kept"
            outcome = "added" if stored is None else "unchanged" if stored == record else on_conflict
            counts[outcome] += 1
            if outcome in ("added", "replaced"):
                state.put(record, is_imported=True)
    text = ", ".join(f"{outcome} {count:,}" for outcome, count in counts.items()).capitalize() + ".\n"
    hint = "Those kept differ from the file: --overwrite replaces them.\n" if counts["kept"] else ""
    return Reply(text + hint, dict(counts))


def _parse_state_export(exported: str) -> list[StateRecord]:
    try:
        data = msgspec.json.decode(exported)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise SynapsesError(f"the state to import is not valid JSON: {error}") from None
    if not isinstance(data, dict) or data.get("format") != _EXPORT_HEADER["format"] or "version" not in data:
        raise SynapsesError("this is not the output of `synapses state export`")
    unknown = sorted(data.keys() - _EXPORT_HEADER.keys() - {kind.table for kind in EXPORTED_RECORD_TYPES})
    if unknown or data.get("version") != _EXPORT_HEADER["version"]:
        evidence = quoted(unknown[0]) if unknown else f"version {quoted(str(data.get('version')))}"
        raise SynapsesError(f"this export has {evidence}, so it is from a newer version: upgrade Synapses")
    records: list[StateRecord] = []
    for kind in EXPORTED_RECORD_TYPES:
        try:
            records += [msgspec.convert(row, kind) for row in msgspec.convert(data.get(kind.table, []), list)]
        except msgspec.ValidationError as error:
            raise SynapsesError(f"the export's `{kind.table}` cannot be read: {error}") from None
    return records
