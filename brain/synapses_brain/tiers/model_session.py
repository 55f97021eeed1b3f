"""Send one call's questions to the models, sized to the context and the deadline, and cache the replies."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from synapses_brain.backends.chat import ChatModel, Prompt
from synapses_brain.backends.cross_encoder import score_texts
from synapses_brain.backends.http_client import json_objects_at
from synapses_brain.deadline import Deadline
from synapses_brain.errors import BrainError, PromptTooLongError, TimedOutError
from synapses_brain.runtime import cache, throughput
from synapses_brain.runtime.backoff import circuit_breaker
from synapses_brain.runtime.provider import ModelProvider
from synapses_brain.runtime.throughput import BYTES_PER_TOKEN, WRITE_TO_READ_COST
from synapses_brain.settings import BrainSettings
from synapses_graph.context.reply import utf8_size
from synapses_graph.model import Json

ReplyT = TypeVar("ReplyT", bound=BaseModel)
T = TypeVar("T")
_Backoff = AbstractContextManager[None]

_TEMPLATE_OVERHEAD_TOKENS = 40
_RETRY_SIZE_FACTORS = (1.0, 0.55, 0.3)
_MIN_PROMPT_BYTES = 700
_UNLIMITED_BYTES = 1_000_000
_WRITING_TIME_SHARE = 0.4  # This share of the time is planned for writing the reply.
_REPLY_BYTES_PER_TOKEN = 1.5  # This is low, as models pad JSON with spaces.


class RenderedQuestion(NamedTuple):
    text: str
    schema: Json
    candidate_labels: Sequence[str] = ()  # The labels of the candidates that there was room for.


class ModelQuestion(Protocol[ReplyT]):
    instructions: str
    reply_type: type[ReplyT]
    reply_bytes_range: tuple[int, int]  # The longest reply that the schema allows at a verbosity of 0, and of 1.

    def render(self, max_bytes: int, verbosity: float) -> RenderedQuestion:
        """Return the question in at most `max_bytes`, with the schema for a reply of a `verbosity` from 0 to 1."""

    def validate(self, reply: ReplyT, labels: Sequence[str]) -> None:
        """Raise BrainError if the whole reply is unusable. By default, one bad item does not cost the others."""
        return


class _PromptSizePlan(NamedTuple):
    prompt_bytes: int
    verbosity: float
    reply_bytes: float
    reply_tokens: int


class ModelSession:
    def __init__(
        self, settings: BrainSettings, trusted_urls: Collection[str], started: float, *, use_cache: bool = True
    ) -> None:
        """Without `use_cache`, no reply is cached and no failure causes a backoff, as an evaluation needs."""
        self.settings = settings
        self.used: list[str] = []
        self._deadline = Deadline(settings.timeout_seconds, started)
        self._provider = ModelProvider(settings, trusted_urls, self._deadline)
        self._uses_cache = use_cache
        # If indexing took most of the time, a timeout is not the server's fault.
        self._had_enough_time = self._deadline.seconds_left > settings.timeout_seconds / 2

    @cached_property
    def _chat_model(self) -> ChatModel:
        with self._backoff_for(self.settings.url, self._provider.local_models):
            return self._provider.chat_model()

    def _backoff_for(self, *what: object) -> _Backoff:
        """Back off by question and timeout, as a model that is too slow for one may still do for another."""
        key = [*what, self._deadline.total_seconds]
        return circuit_breaker(key, records_failure=self._had_enough_time) if self._uses_cache else nullcontext()

    def ask(self, question: ModelQuestion[ReplyT], time_share: float) -> tuple[ReplyT, RenderedQuestion]:
        """Return the reply, and the rendering of the question that it was checked against."""
        chat, plan = self._chat_model, self._plan_sizes(question, time_share)
        # The cache key is the question in full, so that a reply is found again however much time there is.
        planned, rendered = question.render(plan.prompt_bytes, plan.verbosity), question.render(_UNLIMITED_BYTES, 1.0)
        key = [chat.cache_key, question.instructions, rendered.text, rendered.schema]
        size = utf8_size(planned.text) + plan.reply_bytes * WRITE_TO_READ_COST

        def attempt(share: float) -> str:
            nonlocal rendered
            rendered = planned if share == 1 else question.render(int(utf8_size(planned.text) * share), plan.verbosity)
            prompt = Prompt(question.instructions, rendered.text, rendered.schema, plan.reply_tokens)
            return self._complete_timed(prompt, plan)

        backoff = self._backoff_for(self.settings.url, self.settings.model, question.reply_type.__name__)
        reply = self._cached_or_fetch(key, size, backoff, attempt, lambda text: _parse_reply(text, question, rendered))
        self.used.append(chat.name)
        return reply, rendered

    def _plan_sizes(self, question: ModelQuestion[ReplyT], time_share: float) -> _PromptSizePlan:
        chat, fixed = self._chat_model, utf8_size(question.instructions)
        work = throughput.model_bytes_per_second(chat.cache_key) * self._deadline.seconds_left * time_share - fixed
        briefest, fullest = question.reply_bytes_range
        reply_bytes = min(max(work * _WRITING_TIME_SHARE / WRITE_TO_READ_COST, briefest), fullest)
        reply_tokens = min(int(fullest / _REPLY_BYTES_PER_TOKEN), chat.context_tokens // 2)
        max_bytes = int((chat.context_tokens - reply_tokens - _TEMPLATE_OVERHEAD_TOKENS) * BYTES_PER_TOKEN) - fixed
        max_bytes = min(max_bytes, max(int(work - reply_bytes * WRITE_TO_READ_COST), _MIN_PROMPT_BYTES))
        return _PromptSizePlan(max_bytes, (reply_bytes - briefest) / (fullest - briefest), reply_bytes, reply_tokens)

    def _complete_timed(self, prompt: Prompt, plan: _PromptSizePlan) -> str:
        chat, read, start = self._chat_model, utf8_size(prompt.instructions + prompt.user_message), time.monotonic()
        try:
            text = chat.complete(prompt).text
        except TimedOutError:
            planned = read + plan.reply_bytes * WRITE_TO_READ_COST
            if planned / (time.monotonic() - start) < 2 * throughput.model_bytes_per_second(chat.cache_key):
                throughput.record_model_speed(chat.cache_key, planned / 2, time.monotonic() - start)
            raise
        work = read + utf8_size(text) * WRITE_TO_READ_COST
        throughput.record_model_speed(chat.cache_key, work, time.monotonic() - start)
        return text

    def rerank_scores(self, query: str, texts: Sequence[str]) -> list[float]:
        reranker = self.settings.cross_encoder
        assert reranker is not None
        server = self._provider.client(reranker.url)
        with self._backoff_for(reranker.url):
            names = [model.get("id") for model in json_objects_at(server.request("/v1/models").body, "data")]

        def attempt(share: float) -> str:
            asked, *offered = (text[: int(len(text) * share)] for text in (query, *texts))
            return json.dumps(score_texts(server, reranker.model, asked, offered))

        key = [server.address, reranker.model, names, query, texts]
        scores = self._cached_or_fetch(key, 0, self._backoff_for(reranker.url, reranker.model), attempt, _parse_scores)
        self.used.append(reranker.model or "reranker")
        return scores

    def _cached_or_fetch(
        self, key: object, size: float, backoff: _Backoff, attempt: Callable[[float], str], parse: Callable[[str], T]
    ) -> T:
        """Only a usable reply is cached, and it is reused until there is time for a question of twice its `size`."""
        if self._uses_cache and (entry := cache.read_cached_text(key)):
            cached_size, _, text = entry.partition("\n")
            with suppress(BrainError, ValueError):
                if size <= 2 * float(cached_size):
                    return parse(text)
        with backoff:
            text = _retry_smaller(attempt)
        value = parse(text)
        if self._uses_cache:
            cache.write_cached_text(key, f"{size}\n{text}")
        return value


def _parse_scores(text: str) -> list[float]:
    return [float(score) for score in json.loads(text)]


def _retry_smaller(attempt: Callable[[float], T]) -> T:
    for share in _RETRY_SIZE_FACTORS[:-1]:
        with suppress(PromptTooLongError):
            return attempt(share)
    return attempt(_RETRY_SIZE_FACTORS[-1])


def _parse_reply(text: str, question: ModelQuestion[ReplyT], rendered: RenderedQuestion) -> ReplyT:
    """Validate a reply. Some servers silently ignore a schema that they cannot follow."""
    try:
        reply = question.reply_type.model_validate_json(text)
    except ValidationError as error:
        is_json = error.errors()[0]["type"] != "json_invalid"
        raise BrainError(f"the model's reply {'does not fit the schema' if is_json else 'is not valid JSON'}") from None
    question.validate(reply, rendered.candidate_labels)
    return reply
