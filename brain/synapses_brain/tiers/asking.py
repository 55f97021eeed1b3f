"""Put one call's questions to its models: within the context and the deadline, from the cache if possible."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property, partial
from typing import NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from synapses_brain.backends.chat import ChatModel, Prompt
from synapses_brain.backends.cross_encoder import scores_of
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

_TEMPLATE_TOKENS = 40
_SHARES_TRIED = (1.0, 0.55, 0.3)
_LEAST_BYTES = 700
_ALL_OF_IT = 1_000_000
_WRITING_SHARE = 0.4  # Of the time.
_REPLY_BYTES_PER_TOKEN = 1.5  # With slack, as models pad JSON with spaces.


class Question(Protocol[Shape]):
    instructions: str
    shape: type[Shape]
    reply_bytes: tuple[int, int]  # The most that the schema allows, at its briefest and at its fullest.

    def write(self, room: int, fullness: float) -> tuple[str, Json]:
        """Return the material in so many bytes, and the schema for a reply that is from 0 to 1 of the way to full."""

    def check(self, reply: Shape) -> None:
        """Refuse a reply that does not fit what was last written."""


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

    def _turn(self, *what: object) -> AbstractContextManager[None]:
        """A model that is too slow for one question may still do for another, or with a longer timeout."""
        key = [*what, self._deadline.seconds]
        return backing_off(key, is_to_blame=self._has_a_fair_chance) if self._remembers else nullcontext()

    def ask(self, question: Question[Shape], share_of_time: float) -> Shape:
        """It is cached as if asked in full, so that a reply is found again whatever time there is."""
        chat, plan = self._chat, self._plan(question, share_of_time)
        size = size_of(question.write(plan.room, plan.fullness)[0]) + plan.reply_bytes * pace.WRITING_COST
        key = [chat.identity, question.instructions, *question.write(_ALL_OF_IT, 1.0)]

        def fetch() -> str:
            with self._turn(self.settings.url, self.settings.model, question.shape.__name__):
                return _shrinking(partial(self._complete, question, plan))

        reply = self._cached(key, size, fetch, lambda text: _read(text, question))
        self.used.append(chat.name)
        return reply

    def _plan(self, question: Question[Shape], share_of_time: float) -> _Plan:
        chat, fixed = self._chat, size_of(question.instructions)
        work = pace.pace_of(chat.identity) * self._deadline.left * share_of_time - fixed
        briefest, fullest = question.reply_bytes
        reply_bytes = min(max(work * _WRITING_SHARE / pace.WRITING_COST, briefest), fullest)
        reply_tokens = min(int(fullest / _REPLY_BYTES_PER_TOKEN), chat.context_tokens // 2)
        room = int((chat.context_tokens - reply_tokens - _TEMPLATE_TOKENS) * pace.BYTES_PER_TOKEN) - fixed
        room = min(room, max(int(work - reply_bytes * pace.WRITING_COST), _LEAST_BYTES))
        return _Plan(room, (reply_bytes - briefest) / (fullest - briefest), reply_bytes, reply_tokens)

    def _complete(self, question: Question[Shape], plan: _Plan, share_of_size: float) -> str:
        chat = self._chat
        material, schema = question.write(plan.room, plan.fullness)
        if share_of_size < 1:
            material, schema = question.write(int(size_of(material) * share_of_size), plan.fullness)
        read, began = size_of(question.instructions + material), time.monotonic()
        try:
            text = chat.complete(Prompt(question.instructions, material, schema, plan.reply_tokens)).text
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
            listing = server.call("/v1/models").body.get("data")
        names = [model.get("id") for model in listing if isinstance(model, dict)] if isinstance(listing, list) else []

        def attempt(share: float) -> str:
            asked, *offered = (text[: int(len(text) * share)] for text in (query, *texts))
            return json.dumps(scores_of(server, reranker.model, asked, offered))

        def fetch() -> str:
            with self._turn(reranker.url, reranker.model):
                return _shrinking(attempt)

        scores = self._cached([server.name, reranker.model, names, query, texts], 0, fetch, _floats)
        self.used.append(reranker.model or "reranker")
        return scores

    def _cached(self, key: object, size: float, fetch: Callable[[], str], read: Callable[[str], T]) -> T:
        """Only a reply that was of use is kept, and only until there is time for a question of twice its `size`."""
        if self._remembers and (kept := cache.recall(key)):
            kept_size, _, text = kept.partition("\n")
            with suppress(BrainError, ValueError):
                if size <= 2 * float(kept_size):
                    return read(text)
        text = fetch()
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


def _read(text: str, question: Question[Shape]) -> Shape:
    """Some servers ignore a schema that they cannot follow, and say nothing."""
    try:
        reply = question.shape.model_validate_json(text)
    except ValidationError as error:
        is_json = error.errors()[0]["type"] != "json_invalid"
        raise BrainError(f"the model's reply {'does not fit the schema' if is_json else 'is not valid JSON'}") from None
    question.check(reply)
    return reply
