"""The `sandbox` block of the settings."""

from typing import Annotated, Final, Literal

from msgspec import Meta, Struct

Text = Annotated[str, Meta(pattern=r"\A\s*[^\s\x00][^\x00]*\Z")]


class SandboxSettings(Struct, frozen=True):
    backend: Literal["auto", "bubblewrap", "docker", "host"] = "auto"
    allow_unsafe_local: bool = False
    network_mode: Literal["none", "host"] = "none"
    writable_roots: tuple[Text, ...] = ()
    readable_roots: tuple[Text, ...] = ()
    reveal: tuple[str, ...] = ()
    environment: tuple[Text, ...] = ()
    image: Annotated[str, Meta(pattern=r"\A\w[\w./:@-]*\Z")] = "python:3.12-slim"
    allow: tuple[Text, ...] = ()
    deny: tuple[Text, ...] = ()
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 300
    max_processes: Annotated[int, Meta(ge=8, le=100_000)] = 512
    max_output_bytes: Annotated[int, Meta(ge=1)] = 2_000_000
    ask_may_run: bool = False


# A cloned repository can only tighten the sandbox: lower these, and add to `deny`.
LIMITS: Final = ("timeout_seconds", "max_processes", "max_output_bytes")
