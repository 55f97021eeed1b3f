"""Keep the data folder: downloaded models, llama.cpp builds, the server's log, and the last set-up's choice."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from platformdirs import user_cache_path

from synapses_brain.runtime.cache import read_json_file, write_atomically
from synapses_brain.settings import ModelProfile


class DownloadSource(Struct, frozen=True):
    """What is being downloaded. It is saved first, so that an interrupted download resumes at the same commit."""

    repository: str
    file: str
    asked_revision: str
    commit: str
    sha256: str
    size: int

    def matches_profile(self, profile: ModelProfile) -> bool:
        asked = (profile.repository, profile.file, profile.revision)
        return (self.repository, self.file, self.asked_revision) == asked and profile.sha256 in ("", self.sha256)


class SavedModelSetup(Struct, frozen=True):
    profile: str = ""
    backend: str = ""


def data_folder() -> Path:
    named = os.environ.get("SYNAPSES_DATA")
    return Path(os.path.abspath(os.path.expanduser(named))) if named else user_cache_path("synapses")


def models_folder() -> Path:
    return data_folder() / "models"


def download_path(profile: ModelProfile) -> Path:
    return models_folder() / profile.id / "model.gguf"


def download_metadata_path(profile: ModelProfile) -> Path:
    return download_path(profile).with_name("source.json")


def delete_download(name: str) -> Path | None:
    """Delete a model's downloaded files, and return their folder or None. Other files there are the user's."""
    for folder in (folder for folder in models_folder().glob("*") if folder.name == name):
        if any((folder / marker).exists() for marker in ("source.json", "lock")):
            for file in ("model.gguf", "model.part", "source.json", "lock"):
                (folder / file).unlink(missing_ok=True)
            with suppress(OSError):
                folder.rmdir()
            return folder
    return None


def llama_cpp_folder(backend: str) -> Path:
    return data_folder() / "runtime" / backend


def server_log_path() -> Path:
    return data_folder() / "runtime/logs/llama-server.log"


def setup_choice_path() -> Path:
    return data_folder() / "runtime/choice.json"


def last_setup_choice() -> SavedModelSetup:
    return read_json_file(setup_choice_path(), SavedModelSetup) or SavedModelSetup()


def read_download_source(profile: ModelProfile) -> DownloadSource | None:
    source = read_json_file(download_metadata_path(profile), DownloadSource)
    return source if source and source.matches_profile(profile) else None


def find_weights(profile: ModelProfile) -> Path | None:
    """Return the model's file if it is on this machine. A download gets its final name only once it is verified."""
    if not profile.repository:
        local_file = Path(os.path.expanduser(profile.file))
        return local_file if local_file.is_absolute() and os.path.isfile(local_file) else None
    source, file = read_download_source(profile), download_path(profile)
    with suppress(OSError):
        if source and file.stat().st_size == source.size:
            return file
    return None


def write_json_file(file: Path, record: Struct) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, msgspec.json.format(msgspec.json.encode(record)))
