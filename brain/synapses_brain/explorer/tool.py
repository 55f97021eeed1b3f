"""A tool that the model can call: its description, the check of its arguments, its time limit and its output limit."""

import json
import re
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from threading import Thread
from typing import Final

from msgspec import Struct

from synapses_brain.deadline import Deadline
from synapses_brain.tiers.prompt_text import truncate
from synapses_brain.tiers.reply_schema import POSITIVE_INTEGER, object_schema, string_schema
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json

MAX_RESULT_LINES: Final = 200
MAX_TOOL_RESULT_BYTES: Final = 20_000
MAX_TOOL_SECONDS = 30.0
_MAX_ARGUMENT_CHARS = 300
_CUT_NOTICE_BYTES = 40
_POLL_SECONDS = 0.05
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}

ToolParameters = Mapping[str, type | str | int | bool]  # A required parameter maps to its type, others to a default.


class ExplorerTool(Struct, frozen=True):
    name: str
    summary: str  # The system prompt lists every tool with its summary.
    parameters: ToolParameters
    handler: Callable[..., str]  # It takes the most bytes that the result may have, then the arguments.
    trigger: str = ""  # If the question matches this regex, the tool is loaded from the start.
    usage_hint: str = ""
    has_own_timeout: bool = False

    def _type_of(self, name: str) -> type:
        declared = self.parameters[name]
        return declared if isinstance(declared, type) else type(declared)

    @property
    def _required(self) -> list[str]:
        return [name for name, declared in self.parameters.items() if isinstance(declared, type)]

    @property
    def description(self) -> str:
        parameters = (
            name if name in self._required else f"{name}={json.dumps(default)}"
            for name, default in self.parameters.items()
        )
        return f"{self.name}({', '.join(parameters)}): {self.summary}. {self.usage_hint}".strip()

    @property
    def schema(self) -> Json:
        schemas = {str: string_schema(_MAX_ARGUMENT_CHARS), int: POSITIVE_INTEGER, bool: {"type": "boolean"}}
        properties = {name: schemas[self._type_of(name)] for name in self.parameters}
        return object_schema(**properties) | {"required": self._required}

    def is_triggered_by(self, question: str) -> bool:
        return bool(self.trigger and re.search(rf"(?i)\b(?:{self.trigger})", question))

    def argument_error(self, arguments: Json) -> str | None:
        for name, value in arguments.items():
            if name not in self.parameters:
                return f"{self.name} has no argument {quoted(name)}"
            if type(value) is not self._type_of(name):
                return f"`{name}` must be of type {_JSON_TYPES[self._type_of(name)]}"
        return next((f"`{name}` is required" for name in self._required if name not in arguments), None)

    def call(self, arguments: Json, max_bytes: int, deadline: Deadline) -> str:
        """Run the tool in a thread. A thread cannot be stopped, so one that times out is left to end by itself."""
        filled, result = {**self.parameters, **arguments}, Future[str]()
        if self.has_own_timeout:
            return self.handler(max_bytes, **filled)

        def work() -> None:
            try:
                result.set_result(self.handler(max_bytes, **filled))
            except Exception as error:
                result.set_exception(error)

        Thread(target=work, daemon=True).start()
        last_moment = deadline.seconds_left - MAX_TOOL_SECONDS
        while not wait([result], _POLL_SECONDS).done:
            deadline.raise_if_ended()
            if deadline.seconds_left < last_moment:
                raise SynapsesError(f"{self.name} took over {MAX_TOOL_SECONDS:g} s: ask for less")
        return result.result()


def split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def clip_result(text: str, max_bytes: int) -> str:
    """Return the whole lines that fit, without any control tokens of a chat template."""
    lines, kept = text.strip("\n").split("\n"), list[str]()
    max_bytes = min(max_bytes, MAX_TOOL_RESULT_BYTES) - _CUT_NOTICE_BYTES
    for line in lines[: MAX_RESULT_LINES if len(lines) <= MAX_RESULT_LINES else MAX_RESULT_LINES - 1]:
        line = truncate(line, max_bytes - 1 if not kept else MAX_TOOL_RESULT_BYTES)
        if (max_bytes := max_bytes - len(line.encode()) - 1) < 0:
            break
        kept.append(line)
    return "\n".join(kept if len(kept) == len(lines) else [*kept, f"[cut: {len(lines) - len(kept):,} more lines]"])
