"""Run a command in a hardened container that lasts only for it, with the project at /workspace."""

import csv
import io
import os
import secrets
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from synapses_brain.programs import find_program, try_run_command
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.spec import TMPFS_BYTES, LaunchPlan, Mount, SandboxSpec

_CONTAINER_WORKSPACE = PurePosixPath("/workspace")
_HARDENING_FLAGS = ("--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--init", "--log-driver=none")


class DockerBackend:
    name = "docker"
    is_isolated = True

    def __init__(self) -> None:
        self._program = find_program("docker")

    def why_unavailable(self, settings: SandboxSettings) -> str | None:
        if self._program is None:
            return "it is not installed"
        has_image, message = try_run_command(self._program, "image", "inspect", "--format={{.Id}}", settings.image)
        if "no such image" in message.lower():  # Synapses downloads nothing unless it is asked to.
            return f"it lacks the image: run `docker pull {settings.image}`, or change sandbox.image"
        return None if has_image else message

    def prepare_launch(self, spec: SandboxSpec, mounts: Sequence[Mount], script: str) -> LaunchPlan:
        assert self._program is not None
        name, settings = f"synapses-{secrets.token_hex(8)}", spec.settings
        command = [self._program, "run", "--rm", "--pull=never", f"--name={name}", *_HARDENING_FLAGS]
        command += [f"--network={settings.network_mode}", f"--pids-limit={settings.max_processes}"]
        command += [f"--tmpfs=/tmp:rw,noexec,nosuid,size={TMPFS_BYTES}"]
        command += [f"--workdir={_container_path(spec, spec.folder)}"]
        command += [f"--user={os.getuid()}:{os.getgid()}"] if hasattr(os, "getuid") else []
        # Variables are passed by name, so that no value shows in the list of processes.
        command += ["--env=HOME=/tmp", *(f"--env={variable}" for variable in spec.passed_variables)]
        # If a folder above the project is writable, the project has no mount of its own, but /workspace needs one.
        if all(mount.target != spec.root for mount in mounts):
            mounts = [Mount(spec.root, spec.root, is_writable=True), *mounts]
        mounts = [mount for mount in mounts if mount.target not in spec.root.parents]
        command += [f"--mount={_mount_option(mount, _container_path(spec, mount.target))}" for mount in mounts]
        command += ["--entrypoint=/bin/sh", settings.image, "-c", script]
        return LaunchPlan(command, dict(os.environ), (self._program, "rm", "--force", name))


def _container_path(spec: SandboxSpec, path: Path) -> PurePosixPath:
    if path.is_relative_to(spec.root):
        return _CONTAINER_WORKSPACE.joinpath(*path.relative_to(spec.root).parts)
    return PurePosixPath("/", *path.parts[1:])


def _mount_option(mount: Mount, target: PurePosixPath) -> str:
    """Docker reads the option as a row of CSV, so an unquoted comma in a file's name could add an option."""
    row, options = io.StringIO(), ["type=bind", f"source={mount.source}", f"target={target}"]
    csv.writer(row).writerow(options if mount.is_writable else [*options, "readonly"])
    return row.getvalue().removesuffix("\r\n")
