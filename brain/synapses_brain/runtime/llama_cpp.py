"""Find llama-server, or say how the user's package manager would install it."""

import os
import shutil
from typing import Final

from synapses_brain.faults import BrainError
from synapses_brain.programs import find_program
from synapses_brain.runtime import library
from synapses_brain.settings import BrainSettings
from synapses_graph.errors import quoted

BACKENDS: Final = ("cpu", "vulkan", "cuda", "metal")
_PROGRAM = "llama-server"
# These have one build each, and with it the back ends that it serves.
_ONE_BUILD = {
    "brew": (("install", "llama.cpp"), ("cpu", "metal")),
    "winget": (("install", "--exact", "--id", "ggml.llamacpp"), ("cpu", "vulkan")),
}


def find_server(settings: BrainSettings, backend: str) -> str | None:
    if named := os.environ.get("SYNAPSES_LLAMA_SERVER") or settings.llama_server:
        path = os.path.expanduser(named)
        found = shutil.which(path) if os.path.isabs(path) else None if os.path.dirname(path) else find_program(path)
        if found is None:
            raise BrainError(f"{quoted(named, 200)} is not a program: give llama-server's full path")
        return found
    prefix = library.build_folder(backend or "cpu")
    ours = (shutil.which(str(prefix / place)) for place in (f"bin/{_PROGRAM}", f"Library/bin/{_PROGRAM}.exe"))
    return next(filter(None, ours), None) or find_program(_PROGRAM)


def install_command(backend: str) -> list[str]:
    """conda-forge has each back end, but comes last: its x86 build uses no AVX, and writes ten times as slowly."""
    found = {name: program for name in _ONE_BUILD if (program := find_program(name))}
    for name, program in found.items():
        if backend in _ONE_BUILD[name][1]:
            return [program, *_ONE_BUILD[name][0]]
    for manager in filter(None, map(find_program, ("micromamba", "mamba", "conda"))):
        package = "llama.cpp" if backend == "metal" else f"llama.cpp=*={backend}*"
        prefix = str(library.build_folder(backend))
        return [manager, "create", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", package]
    for name in found:
        backends = " or ".join(_ONE_BUILD[name][1])
        raise BrainError(f"{name} has no {backend} build of llama.cpp: give --backend {backends}")
    raise BrainError(
        "there is neither Ollama nor llama-server here, nor micromamba, conda, brew or winget to install it: "
        "start Ollama, or put llama-server on PATH or in brain.llama_server"
    )
