"""Connect to the model that the settings name, or else to the best installed one that fits the hardware."""

import os
from collections.abc import Collection
from functools import cached_property

from msgspec.structs import replace

from synapses_brain.backends import ollama_models
from synapses_brain.backends.chat import ChatModel
from synapses_brain.backends.http_client import ModelServerClient
from synapses_brain.backends.ollama import OllamaModel
from synapses_brain.backends.openai_style import OpenAiModel
from synapses_brain.deadline import Deadline
from synapses_brain.errors import BrainError, ServerAbsentError
from synapses_brain.runtime import storage
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA, ModelFit, ModelRequirements, context_size, rank_fits
from synapses_brain.runtime.hardware import Hardware, detect_hardware
from synapses_brain.runtime.llama_cpp import find_llama_server
from synapses_brain.runtime.managed_server import LlamaServerConfig, ManagedModel
from synapses_brain.runtime.profiles import known_problem, profile_for, profiles_by_id
from synapses_brain.settings import BrainSettings, ModelProfile
from synapses_graph.errors import quoted

_NO_REQUIREMENTS = ModelRequirements()
_SETUP_HINT = "`synapses model setup` installs one"


class ModelProvider:
    def __init__(self, settings: BrainSettings, trusted_urls: Collection[str], deadline: Deadline) -> None:
        self.settings = settings
        self.profiles = profiles_by_id(settings)
        self.setup_choice = storage.last_setup_choice()
        self._trusted_urls = trusted_urls
        self.deadline = deadline

    def client(self, url: str = "") -> ModelServerClient:
        """Return a client. If the user's settings name a server, their API key is sent to no other."""
        url, key = url or self.settings.url, self.settings.api_key or os.environ.get("SYNAPSES_BRAIN_API_KEY", "")
        if not (key.isascii() and key.strip().isprintable()):
            raise BrainError("the API key has characters that no key can have")
        key_for_url = key if not self._trusted_urls or url in self._trusted_urls else ""
        return ModelServerClient(url, self.deadline, trusted_urls=self._trusted_urls, api_key=key_for_url)

    @cached_property
    def local_models(self) -> list[str]:
        """Return the ids of the profiles whose weights are on this machine, for our own llama-server."""
        return [name for name, profile in self.profiles.items() if storage.find_weights(profile)]

    @property
    def preferred_profile_id(self) -> str:
        return self.settings.preferred_profile or self.setup_choice.profile

    def chat_model(self) -> ChatModel:
        named = (self.settings.model or "").strip()
        if named in self.local_models:
            return self.managed_model(self.profiles[named])
        ollama_models.require_remote_permission(self.settings, named)
        try:
            has_ollama = ollama_models.is_ollama(self.client())
        except ServerAbsentError as error:
            if named and not self.local_models and named not in self.profiles:
                raise
            if named:
                here = f"; those here are {', '.join(self.local_models)}" if self.local_models else f": {_SETUP_HINT}"
                raise ServerAbsentError(f"{error}, and {quoted(named)} is no model that was set up{here}") from None
            if not self.local_models:
                raise ServerAbsentError(f"{error}, and no model is installed: {_SETUP_HINT}") from None
            return self._best_model(self.installed_fits(with_ollama=False))
        if not has_ollama and not named and self.preferred_profile_id in self.local_models:
            return self.managed_model(self.profiles[self.preferred_profile_id])
        if not has_ollama:
            return OpenAiModel(self.client(), self.settings)
        if not named:
            return self._best_model(self.installed_fits(with_ollama=True))
        profile = self.profiles.get(named)
        return self.ollama_model(profile.ollama if profile and profile.ollama else named)

    def _best_model(self, fits: list[ModelFit]) -> ChatModel:
        if not fits:
            raise BrainError(f"no model is installed: {_SETUP_HINT}")
        fit = rank_fits(fits, self.preferred_profile_id)[0]
        if not fit.can_run:
            raise BrainError(f"no installed model is of use ({fit.profile.id}: {fit.reasons[-1]}): {_SETUP_HINT}")
        return self.ollama_model(fit.profile.ollama) if fit.runtime == OLLAMA else self.managed_model(fit.profile)

    def ollama_model(self, name: str) -> ChatModel:
        ollama_models.require_remote_permission(self.settings, name)
        return OllamaModel(self.client(), self.settings, name, self._context_tokens_for(OLLAMA))

    def managed_model(self, profile: ModelProfile) -> ManagedModel:
        program, weights = find_llama_server(self.settings, self.setup_choice.backend), storage.find_weights(profile)
        if program is None or weights is None:
            missing = profile.id if program else "llama-server"
            raise BrainError(f"{missing} is not installed: run `synapses model setup`")
        cpu_flags = ("--device", "none") if self.setup_choice.backend == "cpu" else ()
        arguments = (*profile.arguments, *cpu_flags)
        context = min(self._context_tokens_for(LLAMA_CPP), profile.context_tokens)
        return ManagedModel(LlamaServerConfig(program, profile.id, str(weights), context, arguments), self.deadline)

    def installed_fits(self, *, with_ollama: bool, needs: ModelRequirements = _NO_REQUIREMENTS) -> list[ModelFit]:
        fits = [self.assess_fit(self.profiles[name], LLAMA_CPP, needs) for name in self.local_models]
        for model in ollama_models.list_installed(self.client()) if with_ollama else ():
            profile = profile_for(model, self.profiles)
            if needs.tool_calls and profile.id not in self.profiles:
                profile = replace(profile, supports_tools=ollama_models.can_call_tools(self.client(), model.name))
            fits.append(self.assess_fit(profile, OLLAMA, needs))
            if profile.id not in (*self.profiles, self.preferred_profile_id) and (why := known_problem(model)):
                fits[-1].mark_unavailable(why)
        return [replace(fit, is_installed=True) for fit in fits]

    def assess_fit(self, profile: ModelProfile, runtime: str, needs: ModelRequirements = _NO_REQUIREMENTS) -> ModelFit:
        context_tokens = min(self._context_tokens_for(runtime), profile.context_tokens)
        fit = ModelFit(profile, runtime, context_tokens, score=profile.quality)
        fit.assess(self._hardware_for(runtime), needs)
        return fit

    def _hardware_for(self, runtime: str) -> Hardware | None:
        if runtime == OLLAMA:
            return detect_hardware() if self.settings.is_server_local else None
        return detect_hardware().for_backend(self.setup_choice.backend)

    def _context_tokens_for(self, runtime: str) -> int:
        return context_size(self.settings, self._hardware_for(runtime) or detect_hardware().for_backend("cpu"), runtime)
