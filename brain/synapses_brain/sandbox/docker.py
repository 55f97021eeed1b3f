"""A hardened container that lasts for one command, with the project at /workspace."""

import csv
import io
import os
import secrets
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from synapses_brain.programs import find_program, probe
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.spec import SCRATCH_BYTES, Cell, Launch, Mount

_WORKSPACE = PurePosixPath("/workspace")
_HARDENING = ("--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--init", "--log-driver=none")


class Docker:
    name = "docker"
    is_isolated = True

    def __init__(self) -> None:
        self._program = find_program("docker")

    def fault(self, settings: SandboxSettings) -> str | None:
        if self._program is None:
            return "it is not installed"
        has_image, complaint = probe(self._program, "image", "inspect", "--format={{.Id}}", settings.image)
        if "no such image" in complaint.lower():  # We download nothing unasked.
            return f"it lacks the image: run `docker pull {settings.image}`, or change sandbox.image"
        return None if has_image else complaint

    def launch(self, cell: Cell, mounts: Sequence[Mount], script: str) -> Launch:
        assert self._program is not None
        name, settings = f"synapses-{secrets.token_hex(8)}", cell.settings
        command = [self._program, "run", "--rm", "--pull=never", f"--name={name}", *_HARDENING]
        command += [f"--network={settings.network_mode}", f"--pids-limit={settings.max_processes}"]
        command += [f"--tmpfs=/tmp:rw,noexec,nosuid,size={SCRATCH_BYTES}", f"--workdir={_inside(cell, cell.folder)}"]
        command += [f"--user={os.getuid()}:{os.getgid()}"] if hasattr(os, "getuid") else []
        # By name, so that no value shows in the list of processes.
        command += ["--env=HOME=/tmp", *(f"--env={variable}" for variable in cell.variables)]
        # A folder around the project is mounted at its own path, which does not give it /workspace.
        if all(mount.target != cell.root for mount in mounts):
            mounts = [Mount(cell.root, cell.root, is_writable=True), *mounts]
        mounts = [mount for mount in mounts if mount.target not in cell.root.parents]
        command += [f"--mount={_described(mount, _inside(cell, mount.target))}" for mount in mounts]
        command += ["--entrypoint=/bin/sh", settings.image, "-c", script]
        return Launch(command, dict(os.environ), (self._program, "rm", "--force", name))


def _inside(cell: Cell, path: Path) -> PurePosixPath:
    if path.is_relative_to(cell.root):
        return _WORKSPACE.joinpath(*path.relative_to(cell.root).parts)
    return PurePosixPath("/", *path.parts[1:])


def _described(mount: Mount, target: PurePosixPath) -> str:
    """Docker reads it as a row of CSV, so a comma in a file's name could otherwise add an option."""
    row, options = io.StringIO(), ["type=bind", f"source={mount.source}", f"target={target}"]
    csv.writer(row).writerow(options if mount.is_writable else [*options, "readonly"])
    return row.getvalue().removesuffix("\r\n")
