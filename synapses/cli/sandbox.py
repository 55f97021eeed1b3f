"""The commands that judge a command, and run it in the sandbox."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import msgspec
from click import Choice, argument, command, option

from synapses.cli.calling import all_of
from synapses.cli.options import CHECK_FAILED, YES, family, reporting
from synapses.cli.person import Person
from synapses.cli.terminal import print_reply, tell
from synapses.config.settings import load_settings
from synapses.project import Project
from synapses_graph.context.reply import Reply

if TYPE_CHECKING:
    from synapses_brain.sandbox.policy import Decision
    from synapses_brain.sandbox.running import Sink

_STOPPED = 124  # As timeout(1) gives.
_ONE_OR_MANY = "CMD is one quoted command line, or a program and its arguments after --."
_COMMAND = all_of(
    argument("words", metavar="CMD...", nargs=-1, required=True),
    option("--cwd", metavar="DIR", help="Where it runs. By default here, or else at the project's root."),
    option("--backend", type=Choice(["auto", "bubblewrap", "docker", "host"]), help="In place of sandbox.backend."),
    reporting,
)
policy = family("policy", "See what the sandbox would do with a command.")


def _decision(words: tuple[str, ...], root: str | None, cwd: str | None, **overrides: str | None) -> "Decision":
    from synapses_brain.sandbox.policy import decide

    top, here = Project(root).root, Path.cwd()
    given = {name: value for name, value in overrides.items() if value}
    settings = msgspec.structs.replace(load_settings(top).sandbox, **given)
    folder = (here if here.is_relative_to(top) else top) / (cwd or ".")
    return decide(words[0] if len(words) == 1 else shlex.join(words), top, folder, settings)


@policy.command(epilog=_ONE_OR_MANY)
@_COMMAND
@option("--network", type=Choice(["none", "host"]), help="In place of sandbox.network_mode.")
def preflight(
    words: tuple[str, ...], cwd: str | None, backend: str | None, network: str | None, root: str | None, as_json: bool
) -> None:
    """Judge a command, and do not run it. Exit code 1 is for one that would be refused."""
    from synapses.output.preflight import preflight_report

    decision = _decision(words, root, cwd, backend=backend, network_mode=network)
    print_reply(preflight_report(decision), as_json=as_json)
    sys.exit(CHECK_FAILED if decision.refusals else 0)


@command("run", epilog=_ONE_OR_MANY, context_settings={"allow_interspersed_args": False})
@_COMMAND
@YES
def run_command(
    words: tuple[str, ...], cwd: str | None, backend: str | None, yes: bool, root: str | None, as_json: bool
) -> None:
    """Run a command with no network, no secrets and a read-only project. The exit code is its own."""
    from synapses.output.preflight import preflight_report
    from synapses_brain.sandbox.running import run

    decision = _decision(words, root, cwd, backend=backend)
    needs_leave = not decision.refusals and decision.approval and not yes
    if needs_leave and not Person().approves(str(decision.script), str(decision.approval)):
        decision.refusals.append(f"it needs approval, as {decision.approval}: --yes gives it")
    data = preflight_report(decision).data
    if decision.refusals:
        tell(f"synapses: refused: {'; '.join(decision.refusals)}")
        print_reply(Reply("", data | {"exit_code": None}), as_json=as_json)
        sys.exit(CHECK_FAILED)
    output, errors = bytearray(), bytearray()
    sinks = (output.extend, errors.extend) if as_json else (_into(sys.stdout.buffer), _into(sys.stderr.buffer))
    outcome = run(decision, *sinks)
    if outcome.limit:
        tell(f"synapses: the command was stopped by sandbox.{outcome.limit}")
    printed = {"stdout": output.decode(errors="replace"), "stderr": errors.decode(errors="replace")}
    print_reply(Reply("", data | msgspec.to_builtins(outcome) | printed), as_json=as_json)
    sys.exit(_STOPPED if outcome.limit else outcome.exit_code)


def _into(stream: BinaryIO) -> "Sink":
    def write(data: bytes) -> None:
        stream.write(data)
        stream.flush()

    return write


COMMANDS = (policy, run_command)
