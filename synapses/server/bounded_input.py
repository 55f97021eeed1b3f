"""Read the protocol's lines from stdin, and refuse one that is too long without holding it in memory."""

import re
from collections.abc import Awaitable, Callable
from typing import TextIO

from anyio import AsyncFile, to_thread
from mcp import types
from mcp.server.transport_security import DEFAULT_MAX_REQUEST_BODY_SIZE
from mcp.shared.message import SessionMessage

MAX_MESSAGE_CHARS = DEFAULT_MAX_REQUEST_BODY_SIZE  # The SDK has this limit over HTTP.
_KEPT_END_CHARS = 1_000
_REQUEST_ID_PATTERN = r'"id"\s*:\s*(?:(-?\d{1,18})|"([^"\\]*)")'
_STRING_MEMBER = r'"\w+"\s*:\s*"[^"\\]*"'
# Clients put the request's id before its parameters or after them.
_LEADING_REQUEST_ID = re.compile(rf"\s*\{{(?:\s*{_STRING_MEMBER}\s*,)*\s*{_REQUEST_ID_PATTERN}")
_TRAILING_REQUEST_ID = re.compile(rf"{_REQUEST_ID_PATTERN}(?:\s*,\s*{_STRING_MEMBER})*\s*\}}\s*$")


class BoundedInput(AsyncFile[str]):
    send_to_client: Callable[[SessionMessage], Awaitable[None]]  # This is set once the transport is open.

    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream)
        self._stream = stream

    async def readline(self) -> str:
        while True:
            line = await to_thread.run_sync(self._stream.readline, MAX_MESSAGE_CHARS)
            if len(line) < MAX_MESSAGE_CHARS or line.endswith("\n"):
                return line
            ending = await to_thread.run_sync(self._skip_line, line[-_KEPT_END_CHARS:])
            found = _LEADING_REQUEST_ID.match(line[:_KEPT_END_CHARS]) or _TRAILING_REQUEST_ID.search(ending)
            request = None if found is None else found[2] if found[1] is None else int(found[1])
            message = f"the message is longer than {MAX_MESSAGE_CHARS:,} characters, and was not read"
            error = types.ErrorData(code=types.INVALID_REQUEST, message=message)
            await self.send_to_client(SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request, error=error)))

    def _skip_line(self, ending: str) -> str:
        """Discard the rest of the line, and return its last characters."""
        while not ending.endswith("\n") and (piece := self._stream.readline(MAX_MESSAGE_CHARS)):
            ending = (ending + piece[-_KEPT_END_CHARS:])[-_KEPT_END_CHARS:]
        return ending
