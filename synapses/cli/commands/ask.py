"""The `ask` operation with what only a terminal can give: a log of the steps, traces, and questions to the user."""

import json
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from click import option

from synapses.cli.operation_command import OperationCommand
from synapses.cli.prompts import TerminalUser, is_interactive
from synapses.cli.terminal import ProgressBar, print_reply, tell
from synapses.operations.ask import Ask
from synapses.project import Project
from synapses_graph.errors import SynapsesError
from synapses_graph.index.difference import ASKING_STAGE
from synapses_graph.text import one_line

if TYPE_CHECKING:
    from synapses_brain.explorer.loop import ExplorerStep
    from synapses_brain.explorer.tracing import AskTrace

_PREVIEW_LINES = 8


def _run_ask_command(root: str | None, verbose: bool, debug: bool, trace: bool, **flags: Any) -> None:
    from synapses.ask import ask as ask_model

    as_json, call = ask.wants_json(flags), ask.build_operation(flags)
    assert isinstance(call, Ask)
    ask.renew_claims(Project(root), flags)
    with ExitStack() as stack:
        tracing = _start_opentelemetry_trace(stack) if trace else None
        with ProgressBar() as bar:
            Project(root, progress=bar.report).index()

        def on_step(step: "ExplorerStep") -> None:
            if tracing:
                tracing.add(step)
            if debug or (verbose and step.action != "answer"):
                tell(_step_details(step) if debug else _step_summary(step))

        def progress(stage: str, done: int, _total: int) -> None:
            if stage == ASKING_STAGE and not done and sys.stderr.isatty():
                tell("Asking the model...")

        user = TerminalUser() if is_interactive() else None
        reply = ask_model(Project(root), call.prompt, call.model, progress=progress, on_step=on_step, user=user)
        print_reply(reply, as_json=as_json)
        if tracing:
            tracing.conclude(reply.data["model"], reply.data["fallback_reason"])


def _start_opentelemetry_trace(stack: ExitStack) -> "AskTrace":
    try:
        from synapses_brain.explorer.tracing import start_otel_trace
    except ImportError:
        raise SynapsesError("--trace needs the `tracing` extra: install Synapses with it, as in `.[tracing]`") from None
    return stack.enter_context(start_otel_trace())


def _step_summary(step: "ExplorerStep") -> str:
    arguments = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in step.arguments.items())
    return one_line(f"{step.tool or step.action}({arguments}){f' failed: {step.error}' if step.error else ''}", 800)


def _step_details(step: "ExplorerStep") -> str:
    lines = step.result.splitlines()
    preview = [*lines[:_PREVIEW_LINES], f"... ({len(lines)} lines)"] if len(lines) > _PREVIEW_LINES else lines
    title = f"Step {step.number}: {step.model_seconds:.1f} s in the model and {step.tool_seconds:.1f} s in the tool"
    tokens = f"{step.tokens_read} tokens in, {step.tokens_written} out"
    return "\n".join([f"{title}; {tokens}", f"  {_step_summary(step)}", *(f"    {line[:160]}" for line in preview)])


ask = OperationCommand(Ask)
ask.callback = _run_ask_command
option("-v", "--verbose", is_flag=True, help="Print each tool call.")(ask)
option("-d", "--debug", is_flag=True, help="Print each step with its time, tokens and result.")(ask)
option("--trace", is_flag=True, help="Send spans to $OTEL_EXPORTER_OTLP_ENDPOINT, by default localhost:4318.")(ask)
