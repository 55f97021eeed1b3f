"""Agents' names. They tell holders apart, and prove nothing."""

import hashlib
import os
import re
from pathlib import Path
from unicodedata import normalize

from synapses.output.user_text import MAX_NAME_CHARS, checked
from synapses_graph.errors import SynapsesError
from synapses_graph.text import one_line

_DEFAULT_NAME = re.compile(r"agent-(\d{1,9})-[0-9a-f]{8}(?:-[0-9a-f]{6})?")


def default_name() -> str:
    """Unique to this process, on any machine."""
    return f"agent-{os.getpid()}-{os.urandom(4).hex()}"


def in_worktree(default: str, root: Path) -> str:
    """Agents that share a server, each in its own worktree, are different holders even if none gives a name."""
    return f"{default}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:6]}"


def is_a_default(name: str) -> bool:
    return _DEFAULT_NAME.fullmatch(name) is not None


def has_exited(name: str) -> bool:
    """Whether it is the default name of a process of this machine that is gone."""
    import psutil

    match = _DEFAULT_NAME.fullmatch(name)
    return match is not None and not psutil.pid_exists(int(match[1]))


def shares_our_client(name: str) -> bool:
    """Whether it is the default name of a server that was started by a program which this process runs under."""
    import psutil

    match = _DEFAULT_NAME.fullmatch(name)
    try:
        return match is not None and psutil.Process(int(match[1])).parent() in psutil.Process().parents()[:-1]
    except psutil.Error:
        return False


def required(agent: str) -> str:
    if not (name := optional(agent)):
        raise SynapsesError("say who you are, with `agent` (--agent, or $SYNAPSES_AGENT)")
    return name


def optional(agent: str) -> str:
    return one_line(checked("agent", agent, MAX_NAME_CHARS), MAX_NAME_CHARS)


def folded(text: str) -> str:
    """`Bot` is `bot`. So it is with paths, as one of the machines may not tell them apart."""
    return text.lower() if text.isascii() else normalize("NFC", text.casefold())


def is_same(one: str, other: str) -> bool:
    return folded(one) == folded(other)
