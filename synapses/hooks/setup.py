"""Install and uninstall the pre-commit hook, wherever git looks for it.

The hook gets one portable line. What is specific to this machine is in a launcher script under git's common directory,
which has a line for each project in the repository and serves all its worktrees.
"""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from synapses.hooks import script, shared_hooks
from synapses.hooks.moved_project import find_moved_project
from synapses.hooks.script import REFUSAL_CODE
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import git_common_dir, try_git

_LAUNCHER_SCRIPT_HEADER = (
    "# Written by `synapses hook install`. The pre-commit hook runs it at the top of the worktree.",
    f'run() {{ "$@" --refusal-code {REFUSAL_CODE}; case $? in 0) ;; {REFUSAL_CODE}) exit {REFUSAL_CODE};; *)'
    ' echo "synapses could not be run, so the rules were not checked: install its hook again" >&2;; esac; }',
)


class _HookFiles:
    def __init__(self, root: Path) -> None:
        output, common = try_git(root, "rev-parse", "--show-toplevel", "--git-path", "hooks"), git_common_dir(root)
        if output is None or common is None:
            raise SynapsesError(f"{root} is not in a git repository")
        top, hooks = (Path(os.path.normpath(root / line)) for line in os.fsdecode(output).splitlines())
        if hooks.exists() and not hooks.is_dir():
            raise SynapsesError(f"git's hooks are switched off: core.hooksPath is {hooks}, which is not a folder")
        # husky writes `.husky/_` anew at each install. The scripts there run those one folder up.
        self.is_husky = hooks.name == "_" and (hooks.parent.name == ".husky" or (hooks / "h").is_file())
        self.hook = (hooks.parent if self.is_husky else hooks) / "pre-commit"
        self.is_run_by_git = not self.is_husky or (hooks / "pre-commit").exists()
        self.is_in_checkout = self.hook.is_relative_to(top) and not self.hook.is_relative_to(common)
        self.top, self.git_common_dir = top.resolve(), common
        self.launcher = common / script.LAUNCHER_PATH
        self._root = root
        folder = root.relative_to(top.resolve()).as_posix()
        self.run_args = f" hook run --path {shlex.quote('.' if folder == '.' else f'./{folder}')}"

    def scripts_with_hook_line(self) -> list[Path]:
        """Check `pre-commit.legacy` too, as the pre-commit tool moves an existing hook there and still runs it."""
        return [hook for hook in (self.hook, self.hook.with_suffix(".legacy")) if script.has_hook_line(hook)]

    def launcher_commands(self) -> list[str]:
        lines = os.fsdecode(self.launcher.read_bytes()).splitlines() if self.launcher.exists() else []
        return [line for line in lines if line.startswith("run ")]

    def other_projects_commands(self) -> list[str]:
        return [command for command in self.launcher_commands() if not self.is_for_this_project(command)]

    def is_for_this_project(self, command: str) -> bool:
        """Return whether a command of the launcher is for this project, under its present path or a former one."""
        return command.endswith(self.run_args) or find_moved_project(self.top / shlex.split(command)[-1]) == self._root

    def write_launcher(self, commands: list[str]) -> None:
        self.launcher.parent.mkdir(exist_ok=True)
        self.launcher.write_bytes(os.fsencode("\n".join([*_LAUNCHER_SCRIPT_HEADER, *commands, ""])))


def install_git_hook(root: Path) -> Reply:
    files = _HookFiles(root)
    lines = [f"Before each commit the index is refreshed and the rules are checked, by one line in {files.hook}."]
    with _translate_file_errors():
        is_new = not files.scripts_with_hook_line()
        if is_new and (original := script.add_hook_line(files.hook, is_sourced=files.is_husky)):
            lines.append(f"The hook that was there is now {original.name}, and runs as it did.")
        command = f"run {shlex.quote(Path(sys.executable).as_posix())} -P -m synapses{files.run_args}"
        files.write_launcher([*files.other_projects_commands(), command])
    shared_hooks.register_hook_user(files.hook, files.top, files.git_common_dir)
    if files.is_in_checkout:
        lines.append(
            "Other worktrees get the line when it is committed. It does nothing in clones that did not install it."
        )
    if not files.is_run_by_git:
        lines.append("husky is not set up in this checkout, so no hook runs until it is.")
    return Reply("\n".join(lines) + "\n", {"hook": str(files.hook), "installed": True, "changed": is_new})


def uninstall_git_hook(root: Path) -> Reply:
    files = _HookFiles(root)
    with _translate_file_errors():
        hooks, others = files.scripts_with_hook_line(), files.other_projects_commands()
        was_installed = len(others) < len(files.launcher_commands())
        if others:
            files.write_launcher(others)
        else:
            files.launcher.unlink(missing_ok=True)
        reasons = (shared_hooks.reason_to_keep_hook_line(hook, files.top, files.git_common_dir) for hook in hooks)
        reason_to_keep = "other projects in this repository use it" if others else next(filter(None, reasons), None)
        for hook in () if reason_to_keep else hooks:
            script.remove_hook_line(hook)
    text = "The hook was not installed."
    if hooks and not reason_to_keep:
        text = f"Removed the refresh from {hooks[0]}."
    elif was_installed:
        text = "This project is no longer refreshed or checked."
        text += f" The line in {hooks[0]} stays, as {reason_to_keep}." if hooks else ""
    changed = was_installed or bool(hooks and not reason_to_keep)
    return Reply(text + "\n", {"hook": str(files.hook), "installed": False, "changed": changed})


def installation_status(root: Path) -> tuple[bool, tuple[str, str] | None]:
    """Return whether the hook is installed for this project, and any reason that it will not run, with the fix."""
    files, reinstall = _HookFiles(root), "run `synapses hook install`"
    commands = [command for command in files.launcher_commands() if files.is_for_this_project(command)]
    if not commands:
        return False, None
    if not (hooks := files.scripts_with_hook_line()):
        return True, (f"its line is gone from {files.hook}", reinstall)
    if not shutil.which(python := shlex.split(commands[0])[1]):
        return True, (f"it runs {python}, which is gone", reinstall)
    if not files.is_run_by_git:
        return True, ("husky is not set up in this checkout", "run `npx husky`")
    if not files.is_husky and not os.access(hooks[0], os.X_OK):
        return True, (f"{hooks[0]} is not executable", "run `chmod +x` on it")
    return True, None


@contextmanager
def _translate_file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SynapsesError(f"cannot change {error.filename or 'the hook'}: {error.strerror}") from None
