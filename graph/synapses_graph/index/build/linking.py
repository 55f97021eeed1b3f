"""Link a batch of files from their stored facts, in the writer's process or in a worker."""

import sqlite3
import zlib
from array import array
from collections.abc import Iterable

from msgspec import DecodeError, Struct, msgpack

from synapses_graph.languages.facts import FileBody, Outline
from synapses_graph.resolve.linker import Linker, LinkResult

decode_outline = msgpack.Decoder(Outline).decode


def decode_file_body(stored: bytes) -> FileBody:
    return msgpack.decode(zlib.decompress(stored), type=FileBody)


class LinkJob(Struct, array_like=True):
    file_id: int
    path: str
    body: bytes


class LinkedFile(Struct, array_like=True):
    file_id: int
    path: str
    edges: list[tuple[int, int, int, int, int]]
    unresolved_calls: list[tuple[int, str, int]]
    dependency_hashes: bytes
    problem: str | None


class InMemoryOutlines(Struct, tag=True):
    """A copy of all outlines for the workers, which cannot see the writer's open transaction."""

    root_folder_name: str
    outlines_by_path: dict[str, tuple[int, bytes]]
    values_by_key: dict[str, tuple[str, ...]]

    def outline(self, path: str) -> tuple[int, Outline] | None:
        entry = self.outlines_by_path.get(path)
        return (entry[0], decode_outline(entry[1])) if entry else None

    def lookup_values(self, key: str) -> tuple[str, ...]:
        return self.values_by_key.get(key, ())


def link_batch(linker: Linker, jobs: Iterable[LinkJob]) -> list[LinkedFile]:
    return [_link_file(linker, job) for job in jobs]


def _link_file(linker: Linker, job: LinkJob) -> LinkedFile:
    body, problem = decode_file_body(job.body), None
    try:
        links = linker.link(job.path, body)
    except (sqlite3.Error, DecodeError, MemoryError):
        raise
    except Exception as error:  # An error in one file must not cost the user the whole index.
        links, problem = LinkResult(), f"its uses could not be resolved ({type(error).__name__})"
    edges = sorted([(*edge, confidence) for edge, confidence in links.edges.items()])
    reads = array("I", linker.reads).tobytes()
    return LinkedFile(job.file_id, job.path, edges, sorted(links.unresolved), reads, problem)
