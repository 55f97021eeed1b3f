"""Serve the tools over MCP on stdin and stdout, for as long as the client lives."""

import logging
import os
import threading
import time
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from synapses import __version__
from synapses.server.arguments import input_schema
from synapses.server.session import Session
from synapses.server.tools import INSTRUCTIONS, TOOLS, call_tool
from synapses.server.waiting import Wait
from synapses_graph.errors import SynapsesError

_PARENT_CHECK_SECONDS = 1.0
_log = logging.getLogger("synapses")


def build_server(root: Path | None) -> Server[Any]:
    session = Session(root)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        # The handshake is over, and the first call is still some way off.
        threading.Thread(target=session.warm_up, daemon=True).start()
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=input_schema(tool.arguments),
                    annotations=types.ToolAnnotations(read_only_hint=not tool.stores, open_world_hint=False),
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        wait = Wait()

        def run() -> str:
            return call_tool(partial(session.project, progress=wait.note), params.name, params.arguments or {})

        try:
            text, is_error = await wait.until_done(run, context.session.report_progress, cache(session.patience)), False
        except SynapsesError as error:
            text, is_error = str(error), True
        except Exception as error:
            _log.exception("%s failed", params.name)
            text, is_error = f"a fault in Synapses ({type(error).__name__}: {error}); the server's log has more", True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    return Server(
        "synapses", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call
    )


def serve(root: Path | None) -> NoReturn:
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    server = build_server(root)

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
