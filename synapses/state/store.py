"""Read and write one project's state, wherever the settings put it. Reading stores no record."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from synapses.config.roots import SETTINGS_FILE
from synapses.config.settings import StateSettings, load_settings, users_state_url
from synapses.state.backend import Backend, Rows
from synapses.state.checkout import Checkout
from synapses.state.location import locate
from synapses.state.overlapping import OverlappingProjects
from synapses.state.paths import with_parents
from synapses.state.project_keys import ProjectKeys
from synapses.state.rows import R
from synapses.state.sqlite_file import SqliteFile
from synapses.state.transaction import Transaction
from synapses.state.view import View
from synapses_graph.errors import SynapsesError
from synapses_graph.private import restrict_to_owner


class Store:
    def __init__(self, root: Path, settings: StateSettings) -> None:
        self._own_settings = settings
        self._location = locate(root)
        restrict_to_owner(self._location.folder)

    @cached_property
    def checkout(self) -> Checkout:
        return Checkout(self._location, is_on_server=bool(self._settings[0].url))

    @cached_property
    def _settings(self) -> tuple[StateSettings, str]:
        """Return them with the folder that they come from. A project with none of its own shares those around it."""
        location, own = self._location, self._own_settings
        for folder in [*with_parents(location.project)[1:], ""] if location.project and not own.project else ():
            root = location.on_disk(folder)
            if (root / SETTINGS_FILE).exists() or any(each.prefix == folder for each in location.repositories[1:]):
                outer = load_settings(root).state
                if outer.url and (outer.project if own.url == outer.url else not own.url and not self._has_rows()):
                    return outer, folder
        return own, location.project

    def _has_rows(self) -> bool:
        """Whether this project has records in the file, which a change to a server would hide."""
        file = SqliteFile(self._location)
        with _readable(file) as rows:
            projects = ProjectKeys(rows, self._location, file.namespaces).projects.values()
            return any(project.folder == self._location.project for project in projects)

    @cached_property
    def _backend(self) -> Backend:
        settings, folder = self._settings
        if not settings.url:
            return SqliteFile(self._location)
        try:
            from synapses.state.postgres import Postgres
            from synapses.state.postgres_address import address_of
            from synapses.state.postgres_keys import namespaces_of
        except ImportError:
            raise SynapsesError("state.url needs psycopg: install Synapses with its extra `postgres`") from None
        address = address_of(settings.url, is_users_own=settings.url == users_state_url(self._location.on_disk(folder)))
        return Postgres(address, namespaces_of(self._location, settings.project, folder))

    def protect_file(self) -> None:
        """Move a database from the project's folder to git's, or copy it if there is no git. Opening it does that."""
        with suppress(SynapsesError), _readable(SqliteFile(self._location)):
            pass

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
        with _readable(self._backend) as rows:
            yield (view := View(rows, self._location, self._backend.namespaces, self.checkout))
        if view.moved_without_git:
            with suppress(SynapsesError), self.writing():
                pass

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._backend.writing() as rows:
            yield Transaction(rows, self._location, self._backend.namespaces, self.checkout)

    @contextmanager
    def claiming(self) -> Iterator[tuple[Transaction, OverlappingProjects]]:
        with ExitStack() as locks, self.writing() as state:
            yield state, OverlappingProjects(self._location, locks)

    def editing_files(self) -> AbstractContextManager[None]:
        """Be the one process that edits the repository's ADRs or rules."""
        return self._location.locked("files", "another process is editing the ADRs or rules")


@contextmanager
def _readable(backend: Backend) -> Iterator[Rows]:
    """An older schema is upgraded first."""
    with backend.reading() as current:
        if current is not None:
            yield current
            return
    with backend.writing() as upgraded:
        yield upgraded
