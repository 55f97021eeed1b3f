"""Detect the memory, processor and GPUs that a model could run on. Nothing here uses the network."""

import platform
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Final

import psutil
from msgspec import Struct
from msgspec.structs import replace

from synapses_brain.programs import find_program, try_run_command

BYTES_PER_GIB: Final = 2**30
RESERVED_GIB: Final = 8  # This much RAM is left for the system, an editor and the user's own work.
_USABLE_MEMORY_SHARE = 0.93  # Firmware and built-in graphics take the rest of a machine's nominal memory.
_APPLE_GPU_MEMORY_SHARE = 0.75  # macOS lets the GPU hold about this much of the memory.
_MIN_GPU_CLASS_GIB, _MIN_MORE_RAM_CLASS_GIB = 6, 32
_CGROUP_MEMORY_LIMIT_FILE = Path("/sys/fs/cgroup/memory.max")


class Gpu(Struct, frozen=True):
    name: str
    memory_gib: float


class Hardware(Struct, frozen=True):
    system: str
    cores: int
    ram_gib: float
    gpus: tuple[Gpu, ...] = ()
    has_unified_memory: bool = False

    @property
    def gpu_memory_gib(self) -> float:
        if self.has_unified_memory:
            return round(max(min(self.ram_gib * _APPLE_GPU_MEMORY_SHARE, self.ram_gib - RESERVED_GIB), 0), 1)
        return round(sum(gpu.memory_gib for gpu in self.gpus), 1)

    @property
    def hardware_class(self) -> str:
        if self.has_unified_memory or meets_nominal_size(self.gpu_memory_gib, _MIN_GPU_CLASS_GIB):
            return "gpu"
        return "more-ram" if meets_nominal_size(self.ram_gib, _MIN_MORE_RAM_CLASS_GIB) else "minimum"

    @property
    def gpu_backend(self) -> str:
        """Return the llama.cpp back end for the GPU, or "" if none was detected. llama.cpp may still find one."""
        return "metal" if self.has_unified_memory else "cuda" if self.gpus else ""

    def for_backend(self, backend: str) -> "Hardware":
        return replace(self, gpus=(), has_unified_memory=False) if backend == "cpu" else self


def meets_nominal_size(reported_gib: float, at_least_gib: float) -> bool:
    return reported_gib >= at_least_gib * _USABLE_MEMORY_SHARE


@cache
def detect_hardware() -> Hardware:
    ram = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        ram = min(ram, int(_CGROUP_MEMORY_LIMIT_FILE.read_text(encoding="ascii")))
    system, cores = f"{platform.system()} {platform.machine()}", psutil.cpu_count(logical=False) or 1
    return Hardware(system, cores, round(ram / BYTES_PER_GIB, 1), _detect_nvidia_gpus(), _is_apple_silicon())


def _is_apple_silicon() -> bool:
    """Under Rosetta, Python reports the machine as x86_64, but the kernel's version still names arm64."""
    return sys.platform == "darwin" and "arm64" in (platform.machine() + platform.version()).lower()


def _detect_nvidia_gpus() -> tuple[Gpu, ...]:
    program = find_program("nvidia-smi")
    query = ("--query-gpu=name,memory.total", "--format=csv,noheader,nounits")
    succeeded, rows = try_run_command(program, *query) if program else (False, "")
    gpus = re.findall(r"(?m)^(.+), *(\d{1,9})\s*$", rows) if succeeded else []
    return tuple(Gpu(name, round(int(mebibytes) / 1024, 1)) for name, mebibytes in gpus)
