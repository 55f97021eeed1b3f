"""Build and check the command by which a client starts the Synapses MCP server."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from synapses.setup.clients.catalog import AgentClient
from synapses_graph.errors import quoted
from synapses_graph.model import Json

PROGRAM_NAME = "synapses"
SERVER_ENTRY_KEYS = ("type", "command", "args")


def synapses_command() -> list[str]:
    """Use the full path, as an editor that was started from the desktop does not have the shell's PATH."""
    script = shutil.which(PROGRAM_NAME, path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", PROGRAM_NAME]


def server_entry(client: AgentClient, root: Path, *, is_portable: bool) -> Json:
    words = [*synapses_command(), "mcp", "--path", str(root)]
    if is_portable and not client.has_global_config:
        words = [PROGRAM_NAME, "mcp", *(["--path", client.root_variable] if client.root_variable else [])]
    return ({"type": "stdio"} if client.needs_transport_type else {}) | {"command": words[0], "args": words[1:]}


def is_http_entry(entry: Json) -> bool:
    return any("url" in key.lower() for key in entry)


def has_only_generated_fields(entry: Json) -> bool:
    words = entry.get("args")
    if not isinstance(words, list) or "mcp" not in words or entry.keys() - SERVER_ENTRY_KEYS:
        return False
    return words[words.index("mcp") + 1 :] in ([], ["--path", served_folder(entry)])


def served_folder(entry: object) -> str | None:
    arguments = entry.get("args") if isinstance(entry, dict) else None
    if not isinstance(arguments, list) or "--path" not in arguments[:-1]:
        return None
    return str(arguments[arguments.index("--path") + 1])


def why_not_started(entry: object, root: Path) -> str | None:
    """Say why an entry would not serve this project. A value with a variable passes, as only the client expands it."""
    if isinstance(entry, dict) and is_http_entry(entry):
        return None
    command, folder = entry.get("command") if isinstance(entry, dict) else None, served_folder(entry)
    if not _is_executable(command, root):
        return f"starts {quoted(str(command))}, which is not a program here"
    if folder and "$" not in folder and not _is_same_folder(root, folder):
        return f"serves another folder, {quoted(folder, 200)}"
    return None


def _is_same_folder(root: Path, folder: str) -> bool:
    try:
        return root.samefile(root / os.path.expanduser(folder))
    except (OSError, ValueError):
        return False


def _is_executable(command: object, root: Path) -> bool:
    if not isinstance(command, str) or "\0" in command:
        return False
    return "$" in command or bool(shutil.which(str(root / command) if os.path.dirname(command) else command))
