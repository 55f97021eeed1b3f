"""Use Ollama's own chat API. Its OpenAI-style API ignores the context size, and its client cannot stop truncation."""

from synapses_brain.backends.chat import ChatCompletion, Prompt
from synapses_brain.backends.http_client import ModelServerClient, json_count_at, json_value_at
from synapses_brain.backends.ollama_models import require_remote_permission
from synapses_brain.errors import BrainError, TruncatedReplyError
from synapses_brain.settings import BrainSettings
from synapses_graph.errors import quoted
from synapses_graph.model import Json


class OllamaModel:
    def __init__(self, server: ModelServerClient, settings: BrainSettings, name: str, context_tokens: int) -> None:
        self.name = name.strip()
        self._server = server
        details = self._post("/api/show", {"model": self.name})
        if details.get("remote_host") or details.get("remote_model"):
            require_remote_permission(settings, self.name, is_known_remote=True)
        architecture = json_value_at(details, "model_info", "general.architecture")
        max_context = json_count_at(details, "model_info", f"{architecture}.context_length")
        self.context_tokens = min(context_tokens, max_context or context_tokens)
        self.cache_key = f"ollama {server.address} {self.name} {details.get('modified_at')}"

    def complete(self, prompt: Prompt) -> ChatCompletion:
        # Changing `num_ctx` or `shift` reloads the model, so they are the same in every call.
        options = {"num_ctx": self.context_tokens, "num_predict": prompt.max_reply_tokens, "temperature": 0, "seed": 0}
        request = {"model": self.name, "messages": prompt.messages, "format": prompt.schema, "options": options}
        body = self._post("/api/chat", request | dict.fromkeys(("stream", "think", "truncate", "shift"), False))
        content = json_value_at(body, "message", "content")
        if not isinstance(content, str):
            raise BrainError("the server's reply is not one of Ollama's")
        if body.get("done") is not True or body.get("done_reason", "stop") != "stop":
            raise TruncatedReplyError
        return ChatCompletion(content, json_count_at(body, "prompt_eval_count"), json_count_at(body, "eval_count"))

    def _post(self, path: str, request: Json) -> Json:
        response = self._server.request(path, request)
        if response.status == 404 and "model" in response.error_message:
            raise BrainError(f"Ollama has no model {quoted(self.name)}: pull it, or change brain.model")
        if response.status != 200:
            raise self._server.error_for_response(response)
        return response.body
