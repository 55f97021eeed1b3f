"""Connect a client or disconnect it. Every file is worked out before any is written, so a refusal changes nothing."""

import difflib
import os
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from synapses.setup.clients.catalog import CLIENTS, Client
from synapses.setup.clients.launch import why_not_started
from synapses.setup.clients.masking import masked_settings
from synapses.setup.clients.parts import UNKNOWN, EditHook, Guidance, Part, Server, guidance_path
from synapses.setup.clients.receipts import Receipt, Receipts
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError
from synapses_graph.model import REDACTED, Json

_NOTHING = re.compile(r'\s*(?:\{\s*(?:"\w+"\s*:\s*\{\s*\}\s*)?\}\s*)?')  # No text, or settings that are empty.


class _Change(Struct, frozen=True):
    part: Part
    text: str | None  # None deletes the file.
    receipt: Receipt | None = None
    folders_to_remove: int = 0

    @property
    def action(self) -> str:
        return "deleted" if self.text is None else "changed" if self.part.file.exists else "created"

    def to_json(self) -> Json:
        file = self.part.file
        old, new = (masked_settings(file.path, text).splitlines() for text in (file.text, self.text or ""))
        lines = difflib.unified_diff(old, new, n=0, lineterm="")
        return {"path": file.path, "action": self.action, "diff": "".join(f"{line}\n" for line in list(lines)[2:])}


def connect(
    root: Path,
    client: Client,
    *,
    is_portable: bool = False,
    with_guidance: bool = True,
    with_edit_hook: bool = False,
    dry_run: bool = False,
) -> Reply:
    if with_edit_hook and client.name != "claude":
        raise SynapsesError("--edit-hook is for claude alone")
    parts: list[Part] = [Server(client, root, is_portable=is_portable)]
    parts += [Guidance(root, guidance_path(client, root))] if with_guidance else []
    receipts = Receipts(root)
    changes = [_adding(part, receipts.of(part.file)) for part in parts]
    changes += _with_one_edit_hook(root, receipts, is_portable=is_portable) if with_edit_hook else []
    head = f"{client.title} is connected already."
    if any(changes):
        head = f"Connected {client.title}: {client.next_step}."
    return _carried_out(client, list(filter(None, changes)), None if dry_run else receipts, head)


def disconnect(root: Path, client: Client, *, dry_run: bool = False) -> Reply:
    server, receipts = Server(client, root), Receipts(root)
    parts = [server, *_guidance_of_no_other(root, client), *(_edit_hooks(root) if client.name == "claude" else ())]
    changes = [change for part in parts if (change := _removing(part, receipts.of(part.file)))]
    head = f"Disconnected {client.title}." if changes else f"{client.title} was not connected."
    left = next((change.text or "" for change in changes if change.part is server), server.file.text)
    if server.entry(left) is not None:
        head = f"{client.path} keeps an entry for Synapses that `connect` did not make. Remove that yourself."
    return _carried_out(client, changes, None if dry_run else receipts, head)


def _edit_hooks(root: Path) -> list[EditHook]:
    """Those that are installed."""
    hooks = []
    for is_portable in (False, True):
        with suppress(SynapsesError):
            hooks.append(EditHook(root, is_portable=is_portable))
    return [hook for hook in hooks if hook.is_installed]


def _with_one_edit_hook(root: Path, receipts: Receipts, *, is_portable: bool) -> list[_Change | None]:
    """Claude Code would run both the user's and the team's, so the team's wins."""
    wanted = EditHook(root, is_portable=is_portable)
    others = [hook for hook in _edit_hooks(root) if hook.file.location != wanted.file.location]
    if others and not is_portable:
        return []
    return [_adding(wanted, receipts.of(wanted.file)), *(_removing(hook, receipts.of(hook.file)) for hook in others)]


def is_working(root: Path, client: Client) -> bool:
    entry = Server(client, root).entry()
    return entry is not None and why_not_started(entry, root) is None


def _is_connected(root: Path, client: Client) -> bool:
    with suppress(SynapsesError):
        return Server(client, root).entry() is not None
    return False


def _guidance_of_no_other(root: Path, client: Client) -> list[Part]:
    others = [other for other in CLIENTS.values() if other != client and _is_connected(root, other)]
    needed = {os.path.realpath(root / guidance_path(other, root)) for other in others}
    paths = {os.path.realpath(root / path): path for path in (*client.guidance, client.new_guidance)}
    inside = {real: path for real, path in paths.items() if Path(real).is_relative_to(root)}
    return [Guidance(root, path) for real, path in inside.items() if real not in needed]


def _adding(part: Part, earlier: Receipt | None) -> _Change | None:
    file = part.file
    if (text := part.added(file.text)) == file.text:
        return None
    file.encoded(text)
    if earlier and (before := _without(part, earlier)) != file.text:
        return _Change(part, text, Receipt.of(before, text, earlier.made, earlier.former))
    made = len(list(takewhile(lambda path: not path.exists(), (file.location, *file.location.parents))))
    return _Change(part, text, Receipt.of(file.text, text, made, part.replaced(file.text)))


def _without(part: Part, receipt: Receipt | None) -> str:
    exactly = receipt.undone(part.file.text) if receipt else None
    return part.removed(part.file.text, receipt.former if receipt else UNKNOWN) if exactly is None else exactly


def _removing(part: Part, receipt: Receipt | None) -> _Change | None:
    if (text := _without(part, receipt)) == part.file.text:
        return None
    made = receipt.made if receipt else 1
    if made and _NOTHING.fullmatch(text):
        return _Change(part, None, folders_to_remove=made - 1)
    part.file.encoded(text)
    return _Change(part, text)


def _carried_out(client: Client, changes: list[_Change], receipts: Receipts | None, head: str) -> Reply:
    """With no receipts it is a dry run."""
    files = [change.to_json() for change in changes]
    lines = [head if receipts or not changes else "Nothing was written. These would change:"]
    for change, file in zip(changes, files, strict=True):
        if receipts:
            lines.append(f"- {file['path']} ({file['action']}): {change.part.what}")
            _write(change)
            receipts.record(change.part.file, change.receipt)
        else:
            lines.append(f"\n## {file['path']}\n```diff\n{file['diff']}```")
    if not receipts and any(REDACTED in file["diff"] for file in files):
        lines.append(f"\nThe diff has {REDACTED} in place of values that may be secret. The files keep them.")
    data = {"client": client.name, "changed": bool(changes), "dry_run": receipts is None, "files": files}
    return Reply("\n".join(lines) + "\n", data)


def _write(change: _Change) -> None:
    file = change.part.file
    if change.text is not None:
        file.save(change.text)
        return
    file.delete()
    with suppress(OSError):  # Something else is in it by now.
        for folder in file.location.parents[: change.folders_to_remove]:
            folder.rmdir()
