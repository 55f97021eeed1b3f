"""Connect a client or disconnect it. Every change is planned before any is written, so a refusal changes nothing."""

import difflib
import os
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from synapses.setup.clients.catalog import CLIENTS, AgentClient
from synapses.setup.clients.entries import NO_RECEIPT, ConfigEntry, EditHook, GuidanceBlock, ServerEntry, guidance_path
from synapses.setup.clients.launch import why_not_started
from synapses.setup.clients.masking import masked_settings
from synapses.setup.clients.undo_receipts import UndoReceipt, UndoReceipts
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError
from synapses_graph.model import REDACTED, Json

_EMPTY_CONFIG_PATTERN = re.compile(r'\s*(?:\{\s*(?:"\w+"\s*:\s*\{\s*\}\s*)?\}\s*)?')


class _PlannedChange(Struct, frozen=True):
    entry: ConfigEntry
    new_text: str | None  # None means that the file is deleted.
    undo_receipt: UndoReceipt | None = None
    folders_to_remove: int = 0

    def to_json(self) -> Json:
        file = self.entry.file
        action = "deleted" if self.new_text is None else "changed" if file.exists else "created"
        old, new = (masked_settings(file.path, text).splitlines() for text in (file.text, self.new_text or ""))
        lines = difflib.unified_diff(old, new, n=0, lineterm="")
        return {"path": file.path, "action": action, "diff": "".join(f"{line}\n" for line in list(lines)[2:])}


def connect_client(
    root: Path,
    client: AgentClient,
    *,
    is_portable: bool = False,
    with_guidance: bool = True,
    with_edit_hook: bool = False,
    dry_run: bool = False,
) -> Reply:
    if with_edit_hook and client.name != "claude":
        raise SynapsesError("--edit-hook is for claude alone")
    entries: list[ConfigEntry] = [ServerEntry(client, root, is_portable=is_portable)]
    entries += [GuidanceBlock(root, guidance_path(client, root))] if with_guidance else []
    receipts = UndoReceipts(root)
    changes = [_plan_addition(entry, receipts) for entry in entries]
    changes += _plan_edit_hook(root, receipts, is_portable=is_portable) if with_edit_hook else []
    head = f"{client.display_name} is connected already."
    if any(changes):
        head = f"Connected {client.display_name}: {client.next_step_hint}."
    return _apply_plan(client, list(filter(None, changes)), None if dry_run else receipts, head)


def disconnect_client(root: Path, client: AgentClient, *, dry_run: bool = False) -> Reply:
    server, receipts = ServerEntry(client, root), UndoReceipts(root)
    hooks = _installed_edit_hooks(root) if client.name == "claude" else []
    entries = [server, *_guidance_no_other_client_needs(root, client), *hooks]
    changes = [change for entry in entries if (change := _plan_removal(entry, receipts))]
    head = f"Disconnected {client.display_name}." if changes else f"{client.display_name} was not connected."
    remaining = next((change.new_text or "" for change in changes if change.entry is server), server.file.text)
    if server.read_entry(remaining) is not None:
        head = f"{client.path} keeps an entry for Synapses that `connect` did not make. Remove that yourself."
    return _apply_plan(client, changes, None if dry_run else receipts, head)


def _installed_edit_hooks(root: Path) -> list[EditHook]:
    hooks = []
    for is_portable in (False, True):
        with suppress(SynapsesError):
            hooks.append(EditHook(root, is_portable=is_portable))
    return [hook for hook in hooks if hook.is_installed]


def _plan_edit_hook(root: Path, receipts: UndoReceipts, *, is_portable: bool) -> list[_PlannedChange | None]:
    """Keep one edit hook, the team's if there is one, as Claude Code would run both the user's and the team's."""
    requested = EditHook(root, is_portable=is_portable)
    others = [hook for hook in _installed_edit_hooks(root) if hook.file.location != requested.file.location]
    if others and not is_portable:
        return []
    return [_plan_addition(requested, receipts), *(_plan_removal(hook, receipts) for hook in others)]


def has_working_server_entry(root: Path, client: AgentClient) -> bool:
    entry = ServerEntry(client, root).read_entry()
    return entry is not None and why_not_started(entry, root) is None


def _has_server_entry(root: Path, client: AgentClient) -> bool:
    with suppress(SynapsesError):
        return ServerEntry(client, root).read_entry() is not None
    return False


def _guidance_no_other_client_needs(root: Path, client: AgentClient) -> list[ConfigEntry]:
    others = [other for other in CLIENTS.values() if other != client and _has_server_entry(root, other)]
    needed = {os.path.realpath(root / guidance_path(other, root)) for other in others}
    paths = {os.path.realpath(root / path): path for path in (*client.guidance_files, client.default_guidance_file)}
    inside = {real: path for real, path in paths.items() if Path(real).is_relative_to(root)}
    return [GuidanceBlock(root, path) for real, path in inside.items() if real not in needed]


def _plan_addition(entry: ConfigEntry, receipts: UndoReceipts) -> _PlannedChange | None:
    file, earlier = entry.file, receipts.for_file(entry.file)
    if (text := entry.add_to(file.text)) == file.text:
        return None
    file.encoded(text)
    if earlier and (before := _text_without_entry(entry, earlier)) != file.text:
        created, overwritten = earlier.paths_made, earlier.overwritten_values
    else:
        created = len(list(takewhile(lambda path: not path.exists(), (file.location, *file.location.parents))))
        before, overwritten = file.text, entry.overwritten_values(file.text)
    return _PlannedChange(entry, text, UndoReceipt.from_diff(before, text, created, overwritten))


def _text_without_entry(entry: ConfigEntry, receipt: UndoReceipt | None) -> str:
    if receipt and (restored := receipt.restore_text(entry.file.text)) is not None:
        return restored
    return entry.remove_from(entry.file.text, receipt.overwritten_values if receipt else NO_RECEIPT)


def _plan_removal(entry: ConfigEntry, receipts: UndoReceipts) -> _PlannedChange | None:
    receipt = receipts.for_file(entry.file)
    if (text := _text_without_entry(entry, receipt)) == entry.file.text:
        return None
    created = receipt.paths_made if receipt else 1
    if created and _EMPTY_CONFIG_PATTERN.fullmatch(text):
        return _PlannedChange(entry, None, folders_to_remove=created - 1)
    entry.file.encoded(text)
    return _PlannedChange(entry, text)


def _apply_plan(client: AgentClient, changes: list[_PlannedChange], receipts: UndoReceipts | None, head: str) -> Reply:
    """Write the changes and report them. If `receipts` is None it is a dry run, which only shows the diffs."""
    files = [change.to_json() for change in changes]
    lines = [head if receipts or not changes else "Nothing was written. These would change:"]
    for change, file in zip(changes, files, strict=True):
        if receipts:
            lines.append(f"- {file['path']} ({file['action']}): {change.entry.report_label}")
            _write_change(change)
            receipts.save(change.entry.file, change.undo_receipt)
        else:
            lines.append(f"\n## {file['path']}\n```diff\n{file['diff']}```")
    if not receipts and any(REDACTED in file["diff"] for file in files):
        lines.append(f"\nThe diff has {REDACTED} in place of values that may be secret. The files keep them.")
    data = {"client": client.name, "changed": bool(changes), "dry_run": receipts is None, "files": files}
    return Reply("\n".join(lines) + "\n", data)


def _write_change(change: _PlannedChange) -> None:
    file = change.entry.file
    if change.new_text is not None:
        file.save(change.new_text)
        return
    file.delete()
    with suppress(OSError):  # A folder that has other files in it by now stays.
        for folder in file.location.parents[: change.folders_to_remove]:
            folder.rmdir()
