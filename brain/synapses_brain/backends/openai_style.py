"""Servers with OpenAI's chat API: llama.cpp, vLLM and LM Studio."""

from synapses_brain.backends.chat import Completion, Prompt
from synapses_brain.backends.server import Server, count_in, inside, objects_at
from synapses_brain.faults import BrainError, CutOffError
from synapses_brain.settings import BrainSettings

_USUAL_CONTEXT = 4096  # Of a server that does not say.
_LLAMA_CPP_CONTEXT_PATH = ("default_generation_settings", "n_ctx")


class OpenAiStyle:
    def __init__(self, server: Server, settings: BrainSettings) -> None:
        models = objects_at(server.require("/v1/models"), "data")
        # llama.cpp serves its one model under any name.
        model = next((model for model in models if model.get("id") == settings.model), models[0] if models else {})
        self.name = settings.model or str(model.get("id", "")).replace("\\", "/").rpartition("/")[2]
        self._id = settings.model or model.get("id")
        self._server = server
        stated = model.get("max_model_len") or inside(server.call("/props").body, *_LLAMA_CPP_CONTEXT_PATH)
        longest = stated if isinstance(stated, int) else _USUAL_CONTEXT
        self.context_tokens = min(settings.context_tokens or longest, longest)
        self.identity = f"openai {server.name} {self._id} {model.get('id')} {inside(model, 'meta', 'size')}"

    def complete(self, prompt: Prompt) -> Completion:
        request = {
            "model": self._id,
            "messages": prompt.messages,
            "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.schema}},
            "max_tokens": prompt.reply_tokens,
            "temperature": 0,
            "seed": 0,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        body = self._server.require("/v1/chat/completions", request)
        content = inside(body, "choices", 0, "message", "content")
        if not isinstance(content, str):
            raise BrainError("the server's reply has no message")
        if inside(body, "choices", 0, "finish_reason") != "stop":
            raise CutOffError
        usage = body.get("usage")
        return Completion(content, count_in(usage, "prompt_tokens"), count_in(usage, "completion_tokens"))
