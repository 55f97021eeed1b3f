"""Where each coding agent keeps its list of MCP servers."""

import os
import tomllib
from pathlib import Path
from typing import Any

from msgspec import Struct

from synapses.files import jsonc
from synapses.files.text_file import TextFile
from synapses_graph.errors import SynapsesError

SERVER_NAME = "synapses"


class Client(Struct, frozen=True):
    name: str
    path: str  # In the project, or with `~` in the home folder.
    key: str = "mcpServers"

    def file(self, root: Path) -> TextFile:
        if self.path.startswith("~"):
            real = Path(os.path.realpath(os.path.expanduser(self.path)))
            return TextFile(real.parent, real.name)
        return TextFile(root, self.path)

    def entry(self, root: Path) -> Any:
        """Return ours, or None."""
        text = self.file(root).text
        try:
            settings = tomllib.loads(text) if self.path.endswith(".toml") else jsonc.parse(text.strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise SynapsesError(f"{self.path} cannot be parsed: {error}") from None
        servers = settings.get(self.key) if isinstance(settings, dict) else None
        return servers.get(SERVER_NAME) if isinstance(servers, dict) else None


CLIENTS = (
    Client("claude", ".mcp.json"),
    Client("cursor", ".cursor/mcp.json"),
    Client("vscode", ".vscode/mcp.json", "servers"),
    Client("codex", ".codex/config.toml", "mcp_servers"),
    Client("gemini", ".gemini/settings.json"),
    Client("windsurf", "~/.codeium/windsurf/mcp_config.json"),
    Client("zed", ".zed/settings.json", "context_servers"),
)
