"""Parse a batch of files. This needs no other file, so it can run in any process."""

import zlib
from collections.abc import Iterable

from msgspec import Struct, msgpack

from synapses_graph.index.build.extraction import extract_with_wiring
from synapses_graph.index.fulltext.segment import PostingsSegment, SegmentBuilder
from synapses_graph.languages import language_of, language_of_outline
from synapses_graph.languages.facts import Definition
from synapses_graph.model import Symbol, symbol_key
from synapses_graph.sources.text import decode_and_mask


class ParseJob(Struct, array_like=True):
    file_id: int
    path: str
    data: bytes
    wrappers: str = ""


class ParsedFile(Struct, array_like=True):
    file_id: int
    path: str
    language: str
    family: str
    symbols: list[Symbol]
    raises: list[tuple[int, int, str]]  # Each holds a symbol's key, a line and an exception's name.
    lookup_entries: list[tuple[str, str]]
    outline: bytes
    terms: bytes | None
    body: bytes
    text: bytes
    problem: str | None


class ParsedBatch(Struct, array_like=True):
    parsed_files: list[ParsedFile]
    skip_reasons: dict[str, str]
    segment: PostingsSegment


def compress(data: bytes) -> bytes:
    return zlib.compress(data, 1)  # Higher zlib levels save a fifth of the space at three times the cost.


def parse_batch(jobs: Iterable[ParseJob]) -> ParsedBatch:
    parsed, skipped, segment = [], {}, SegmentBuilder()
    for job in jobs:
        text = decode_and_mask(job.path, job.data)
        result = _parse_file(job, text)
        if isinstance(result, str):
            skipped[job.path] = result
        else:
            parsed.append(result)
            segment.add_file(result.symbols, text)
    return ParsedBatch(parsed, skipped, segment.finish())


def _parse_file(job: ParseJob, text: str) -> ParsedFile | str:
    language = language_of(job.path)
    assert language is not None
    if isinstance(facts := extract_with_wiring(language, job.path, text, job.wrappers), str):
        return facts
    first, language = symbol_key(job.file_id), language_of_outline(job.path, facts.outline) or language
    return ParsedFile(
        file_id=job.file_id,
        path=job.path,
        language=language.name,
        family=language.family,
        symbols=[_make_symbol(job.path, first, ordinal, d) for ordinal, d in enumerate(facts.definitions)],
        raises=[(first + ordinal, *raised) for ordinal, d in enumerate(facts.definitions) for raised in d.raises],
        lookup_entries=facts.lookup_entries,
        outline=msgpack.encode(facts.outline),
        terms=compress(msgpack.encode(facts.terms)) if facts.terms else None,
        body=compress(msgpack.encode(facts.body)),
        text=compress(text.encode()),
        problem=facts.problem,
    )


def _make_symbol(path: str, first_key: int, ordinal: int, definition: Definition) -> Symbol:
    return Symbol(
        key=first_key + ordinal,
        path=path,
        name=definition.name,
        qualified_name=definition.qualified_name,
        id_suffix=definition.id_suffix,
        kind=definition.kind,
        start_line=definition.start_line,
        end_line=definition.end_line,
        name_line=definition.name_line,
        header_end=definition.header_end,
        body_line=definition.body_line,
        parent_key=first_key + definition.parent if ordinal else None,
        outermost_key=first_key + definition.outer_ordinal,
        signature=definition.signature,
        doc=definition.doc,
        is_test=definition.is_test,
        is_constructor=definition.is_constructor,
        doc_start_line=definition.doc_start_line or definition.start_line,
    )
