"""Serve the tools over MCP on stdin and stdout, for as long as the client lives."""

import os
import threading
import time
from pathlib import Path
from typing import NoReturn

import anyio
from mcp.server.stdio import stdio_server

from synapses.server.protocol import build_server

_PARENT_CHECK_SECONDS = 1.0


def serve(root: Path | None) -> NoReturn:
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    server = build_server(root, is_shared=False)

    async def run() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
    os._exit(0)  # Without waiting for a build in progress, which the next process takes up.


def _exit_with_parent(parent: int) -> None:
    """A killed client does not close our input if another of its children has the pipe too."""
    import psutil

    # Windows does not give an orphan a new parent.
    while os.getppid() == parent and (os.name != "nt" or psutil.pid_exists(parent)):
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(0)
