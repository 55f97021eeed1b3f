"""Take steps until the model answers. At a limit of steps, time or context, answering is all that it is offered."""

import json
import logging
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

import msgspec
from msgspec import Struct

from synapses_brain.backends.chat import ChatModel, Completion
from synapses_brain.deadline import Deadline
from synapses_brain.explorer import protocol
from synapses_brain.explorer.conversation import Conversation
from synapses_brain.explorer.protocol import Action, Answer, Approve, Ask, Call, Load, Offer
from synapses_brain.explorer.run_tool import Runner
from synapses_brain.explorer.shown_lines import Citation, Sight
from synapses_brain.explorer.tool import Tool, clipped
from synapses_brain.faults import BrainError, CutOffError, TooLongError
from synapses_brain.tiers.material import cut
from synapses_graph.context.reply import counted
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json
from synapses_graph.text import one_line

_MAX_INVALID, _MAX_WASTED = 3, 2
_LEAST_RESULT_BYTES = 500
_SHARES_TRIED = (1.0, 0.5, 0.2)
# No packet answers these, and a small model would make something up from the code that matches their words.
_ABOUT_GIT = re.compile(
    r"(?i)\b(?:(?:last|latest|recent)\w* (?:\w+ ){0,2}(?:commit|change)|git (?:log|history|status|diff)|uncommitted"
    r"|(?:staged|my) change|commit message for)"
)
_log = logging.getLogger("synapses")


class Person(Protocol):
    def reply(self, question: str) -> str: ...
    def approves(self, command: str, why_asked: str) -> bool: ...


class Step(Struct):
    number: int
    began: float  # By the wall clock.
    model_seconds: float
    tokens_read: int
    tokens_written: int
    action: str = "invalid"
    tool: str = ""
    arguments: Json = {}
    result: str = ""
    error: str | None = None
    tool_seconds: float = 0.0


class Explorer:
    def __init__(
        self, chat: ChatModel, tools: Sequence[Tool], deadline: Deadline, runner: Runner | None, person: Person | None
    ) -> None:
        self._tools = {tool.name: tool for tool in (*tools, *([runner.tool] if runner else ()))}
        self._deadline, self._runner, self._person = deadline, runner, person
        self._conversation = Conversation(chat, protocol.instructions(self._tools.values()), deadline)
        self._sight = Sight()
        self._loaded: list[str] = []
        self._described = 0  # How many of the loaded.
        self._calls: set[str] = set()
        self._wasted = self._invalid = 0

    def answer(
        self, question: str, packet_in: Callable[[int], str], max_steps: int, on_step: Callable[[Step], None]
    ) -> tuple[str, list[Citation]]:
        """`packet_in` gives the graph's answer in so many bytes."""
        self._load([name for name, tool in self._tools.items() if tool.is_cued_by(question)])
        ways = [protocol.ASKING, protocol.APPROVING] if self._runner else [protocol.ASKING]
        ending = "\n".join([*(ways if self._person else []), f"Question: {cut(question, self._room())}"])
        room = self._room(ending)
        shown = "" if _ABOUT_GIT.search(question) else clipped(packet_in(room), room)
        for number in range(1, max_steps + 1):
            is_full = self._conversation.room(shown) < _LEAST_RESULT_BYTES
            is_last = number == max_steps or self._wasted >= _MAX_WASTED or (number > 1 and is_full)
            began, reply = time.time(), self._say(shown, ending, is_last)
            step = Step(number, began, round(time.time() - began, 3), reply.tokens_read, reply.tokens_written)
            action = protocol.read(reply.text)
            self._take(action, step, is_last)
            on_step(step)
            if isinstance(action, Answer) and not step.error:
                return action.text, self._sight.citations(action.text, ((c.path, c.line) for c in action.citations))
            if self._invalid >= _MAX_INVALID:
                raise BrainError("the model's replies do not fit the schema")
            shown, ending = f"Error: {step.error}" if step.error else step.result, ""
        raise BrainError(f"the model had no answer after {counted(max_steps, 'step')} (brain.ask_steps)")

    def _room(self, taken: str = "") -> int:
        return max(self._conversation.room(taken), _LEAST_RESULT_BYTES)

    def _load(self, names: Sequence[str]) -> None:
        self._loaded += [name for name in dict.fromkeys(names) if name in self._tools and name not in self._loaded]

    def _say(self, shown: str, ending: str, is_last: bool) -> Completion:
        """A turn that the server refuses as too long was never part of the conversation, and is cut down."""
        new = [self._tools[name].description for name in self._loaded[self._described :] if not is_last]
        ready = "\n".join(["Tools ready:", *new]) if new else ""
        self._described = len(self._loaded)
        for share in _SHARES_TRIED:
            shown = shown if share == 1 else clipped(shown, int(len(shown.encode()) * share))
            sight = self._sight.with_also(shown)
            turn = "\n\n".join(filter(None, [shown, ready, ending, "Answer now." if is_last else ""]))
            with suppress(TooLongError):
                try:
                    reply = self._conversation.say(turn, self._offer(sight, is_last).schema)
                except CutOffError:
                    reply = Completion("(too long)", 0, 0)
                    self._conversation.add(turn, reply.text)
                self._sight = sight
                return reply
        raise TooLongError("the model's context is too small: raise brain.context_tokens")

    def _may_answer(self, sight: Sight, is_last: bool) -> bool:
        """With no source in the packet, it has to look first."""
        return bool(is_last or sight.lines or self._calls)

    def _offer(self, sight: Sight, is_last: bool) -> Offer:
        may_answer = self._may_answer(sight, is_last)
        offer = Offer(answer_chars=self._conversation.answer_chars if may_answer else 0, paths=sorted(sight.lines))
        if not is_last:
            offer.loaded = [self._tools[name] for name in self._loaded]
            offer.unloaded = [name for name in self._tools if name not in self._loaded]
            offer.may_ask, offer.may_approve = bool(self._person), bool(self._person and self._runner)
        return offer

    def _take(self, action: Action | str, step: Step, is_last: bool) -> None:
        if isinstance(action, str) or (fault := self._fault_in(action, is_last)):
            step.error = action if isinstance(action, str) else fault
            self._invalid += 1
            return
        said, began = msgspec.to_builtins(action), time.monotonic()
        step.action, step.tool = said.pop("action"), said.pop("tool", "")
        step.arguments = {} if isinstance(action, Answer) else said.get("arguments", said)
        try:
            room = self._room()
            step.result = "" if isinstance(action, Answer) else clipped(self._result(action, room), room)
        except SynapsesError as error:
            step.error = cut(one_line(str(error), 400), 1600)
        except (OSError, ValueError) as error:
            _log.debug("%s failed", step.tool, exc_info=True)
            step.error = f"the tool failed: {getattr(error, 'strerror', None) or type(error).__name__}"
        step.tool_seconds = round(time.monotonic() - began, 3)
        self._load(re.findall(r"\w+_\w+", step.error or step.result))

    def _fault_in(self, action: Action, is_last: bool) -> str | None:
        if isinstance(action, Answer):
            if not self._may_answer(self._sight, is_last):
                return "you have seen nothing yet: call a tool first"
            return None if action.text.strip() else "the answer is empty"
        if is_last:
            return "only an answer is allowed now"
        if isinstance(action, Ask | Approve):
            return None if self._person and (self._runner or isinstance(action, Ask)) else "nobody can be asked"
        for name in action.tools if isinstance(action, Load) else [action.tool]:
            if name not in self._tools:
                return f"there is no tool {quoted(name)}"
        if isinstance(action, Load) or not (action.arguments or action.tool in self._loaded):
            return None
        self._load([action.tool])
        return self._tools[action.tool].fault_in(action.arguments)

    def _result(self, action: Call | Load | Ask | Approve, room: int) -> str:
        if isinstance(action, Load):
            self._load(action.tools)
            return "Loaded."
        if isinstance(action, Call):
            return self._called(self._tools[action.tool], action.arguments, room)
        assert self._person is not None
        if isinstance(action, Approve):
            assert self._runner is not None
            return self._runner.run(room, action.command, self._approves)
        with self._deadline.paused():
            return f"The user says: {one_line(self._person.reply(action.question), 2000) or 'nothing'}"

    def _approves(self, command: str, why_asked: str) -> bool:
        with self._deadline.paused():
            return self._person is not None and self._person.approves(command, why_asked)

    def _called(self, tool: Tool, arguments: Json, room: int) -> str:
        self._load([tool.name])
        if tool.fault_in(arguments):  # It was not loaded, and needs arguments.
            return "Loaded. Call it again, with its arguments."
        call = json.dumps([tool.name, {**tool.parameters, **arguments}], sort_keys=True)
        if call in self._calls:
            self._wasted += 1
            raise SynapsesError("you have made that call already: make another, or answer")
        self._calls.add(call)
        return tool.call(arguments, room, self._deadline)
