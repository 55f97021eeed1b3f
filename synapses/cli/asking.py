"""The command that puts a question to the local model."""

import json
import sys
from contextlib import ExitStack
from typing import TYPE_CHECKING

from click import argument, command, option

from synapses.cli.options import FORMAT, MODEL, reporting, wants_json
from synapses.cli.person import Person, is_present
from synapses.cli.terminal import ProgressBar, print_reply, tell, text_of
from synapses.project import Project
from synapses_graph.errors import SynapsesError
from synapses_graph.index.difference import ASKING
from synapses_graph.search.task import MAX_TASK_CHARS
from synapses_graph.text import one_line

if TYPE_CHECKING:
    from synapses_brain.explorer.loop import Step
    from synapses_brain.explorer.tracing import Trace

_PREVIEW_LINES = 8


@command()
@argument("prompt", default="")
@MODEL
@option("-v", "--verbose", is_flag=True, help="Print each tool call.")
@option("-d", "--debug", is_flag=True, help="Print each step with its time, tokens and result.")
@option("--trace", is_flag=True, help="Send spans to $OTEL_EXPORTER_OTLP_ENDPOINT, by default localhost:4318.")
@option("--prompt", "prompt_flag", default="", help="The same as PROMPT.")
@FORMAT
@reporting
def ask(
    prompt: str,
    prompt_flag: str,
    name: str,
    verbose: bool,
    debug: bool,
    trace: bool,
    format_name: str,
    root: str | None,
    as_json: bool,
) -> None:
    """Have the local model explore the code and answer in words.

    PROMPT is your question. - reads it from stdin.
    """
    from synapses.ask import ask as ask_model

    prompt, as_json = prompt or prompt_flag, wants_json(as_json, format_name)
    with ExitStack() as stack:
        tracing, text = _tracing(stack) if trace else None, text_of(prompt, MAX_TASK_CHARS) if prompt == "-" else prompt
        with ProgressBar() as bar:
            Project(root, progress=bar.report).index()

        def on_step(step: "Step") -> None:
            if tracing:
                tracing.add(step)
            if debug or (verbose and step.action != "answer"):
                tell(_in_full(step) if debug else _in_brief(step))

        def progress(stage: str, done: int, _total: int) -> None:
            if stage == ASKING and not done and sys.stderr.isatty():
                tell("Asking the model...")

        person = Person() if is_present() else None
        reply = ask_model(Project(root), text, name, progress=progress, on_step=on_step, person=person)
        print_reply(reply, as_json=as_json)
        if tracing:
            tracing.conclude(reply.data["model"], reply.data["fallback_reason"])


def _tracing(stack: ExitStack) -> "Trace":
    try:
        from synapses_brain.explorer.tracing import traced
    except ImportError:
        raise SynapsesError("--trace needs the `tracing` extra: install Synapses with it, as in `.[tracing]`") from None
    return stack.enter_context(traced())


def _in_brief(step: "Step") -> str:
    arguments = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in step.arguments.items())
    return one_line(f"{step.tool or step.action}({arguments}){f' failed: {step.error}' if step.error else ''}", 800)


def _in_full(step: "Step") -> str:
    lines = step.result.splitlines()
    preview = [*lines[:_PREVIEW_LINES], *[f"... ({len(lines)} lines)"] * (len(lines) > _PREVIEW_LINES)]
    title = f"Step {step.number}: {step.model_seconds:.1f} s in the model and {step.tool_seconds:.1f} s in the tool"
    tokens = f"{step.tokens_read} tokens in, {step.tokens_written} out"
    return "\n".join([f"{title}; {tokens}", f"  {_in_brief(step)}", *(f"    {line[:160]}" for line in preview)])


COMMANDS = (ask,)
