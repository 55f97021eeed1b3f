"""Find the other repositories that run a hook, so that uninstalling here does not switch their check off."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from synapses.hooks import script
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import common_directory, line_of, try_git
from synapses_graph.sources.submodules import WORKING, checkouts

_USERS = "synapses/hook-users"  # Below the git directory of the repository that holds the hook.
_MAY_BE_SHARED = "other repositories may share that folder"


def note_use(hook: Path, top: Path, common: Path) -> None:
    """If the hook lies in another repository, leave word there that this one runs it."""
    with suppress(SynapsesError, OSError):
        owner = common_directory(hook.resolve().parent)
        if owner and owner != common and top not in _noted_users(owner):
            (owner / _USERS).parent.mkdir(exist_ok=True)
            with (owner / _USERS).open("ab") as users:
                users.write(os.fsencode(top) + b"\0")


def why_shared(hook: Path, top: Path, common: Path) -> str | None:
    """The line does nothing in a repository without a launcher, so in doubt it stays."""
    real = hook.resolve()
    setting = try_git(top, "config", "--show-scope", "--type=path", "core.hooksPath") or b""
    scope, _, folder = line_of(setting).partition("\t")
    if os.path.isabs(folder) and scope not in ("local", "worktree"):
        return _MAY_BE_SHARED
    if not real.is_relative_to(common):
        if not real.is_relative_to(top):
            return _MAY_BE_SHARED
        if script.holds_line(try_git(top, "cat-file", "blob", f"HEAD:{real.relative_to(top).as_posix()}") or b""):
            return "it is committed, and other clones may rely on it"
    return next((f"{other} runs it too" for other in _candidates(top, common) if _runs(other, real, common)), None)


def _noted_users(common: Path) -> list[Path]:
    file = common / _USERS
    return [Path(os.fsdecode(name)) for name in file.read_bytes().split(b"\0")[:-1]] if file.exists() else []


def _candidates(top: Path, common: Path) -> Iterator[Path]:
    """Not every install has left word, so the repositories inside this one and beside it are asked too."""
    yield from _noted_users(common)
    yield from (top / checkout.prefix for checkout in checkouts(top, WORKING) if checkout.prefix)
    with suppress(OSError):
        yield from (folder for folder in top.parent.iterdir() if os.path.exists(folder / ".git" / script.LAUNCHER))


def _runs(checkout: Path, hook: Path, our_common: Path) -> bool:
    with suppress(SynapsesError):
        common = common_directory(checkout)
        if common and common != our_common and (common / script.LAUNCHER).exists():
            folder = checkout / line_of(try_git(checkout, "rev-parse", "--git-path", "hooks") or b"")
            # husky's folder of stubs lies inside the one that holds the hook.
            return hook.parent in (folder.resolve(), folder.resolve().parent) or (folder / hook.name).resolve() == hook
    return False
