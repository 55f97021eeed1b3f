"""Let an HTTP request through only with the token, to a known host name, and from no foreign web page."""

import hmac
import os
import secrets
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from synapses.config.settings import user_file
from synapses_brain.settings import is_loopback
from synapses_graph.errors import SynapsesError
from synapses_graph.private import PRIVATE_FILE
from synapses_graph.sources.text import decode_unmasked

TOKEN_VARIABLE = "SYNAPSES_TOKEN"
_MIN_BEARER_CHARS = 16


class HttpRequestGuard:
    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str], origins: Collection[str]) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {_host_without_port(host) for host in hosts} - {""}
        self._origins = {origin.lower().rstrip("/") for origin in origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> PlainTextResponse | None:
        """A web page can point its own domain at this machine (DNS rebinding), so the host name is checked."""
        host = headers.get("host", "").lower()
        if not (is_loopback(_host_without_port(host)) or _host_without_port(host) in self._hosts):
            return PlainTextResponse("This host name is not served: add it with --allow-host.\n", 421)
        if any(origin.lower() not in (f"http://{host}", *self._origins) for origin in headers.getlist("origin")):
            return PlainTextResponse("This origin is not served: add it with --allow-origin.\n", 403)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), self._token):
            challenge = {"WWW-Authenticate": "Bearer"}
            return PlainTextResponse("Send the server's token as a bearer token.\n", 401, challenge)
        return None


def _host_without_port(host: str) -> str:
    """Return the name without its port, or nothing if it is malformed."""
    with suppress(ValueError):
        is_bare_ipv6 = host.count(":") > 1 and "[" not in host
        return host.lower() if is_bare_ipv6 else urlsplit(f"//{host}").hostname or ""
    return ""


def load_token(file: str | None) -> tuple[str, str]:
    """Return the token and where it is stored. A missing file is made, and only its owner may read it."""
    if file is None and TOKEN_VARIABLE in os.environ:
        token, place = os.environ[TOKEN_VARIABLE].strip(), f"${TOKEN_VARIABLE}"
    else:
        path = user_file().with_name("serve.token") if file is None else Path(file).expanduser()
        token, place = _read_or_create_token(path), str(path)
    if len(token) < _MIN_BEARER_CHARS or not (token.isascii() and token.isprintable()):
        raise SynapsesError(f"the token in {place} must be one line of at least {_MIN_BEARER_CHARS} ASCII characters")
    return token, place


def _read_or_create_token(path: Path) -> str:
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), open(path, "x", opener=partial(os.open, mode=PRIVATE_FILE)) as new:
                new.write(secrets.token_urlsafe(32) + "\n")
        return decode_unmasked(path.read_bytes()).strip()
    except OSError as error:
        raise SynapsesError(f"cannot use the token file {path}: {error.strerror}") from None
