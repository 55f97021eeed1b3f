"""What a command is to be given: folders, variables and limits. Each back end builds it in its own way."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Final, Protocol

from msgspec import Struct

from synapses_brain.sandbox.settings import SandboxSettings
from synapses_graph.errors import SynapsesError, quoted

SCRATCH_BYTES: Final = 512 * 2**20
_ALWAYS_PASSED = ("LANG", "LC_ALL", "TZ")


class Cell(Struct, frozen=True):
    root: Path
    folder: Path  # The working directory.
    writable: list[Path]
    readable: list[Path]  # Besides the root.
    settings: SandboxSettings

    @property
    def variables(self) -> dict[str, str]:
        names = (*_ALWAYS_PASSED, *self.settings.environment)
        return {name: os.environ[name] for name in names if name in os.environ}


class Mount(Struct, frozen=True):
    source: Path
    target: Path
    is_writable: bool = False


class Launch(Struct, frozen=True):
    command: list[str]
    environment: dict[str, str]
    clean_up: Sequence[str] = ()  # To run if it is cut short.


class Backend(Protocol):
    name: str
    is_isolated: bool

    def fault(self, settings: SandboxSettings) -> str | None:
        """Return why it cannot be used here."""

    def launch(self, cell: Cell, mounts: Sequence[Mount], script: str) -> Launch: ...


def cell_for(root: Path, folder: Path, settings: SandboxSettings) -> Cell:
    writable = [_real(root, given, "writable_roots") for given in settings.writable_roots]
    readable = [_real(root, given, "readable_roots") for given in settings.readable_roots]
    return Cell(root, Path(os.path.realpath(folder)), writable, list(filter(os.path.exists, readable)), settings)


def _real(root: Path, given: str, key: str) -> Path:
    """The user's `build` must not become their home folder, through a link that came with the repository."""
    written = Path(os.path.normpath(root / os.path.expanduser(given)))
    real = Path(os.path.realpath(written))
    if written.is_relative_to(root) and (not real.is_relative_to(root) or ".git" in real.relative_to(root).parts):
        raise SynapsesError(f"`sandbox.{key}`: {quoted(given)} leads out of the project's files, to {real}")
    return real
