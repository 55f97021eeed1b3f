"""Find the other repositories that run a hook, so that uninstalling here does not switch their check off."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from synapses.hooks import script
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import decode_line, git_common_dir, try_git
from synapses_graph.sources.submodules import WORKING, nested_repositories

_HOOK_USERS_FILE = "synapses/hook-users"  # This is in the git directory of the repository that holds the hook.


def register_hook_user(hook: Path, top: Path, common: Path) -> None:
    """If the hook is in another repository, record there that this repository runs it."""
    with suppress(SynapsesError, OSError):
        owner = git_common_dir(hook.resolve().parent)
        if owner and owner != common and top not in _registered_hook_users(owner):
            (owner / _HOOK_USERS_FILE).parent.mkdir(exist_ok=True)
            with (owner / _HOOK_USERS_FILE).open("ab") as users:
                users.write(os.fsencode(top) + b"\0")


def reason_to_keep_hook_line(hook: Path, top: Path, common: Path) -> str | None:
    """Say why others may need the hook's line. In doubt it stays, as it does nothing without a launcher."""
    real = hook.resolve()
    setting = try_git(top, "config", "--show-scope", "--type=path", "core.hooksPath") or b""
    scope, _, folder = decode_line(setting).partition("\t")
    is_global = os.path.isabs(folder) and scope not in ("local", "worktree")
    if is_global or not (real.is_relative_to(common) or real.is_relative_to(top)):
        return "other repositories may share that folder"
    if not real.is_relative_to(common):
        committed = try_git(top, "cat-file", "blob", f"HEAD:{real.relative_to(top).as_posix()}")
        if script.HOOK_LINE_MARKER in (committed or b""):
            return "it is committed, and other clones may rely on it"
    users = (
        other for other in _repos_that_may_run_hook(top, common) if _other_repository_runs_hook(other, real, common)
    )
    return next((f"{user} runs it too" for user in users), None)


def _registered_hook_users(common: Path) -> list[Path]:
    file = common / _HOOK_USERS_FILE
    return [Path(os.fsdecode(name)) for name in file.read_bytes().split(b"\0")[:-1]] if file.exists() else []


def _repos_that_may_run_hook(top: Path, common: Path) -> Iterator[Path]:
    """Include the repositories inside this one and beside it, as not every install has registered itself."""
    yield from _registered_hook_users(common)
    yield from (top / checkout.prefix for checkout in nested_repositories(top, WORKING) if checkout.prefix)
    with suppress(OSError):
        yield from (folder for folder in top.parent.iterdir() if os.path.exists(folder / ".git" / script.LAUNCHER_PATH))


def _other_repository_runs_hook(checkout: Path, hook: Path, own_common: Path) -> bool:
    with suppress(SynapsesError):
        common = git_common_dir(checkout)
        if common and common != own_common and (common / script.LAUNCHER_PATH).exists():
            folder = checkout / decode_line(try_git(checkout, "rev-parse", "--git-path", "hooks") or b"")
            # husky's folder of stubs lies inside the one that holds the hook.
            return hook.parent in (folder.resolve(), folder.resolve().parent) or (folder / hook.name).resolve() == hook
    return False
