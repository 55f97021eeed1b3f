"""Look once at this computer and at the model server, for the commands that report on them."""

import time
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from synapses.config.settings import load_settings, users_brain_urls
from synapses_brain.backends import ollama_library
from synapses_brain.backends.chat import ChatModel
from synapses_brain.deadline import Deadline
from synapses_brain.faults import BrainError
from synapses_brain.runtime.access import Access
from synapses_brain.runtime.fit import LLAMA_CPP, OLLAMA, UNAVAILABLE, Fit, Needs, ranked
from synapses_graph.errors import SynapsesError, quoted

_LOOKING_SECONDS = 10
PATIENT_SECONDS = 1200  # To load a large model from a slow disk, and time it.


class Survey:
    def __init__(self, root: Path, model: str = "") -> None:
        self.root = root
        self.settings = load_settings(root)
        self.brain = replace(self.settings.brain, model=model or self.settings.brain.model)

    def access(self, seconds: float = _LOOKING_SECONDS) -> Access:
        return Access(self.brain, users_brain_urls(self.root), Deadline(seconds, time.monotonic(), "this command's"))

    @cached_property
    def has_ollama(self) -> bool:
        try:
            return ollama_library.is_ollama(self.access().server())
        except BrainError:
            return False

    @property
    def runtime(self) -> str:
        """The one that a set-up would use."""
        return OLLAMA if self.has_ollama else LLAMA_CPP

    def fits(self, needs: Needs) -> list[Fit]:
        """Every profile and installed model, best first."""
        if needs.context < 0:
            raise SynapsesError(f"the context must be a number of tokens, not {needs.context}")
        access = self.access()
        fits = access.installed(with_ollama=self.has_ollama, needs=needs)
        taken = {fit.profile.id for fit in fits}
        fits += [access.assess(p, self.runtime, needs) for p in access.profiles.values() if p.id not in taken]
        preferred = self.brain.preferred_profile
        if preferred and all(fit.profile.id != preferred for fit in fits):
            raise SynapsesError(f"brain.preferred_profile: there is no profile {quoted(preferred)}")
        return ranked(fits, access.preferred)

    def model_in_use(self) -> ChatModel | str:
        """Or why there is none."""
        try:
            return self.access().chat()
        except BrainError as error:
            return str(error)


def proposal(access: Access, runtime: str) -> Fit:
    """On a computer that nothing fits, it is still the smallest, with its warning."""
    fits = [access.assess(p, runtime) for p in access.profiles.values() if (p.ollama if runtime == OLLAMA else p.file)]
    if not fits:
        raise SynapsesError(f"no profile has a source for {runtime}")
    best = ranked(fits, access.settings.preferred_profile)[0]
    return min(fits, key=lambda fit: fit.size_gib) if best.status == UNAVAILABLE else best
