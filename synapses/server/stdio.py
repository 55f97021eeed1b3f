"""Serve the tools over MCP on stdin and stdout, for as long as the client lives."""

import contextlib
import logging
import os
import threading
import time
from pathlib import Path
from typing import Any, NoReturn

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from synapses import __version__
from synapses.project import Project
from synapses.server.arguments import input_schema
from synapses.server.tools import INSTRUCTIONS, TOOLS, call_tool
from synapses_graph.errors import SynapsesError

_PARENT_CHECK_SECONDS = 1.0
_log = logging.getLogger("synapses")


def build_server(root: Path | None) -> Server[Any]:
    """The project is opened for each call, so that a bad folder or bad settings reach the agent as a tool's error."""

    def warm_up() -> None:
        with contextlib.suppress(SynapsesError):
            Project(root).index()

    warming = threading.Thread(target=warm_up, daemon=True)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        if warming.ident is None:  # The handshake is over, and the first call is still some way off.
            warming.start()
        annotations = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=input_schema(tool.arguments),
                    annotations=annotations,
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call(_context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        def run() -> str:
            return call_tool(Project(root), params.name, params.arguments or {})

        try:
            text, is_error = await anyio.to_thread.run_sync(run, abandon_on_cancel=True), False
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
    os._exit(0)  # Without waiting for a build in progress: SQLite rolls it back.


def _exit_with_parent(parent: int) -> None:
    """A killed client does not close our input if another of its children has the pipe too."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(0)
