"""Answer Claude Code's PreToolUse hook. It only ever warns: no reply allows or blocks the edit, whatever goes wrong."""

import json
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from synapses.config import roots
from synapses.config.settings import load_settings
from synapses.files.text_file import TextFile
from synapses.hooks.claim_warnings import edit_claim_warning
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.changes import FileChange, compare_texts
from synapses_graph.sources.notebooks import is_notebook


class _TextReplacement(Struct):
    old_string: str = ""
    new_string: str = ""
    replace_all: bool = False


class _EditToolInput(_TextReplacement):
    file_path: str = ""
    notebook_path: str = ""
    content: str | None = None
    edits: list[_TextReplacement] = []

    def apply_to(self, text: str) -> str:
        for edit in self.edits or [self]:
            if edit.old_string:
                text = text.replace(edit.old_string, edit.new_string, -1 if edit.replace_all else 1)
        return text if self.content is None else self.content


class _PreToolUseEvent(Struct):
    tool_input: _EditToolInput
    cwd: str = "."


def before_edit(event: bytes) -> str:
    """Return the JSON to print for an event, or an empty string if there is nothing to warn of."""
    try:
        warning = _claim_warning_for_event(msgspec.json.decode(event, type=_PreToolUseEvent))
    except (SynapsesError, msgspec.MsgspecError, OSError, ValueError) as error:
        return json.dumps({"systemMessage": f"Synapses did not check the claims: {error}"}) + "\n"
    for_the_model = {"hookEventName": "PreToolUse", "additionalContext": warning}
    return json.dumps({"systemMessage": warning, "hookSpecificOutput": for_the_model}) + "\n" if warning else ""


def _claim_warning_for_event(event: _PreToolUseEvent) -> str:
    edit = event.tool_input
    file = Path(os.path.realpath(os.path.join(event.cwd, edit.file_path or edit.notebook_path)))
    try:
        root = roots.nearest_root(next(filter(os.path.isdir, file.parents), file))  # The file may be in any worktree.
    except SynapsesError:
        return ""
    path, settings = file.relative_to(root).as_posix(), load_settings(root)

    def read_change() -> FileChange | None:
        if is_notebook(path):  # Its edits are by cell, or of JSON whose lines are not those of its symbols.
            return None
        old = TextFile(root, path, settings.limits.max_file_bytes).text
        return None if (new := edit.apply_to(old)) == old else compare_texts(path, old, new)

    return edit_claim_warning(root, settings, path, read_change)
