"""The explorer's tools that read files and list folders."""

import time
from pathlib import PurePosixPath

from synapses_brain.explorer.jail import FileJail
from synapses_brain.explorer.tool import ExplorerTool, split_lines
from synapses_graph.context.render import markdown
from synapses_graph.context.reply import REDACTION_REMARK, count_noun
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.model import REDACTED
from synapses_graph.sources.discovery import list_project_files
from synapses_graph.sources.selection import pattern_matcher
from synapses_graph.sources.snapshot import FileListing

_MAX_LISTED_FILES = 100


def file_tools(jail: FileJail) -> list[ExplorerTool]:
    def read_file(_max_bytes: int, path: str, start_line: int) -> str:
        real, text = jail.read_text(path)
        lines = split_lines(text)
        if start_line > max(len(lines), 1):
            raise SynapsesError(f"{quoted(path)} has only {count_noun(len(lines), 'line')}")
        numbers = range(max(start_line, 1), len(lines) + 1)
        head = markdown.file_heading(real) + (f"{REDACTION_REMARK}\n" if REDACTED in text else "")
        return head + ("".join(markdown.numbered_line(n, lines) for n in numbers) or "(empty)")

    def list_directory(_max_bytes: int, path: str, pattern: str) -> str:
        folder = jail.resolve_existing(path)
        if not (jail.root / folder).is_dir():
            raise SynapsesError(f"{quoted(path)} is not a folder: use read_file")
        prefix = f"{folder}/" if folder else ""
        files = [file for file in list_project_files(jail.root, FileListing()) if file.startswith(prefix)]
        files = [file for file in files if not jail.why_blocked(file) and (jail.root / file).exists()]
        names = sorted(_filter_by_glob([file.removeprefix(prefix) for file in files], pattern or "*"))
        excess = len(names) - _MAX_LISTED_FILES
        more = f"\n[{excess:,} more: narrow the pattern]" if excess > 0 else ""
        return "\n".join(f"./{prefix}{name}" for name in names[:_MAX_LISTED_FILES]) + more or "No file matches."

    def file_info(_max_bytes: int, path: str) -> str:
        file = jail.root / jail.resolve_existing(path)
        status = file.stat()
        kind = "folder" if file.is_dir() else f"file of {count_noun(status.st_size, 'byte')}"
        return f"A {kind}, changed {time.strftime('%Y-%m-%d %H:%M', time.localtime(status.st_mtime))}."

    list_parameters = {"path": ".", "pattern": "*"}
    usage_hint, trigger = "**/*.py goes into folders.", "list|folder|director|layout|structure"
    return [
        ExplorerTool("read_file", "a file's lines", {"path": str, "start_line": 1}, read_file, "."),
        ExplorerTool("list_directory", "the files in a folder", list_parameters, list_directory, trigger, usage_hint),
        ExplorerTool("file_info", "a file's size and date", {"path": str}, file_info, "size|how (?:big|large|old)"),
    ]


def _filter_by_glob(files: list[str], pattern: str) -> set[str]:
    """Filter by a glob. One with no `/` matches the folder's own files and subfolders. `*` skips hidden ones."""
    if "/" in pattern or "**" in pattern:
        return set(filter(pattern_matcher([f"/{pattern.removeprefix('./')}"]), files))
    entries = {"".join(file.partition("/")[:2]) for file in files if file[0] != "." or pattern not in ("*", ".")}
    return {entry for entry in entries if PurePosixPath(entry).match(pattern if pattern != "." else "*")}
