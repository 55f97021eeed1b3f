"""Tell which kind of server is at a URL. It is asked each time, as another may have taken its place."""

from synapses_brain.backends.chat import ChatModel
from synapses_brain.backends.ollama import Ollama
from synapses_brain.backends.openai_style import OpenAiStyle
from synapses_brain.backends.server import Server
from synapses_brain.settings import BrainSettings


def chat_model(server: Server, settings: BrainSettings) -> ChatModel:
    """Ollama is known first, also under `/v1`, as only its own API says whether a model is remote."""
    if isinstance(server.call("/api/version").body.get("version"), str):
        return Ollama(server, settings)
    return OpenAiStyle(server, settings, server.call("/v1/models"))
