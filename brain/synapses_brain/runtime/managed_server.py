"""Manage our own llama-server: start it when first needed, and stop it when it is idle or Synapses exits in any way."""

import atexit
import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from synapses_brain.backends.chat import ChatCompletion, Prompt
from synapses_brain.backends.http_client import ModelServerClient
from synapses_brain.backends.openai_style import OpenAiModel
from synapses_brain.deadline import Deadline
from synapses_brain.errors import BrainError, TimedOutError, UnavailableError
from synapses_brain.programs import ChildProcess
from synapses_brain.runtime import storage
from synapses_brain.settings import BrainSettings
from synapses_graph.text import one_line

MAX_IDLE_SECONDS = 300.0  # This is the same as Ollama's.
_HOST = "127.0.0.1"
_POLL_SECONDS = 0.1
_MAX_LOG_BYTES = 5_000_000
# Options are passed as variables, which an older build ignores. The prompt cache would take 8 GiB by default.
_LLAMA_SERVER_ENV = {"LLAMA_ARG_CACHE_RAM": "1024", "LLAMA_OFFLINE": "1"}
_LLAMA_SERVER_ENV |= {"LLAMA_ARG_UI": "0", "LLAMA_ARG_ENDPOINT_SLOTS": "0"}


class LlamaServerConfig(Struct, frozen=True):
    program: str
    model_name: str
    weights_path: str
    context_tokens: int
    arguments: tuple[str, ...]


class LlamaServer:
    def __init__(self, config: LlamaServerConfig) -> None:
        with socket.create_server((_HOST, 0)) as listener:
            port = listener.getsockname()[1]
        self.url, self.api_key = f"http://{_HOST}:{port}", secrets.token_urlsafe(32)
        self.log_path = storage.server_log_path()
        self.active_calls, self.last_used_at = 0, time.monotonic()
        self._model_name = config.model_name
        command = [config.program, *config.arguments, "--model", config.weights_path, "--alias", config.model_name]
        command += ["--parallel", "1", "--ctx-size", str(config.context_tokens), "--host", _HOST, "--port", str(port)]
        # The limit that Synapses puts on numpy's threads would hold a BLAS build to one core.
        inherited = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
        env = _LLAMA_SERVER_ENV | inherited | {"LLAMA_API_KEY": self.api_key}
        try:
            self.log_path.parent.mkdir(parents=True, exist_ok=True)
            mode = "wb" if self.log_path.exists() and self.log_path.stat().st_size > _MAX_LOG_BYTES else "ab"
            with open(self.log_path, mode, opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
                self._log_start_offset = log.tell()
                self.process = ChildProcess(command, env, log)
        except OSError as error:
            raise BrainError(f"cannot start llama-server: {error.filename}: {error.strerror}") from None

    def wait_until_ready(self, deadline: Deadline) -> ModelServerClient:
        server = ModelServerClient(self.url, deadline, trusted_urls=(), api_key=self.api_key)
        while self.process.poll() is None:
            try:
                if server.request("/health").status == 200:
                    return server
            except TimedOutError as error:  # The server is not at fault, and keeps loading for the next call.
                raise BrainError(f"{error} while {self._model_name} was loading") from None
            except UnavailableError:
                pass
            time.sleep(_POLL_SECONDS)
        raise UnavailableError(self.exit_reason())

    def exit_reason(self) -> str:
        lines: list[str] = []
        with suppress(OSError):
            lines = self.log_path.read_bytes()[self._log_start_offset :].decode(errors="replace").splitlines()
        cause = next((line for line in lines if "error" in line.lower()), lines[-1] if lines else "")
        return f"llama-server ended with code {self.process.returncode} ({one_line(cause, 120)}): see {self.log_path}"


_live_servers: dict[LlamaServerConfig, LlamaServer] = {}
_servers_lock = threading.Lock()


@contextmanager
def start_or_reuse_server(config: LlamaServerConfig) -> Iterator[LlamaServer]:
    with _servers_lock:
        # Two models seldom fit in memory at once, so other idle servers are stopped.
        for other, server in list(_live_servers.items()):
            if server.process.poll() is not None or (other != config and not server.active_calls):
                _live_servers.pop(other).process.stop_and_wait()
        if config not in _live_servers:
            _live_servers[config] = LlamaServer(config)
            threading.Thread(target=_stop_when_idle, args=(config, _live_servers[config]), daemon=True).start()
        server = _live_servers[config]
        server.active_calls += 1
    try:
        yield server
    finally:
        with _servers_lock:
            server.active_calls, server.last_used_at = server.active_calls - 1, time.monotonic()


def _stop_when_idle(config: LlamaServerConfig, server: LlamaServer) -> None:
    while _live_servers.get(config) is server:
        time.sleep(MAX_IDLE_SECONDS / 10)
        with _servers_lock:
            is_idle = not server.active_calls and time.monotonic() - server.last_used_at > MAX_IDLE_SECONDS
            if is_idle and _live_servers.get(config) is server:
                _live_servers.pop(config).process.stop_and_wait()


@atexit.register
def stop_all_servers() -> None:
    with _servers_lock:
        while _live_servers:
            _live_servers.popitem()[1].process.stop_and_wait()


class ManagedModel:
    """A chat model on our own server. The server starts only when a prompt is sent, so a cached reply avoids it."""

    def __init__(self, config: LlamaServerConfig, deadline: Deadline) -> None:
        self.config, self._deadline = config, deadline
        self.name, self.context_tokens = config.model_name, config.context_tokens
        modified_ns = os.stat(config.weights_path).st_mtime_ns
        self.cache_key = f"managed {config.program} {config.weights_path} {modified_ns} {config.arguments}"

    def complete(self, prompt: Prompt) -> ChatCompletion:
        with start_or_reuse_server(self.config) as server:
            client = server.wait_until_ready(self._deadline)
            return OpenAiModel(client, BrainSettings(model=self.name)).complete(prompt)
