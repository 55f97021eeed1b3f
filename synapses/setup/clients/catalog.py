"""Where each coding agent keeps its servers and its instructions, and the signs that it is in use."""

import os
import shutil
from pathlib import Path

from msgspec import Struct

SHARED_GUIDANCE = "AGENTS.md"
_COPILOT_GUIDANCE = ".github/copilot-instructions.md"


class Client(Struct, frozen=True):
    name: str
    title: str
    path: str  # In the project, or with `~` in the home folder.
    key: str = "mcpServers"
    # Our lines go to the first of these that exists, or else to `new_guidance`.
    guidance: tuple[str, ...] = ()
    new_guidance: str = SHARED_GUIDANCE
    traces: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    root_variable: str = ""  # Without one, a file that is shared relies on the folder that servers are started in.
    names_transport: bool = False
    next_step: str = "restart it"

    @property
    def is_for_all_projects(self) -> bool:
        return self.path.startswith("~")

    def is_in_use(self, root: Path) -> bool:
        return any(os.path.exists(root / os.path.expanduser(trace)) for trace in (self.path, *self.traces)) or any(
            map(shutil.which, self.programs)
        )


_ALL = (
    Client(
        "claude",
        "Claude Code",
        ".mcp.json",
        guidance=("CLAUDE.md", ".claude/CLAUDE.md"),
        new_guidance="CLAUDE.md",
        traces=(".claude", "CLAUDE.md", "~/.claude"),
        programs=("claude",),
        next_step="start it here, and approve the server when it asks",
    ),
    Client(
        "cursor",
        "Cursor",
        ".cursor/mcp.json",
        traces=(".cursor", ".cursorrules", "~/.cursor"),
        programs=("cursor", "cursor-agent"),
        root_variable="${workspaceFolder}",
        next_step="switch the server on in its MCP settings",
    ),
    Client(
        "vscode",
        "VS Code",
        ".vscode/mcp.json",
        "servers",
        guidance=(_COPILOT_GUIDANCE,),
        traces=(".vscode", _COPILOT_GUIDANCE, "~/.vscode"),
        programs=("code",),
        root_variable="${workspaceFolder}",
        names_transport=True,
        next_step="trust the server when it asks",
    ),
    Client(
        "codex",
        "Codex",
        ".codex/config.toml",
        "mcp_servers",
        traces=(".codex", "~/.codex"),
        programs=("codex",),
        next_step="start it here, and trust the project",
    ),
    Client(
        "gemini",
        "Gemini CLI",
        ".gemini/settings.json",
        new_guidance="GEMINI.md",
        traces=(".gemini", "GEMINI.md", "~/.gemini"),
        programs=("gemini",),
    ),
    Client(
        "windsurf",
        "Windsurf",
        "~/.codeium/windsurf/mcp_config.json",
        traces=(".windsurf", ".windsurfrules", "~/.codeium/windsurf"),
        programs=("windsurf",),
    ),
    Client(
        "zed",
        "Zed",
        ".zed/settings.json",
        "context_servers",
        # Zed reads only the first that exists.
        guidance=(
            *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", _COPILOT_GUIDANCE),
            *("AGENT.md", SHARED_GUIDANCE, "CLAUDE.md", "GEMINI.md"),
        ),
        traces=(".zed", "~/.config/zed"),
        programs=("zed", "zeditor"),
    ),
)
CLIENTS = {client.name: client for client in _ALL}
