"""Speak JSON to one server, under a deadline. Nothing goes through a proxy, and no redirect is followed."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2

from synapses_brain.deadline import Deadline
from synapses_brain.faults import AbsentError, BrainError, TooLongError, UnavailableError
from synapses_brain.settings import is_loopback
from synapses_graph.errors import quoted
from synapses_graph.model import Json

_MAX_REPLY_BYTES = 8_000_000
_SILENT_SECONDS = 600  # Checking a large download takes minutes.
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
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        self._headers |= {"Authorization": f"Bearer {self._api_key}"} if self._api_key else {}

    def call(self, path: str, body: Json | None = None, method: str = "") -> Answer:
        """With a body it is a POST, unless another method is given."""
        with self._naming_faults():
            answer = self._deadline.run(lambda: self._exchange(method or ("POST" if body else "GET"), path, body))
        if answer.status in _BUSY:
            raise UnavailableError(f"the server is busy or loading (HTTP {answer.status})")
        return answer

    def require(self, path: str, body: Json | None = None, method: str = "") -> Json:
        """A call that has to succeed."""
        answer = self.call(path, body, method)
        if answer.status != 200:
            raise self.refusal(answer)
        return answer.body

    def events(self, path: str, body: Json) -> Iterator[Json]:
        """For work of any length that reports as it goes. It has no deadline, and only may not fall silent."""
        with (
            self._naming_faults(),
            httpx2.Client(trust_env=False, timeout=_SILENT_SECONDS) as client,
            client.stream("POST", self._url(path), content=json.dumps(body), headers=self._headers) as response,
        ):
            if response.status_code != 200:
                raise self.refusal(Answer(response.status_code, _as_object(response.read())))
            yield from map(_as_object, response.iter_lines())

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except httpx2.TransportError as error:
            if "SSL" in str(error):
                raise UnavailableError(f"no secure connection can be made at {self.name}") from None
            if isinstance(error, httpx2.ConnectError):
                raise AbsentError(f"nothing answers at {self.name}") from None
            raise UnavailableError(f"the connection broke at {self.name}") from None

    def refusal(self, answer: Answer) -> BrainError:
        if answer.status in (401, 403):
            return BrainError(f"{self.name} wants another key (HTTP {answer.status}): set brain.api_key")
        if _OVERFLOW.search(answer.complaint):
            return TooLongError("the model's context is too small")
        complaint = answer.complaint.replace(self._api_key, "...") if self._api_key else answer.complaint
        fault = UnavailableError if answer.status >= 500 else BrainError
        return fault(f"the server answered HTTP {answer.status}" + (f": {quoted(complaint)}" if complaint else ""))

    def _url(self, path: str) -> httpx2.URL:
        return self._base.copy_with(path=self._base.path.rstrip("/") + path)

    async def _exchange(self, method: str, path: str, body: Json | None) -> Answer:
        url, content = self._url(path), json.dumps(body) if body else None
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
        return Answer(response.status_code, _as_object(data))


def _as_object(data: str | bytes | bytearray) -> Json:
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


def objects_at(value: Any, *place: str | int) -> list[Json]:
    items = inside(value, *place)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def count_in(value: Any, *place: str | int) -> int:
    count = inside(value, *place)
    return count if type(count) is int and count > 0 else 0
