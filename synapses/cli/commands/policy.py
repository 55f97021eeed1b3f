"""Judge a command as the sandbox would."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from click import Choice, argument, option

from synapses.cli.help import CliGroup
from synapses.cli.options import CHECK_FAILED, F, root_and_json_options
from synapses.cli.terminal import print_reply
from synapses.config.settings import load_settings
from synapses.operations.base import HelpTopic
from synapses.project import Project

if TYPE_CHECKING:
    from synapses_brain.sandbox.policy import SandboxDecision

CMD_HELP = "CMD is one quoted command line, or a program and its arguments after --."
_CMD_ARGUMENT = argument("words", metavar="CMD...", nargs=-1, required=True)
_CWD_OPTION = option("--cwd", metavar="DIR", help="Where it runs. The default is here, or else the project's root.")
_SANDBOX_CHOICE = Choice(["auto", "bubblewrap", "docker", "host"])
_SANDBOX_OPTION = option("--backend", type=_SANDBOX_CHOICE, help="Override sandbox.backend.")

policy = CliGroup("policy", "See what the sandbox would do with a command.", HelpTopic.MODEL)


def sandbox_options(command: F) -> F:
    return _CMD_ARGUMENT(_CWD_OPTION(_SANDBOX_OPTION(root_and_json_options(command))))


def judge_with_options(
    words: tuple[str, ...], root: str | None, cwd: str | None, **overrides: str | None
) -> "SandboxDecision":
    from synapses_brain.sandbox.policy import judge_command

    top, here = Project(root).root, Path.cwd()
    settings = msgspec.structs.replace(load_settings(top).sandbox, **{k: v for k, v in overrides.items() if v})
    folder = (here if here.is_relative_to(top) else top) / (cwd or ".")
    return judge_command(words[0] if len(words) == 1 else shlex.join(words), top, folder, settings)


@policy.command(epilog=CMD_HELP, examples=('"rm -rf build && make"',))
@sandbox_options
@option("--network", "network_mode", type=Choice(["none", "host"]), help="Override sandbox.network_mode.")
def preflight(as_json: bool, **options: Any) -> None:
    """Judge a command without running it. Exit code 1 means that it would be refused."""
    from synapses.output.preflight import sandbox_decision_reply

    decision = judge_with_options(**options)
    print_reply(sandbox_decision_reply(decision), as_json=as_json)
    sys.exit(CHECK_FAILED if decision.refusals else 0)
