"""Ollama, by its own API. The OpenAI-style one ignores the context's size, and the client cannot stop truncation."""

from synapses_brain.backends.chat import Completion, Prompt
from synapses_brain.backends.ollama_library import require_leave
from synapses_brain.backends.server import Server, count_in, inside
from synapses_brain.faults import BrainError, CutOffError
from synapses_brain.settings import BrainSettings
from synapses_graph.errors import quoted
from synapses_graph.model import Json


class Ollama:
    def __init__(self, server: Server, settings: BrainSettings, name: str, context_tokens: int) -> None:
        self.name = name.strip()
        self._server = server
        shown = self._require("/api/show", {"model": self.name})
        if shown.get("remote_host") or shown.get("remote_model"):
            require_leave(settings, self.name, is_known_remote=True)
        architecture = inside(shown, "model_info", "general.architecture")
        longest = count_in(shown, "model_info", f"{architecture}.context_length")
        self.context_tokens = min(context_tokens, longest or context_tokens)
        self.identity = f"ollama {server.name} {self.name} {shown.get('modified_at')}"

    def complete(self, prompt: Prompt) -> Completion:
        # A change of `num_ctx` or `shift` loads the model again, so they are the same in every call.
        options = {"num_ctx": self.context_tokens, "num_predict": prompt.reply_tokens, "temperature": 0, "seed": 0}
        request = {"model": self.name, "messages": prompt.messages, "format": prompt.schema, "options": options}
        body = self._require("/api/chat", request | dict.fromkeys(("stream", "think", "truncate", "shift"), False))
        content = inside(body, "message", "content")
        if not isinstance(content, str):
            raise BrainError("the server's reply is not one of Ollama's")
        if body.get("done") is not True or body.get("done_reason", "stop") != "stop":
            raise CutOffError
        return Completion(content, count_in(body, "prompt_eval_count"), count_in(body, "eval_count"))

    def _require(self, path: str, request: Json) -> Json:
        answer = self._server.call(path, request)
        if answer.status == 404 and "model" in answer.complaint:
            raise BrainError(f"Ollama has no model {quoted(self.name)}: pull it, or change brain.model")
        if answer.status != 200:
            raise self._server.refusal(answer)
        return answer.body
