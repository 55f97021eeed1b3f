"""Judge how well a model would run on some hardware, and say why."""

import os
from typing import Final

from msgspec import Struct

from synapses_brain.runtime.hardware import RESERVE_GIB, Hardware, is_sold_as
from synapses_brain.settings import BrainSettings, Profile
from synapses_graph.errors import SynapsesError, quoted

OLLAMA: Final = "ollama"
LLAMA_CPP: Final = "llama.cpp"
FIT, DEGRADED, UNAVAILABLE = STATUSES = ("fit", "degraded", "unavailable")

_CONTEXT_VARIABLES = ("SYNAPSES_OLLAMA_CONTEXT_LENGTH", "OLLAMA_CONTEXT_LENGTH")
# Ollama's own defaults, by the least accelerator memory. Asking for another size would make it load the model again.
_CONTEXTS = ((48, 256_000), (24, 32_768), (0, 4096))
_LEAST_OWN_CONTEXT = 8192
_LEAST_CONTEXT = 1024
_OVERHEAD_GIB, _CONTEXT_TOKENS_PER_GIB = 0.5, 32_768  # Rough: it differs severalfold between architectures.
_MOST_ACTIVE_ON_CPU_B = 5
_CRAMPED, _SLOW, _SHORT_CONTEXT = 0.5, 0.5, 0.7  # What each leaves of the score.


class Needs(Struct, frozen=True):
    context: int = 0
    tools: bool = False


class Fit(Struct):
    profile: Profile
    runtime: str
    context: int
    is_installed: bool = False
    status: str = FIT
    score: float = 0
    reasons: list[str] = []
    warnings: list[str] = []

    @property
    def size_gib(self) -> float:
        return (self.profile.ollama_size_gib if self.runtime == OLLAMA else None) or self.profile.size_gib

    def degrade(self, warning: str, share: float) -> None:
        self.warnings.append(warning)
        self.status, self.score = max(self.status, DEGRADED, key=STATUSES.index), self.score * share

    def rule_out(self, reason: str) -> None:
        self.reasons.append(reason)
        self.status, self.score = UNAVAILABLE, 0


def context_for(settings: BrainSettings, hardware: Hardware, runtime: str) -> int:
    if settings.context_tokens:
        return settings.context_tokens
    for name in _CONTEXT_VARIABLES if runtime == OLLAMA else ():
        if (given := os.environ.get(name, "").strip()) not in ("", "0"):
            if not (given.isdecimal() and len(given) < 10 and int(given) >= _LEAST_CONTEXT):
                raise SynapsesError(f"${name} must be a number of tokens from {_LEAST_CONTEXT}, not {quoted(given)}")
            return int(given)
    # A card of 24 GB reports a little less.
    usual = next(tokens for least, tokens in _CONTEXTS if hardware.accelerator_gib >= least - 1)
    return usual if runtime == OLLAMA else max(usual, _LEAST_OWN_CONTEXT)


def assess(profile: Profile, runtime: str, hardware: Hardware | None, context: int, needs: Needs) -> Fit:
    """The hardware of a server on another machine is not known."""
    fit = Fit(profile, runtime, min(context, profile.context_tokens), score=profile.quality)
    if hardware is None:
        fit.reasons.append("its server is on another machine, whose memory is not known")
    else:
        _place(fit, hardware)
    if needs.context > profile.context_tokens:
        fit.rule_out(f"its longest context is {profile.context_tokens:,} tokens")
    elif needs.context > fit.context:
        fit.degrade(f"it would get a context of {fit.context:,} tokens: raise brain.context_tokens", _SHORT_CONTEXT)
    if needs.tools and not profile.supports_tools:
        fit.rule_out("it does not support tool calls")
    if not (profile.ollama if runtime == OLLAMA else profile.file):
        fit.rule_out(f"the profile has no source for {runtime}")
    return fit


def _place(fit: Fit, hardware: Hardware) -> None:
    profile, on_gpu, ram = fit.profile, hardware.accelerator_gib, hardware.ram_gib
    needed = fit.size_gib + _OVERHEAD_GIB + fit.context / _CONTEXT_TOKENS_PER_GIB
    if on_gpu >= (profile.recommended_vram_gib or needed):
        fit.reasons.append(f"it needs {needed:.1f} GiB, and the GPU has {on_gpu:g}")
        return
    is_split = not hardware.has_unified_memory and is_sold_as(on_gpu, profile.min_vram_gib)
    in_ram = max(needed - on_gpu, _OVERHEAD_GIB) if is_split else needed
    if ram < (profile.min_ram_gib or in_ram):
        fit.rule_out(f"it needs {profile.min_ram_gib or in_ram:.1f} GiB of RAM, and there is {ram:g}")
        return
    where = "split between the GPU and RAM" if is_split else "in RAM"
    fit.reasons.append(f"it needs {needed:.1f} GiB, {where}")
    stated = None if is_split else profile.recommended_ram_gib
    if not (is_sold_as(ram, stated) if stated else ram >= in_ram + RESERVE_GIB):
        advised = stated or round(in_ram + RESERVE_GIB)
        warning = f"it may not fit beside your work: {advised:g} GiB of RAM is advised, with {RESERVE_GIB} kept free"
        fit.degrade(warning, _CRAMPED * min(max(ram - RESERVE_GIB, 1) / in_ram, 1))
    if (profile.active_parameter_count_b or profile.parameter_count_b or 0) > _MOST_ACTIVE_ON_CPU_B:
        fit.degrade("it is slow unless a GPU holds all of it", _SLOW)


def ranked(fits: list[Fit], preferred: str) -> list[Fit]:
    """The preferred one is first, unless it cannot run."""

    def rank(fit: Fit) -> tuple[bool, int, float, float, str]:
        is_preferred = fit.profile.id == preferred and fit.status != UNAVAILABLE
        return not is_preferred, STATUSES.index(fit.status), -fit.score, fit.size_gib, fit.profile.id

    return sorted(fits, key=rank)
