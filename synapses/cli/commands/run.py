"""Run a command in the sandbox."""

import sys
from typing import TYPE_CHECKING, Any, TextIO

import msgspec
from click import command

from synapses.cli.commands.policy import CMD_HELP, judge_with_options, sandbox_options
from synapses.cli.help import CliCommand
from synapses.cli.options import CHECK_FAILED, YES_OPTION
from synapses.cli.prompts import TerminalUser
from synapses.cli.terminal import print_reply, tell
from synapses.operations.base import HelpTopic
from synapses_graph.context.reply import Reply

if TYPE_CHECKING:
    from synapses_brain.sandbox.execution import OutputSink

_LIMIT_EXIT_CODE = 124  # timeout(1) exits with the same code.
_EXAMPLES = ("-- pytest -q tests/test_cart.py",)
_CLICK_SETTINGS = {"allow_interspersed_args": False}  # Flags after the first word belong to the command that is run.


@command(cls=CliCommand, topic=HelpTopic.MODEL, examples=_EXAMPLES, epilog=CMD_HELP, context_settings=_CLICK_SETTINGS)
@sandbox_options
@YES_OPTION
def run(yes: bool, as_json: bool, **options: Any) -> None:
    """Run a command with no network, no secrets and a read-only project. The exit code is its own."""
    from synapses.output.preflight import sandbox_decision_reply
    from synapses_brain.sandbox import execution

    decision = judge_with_options(**options)
    needs_approval = not decision.refusals and decision.approval_reason and not yes
    if needs_approval and not TerminalUser().approves(str(decision.script), str(decision.approval_reason)):
        decision.refusals.append(f"it needs approval, as {decision.approval_reason}: --yes gives it")
    data = sandbox_decision_reply(decision).data
    if decision.refusals:
        tell(f"synapses: refused: {'; '.join(decision.refusals)}")
        print_reply(Reply("", data | {"exit_code": None}), as_json=as_json)
        sys.exit(CHECK_FAILED)
    output, errors = bytearray(), bytearray()
    sinks = (output.extend, errors.extend) if as_json else map(_flushing_writer, (sys.stdout, sys.stderr))
    outcome = execution.run_sandboxed(decision, *sinks)
    if outcome.limit:
        tell(f"synapses: the command was stopped by sandbox.{outcome.limit}")
    printed = {"stdout": output.decode(errors="replace"), "stderr": errors.decode(errors="replace")}
    print_reply(Reply("", data | msgspec.to_builtins(outcome) | printed), as_json=as_json)
    sys.exit(_LIMIT_EXIT_CODE if outcome.limit else outcome.exit_code)


def _flushing_writer(stream: TextIO) -> "OutputSink":
    def write(data: bytes) -> None:
        stream.buffer.write(data)
        stream.buffer.flush()

    return write
