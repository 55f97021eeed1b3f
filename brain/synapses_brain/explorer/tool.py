"""A tool as the model meets it: described, checked, timed and cut."""

import json
import re
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from threading import Thread
from typing import Final

from msgspec import Struct

from synapses_brain.deadline import Deadline
from synapses_brain.tiers.material import cut
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json

MAX_LINES: Final = 200
MAX_CHARS: Final = 20_000
SECONDS = 30.0
_MAX_ARGUMENT_CHARS = 300
_NOTICE_BYTES = 40
_POLL_SECONDS = 0.05
_TYPES = {str: "string", int: "integer", bool: "boolean"}


class Tool(Struct, frozen=True):
    name: str
    summary: str  # In the list of all tools.
    parameters: Mapping[str, type | str | int | bool]  # The type of one that is required, and else its default.
    run: Callable[..., str]  # It takes the bytes that there is room for, and then the arguments.
    details: str = ""
    cues: str = ""  # A question that matches this begins with the tool loaded.
    keeps_its_own_time: bool = False

    def _type(self, name: str) -> type:
        given = self.parameters[name]
        return given if isinstance(given, type) else type(given)

    @property
    def _required(self) -> list[str]:
        return [name for name, given in self.parameters.items() if isinstance(given, type)]

    @property
    def description(self) -> str:
        parameters = (
            name if name in self._required else f"{name}={json.dumps(default)}"
            for name, default in self.parameters.items()
        )
        return f"{self.name}({', '.join(parameters)}): {self.summary}. {self.details}".strip()

    @property
    def schema(self) -> Json:
        bounds: dict[type, Json] = {str: {"maxLength": _MAX_ARGUMENT_CHARS}, int: {"minimum": 1, "maximum": 999_999}}
        properties = {n: {"type": _TYPES[self._type(n)]} | bounds.get(self._type(n), {}) for n in self.parameters}
        return {"type": "object", "properties": properties, "required": self._required, "additionalProperties": False}

    def is_cued_by(self, question: str) -> bool:
        return bool(self.cues and re.search(rf"(?i)\b(?:{self.cues})", question))

    def fault_in(self, arguments: Json) -> str | None:
        for name, value in arguments.items():
            if name not in self.parameters:
                return f"{self.name} has no argument {quoted(name)}"
            if type(value) is not self._type(name):
                return f"`{name}` must be of type {_TYPES[self._type(name)]}"
        return next((f"`{name}` is required" for name in self._required if name not in arguments), None)

    def call(self, arguments: Json, room: int, deadline: Deadline) -> str:
        """A thread cannot be stopped, so one that is late is left to end by itself."""
        filled, result = {**self.parameters, **arguments}, Future[str]()
        if self.keeps_its_own_time:
            return self.run(room, **filled)

        def work() -> None:
            try:
                result.set_result(self.run(room, **filled))
            except Exception as error:
                result.set_exception(error)

        Thread(target=work, daemon=True).start()
        last_moment = deadline.left - SECONDS
        while not wait([result], _POLL_SECONDS).done:
            deadline.check()
            if deadline.left < last_moment:
                raise SynapsesError(f"{self.name} took over {SECONDS:g} s: ask for less")
        return result.result()


def split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def clipped(text: str, room: int) -> str:
    """Return whole lines that fit, with nothing in them that a chat template obeys."""
    lines, kept = text.strip("\n").split("\n"), list[str]()
    room = min(room, MAX_CHARS) - _NOTICE_BYTES
    for line in lines[: MAX_LINES if len(lines) <= MAX_LINES else MAX_LINES - 1]:
        line = cut(line, room - 1 if not kept else MAX_CHARS)
        if (room := room - len(line.encode()) - 1) < 0:
            break
        kept.append(line)
    return "\n".join(kept if len(kept) == len(lines) else [*kept, f"[cut: {len(lines) - len(kept):,} more lines]"])
