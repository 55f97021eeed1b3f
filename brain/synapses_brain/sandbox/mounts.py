"""List a sandbox's mounts: its folders, and an empty file over each secret file and socket in them."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from synapses_brain.sandbox.placeholders import temporary_placeholder_files
from synapses_brain.sandbox.spec import Mount, SandboxSpec
from synapses_graph.errors import SynapsesError
from synapses_graph.languages import is_secret_file
from synapses_graph.languages.text.exclusions import is_always_secret, is_in_credential_folder
from synapses_graph.sources.discovery import TOOL_FOLDERS, VIRTUALENV_MARKER
from synapses_graph.sources.redaction.formats import private_keys
from synapses_graph.sources.selection import pattern_matcher
from synapses_graph.sources.snapshot import INDEX_FOLDER
from synapses_graph.sources.text import decode_unmasked

_SETTINGS_FILE = "synapses.json"
# Programs outside the sandbox would later obey what a command wrote to these.
_NEVER_WRITABLE_NAMES = (".git", INDEX_FOLDER, _SETTINGS_FILE)
_CREDENTIALS = re.compile(r'(?i)https?://[^/\s"]+@|://[^/:\s"]*:[^\s"]*@|extraheader|password\s*=|"api_key"')
_MAX_SCANNED_FILE_BYTES = 2_000_000
_MAX_HIDDEN_FILES = 2_000  # Each hidden file is a mount, and bubblewrap takes at most 9,000 arguments.


@contextmanager
def prepare_mounts(spec: SandboxSpec, empty_file: Path) -> Iterator[list[Mount]]:
    """Yield the mounts, with each folder before the mounts inside it."""
    for folder in spec.writable:
        try:
            if not folder.exists():
                folder.mkdir(parents=True)
        except OSError as error:
            raise SynapsesError(f"`sandbox.writable_roots`: cannot make {folder}: {error.strerror}") from None
    protected = [spec.root / name for name in _NEVER_WRITABLE_NAMES if _is_under_any(spec.root, spec.writable)]
    with temporary_placeholder_files(protected):
        yield _plan_sandbox_mounts(spec, protected, empty_file)


def _plan_sandbox_mounts(spec: SandboxSpec, protected: list[Path], empty_file: Path) -> list[Mount]:
    readable = [top for top in (spec.root, *spec.readable_roots) if not _is_under_any(top, spec.writable)]
    readable += [path for path in protected if path.exists() and not path.is_symlink()]
    mounts = {path: Mount(path, path, path in spec.writable) for path in (*readable, *spec.writable)}

    is_revealed = pattern_matcher(spec.settings.reveal)
    tops = {spec.root} | {top for top in mounts if not _is_under_any(top, [other for other in mounts if other != top])}
    hidden = {top / path for top in tops for path in _find_files_to_hide(top) if not is_revealed(path)}
    if len(hidden) > _MAX_HIDDEN_FILES:
        raise SynapsesError(f"{len(hidden):,} files look secret, too many to hide: name some in `sandbox.reveal`")
    mounts |= {file: Mount(empty_file, file) for file in hidden}
    return [mounts[target] for target in sorted(mounts)]


def _is_under_any(path: Path, folders: list[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _find_files_to_hide(top: Path) -> Iterator[str]:
    """Sockets are hidden, as a read-only mount still allows connections. Certificates in packages are no secret."""
    pending = [("", False)]
    while pending:
        prefix, is_installed = pending.pop()
        with suppress(OSError), os.scandir(top / prefix) as scan:
            entries = list(scan)
            is_installed = is_installed or (bool(prefix) and any(e.name == VIRTUALENV_MARKER for e in entries))
            for entry in entries:
                path = prefix + entry.name
                if entry.is_dir(follow_symlinks=False):
                    pending.append((f"{path}/", is_installed or entry.name in TOOL_FOLDERS))
                elif entry.is_symlink():
                    target = Path(os.path.realpath(entry.path))
                    if not is_installed and is_secret_file(path) and target.is_relative_to(top) and target.is_file():
                        yield target.relative_to(top).as_posix()
                elif _is_secret_or_socket(entry, path, is_installed):
                    yield path


def _is_secret_or_socket(entry: os.DirEntry[str], path: str, is_installed: bool) -> bool:
    if not entry.is_file() or is_in_credential_folder(path) or _is_config_with_credentials(entry, path):
        return True
    return (
        is_always_secret(entry.name.lower()) if is_installed else is_secret_file(path) or _has_private_key(entry, path)
    )


def _is_config_with_credentials(entry: os.DirEntry[str], path: str) -> bool:
    is_git_config = entry.name == "config" and ".git/" in path
    return (is_git_config or entry.name == _SETTINGS_FILE) and bool(
        _CREDENTIALS.search(decode_unmasked(_read_if_small(entry)))
    )


def _has_private_key(entry: os.DirEntry[str], path: str) -> bool:
    """Search the bytes first, as decoding every file would take most of a short command's time."""
    data = b"" if ".git/objects/" in path else _read_if_small(entry)
    return b"PRIVATE KEY" in data.replace(b"\0", b"") and any(private_keys(decode_unmasked(data)))


def _read_if_small(entry: os.DirEntry[str]) -> bytes:
    with suppress(OSError):
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_SCANNED_FILE_BYTES:
            return Path(entry.path).read_bytes()
    return b""
