"""Ask a client which folders it has open, since some clients start their servers outside the project."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext

_ROOTS_TIMEOUT_SECONDS = 3


class ClientRoots:
    """Newer versions of the protocol have no roots, so roots only supplement the server's working directory."""

    def __init__(self) -> None:
        self._folders: list[Path] | None = None

    async def invalidate(self, _context: object, _params: object) -> None:
        self._folders = None

    async def folders(self, context: ServerRequestContext[Any]) -> list[Path]:
        session = context.session
        capabilities = session.client_capabilities
        if self._folders is None and capabilities and capabilities.roots is not None and session.can_send_request:
            found: list[Path] = []
            with anyio.move_on_after(_ROOTS_TIMEOUT_SECONDS), suppress(MCPError, ValueError):
                answer = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
                found = [Path(url2pathname(urlsplit(str(root.uri)).path)) for root in answer.roots]
            self._folders = found
        return self._folders or []
