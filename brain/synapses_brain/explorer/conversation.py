"""The turns so far, and the room and time that are left for more.

Invariant: what a server has accepted never changes, so its cache holds all but the newest turn.
"""

import time

from synapses_brain.backends.chat import ChatModel, Completion, Prompt
from synapses_brain.deadline import Deadline
from synapses_brain.runtime import pace
from synapses_graph.context.reply import size_of
from synapses_graph.model import Json

_TURN_TOKENS = 12  # The chat template's own.
_SHORTEST_ANSWER, _LONGEST_ANSWER = 300, 1800  # Servers fail on a schema with a limit over 2,000.
_TOKENS_BESIDE_THE_TEXT = 200  # For citations, and the spaces that models pad JSON with.
_USUAL_REPLY_BYTES = 500
_LARGEST_RESULT_SHARE = 0.5  # Of what is left, so that there is a step after it.


class Conversation:
    def __init__(self, chat: ChatModel, instructions: str, deadline: Deadline) -> None:
        self._chat, self._instructions, self._deadline = chat, instructions, deadline
        self._turns: list[str] = []
        self._tokens = _tokens_in(instructions)
        self._pace = pace.pace_of(chat.identity)
        self._longest_answer = min(max(chat.context_tokens // 5, _SHORTEST_ANSWER), _LONGEST_ANSWER)

    @property
    def answer_chars(self) -> int:
        in_time = int(self._pace * self._deadline.left / 2 / pace.WRITING_COST)
        return min(max(in_time, _SHORTEST_ANSWER), self._longest_answer)

    @property
    def _reply_tokens(self) -> int:
        return int(self._longest_answer / pace.BYTES_PER_TOKEN) + _TOKENS_BESIDE_THE_TEXT

    def room(self, taken: str = "") -> int:
        """Return the bytes that our next turn may have beside `taken`, and leave the model enough to answer."""
        in_context = (self._chat.context_tokens - self._tokens - self._reply_tokens) * pace.BYTES_PER_TOKEN
        in_time = self._pace * self._deadline.left - _USUAL_REPLY_BYTES * pace.WRITING_COST
        return int((min(in_context, in_time) - size_of(taken)) * _LARGEST_RESULT_SHARE)

    def say(self, text: str, schema: Json) -> Completion:
        first, *later = *self._turns, text
        began = time.monotonic()
        reply = self._chat.complete(Prompt(self._instructions, first, schema, self._reply_tokens, tuple(later)))
        work = size_of(text if later else text + self._instructions) + size_of(reply.text) * pace.WRITING_COST
        if not later:  # Later turns are too short to tell by.
            pace.record(self._chat.identity, work, time.monotonic() - began)
            self._pace = pace.pace_of(self._chat.identity)
        self.add(text, reply.text)
        counted = reply.tokens_read + reply.tokens_written + _TURN_TOKENS
        if counted > self._tokens * 0.6:  # Or the server left out what it had in its cache.
            self._tokens = counted
        return reply

    def add(self, ours: str, models: str) -> None:
        self._turns += [ours, models]
        self._tokens += _tokens_in(ours) + _tokens_in(models)


def _tokens_in(text: str) -> int:
    return int(size_of(text) / pace.BYTES_PER_TOKEN) + _TURN_TOKENS
