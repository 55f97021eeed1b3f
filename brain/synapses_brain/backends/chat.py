"""All that the tiers and the explorer know of a chat model."""

from itertools import cycle
from typing import Protocol

from msgspec import Struct

from synapses_graph.model import Json


class Prompt(Struct, frozen=True):
    instructions: str  # The same for every call of a tier, and first, so that the server's cache has it.
    material: str
    schema: Json
    reply_tokens: int
    later_turns: tuple[str, ...] = ()  # The model's and ours, by turns.

    @property
    def messages(self) -> list[Json]:
        turns = zip(cycle(("user", "assistant")), (self.material, *self.later_turns))
        return [{"role": role, "content": text} for role, text in (("system", self.instructions), *turns)]


class Completion(Struct, frozen=True):
    text: str
    tokens_read: int  # 0 if the server does not say.
    tokens_written: int


class ChatModel(Protocol):
    name: str
    identity: str  # Differs whenever the same prompt could get another reply.
    context_tokens: int

    def complete(self, prompt: Prompt) -> Completion:
        """Return a reply that the model finished, to the whole prompt. It may still not fit the schema."""
