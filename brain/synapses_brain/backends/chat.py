"""The interface through which the tiers and the explorer use a chat model."""

from itertools import cycle
from typing import Protocol

from msgspec import Struct

from synapses_graph.model import Json


class Prompt(Struct, frozen=True):
    instructions: str  # Fixed for each tier and sent first, so that the server's prompt cache is hit.
    user_message: str
    schema: Json
    max_reply_tokens: int
    later_messages: tuple[str, ...] = ()  # The model's messages and ours alternate here.

    @property
    def messages(self) -> list[Json]:
        turns = zip(cycle(("user", "assistant")), (self.user_message, *self.later_messages))
        return [{"role": role, "content": text} for role, text in (("system", self.instructions), *turns)]


class ChatCompletion(Struct, frozen=True):
    text: str
    tokens_read: int  # This is 0 if the server does not report it.
    tokens_written: int


class ChatModel(Protocol):
    name: str
    cache_key: str  # This changes whenever the same prompt could get another reply.
    context_tokens: int

    def complete(self, prompt: Prompt) -> ChatCompletion:
        """Return a finished reply to the whole, untruncated prompt. The reply may still not fit the schema."""
