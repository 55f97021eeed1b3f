"""Inspect this computer and its model server once, for the `model` commands and `doctor`."""

import time
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from synapses.config.settings import load_settings, trusted_model_urls
from synapses_brain.backends import ollama_models
from synapses_brain.backends.chat import ChatModel
from synapses_brain.deadline import Deadline
from synapses_brain.errors import BrainError
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA, ModelFit, ModelRequirements, rank_fits
from synapses_brain.runtime.provider import ModelProvider
from synapses_graph.errors import SynapsesError, quoted

_QUERY_TIMEOUT_SECONDS = 10
LOAD_TIMEOUT_SECONDS = 1200  # This allows for loading a large model from a slow disk, and timing it.


class MachineSurvey:
    def __init__(self, root: Path, model: str = "") -> None:
        self.root = root
        self.settings = load_settings(root)
        self.brain = replace(self.settings.brain, model=model or self.settings.brain.model)

    def provider(self, seconds: float = _QUERY_TIMEOUT_SECONDS) -> ModelProvider:
        deadline = Deadline(seconds, time.monotonic(), "this command's")
        return ModelProvider(self.brain, trusted_model_urls(self.root), deadline)

    @cached_property
    def has_ollama(self) -> bool:
        try:
            return ollama_models.is_ollama(self.provider().client())
        except BrainError:
            return False

    @property
    def default_runtime(self) -> str:
        """Return the runtime that `model setup` would use."""
        return OLLAMA if self.has_ollama else LLAMA_CPP

    def ranked_fits(self, needs: ModelRequirements) -> list[ModelFit]:
        """Return the fit of every profile and installed model, best first."""
        if needs.min_context_tokens < 0:
            raise SynapsesError(f"the context must be a number of tokens, not {needs.min_context_tokens}")
        provider = self.provider()
        fits = provider.installed_fits(with_ollama=self.has_ollama, needs=needs)
        installed_ids = {fit.profile.id for fit in fits}
        others = [profile for profile in provider.profiles.values() if profile.id not in installed_ids]
        fits += [provider.assess_fit(profile, self.default_runtime, needs) for profile in others]
        preferred = self.brain.preferred_profile
        if preferred and all(fit.profile.id != preferred for fit in fits):
            raise SynapsesError(f"brain.preferred_profile: there is no profile {quoted(preferred)}")
        return rank_fits(fits, provider.preferred_profile_id)

    def model_in_use(self) -> ChatModel | str:
        """Return the model that a call would use, or the reason why there is none."""
        try:
            return self.provider().chat_model()
        except BrainError as error:
            return str(error)


def recommend_profile(provider: ModelProvider, runtime: str) -> ModelFit:
    """Return the best profile for this computer or, if none fits, the smallest with its warning."""
    profiles = [p for p in provider.profiles.values() if (p.ollama if runtime == OLLAMA else p.file)]
    fits = [provider.assess_fit(profile, runtime) for profile in profiles]
    if not fits:
        raise SynapsesError(f"no profile has a source for {runtime}")
    best = rank_fits(fits, provider.settings.preferred_profile)[0]
    return best if best.can_run else min(fits, key=lambda fit: fit.size_gib)
