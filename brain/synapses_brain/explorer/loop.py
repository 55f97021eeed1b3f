"""Run the model's steps until it answers. At the limit of steps, time or context, it may only answer."""

import json
import logging
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

import msgspec
from msgspec import Struct

from synapses_brain.backends.chat import ChatCompletion, ChatModel
from synapses_brain.deadline import Deadline
from synapses_brain.errors import BrainError, PromptTooLongError, TruncatedReplyError
from synapses_brain.explorer import actions
from synapses_brain.explorer.actions import CallTool, FinalAnswer, LoadTools, QuestionForUser, RequestApproval
from synapses_brain.explorer.conversation import Conversation
from synapses_brain.explorer.run_tool import SandboxRunTool
from synapses_brain.explorer.shown_lines import Citation, ShownLines
from synapses_brain.explorer.tool import ExplorerTool, clip_result
from synapses_brain.tiers.prompt_text import truncate
from synapses_graph.context.reply import count_noun
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import Json
from synapses_graph.text import one_line

_MAX_INVALID_REPLIES, _MAX_REPEATED_CALLS = 3, 2
_MIN_RESULT_BYTES = 500
_RETRY_SIZE_FACTORS = (1.0, 0.5, 0.2)
# No packet answers questions about git, and a small model would invent an answer from code that shares their words.
_GIT_QUESTION = re.compile(
    r"(?i)\b(?:(?:last|latest|recent)\w* (?:\w+ ){0,2}(?:commit|change)|git (?:log|history|status|diff)|uncommitted"
    r"|(?:staged|my) change|commit message for)"
)
_log = logging.getLogger("synapses")


class InteractiveUser(Protocol):
    def reply(self, question: str) -> str: ...
    def approves(self, command: str, why_asked: str) -> bool: ...


class ExplorerStep(Struct):
    number: int
    started_at: float  # This is Unix time.
    model_seconds: float
    tokens_read: int
    tokens_written: int
    action: str = "invalid"
    tool: str = ""
    arguments: Json = {}
    result: str = ""
    error: str | None = None
    tool_seconds: float = 0.0


StepCallback = Callable[[ExplorerStep], None]


class Explorer:
    def __init__(
        self,
        chat: ChatModel,
        tools: list[ExplorerTool],
        deadline: Deadline,
        runner: SandboxRunTool | None,
        user: InteractiveUser | None,
    ) -> None:
        self._tools = {tool.name: tool for tool in (*tools, *([runner.tool] if runner else ()))}
        self._deadline, self._runner, self._user = deadline, runner, user
        self._conversation = Conversation(chat, actions.system_prompt(self._tools.values()), deadline)
        self._shown_lines = ShownLines()
        self._loaded_tools: list[str] = []
        self._described_count = 0
        self._previous_calls: set[str] = set()
        self._repeat_count = self._invalid_count = 0

    def answer(
        self, question: str, packet_within: Callable[[int], str], max_steps: int, on_step: StepCallback
    ) -> tuple[str, list[Citation]]:
        """Return the answer and its citations. `packet_within` gives the question's packet within a number of bytes."""
        self._load_tools([name for name, tool in self._tools.items() if tool.is_triggered_by(question)])
        hints = [actions.ASK_USER_HINT, actions.APPROVAL_HINT] if self._runner else [actions.ASK_USER_HINT]
        ending = "\n".join([*(hints if self._user else []), f"Question: {truncate(question, self._free_bytes())}"])
        max_bytes = self._free_bytes(ending)
        shown = "" if _GIT_QUESTION.search(question) else clip_result(packet_within(max_bytes), max_bytes)
        for number in range(1, max_steps + 1):
            is_full = self._conversation.free_bytes(shown) < _MIN_RESULT_BYTES
            is_last = number == max_steps or self._repeat_count >= _MAX_REPEATED_CALLS or (number > 1 and is_full)
            start, reply = time.time(), self._send_message(shown, ending, is_last)
            step = ExplorerStep(number, start, round(time.time() - start, 3), reply.tokens_read, reply.tokens_written)
            action = actions.parse_action(reply.text)
            self._run_and_record_action(action, step, is_last)
            on_step(step)
            if isinstance(action, FinalAnswer) and not step.error:
                cited = [(citation.path, citation.line) for citation in action.citations]
                return action.text, self._shown_lines.check_citations(action.text, cited)
            if self._invalid_count >= _MAX_INVALID_REPLIES:
                raise BrainError("the model's replies do not fit the schema")
            shown, ending = f"Error: {step.error}" if step.error else step.result, ""
        raise BrainError(f"the model had no answer after {count_noun(max_steps, 'step')} (brain.ask_steps)")

    def _free_bytes(self, taken: str = "") -> int:
        return max(self._conversation.free_bytes(taken), _MIN_RESULT_BYTES)

    def _load_tools(self, names: Sequence[str]) -> None:
        self._loaded_tools = list(dict.fromkeys([*self._loaded_tools, *(n for n in names if n in self._tools)]))

    def _send_message(self, shown: str, ending: str, is_last: bool) -> ChatCompletion:
        """Send the next message. If the server refuses it as too long, shorten the tool result in it and try again."""
        new = [] if is_last else self._loaded_tools[self._described_count :]
        ready = "\n".join(["Tools ready:", *(self._tools[name].description for name in new)]) if new else ""
        self._described_count = len(self._loaded_tools)
        for share in _RETRY_SIZE_FACTORS:
            shown = shown if share == 1 else clip_result(shown, int(len(shown.encode()) * share))
            seen = self._shown_lines.with_output(shown)
            message = "\n\n".join(filter(None, [shown, ready, ending, "Answer now." if is_last else ""]))
            with suppress(PromptTooLongError):
                try:
                    reply = self._conversation.send(message, self._allowed_actions(seen, is_last).schema)
                except TruncatedReplyError:
                    reply = ChatCompletion("(too long)", 0, 0)
                    self._conversation.add_exchange(message, reply.text)
                self._shown_lines = seen
                return reply
        raise PromptTooLongError("the model's context is too small: raise brain.context_tokens")

    def _may_answer(self, seen: ShownLines, is_last: bool) -> bool:
        """If the packet showed no source, the model has to call a tool before it answers."""
        return bool(is_last or seen.numbers_by_path or self._previous_calls)

    def _allowed_actions(self, seen: ShownLines, is_last: bool) -> actions.AllowedActions:
        allowed = actions.AllowedActions(citable_paths=sorted(seen.numbers_by_path))
        allowed.max_answer_chars = self._conversation.max_answer_chars if self._may_answer(seen, is_last) else 0
        if not is_last:
            allowed.loaded_tools = [self._tools[name] for name in self._loaded_tools]
            allowed.unloaded_tools = [name for name in self._tools if name not in self._loaded_tools]
            allowed.may_ask_user, allowed.may_seek_approval = bool(self._user), bool(self._user and self._runner)
        return allowed

    def _run_and_record_action(self, action: actions.ExplorerAction | str, step: ExplorerStep, is_last: bool) -> None:
        if isinstance(action, str) or (problem := self._validation_error(action, is_last)):
            step.error = action if isinstance(action, str) else problem
            self._invalid_count += 1
            return
        fields, start = msgspec.to_builtins(action), time.monotonic()
        step.action, step.tool = fields.pop("action"), fields.pop("tool", "")
        step.arguments = {} if isinstance(action, FinalAnswer) else fields.get("arguments", fields)
        try:
            max_bytes = self._free_bytes()
            if not isinstance(action, FinalAnswer):
                step.result = clip_result(self._perform_action(action, max_bytes), max_bytes)
        except SynapsesError as error:
            step.error = truncate(one_line(str(error), 400), 1600)
        except (OSError, ValueError) as error:
            _log.debug("%s failed", step.tool, exc_info=True)
            step.error = f"the tool failed: {getattr(error, 'strerror', None) or type(error).__name__}"
        step.tool_seconds = round(time.monotonic() - start, 3)
        self._load_tools(re.findall(r"\w+_\w+", step.error or step.result))

    def _validation_error(self, action: actions.ExplorerAction, is_last: bool) -> str | None:
        if isinstance(action, FinalAnswer):
            if not self._may_answer(self._shown_lines, is_last):
                return "you have seen nothing yet: call a tool first"
            return None if action.text.strip() else "the answer is empty"
        if is_last:
            return "only an answer is allowed now"
        if isinstance(action, QuestionForUser | RequestApproval):
            is_possible = self._user and (self._runner or isinstance(action, QuestionForUser))
            return None if is_possible else "nobody can be asked"
        for name in action.tools if isinstance(action, LoadTools) else [action.tool]:
            if name not in self._tools:
                return f"there is no tool {quoted(name)}"
        if isinstance(action, LoadTools) or not (action.arguments or action.tool in self._loaded_tools):
            return None
        self._load_tools([action.tool])
        return self._tools[action.tool].argument_error(action.arguments)

    def _perform_action(self, action: CallTool | LoadTools | QuestionForUser | RequestApproval, max_bytes: int) -> str:
        if isinstance(action, LoadTools):
            self._load_tools(action.tools)
            return "Loaded."
        if isinstance(action, CallTool):
            return self._call_tool(self._tools[action.tool], action.arguments, max_bytes)
        assert self._user is not None
        if isinstance(action, RequestApproval):
            assert self._runner is not None
            return self._runner.run(max_bytes, action.command, self._ask_for_approval)
        with self._deadline.paused():
            return f"The user says: {one_line(self._user.reply(action.question), 2000) or 'nothing'}"

    def _ask_for_approval(self, command: str, why_asked: str) -> bool:
        with self._deadline.paused():
            return self._user is not None and self._user.approves(command, why_asked)

    def _call_tool(self, tool: ExplorerTool, arguments: Json, max_bytes: int) -> str:
        self._load_tools([tool.name])
        if tool.argument_error(arguments):  # The model called a tool whose arguments it had not been told.
            return "Loaded. Call it again, with its arguments."
        call = json.dumps([tool.name, {**tool.parameters, **arguments}], sort_keys=True)
        if call in self._previous_calls:
            self._repeat_count += 1
            raise SynapsesError("you have made that call already: make another, or answer")
        self._previous_calls.add(call)
        return tool.call(arguments, max_bytes, self._deadline)
