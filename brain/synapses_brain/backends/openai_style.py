"""Chat with servers that have OpenAI's API, such as llama.cpp, vLLM and LM Studio."""

from synapses_brain.backends.chat import ChatCompletion, Prompt
from synapses_brain.backends.http_client import ModelServerClient, json_count_at, json_objects_at, json_value_at
from synapses_brain.errors import BrainError, TruncatedReplyError
from synapses_brain.settings import BrainSettings

_DEFAULT_CONTEXT_TOKENS = 4096  # This is assumed if the server does not report its context size.
_CONTEXT_SIZE_JSON_PATH = ("default_generation_settings", "n_ctx")


class OpenAiModel:
    def __init__(self, server: ModelServerClient, settings: BrainSettings) -> None:
        models = json_objects_at(server.request_or_raise("/v1/models"), "data")
        # llama.cpp serves its one model under any name.
        model = next((model for model in models if model.get("id") == settings.model), models[0] if models else {})
        self.name = settings.model or str(model.get("id", "")).replace("\\", "/").rpartition("/")[2]
        self._model_id = settings.model or model.get("id")
        self._server = server
        reported = model.get("max_model_len") or json_value_at(server.request("/props").body, *_CONTEXT_SIZE_JSON_PATH)
        max_context = reported if isinstance(reported, int) else _DEFAULT_CONTEXT_TOKENS
        self.context_tokens = min(settings.context_tokens or max_context, max_context)
        weights_size = json_value_at(model, "meta", "size")
        self.cache_key = f"openai {server.address} {self._model_id} {model.get('id')} {weights_size}"

    def complete(self, prompt: Prompt) -> ChatCompletion:
        request = {
            "model": self._model_id,
            "messages": prompt.messages,
            "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.schema}},
            "max_tokens": prompt.max_reply_tokens,
            "temperature": 0,
            "seed": 0,
            "chat_template_kwargs": {"enable_thinking": False},
        }
        body = self._server.request_or_raise("/v1/chat/completions", request)
        content = json_value_at(body, "choices", 0, "message", "content")
        if not isinstance(content, str):
            raise BrainError("the server's reply has no message")
        if json_value_at(body, "choices", 0, "finish_reason") != "stop":
            raise TruncatedReplyError
        usage = body.get("usage")
        return ChatCompletion(content, json_count_at(usage, "prompt_tokens"), json_count_at(usage, "completion_tokens"))
