"""The commands that choose, set up and serve a local model."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from click import IntRange, argument, option

from synapses.cli.help import CliGroup
from synapses.cli.options import YES_OPTION, root_and_json_options
from synapses.cli.prompts import TerminalUser
from synapses.cli.terminal import print_reply
from synapses.config import roots
from synapses.operations.ask import MODEL_ARG
from synapses.operations.base import HelpTopic
from synapses_graph.errors import SynapsesError

if TYPE_CHECKING:
    from synapses.models.survey import MachineSurvey

_MODEL_OPTION = option("-m", "--model", "name", default="", help=MODEL_ARG.help)

model = CliGroup("model", "Choose, set up and measure a local model. Synapses works without one.", HelpTopic.MODEL)


def _survey_machine(root: str | None, name: str = "") -> "MachineSurvey":
    """These commands are about the computer, so they work outside a project too."""
    from synapses.models.survey import MachineSurvey

    folder = Path.cwd() if root is None else roots.given_root(root)
    with suppress(SynapsesError):
        folder = roots.nearest_root() if root is None else folder
    return MachineSurvey(folder, name)


@model.command(examples=("",))
@root_and_json_options
def hardware(root: str | None, as_json: bool) -> None:
    """Show this computer's hardware, and propose a model."""
    from synapses.models.reports import hardware_report

    print_reply(hardware_report(_survey_machine(root)), as_json=as_json)


@model.command("list", examples=("--context 16000",))
@option("--context", default=0, type=IntRange(0), metavar="N", help="The tokens of context that you need.")
@option("--requires-tools", is_flag=True, help="Accept only a model that supports tool calls.")
@root_and_json_options
def list_models(context: int, requires_tools: bool, root: str | None, as_json: bool) -> None:
    """Judge each profile and installed model on this computer."""
    from synapses.models.reports import model_list_report
    from synapses_brain.runtime.fit import ModelRequirements

    print_reply(model_list_report(_survey_machine(root), ModelRequirements(context, requires_tools)), as_json=as_json)


@model.command(examples=("",))
@argument("named", metavar="[MODEL]", default="")
@_MODEL_OPTION
@option("--backend", default="", help="Use llama.cpp, built for cpu, vulkan, cuda or metal.")
@option("--no-bench", is_flag=True, help="Do not measure the model's speed.")
@YES_OPTION
@root_and_json_options
def setup(named: str, name: str, backend: str, no_bench: bool, yes: bool, root: str | None, as_json: bool) -> None:
    """Download a model, for Ollama if that runs and else for llama.cpp."""
    from synapses.models.setup import set_up_model

    user = TerminalUser(always_agrees=yes)
    reply = set_up_model(_survey_machine(root), named or name, backend, user, with_bench=not no_bench)
    print_reply(reply, as_json=as_json)


@model.command(examples=("",))
@root_and_json_options
def status(root: str | None, as_json: bool) -> None:
    """Say which model is used, where it runs and how fast."""
    from synapses.models.reports import model_status_report

    print_reply(model_status_report(_survey_machine(root)), as_json=as_json)


@model.command(examples=("",))
@_MODEL_OPTION
@root_and_json_options
def bench(name: str, root: str | None, as_json: bool) -> None:
    """Measure how fast the model reads and writes."""
    from synapses.models.reports import bench_report

    print_reply(bench_report(_survey_machine(root, name)), as_json=as_json)


@model.command(examples=("qwen3.5-4b",))
@argument("name", metavar="[MODEL]", default="")
@option("--runtime", "backend", default="", metavar="BACKEND", help="A llama.cpp build that `setup` installed.")
@root_and_json_options
def remove(name: str, backend: str, root: str | None, as_json: bool) -> None:
    """Delete a downloaded model, or a build of llama.cpp."""
    from synapses.models import setup

    print_reply(setup.remove_model_or_runtime(_survey_machine(root), name, backend), as_json=as_json)


@model.command(examples=("",))
@_MODEL_OPTION
@root_and_json_options
def serve(name: str, root: str | None, as_json: bool) -> None:
    """Run llama-server until Ctrl-C, and print its address and key."""
    from synapses.models.serving import serve_model

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        serve_model(_survey_machine(root), name, lambda reply: print_reply(reply, as_json=as_json))
