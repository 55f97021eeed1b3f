"""Reach the model that the settings name, or else the best installed one that fits."""

import os
from collections.abc import Collection
from functools import cached_property

from msgspec.structs import replace

from synapses_brain.backends import ollama_library
from synapses_brain.backends.chat import ChatModel
from synapses_brain.backends.ollama import Ollama
from synapses_brain.backends.openai_style import OpenAiStyle
from synapses_brain.backends.server import Server
from synapses_brain.deadline import Deadline
from synapses_brain.faults import AbsentError, BrainError
from synapses_brain.runtime import library
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA, UNAVAILABLE, Fit, Needs, assess, context_for, ranked
from synapses_brain.runtime.hardware import Hardware, detect
from synapses_brain.runtime.llama_cpp import find_server
from synapses_brain.runtime.managed import ManagedModel, Plan
from synapses_brain.runtime.profiles import profile_for, profiles_of, why_avoided
from synapses_brain.settings import BrainSettings, Profile
from synapses_graph.errors import quoted

_NO_NEEDS = Needs()
_ADVICE = "`synapses model setup` installs one"


class Access:
    def __init__(self, settings: BrainSettings, users_urls: Collection[str], deadline: Deadline) -> None:
        self.settings = settings
        self.profiles = profiles_of(settings)
        self.choice = library.last_choice()
        self._users_urls = users_urls
        self.deadline = deadline

    def server(self, url: str = "") -> Server:
        """A key that goes with the user's own server is not sent to one that a repository names."""
        url, key = url or self.settings.url, self.settings.api_key or os.environ.get("SYNAPSES_BRAIN_API_KEY", "")
        if not (key.isascii() and key.strip().isprintable()):
            raise BrainError("the API key has characters that no key can have")
        is_its_server = not self._users_urls or url in self._users_urls
        return Server(url, self.deadline, users_urls=self._users_urls, api_key=key if is_its_server else "")

    @cached_property
    def own_models(self) -> list[str]:
        """The profiles whose files are here, for our own server."""
        return [name for name, profile in self.profiles.items() if library.weights_of(profile)]

    @property
    def preferred(self) -> str:
        return self.settings.preferred_profile or self.choice.profile

    def chat(self) -> ChatModel:
        named = (self.settings.model or "").strip()
        if named in self.own_models:
            return self.managed(self.profiles[named])
        ollama_library.require_leave(self.settings, named)
        try:
            has_ollama = ollama_library.is_ollama(self.server())
        except AbsentError as error:
            if named and not self.own_models and named not in self.profiles:
                raise
            if named:
                here = f"; those here are {', '.join(self.own_models)}" if self.own_models else f": {_ADVICE}"
                raise AbsentError(f"{error}, and {quoted(named)} is no model that was set up{here}") from None
            if not self.own_models:
                raise AbsentError(f"{error}, and no model is installed: {_ADVICE}") from None
            return self._best(self.installed(with_ollama=False))
        if not has_ollama and not named and self.preferred in self.own_models:
            return self.managed(self.profiles[self.preferred])
        if not has_ollama:
            return OpenAiStyle(self.server(), self.settings)
        if not named:
            return self._best(self.installed(with_ollama=True))
        profile = self.profiles.get(named)
        return self.in_ollama(profile.ollama if profile and profile.ollama else named)

    def _best(self, fits: list[Fit]) -> ChatModel:
        if not fits:
            raise BrainError(f"no model is installed: {_ADVICE}")
        fit = ranked(fits, self.preferred)[0]
        if fit.status == UNAVAILABLE:
            raise BrainError(f"no installed model is of use ({fit.profile.id}: {fit.reasons[-1]}): {_ADVICE}")
        return self.in_ollama(fit.profile.ollama) if fit.runtime == OLLAMA else self.managed(fit.profile)

    def in_ollama(self, name: str) -> ChatModel:
        ollama_library.require_leave(self.settings, name)
        return Ollama(self.server(), self.settings, name, self._context(OLLAMA))

    def managed(self, profile: Profile) -> ManagedModel:
        program, weights = find_server(self.settings, self.choice.backend), library.weights_of(profile)
        if program is None or weights is None:
            missing = profile.id if program else "llama-server"
            raise BrainError(f"{missing} is not installed: run `synapses model setup`")
        arguments = (*profile.arguments, "--device", "none") if self.choice.backend == "cpu" else profile.arguments
        context = min(self._context(LLAMA_CPP), profile.context_tokens)
        return ManagedModel(Plan(program, profile.id, str(weights), context, arguments), self.deadline)

    def installed(self, *, with_ollama: bool, needs: Needs = _NO_NEEDS) -> list[Fit]:
        fits = [self.assess(self.profiles[name], LLAMA_CPP, needs) for name in self.own_models]
        for held in ollama_library.held_by(self.server()) if with_ollama else ():
            profile = profile_for(held, self.profiles)
            if needs.tools and profile.id not in self.profiles:
                profile = replace(profile, supports_tools=ollama_library.can_call_tools(self.server(), held.name))
            fits.append(self.assess(profile, OLLAMA, needs))
            if profile.id not in (*self.profiles, self.preferred) and (why := why_avoided(held)):
                fits[-1].rule_out(why)
        return [replace(fit, is_installed=True) for fit in fits]

    def assess(self, profile: Profile, runtime: str, needs: Needs = _NO_NEEDS) -> Fit:
        return assess(profile, runtime, self._hardware(runtime), self._context(runtime), needs)

    def _hardware(self, runtime: str) -> Hardware | None:
        if runtime == OLLAMA:
            return detect() if self.settings.is_server_local else None
        return detect().using(self.choice.backend)

    def _context(self, runtime: str) -> int:
        return context_for(self.settings, self._hardware(runtime) or detect().using("cpu"), runtime)
