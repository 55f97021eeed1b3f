"""The `brain` block of the settings."""

import ipaddress
from typing import Annotated, Final
from urllib.parse import urlsplit

from msgspec import Meta, Struct

HIGHEST_TIER: Final = 3

TierNumber = Annotated[int, Meta(ge=0, le=HIGHEST_TIER)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Amount = Annotated[float, Meta(gt=0, le=100_000)]
Line = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\ud800-\udfff]*\Z")]


class RerankerSettings(Struct, frozen=True):
    url: str = ""  # By default that of the chat model.
    model: str = ""


class Profile(Struct, frozen=True):
    """A model, where it comes from, and what it needs. Memory that is not given is worked out from the size."""

    id: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9._-]{0,79}\Z")]
    size_gib: Amount
    ollama: str = ""
    ollama_size_gib: Amount | None = None
    repository: Annotated[str, Meta(pattern=r"\A(?:\w[\w.-]*/\w[\w.-]*)?\Z")] = ""
    file: Line = ""  # In the repository, or else on this machine.
    revision: Line = "main"
    sha256: Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{64})?\Z")] = ""
    arguments: tuple[Line, ...] = ()  # For llama-server.
    parameter_count_b: Amount | None = None
    active_parameter_count_b: Amount | None = None  # Of a mixture of experts.
    quantization: str = ""
    context_tokens: Annotated[int, Meta(ge=1024)] = 32_768
    supports_tools: bool = True
    quality: Annotated[int, Meta(ge=1, le=100)] = 50
    min_ram_gib: Amount | None = None
    recommended_ram_gib: Amount | None = None
    min_vram_gib: Amount = 6
    recommended_vram_gib: Amount | None = None

    def __post_init__(self) -> None:
        if not (self.ollama or self.file):
            raise ValueError("a profile needs `ollama` or `file`")


class BrainSettings(Struct, frozen=True):
    enabled: bool | None = None  # Unless it is set, a model is used only by a command that exists to use one.
    model: str | None = None
    url: str = "http://localhost:11434"
    default_tier: TierNumber = 1
    max_tier: TierNumber = 2
    timeout_seconds: Seconds = 30
    context_tokens: Annotated[int, Meta(ge=1024)] | None = None
    reranker: str | RerankerSettings | None = None
    api_key: str = ""
    allow_remote_model: bool = False
    profiles: tuple[Profile, ...] = ()
    preferred_profile: str = ""
    llama_server: Line = ""
    ask_seconds: Seconds = 300
    ask_steps: Annotated[int, Meta(ge=1, le=100)] = 8

    @property
    def cross_encoder(self) -> RerankerSettings | None:
        """A string is its server's URL, or else its name on the chat model's server."""
        if not (given := self.reranker):
            return None
        if isinstance(given, str):
            return RerankerSettings(given) if "://" in given else RerankerSettings(self.url, given)
        return RerankerSettings(given.url or self.url, given.model)

    @property
    def urls(self) -> list[str]:
        return [self.url, *([self.cross_encoder.url] if self.cross_encoder else [])]

    @property
    def is_server_local(self) -> bool:
        return is_local(self.url)


# A cloned repository must not be able to send anything off the machine, or name a program or a download.
USERS_OWN_KEYS: Final = ("api_key", "allow_remote_model", "profiles", "llama_server")
# Nor to use the leave that the user gave for that: its code would go to their server, on their key.
KEYS_THAT_SEND: Final = ("enabled", "model", "url", "reranker")
CEILINGS: Final = ("enabled", "max_tier", "timeout_seconds", "context_tokens", "ask_seconds", "ask_steps")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def is_local(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url.strip()).hostname or "")
    except ValueError:
        return False
