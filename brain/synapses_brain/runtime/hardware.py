"""What this computer has for a model to run in. Nothing here uses the network."""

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

from synapses_brain.programs import find_program, probe

GIB: Final = 2**30
RESERVE_GIB: Final = 8  # For the system, an editor and the user's own work.
_REPORTED_SHARE = 0.93  # Firmware and built-in graphics take the rest of what a machine was sold with.
_APPLE_GPU_SHARE = 0.75  # macOS lets the GPU hold about this much of the memory.
_LEAST_GPU_GIB, _MORE_RAM_GIB = 6, 32
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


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
    def accelerator_gib(self) -> float:
        if self.has_unified_memory:
            return round(max(min(self.ram_gib * _APPLE_GPU_SHARE, self.ram_gib - RESERVE_GIB), 0), 1)
        return round(sum(gpu.memory_gib for gpu in self.gpus), 1)

    @property
    def tier(self) -> str:
        if self.has_unified_memory or is_sold_as(self.accelerator_gib, _LEAST_GPU_GIB):
            return "gpu"
        return "more-ram" if is_sold_as(self.ram_gib, _MORE_RAM_GIB) else "minimum"

    @property
    def backend(self) -> str:
        """Empty if no GPU was found. A build may still find one that we cannot."""
        return "metal" if self.has_unified_memory else "cuda" if self.gpus else ""

    def using(self, backend: str) -> "Hardware":
        return replace(self, gpus=(), has_unified_memory=False) if backend == "cpu" else self


def is_sold_as(reported_gib: float, at_least_gib: float) -> bool:
    return reported_gib >= at_least_gib * _REPORTED_SHARE


@cache
def detect() -> Hardware:
    ram = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        ram = min(ram, int(_CONTAINER_LIMIT.read_text(encoding="ascii")))
    system, cores = f"{platform.system()} {platform.machine()}", psutil.cpu_count(logical=False) or 1
    return Hardware(system, cores, round(ram / GIB, 1), _nvidia_gpus(), _is_apple_silicon())


def _is_apple_silicon() -> bool:
    """A Python that runs under Rosetta calls the machine x86_64, but the kernel's version still says."""
    return sys.platform == "darwin" and "arm64" in (platform.machine() + platform.version()).lower()


def _nvidia_gpus() -> tuple[Gpu, ...]:
    program = find_program("nvidia-smi")
    query = ("--query-gpu=name,memory.total", "--format=csv,noheader,nounits")
    has_worked, rows = probe(program, *query) if program else (False, "")
    found = re.findall(r"(?m)^(.+), *(\d{1,9})\s*$", rows) if has_worked else []
    return tuple(Gpu(name, round(int(mebibytes) / 1024, 1)) for name, mebibytes in found)
