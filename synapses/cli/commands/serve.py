"""Start the MCP server that clients reach over HTTP."""

from typing import Any

from click import IntRange, command, option

from synapses.cli.help import CliCommand
from synapses.cli.options import ROOT_OPTION
from synapses.operations.base import HelpTopic
from synapses.project import Project


@command(cls=CliCommand, topic=HelpTopic.UPKEEP, examples=("--port 8765",))
@option("--host", default="127.0.0.1", help="The address to listen on. The default is 127.0.0.1.")
@option(
    "--port", default=8765, type=IntRange(0, 65535), metavar="N", help="The default is 8765. 0 takes any free port."
)
@option("--token-file", metavar="FILE", help="The file with the bearer token. It is made if it is missing.")
@option("--allow-host", "hosts", multiple=True, metavar="NAME", help="A host name that clients use. Repeatable.")
@option("--allow-origin", "origins", multiple=True, metavar="URL", help="An Origin header to accept. Repeatable.")
@ROOT_OPTION
def serve(root: str | None, **options: Any) -> None:
    """Serve MCP over HTTP, to clients that have the token."""
    folder = Project(root).root

    from synapses.server import http

    http.serve(folder, **options)
