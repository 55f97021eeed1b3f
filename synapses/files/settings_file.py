"""Read one file of settings as a JSON object."""

from pathlib import Path

from msgspec import Struct

from synapses.files import jsonc
from synapses.files.text_file import MAX_BYTES
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json
from synapses_graph.sources.text import decode


class Layer(Struct, frozen=True):
    file: Path
    values: Json
    duplicates: list[str] = []  # The keys that one object has twice. The later value is the one that is kept.


def settings_text(file: Path) -> str:
    return decode(_bytes_of(file))


def _bytes_of(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise SynapsesError(f"cannot read {file}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise SynapsesError(f"{file} is larger than {MAX_BYTES:,} bytes")
    return data


def read_layer(file: Path, text: str | None = None) -> Layer:
    """`text` takes the place of what the file holds."""
    duplicates: list[str] = []
    try:
        parsed = jsonc.parse(_bytes_of(file) if text is None else text, duplicates)
    except RecursionError:
        raise SynapsesError(f"{file} is nested too deeply") from None
    except ValueError as error:
        raise SynapsesError(f"{file} is not valid JSON: {str(error).replace('<string>:', 'line ')}") from None
    if not isinstance(parsed, dict):
        raise SynapsesError(f"{file} must hold one JSON object")
    return Layer(file, parsed, list(dict.fromkeys(duplicates)))
