"""Read one settings file as a JSON object."""

from pathlib import Path

from msgspec import Struct

from synapses.files import jsonc
from synapses.files.text_file import MAX_EDITABLE_FILE_BYTES
from synapses_graph.errors import SynapsesError
from synapses_graph.model import Json
from synapses_graph.sources.text import decode_unmasked


class SettingsLayer(Struct, frozen=True):
    file: Path
    values: Json
    duplicates: list[str] = []  # These keys occur twice in one object, and the later value wins.


def read_settings_text(file: Path) -> str:
    return decode_unmasked(_read_settings_bytes(file))


def _read_settings_bytes(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_EDITABLE_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except OSError as error:
        raise SynapsesError(f"cannot read {file}: {error.strerror}") from None
    if len(data) > MAX_EDITABLE_FILE_BYTES:
        raise SynapsesError(f"{file} is larger than {MAX_EDITABLE_FILE_BYTES:,} bytes")
    return data


def read_layer(file: Path, text: str | None = None) -> SettingsLayer:
    """Parse a settings file, or `text` in place of its contents. A missing file has no values."""
    duplicates: list[str] = []
    try:
        parsed = jsonc.parse(_read_settings_bytes(file) if text is None else text, duplicates)
    except RecursionError:
        raise SynapsesError(f"{file} is nested too deeply") from None
    except ValueError as error:
        raise SynapsesError(f"{file} is not valid JSON: {str(error).replace('<string>:', 'line ')}") from None
    if not isinstance(parsed, dict):
        raise SynapsesError(f"{file} must hold one JSON object")
    return SettingsLayer(file, parsed, list(dict.fromkeys(duplicates)))
