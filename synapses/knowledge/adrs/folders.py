"""Find the folders that hold a repository's records, and the files in them that are records."""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from synapses.files.text_file import TextFile, inside
from synapses.knowledge.adrs.document import yaml_value
from synapses.knowledge.adrs.record import Record
from synapses_graph.errors import SynapsesError, quoted

DEFAULT_FOLDER = "docs/adr"
ADR_TOOLS_FILE, LOG4BRAINS_FILE = ".adr-dir", ".log4brains.yml"
_NAMES = ("adr", "adrs", "decisions", "architecture-decisions", "architecture/decisions", "architecture/adr")
_USUAL_FOLDERS = tuple(parent + name for name in _NAMES for parent in ("docs/", "doc/", ""))
_MAX_DEPTH = 3
_MAX_FILES = 5_000
_OTHER_FOLDERS = ("templates", "node_modules")
_NOT_A_RECORD = re.compile(
    r"(?i)_?(?:readme(?:[._].*)?|index|toc|summary|contributing)|[^0-9]*template[^0-9]*"
    r"|(?:[a-z]{2,4}[-_]?)?(?:0+[-_ ].*template.*|\d+[-_ ](?:m?adr[-_ ]|decision[-_ ])?template)"
)


@lru_cache(maxsize=2_000)  # A server reads the same ones at each call.
def _read(folder: str, path: str, text: str, to_edit: bool) -> Record:
    from synapses_graph.sources.redaction import mask_secrets

    return Record(folder, path, text if to_edit else mask_secrets(path, text))


def is_record_name(stem: str) -> bool:
    return not _NOT_A_RECORD.fullmatch(stem)


def named_folders(root: Path, setting: str) -> list[str]:
    """Return those that our settings name, or else those of the team's tool. The first takes new records."""
    if setting:
        return [_checked(root, "adr.folder", setting)]
    found = [(ADR_TOOLS_FILE, line) for line in TextFile(root, ADR_TOOLS_FILE).text.strip().splitlines()[:1]]
    if (file := TextFile(root, LOG4BRAINS_FILE)).exists:
        settings = yaml_value(file.text)
        project = settings.get("project") if isinstance(settings, dict) else None
        if not isinstance(project, dict) or not isinstance(project.get("adrFolder"), str):
            raise SynapsesError(f"{LOG4BRAINS_FILE} is not YAML that gives `project.adrFolder`")
        parts = [project, *(packages if isinstance(packages := project.get("packages"), list) else ())]
        folders = [part.get("adrFolder") for part in parts if isinstance(part, dict)]
        found += [(LOG4BRAINS_FILE, folder) for folder in folders if isinstance(folder, str)]
    return list(dict.fromkeys(_checked(root, source, folder) for source, folder in found))


def _checked(root: Path, source: str, folder: str) -> str:
    try:
        return inside(root, folder.strip().replace("\\", "/")).relative_to(root).as_posix()
    except SynapsesError as error:
        raise SynapsesError(f"{source}: {error}") from None


def usual_folders(root: Path) -> list[str]:
    """Return those that are there, as they are spelt on disk."""
    folders_in, found = cache(_folders_in), []
    for usual in _USUAL_FOLDERS:
        folder = root
        for name in usual.split("/"):
            if name not in folders_in(folder):
                break
            folder /= folders_in(folder)[name]
        else:
            found.append(folder.relative_to(root).as_posix())
    return found


def _folders_in(folder: Path) -> dict[str, str]:
    """By their names in lower case."""
    try:
        names = sorted(entry.name for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False))
    except OSError:
        return {}
    return {name.lower(): name for name in names}


def read_folder(root: Path, folder: str, problems: list[str], *, to_edit: bool) -> Iterator[Record | str]:
    """Yield each record, and the path of each template. Its secrets are masked, unless it is to be written back."""
    for count, path in enumerate(_markdown_files(root, folder)):
        stem = path.rpartition("/")[2].rpartition(".")[0]
        if count == _MAX_FILES:
            raise SynapsesError(f"{quoted(folder)} has over {_MAX_FILES:,} Markdown files: is it the ADR folder?")
        if not path.isprintable():
            problems.append(f"{path!a} is left out, as its name has control characters or is not valid UTF-8")
        elif is_record_name(stem):
            try:
                record = _read(folder, path, TextFile(root, path).text, to_edit)
            except SynapsesError as error:
                problems.append(str(error))
            else:
                if record.numbered or record.dated or record.status or record.section("decision"):
                    yield record
        elif "template" in stem.lower():
            yield path


def _markdown_files(root: Path, folder: str) -> Iterator[str]:
    for current, folders, files in os.walk(root / folder):
        is_deepest = len(Path(current).relative_to(root / folder).parts) == _MAX_DEPTH
        folders[:] = sorted(f for f in folders if not (is_deepest or f.startswith(".") or f.lower() in _OTHER_FOLDERS))
        for name in sorted(files):
            if name.lower().endswith((".md", ".markdown", ".mdx")) and not name.startswith("."):
                yield Path(current, name).relative_to(root).as_posix()
