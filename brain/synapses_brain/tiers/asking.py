"""Put one call's questions to its models: within the context and the deadline, from the cache if possible."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from synapses_brain.backends.chat import ChatModel, Prompt
from synapses_brain.backends.cross_encoder import scores_of
from synapses_brain.backends.server import objects_at
from synapses_brain.deadline import Deadline
from synapses_brain.faults import BrainError, TimedOutError, TooLongError
from synapses_brain.runtime import cache, pace
from synapses_brain.runtime.access import Access
from synapses_brain.runtime.backoff import backing_off
from synapses_brain.settings import BrainSettings
from synapses_graph.context.reply import size_of
from synapses_graph.model import Json

Shape = TypeVar("Shape", bound=BaseModel)
T = TypeVar("T")
_Backoff = AbstractContextManager[None]

_TEMPLATE_TOKENS = 40
_SHARES_TRIED = (1.0, 0.55, 0.3)
_LEAST_BYTES = 700
_ALL_OF_IT = 1_000_000
_WRITING_SHARE = 0.4  # Of the time.
_REPLY_BYTES_PER_TOKEN = 1.5  # With slack, as models pad JSON with spaces.


class RenderedQuestion(NamedTuple):
    text: str
    schema: Json
    labels: Sequence[str] = ()  # The labels of the candidates that there was room for.


class Question(Protocol[Shape]):
    instructions: str
    shape: type[Shape]
    reply_bytes: tuple[int, int]  # The longest reply that the schema allows at a verbosity of 0, and of 1.

    def write(self, room: int, fullness: float) -> RenderedQuestion:
        """Return the question in at most `max_bytes`, with the schema for a reply of a `verbosity` from 0 to 1."""

    def check(self, reply: Shape, labels: Sequence[str]) -> None:
        """Raise BrainError if the whole reply is unusable. By default, one bad item does not cost the others."""
        return


class _Plan(NamedTuple):
    room: int
    fullness: float
    reply_bytes: float
    reply_tokens: int


class Models:
    def __init__(
        self, settings: BrainSettings, users_urls: Collection[str], started: float, *, remembers: bool = True
    ) -> None:
        """Unless it `remembers`, nothing is cached and no server is rested, as when it is being timed."""
        self.settings = settings
        self.used: list[str] = []  # The names of those that have answered.
        self._deadline = Deadline(settings.timeout_seconds, started)
        self._access = Access(settings, users_urls, self._deadline)
        self._remembers = remembers
        # If indexing took most of the time, a timeout says nothing of the server.
        self._has_a_fair_chance = self._deadline.left > settings.timeout_seconds / 2

    @cached_property
    def _chat(self) -> ChatModel:
        with self._turn(self.settings.url, self._access.own_models):
            return self._access.chat()

    def _turn(self, *what: object) -> _Backoff:
        """A model that is too slow for one question may still do for another, or with a longer timeout."""
        key = [*what, self._deadline.seconds]
        return backing_off(key, is_to_blame=self._has_a_fair_chance) if self._remembers else nullcontext()

    def ask(self, question: Question[Shape], share_of_time: float) -> tuple[Shape, RenderedQuestion]:
        """Return the reply, and the rendering of the question that it was checked against."""
        chat, plan = self._chat, self._plan(question, share_of_time)
        # The cache key is the question in full, so that a reply is found again however much time there is.
        planned, rendered = question.write(plan.room, plan.fullness), question.write(_ALL_OF_IT, 1.0)
        key = [chat.identity, question.instructions, rendered.text, rendered.schema]
        size = size_of(planned.text) + plan.reply_bytes * pace.WRITING_COST

        def attempt(share: float) -> str:
            nonlocal rendered
            rendered = planned if share == 1 else question.write(int(size_of(planned.text) * share), plan.fullness)
            return self._complete(
                Prompt(question.instructions, rendered.text, rendered.schema, plan.reply_tokens), plan
            )

        backoff = self._turn(self.settings.url, self.settings.model, question.shape.__name__)
        reply = self._cached(key, size, backoff, attempt, lambda text: _read(text, question, rendered.labels))
        self.used.append(chat.name)
        return reply, rendered

    def _plan(self, question: Question[Shape], share_of_time: float) -> _Plan:
        chat, fixed = self._chat, size_of(question.instructions)
        work = pace.pace_of(chat.identity) * self._deadline.left * share_of_time - fixed
        briefest, fullest = question.reply_bytes
        reply_bytes = min(max(work * _WRITING_SHARE / pace.WRITING_COST, briefest), fullest)
        reply_tokens = min(int(fullest / _REPLY_BYTES_PER_TOKEN), chat.context_tokens // 2)
        room = int((chat.context_tokens - reply_tokens - _TEMPLATE_TOKENS) * pace.BYTES_PER_TOKEN) - fixed
        room = min(room, max(int(work - reply_bytes * pace.WRITING_COST), _LEAST_BYTES))
        return _Plan(room, (reply_bytes - briefest) / (fullest - briefest), reply_bytes, reply_tokens)

    def _complete(self, prompt: Prompt, plan: _Plan) -> str:
        chat, read, began = self._chat, size_of(prompt.instructions + prompt.material), time.monotonic()
        try:
            text = chat.complete(prompt).text
        except TimedOutError:
            planned = read + plan.reply_bytes * pace.WRITING_COST
            if planned / (time.monotonic() - began) < 2 * pace.pace_of(chat.identity):
                pace.record(chat.identity, planned / 2, time.monotonic() - began)
            raise
        pace.record(chat.identity, read + size_of(text) * pace.WRITING_COST, time.monotonic() - began)
        return text

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        reranker = self.settings.cross_encoder
        assert reranker is not None
        server = self._access.server(reranker.url)
        with self._turn(reranker.url):
            names = [model.get("id") for model in objects_at(server.call("/v1/models").body, "data")]

        def attempt(share: float) -> str:
            asked, *offered = (text[: int(len(text) * share)] for text in (query, *texts))
            return json.dumps(scores_of(server, reranker.model, asked, offered))

        key = [server.name, reranker.model, names, query, texts]
        scores = self._cached(key, 0, self._turn(reranker.url, reranker.model), attempt, _floats)
        self.used.append(reranker.model or "reranker")
        return scores

    def _cached(
        self, key: object, size: float, backoff: _Backoff, attempt: Callable[[float], str], read: Callable[[str], T]
    ) -> T:
        """Only a usable reply is cached, and it is reused until there is time for a question of twice its `size`."""
        if self._remembers and (kept := cache.recall(key)):
            kept_size, _, text = kept.partition("\n")
            with suppress(BrainError, ValueError):
                if size <= 2 * float(kept_size):
                    return read(text)
        with backoff:
            text = _shrinking(attempt)
        value = read(text)
        if self._remembers:
            cache.remember(key, f"{size}\n{text}")
        return value


def _floats(text: str) -> list[float]:
    return [float(score) for score in json.loads(text)]


def _shrinking(attempt: Callable[[float], T]) -> T:
    for share in _SHARES_TRIED[:-1]:
        with suppress(TooLongError):
            return attempt(share)
    return attempt(_SHARES_TRIED[-1])


def _read(text: str, question: Question[Shape], labels: Sequence[str]) -> Shape:
    """Some servers ignore a schema that they cannot follow, and say nothing."""
    try:
        reply = question.shape.model_validate_json(text)
    except ValidationError as error:
        is_json = error.errors()[0]["type"] != "json_invalid"
        raise BrainError(f"the model's reply {'does not fit the schema' if is_json else 'is not valid JSON'}") from None
    question.check(reply, labels)
    return reply
