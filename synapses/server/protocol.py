"""Offer the tools and resources as an MCP server, for either transport."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from anyio import to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from synapses import Project, __version__
from synapses.config.settings import Settings
from synapses.operations.base.tool_signature import ToolSignature, mcp_tool_signature
from synapses.operations.base.tools import INSTRUCTIONS, TOOLS, ToolAccess
from synapses.server import resources
from synapses.server.calls import ToolCallRunner
from synapses.server.client_roots import ClientRoots
from synapses.server.running_call import RunningCall
from synapses.server.session import McpSession
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.difference import Progress
from synapses_graph.index.index import no_progress

_McpContext = ServerRequestContext[Any]

_MARKDOWN_MIME_TYPE = "text/markdown"
_log = logging.getLogger("synapses")


def build_server(root: Path | None, *, is_shared: bool) -> Server[Any]:
    handlers = _Handlers(root, is_shared=is_shared)
    server: Server[Any] = Server(
        "synapses",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=handlers.list_templates,
        on_read_resource=handlers.read_resource,
    )
    on_roots_changed = handlers.client_roots.invalidate
    server.add_notification_handler("notifications/roots/list_changed", types.NotificationParams, on_roots_changed)
    return server


class _Handlers:
    def __init__(self, root: Path | None, *, is_shared: bool) -> None:
        self._session, self._calls = McpSession(root), ToolCallRunner(is_shared=is_shared)
        self._is_shared = is_shared
        self.client_roots = ClientRoots()

    async def list_tools(self, _context: object, _params: object) -> types.ListToolsResult:
        # Indexing starts here, after the handshake and some time before the first call.
        threading.Thread(target=self._session.warm_up, daemon=True).start()
        settings = self._session.settings()
        names = [name for name, tool in TOOLS.items() if settings.brain.enabled or not tool.needs_model]
        return types.ListToolsResult(tools=[_describe_tool(mcp_tool_signature(name), settings) for name in names])

    async def call_tool(self, context: _McpContext, params: types.CallToolRequestParams) -> types.CallToolResult:
        folders, arguments = await self._client_root_folders(context), params.arguments or {}

        def answer(progress: Progress) -> str:
            sent = arguments | {"root": arguments.get("root") or self._session.worktree_among(folders)}
            return self._calls.run(partial(self._session.project, progress=progress), params.name, sent)

        try:
            text, is_error = await self._run(context, answer), False
        except SynapsesError as error:
            text, is_error = str(error), True
        except Exception as error:
            _log.exception("%s failed", params.name)
            text, is_error = f"a fault in Synapses ({type(error).__name__}: {error}); the server's log has more", True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    async def list_resources(self, context: _McpContext, _params: object) -> types.ListResourcesResult:
        folders, found = await self._client_root_folders(context), resources.FIXED_RESOURCES
        with suppress(SynapsesError):  # Reading a resource reports the error.
            found = await to_thread.run_sync(lambda: resources.all_resources(self._project_among(folders)))
        listed = [types.Resource(**each._asdict(), mime_type=_MARKDOWN_MIME_TYPE) for each in found]
        return types.ListResourcesResult(resources=listed)

    async def list_templates(self, _context: object, _params: object) -> types.ListResourceTemplatesResult:
        uri, about = resources.ADR_URI_PREFIX + "{id}", "One decision record, by its id or number"
        adr = types.ResourceTemplate(name="adr", uri_template=uri, description=about, mime_type=_MARKDOWN_MIME_TYPE)
        return types.ListResourceTemplatesResult(resource_templates=[adr])

    async def read_resource(
        self, context: _McpContext, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        uri, folders = str(params.uri), await self._client_root_folders(context)

        def read(progress: Progress) -> str:
            if (text := resources.read_mcp_resource(self._project_among(folders, progress), uri)) is None:
                raise MCPError(types.INVALID_PARAMS, f"there is no resource {quoted(uri, 200)}")
            return text

        try:
            text = await self._run(context, read)
        except SynapsesError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        contents = types.TextResourceContents(uri=uri, mime_type=_MARKDOWN_MIME_TYPE, text=text)
        return types.ReadResourceResult(contents=[contents])

    async def _client_root_folders(self, context: _McpContext) -> list[Path]:
        return [] if self._is_shared else await self.client_roots.folders(context)

    def _project_among(self, folders: list[Path], progress: Progress = no_progress) -> Project:
        return self._session.project(self._session.worktree_among(folders), progress)

    async def _run(self, context: _McpContext, work: Callable[[Progress], str]) -> str:
        return await RunningCall(context.session.report_progress, cache(self._session.call_wait_seconds)).run(work)


def _describe_tool(signature: ToolSignature, settings: Settings) -> types.Tool:
    """A hint that is the protocol's default is left out, to keep the list short."""
    tool, schema = signature.tool, signature.input_schema()
    only_adds = not signature.is_read_only and ToolAccess.OVERWRITE not in signature.accesses
    # The commands on the user's `allow` list run unasked, and may write or use the network.
    runs_commands = tool.needs_model and settings.sandbox.ask_may_run and bool(settings.sandbox.allow)
    hints = types.ToolAnnotations(
        read_only_hint=signature.is_read_only and not runs_commands,
        destructive_hint=False if only_adds else None,
        open_world_hint=None if runs_commands else False,
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=hints)
