"""Log each agent's recent tool calls to this process, which a drift check compares with what the agent reports."""

import hashlib
import json
import threading
from collections import OrderedDict, deque
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from synapses.team.agents import fold_case
from synapses_graph.model import Json

_MAX_AGENTS, _MAX_CALLS_PER_AGENT = 256, 60


@dataclass
class TracedCall:
    tool: str
    digest: str  # This covers the reply too, as asking again is not circling if the answer has changed.
    has_failed: bool
    is_since_last_check: bool = True


_recent_calls_by_agent: OrderedDict[tuple[Path, str], deque[TracedCall]] = OrderedDict()
_lock = threading.Lock()


def trace_tool_call(root: Path, agent: str, tool: str, arguments: Json, reply: str, *, has_failed: bool) -> None:
    digest = hashlib.sha256(json.dumps([tool, arguments, reply], sort_keys=True).encode()).hexdigest()
    with _lock:
        key = root, fold_case(agent)
        _recent_calls_by_agent.setdefault(key, deque(maxlen=_MAX_CALLS_PER_AGENT)).append(
            TracedCall(tool, digest, has_failed)
        )
        _recent_calls_by_agent.move_to_end(key)
        if len(_recent_calls_by_agent) > _MAX_AGENTS:
            _recent_calls_by_agent.popitem(last=False)


def read_calls_and_mark_checked(root: Path, agent: str) -> list[TracedCall]:
    with _lock:
        logged = _recent_calls_by_agent.get((root, fold_case(agent)), deque())
        calls = list(map(copy, logged))
        for call in logged:
            call.is_since_last_check = False
    return calls


def clear_calls(root: Path, agent: str) -> None:
    with _lock:
        _recent_calls_by_agent.pop((root, fold_case(agent)), None)
