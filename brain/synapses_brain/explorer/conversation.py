"""Track the messages exchanged with the model, and the context and time that are left for more.

Invariant: a message that the server has accepted never changes, so its prompt cache holds all but the newest one.
"""

import time

from synapses_brain.backends.chat import ChatCompletion, ChatModel, Prompt
from synapses_brain.deadline import Deadline
from synapses_brain.runtime import throughput
from synapses_brain.runtime.throughput import BYTES_PER_TOKEN, WRITE_TO_READ_COST
from synapses_graph.context.reply import utf8_size
from synapses_graph.model import Json

_TOKENS_PER_MESSAGE = 12  # The chat template adds about this many tokens to each message.
_MIN_ANSWER_CHARS, _MAX_ANSWER_CHARS = 300, 1800  # Servers fail on a schema whose limit is over 2,000.
_REPLY_OVERHEAD_TOKENS = 200  # These are for citations, and for the spaces that models pad JSON with.
_TYPICAL_REPLY_BYTES = 500
_MAX_RESULT_SHARE = 0.5  # A result takes at most this share of the free bytes, so that another step fits.


class Conversation:
    def __init__(self, chat: ChatModel, instructions: str, deadline: Deadline) -> None:
        self._chat, self._instructions, self._deadline = chat, instructions, deadline
        self._messages: list[str] = []
        self._used_tokens = _estimate_tokens(instructions)
        self._throughput = throughput.model_bytes_per_second(chat.cache_key)
        self._answer_chars_cap = min(max(chat.context_tokens // 5, _MIN_ANSWER_CHARS), _MAX_ANSWER_CHARS)
        self._max_reply_tokens = int(self._answer_chars_cap / BYTES_PER_TOKEN) + _REPLY_OVERHEAD_TOKENS

    @property
    def max_answer_chars(self) -> int:
        in_time = int(self._throughput * self._deadline.seconds_left / 2 / WRITE_TO_READ_COST)
        return min(max(in_time, _MIN_ANSWER_CHARS), self._answer_chars_cap)

    def free_bytes(self, taken: str = "") -> int:
        """Return the bytes that the next message may have besides `taken`, leaving the model enough to answer."""
        in_context = (self._chat.context_tokens - self._used_tokens - self._max_reply_tokens) * BYTES_PER_TOKEN
        in_time = self._throughput * self._deadline.seconds_left - _TYPICAL_REPLY_BYTES * WRITE_TO_READ_COST
        return int((min(in_context, in_time) - utf8_size(taken)) * _MAX_RESULT_SHARE)

    def send(self, text: str, schema: Json) -> ChatCompletion:
        first, *later = *self._messages, text
        start = time.monotonic()
        reply = self._chat.complete(Prompt(self._instructions, first, schema, self._max_reply_tokens, tuple(later)))
        work = utf8_size(text if later else text + self._instructions) + utf8_size(reply.text) * WRITE_TO_READ_COST
        if not later:  # Later messages are too short to measure the model's speed by.
            throughput.record_model_speed(self._chat.cache_key, work, time.monotonic() - start)
            self._throughput = throughput.model_bytes_per_second(self._chat.cache_key)
        self.add_exchange(text, reply.text)
        reported = reply.tokens_read + reply.tokens_written + _TOKENS_PER_MESSAGE
        if reported > self._used_tokens * 0.6:  # A lower count means that the server left out its cached tokens.
            self._used_tokens = reported
        return reply

    def add_exchange(self, message: str, reply: str) -> None:
        self._messages += [message, reply]
        self._used_tokens += _estimate_tokens(message) + _estimate_tokens(reply)


def _estimate_tokens(text: str) -> int:
    return int(utf8_size(text) / BYTES_PER_TOKEN) + _TOKENS_PER_MESSAGE
