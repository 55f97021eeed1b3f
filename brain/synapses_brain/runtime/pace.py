"""How fast each model has been, so that a question can be sized to the time that is left.

A GPU reads in a second what takes a laptop a minute. One size would waste the first, or always time out on the second.
"""

from synapses_brain.runtime import cache

# Work is counted in bytes read. Writing one takes a processor about this many times as long.
WRITING_COST = 4.5
# Code takes about 3.2 with small vocabularies. A server refuses a prompt that is still too long, and it is cut down.
BYTES_PER_TOKEN = 2.8
_UNTRIED = 200.0  # Work a second. About that of the smallest model on one slow core.


def pace_of(model: str) -> float:
    pace = cache.recall_value(["pace", model], float)
    return pace if pace and pace > 0 else _UNTRIED


def record(model: str, work: float, seconds: float) -> None:
    cache.remember_value(["pace", model], work / max(seconds, 0.001))
