"""The entry point: streams, warnings and exit codes."""

import errno
import gc
import io
import logging
import os
import sys

import click

from synapses import __version__
from synapses.cli import asking, knowledge, models, queries, sandbox, setup, team, upkeep
from synapses.cli.help import ByTopic, add_examples
from synapses.cli.options import CHECK_FAILED
from synapses_brain.faults import BrainError
from synapses_graph.errors import SynapsesError

BAD_INPUT = 2
INTERRUPTED = 130
_PARTS = (setup, queries, asking, knowledge, team, models, sandbox, upkeep)
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # At the usual 700, collecting takes a tenth of the imports' time.


@click.group(
    cls=ByTopic,
    commands=[command for part in _PARTS for command in part.COMMANDS],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    epilog="In a new project, run `synapses init`. `synapses COMMAND --help` has examples.",
)
@click.version_option(__version__, message="synapses %(version)s", help="Print the version.")
@click.pass_context
def app(context: click.Context) -> None:
    """Describe a task, and get the source that matters with its callers and tests, inside a token budget."""
    if context.invoked_subcommand is None:
        print(context.get_help())


add_examples(app)


def main() -> None:
    # Our arrays are too small to share out, and numpy's threads would only take time to start and spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Programs that read a pipe expect UTF-8. A console keeps its own encoding, and never fails on a character.
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if is_chosen else "utf-8", errors="backslashreplace")
    logging.basicConfig(format="synapses: warning: %(message)s")
    try:
        sys.exit(app(prog_name="synapses", standalone_mode=False))
    except SynapsesError as error:
        _refuse(str(error))
    except BrainError as error:  # From a command that is about a model, and so has nothing to fall back on.
        _refuse(str(error), CHECK_FAILED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python tries it again as it exits.
        _refuse(f"cannot write the output: {error.strerror}")
    except click.Abort:
        sys.exit(INTERRUPTED)
    except click.ClickException as error:
        _refuse(" ".join(error.format_message().split()))


def _refuse(message: str, code: int = BAD_INPUT) -> None:
    print(f"synapses: {message}", file=sys.stderr)
    sys.exit(code)
