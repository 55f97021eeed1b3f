"""Find llama-server, or say how the user's package manager would install it."""

import os
import shutil
from typing import Final

from synapses_brain.errors import BrainError
from synapses_brain.programs import find_program
from synapses_brain.runtime import storage
from synapses_brain.settings import BrainSettings
from synapses_graph.errors import quoted

GPU_AND_CPU_BACKENDS: Final = ("cpu", "vulkan", "cuda", "metal")
_LLAMA_SERVER_NAME = "llama-server"
# These package managers offer one build each. A value has the arguments to install it, and the back ends it serves.
_BUILDS_BY_PACKAGE_MANAGER = {
    "brew": (("install", "llama.cpp"), ("cpu", "metal")),
    "winget": (("install", "--exact", "--id", "ggml.llamacpp"), ("cpu", "vulkan")),
}


def find_llama_server(settings: BrainSettings, backend: str) -> str | None:
    if named := os.environ.get("SYNAPSES_LLAMA_SERVER") or settings.llama_server:
        path = os.path.expanduser(named)
        program = shutil.which(path) if os.path.isabs(path) else None if os.path.dirname(path) else find_program(path)
        if program is None:
            raise BrainError(f"{quoted(named, 200)} is not a program: give llama-server's full path")
        return program
    prefix = storage.llama_cpp_folder(backend or "cpu")
    paths = (prefix / "bin" / _LLAMA_SERVER_NAME, prefix / f"Library/bin/{_LLAMA_SERVER_NAME}.exe")
    return next(filter(None, (shutil.which(str(path)) for path in paths)), None) or find_program(_LLAMA_SERVER_NAME)


def install_command(backend: str) -> list[str]:
    """conda-forge has every back end but is tried last: its x86 build lacks AVX and writes ten times as slowly."""
    installers = {name: program for name in _BUILDS_BY_PACKAGE_MANAGER if (program := find_program(name))}
    for name, program in installers.items():
        if backend in _BUILDS_BY_PACKAGE_MANAGER[name][1]:
            return [program, *_BUILDS_BY_PACKAGE_MANAGER[name][0]]
    for manager in filter(None, map(find_program, ("micromamba", "mamba", "conda"))):
        package = "llama.cpp" if backend == "metal" else f"llama.cpp=*={backend}*"
        prefix = str(storage.llama_cpp_folder(backend))
        return [manager, "create", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", package]
    for name in installers:
        backends = " or ".join(_BUILDS_BY_PACKAGE_MANAGER[name][1])
        raise BrainError(f"{name} has no {backend} build of llama.cpp: give --backend {backends}")
    raise BrainError(
        "there is neither Ollama nor llama-server here, nor micromamba, conda, brew or winget to install it: "
        "start Ollama, or put llama-server on PATH or in brain.llama_server"
    )
