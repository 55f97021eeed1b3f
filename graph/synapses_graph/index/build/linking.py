"""Link a batch of files from stored facts, in whichever process has those."""

import sqlite3
import zlib
from array import array
from collections.abc import Iterable

from msgspec import DecodeError, Struct, msgpack

from synapses_graph.languages.facts import Body, Outline
from synapses_graph.resolve.linker import Linker, Links

decode_outline = msgpack.Decoder(Outline).decode
_decode_body = msgpack.Decoder(Body).decode


def decode_body(stored: bytes) -> Body:
    return _decode_body(zlib.decompress(stored))


class LinkJob(Struct, array_like=True):
    file_id: int
    path: str
    body: bytes


class Linked(Struct, array_like=True):
    """One file's rows."""

    file_id: int
    path: str
    edges: list[tuple[int, int, int, int, int]]
    unresolved: list[tuple[int, str, int]]
    reads: bytes
    problem: str | None


class Outlines(Struct, tag=True):
    """A copy for workers, which cannot see the writer's open transaction."""

    root_name: str
    by_path: dict[str, tuple[int, bytes]]
    by_key: dict[str, tuple[str, ...]]

    def outline(self, path: str) -> tuple[int, Outline] | None:
        found = self.by_path.get(path)
        return (found[0], decode_outline(found[1])) if found else None

    def provided(self, key: str) -> tuple[str, ...]:
        return self.by_key.get(key, ())


def link_batch(linker: Linker, jobs: Iterable[LinkJob]) -> list[Linked]:
    return [_link(linker, job) for job in jobs]


def _link(linker: Linker, job: LinkJob) -> Linked:
    body, problem = decode_body(job.body), None
    try:
        links = linker.link(job.path, body)
    except (sqlite3.Error, DecodeError, MemoryError):
        raise
    except Exception as error:  # One odd file must not cost the user the whole index.
        links, problem = Links(reads=linker.reads), f"its uses could not be resolved ({type(error).__name__})"
    edges = sorted([(*edge, confidence) for edge, confidence in links.edges.items()])
    return Linked(job.file_id, job.path, edges, sorted(links.unresolved), array("I", links.reads).tobytes(), problem)
