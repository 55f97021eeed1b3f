"""List, pull and delete the models of an Ollama server."""

import re
from collections.abc import Callable

from msgspec import Struct

from synapses_brain.backends.http_client import ModelServerClient, json_count_at, json_objects_at, json_value_at
from synapses_brain.errors import BrainError
from synapses_brain.settings import BrainSettings, is_local_url
from synapses_graph.errors import quoted
from synapses_graph.text import one_line

_HTTP_NOT_IMPLEMENTED = 501
_CLOUD_MODEL_SUFFIX = re.compile(r"(?i)[:-]cloud\s*$")
_BILLIONS_PER_SUFFIX = {"M": 0.001, "B": 1.0, "T": 1000.0}


class InstalledModel(Struct, frozen=True):
    name: str
    size_bytes: int
    parameter_count_b: float | None
    quantization: str
    family: str


def is_ollama(server: ModelServerClient) -> bool:
    """Ask the server, even if its URL ends in `/v1`. It is not cached, as another server may take over the port."""
    response = server.request("/api/version")
    if response.status >= 500 and response.status != _HTTP_NOT_IMPLEMENTED:
        raise server.error_for_response(response)
    return isinstance(response.body.get("version"), str)


def require_remote_permission(settings: BrainSettings, model: str, *, is_known_remote: bool = False) -> None:
    """Refuse a cloud model unless the user allows it. Even asking Ollama about one may leave the machine."""
    if (is_known_remote or _CLOUD_MODEL_SUFFIX.search(model)) and not settings.allow_remote_model:
        name = quoted(model)
        raise BrainError(f"{name} runs off this machine, which needs brain.allow_remote_model in your own settings")


def list_installed(server: ModelServerClient) -> list[InstalledModel]:
    """Return the server's models, except those that it runs in the cloud."""
    installed = []
    for model in json_objects_at(server.request_or_raise("/api/tags"), "models"):
        name = json_value_at(model, "name")
        if isinstance(name, str) and not (_CLOUD_MODEL_SUFFIX.search(name) or json_value_at(model, "remote_host")):
            keys = ("parameter_size", "quantization_level", "family")
            size, quantization, family = (str(json_value_at(model, "details", key) or "") for key in keys)
            size_match = re.fullmatch(r"(\d{1,4}(?:\.\d+)?)([MBT])", size)
            billions = float(size_match[1]) * _BILLIONS_PER_SUFFIX[size_match[2]] if size_match else None
            installed.append(InstalledModel(name, json_count_at(model, "size"), billions, quantization, family))
    return installed


def can_call_tools(server: ModelServerClient, name: str) -> bool:
    capabilities = server.request("/api/show", {"model": name}).body.get("capabilities")
    return isinstance(capabilities, list) and "tools" in capabilities


def pull_model(server: ModelServerClient, name: str, progress: Callable[[int, int], None]) -> None:
    """Have Ollama download a model. Ollama resumes and verifies its own downloads."""
    # A registry on this machine has no TLS certificate.
    request = {"model": name, "insecure": "/" in name and is_local_url(f"http://{name}")}
    layers: dict[str, tuple[int, int]] = {}
    for event in server.stream_events("/api/pull", request):
        if "error" in event:
            raise BrainError(f"Ollama could not pull {name}: {one_line(str(event['error']))}")
        if event.get("status") == "success":
            return
        if json_count_at(event, "total"):
            layers[str(event.get("digest"))] = json_count_at(event, "completed"), json_count_at(event, "total")
            progress(sum(done for done, _ in layers.values()), sum(total for _, total in layers.values()))
    raise BrainError(f"Ollama stopped pulling {name}: run this again to go on")


def delete_model(server: ModelServerClient, name: str) -> None:
    server.request_or_raise("/api/delete", {"model": name}, "DELETE")
