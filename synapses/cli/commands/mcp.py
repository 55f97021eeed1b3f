"""Start the MCP server that a client runs as its child process."""

from contextlib import suppress
from pathlib import Path

from click import command

from synapses.cli.help import CliCommand
from synapses.cli.options import ROOT_OPTION
from synapses.config.roots import enclosing_worktree_root
from synapses.operations.base import HelpTopic
from synapses.project import Project


@command(cls=CliCommand, topic=HelpTopic.UPKEEP, examples=("--path ~/code/shop",))
@ROOT_OPTION
def mcp(root: str | None) -> None:
    """Serve MCP on stdin and stdout."""
    folder = None if root is None else Project(root).root
    with suppress(FileNotFoundError):  # The client's folder may have been deleted.
        folder = folder and (enclosing_worktree_root(folder, Path.cwd()) or folder)

    from synapses.server.stdio import serve

    serve(folder)
