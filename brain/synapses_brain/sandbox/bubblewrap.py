"""Isolate a command in Linux namespaces. The project keeps its path, so that its virtual environment works."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from synapses_brain.programs import env_path_folders, find_program, try_run_command
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.spec import TMPFS_BYTES, LaunchPlan, Mount, SandboxSpec
from synapses_brain.sandbox.toolchains import toolchain_folders

_ISOLATION_FLAGS = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
# Only these parts of `/` are mounted, as even a read-only mount lets a command connect to a socket.
_SYSTEM_FOLDERS = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store")]
_READABLE_ETC_GLOBS = (
    "alternatives ld.so.cache passwd group nsswitch.conf hosts resolv.conf localtime os-release mime.types protocols "
    "services ssl/certs ssl/openssl.cnf pki/tls/certs pki/ca-trust java* maven"
)


class BubblewrapBackend:
    name = "bubblewrap"
    is_isolated = True

    def __init__(self) -> None:
        self._program = find_program("bwrap") if sys.platform == "linux" else None

    def why_unavailable(self, settings: SandboxSettings) -> str | None:
        if self._program is None:
            return "it is not installed" if sys.platform == "linux" else "it needs Linux"
        succeeded, message = try_run_command(self._program, *_ISOLATION_FLAGS, *_system_mounts(), "/bin/sh", "-c", ":")
        return None if succeeded else message

    def prepare_launch(self, spec: SandboxSpec, mounts: Sequence[Mount], script: str) -> LaunchPlan:
        assert self._program is not None
        # bubblewrap has --size since version 0.7.
        size_flags = ["--size", str(TMPFS_BYTES)] if "--size" in try_run_command(self._program, "--help")[1] else []
        network = ["--share-net"] if spec.settings.network_mode == "host" else []
        command = [self._program, *_ISOLATION_FLAGS, *network, *_system_mounts()]
        command += [*size_flags, "--tmpfs", "/tmp", *size_flags, "--tmpfs", "/dev/shm"]
        for folder in toolchain_folders(spec.root):
            if not any(folder.is_relative_to(system) for system in _SYSTEM_FOLDERS):
                command += ["--ro-bind-try", str(folder), str(folder)]
        for mount in mounts:
            command += ["--bind" if mount.is_writable else "--ro-bind", str(mount.source), str(mount.target)]
        command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(spec.folder), "--"]
        # The kernel does not apply this limit to root, which the polling in execution.py covers.
        if os.path.exists(prlimit := "/usr/bin/prlimit"):
            command += [prlimit, f"--nproc={spec.settings.max_processes}", "--"]
        defaults = {"PATH": os.pathsep.join(map(str, env_path_folders())), "HOME": "/tmp"}
        return LaunchPlan([*command, "/bin/sh", "-c", script], defaults | spec.passed_variables)


def _system_mounts() -> list[str]:
    arguments = ["--proc", "/proc", "--dev", "/dev"]
    for path in _SYSTEM_FOLDERS:
        arguments += ["--symlink", os.readlink(path)] if path.is_symlink() else ["--ro-bind-try", str(path)]
        arguments.append(str(path))
    for path in (path for pattern in _READABLE_ETC_GLOBS.split() for path in sorted(Path("/etc").glob(pattern))):
        arguments += ["--ro-bind-try", str(path), str(path)]
    return arguments
