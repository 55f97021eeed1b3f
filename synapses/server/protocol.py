"""The tools and resources as an MCP server, for either transport."""

import logging
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from synapses import __version__
from synapses.config.settings import Settings
from synapses.server import resources
from synapses.server.arguments import input_schema
from synapses.server.calls import Calls
from synapses.server.client_roots import ClientRoots
from synapses.server.session import Session
from synapses.server.tools import INSTRUCTIONS, TOOLS, Tool
from synapses.server.waiting import Wait
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.index import no_progress

_OpenFolders = Callable[[ServerRequestContext[Any]], Awaitable[list[Path]]]

_MARKDOWN = "text/markdown"
_log = logging.getLogger("synapses")


def build_server(root: Path | None, *, is_shared: bool) -> Server[Any]:
    session, calls = Session(root), Calls(is_shared=is_shared)
    client_roots = ClientRoots()

    async def open_folders(context: ServerRequestContext[Any]) -> list[Path]:
        return [] if is_shared else await client_roots.folders(context)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        # The handshake is over, and the first call is still some way off.
        threading.Thread(target=session.warm_up, daemon=True).start()
        settings = session.settings()
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=input_schema(tool.arguments),
                    annotations=_annotations(tool, settings),
                )
                for name, tool in TOOLS.items()
                if settings.brain.enabled or not tool.needs_brain
            ]
        )

    async def call(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        wait, folders, arguments = Wait(), await open_folders(context), params.arguments or {}

        def run() -> str:
            given = arguments | {"root": arguments.get("root") or session.worktree_among(folders)}
            return calls.answer(partial(session.project, progress=wait.note), params.name, given)

        try:
            text, is_error = await wait.until_done(run, context.session.report_progress, cache(session.patience)), False
        except SynapsesError as error:
            text, is_error = str(error), True
        except Exception as error:
            _log.exception("%s failed", params.name)
            text, is_error = f"a fault in Synapses ({type(error).__name__}: {error}); the server's log has more", True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    server: Server[Any] = Server(
        "synapses",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call,
        on_list_resources=partial(_list_resources, session, open_folders),
        on_list_resource_templates=_list_templates,
        on_read_resource=partial(_read_resource, session, open_folders),
    )
    server.add_notification_handler("notifications/roots/list_changed", types.NotificationParams, client_roots.forget)
    return server


def _annotations(tool: Tool, settings: Settings) -> types.ToolAnnotations:
    """A hint that is the protocol's default is left out, to keep the list short."""
    only_adds = tool.stores and not tool.deletes
    # The commands on the user's `allow` list run unasked, and may write or use the network.
    runs_commands = tool.needs_brain and settings.sandbox.ask_may_run and bool(settings.sandbox.allow)
    return types.ToolAnnotations(
        read_only_hint=not (tool.stores or runs_commands),
        destructive_hint=False if only_adds else None,
        open_world_hint=None if runs_commands else False,
    )


async def _list_resources(
    session: Session, open_folders: _OpenFolders, context: ServerRequestContext[Any], _params: object
) -> types.ListResourcesResult:
    folders = await open_folders(context)

    def listed() -> list[resources.Resource]:
        with suppress(SynapsesError):  # Reading any of them says why.
            project = session.project(session.worktree_among(folders), no_progress)
            return [*resources.FIXED, *resources.adr_resources(project)]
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
    session: Session,
    open_folders: _OpenFolders,
    context: ServerRequestContext[Any],
    params: types.ReadResourceRequestParams,
) -> types.ReadResourceResult:
    wait, uri, folders = Wait(), str(params.uri), await open_folders(context)

    def run() -> str:
        if (text := resources.read(session.project(session.worktree_among(folders), wait.note), uri)) is None:
            raise MCPError(types.INVALID_PARAMS, f"there is no resource {quoted(uri, 200)}")
        return text

    try:
        text = await wait.until_done(run, context.session.report_progress, cache(session.patience))
    except SynapsesError as error:
        raise MCPError(types.INTERNAL_ERROR, str(error)) from None
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=text)])
