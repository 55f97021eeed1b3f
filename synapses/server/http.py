"""Serve the tools over MCP's Streamable HTTP, for clients that cannot start a process."""

import logging
import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings

from synapses.server.diagnostics import diagnostics_http_route
from synapses.server.guard import HttpRequestGuard, load_token
from synapses.server.protocol import build_server
from synapses_brain.settings import is_loopback
from synapses_graph.errors import SynapsesError, quoted

_MCP_URL_PATH = "/mcp"
_SHUTDOWN_SECONDS = 2  # A client keeps a stream open for as long as it lives.
_log = logging.getLogger("synapses")


def serve(
    root: Path, host: str, port: int, token_file: str | None, hosts: Sequence[str], origins: Sequence[str]
) -> NoReturn:
    token, place = load_token(token_file)
    listener = _open_listener(host, port)
    address, port = listener.getsockname()[:2]
    if not is_loopback(address):
        _log.warning("other machines can connect, and the token and your code travel unencrypted: put TLS in front")
    # The SDK's own checks cover its one route, and only on loopback.
    unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    server = build_server(root, is_shared=True)
    app = server.streamable_http_app(streamable_http_path=_MCP_URL_PATH, transport_security=unchecked)
    app.router.routes.append(diagnostics_http_route(root))
    config = uvicorn.Config(
        HttpRequestGuard(app, token, [host, *hosts], origins),
        ws="none",
        log_config=None,
        access_log=False,  # A client may put the token in the URL.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    url = f"http://{f'[{host}]' if ':' in host else host}:{port}{_MCP_URL_PATH}"
    print(f"Serving {root} at {url}\nThe bearer token is in {place}. Ctrl-C stops the server.", flush=True)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    os._exit(0)  # Do not wait for a build in progress: the next process resumes it.


def _open_listener(host: str, port: int) -> socket.socket:
    if not host.strip():  # An empty host would listen on every address.
        raise SynapsesError("--host is empty")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, ValueError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise SynapsesError(f"cannot listen on {quoted(host)}, port {port}: {cause}") from None
