"""Read and write one project's state, wherever the settings put it. Reading creates nothing."""

import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from synapses.settings import StateSettings, users_state_url
from synapses.state.backend import BUSY_SECONDS, Backend, View
from synapses.state.location import DATABASE, locate, project_key
from synapses.state.rows import R
from synapses.state.sqlite_file import SqliteFile
from synapses_graph.errors import SynapsesError

if TYPE_CHECKING:
    from synapses.state.database import Transaction


class Store:
    def __init__(self, root: Path, settings: StateSettings) -> None:
        self._root = root
        self._settings = settings
        self._location = locate(root)
        self.checkout = _as_text(socket.gethostname()), _as_text(str(root))

    @property
    def worktree(self) -> str:
        """A key for this checkout. On a server, many machines have a main worktree."""
        return ":".join(self.checkout) if self._settings.url else self._location.worktree

    @cached_property
    def _backend(self) -> Backend:
        if not self._settings.url:
            return SqliteFile(self._root, self._location)
        try:
            from synapses.state.postgres import Postgres
            from synapses.state.postgres_address import address_of
        except ImportError:
            raise SynapsesError("state.url needs psycopg: install Synapses with its extra `postgres`") from None
        address = address_of(self._settings.url, is_users_own=self._settings.url == users_state_url(self._root))
        return Postgres(address, self._settings.project or project_key(self._root, self._location))

    def whereabouts(self) -> str:
        """Say where the state is, or why it cannot be had."""
        try:
            with self._backend.reading():
                return self._backend.name
        except SynapsesError as error:
            return str(error)

    def all(self, kind: type[R], **equal: str) -> list[R]:
        with self.reading() as state:
            return state.all(kind, **equal)

    @contextmanager
    def reading(self) -> Iterator[View]:
        with self._backend.reading() as view:
            if view is not None:
                yield view
                return
        with self.writing() as state:
            yield state

    def writing(self) -> AbstractContextManager["Transaction"]:
        return self._backend.writing()

    @contextmanager
    def editing_files(self) -> Iterator[None]:
        """Be the one process that edits the repository's ADRs or rules. The system frees a dead one's lock."""
        from filelock import FileLock, Timeout

        with self._location.explained():
            self._location.prepare()
            try:
                held = FileLock(self._location.folder / f"{DATABASE}.files.lock").acquire(BUSY_SECONDS, 0.02)
            except Timeout:
                raise SynapsesError("another process is editing the ADRs or rules: try again") from None
        with held:
            yield


def _as_text(name: str) -> str:
    return name.encode(errors="replace").decode()
