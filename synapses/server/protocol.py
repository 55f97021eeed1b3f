"""Offer the tools and resources as an MCP server, for either transport."""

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
from synapses.operations.base.tool_signature import ToolSignature, signature_of
from synapses.operations.base.tools import INSTRUCTIONS, TOOLS, Access
from synapses.server import resources
from synapses.server.calls import ToolCalls
from synapses.server.client_roots import ClientRoots
from synapses.server.running_call import RunningCall
from synapses.server.session import Session
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.index import no_progress

_OpenFolders = Callable[[ServerRequestContext[Any]], Awaitable[list[Path]]]

_MARKDOWN_MIME_TYPE = "text/markdown"
_log = logging.getLogger("synapses")


def build_server(root: Path | None, *, is_shared: bool) -> Server[Any]:
    session, calls = Session(root), ToolCalls(is_shared=is_shared)
    client_roots = ClientRoots()

    async def open_folders(context: ServerRequestContext[Any]) -> list[Path]:
        return [] if is_shared else await client_roots.folders(context)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        # Indexing starts here, after the handshake and some time before the first call.
        threading.Thread(target=session.warm_up, daemon=True).start()
        settings = session.settings()
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=signature_of(name).input_schema(),
                    annotations=_annotations(signature_of(name), settings),
                )
                for name, tool in TOOLS.items()
                if settings.brain.enabled or not tool.needs_brain
            ]
        )

    async def call(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        running, folders, arguments = RunningCall(), await open_folders(context), params.arguments or {}

        def run() -> str:
            sent = arguments | {"root": arguments.get("root") or session.worktree_among(folders)}
            return calls.answer(partial(session.project, progress=running.record_progress), params.name, sent)

        try:
            text, is_error = (
                await running.until_done(run, context.session.report_progress, cache(session.call_wait_seconds)),
                False,
            )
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
    server.add_notification_handler(
        "notifications/roots/list_changed", types.NotificationParams, client_roots.invalidate
    )
    return server


def _annotations(signature: ToolSignature, settings: Settings) -> types.ToolAnnotations:
    """A hint that is the protocol's default is left out, to keep the list short."""
    only_adds = not signature.is_read_only and Access.OVERWRITE not in signature.accesses
    # The commands on the user's `allow` list run unasked, and may write or use the network.
    runs_commands = signature.tool.needs_brain and settings.sandbox.ask_may_run and bool(settings.sandbox.allow)
    return types.ToolAnnotations(
        read_only_hint=signature.is_read_only and not runs_commands,
        destructive_hint=False if only_adds else None,
        open_world_hint=None if runs_commands else False,
    )


async def _list_resources(
    session: Session, open_folders: _OpenFolders, context: ServerRequestContext[Any], _params: object
) -> types.ListResourcesResult:
    folders = await open_folders(context)

    def listed() -> list[resources.Resource]:
        with suppress(SynapsesError):  # Reading a resource reports the error.
            project = session.project(session.worktree_among(folders), no_progress)
            return [*resources.FIXED_RESOURCES, *resources.adr_resources(project)]
        return resources.FIXED_RESOURCES

    found = await to_thread.run_sync(listed)
    return types.ListResourcesResult(
        resources=[types.Resource(**each._asdict(), mime_type=_MARKDOWN_MIME_TYPE) for each in found]
    )


async def _list_templates(_context: object, _params: object) -> types.ListResourceTemplatesResult:
    about = "One decision record, by its id or number"
    adr = types.ResourceTemplate(
        name="adr", uri_template=resources.ADR_PREFIX + "{id}", description=about, mime_type=_MARKDOWN_MIME_TYPE
    )
    return types.ListResourceTemplatesResult(resource_templates=[adr])


async def _read_resource(
    session: Session,
    open_folders: _OpenFolders,
    context: ServerRequestContext[Any],
    params: types.ReadResourceRequestParams,
) -> types.ReadResourceResult:
    running, uri, folders = RunningCall(), str(params.uri), await open_folders(context)

    def run() -> str:
        if (
            text := resources.read(session.project(session.worktree_among(folders), running.record_progress), uri)
        ) is None:
            raise MCPError(types.INVALID_PARAMS, f"there is no resource {quoted(uri, 200)}")
        return text

    try:
        text = await running.until_done(run, context.session.report_progress, cache(session.call_wait_seconds))
    except SynapsesError as error:
        raise MCPError(types.INTERNAL_ERROR, str(error)) from None
    return types.ReadResourceResult(
        contents=[types.TextResourceContents(uri=uri, mime_type=_MARKDOWN_MIME_TYPE, text=text)]
    )
