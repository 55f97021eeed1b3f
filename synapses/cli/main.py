"""The entry point: streams, warnings and exit codes."""

import errno
import gc
import io
import logging
import os
import sys

import click

from synapses.cli.app import app
from synapses.cli.options import CHECK_FAILED
from synapses_brain.errors import BrainError
from synapses_graph.errors import SynapsesError

_BAD_INPUT_EXIT_CODE = 2
_INTERRUPTED_EXIT_CODE = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # At the usual 700, garbage collection takes a tenth of the imports' time.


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
        _exit_with_error(str(error))
    except BrainError as error:  # Only a command about a model lets this through, as it has nothing to fall back on.
        _exit_with_error(str(error), CHECK_FAILED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Otherwise Python writes again as it exits.
        _exit_with_error(f"cannot write the output: {error.strerror}")
    except click.Abort:
        sys.exit(_INTERRUPTED_EXIT_CODE)
    except click.ClickException as error:
        _exit_with_error(" ".join(error.format_message().split()))


def _exit_with_error(message: str, code: int = _BAD_INPUT_EXIT_CODE) -> None:
    print(f"synapses: {message}", file=sys.stderr)
    sys.exit(code)
