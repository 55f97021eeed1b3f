"""The entries that `connect` adds to a client's files. Each can be added to a file's text, and removed from it."""

import hashlib
import json
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any, Protocol

from synapses.files.documents import SettingsDocument
from synapses.files.text_file import TextFile
from synapses.setup.clients import launch
from synapses.setup.clients.catalog import AGENTS_MD, AgentClient
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.redaction import mask_secrets

_BEGIN_TAG, _END_TAG = "<!-- synapses:begin -->", "<!-- synapses:end -->"
GUIDANCE_TEXT = """\
<!-- `synapses connect` rewrites this block: keep your own lines outside it. -->
## Finding code: use Synapses first

- Call `get_context` with your task before you grep or open files. It gives current, line-numbered source to edit from,
  with its callers, tests and the team's rules, and ends with more candidates by name.
- To read more, name all that you need in one call with `mode: "context"`: symbols, files or `path:10-40`. Give the last
  reply's `handle`, and no line is sent twice.
- Call `search` for a name or an exact text, and `get_impact` before you change a function and after you edit.
- Save what the next agent should know with `memory`. When other agents are at work, claim code with `tasks` first.
- Without the MCP tools, run `synapses context "TASK"`, `synapses show NAME... --handle HANDLE`,
  `synapses search TEXT [--mode exact]` and `synapses impact`.
"""
_GUIDANCE_BLOCK = re.compile(rf"(?ms)^{_BEGIN_TAG}[ \t]*\n(?:(?!{_BEGIN_TAG}).)*?^{_END_TAG}[ \t]*(?:\n|\Z)")
_AGENTS_MD_IMPORT = f"@{AGENTS_MD}\n"
_EDIT_HOOK_COMMAND = " hook pre-edit"
NO_RECEIPT = object()


class ConfigEntry(Protocol):
    file: TextFile
    report_label: str

    def add_to(self, text: str) -> str: ...

    def remove_from(self, text: str, overwritten: Any) -> str:
        """Pass what `overwritten_values` returned when the entry was added, or `NO_RECEIPT` if that is unknown."""

    def overwritten_values(self, text: str) -> Any:
        return None


class ServerEntry(ConfigEntry):
    report_label = "the server"

    def __init__(self, client: AgentClient, root: Path, *, is_portable: bool = False) -> None:
        self._client, self._root, self._is_portable = client, root, is_portable
        if client.has_global_config:
            real = Path(os.path.realpath(os.path.expanduser(client.path)))
            self.file = TextFile(real.parent, real.name)
            self.file.path = client.path
        else:
            self.file = TextFile(root, client.path)

    def read_entry(self, text: str | None = None) -> Any:
        document = SettingsDocument(self.file.path, self.file.text if text is None else text)
        return document.get(self._key_path(document))

    def add_to(self, text: str) -> str:
        """Add or update the entry. Its other keys, such as `env`, stay."""
        document = SettingsDocument(self.file.path, text)
        key_path = self._key_path(document)
        old, new = document.get(key_path), launch.server_entry(self._client, self._root, is_portable=self._is_portable)
        if old is None:
            document.put(key_path, new)
        elif not (launch.is_http_entry(old) or self._is_working_portable_entry(old)):
            for key, value in new.items():
                document.put((*key_path, key), value)
        return document.text

    def overwritten_values(self, text: str) -> Any:
        entry = self.read_entry(text)
        overwritten = None if entry is None else {key: entry.get(key) for key in launch.SERVER_ENTRY_KEYS}
        # A receipt must not hold a secret, but without the secret it could not restore the entry.
        if (as_json := json.dumps(overwritten, default=str)) != mask_secrets("entry.json", as_json):
            raise SynapsesError(
                f"in {self.file.path}, the command of the entry for Synapses holds a secret, and `connect` would "
                "replace it: move the secret to the entry's `env`"
            )
        return overwritten

    def remove_from(self, text: str, overwritten: Any) -> str:
        """Remove an entry that has no receipt only if `connect` could write all of it again."""
        document = SettingsDocument(self.file.path, text)
        key_path = self._key_path(document)
        entry = document.get(key_path)
        if entry is None or (overwritten is NO_RECEIPT and not launch.has_only_generated_fields(entry)):
            return text
        if overwritten in (None, NO_RECEIPT):
            document.remove(key_path)
            return document.text
        for key, value in overwritten.items():
            if value is not None:
                document.put((*key_path, key), value)
            elif key in entry:
                document.remove((*key_path, key))
        return document.text

    def _is_working_portable_entry(self, entry: Any) -> bool:
        """A portable entry may be committed for the team, so it is left alone if it works on this machine."""
        portable = launch.server_entry(self._client, self._root, is_portable=True)
        return entry | portable == entry and bool(shutil.which(launch.PROGRAM_NAME))

    def _key_path(self, document: SettingsDocument) -> tuple[str, str]:
        """In a config file that all projects share, each project has an entry under a name of its own."""
        key, name = self._client.servers_key, launch.PROGRAM_NAME
        if not self._client.has_global_config:
            return key, name
        servers = document.get((key,)) or {}
        longer = f"{name}-{re.sub('[^A-Za-z0-9]+', '-', self._root.name)[:20].strip('-')}"
        names = (name, longer, f"{longer}-{hashlib.sha256(os.fsencode(self._root)).hexdigest()[:6]}")
        existing = [n for n in names if launch.served_folder(servers.get(n)) == str(self._root)]
        return key, next(iter(existing + [n for n in names if n not in servers]), names[-1])


class GuidanceBlock(ConfigEntry):
    report_label = "guidance on when to call Synapses"

    def __init__(self, root: Path, path: str) -> None:
        self._root = root
        self.file = TextFile(root, path)

    def add_to(self, text: str) -> str:
        block = f"{_BEGIN_TAG}\n{GUIDANCE_TEXT}{self._pointer_to_user_instructions(text)}{_END_TAG}\n"
        if _GUIDANCE_BLOCK.search(text):
            return _GUIDANCE_BLOCK.sub(lambda _: block, text, 1)
        return text + ("" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n") + block

    def remove_from(self, text: str, overwritten: Any) -> str:
        rest = self._text_outside_block(text)
        if rest.strip() and _imports_agents_md(text):  # Without the import, the user's text would hide AGENTS.md.
            return _GUIDANCE_BLOCK.sub(_AGENTS_MD_IMPORT, text, 1)
        return rest.removesuffix("\n") if rest != text and rest.endswith("\n\n") and text.startswith(rest) else rest

    def _text_outside_block(self, text: str) -> str:
        rest = _GUIDANCE_BLOCK.sub("", text)
        if re.search(f"(?m)^(?:{_BEGIN_TAG}|{_END_TAG})", rest):
            tags = f"{_BEGIN_TAG} and {_END_TAG}"
            raise SynapsesError(f"{self.file.path} has one of {tags} without the other: mend that first")
        return rest

    def _pointer_to_user_instructions(self, text: str) -> str:
        """Claude Code and Zed read only one of several files, so a generated file must point to the user's own."""
        is_generated = not self._text_outside_block(text).strip()
        if self.file.path == "CLAUDE.md":
            needs_import = _imports_agents_md(text) or (is_generated and _has_own_instructions(self._root / AGENTS_MD))
            return f"\n{_AGENTS_MD_IMPORT}" if needs_import else ""
        hidden = [
            name for name in ("CLAUDE.md", "GEMINI.md") if is_generated and _has_own_instructions(self._root / name)
        ]
        if self.file.path == AGENTS_MD and hidden:
            return f"\nThis project's own instructions are in {hidden[0]}: read that first.\n"
        return ""


def _imports_agents_md(text: str) -> bool:
    return bool((block := _GUIDANCE_BLOCK.search(text)) and f"\n{_AGENTS_MD_IMPORT}" in block[0])


def _has_own_instructions(file: Path) -> bool:
    try:
        return bool(_GUIDANCE_BLOCK.sub("", TextFile(file.parent, file.name).text).strip())
    except SynapsesError:  # For example, a link out of the project must not be read.
        return os.path.isfile(file)


def guidance_path(client: AgentClient, root: Path) -> str:
    return next((path for path in client.guidance_files if (root / path).is_file()), client.default_guidance_file)


class EditHook(ConfigEntry):
    """The hook that Claude Code runs before each edit."""

    report_label = "the warning of claims before an edit"
    _KEY_PATH = ("hooks", "PreToolUse")

    def __init__(self, root: Path, *, is_portable: bool) -> None:
        self.file = TextFile(root, ".claude/settings.json" if is_portable else ".claude/settings.local.json")
        self._is_portable = is_portable

    def add_to(self, text: str) -> str:
        document = SettingsDocument(self.file.path, text)
        words = [launch.PROGRAM_NAME] if self._is_portable else launch.synapses_command()
        command = shlex.join(Path(word).as_posix() for word in words) + _EDIT_HOOK_COMMAND
        if existing := self._find_synapses_hooks(document):
            document.put((*existing[0], "command"), command)
        else:
            group = {"matcher": "Edit|MultiEdit|Write|NotebookEdit", "hooks": [{"type": "command", "command": command}]}
            document.put((*self._KEY_PATH, len(document.get(self._KEY_PATH, list) or ())), group)
        return document.text

    def remove_from(self, text: str, overwritten: Any) -> str:
        document = SettingsDocument(self.file.path, text)
        for key_path in reversed(self._find_synapses_hooks(document)):
            document.remove(key_path if len(document.get(key_path[:-1], list)) > 1 else key_path[:-2])
        return document.text

    @property
    def is_installed(self) -> bool:
        """This does not parse the file, so a syntax error in a file without the hook is ignored."""
        return _EDIT_HOOK_COMMAND in self.file.text

    def _find_synapses_hooks(self, document: SettingsDocument) -> list[tuple[str | int, ...]]:
        return [
            (*self._KEY_PATH, group, "hooks", number)
            for group in range(len(document.get(self._KEY_PATH, list) or ()))
            for number, hook in enumerate(document.get((*self._KEY_PATH, group, "hooks"), list) or ())
            if isinstance(hook, dict)
            and re.search(f"{launch.PROGRAM_NAME}.*{_EDIT_HOOK_COMMAND}$", str(hook.get("command")))
        ]
