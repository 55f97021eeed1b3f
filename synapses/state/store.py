"""Read and write one project's state, in the database that the settings choose. Reading stores no record."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from synapses.config.roots import SETTINGS_FILE
from synapses.config.settings import StateSettings, load_settings, users_state_url
from synapses.state.backend import RowReader, StateBackend
from synapses.state.checkout import Checkout
from synapses.state.location import locate_state
from synapses.state.overlapping_projects import OverlappingProjects
from synapses.state.paths import path_and_parents
from synapses.state.project_keys import StoredProjects
from synapses.state.rows import R
from synapses.state.sqlite import SqliteBackend
from synapses.state.transaction import StateTransaction
from synapses.state.view import StateView
from synapses_graph.errors import SynapsesError
from synapses_graph.private import restrict_to_owner


class StateStore:
    def __init__(self, root: Path, settings: StateSettings) -> None:
        self._project_settings = settings
        self._location = locate_state(root)
        restrict_to_owner(self._location.folder)

    @cached_property
    def checkout(self) -> Checkout:
        return Checkout(self._location, uses_server=bool(self._effective_settings[0].url))

    @cached_property
    def _effective_settings(self) -> tuple[StateSettings, str]:
        """The state settings and the folder that they come from. A project with none inherits those around it."""
        location, own = self._location, self._project_settings
        can_inherit = location.project_path and not own.project
        for folder in [*path_and_parents(location.project_path)[1:], ""] if can_inherit else ():
            root = location.disk_path(folder)
            if (root / SETTINGS_FILE).exists() or any(repo.subpath == folder for repo in location.repositories[1:]):
                outer = load_settings(root).state
                if outer.url and (outer.project if own.url == outer.url else not (own.url or self._has_sqlite_rows())):
                    return outer, folder
        return own, location.project_path

    def _has_sqlite_rows(self) -> bool:
        """Return whether this project has records in the SQLite file, which a change to a server would hide."""
        file = SqliteBackend(self._location)
        with _read_after_upgrade(file) as rows:
            projects = StoredProjects(rows, self._location, file.namespaces).projects.values()
            return any(project.current_folder == self._location.project_path for project in projects)

    @cached_property
    def _backend(self) -> StateBackend:
        settings, folder = self._effective_settings
        if not settings.url:
            return SqliteBackend(self._location)
        try:
            from synapses.state.postgres import PostgresBackend
            from synapses.state.postgres_address import parse_postgres_url
            from synapses.state.postgres_keys import project_key_namespaces
        except ImportError:
            raise SynapsesError("state.url needs psycopg: install Synapses with its extra `postgres`") from None
        users_url = users_state_url(self._location.disk_path(folder))
        address = parse_postgres_url(settings.url, is_set_by_user=settings.url == users_url)
        return PostgresBackend(address, project_key_namespaces(self._location, settings.project, folder))

    def protect_from_git_clean(self) -> None:
        """Open the SQLite file, which moves it from the project's folder to git's, or mirrors it outside git."""
        with suppress(SynapsesError), _read_after_upgrade(SqliteBackend(self._location)):
            pass

    def describe_location(self) -> str:
        """Say where the state is stored, or why it cannot be opened."""
        try:
            with self._backend.reading():
                return self._backend.description
        except SynapsesError as error:
            return str(error)

    def all(self, kind: type[R], **equal: str) -> list[R]:
        with self.reading() as state:
            return state.all(kind, **equal)

    @contextmanager
    def reading(self) -> Iterator[StateView]:
        with _read_after_upgrade(self._backend) as rows:
            yield (view := StateView(rows, self._backend.namespaces, self.checkout))
        if view.keys_moved_without_git:
            with suppress(SynapsesError), self.writing():
                pass

    @contextmanager
    def writing(self) -> Iterator[StateTransaction]:
        with self._backend.writing() as rows:
            yield StateTransaction(rows, self._backend.namespaces, self.checkout)

    @contextmanager
    def writing_claims(self) -> Iterator[tuple[StateTransaction, OverlappingProjects]]:
        with ExitStack() as locks, self.writing() as state:
            yield state, OverlappingProjects(self._location, locks)

    def editing_files(self) -> AbstractContextManager[None]:
        return self._location.file_lock("files", "another process is editing the ADRs or rules")


@contextmanager
def _read_after_upgrade(backend: StateBackend) -> Iterator[RowReader]:
    with backend.reading() as current:
        if current is not None:
            yield current
            return
    with backend.writing() as upgraded:
        yield upgraded
