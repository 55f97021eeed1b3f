"""The built-in model profiles. None has been downloaded and verified by us, so none has a pinned hash."""

import math
from fnmatch import fnmatchcase
from functools import partial

from msgspec.structs import replace

from synapses_brain.backends.ollama_models import InstalledModel
from synapses_brain.runtime.hardware import BYTES_PER_GIB
from synapses_brain.settings import BrainSettings, ModelProfile

_qwen_profile = partial(ModelProfile, quantization="Q4_K_M", context_tokens=262_144)
# `quality` only ranks the models, by their makers' published results. We have measured none.
BUILT_IN_PROFILES = (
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
# Their users report these problems. Such a model is used only if the settings name it.
_PROBLEMS_BY_MODEL_GLOB = {
    "qwen2.5-coder:*": "it is unreliable with tools",
    "llama3.2:1b*": "it is too small, and invents paths",
    "deepseek-r1:*": "it cannot use tools",
    "*embed*": "it is not a chat model",
    "*rerank*": "it is not a chat model",
}
_MAX_UNKNOWN_MODEL_QUALITY = 60


def profiles_by_id(settings: BrainSettings) -> dict[str, ModelProfile]:
    return {profile.id: profile for profile in (*BUILT_IN_PROFILES, *settings.profiles)}


def canonical_model_tag(name: str) -> str:
    name = name.strip().lower()
    return name if ":" in name.rpartition("/")[2] else f"{name}:latest"


def profile_for(model: InstalledModel, known: dict[str, ModelProfile]) -> ModelProfile:
    """Return an Ollama model's profile, preferring the user's. An unknown model gets one, rated by its size."""
    size = max(round(model.size_bytes / BYTES_PER_GIB, 1), 0.1)
    for profile in reversed(known.values()):
        if profile.ollama and canonical_model_tag(profile.ollama) == canonical_model_tag(model.name):
            return replace(profile, ollama_size_gib=size)
    name, billions, quantization = model.name, model.parameter_count_b, model.quantization
    quality = min(round(10 + 12 * math.log2(1 + (billions or size))), _MAX_UNKNOWN_MODEL_QUALITY)
    return ModelProfile(name, size, name, parameter_count_b=billions, quantization=quantization, quality=quality)


def known_problem(model: InstalledModel) -> str | None:
    if "bert" in model.family:
        return _PROBLEMS_BY_MODEL_GLOB["*embed*"]
    name = canonical_model_tag(model.name).rpartition("/")[2]
    return next((why for pattern, why in _PROBLEMS_BY_MODEL_GLOB.items() if fnmatchcase(name, pattern)), None)
