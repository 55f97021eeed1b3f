"""Find the folders that hold a repository's ADRs, and the files in them that are ADRs."""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from synapses.files.text_file import TextFile, resolve_inside_root
from synapses.knowledge.adrs.markdown import parse_yaml
from synapses.knowledge.adrs.record import AdrRecord
from synapses_graph.errors import SynapsesError, quoted

DEFAULT_ADR_DIR = "docs/adr"
ADR_TOOLS_FILE, LOG4BRAINS_FILE = ".adr-dir", ".log4brains.yml"
_ADR_FOLDER_NAMES = ("adr", "adrs", "decisions", "architecture-decisions", "architecture/decisions", "architecture/adr")
_CONVENTIONAL_ADR_FOLDERS = tuple(parent + name for name in _ADR_FOLDER_NAMES for parent in ("docs/", "doc/", ""))
_MAX_ADR_FOLDER_DEPTH = 3
_MAX_ADR_FILES = 5_000
_NON_ADR_FOLDERS = ("templates", "node_modules")
_NON_ADR_FILE_NAME = re.compile(
    r"(?i)_?(?:readme(?:[._].*)?|index|toc|summary|contributing)|[^0-9]*template[^0-9]*"
    r"|(?:[a-z]{2,4}[-_]?)?(?:0+[-_ ].*template.*|\d+[-_ ](?:m?adr[-_ ]|decision[-_ ])?template)"
)


@lru_cache(maxsize=2_000)  # A server reads the same ADRs on every call.
def _parse_adr(folder: str, path: str, text: str, to_edit: bool) -> AdrRecord:
    from synapses_graph.sources.redaction import mask_secrets

    return AdrRecord(folder, path, text if to_edit else mask_secrets(path, text))


def is_adr_file_name(stem: str) -> bool:
    return not _NON_ADR_FILE_NAME.fullmatch(stem)


def configured_folders(root: Path, setting: str) -> list[str]:
    """Return the ADR folders from the settings, or else from adr-tools or log4brains. New ADRs go in the first."""
    if setting:
        return [_validate_folder(root, "adr.folder", setting)]
    entries = [(ADR_TOOLS_FILE, line) for line in TextFile(root, ADR_TOOLS_FILE).text.strip().splitlines()[:1]]
    if (file := TextFile(root, LOG4BRAINS_FILE)).exists:
        settings = parse_yaml(file.text)
        project = settings.get("project") if isinstance(settings, dict) else None
        if not isinstance(project, dict) or not isinstance(project.get("adrFolder"), str):
            raise SynapsesError(f"{LOG4BRAINS_FILE} is not YAML that gives `project.adrFolder`")
        projects = [project, *(packages if isinstance(packages := project.get("packages"), list) else ())]
        folders = [entry.get("adrFolder") for entry in projects if isinstance(entry, dict)]
        entries += [(LOG4BRAINS_FILE, folder) for folder in folders if isinstance(folder, str)]
    return list(dict.fromkeys(_validate_folder(root, source, folder) for source, folder in entries))


def _validate_folder(root: Path, source: str, folder: str) -> str:
    try:
        return resolve_inside_root(root, folder.strip().replace("\\", "/")).relative_to(root).as_posix()
    except SynapsesError as error:
        raise SynapsesError(f"{source}: {error}") from None


def find_conventional_folders(root: Path) -> list[str]:
    """Return the conventional ADR folders that exist, spelt as they are on disk."""
    subfolders, existing = cache(_subfolders_by_lowercase_name), []
    for path in _CONVENTIONAL_ADR_FOLDERS:
        folder = root
        for name in path.split("/"):
            if name not in subfolders(folder):
                break
            folder /= subfolders(folder)[name]
        else:
            existing.append(folder.relative_to(root).as_posix())
    return existing


def _subfolders_by_lowercase_name(folder: Path) -> dict[str, str]:
    try:
        names = sorted(entry.name for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False))
    except OSError:
        return {}
    return {name.lower(): name for name in names}


def read_adrs(root: Path, folder: str, problems: list[str], *, to_edit: bool) -> Iterator[AdrRecord | str]:
    """Yield each ADR, and the path of each template. Secrets are masked unless the ADRs are read to be edited."""
    for count, path in enumerate(_markdown_files(root, folder)):
        stem = path.rpartition("/")[2].rpartition(".")[0]
        if count == _MAX_ADR_FILES:
            raise SynapsesError(f"{quoted(folder)} has over {_MAX_ADR_FILES:,} Markdown files: is it the ADR folder?")
        if not path.isprintable():
            problems.append(f"{path!a} is left out, as its name has control characters or is not valid UTF-8")
        elif is_adr_file_name(stem):
            try:
                record = _parse_adr(folder, path, TextFile(root, path).text, to_edit)
            except SynapsesError as error:
                problems.append(str(error))
            else:
                if record.number_prefix or record.date_prefix or record.status or record.section_text("decision"):
                    yield record
        elif "template" in stem.lower():
            yield path


def _markdown_files(root: Path, folder: str) -> Iterator[str]:
    for current, folders, files in os.walk(root / folder):
        depth = len(Path(current).relative_to(root / folder).parts)
        searched = (name for name in folders if not name.startswith(".") and name.lower() not in _NON_ADR_FOLDERS)
        folders[:] = sorted(searched) if depth < _MAX_ADR_FOLDER_DEPTH else []
        for name in sorted(files):
            if name.lower().endswith((".md", ".markdown", ".mdx")) and not name.startswith("."):
                yield Path(current, name).relative_to(root).as_posix()
