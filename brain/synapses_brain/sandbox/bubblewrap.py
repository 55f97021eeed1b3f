"""Linux namespaces, through bubblewrap. The project is at its own path, so its virtual environment works."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from synapses_brain.programs import find_program, probe, search_path
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.spec import SCRATCH_BYTES, Cell, Launch, Mount
from synapses_brain.sandbox.toolchains import toolchain_folders

_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
# Not all of `/`: a socket can be connected to through a read-only mount.
_SYSTEM = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store")]
_IN_ETC = (
    "alternatives ld.so.cache passwd group nsswitch.conf hosts resolv.conf localtime os-release mime.types protocols "
    "services ssl/certs ssl/openssl.cnf pki/tls/certs pki/ca-trust java* maven"
)


class Bubblewrap:
    name = "bubblewrap"
    is_isolated = True

    def __init__(self) -> None:
        self._program = find_program("bwrap") if sys.platform == "linux" else None

    def fault(self, settings: SandboxSettings) -> str | None:
        if self._program is None:
            return "it is not installed" if sys.platform == "linux" else "it needs Linux"
        has_worked, complaint = probe(self._program, *_ISOLATION, *_system(), "/bin/sh", "-c", ":")
        return None if has_worked else complaint

    def launch(self, cell: Cell, mounts: Sequence[Mount], script: str) -> Launch:
        assert self._program is not None
        # bubblewrap has --size since version 0.7.
        sized = ["--size", str(SCRATCH_BYTES)] if "--size" in probe(self._program, "--help")[1] else []
        network = ["--share-net"] if cell.settings.network_mode == "host" else []
        command = [self._program, *_ISOLATION, *network, *_system()]
        command += [*sized, "--tmpfs", "/tmp", *sized, "--tmpfs", "/dev/shm"]
        for folder in toolchain_folders(cell.root):
            if not any(folder.is_relative_to(system) for system in _SYSTEM):
                command += ["--ro-bind-try", str(folder), str(folder)]
        for mount in mounts:
            command += ["--bind" if mount.is_writable else "--ro-bind", str(mount.source), str(mount.target)]
        command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(cell.folder), "--"]
        # The kernel does not hold root to this. For root there is the count that every run is watched with.
        if os.path.exists(prlimit := "/usr/bin/prlimit"):
            command += [prlimit, f"--nproc={cell.settings.max_processes}", "--"]
        usual = {"PATH": os.pathsep.join(map(str, search_path())), "HOME": "/tmp"}
        return Launch([*command, "/bin/sh", "-c", script], usual | cell.variables)


def _system() -> list[str]:
    arguments = ["--proc", "/proc", "--dev", "/dev"]
    for path in _SYSTEM:
        arguments += ["--symlink", os.readlink(path)] if path.is_symlink() else ["--ro-bind-try", str(path)]
        arguments.append(str(path))
    for path in (path for pattern in _IN_ETC.split() for path in sorted(Path("/etc").glob(pattern))):
        arguments += ["--ro-bind-try", str(path), str(path)]
    return arguments
