"""Make, validate and compare the names of agents. A name tells agents apart, but authenticates nobody."""

import hashlib
import os
import re
from pathlib import Path
from unicodedata import normalize

from synapses.output.user_text import MAX_NAME_CHARS, validate_text
from synapses_graph.errors import SynapsesError
from synapses_graph.text import one_line

_DEFAULT_AGENT_NAME_PATTERN = re.compile(r"agent-(\d{1,9})-[0-9a-f]{8}(?:-[0-9a-f]{6})?")


def default_agent_name() -> str:
    """Return an agent name that is unique to this process, across all machines."""
    return f"agent-{os.getpid()}-{os.urandom(4).hex()}"


def add_worktree_suffix(default: str, root: Path) -> str:
    """Add a hash of the root, so that unnamed agents on one server differ if each has its own worktree."""
    return f"{default}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:6]}"


def is_default_agent_name(name: str) -> bool:
    return _DEFAULT_AGENT_NAME_PATTERN.fullmatch(name) is not None


def has_exited(name: str) -> bool:
    """Return whether an agent has a default name whose process no longer runs on this machine."""
    import psutil

    match = _DEFAULT_AGENT_NAME_PATTERN.fullmatch(name)
    return match is not None and not psutil.pid_exists(int(match[1]))


def has_same_parent_program(name: str) -> bool:
    """Return whether an agent has the default name of a server that an ancestor of this process started."""
    import psutil

    match = _DEFAULT_AGENT_NAME_PATTERN.fullmatch(name)
    try:
        return match is not None and psutil.Process(int(match[1])).parent() in psutil.Process().parents()[:-1]
    except psutil.Error:
        return False


def require_agent_name(agent: str) -> str:
    if not (name := clean_agent_name(agent)):
        raise SynapsesError("say who you are, with `agent` (--agent, or $SYNAPSES_AGENT)")
    return name


def clean_agent_name(agent: str) -> str:
    return one_line(validate_text("agent", agent, MAX_NAME_CHARS), MAX_NAME_CHARS)


def fold_case(text: str) -> str:
    """Normalise case and Unicode. Paths are folded like names, as a teammate's file system may ignore case."""
    return text.lower() if text.isascii() else normalize("NFC", text.casefold())


def is_same_name(one: str, other: str) -> bool:
    return fold_case(one) == fold_case(other)
