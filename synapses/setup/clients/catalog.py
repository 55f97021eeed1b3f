"""List where each coding agent keeps its MCP servers and its instructions, and the signs that it is in use."""

import os
import shutil
from pathlib import Path

from msgspec import Struct

AGENTS_MD = "AGENTS.md"
_COPILOT_GUIDANCE_FILE = ".github/copilot-instructions.md"


class AgentClient(Struct, frozen=True):
    name: str
    display_name: str
    path: str  # This is relative to the project, or starts with `~` for the home folder.
    servers_key: str = "mcpServers"
    # The guidance goes in the first of these files that exists, or else in `default_guidance_file`.
    guidance_files: tuple[str, ...] = ()
    default_guidance_file: str = AGENTS_MD
    marker_paths: tuple[str, ...] = ()
    executables: tuple[str, ...] = ()
    root_variable: str = ""  # Without this, a portable entry relies on the server's working folder.
    needs_transport_type: bool = False
    next_step_hint: str = "restart it"

    @property
    def has_global_config(self) -> bool:
        return self.path.startswith("~")

    def is_in_use(self, root: Path) -> bool:
        paths = (root / os.path.expanduser(path) for path in (self.path, *self.marker_paths))
        return any(map(os.path.exists, paths)) or any(map(shutil.which, self.executables))


_CLIENT_DEFINITIONS = (
    AgentClient(
        "claude",
        "Claude Code",
        ".mcp.json",
        guidance_files=("CLAUDE.md", ".claude/CLAUDE.md"),
        default_guidance_file="CLAUDE.md",
        marker_paths=(".claude", "CLAUDE.md", "~/.claude"),
        executables=("claude",),
        next_step_hint="start it here, and approve the server when it asks",
    ),
    AgentClient(
        "cursor",
        "Cursor",
        ".cursor/mcp.json",
        marker_paths=(".cursor", ".cursorrules", "~/.cursor"),
        executables=("cursor", "cursor-agent"),
        root_variable="${workspaceFolder}",
        next_step_hint="switch the server on in its MCP settings",
    ),
    AgentClient(
        "vscode",
        "VS Code",
        ".vscode/mcp.json",
        "servers",
        guidance_files=(_COPILOT_GUIDANCE_FILE,),
        marker_paths=(".vscode", _COPILOT_GUIDANCE_FILE, "~/.vscode"),
        executables=("code",),
        root_variable="${workspaceFolder}",
        needs_transport_type=True,
        next_step_hint="trust the server when it asks",
    ),
    AgentClient(
        "codex",
        "Codex",
        ".codex/config.toml",
        "mcp_servers",
        marker_paths=(".codex", "~/.codex"),
        executables=("codex",),
        next_step_hint="start it here, and trust the project",
    ),
    AgentClient(
        "gemini",
        "Gemini CLI",
        ".gemini/settings.json",
        default_guidance_file="GEMINI.md",
        marker_paths=(".gemini", "GEMINI.md", "~/.gemini"),
        executables=("gemini",),
    ),
    AgentClient(
        "windsurf",
        "Windsurf",
        "~/.codeium/windsurf/mcp_config.json",
        marker_paths=(".windsurf", ".windsurfrules", "~/.codeium/windsurf"),
        executables=("windsurf",),
    ),
    AgentClient(
        "zed",
        "Zed",
        ".zed/settings.json",
        "context_servers",
        # Zed reads only the first of these files that exists.
        guidance_files=(
            *(".rules", ".cursorrules", ".windsurfrules", ".clinerules", _COPILOT_GUIDANCE_FILE),
            *("AGENT.md", AGENTS_MD, "CLAUDE.md", "GEMINI.md"),
        ),
        marker_paths=(".zed", "~/.config/zed"),
        executables=("zed", "zeditor"),
    ),
)
CLIENTS = {client.name: client for client in _CLIENT_DEFINITIONS}
