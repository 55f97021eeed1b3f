"""Answer a question in prose, with a model that explores the project. If the model fails, return the packet instead."""

import logging
import time
from typing import Final

from msgspec import to_builtins
from msgspec.structs import replace

from synapses.config.settings import Settings, load_settings, trusted_model_urls
from synapses.services import open_unwatched_index
from synapses_brain.deadline import Deadline
from synapses_brain.errors import BrainError
from synapses_brain.explorer.file_tools import file_tools
from synapses_brain.explorer.git_tools import git_tools
from synapses_brain.explorer.graph_tools import ProjectQueries, graph_tools, text_for_model, tool_result_token_budget
from synapses_brain.explorer.jail import FileJail
from synapses_brain.explorer.loop import Explorer, ExplorerStep, InteractiveUser, StepCallback
from synapses_brain.explorer.run_tool import SandboxRunTool
from synapses_brain.explorer.shown_lines import Citation
from synapses_brain.explorer.tool import ExplorerTool
from synapses_brain.runtime.provider import ModelProvider
from synapses_brain.settings import BrainSettings
from synapses_graph.context.reply import Reply, count_noun
from synapses_graph.errors import SynapsesError
from synapses_graph.index.difference import ASKING_STAGE, Progress
from synapses_graph.index.index import no_progress
from synapses_graph.sources.notebooks import CellLine, is_notebook
from synapses_graph.sources.selection import pattern_matcher
from synapses_graph.text import one_line, quote_unless_plain

_MAX_ANSWER_CHARS: Final = 10_000  # This bounds the reply of a server that ignores the schema.
_UNREPORTED_STEP_FIELDS = ("result", "started_at")
_log = logging.getLogger("synapses")


def _project_file_jail(queries: ProjectQueries, settings: Settings) -> FileJail:
    return FileJail(queries.root, pattern_matcher(settings.exclude), settings.limits)


def explorer_tools(queries: ProjectQueries, settings: Settings) -> list[ExplorerTool]:
    jail, index = _project_file_jail(queries, settings), open_unwatched_index(queries.root, settings)
    return [*file_tools(jail), *graph_tools(jail, queries, index), *git_tools(jail)]


def require_model_allowed(brain: BrainSettings) -> None:
    """Running `ask` is consent enough for a model on this machine, unless `brain.enabled` is false."""
    if brain.enabled is False:
        raise BrainError("brain.enabled is false")
    if not brain.enabled and (brain.allow_remote_model or not brain.is_server_local):
        raise BrainError("the model may be on another machine, which needs brain.enabled for this project")


def ask(
    queries: ProjectQueries,
    prompt: str,
    model: str = "",
    *,
    progress: Progress = no_progress,
    on_step: StepCallback = lambda _: None,
    user: InteractiveUser | None = None,
) -> Reply:
    if not prompt.strip():
        raise SynapsesError("the prompt is empty")
    packet = queries.context(prompt, tier=0, budget=None)  # This indexes before the model's clock starts.
    started, settings, steps = time.monotonic(), load_settings(queries.root), list[ExplorerStep]()
    brain = replace(settings.brain, model=model or settings.brain.model)
    deadline = Deadline(brain.ask_seconds, started, "brain.ask_seconds")

    def packet_within(max_bytes: int) -> str:
        reply = queries.context(prompt, tier=0, budget=tool_result_token_budget(max_bytes))
        return text_for_model(reply, _project_file_jail(queries, settings))

    def record_step(step: ExplorerStep) -> None:
        steps.append(step)
        on_step(step)
        progress(ASKING_STAGE, step.number, brain.ask_steps)

    chat, answer, citations, reason = None, None, list[Citation](), None
    try:
        require_model_allowed(brain)
        chat = ModelProvider(brain, trusted_model_urls(queries.root), deadline).chat_model()
        progress(ASKING_STAGE, 0, brain.ask_steps)
        runner = SandboxRunTool(queries.root, settings.sandbox, deadline) if settings.sandbox.ask_may_run else None
        explorer = Explorer(chat, explorer_tools(queries, settings), deadline, runner, user)
        answer, citations = explorer.answer(prompt, packet_within, brain.ask_steps, record_step)
        answer = answer.strip()[:_MAX_ANSWER_CHARS]
    except BrainError as error:
        reason = one_line(str(error), 400)
    except SynapsesError:
        raise
    except Exception as error:
        _log.debug("ask failed", exc_info=True)
        reason = f"a fault in the brain ({type(error).__name__})"
    data = {
        "answer": answer,
        "citations": to_builtins(citations),
        "model": chat.name if chat else None,
        "steps": [{key: row[key] for key in row if key not in _UNREPORTED_STEP_FIELDS} for row in to_builtins(steps)],
        "seconds": round(time.monotonic() - started, 1),
        "fallback_reason": reason,
        "packet": packet.data if answer is None else None,
    }
    if chat is None or answer is None:
        return Reply(f"No model answered: {reason}. This is the graph's packet.\n\n{packet.markdown}", data)
    author = f"{quote_unless_plain(chat.name)}, in {count_noun(len(steps), 'step')}"
    return Reply(_format_answer(answer, citations, _cell_lines(queries, settings, citations), author), data)


def _cell_lines(queries: ProjectQueries, settings: Settings, citations: list[Citation]) -> list[CellLine | None]:
    """The model counts a notebook's lines through all its cells."""
    if not any(is_notebook(citation.path) for citation in citations):
        return [None] * len(citations)
    index = open_unwatched_index(queries.root, settings)
    return index.read(lambda graph, _: [graph.cell_line(citation.path, citation.line) for citation in citations])


def _format_answer(answer: str, citations: list[Citation], cell_lines: list[CellLine | None], author: str) -> str:
    """Quote the model's words, so that they cannot pass for those of Synapses."""
    lines = [f"Answered by {author}:", ""]
    for line in answer.splitlines():
        indent = " " * (len(line) - len(line.lstrip(" ")))
        lines.append(f"> {indent}{one_line(line, _MAX_ANSWER_CHARS)}".rstrip())
    lines += ["", "Cited:" if citations else "It cites no line, so check it before you rely on it."]
    for citation, cell_line in zip(citations, cell_lines, strict=True):
        flag = "" if citation.was_read else " (NOT READ: the model never saw this line)"
        lines.append(f"- {one_line(citation.path)}:{cell_line or citation.line}{flag}")
    return "\n".join(lines) + "\n"
