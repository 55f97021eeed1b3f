"""The tools and resources as an MCP server, for either transport."""

import logging
import threading
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from synapses import __version__
from synapses.server import resources
from synapses.server.arguments import input_schema
from synapses.server.calls import Calls
from synapses.server.session import Session
from synapses.server.tools import INSTRUCTIONS, TOOLS, Tool
from synapses.server.waiting import Wait
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.index import no_progress

_MARKDOWN = "text/markdown"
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
                    annotations=_annotations(tool),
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
        "synapses",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call,
        on_list_resources=partial(_list_resources, session),
        on_list_resource_templates=_list_templates,
        on_read_resource=partial(_read_resource, session),
    )


def _annotations(tool: Tool) -> types.ToolAnnotations:
    """A hint that is the protocol's default is left out, to keep the list short."""
    only_adds = tool.stores and not tool.deletes
    return types.ToolAnnotations(
        read_only_hint=not tool.stores, destructive_hint=False if only_adds else None, open_world_hint=False
    )


async def _list_resources(session: Session, _context: object, _params: object) -> types.ListResourcesResult:
    def listed() -> list[resources.Resource]:
        with suppress(SynapsesError):  # Reading any of them says why.
            return [*resources.FIXED, *resources.adr_resources(session.project(None, no_progress))]
        return resources.FIXED

    found = await to_thread.run_sync(listed)
    return types.ListResourcesResult(
        resources=[types.Resource(**each._asdict(), mime_type=_MARKDOWN) for each in found]
    )


async def _list_templates(_context: object, _params: object) -> types.ListResourceTemplatesResult:
    about = "One decision record, by its id or number"
    adr = types.ResourceTemplate(
        name="adr", uri_template=resources.ADR_PREFIX + "{id}", description=about, mime_type=_MARKDOWN
    )
    return types.ListResourceTemplatesResult(resource_templates=[adr])


async def _read_resource(
    session: Session, context: ServerRequestContext[Any], params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    wait, uri = Wait(), str(params.uri)

    def run() -> str:
        if (text := resources.read(session.project(None, wait.note), uri)) is None:
            raise MCPError(types.INVALID_PARAMS, f"there is no resource {quoted(uri, 200)}")
        return text

    try:
        text = await wait.until_done(run, context.session.report_progress, cache(session.patience))
    except SynapsesError as error:
        raise MCPError(types.INTERNAL_ERROR, str(error)) from None
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=text)])
