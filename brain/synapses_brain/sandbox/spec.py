"""Describe what a sandboxed command gets: folders, variables and limits. Each back end provides these its own way."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Final, Protocol

from msgspec import Struct

from synapses_brain.sandbox.settings import SandboxSettings
from synapses_graph.errors import SynapsesError, quoted

TMPFS_BYTES: Final = 512 * 2**20
_ALWAYS_PASSED_VARIABLES = ("LANG", "LC_ALL", "TZ")


class SandboxSpec(Struct, frozen=True):
    root: Path
    folder: Path
    writable: list[Path]
    readable_roots: list[Path]  # The root is always readable, and is not listed.
    settings: SandboxSettings

    @property
    def passed_variables(self) -> dict[str, str]:
        names = (*_ALWAYS_PASSED_VARIABLES, *self.settings.environment)
        return {name: os.environ[name] for name in names if name in os.environ}


class Mount(Struct, frozen=True):
    source: Path
    target: Path
    is_writable: bool = False


class LaunchPlan(Struct, frozen=True):
    command: list[str]
    environment: dict[str, str]
    cleanup_command: Sequence[str] = ()  # This is run if the command is stopped early.


class SandboxBackend(Protocol):
    name: str
    is_isolated: bool

    def why_unavailable(self, settings: SandboxSettings) -> str | None:
        """Return why this back end cannot be used on this machine, or None if it can."""

    def prepare_launch(self, spec: SandboxSpec, mounts: Sequence[Mount], script: str) -> LaunchPlan: ...


def build_sandbox_spec(root: Path, folder: Path, settings: SandboxSettings) -> SandboxSpec:
    writable = [_resolve_folder(root, path, "writable_roots") for path in settings.writable_roots]
    readable = [_resolve_folder(root, path, "readable_roots") for path in settings.readable_roots]
    return SandboxSpec(root, Path(os.path.realpath(folder)), writable, list(filter(os.path.exists, readable)), settings)


def _resolve_folder(root: Path, path: str, key: str) -> Path:
    """Resolve a folder from the settings. A link in the repository must not turn `build` into the home folder."""
    written = Path(os.path.normpath(root / os.path.expanduser(path)))
    real = Path(os.path.realpath(written))
    if written.is_relative_to(root) and (not real.is_relative_to(root) or ".git" in real.relative_to(root).parts):
        raise SynapsesError(f"`sandbox.{key}`: {quoted(path)} leads out of the project's files, to {real}")
    return real
