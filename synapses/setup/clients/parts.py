"""What a connection adds to a client's files. Each part can be put into a text, and taken out of it."""

import hashlib
import json
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any, Protocol

from synapses.files.documents import Document
from synapses.files.text_file import TextFile
from synapses.setup.clients import launch
from synapses.setup.clients.catalog import SHARED_GUIDANCE, Client
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.redaction import mask_secrets

_BEGIN, _END = "<!-- synapses:begin -->", "<!-- synapses:end -->"
_GUIDANCE = """\
<!-- `synapses connect` rewrites this block: keep your own lines outside it. -->
## Finding code: use Synapses first

- Call `get_context` with your task before you grep or open files. It gives current, line-numbered source to edit from,
  with its callers, tests and the team's rules.
- Call `search` for a name or an exact text, and `get_impact` before you change a function and after you edit.
- Save what the next agent should know with `memory`. When other agents are at work, claim code with `tasks` first.
- Without the MCP tools, run `synapses context "TASK"`, `synapses search TEXT` and `synapses impact`.
"""
_BLOCK = re.compile(rf"(?ms)^{_BEGIN}[ \t]*\n(?:(?!{_BEGIN}).)*?^{_END}[ \t]*(?:\n|\Z)")
_IMPORT = f"@{SHARED_GUIDANCE}\n"
_EDIT_HOOK_COMMAND = " hook pre-edit"
UNKNOWN = object()


class Part(Protocol):
    file: TextFile
    what: str

    def added(self, text: str) -> str: ...

    def removed(self, text: str, former: Any) -> str:
        """`former` is what `replaced` gave when it was added, or `UNKNOWN` if there is no receipt."""

    def replaced(self, text: str) -> Any:
        """Return what adding it to this text would overwrite."""


class Server:
    what = "the server"

    def __init__(self, client: Client, root: Path, *, is_portable: bool = False) -> None:
        self._client, self._root, self._is_portable = client, root, is_portable
        if client.is_for_all_projects:
            real = Path(os.path.realpath(os.path.expanduser(client.path)))
            self.file = TextFile(real.parent, real.name)
            self.file.path = client.path
        else:
            self.file = TextFile(root, client.path)

    def entry(self, text: str | None = None) -> Any:
        document = Document(self.file.path, self.file.text if text is None else text)
        return document.get(self._place(document))

    def added(self, text: str) -> str:
        """Other keys of an entry, such as `env`, stay."""
        document = Document(self.file.path, text)
        place = self._place(document)
        old, new = document.get(place), launch.server_entry(self._client, self._root, is_portable=self._is_portable)
        if old is None:
            document.put(place, new)
        elif not (launch.is_over_http(old) or self._is_the_teams(old)):
            for key, value in new.items():
                document.put((*place, key), value)
        return document.text

    def replaced(self, text: str) -> Any:
        entry = self.entry(text)
        former = None if entry is None else {key: entry.get(key) for key in launch.ENTRY_KEYS}
        # A receipt may hold no secret, and without the secret it could not give the entry back.
        if (written := json.dumps(former, default=str)) != mask_secrets("entry.json", written):
            raise SynapsesError(
                f"in {self.file.path}, the command of the entry for Synapses holds a secret, and `connect` would "
                "replace it: move the secret to the entry's `env`"
            )
        return former

    def removed(self, text: str, former: Any) -> str:
        """An entry that we did not make goes only if `connect` could write all of it again."""
        document = Document(self.file.path, text)
        place = self._place(document)
        if (entry := document.get(place)) is None:
            return text
        if former is UNKNOWN and not launch.is_plain(entry):
            return text
        if former in (None, UNKNOWN):
            document.remove(place)
            return document.text
        for key, value in former.items():
            if value is not None:
                document.put((*place, key), value)
            elif key in entry:
                document.remove((*place, key))
        return document.text

    def _is_the_teams(self, entry: Any) -> bool:
        """A portable entry may be committed, so it stays if it works here."""
        portable = launch.server_entry(self._client, self._root, is_portable=True)
        return entry | portable == entry and bool(shutil.which(launch.PROGRAM))

    def _place(self, document: Document) -> tuple[str, str]:
        """In a file for all projects, each has an entry of its own."""
        key, name = self._client.key, launch.PROGRAM
        if not self._client.is_for_all_projects:
            return key, name
        servers = document.get((key,)) or {}
        longer = f"{name}-{re.sub('[^A-Za-z0-9]+', '-', self._root.name)[:20].strip('-')}"
        names = (name, longer, f"{longer}-{hashlib.sha256(os.fsencode(self._root)).hexdigest()[:6]}")
        own = [each for each in names if launch.served_folder(servers.get(each)) == str(self._root)]
        return key, next(iter(own + [each for each in names if each not in servers]), names[-1])


class Guidance:
    what = "guidance on when to call Synapses"

    def __init__(self, root: Path, path: str) -> None:
        self._root = root
        self.file = TextFile(root, path)

    def added(self, text: str) -> str:
        block = f"{_BEGIN}\n{_GUIDANCE}{self._pointer(text)}{_END}\n"
        if _BLOCK.search(text):
            return _BLOCK.sub(lambda _: block, text, 1)
        return text + ("" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n") + block

    def replaced(self, text: str) -> None:
        return None

    def removed(self, text: str, former: Any) -> str:
        rest = self._own(text)
        if rest.strip() and _imports(text):  # What they wrote in our file would now hide the other.
            return _BLOCK.sub(_IMPORT, text, 1)
        return rest.removesuffix("\n") if rest != text and rest.endswith("\n\n") and text.startswith(rest) else rest

    def _own(self, text: str) -> str:
        rest = _BLOCK.sub("", text)
        if re.search(f"(?m)^(?:{_BEGIN}|{_END})", rest):
            raise SynapsesError(f"{self.file.path} has one of {_BEGIN} and {_END} without the other: mend that first")
        return rest

    def _pointer(self, text: str) -> str:
        """Claude Code and Zed read one file of several, so a file that is all ours must not hide the user's."""
        is_all_ours = not self._own(text).strip()
        if self.file.path == "CLAUDE.md":
            return f"\n{_IMPORT}" * (_imports(text) or (is_all_ours and _has_own_words(self._root / SHARED_GUIDANCE)))
        hidden = [name for name in ("CLAUDE.md", "GEMINI.md") if is_all_ours and _has_own_words(self._root / name)]
        if self.file.path == SHARED_GUIDANCE and hidden:
            return f"\nThis project's own instructions are in {hidden[0]}: read that first.\n"
        return ""


def _imports(text: str) -> bool:
    return bool((block := _BLOCK.search(text)) and f"\n{_IMPORT}" in block[0])


def _has_own_words(file: Path) -> bool:
    try:
        return bool(_BLOCK.sub("", TextFile(file.parent, file.name).text).strip())
    except SynapsesError:  # Such as a link out of the project, which is not ours to read.
        return os.path.isfile(file)


def guidance_path(client: Client, root: Path) -> str:
    return next((path for path in client.guidance if (root / path).is_file()), client.new_guidance)


class EditHook:
    """Claude Code runs it before each edit."""

    what = "the warning of claims before an edit"
    _PLACE = ("hooks", "PreToolUse")

    def __init__(self, root: Path, *, is_portable: bool) -> None:
        self.file = TextFile(root, ".claude/settings.json" if is_portable else ".claude/settings.local.json")
        self._program = [launch.PROGRAM] if is_portable else [Path(word).as_posix() for word in launch.own_command()]

    def added(self, text: str) -> str:
        document = Document(self.file.path, text)
        command = shlex.join(self._program) + _EDIT_HOOK_COMMAND
        if ours := self._ours(document):
            document.put((*ours[0], "command"), command)
        else:
            group = {"matcher": "Edit|MultiEdit|Write|NotebookEdit", "hooks": [{"type": "command", "command": command}]}
            document.put((*self._PLACE, len(document.get(self._PLACE, list) or ())), group)
        return document.text

    def replaced(self, text: str) -> None:
        return None

    def removed(self, text: str, former: Any) -> str:
        document = Document(self.file.path, text)
        for place in reversed(self._ours(document)):
            document.remove(place if len(document.get(place[:-1], list)) > 1 else place[:-2])
        return document.text

    @property
    def is_installed(self) -> bool:
        """Told without parsing, as a fault in a file without our hook is none of our business."""
        return _EDIT_HOOK_COMMAND in self.file.text

    def _ours(self, document: Document) -> list[tuple[str | int, ...]]:
        return [
            (*self._PLACE, group, "hooks", number)
            for group in range(len(document.get(self._PLACE, list) or ()))
            for number, hook in enumerate(document.get((*self._PLACE, group, "hooks"), list) or ())
            if isinstance(hook, dict)
            and re.search(f"{launch.PROGRAM}.*{_EDIT_HOOK_COMMAND}$", str(hook.get("command")))
        ]
