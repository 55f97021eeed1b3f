"""The `brain` block of the settings."""

import ipaddress
from typing import Annotated, Final

from msgspec import Meta, Struct

HIGHEST_TIER: Final = 3

TierNumber = Annotated[int, Meta(ge=0, le=HIGHEST_TIER)]


class RerankerSettings(Struct, frozen=True):
    url: str = ""  # By default that of the chat model.
    model: str = ""


class BrainSettings(Struct, frozen=True):
    enabled: bool = False
    model: str | None = None
    url: str = "http://localhost:11434"
    default_tier: TierNumber = 1
    max_tier: TierNumber = 2
    timeout_seconds: Annotated[float, Meta(gt=0, le=86_400)] = 30
    context_tokens: Annotated[int, Meta(ge=1024)] = 8192
    reranker: str | RerankerSettings | None = None
    api_key: str = ""
    allow_remote_model: bool = False

    @property
    def cross_encoder(self) -> RerankerSettings | None:
        """A string is its server's URL, or else its name on the chat model's server."""
        given = self.reranker
        if isinstance(given, str):
            given = (
                (RerankerSettings(url=given) if "://" in given else RerankerSettings(model=given)) if given else None
            )
        return given and RerankerSettings(given.url or self.url, given.model)

    @property
    def urls(self) -> list[str]:
        return [self.url, *([self.cross_encoder.url] if self.cross_encoder else [])]


# A cloned repository must not be able to send anything off the machine.
USERS_OWN_KEYS: Final = ("api_key", "allow_remote_model")
# Nor to use the leave that the user gave for that: its code would go to their server, on their key.
KEYS_THAT_SEND: Final = ("enabled", "model", "url", "reranker")
CEILINGS: Final = ("enabled", "max_tier", "timeout_seconds", "context_tokens")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
