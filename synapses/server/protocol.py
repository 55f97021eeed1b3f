"""The tools as an MCP server, for either transport."""

import logging
import threading
from functools import cache, partial
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from synapses import __version__
from synapses.server.arguments import input_schema
from synapses.server.calls import Calls
from synapses.server.session import Session
from synapses.server.tools import INSTRUCTIONS, TOOLS
from synapses.server.waiting import Wait
from synapses_graph.errors import SynapsesError

_log = logging.getLogger("synapses")


def build_server(root: Path | None, *, is_shared: bool) -> Server[Any]:
    session, calls = Session(root), Calls(is_shared=is_shared)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        # The handshake is over, and the first call is still some way off.
        threading.Thread(target=session.warm_up, daemon=True).start()
        has_brain = session.has_brain()
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=input_schema(tool.arguments),
                    annotations=types.ToolAnnotations(read_only_hint=not tool.stores, open_world_hint=False),
                )
                for name, tool in TOOLS.items()
                if has_brain or not tool.needs_brain
            ]
        )

    async def call(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        wait = Wait()

        def run() -> str:
            return calls.answer(partial(session.project, progress=wait.note), params.name, params.arguments or {})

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
