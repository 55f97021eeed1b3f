"""Download a model's file from the Hugging Face hub, pinned to one commit and verified by SHA-256.

The hub's client library supplies only the address and the user's token. Its own download does not resume an earlier
run or verify the hash, and it reports which coding agent is calling.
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

from synapses_brain.errors import BrainError, UnavailableError
from synapses_brain.runtime import storage
from synapses_brain.runtime.storage import DownloadSource
from synapses_brain.settings import ModelProfile, is_local_url
from synapses_graph.errors import SynapsesError
from synapses_graph.text import one_line

ProgressCallback = Callable[[int, int], None]  # It takes the bytes downloaded and the total.

RETRY_PAUSE_SECONDS = (0.5, 1, 2, 4, 8)  # An attempt that makes progress starts the sequence again.
_HTTP_TIMEOUT_SECONDS = 30
_MAX_HTTP_REDIRECTS = 3
_RETRYABLE_HTTP_STATUSES = (408, 429, 500, 502, 503, 504)


def download_model(profile: ModelProfile, progress: ProgressCallback) -> DownloadSource:
    file = storage.download_path(profile)
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(file.with_name("lock"), timeout=0), _http_client(profile) as client:
            return _ResumableDownload(client, profile, progress).run()
    except Timeout:
        raise BrainError(f"another process is downloading {profile.id}") from None


def _hub_file_url(profile: ModelProfile, revision: str) -> str:
    try:
        return hf_hub_url(profile.repository, profile.file, revision=revision, endpoint=os.environ.get("HF_ENDPOINT"))
    except ValueError as error:
        raise BrainError(f"the profile {profile.id} names no file on the hub: {one_line(str(error))}") from None


def _http_client(profile: ModelProfile) -> httpx2.Client:
    """Return a client with the user's token, which httpx2 drops on a redirect to another host."""
    url, token = _hub_file_url(profile, "main"), get_token() or ""
    if not (token.isascii() and token.isprintable()):
        raise SynapsesError("the hub's token has characters that no token can have")
    try:
        httpx2.URL(url)
    except httpx2.InvalidURL as error:
        raise SynapsesError(f"$HF_ENDPOINT is no URL: {one_line(str(error))}") from None
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        return httpx2.Client(headers=headers, timeout=_HTTP_TIMEOUT_SECONDS, trust_env=not is_local_url(url))
    except (ImportError, ValueError) as error:
        raise BrainError(f"the proxy that the environment names cannot be used: {one_line(str(error))}") from None


class _ResumableDownload:
    def __init__(self, client: httpx2.Client, profile: ModelProfile, progress: ProgressCallback) -> None:
        self._client, self._profile, self._progress = client, profile, progress
        self._final_file = storage.download_path(profile)
        self._partial_file = self._final_file.with_suffix(".part")

    def run(self) -> DownloadSource:
        source = storage.read_download_source(self._profile)
        if source and self._final_file.exists():
            if _file_sha256(self._final_file) == source.sha256:
                return source
            self._final_file.unlink()
        failures, furthest = 0, self._bytes_on_disk
        while source is None or self._bytes_on_disk < source.size:
            try:
                source = source or self._pin_source()
                self._fetch_remainder(source)
            except (httpx2.RequestError, UnavailableError) as error:
                if self._bytes_on_disk > furthest:
                    failures, furthest = 0, self._bytes_on_disk
                if failures == len(RETRY_PAUSE_SECONDS):
                    cause = one_line(str(error)) or type(error).__name__
                    raise BrainError(f"the download keeps failing ({cause}): run this again to go on") from None
                time.sleep(RETRY_PAUSE_SECONDS[failures])
                failures += 1
        if _file_sha256(self._partial_file) != source.sha256:
            self._partial_file.unlink()
            raise BrainError(f"{source.file} does not have the SHA-256 {source.sha256}, and was deleted")
        self._partial_file.replace(self._final_file)
        return source

    @property
    def _bytes_on_disk(self) -> int:
        return self._partial_file.stat().st_size if self._partial_file.exists() else 0

    def _pin_source(self) -> DownloadSource:
        """Ask for the file's commit, hash and size. The hub gives them in its first reply, which may be a redirect."""
        profile = self._profile
        response = self._client.head(_hub_file_url(profile, profile.revision))
        for _ in range(_MAX_HTTP_REDIRECTS):
            if response.next_request and "x-repo-commit" not in response.headers:
                response = self._client.send(response.next_request)
        self._require_success(response)
        headers = response.headers
        hub_hash = re.search(r"\b[0-9a-f]{64}\b", headers.get("x-linked-etag") or headers.get("etag", ""))
        size, commit = headers.get("x-linked-size") or headers.get("content-length", ""), headers.get("x-repo-commit")
        sha256 = profile.sha256 or (hub_hash[0] if hub_hash else None)
        if not (sha256 and commit and size.isdecimal() and int(size)):
            raise BrainError(f"the hub gives no SHA-256, size or commit for {profile.file}, so it cannot be checked")
        if hub_hash and hub_hash[0] != sha256:
            raise BrainError(f"the hub's {profile.file} has the SHA-256 {hub_hash[0]}, and the profile wants {sha256}")
        source = DownloadSource(profile.repository, profile.file, profile.revision, commit, sha256, int(size))
        self._final_file.unlink(missing_ok=True)
        self._partial_file.unlink(missing_ok=True)
        storage.write_json_file(storage.download_metadata_path(profile), source)
        return source

    def _fetch_remainder(self, source: DownloadSource) -> None:
        offset, free = self._bytes_on_disk, shutil.disk_usage(self._final_file.parent).free
        if free < source.size - offset:
            raise BrainError(
                f"{source.file} needs {(source.size - offset) / 1e9:.1f} GB, and {self._final_file.parent} has "
                f"{free / 1e9:.1f} GB free: set $SYNAPSES_DATA to a folder on another drive"
            )
        url, byte_range = _hub_file_url(self._profile, source.commit), {"Range": f"bytes={offset}-"} if offset else {}
        with self._client.stream("GET", url, headers=byte_range, follow_redirects=True) as response:
            if response.status_code == 404:  # The commit is gone. The next set-up asks for the newest.
                storage.download_metadata_path(self._profile).unlink()
            self._require_success(response)
            with self._partial_file.open(
                "ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb"
            ) as part:
                for chunk in response.iter_raw():
                    part.write(chunk)
                    self._progress(part.tell(), source.size)
                    if part.tell() > source.size:
                        break
        if self._bytes_on_disk < source.size:
            raise UnavailableError("it ended early")

    def _require_success(self, response: httpx2.Response) -> None:
        status, profile = response.status_code, self._profile
        if status in _RETRYABLE_HTTP_STATUSES:
            raise UnavailableError(f"HTTP {status}")
        if status >= 400:
            raise BrainError(f"the hub does not give us {profile.repository}/{profile.file} (HTTP {status})")


def _file_sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
