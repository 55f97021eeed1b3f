"""Our own llama-server: started when first needed, and stopped when idle or when we end, however that happens."""

import atexit
import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from synapses_brain.backends.chat import Completion, Prompt
from synapses_brain.backends.openai_style import OpenAiStyle
from synapses_brain.backends.server import Server
from synapses_brain.deadline import Deadline
from synapses_brain.faults import BrainError, TimedOutError, UnavailableError
from synapses_brain.programs import Tethered
from synapses_brain.runtime import library
from synapses_brain.settings import BrainSettings
from synapses_graph.text import one_line

IDLE_SECONDS = 300.0  # As Ollama's.
_HOST = "127.0.0.1"
_POLL_SECONDS = 0.1
_MAX_LOG_BYTES = 5_000_000
# As variables, which a build that does not know them passes over. The prompt cache would take 8 GiB.
_DEFAULTS = {"LLAMA_ARG_CACHE_RAM": "1024", "LLAMA_OFFLINE": "1", "LLAMA_ARG_UI": "0", "LLAMA_ARG_ENDPOINT_SLOTS": "0"}


class Plan(Struct, frozen=True):
    program: str
    name: str
    weights: str
    context: int
    arguments: tuple[str, ...]


class LlamaServer:
    def __init__(self, plan: Plan) -> None:
        with socket.create_server((_HOST, 0)) as listener:
            port = listener.getsockname()[1]
        self.url, self.key, self.log = f"http://{_HOST}:{port}", secrets.token_urlsafe(32), library.log_file()
        self.users, self.last_used = 0, time.monotonic()
        self._name = plan.name
        command = [plan.program, *plan.arguments, "--model", plan.weights, "--alias", plan.name, "--parallel", "1"]
        command += ["--ctx-size", str(plan.context), "--host", _HOST, "--port", str(port)]
        # Our own limit on numpy's threads would hold a BLAS build to one core.
        inherited = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
        try:
            self.log.parent.mkdir(parents=True, exist_ok=True)
            mode = "wb" if self.log.exists() and self.log.stat().st_size > _MAX_LOG_BYTES else "ab"
            with open(self.log, mode, opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
                self._log_start = log.tell()
                self.process = Tethered(command, _DEFAULTS | inherited | {"LLAMA_API_KEY": self.key}, log)
        except OSError as error:
            raise BrainError(f"cannot start llama-server: {error.filename}: {error.strerror}") from None

    def ready(self, deadline: Deadline) -> Server:
        server = Server(self.url, deadline, users_urls=(), api_key=self.key)
        while self.process.poll() is None:
            try:
                if server.call("/health").status == 200:
                    return server
            except TimedOutError as error:  # Not the server's fault, and it goes on loading for the next call.
                raise BrainError(f"{error} while {self._name} was loading") from None
            except UnavailableError:
                pass
            time.sleep(_POLL_SECONDS)
        raise UnavailableError(self.why_ended())

    def why_ended(self) -> str:
        lines: list[str] = []
        with suppress(OSError):
            lines = self.log.read_bytes()[self._log_start :].decode(errors="replace").splitlines()
        cause = next((line for line in lines if "error" in line.lower()), lines[-1] if lines else "")
        return f"llama-server ended with code {self.process.returncode} ({one_line(cause, 120)}): see {self.log}"


_servers: dict[Plan, LlamaServer] = {}
_lock = threading.Lock()


@contextmanager
def serving(plan: Plan) -> Iterator[LlamaServer]:
    with _lock:
        # Two models seldom fit at once.
        for other, server in list(_servers.items()):
            if server.process.poll() is not None or (other != plan and not server.users):
                _servers.pop(other).process.end()
        if plan not in _servers:
            _servers[plan] = LlamaServer(plan)
            threading.Thread(target=_stop_when_idle, args=(plan, _servers[plan]), daemon=True).start()
        server = _servers[plan]
        server.users += 1
    try:
        yield server
    finally:
        with _lock:
            server.users, server.last_used = server.users - 1, time.monotonic()


def _stop_when_idle(plan: Plan, server: LlamaServer) -> None:
    while _servers.get(plan) is server:
        time.sleep(IDLE_SECONDS / 10)
        with _lock:
            if _servers.get(plan) is server and not server.users and time.monotonic() - server.last_used > IDLE_SECONDS:
                _servers.pop(plan).process.end()


@atexit.register
def stop_all() -> None:
    with _lock:
        while _servers:
            _servers.popitem()[1].process.end()


class ManagedModel:
    """The server is not started until there is a prompt, which a cached reply spares."""

    def __init__(self, plan: Plan, deadline: Deadline) -> None:
        self.plan, self._deadline = plan, deadline
        self.name, self.context_tokens = plan.name, plan.context
        self.identity = f"managed {plan.program} {plan.weights} {os.stat(plan.weights).st_mtime_ns} {plan.arguments}"

    def complete(self, prompt: Prompt) -> Completion:
        with serving(self.plan) as server:
            return OpenAiStyle(server.ready(self._deadline), BrainSettings(model=self.name)).complete(prompt)
