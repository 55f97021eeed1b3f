"""Time a model on the explorer's own prompt, by the clock, so that the figures mean the same on every server."""

import secrets
import time
from collections.abc import Sequence
from typing import Final

from msgspec import Struct

from synapses_brain.backends.chat import ChatModel, Prompt
from synapses_brain.explorer.protocol import instructions
from synapses_brain.explorer.tool import Tool
from synapses_brain.runtime import pace
from synapses_brain.tiers.material import one_of, record
from synapses_graph.context.reply import size_of

# The tokens that each reads and writes, at full size. A slow model's are cut down to the time that there is.
_FIRST_STEP, _LATER_STEP = (1800, 50), (500, 50)
_TIERS = {"1": (2500, 120), "2": (4500, 450), "3": (5300, 650)}  # Each with those below it.
_VERDICTS: Final = ((15, "quick"), (60, "usable"))
_SENTENCE = "The total of the cart is rounded once, at the end, after the coupon and the tax have both been applied."


class Speed(Struct, frozen=True):
    model: str
    load_seconds: float
    read_tokens_per_second: float
    write_tokens_per_second: float
    first_step_seconds: float
    later_step_seconds: float
    tier_seconds: dict[str, float]
    verdict: str


def measure(chat: ChatModel, tools: Sequence[Tool]) -> Speed:
    def timed(prompt: str, reply: str) -> tuple[int, int, float]:
        """The schema leaves one reply. The first word is new each time, so that no cache helps."""
        asked = Prompt(f"{secrets.token_hex(2)} {prompt}", f"Say: {reply}", record(a=one_of([reply])), 200)
        began = time.monotonic()
        done = chat.complete(asked)
        read = done.tokens_read or int(size_of(asked.instructions + asked.material) / pace.BYTES_PER_TOKEN)
        return read, done.tokens_written or int(size_of(done.text) / pace.BYTES_PER_TOKEN), time.monotonic() - began

    first = timed("", "ok")
    long = timed("\n".join([instructions(tools), *(tool.description for tool in tools)]), "ok")
    wordy = timed("", _SENTENCE)
    reading, writing = _seconds_per_token(long, wordy)

    def seconds(tokens: tuple[int, ...]) -> float:
        return round(tokens[0] * reading + tokens[1] * writing, 1)

    pace.record(chat.identity, (long[0] + long[1] * pace.WRITING_COST) * pace.BYTES_PER_TOKEN, long[2])
    return Speed(
        chat.name,
        round(max(first[2] - seconds(first[:2]), 0), 1),
        round(1 / reading, 1),
        round(1 / writing, 1),
        seconds(_FIRST_STEP),
        seconds(_LATER_STEP),
        {tier: seconds(tokens) for tier, tokens in _TIERS.items()},
        verdict_on(seconds(_FIRST_STEP)),
    )


def _seconds_per_token(long: tuple[int, int, float], wordy: tuple[int, int, float]) -> tuple[float, float]:
    """Each call both reads and writes, which gives two equations. If noise spoils them, each gets all of its time."""
    (read_1, written_1, seconds_1), (read_2, written_2, seconds_2) = long, wordy
    determinant = read_1 * written_2 - read_2 * written_1 or 1
    reading = (seconds_1 * written_2 - seconds_2 * written_1) / determinant
    writing = (read_1 * seconds_2 - read_2 * seconds_1) / determinant
    if reading > 0 and writing > 0:
        return reading, writing
    return max(seconds_1, 1e-3) / read_1, max(seconds_2, 1e-3) / max(written_2, 1)


def verdict_on(first_step_seconds: float) -> str:
    return next((verdict for most, verdict in _VERDICTS if first_step_seconds <= most), "slow")
