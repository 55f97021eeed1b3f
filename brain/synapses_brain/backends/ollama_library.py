"""The models that an Ollama holds: listing, pulling and deleting them."""

import re
from collections.abc import Callable

from msgspec import Struct

from synapses_brain.backends.server import Server, count_in, inside, objects_at
from synapses_brain.faults import BrainError
from synapses_brain.settings import BrainSettings, is_local
from synapses_graph.errors import quoted
from synapses_graph.text import one_line

_NOT_IMPLEMENTED = 501
_CLOUD_NAME = re.compile(r"(?i)[:-]cloud\s*$")
_BILLIONS = {"M": 0.001, "B": 1.0, "T": 1000.0}


class Held(Struct, frozen=True):
    name: str
    size: int
    parameter_count_b: float | None
    quantization: str
    family: str


def is_ollama(server: Server) -> bool:
    """Also under `/v1`. It is asked each time, as another kind of server may have taken its place."""
    answer = server.call("/api/version")
    if answer.status >= 500 and answer.status != _NOT_IMPLEMENTED:
        raise server.refusal(answer)
    return isinstance(answer.body.get("version"), str)


def require_leave(settings: BrainSettings, model: str, *, is_known_remote: bool = False) -> None:
    """Refuse a cloud model unless the user allows it. Even asking Ollama about one may leave the machine."""
    if (is_known_remote or _CLOUD_NAME.search(model)) and not settings.allow_remote_model:
        name = quoted(model)
        raise BrainError(f"{name} runs off this machine, which needs brain.allow_remote_model in your own settings")


def held_by(server: Server) -> list[Held]:
    """Without those that it runs elsewhere."""
    held = []
    for model in objects_at(server.require("/api/tags"), "models"):
        name = inside(model, "name")
        if isinstance(name, str) and not (_CLOUD_NAME.search(name) or inside(model, "remote_host")):
            size, quantization, family = (
                str(inside(model, "details", key) or "") for key in ("parameter_size", "quantization_level", "family")
            )
            stated = re.fullmatch(r"(\d{1,4}(?:\.\d+)?)([MBT])", size)
            billions = float(stated[1]) * _BILLIONS[stated[2]] if stated else None
            held.append(Held(name, count_in(model, "size"), billions, quantization, family))
    return held


def can_call_tools(server: Server, name: str) -> bool:
    capabilities = server.call("/api/show", {"model": name}).body.get("capabilities")
    return isinstance(capabilities, list) and "tools" in capabilities


def pull(server: Server, name: str, progress: Callable[[int, int], None]) -> None:
    """Ollama resumes and checks its own downloads."""
    # A registry on this machine has no certificate.
    request = {"model": name, "insecure": "/" in name and is_local(f"http://{name}")}
    layers: dict[str, tuple[int, int]] = {}
    for event in server.events("/api/pull", request):
        if "error" in event:
            raise BrainError(f"Ollama could not pull {name}: {one_line(str(event['error']))}")
        if event.get("status") == "success":
            return
        if count_in(event, "total"):
            layers[str(event.get("digest"))] = count_in(event, "completed"), count_in(event, "total")
            progress(sum(done for done, _ in layers.values()), sum(total for _, total in layers.values()))
    raise BrainError(f"Ollama stopped pulling {name}: run this again to go on")


def delete(server: Server, name: str) -> None:
    server.require("/api/delete", {"model": name}, "DELETE")
