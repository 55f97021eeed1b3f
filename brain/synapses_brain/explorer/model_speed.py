"""Time a model on the explorer's own prompt. The wall clock is used, so the figures compare across servers."""

import secrets
import time
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from synapses_brain.backends.chat import ChatModel, Prompt
from synapses_brain.explorer.actions import system_prompt
from synapses_brain.explorer.tool import ExplorerTool
from synapses_brain.runtime import throughput
from synapses_brain.runtime.throughput import BYTES_PER_TOKEN, WRITE_TO_READ_COST
from synapses_brain.tiers.reply_schema import enum_schema, object_schema
from synapses_graph.context.reply import utf8_size

# The tokens read and written by a step or a tier at full size. A slow model gets smaller prompts, to fit the time.
_FIRST_STEP_TOKENS, _LATER_STEP_TOKENS = (1800, 50), (500, 50)
_MODEL_TOKENS_BY_TIER = {"1": (2500, 120), "2": (4500, 450), "3": (5300, 650)}  # Each includes the tiers below it.
_VERDICTS_BY_MAX_SECONDS: Final = ((15, "quick"), (60, "usable"))
_TIMED_REPLY = "The total of the cart is rounded once, at the end, after the coupon and the tax have both been applied."


class ModelSpeed(Struct, frozen=True):
    model: str
    load_seconds: float
    read_tokens_per_second: float
    write_tokens_per_second: float
    first_step_seconds: float
    later_step_seconds: float
    tier_seconds: dict[str, float]
    verdict: str


def measure_speed(chat: ChatModel, tools: Sequence[ExplorerTool]) -> ModelSpeed:
    def time_call(prompt: str, reply: str) -> tuple[int, int, float]:
        """Return tokens read, tokens written and seconds. A random first word defeats the prompt cache."""
        schema = object_schema(a=enum_schema([reply]))
        request = Prompt(f"{secrets.token_hex(2)} {prompt}", f"Say: {reply}", schema, 200)
        start = time.monotonic()
        completion = chat.complete(request)
        read = completion.tokens_read or int(utf8_size(request.instructions + request.user_message) / BYTES_PER_TOKEN)
        written = completion.tokens_written or int(utf8_size(completion.text) / BYTES_PER_TOKEN)
        return read, written, time.monotonic() - start

    first = time_call("", "ok")
    long_prompt = time_call("\n".join([system_prompt(tools), *(tool.description for tool in tools)]), "ok")
    long_reply = time_call("", _TIMED_REPLY)
    reading, writing = _read_write_costs(long_prompt, long_reply)

    def estimate_seconds(tokens: tuple[int, ...]) -> float:
        return round(tokens[0] * reading + tokens[1] * writing, 1)

    read, written, seconds = long_prompt
    throughput.record_model_speed(chat.cache_key, (read + written * WRITE_TO_READ_COST) * BYTES_PER_TOKEN, seconds)
    return ModelSpeed(
        chat.name,
        round(max(first[2] - estimate_seconds(first[:2]), 0), 1),
        round(1 / reading, 1),
        round(1 / writing, 1),
        estimate_seconds(_FIRST_STEP_TOKENS),
        estimate_seconds(_LATER_STEP_TOKENS),
        {tier: estimate_seconds(tokens) for tier, tokens in _MODEL_TOKENS_BY_TIER.items()},
        speed_verdict(estimate_seconds(_FIRST_STEP_TOKENS)),
    )


def _read_write_costs(long_prompt: tuple[int, int, float], long_reply: tuple[int, int, float]) -> tuple[float, float]:
    """Solve two timings for the cost of reading and of writing. If noise spoils that, charge each its whole call."""
    (read_1, written_1, seconds_1), (read_2, written_2, seconds_2) = long_prompt, long_reply
    determinant = read_1 * written_2 - read_2 * written_1 or 1
    reading = (seconds_1 * written_2 - seconds_2 * written_1) / determinant
    writing = (read_1 * seconds_2 - read_2 * seconds_1) / determinant
    if reading > 0 and writing > 0:
        return reading, writing
    return max(seconds_1, 1e-3) / read_1, max(seconds_2, 1e-3) / max(written_2, 1)


def speed_verdict(first_step_seconds: float) -> str:
    return next((verdict for limit, verdict in _VERDICTS_BY_MAX_SECONDS if first_step_seconds <= limit), "slow")
