"""Judge how well a model would run on some hardware, and say why."""

import os
from typing import Final

from msgspec import Struct

from synapses_brain.runtime.hardware import RESERVED_GIB, Hardware, meets_nominal_size
from synapses_brain.settings import BrainSettings, ModelProfile
from synapses_graph.errors import SynapsesError, quoted

OLLAMA: Final = "ollama"
LLAMA_CPP: Final = "llama.cpp"
FIT, DEGRADED, UNAVAILABLE = FIT_STATUSES = ("fit", "degraded", "unavailable")

_CONTEXT_LENGTH_ENV_VARIABLES = ("SYNAPSES_OLLAMA_CONTEXT_LENGTH", "OLLAMA_CONTEXT_LENGTH")
# These are Ollama's defaults, by GiB of GPU memory. Asking for another size would make it reload the model.
_CONTEXT_TOKENS_BY_GPU_GIB = ((48, 256_000), (24, 32_768), (0, 4096))
_MIN_LLAMA_CPP_CONTEXT_TOKENS = 8192
_MIN_CONTEXT_TOKENS = 1024
_RUNTIME_OVERHEAD_GIB, _CONTEXT_TOKENS_PER_GIB = 0.5, 32_768  # These are rough: architectures differ severalfold.
_MAX_CPU_PARAMETERS_BILLIONS = 5
_LOW_RAM_PENALTY, _SLOW_PENALTY, _LOW_CONTEXT_PENALTY = 0.5, 0.5, 0.7  # Each multiplies the score.


class ModelRequirements(Struct, frozen=True):
    min_context_tokens: int = 0
    tool_calls: bool = False


class ModelFit(Struct):
    profile: ModelProfile
    runtime: str
    context_tokens: int
    is_installed: bool = False
    status: str = FIT
    score: float = 0
    reasons: list[str] = []
    warnings: list[str] = []

    @property
    def size_gib(self) -> float:
        return (self.profile.ollama_size_gib if self.runtime == OLLAMA else None) or self.profile.size_gib

    @property
    def can_run(self) -> bool:
        return self.status != UNAVAILABLE

    def mark_degraded(self, warning: str, factor: float) -> None:
        self.warnings.append(warning)
        self.status, self.score = max(self.status, DEGRADED, key=FIT_STATUSES.index), self.score * factor

    def mark_unavailable(self, reason: str) -> None:
        self.reasons.append(reason)
        self.status, self.score = UNAVAILABLE, 0

    def assess(self, hardware: Hardware | None, needs: ModelRequirements) -> None:
        """Set the status, score and reasons. `hardware` is None for a server on another machine."""
        if hardware is None:
            self.reasons.append("its server is on another machine, whose memory is not known")
        else:
            self._assess_memory(hardware)
        if needs.min_context_tokens > self.profile.context_tokens:
            self.mark_unavailable(f"its longest context is {self.profile.context_tokens:,} tokens")
        elif needs.min_context_tokens > self.context_tokens:
            warning = f"it would get a context of {self.context_tokens:,} tokens: raise brain.context_tokens"
            self.mark_degraded(warning, _LOW_CONTEXT_PENALTY)
        if needs.tool_calls and not self.profile.supports_tools:
            self.mark_unavailable("it does not support tool calls")
        if not (self.profile.ollama if self.runtime == OLLAMA else self.profile.file):
            self.mark_unavailable(f"the profile has no source for {self.runtime}")

    def _assess_memory(self, hardware: Hardware) -> None:
        profile, on_gpu, ram = self.profile, hardware.gpu_memory_gib, hardware.ram_gib
        needed = self.size_gib + _RUNTIME_OVERHEAD_GIB + self.context_tokens / _CONTEXT_TOKENS_PER_GIB
        if on_gpu >= (profile.recommended_vram_gib or needed):
            self.reasons.append(f"it needs {needed:.1f} GiB, and the GPU has {on_gpu:g}")
            return
        is_split = not hardware.has_unified_memory and meets_nominal_size(on_gpu, profile.min_vram_gib)
        in_ram = max(needed - on_gpu, _RUNTIME_OVERHEAD_GIB) if is_split else needed
        if ram < (profile.min_ram_gib or in_ram):
            self.mark_unavailable(f"it needs {profile.min_ram_gib or in_ram:.1f} GiB of RAM, and there is {ram:g}")
            return
        where = "split between the GPU and RAM" if is_split else "in RAM"
        self.reasons.append(f"it needs {needed:.1f} GiB, {where}")
        recommended = None if is_split else profile.recommended_ram_gib
        if not (meets_nominal_size(ram, recommended) if recommended else ram >= in_ram + RESERVED_GIB):
            advised = recommended or round(in_ram + RESERVED_GIB)
            advice = f"{advised:g} GiB of RAM is advised, with {RESERVED_GIB} kept free"
            factor = _LOW_RAM_PENALTY * min(max(ram - RESERVED_GIB, 1) / in_ram, 1)
            self.mark_degraded(f"it may not fit beside your work: {advice}", factor)
        if (profile.active_parameter_count_b or profile.parameter_count_b or 0) > _MAX_CPU_PARAMETERS_BILLIONS:
            self.mark_degraded("it is slow unless a GPU holds all of it", _SLOW_PENALTY)


def context_size(settings: BrainSettings, hardware: Hardware, runtime: str) -> int:
    if settings.context_tokens:
        return settings.context_tokens
    for name in _CONTEXT_LENGTH_ENV_VARIABLES if runtime == OLLAMA else ():
        if (text := os.environ.get(name, "").strip()) not in ("", "0"):
            if not (text.isdecimal() and len(text) < 10 and int(text) >= _MIN_CONTEXT_TOKENS):
                expected = f"a number of tokens from {_MIN_CONTEXT_TOKENS}"
                raise SynapsesError(f"${name} must be {expected}, not {quoted(text)}")
            return int(text)
    # A card of 24 GB reports a little less.
    default = next(tokens for min_gib, tokens in _CONTEXT_TOKENS_BY_GPU_GIB if hardware.gpu_memory_gib >= min_gib - 1)
    return default if runtime == OLLAMA else max(default, _MIN_LLAMA_CPP_CONTEXT_TOKENS)


def rank_fits(fits: list[ModelFit], preferred: str) -> list[ModelFit]:
    """Sort the best first. The preferred profile leads unless it cannot run."""

    def sort_key(fit: ModelFit) -> tuple[bool, int, float, float, str]:
        is_preferred = fit.profile.id == preferred and fit.can_run
        return not is_preferred, FIT_STATUSES.index(fit.status), -fit.score, fit.size_gib, fit.profile.id

    return sorted(fits, key=sort_key)
