"""Answer Claude Code's PreToolUse hook. It only ever warns: no reply allows or blocks the edit, whatever goes wrong."""

import json
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from synapses.config import roots
from synapses.config.settings import load_settings
from synapses.files.text_file import TextFile
from synapses.hooks.claimed import edit_warning
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.changes import FileChange, compare


class _Replacement(Struct):
    old_string: str = ""
    new_string: str = ""
    replace_all: bool = False


class _Edit(_Replacement):
    file_path: str = ""
    notebook_path: str = ""
    content: str | None = None
    edits: list[_Replacement] = []

    def applied(self, text: str) -> str:
        for each in self.edits or [self]:
            if each.old_string:
                text = text.replace(each.old_string, each.new_string, -1 if each.replace_all else 1)
        return text if self.content is None else self.content


class _Event(Struct):
    tool_input: _Edit
    cwd: str = "."


def before_edit(event: bytes) -> str:
    """Return what to print."""
    try:
        warning = _warning(msgspec.json.decode(event, type=_Event))
    except (SynapsesError, msgspec.MsgspecError, OSError, ValueError) as error:
        return json.dumps({"systemMessage": f"Synapses did not check the claims: {error}"}) + "\n"
    for_the_model = {"hookEventName": "PreToolUse", "additionalContext": warning}
    return warning and json.dumps({"systemMessage": warning, "hookSpecificOutput": for_the_model}) + "\n"


def _warning(event: _Event) -> str:
    edit = event.tool_input
    file = Path(os.path.realpath(os.path.join(event.cwd, edit.file_path or edit.notebook_path)))
    try:
        root = roots.nearest_root(next(filter(os.path.isdir, file.parents), file))  # It may be in another worktree.
    except SynapsesError:
        return ""
    path, settings = file.relative_to(root).as_posix(), load_settings(root)

    def read_change() -> FileChange | None:
        old = TextFile(root, path, settings.limits.max_file_bytes).text
        return None if (new := edit.applied(old)) == old else compare(path, old, new)

    return edit_warning(root, settings, path, read_change)
