"""The `brain` block of the settings."""

import ipaddress
from typing import Annotated, Final
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from synapses_graph.setting import ProjectMay, Setting

HIGHEST_TIER: Final = 3

ModelTier = Annotated[int, Meta(ge=0, le=HIGHEST_TIER)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Positive = Annotated[float, Meta(gt=0, le=100_000)]
ContextTokens = Annotated[int, Meta(ge=1024)]
OneLine = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\ud800-\udfff]*\Z")]


class RerankerSettings(Struct, frozen=True):
    url: Annotated[str, Setting("The cross-encoder's server. By default it is `brain.url`.", ProjectMay.SET)] = ""
    model: Annotated[str, Setting("The cross-encoder's name on its server.", ProjectMay.SET)] = ""


class ModelProfile(Struct, frozen=True):
    """A model, where it comes from, and what it needs. Memory that is not given is worked out from the size."""

    id: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9._-]{0,79}\Z"), Setting("The profile's name.")]
    size_gib: Annotated[Positive, Setting("The size of the model's weights.")]
    ollama: Annotated[str, Setting("The model's name in Ollama.")] = ""
    ollama_size_gib: Annotated[Positive | None, Setting("The model's size in Ollama, if that differs.")] = None
    repository: Annotated[
        str, Meta(pattern=r"\A(?:\w[\w.-]*/\w[\w.-]*)?\Z"), Setting("The repository on the Hugging Face hub.")
    ] = ""
    file: Annotated[OneLine, Setting("The GGUF file in the repository, or else its full path on this machine.")] = ""
    revision: Annotated[OneLine, Setting("The branch, tag or commit to download from.")] = "main"
    sha256: Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{64})?\Z"), Setting("The hash that the file must have.")] = ""
    arguments: Annotated[tuple[OneLine, ...], Setting("More arguments for llama-server.")] = ()
    parameter_count_b: Annotated[Positive | None, Setting("The model's parameters, in billions.")] = None
    active_parameter_count_b: Annotated[Positive | None, Setting("The billions active in a mixture of experts.")] = None
    quantization: Annotated[str, Setting("A label for the quantization, such as Q4_K_M.")] = ""
    context_tokens: Annotated[ContextTokens, Setting("The longest context that the model supports.")] = 32_768
    supports_tools: Annotated[bool, Setting("Whether the model supports tool calls.")] = True
    quality: Annotated[int, Meta(ge=1, le=100), Setting("A score that ranks the model among those that fit.")] = 50
    min_ram_gib: Annotated[Positive | None, Setting("With less RAM, the model is ruled out.")] = None
    recommended_ram_gib: Annotated[Positive | None, Setting("With less RAM, the model gets a warning.")] = None
    min_vram_gib: Annotated[Positive, Setting("A GPU with less memory takes no share of the model.")] = 6
    recommended_vram_gib: Annotated[Positive | None, Setting("A GPU with this much memory holds all of it.")] = None

    def __post_init__(self) -> None:
        if not (self.ollama or self.file):
            raise ValueError("a profile needs `ollama` or `file`")


class BrainSettings(Struct, frozen=True):
    enabled: Annotated[
        bool | None,
        Setting(
            "With true, packets and MCP use a [model](brain.md). With false, nothing does. "
            "Unset, only [`ask`](ask.md) from the shell or Python does.",
            ProjectMay.SET_UP_TO_USERS,
            routes_prompts=True,
        ),
    ] = None
    model: Annotated[
        str | None,
        Setting(
            "The chat model or profile. Unset, it is [the best installed](models.md#fit).",
            ProjectMay.SET,
            routes_prompts=True,
        ),
    ] = None
    url: Annotated[
        str, Setting("The address of Ollama, or of a server with OpenAI's API.", ProjectMay.SET, routes_prompts=True)
    ] = "http://localhost:11434"
    default_tier: Annotated[ModelTier, Setting("The [tier](brain.md) of a call that names none.", ProjectMay.SET)] = 1
    max_tier: Annotated[ModelTier, Setting("The highest tier that any call gets.", ProjectMay.SET_UP_TO_USERS)] = 2
    timeout_seconds: Annotated[Seconds, Setting("The time limit of a whole call.", ProjectMay.SET_UP_TO_USERS)] = 30
    context_tokens: Annotated[
        ContextTokens | None,
        Setting(
            "The context that Ollama or our llama-server is given, and the most that is used of any server's. "
            "Unset, it [depends on the hardware](models.md#fit).",
            ProjectMay.SET_UP_TO_USERS,
        ),
    ] = None
    reranker: Annotated[
        str | RerankerSettings | None,
        Setting(
            "A [cross-encoder](brain.md#tier-1) for Tier 1: its URL, its name, or an object with `url` and `model`.",
            ProjectMay.SET,
            routes_prompts=True,
        ),
    ] = None
    api_key: Annotated[str, Setting("The [key](brain.md#privacy) for the model's server.")] = ""
    allow_remote_model: Annotated[bool, Setting("Whether a local Ollama may run a model in the cloud.")] = False
    profiles: Annotated[tuple[ModelProfile, ...], Setting("[More models](models.md#profiles) to choose from.")] = ()
    preferred_profile: Annotated[str, Setting("The profile to set up and use first.", ProjectMay.SET)] = ""
    llama_server: Annotated[OneLine, Setting("The llama-server program that runs downloaded models.")] = ""
    ask_seconds: Annotated[Seconds, Setting("The time limit of one `ask`.", ProjectMay.SET_UP_TO_USERS)] = 300
    ask_steps: Annotated[
        int, Meta(ge=1, le=100), Setting("The most steps in one [`ask`](ask.md).", ProjectMay.SET_UP_TO_USERS)
    ] = 8

    @property
    def cross_encoder(self) -> RerankerSettings | None:
        """Return `reranker` in full. A string there is a server's URL, or else a model's name on the chat server."""
        if not (reranker := self.reranker):
            return None
        if isinstance(reranker, str):
            return RerankerSettings(reranker) if "://" in reranker else RerankerSettings(self.url, reranker)
        return RerankerSettings(reranker.url or self.url, reranker.model)

    @property
    def server_urls(self) -> list[str]:
        return [self.url, *([self.cross_encoder.url] if self.cross_encoder else [])]

    @property
    def is_server_local(self) -> bool:
        return is_local_url(self.url)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def is_local_url(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url.strip()).hostname or "")
    except ValueError:
        return False
