"""Remember how fast each model has been, so that a question can be sized to the time that is left.

A GPU reads in a second what takes a laptop a minute. A fixed size would waste the GPU, or time out on the laptop.
"""

from synapses_brain.runtime import cache

# Work is counted in bytes read. On a CPU, writing a byte takes about this many times as long as reading one.
WRITE_TO_READ_COST = 4.5
# Code has about 3.2 bytes a token with small vocabularies. If a server still finds a prompt too long, it is cut.
BYTES_PER_TOKEN = 2.8
_DEFAULT_BYTES_PER_SECOND = 200.0  # This is about the smallest model on one slow core.


def model_bytes_per_second(model: str) -> float:
    measured = cache.read_cached_json(["pace", model], float)
    return measured if measured and measured > 0 else _DEFAULT_BYTES_PER_SECOND


def record_model_speed(model: str, work: float, seconds: float) -> None:
    cache.write_cached_json(["pace", model], work / max(seconds, 0.001))
