"""Install and uninstall the hook, wherever git looks for it.

The hook gets one portable line. What belongs to this machine is in a launcher under git's common directory, which
has a line for each project in the repository and serves all its worktrees.
"""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from synapses.hooks import script, sharing
from synapses.hooks.moved_project import present_folder
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import common_directory, try_git

_LAUNCHER_HEAD = (
    "# Written by `synapses hook install`. The pre-commit hook runs it at the top of the worktree.",
    f'run() {{ "$@" --refusal-code {script.REFUSED}; case $? in 0) ;; {script.REFUSED}) exit {script.REFUSED};; *)'
    ' echo "synapses could not be run, so the rules were not checked: install its hook again" >&2;; esac; }',
)


class _Places:
    def __init__(self, root: Path) -> None:
        found, common = try_git(root, "rev-parse", "--show-toplevel", "--git-path", "hooks"), common_directory(root)
        if found is None or common is None:
            raise SynapsesError(f"{root} is not in a git repository")
        top, hooks = (Path(os.path.normpath(root / line)) for line in os.fsdecode(found).splitlines())
        if hooks.exists() and not hooks.is_dir():
            raise SynapsesError(f"git's hooks are switched off: core.hooksPath is {hooks}, which is not a folder")
        # husky writes `.husky/_` anew at each install. The scripts there run those one folder up.
        self.is_husky = hooks.name == "_" and (hooks.parent.name == ".husky" or (hooks / "h").is_file())
        self.hook = (hooks.parent if self.is_husky else hooks) / "pre-commit"
        self.is_live = not self.is_husky or (hooks / "pre-commit").exists()
        self.is_in_checkout = self.hook.is_relative_to(top) and not self.hook.is_relative_to(common)
        self.top, self.common = top.resolve(), common
        self.launcher = common / script.LAUNCHER
        self._root = root
        folder = root.relative_to(top.resolve()).as_posix()
        self.ending = f" hook run --path {shlex.quote('.' if folder == '.' else f'./{folder}')}"

    def hooks_with_our_line(self) -> list[Path]:
        """The pre-commit tool moves the hook that it finds aside, and still runs it."""
        return [hook for hook in (self.hook, self.hook.with_suffix(".legacy")) if script.has_line(hook)]

    def commands(self) -> list[str]:
        lines = os.fsdecode(self.launcher.read_bytes()).splitlines() if self.launcher.exists() else []
        return [line for line in lines if line.startswith("run ")]

    def other_projects(self) -> list[str]:
        return [command for command in self.commands() if not self.is_ours(command)]

    def is_ours(self, command: str) -> bool:
        """Whether a line of the launcher is for this project, under its present name or a former one."""
        return command.endswith(self.ending) or present_folder(self.top / shlex.split(command)[-1]) == self._root

    def write_launcher(self, commands: list[str]) -> None:
        self.launcher.parent.mkdir(exist_ok=True)
        self.launcher.write_bytes(os.fsencode("\n".join([*_LAUNCHER_HEAD, *commands, ""])))


def install(root: Path) -> Reply:
    places = _Places(root)
    lines = [f"Before each commit the index is refreshed and the rules are checked, by one line in {places.hook}."]
    with _writing_files():
        is_new = not places.hooks_with_our_line()
        if is_new and (kept := script.add_line(places.hook, is_sourced=places.is_husky)):
            lines.append(f"The hook that was there is now {kept.name}, and runs as it did.")
        command = f"run {shlex.quote(Path(sys.executable).as_posix())} -P -m synapses{places.ending}"
        places.write_launcher([*places.other_projects(), command])
    sharing.note_use(places.hook, places.top, places.common)
    if places.is_in_checkout:
        lines.append(
            "Other worktrees get the line when it is committed. It does nothing in clones that did not install it."
        )
    if not places.is_live:
        lines.append("husky is not set up in this checkout, so no hook runs until it is.")
    return Reply("\n".join(lines) + "\n", {"hook": str(places.hook), "installed": True, "changed": is_new})


def uninstall(root: Path) -> Reply:
    places = _Places(root)
    with _writing_files():
        hooks, others = places.hooks_with_our_line(), places.other_projects()
        was_installed = len(others) < len(places.commands())
        if others:
            places.write_launcher(others)
        else:
            places.launcher.unlink(missing_ok=True)
        reasons = (sharing.why_shared(hook, places.top, places.common) for hook in hooks)
        kept = "other projects in this repository use it" if others else next(filter(None, reasons), None)
        for hook in () if kept else hooks:
            script.remove_line(hook)
    text = "The hook was not installed."
    if hooks and not kept:
        text = f"Removed the refresh from {hooks[0]}."
    elif was_installed:
        text = "This project is no longer refreshed or checked."
        text += f" The line in {hooks[0]} stays, as {kept}." if hooks else ""
    changed = was_installed or bool(hooks and not kept)
    return Reply(text + "\n", {"hook": str(places.hook), "installed": False, "changed": changed})


def condition(root: Path) -> tuple[bool, tuple[str, str] | None]:
    """Return whether it was installed for this project, and any reason that it will not run, with the fix."""
    places, again = _Places(root), "run `synapses hook install`"
    ours = [command for command in places.commands() if places.is_ours(command)]
    if not ours:
        return False, None
    if not (hooks := places.hooks_with_our_line()):
        return True, (f"its line is gone from {places.hook}", again)
    if not shutil.which(python := shlex.split(ours[0])[1]):
        return True, (f"it runs {python}, which is gone", again)
    if not places.is_live:
        return True, ("husky is not set up in this checkout", "run `npx husky`")
    if not places.is_husky and not os.access(hooks[0], os.X_OK):
        return True, (f"{hooks[0]} is not executable", "run `chmod +x` on it")
    return True, None


@contextmanager
def _writing_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SynapsesError(f"cannot change {error.filename or 'the hook'}: {error.strerror}") from None
