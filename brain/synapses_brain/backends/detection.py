"""Tell which kind of server is at a URL. It is asked each time, as another may have taken its place."""

import re

from synapses_brain.backends.chat import ChatModel, require_leave
from synapses_brain.backends.ollama import Ollama
from synapses_brain.backends.openai_style import OpenAiStyle
from synapses_brain.backends.server import Server
from synapses_brain.settings import BrainSettings

_NOT_IMPLEMENTED = 501
_CLOUD_NAME = re.compile(r"(?i)[:-]cloud\s*$")


def chat_model(server: Server, settings: BrainSettings) -> ChatModel:
    """Ollama is known first, also under `/v1`, as only its own API says whether a model is remote."""
    if _CLOUD_NAME.search(settings.model or ""):  # Even asking about such a name may leave the machine.
        require_leave(settings)
    answer = server.call("/api/version")
    if answer.status >= 500 and answer.status != _NOT_IMPLEMENTED:
        raise server.refusal(answer)
    if isinstance(answer.body.get("version"), str):
        return Ollama(server, settings)
    return OpenAiStyle(server, settings, server.call("/v1/models"))
