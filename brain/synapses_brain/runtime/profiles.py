"""The models that we know of. None has been downloaded and checked, so none has a pinned hash."""

import math
from fnmatch import fnmatchcase
from functools import partial

from msgspec.structs import replace

from synapses_brain.backends.ollama_library import Held
from synapses_brain.runtime.hardware import GIB
from synapses_brain.settings import BrainSettings, Profile

_qwen_profile = partial(Profile, quantization="Q4_K_M", context_tokens=262_144)
# `quality` only orders them, by their makers' own results. We have measured none.
BUILT_IN = (
    _qwen_profile(
        "qwen3.5-4b",
        size_gib=2.6,
        ollama="qwen3.5:4b",
        ollama_size_gib=3.2,
        repository="unsloth/Qwen3.5-4B-GGUF",
        file="Qwen3.5-4B-Q4_K_M.gguf",
        parameter_count_b=4,
        quality=55,
        recommended_ram_gib=16,
    ),
    _qwen_profile(
        "qwen3.5-9b",
        size_gib=5.3,
        ollama="qwen3.5:9b",
        ollama_size_gib=6.2,
        repository="unsloth/Qwen3.5-9B-GGUF",
        file="Qwen3.5-9B-Q4_K_M.gguf",
        parameter_count_b=9,
        quality=70,
        recommended_ram_gib=16,
    ),
    _qwen_profile(
        "qwen3.6-35b-a3b",
        size_gib=16.5,
        ollama="qwen3.6:35b-a3b",
        ollama_size_gib=22.3,
        repository="unsloth/Qwen3.6-35B-A3B-GGUF",
        file="Qwen3.6-35B-A3B-UD-IQ4_XS.gguf",
        parameter_count_b=35,
        active_parameter_count_b=3,
        quantization="IQ4_XS",
        quality=85,
        recommended_ram_gib=32,
    ),
    _qwen_profile(
        "qwen3-coder-30b",
        size_gib=17.3,
        ollama="qwen3-coder:30b",
        parameter_count_b=30,
        active_parameter_count_b=3,
        quality=65,
        recommended_ram_gib=32,
    ),
)
# As their users report. They are used only when named.
_KNOWN_TO_FAIL = {
    "qwen2.5-coder:*": "it is unreliable with tools",
    "llama3.2:1b*": "it is too small, and invents paths",
    "deepseek-r1:*": "it cannot use tools",
    "*embed*": "it is not a chat model",
    "*rerank*": "it is not a chat model",
}
_BEST_UNKNOWN_QUALITY = 60


def profiles_of(settings: BrainSettings) -> dict[str, Profile]:
    return {profile.id: profile for profile in (*BUILT_IN, *settings.profiles)}


def full_tag(name: str) -> str:
    name = name.strip().lower()
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def profile_for(held: Held, known: dict[str, Profile]) -> Profile:
    """One that we do not know is judged by its size. The user's profiles come last, and win."""
    size = max(round(held.size / GIB, 1), 0.1)
    for profile in reversed(known.values()):
        if profile.ollama and full_tag(profile.ollama) == full_tag(held.name):
            return replace(profile, ollama_size_gib=size)
    billions, quantization = held.parameter_count_b, held.quantization
    quality = min(round(10 + 12 * math.log2(1 + (billions or size))), _BEST_UNKNOWN_QUALITY)
    return Profile(held.name, size, held.name, parameter_count_b=billions, quantization=quantization, quality=quality)


def why_avoided(held: Held) -> str | None:
    if "bert" in held.family:
        return _KNOWN_TO_FAIL["*embed*"]
    name = full_tag(held.name).rpartition("/")[2]
    return next((why for pattern, why in _KNOWN_TO_FAIL.items() if fnmatchcase(name, pattern)), None)
