"""Speak JSON to one server, under a deadline. Nothing goes through a proxy, and no redirect is followed."""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

import httpx2

from synapses_brain.deadline import Deadline
from synapses_brain.faults import BrainError, TooLongError, UnavailableError
from synapses_brain.settings import is_loopback
from synapses_graph.errors import quoted
from synapses_graph.model import Json

_MAX_REPLY_BYTES = 8_000_000
_BUSY = (429, 502, 503, 504)
_OVERFLOW = re.compile(
    r"(?i)context (?:size|length|window)|maximum context|(?:input|prompt)\b.{0,40} too (?:long|large)"
)


class Answer(NamedTuple):
    status: int
    body: Json  # Empty unless it is a JSON object.

    @property
    def complaint(self) -> str:
        error = self.body.get("error") or self.body.get("message") or ""
        return str(error.get("message", "") if isinstance(error, dict) else error)


class Server:
    def __init__(self, url: str, deadline: Deadline, *, users_urls: Collection[str], api_key: str = "") -> None:
        """One on another machine has to be among those that the user's own settings name."""
        try:
            address = httpx2.URL(url.strip())
        except (httpx2.InvalidURL, ValueError):
            address = httpx2.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise BrainError("the server's URL has to begin with http:// or https:// and a host")
        self.name = address.netloc.decode()  # Without any password.
        if not is_loopback(address.host) and url not in users_urls:
            raise BrainError(f"{self.name} is not this machine, so its URL counts only in your own settings file")
        self._base = address.copy_with(path=address.path.rstrip("/").removesuffix("/rerank").removesuffix("/v1"))
        self._deadline = deadline
        self._api_key = api_key.strip()

    def call(self, path: str, body: Json | None = None) -> Answer:
        """With a body it is a POST."""
        try:
            answer = self._deadline.run(lambda: self._exchange(path, body))
        except httpx2.TransportError as error:
            what = "nothing answers" if isinstance(error, httpx2.ConnectError) else "the connection broke"
            what = "no secure connection can be made" if "SSL" in str(error) else what
            raise UnavailableError(f"{what} at {self.name}") from None
        if answer.status in _BUSY:
            raise UnavailableError(f"the server is busy or loading (HTTP {answer.status})")
        return answer

    def refusal(self, answer: Answer) -> BrainError:
        if answer.status in (401, 403):
            return BrainError(f"{self.name} wants another key (HTTP {answer.status}): set brain.api_key")
        if _OVERFLOW.search(answer.complaint):
            return TooLongError("the model's context is too small")
        complaint = answer.complaint.replace(self._api_key, "...") if self._api_key else answer.complaint
        fault = UnavailableError if answer.status >= 500 else BrainError
        return fault(f"the server answered HTTP {answer.status}" + (complaint and f": {quoted(complaint)}"))

    async def _exchange(self, path: str, body: Json | None) -> Answer:
        headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        headers |= {"Authorization": f"Bearer {self._api_key}"} if self._api_key else {}
        url, content = self._base.copy_with(path=self._base.path.rstrip("/") + path), body and json.dumps(body)
        # Loading the certificates takes longer than a local call, and plain HTTP has no use for them.
        async with (
            httpx2.AsyncClient(trust_env=False, timeout=None, verify=url.scheme == "https") as client,
            client.stream("POST" if body else "GET", url, content=content or None, headers=headers) as response,
        ):
            data = bytearray()
            async for chunk in response.aiter_raw():
                data += chunk
                if len(data) > _MAX_REPLY_BYTES:
                    raise BrainError("the server's reply is too large")
        return Answer(response.status_code, _as_object(data))


def _as_object(data: bytearray) -> Json:
    try:
        parsed = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def inside(value: Any, *place: str | int) -> Any:
    """Return what is at a place in some JSON, or None. Servers differ in what they leave out."""
    try:
        for key in place:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
