"""The data folder: downloaded models, llama.cpp builds, the server's log, and what the last set-up chose."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from platformdirs import user_cache_path

from synapses_brain.runtime.cache import replace_file
from synapses_brain.settings import Profile

Record = TypeVar("Record", bound=Struct)


class Source(Struct, frozen=True):
    """Written before the download begins, so that it goes on at the same revision."""

    repository: str
    file: str
    asked_revision: str
    commit: str
    sha256: str
    size: int

    def serves(self, profile: Profile) -> bool:
        asked = (profile.repository, profile.file, profile.revision)
        return (self.repository, self.file, self.asked_revision) == asked and profile.sha256 in ("", self.sha256)


class Choice(Struct, frozen=True):
    profile: str = ""
    backend: str = ""


def data_folder() -> Path:
    named = os.environ.get("SYNAPSES_DATA")
    return Path(os.path.abspath(os.path.expanduser(named))) if named else user_cache_path("synapses")


def models_folder() -> Path:
    return data_folder() / "models"


def downloaded_file(profile: Profile) -> Path:
    return models_folder() / profile.id / "model.gguf"


def source_file(profile: Profile) -> Path:
    return downloaded_file(profile).with_name("source.json")


def delete_download(name: str) -> Path | None:
    """Return the folder that it was in, if there was one. Whatever else is there is the user's."""
    for folder in (folder for folder in models_folder().glob("*") if folder.name == name):
        if any((folder / sign).exists() for sign in ("source.json", "lock")):
            for file in ("model.gguf", "model.part", "source.json", "lock"):
                (folder / file).unlink(missing_ok=True)
            with suppress(OSError):
                folder.rmdir()
            return folder
    return None


def build_folder(backend: str) -> Path:
    return data_folder() / "runtime" / backend


def log_file() -> Path:
    return data_folder() / "runtime/logs/llama-server.log"


def choice_file() -> Path:
    return data_folder() / "runtime/choice.json"


def last_choice() -> Choice:
    return read(choice_file(), Choice) or Choice()


def source_of(profile: Profile) -> Source | None:
    source = read(source_file(profile), Source)
    return source if source and source.serves(profile) else None


def weights_of(profile: Profile) -> Path | None:
    """A download gets its name only once its hash has matched."""
    if not profile.repository:
        own = Path(os.path.expanduser(profile.file))
        return own if own.is_absolute() and os.path.isfile(own) else None
    source, file = source_of(profile), downloaded_file(profile)
    with suppress(OSError):
        if source and file.stat().st_size == source.size:
            return file
    return None


def read(file: Path, kind: type[Record]) -> Record | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except (OSError, ValueError, msgspec.MsgspecError):
        return None


def write(file: Path, record: Struct) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, msgspec.json.format(msgspec.json.encode(record)))
