"""Link a batch of files from their stored facts, in the writer's process or in a worker."""

import sqlite3
import zlib
from array import array
from collections.abc import Callable, Iterable
from functools import cache

from msgspec import DecodeError, Struct, msgpack

from synapses_graph.frameworks import dependency_types, models_for
from synapses_graph.languages.facts import FileBody, Outline
from synapses_graph.languages.terms import FileTerms
from synapses_graph.model import EdgeOrigin, symbol_key
from synapses_graph.resolve.linker import Linker, LinkResult
from synapses_graph.resolve.outline_loader import FactStore
from synapses_graph.wiring.evaluator import TooComplexError
from synapses_graph.wiring.linker import link_wiring
from synapses_graph.wiring.placement import on_lines_of_words
from synapses_graph.wiring.qualified_names import resolve_qualified_names
from synapses_graph.wiring.rows import EdgeRow, Row, decode_rows
from synapses_graph.wiring.written_names import link_names_in_text, link_written_names

decode_outline = msgpack.Decoder(Outline).decode


def decode_file_body(stored: bytes) -> FileBody:
    return msgpack.decode(zlib.decompress(stored), type=FileBody)


def decode_terms(stored: bytes) -> FileTerms:
    return msgpack.decode(zlib.decompress(stored), type=FileTerms)


class LinkJob(Struct, array_like=True):
    file_id: int
    path: str
    body: bytes
    text: bytes
    wrappers: str = ""


class LinkedFile(Struct, array_like=True):
    file_id: int
    path: str
    edges: list[tuple[int, int, int, int, int, int]]
    unresolved_calls: list[tuple[int, str, int]]
    wiring_rows: bytes | None
    dependency_hashes: bytes
    problem: str | None


class InMemoryOutlines(Struct, tag=True):
    """A copy of all outlines for the workers, which cannot see the writer's open transaction."""

    root_folder_name: str
    outlines_by_path: dict[str, tuple[int, bytes]]
    terms_by_path: dict[str, bytes]
    values_by_key: dict[str, tuple[str, ...]]

    def outline(self, path: str) -> tuple[int, Outline] | None:
        entry = self.outlines_by_path.get(path)
        return (entry[0], decode_outline(entry[1])) if entry else None

    def terms(self, path: str) -> FileTerms | None:
        return decode_terms(self.terms_by_path[path]) if path in self.terms_by_path else None

    def lookup_values(self, key: str) -> tuple[str, ...]:
        return self.values_by_key.get(key, ())


def link_batch(linker: Linker, jobs: Iterable[LinkJob]) -> list[LinkedFile]:
    return [_link_file(linker, job) for job in jobs]


def new_linker(store: FactStore, root_name: str) -> Linker:
    return Linker(store, root_name, dependency_types)


def wiring_rows(
    linker: Linker, links: LinkResult, path: str, body: FileBody, read_text: Callable[[], str], wrappers: str
) -> list[Row]:
    """Return the wiring of the file that was linked last. What this reads is added to the linker's `reads`."""
    resolver = linker.resolver
    if (file := resolver.loader.load_file(path)) is None:
        return []
    rows = list(resolve_qualified_names(resolver, file, decode_rows(body.scanned_rows))) if body.scanned_rows else []
    rows = list(link_names_in_text(resolver, file, rows, lambda family: models_for(family, wrappers), read_text))
    if body.written_names and links.evaluator is not None:
        rows += link_written_names(resolver, file, body, links.evaluator, models_for(file.language.family, wrappers))
    if file.language.term_reader:
        rows += link_wiring(resolver, file, body, models_for(file.language.family, wrappers))
    return list(on_lines_of_words(rows, cache(lambda: read_text().split("\n"))))


def edges_of_rows(file_id: int, rows: list[Row]) -> dict[tuple[int, int, int, int], int]:
    """Return the edges that need no join, in the form of `LinkResult.edges`."""
    edges: dict[tuple[int, int, int, int], int] = {}
    for row in rows:
        if type(row) is EdgeRow and (source := symbol_key(file_id, row.owner)) != row.target:
            edge = (source, row.kind, row.target, row.line)
            edges[edge] = min(row.confidence, edges.get(edge, row.confidence))
    return edges


def _link_file(linker: Linker, job: LinkJob) -> LinkedFile:
    body, links, rows, problem = decode_file_body(job.body), LinkResult(), list[Row](), None
    try:
        links = linker.link(job.path, body)
        rows = wiring_rows(linker, links, job.path, body, lambda: zlib.decompress(job.text).decode(), job.wrappers)
    except TooComplexError:
        problem = "its routes and requests take too many steps to work out"
    except (sqlite3.Error, DecodeError, MemoryError):
        raise
    except Exception as error:  # An error in one file must not cost the user the whole index.
        problem = f"its uses could not be resolved ({type(error).__name__})"
    edges = [(*edge, confidence, EdgeOrigin.CODE) for edge, confidence in links.edges.items()]
    of_rows = edges_of_rows(job.file_id, rows).items()
    edges += [(*edge, confidence, EdgeOrigin.FRAMEWORK) for edge, confidence in of_rows if edge not in links.edges]
    to_join = [row for row in rows if type(row) is not EdgeRow]
    encoded, reads = msgpack.encode(to_join) if to_join else None, array("I", linker.reads).tobytes()
    return LinkedFile(job.file_id, job.path, sorted(edges), sorted(links.unresolved), encoded, reads, problem)
