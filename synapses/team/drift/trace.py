"""The calls that each agent has made to this process. A drift check compares them with what the agent reports."""

import hashlib
import json
import threading
from collections import OrderedDict, deque
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from synapses.team.agents import folded
from synapses_graph.model import Json

_MAX_AGENTS, _MAX_CALLS = 256, 60


@dataclass
class Call:
    tool: str
    fingerprint: str  # Of its arguments and its reply: asking again is no circle if the answer has changed.
    has_failed: bool
    is_new: bool = True  # Since the last check.


_calls: OrderedDict[tuple[Path, str], deque[Call]] = OrderedDict()
_lock = threading.Lock()


def record(root: Path, agent: str, tool: str, arguments: Json, reply: str, *, has_failed: bool) -> None:
    fingerprint = hashlib.sha256(json.dumps([tool, arguments, reply], sort_keys=True).encode()).hexdigest()
    with _lock:
        key = root, folded(agent)
        _calls.setdefault(key, deque(maxlen=_MAX_CALLS)).append(Call(tool, fingerprint, has_failed))
        _calls.move_to_end(key)
        if len(_calls) > _MAX_AGENTS:
            _calls.popitem(last=False)


def take(root: Path, agent: str) -> list[Call]:
    with _lock:
        kept = _calls.get((root, folded(agent)), deque())
        calls = list(map(copy, kept))
        for call in kept:
            call.is_new = False
    return calls


def forget(root: Path, agent: str) -> None:
    with _lock:
        _calls.pop((root, folded(agent)), None)
