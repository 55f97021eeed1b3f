"""The `sandbox` block of the settings."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from synapses_brain.settings import Seconds
from synapses_graph.setting import ProjectMay, Setting

NonBlankText = Annotated[str, Meta(pattern=r"\A\s*[^\s\x00][^\x00]*\Z")]
Strings = tuple[NonBlankText, ...]
SandboxBackendName = Literal["auto", "bubblewrap", "docker", "host"]
DockerImageName = Annotated[str, Meta(pattern=r"\A\w[\w./:@-]*\Z")]


class SandboxSettings(Struct, frozen=True):
    backend: Annotated[SandboxBackendName, Setting("The [back end](sandbox.md#back-ends) that runs commands.")] = "auto"
    allow_unsafe_local: Annotated[bool, Setting("Whether commands may run on the host, with no isolation.")] = False
    network_mode: Annotated[Literal["none", "host"], Setting("With `host`, commands can use the network.")] = "none"
    writable_roots: Annotated[Strings, Setting("The [folders](sandbox.md#files) that commands may write to.")] = ()
    readable_roots: Annotated[Strings, Setting("More [folders](sandbox.md#files) that commands may read.")] = ()
    reveal: Annotated[tuple[str, ...], Setting("Patterns of files to show although they look secret.")] = ()
    environment: Annotated[Strings, Setting("Variables to pass on, besides `LANG`, `LC_ALL` and `TZ`.")] = ()
    image: Annotated[DockerImageName, Setting("The image that the Docker back end runs.")] = "python:3.12-slim"
    allow: Annotated[Strings, Setting("Unless it is empty, [only these commands](sandbox.md#policy) may run.")] = ()
    deny: Annotated[Strings, Setting("These commands [are refused](sandbox.md#policy).", ProjectMay.ADD)] = ()
    timeout_seconds: Annotated[Seconds, Setting("A command is stopped after this time.", ProjectMay.LOWER)] = 300
    max_processes: Annotated[
        int, Meta(ge=8, le=100_000), Setting("The most processes that a command may have.", ProjectMay.LOWER)
    ] = 512
    max_output_bytes: Annotated[
        int, Meta(ge=1), Setting("A command that prints more than this is stopped.", ProjectMay.LOWER)
    ] = 2_000_000
    ask_may_run: Annotated[bool, Setting("Whether the model in [`ask`](ask.md) may run commands.")] = False
