"""Download a model's file from the Hugging Face hub, at one commit and checked by SHA-256.

The hub's client gives us the address and the user's token. Its own download neither goes on from an earlier run nor
checks the hash, and it reports which coding agent is calling.
"""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout
from huggingface_hub import get_token, hf_hub_url

from synapses_brain.faults import BrainError, UnavailableError
from synapses_brain.runtime import library
from synapses_brain.runtime.library import Source
from synapses_brain.settings import Profile, is_local
from synapses_graph.errors import SynapsesError
from synapses_graph.text import one_line

Progress = Callable[[int, int], None]  # Bytes done, and in all.

PAUSES = (0.5, 1, 2, 4, 8)  # Between tries. One that gets further starts them anew.
_SILENT_SECONDS = 30
_MAX_RENAMES = 3
_TRY_AGAIN = (408, 429, 500, 502, 503, 504)
_PARTIAL = 206


def download(profile: Profile, progress: Progress) -> Source:
    file = library.downloaded_file(profile)
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(file.with_name("lock"), timeout=0), _client(profile) as client:
            return _Download(client, profile, progress).complete()
    except Timeout:
        raise BrainError(f"another process is downloading {profile.id}") from None


def _url(profile: Profile, revision: str) -> str:
    try:
        return hf_hub_url(profile.repository, profile.file, revision=revision, endpoint=os.environ.get("HF_ENDPOINT"))
    except ValueError as error:
        raise BrainError(f"the profile {profile.id} names no file on the hub: {one_line(str(error))}") from None


def _client(profile: Profile) -> httpx2.Client:
    """The token does not follow a redirect to another host."""
    url, token = _url(profile, "main"), get_token() or ""
    if not (token.isascii() and token.isprintable()):
        raise SynapsesError("the hub's token has characters that no token can have")
    try:
        httpx2.URL(url)
    except httpx2.InvalidURL as error:
        raise SynapsesError(f"$HF_ENDPOINT is no URL: {one_line(str(error))}") from None
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        return httpx2.Client(headers=headers, timeout=_SILENT_SECONDS, trust_env=not is_local(url))
    except (ImportError, ValueError) as error:
        raise BrainError(f"the proxy that the environment names cannot be used: {one_line(str(error))}") from None


class _Download:
    def __init__(self, client: httpx2.Client, profile: Profile, progress: Progress) -> None:
        self._client, self._profile, self._progress = client, profile, progress
        self._file = library.downloaded_file(profile)
        self._part = self._file.with_suffix(".part")

    def complete(self) -> Source:
        source = library.source_of(self._profile)
        if source and self._file.exists():
            if _sha256(self._file) == source.sha256:
                return source
            self._file.unlink()
        failures, furthest = 0, self._had
        while source is None or self._had < source.size:
            try:
                source = source or self._begin()
                self._fetch(source)
            except (httpx2.RequestError, UnavailableError) as error:
                failures, furthest = 0 if self._had > furthest else failures, max(furthest, self._had)
                if failures == len(PAUSES):
                    cause = one_line(str(error)) or type(error).__name__
                    raise BrainError(f"the download keeps failing ({cause}): run this again to go on") from None
                time.sleep(PAUSES[failures])
                failures += 1
        if _sha256(self._part) != source.sha256:
            self._part.unlink()
            raise BrainError(f"{source.file} does not have the SHA-256 {source.sha256}, and was deleted")
        self._part.replace(self._file)
        return source

    @property
    def _had(self) -> int:
        return self._part.stat().st_size if self._part.exists() else 0

    def _begin(self) -> Source:
        """For a large file the hub redirects to its store, and describes the file in that first reply."""
        profile = self._profile
        response = self._client.head(_url(profile, profile.revision))
        for _ in range(_MAX_RENAMES):
            if response.next_request and "x-repo-commit" not in response.headers:
                response = self._client.send(response.next_request)
        self._require_success(response)
        headers = response.headers
        stated = re.search(r"\b[0-9a-f]{64}\b", headers.get("x-linked-etag") or headers.get("etag", ""))
        size, commit = headers.get("x-linked-size") or headers.get("content-length", ""), headers.get("x-repo-commit")
        sha256 = profile.sha256 or (stated[0] if stated else None)
        if not (sha256 and commit and size.isdecimal() and int(size)):
            raise BrainError(f"the hub gives no SHA-256, size or commit for {profile.file}, so it cannot be checked")
        if stated and stated[0] != sha256:
            raise BrainError(f"the hub's {profile.file} has the SHA-256 {stated[0]}, and the profile wants {sha256}")
        source = Source(profile.repository, profile.file, profile.revision, commit, sha256, int(size))
        self._file.unlink(missing_ok=True)
        self._part.unlink(missing_ok=True)
        library.write(library.source_file(profile), source)
        return source

    def _fetch(self, source: Source) -> None:
        had, free = self._had, shutil.disk_usage(self._file.parent).free
        if free < source.size - had:
            raise BrainError(
                f"{source.file} needs {(source.size - had) / 1e9:.1f} GB, and {self._file.parent} has "
                f"{free / 1e9:.1f} GB free: set $SYNAPSES_DATA to a folder on another drive"
            )
        url, wanted = _url(self._profile, source.commit), {"Range": f"bytes={had}-"} if had else {}
        with self._client.stream("GET", url, headers=wanted, follow_redirects=True) as response:
            if response.status_code == 404:  # The commit is gone. The next set-up asks for the newest.
                library.source_file(self._profile).unlink()
            self._require_success(response)
            with self._part.open("ab" if response.status_code == _PARTIAL else "wb") as part:
                for chunk in response.iter_raw():
                    part.write(chunk)
                    self._progress(part.tell(), source.size)
                    if part.tell() > source.size:
                        break
        if self._had < source.size:
            raise UnavailableError("it ended early")

    def _require_success(self, response: httpx2.Response) -> None:
        status, profile = response.status_code, self._profile
        if status in _TRY_AGAIN:
            raise UnavailableError(f"HTTP {status}")
        if status >= 400:
            raise BrainError(f"the hub does not give us {profile.repository}/{profile.file} (HTTP {status})")


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
