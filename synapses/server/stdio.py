"""Serve the tools over MCP on stdin and stdout, for as long as the client lives."""

import os
import threading
import time
from pathlib import Path
from typing import NoReturn, TextIO

import anyio
from mcp.server.stdio import stdio_server

from synapses.server.bounded_input import BoundedInput
from synapses.server.protocol import build_server

_PARENT_CHECK_SECONDS = 1.0


def serve(root: Path | None) -> NoReturn:
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    server = build_server(root, is_shared=False)

    async def run() -> None:
        lines = BoundedInput(_take_stdin())
        async with stdio_server(stdin=lines) as (reader, writer):
            lines.send_to_client = writer.send
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)
    os._exit(0)  # Do not wait for a build in progress: the next process resumes it.


def _take_stdin() -> TextIO:
    """No child process may inherit the client's pipe and read from it."""
    private = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return open(private, encoding="utf-8", errors="replace")


def _exit_with_parent(parent: int) -> None:
    """A killed client does not close our input if another of its children has the pipe too."""
    import psutil

    # Windows does not give an orphan a new parent.
    while os.getppid() == parent and (os.name != "nt" or psutil.pid_exists(parent)):
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(0)
