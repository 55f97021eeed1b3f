"""Run a command in the sandbox."""

import sys
from typing import TYPE_CHECKING, BinaryIO

import msgspec
from click import command

from synapses.cli.commands.policy import COMMAND_HELP, judge_command, sandbox_options
from synapses.cli.help import Command
from synapses.cli.options import CHECK_FAILED, YES
from synapses.cli.prompts import TerminalUser
from synapses.cli.terminal import print_reply, tell
from synapses.operations.base import HelpTopic
from synapses_graph.context.reply import Reply

if TYPE_CHECKING:
    from synapses_brain.sandbox.execution import OutputSink

_LIMIT_EXIT_CODE = 124  # timeout(1) exits with the same code.
_EXAMPLES = ("-- pytest -q tests/test_cart.py",)
_PASS_FLAGS_ON = {"allow_interspersed_args": False}


@command(cls=Command, topic=HelpTopic.MODEL, examples=_EXAMPLES, epilog=COMMAND_HELP, context_settings=_PASS_FLAGS_ON)
@sandbox_options
@YES
def run(
    words: tuple[str, ...], cwd: str | None, backend: str | None, yes: bool, root: str | None, as_json: bool
) -> None:
    """Run a command with no network, no secrets and a read-only project. The exit code is its own."""
    from synapses.output.preflight import preflight_report
    from synapses_brain.sandbox import execution

    decision = judge_command(words, root, cwd, backend=backend)
    needs_approval = not decision.refusals and decision.approval and not yes
    if needs_approval and not TerminalUser().approves(str(decision.script), str(decision.approval)):
        decision.refusals.append(f"it needs approval, as {decision.approval}: --yes gives it")
    data = preflight_report(decision).data
    if decision.refusals:
        tell(f"synapses: refused: {'; '.join(decision.refusals)}")
        print_reply(Reply("", data | {"exit_code": None}), as_json=as_json)
        sys.exit(CHECK_FAILED)
    output, errors = bytearray(), bytearray()
    sinks = (output.extend, errors.extend) if as_json else (_sink_for(sys.stdout.buffer), _sink_for(sys.stderr.buffer))
    outcome = execution.run(decision, *sinks)
    if outcome.limit:
        tell(f"synapses: the command was stopped by sandbox.{outcome.limit}")
    printed = {"stdout": output.decode(errors="replace"), "stderr": errors.decode(errors="replace")}
    print_reply(Reply("", data | msgspec.to_builtins(outcome) | printed), as_json=as_json)
    sys.exit(_LIMIT_EXIT_CODE if outcome.limit else outcome.exit_code)


def _sink_for(stream: BinaryIO) -> "OutputSink":
    def write(data: bytes) -> None:
        stream.write(data)
        stream.flush()

    return write
