"""Exchange JSON with one model server, under a deadline. No request uses a proxy or follows a redirect."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2

from synapses_brain.deadline import Deadline
from synapses_brain.errors import BrainError, PromptTooLongError, ServerAbsentError, UnavailableError
from synapses_brain.settings import is_loopback
from synapses_graph.errors import quoted
from synapses_graph.model import Json

_MAX_REPLY_BYTES = 8_000_000
_MAX_SILENCE_SECONDS = 600  # Ollama is silent for minutes while it verifies a large download.
_BUSY_HTTP_STATUSES = (429, 502, 503, 504)
_CONTEXT_OVERFLOW_MESSAGE = re.compile(
    r"(?i)context (?:size|length|window)|maximum context|(?:input|prompt)\b.{0,40} too (?:long|large)"
)


class JsonResponse(NamedTuple):
    status: int
    body: Json  # The body is empty unless the server sent a JSON object.

    @property
    def error_message(self) -> str:
        error = self.body.get("error") or self.body.get("message") or ""
        return str(error.get("message", "") if isinstance(error, dict) else error)


class ModelServerClient:
    def __init__(self, url: str, deadline: Deadline, *, trusted_urls: Collection[str], api_key: str = "") -> None:
        """Refuse a server on another machine unless the user's own settings name its URL."""
        try:
            address = httpx2.URL(url.strip())
        except (httpx2.InvalidURL, ValueError):
            address = httpx2.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise BrainError("the server's URL has to begin with http:// or https:// and a host")
        self.address = address.netloc.decode()  # The host and port, without any password.
        if not is_loopback(address.host) and url not in trusted_urls:
            raise BrainError(f"{self.address} is not this machine, so its URL counts only in your own settings file")
        self._base_url = address.copy_with(path=address.path.rstrip("/").removesuffix("/rerank").removesuffix("/v1"))
        self._deadline = deadline
        self._api_key = api_key.strip()
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        self._headers |= {"Authorization": f"Bearer {self._api_key}"} if self._api_key else {}

    def request(self, path: str, body: Json | None = None, method: str = "") -> JsonResponse:
        """Send a request. By default it is a POST if it has a body, and otherwise a GET."""
        with self._translate_transport_errors():
            response = self._deadline.run(lambda: self._send_request(method or ("POST" if body else "GET"), path, body))
        if response.status in _BUSY_HTTP_STATUSES:
            raise UnavailableError(f"the server is busy or loading (HTTP {response.status})")
        return response

    def request_or_raise(self, path: str, body: Json | None = None, method: str = "") -> Json:
        response = self.request(path, body, method)
        if response.status != 200:
            raise self.error_for_response(response)
        return response.body

    def stream_events(self, path: str, body: Json) -> Iterator[Json]:
        """Yield the JSON lines of a long task. It has no deadline, and fails only if the server falls silent."""
        with (
            self._translate_transport_errors(),
            httpx2.Client(trust_env=False, timeout=_MAX_SILENCE_SECONDS) as client,
            client.stream("POST", self._url_for(path), content=json.dumps(body), headers=self._headers) as response,
        ):
            if response.status_code != 200:
                raise self.error_for_response(JsonResponse(response.status_code, _parse_json_object(response.read())))
            yield from map(_parse_json_object, response.iter_lines())

    @contextmanager
    def _translate_transport_errors(self) -> Iterator[None]:
        try:
            yield
        except httpx2.TransportError as error:
            if "SSL" in str(error):
                raise UnavailableError(f"no secure connection can be made at {self.address}") from None
            if isinstance(error, httpx2.ConnectError):
                raise ServerAbsentError(f"nothing answers at {self.address}") from None
            raise UnavailableError(f"the connection broke at {self.address}") from None

    def error_for_response(self, response: JsonResponse) -> BrainError:
        if response.status in (401, 403):
            return BrainError(f"{self.address} wants another key (HTTP {response.status}): set brain.api_key")
        if _CONTEXT_OVERFLOW_MESSAGE.search(response.error_message):
            return PromptTooLongError("the model's context is too small")
        message = response.error_message.replace(self._api_key, "...") if self._api_key else response.error_message
        error_type = UnavailableError if response.status >= 500 else BrainError
        return error_type(f"the server answered HTTP {response.status}" + (f": {quoted(message)}" if message else ""))

    def _url_for(self, path: str) -> httpx2.URL:
        return self._base_url.copy_with(path=self._base_url.path.rstrip("/") + path)

    async def _send_request(self, method: str, path: str, body: Json | None) -> JsonResponse:
        url, content = self._url_for(path), json.dumps(body) if body else None
        # Loading the certificates takes longer than a local call, and plain HTTP has no use for them.
        async with (
            httpx2.AsyncClient(trust_env=False, timeout=None, verify=url.scheme == "https") as client,
            client.stream(method, url, content=content, headers=self._headers) as response,
        ):
            data = bytearray()
            async for chunk in response.aiter_raw():
                data += chunk
                if len(data) > _MAX_REPLY_BYTES:
                    raise BrainError("the server's reply is too large")
        return JsonResponse(response.status_code, _parse_json_object(data))


def _parse_json_object(data: str | bytes | bytearray) -> Json:
    try:
        parsed = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def json_value_at(value: Any, *path: str | int) -> Any:
    """Return the value at a path of keys in JSON, or None. Servers differ in what they leave out."""
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value


def json_objects_at(value: Any, *path: str | int) -> list[Json]:
    items = json_value_at(value, *path)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def json_count_at(value: Any, *path: str | int) -> int:
    count = json_value_at(value, *path)
    return count if type(count) is int and count > 0 else 0
