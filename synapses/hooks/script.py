"""Add Synapses' line to a pre-commit hook script, and take it out again, leaving every other byte as it was."""

import os
import re
import shutil
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import try_git

LAUNCHER_PATH = "synapses/pre-commit"  # This path is relative to git's common directory.
# The launcher exits with this code to refuse a commit. It is not 1, as Python exits with 1 if Synapses is missing.
REFUSAL_CODE = 86
HOOK_LINE_MARKER = b"# added by `synapses hook install`"
# The line names nothing of this machine, so it may be committed. It does nothing in a clone that has no launcher.
_HOOK_LINE = (
    b'synapses_hook="$(git rev-parse --git-common-dir)/%s"; ' % LAUNCHER_PATH.encode()
    + b'[ ! -f "$synapses_hook" ] || sh "$synapses_hook" </dev/null || [ $? != %d ] || exit 1  %s\n'
    % (REFUSAL_CODE, HOOK_LINE_MARKER)
)
_HOOK_LINE_PATTERN = re.compile(rb"(?m)^.*%s\r?\n?" % re.escape(HOOK_LINE_MARKER))
_OLD_HOOK_NAME = "pre-commit.before-synapses"
_EMPTY_HOOK_SCRIPT = b"#!/bin/sh\n# Made by Synapses. `synapses hook uninstall` removes it, unless you add to it.\n"
# The wrapper does not derive the original's name from its own, as the pre-commit tool may rename it.
_RUN_ORIGINAL_HOOK = b'kept="$(dirname "$0")/%s"\n[ ! -x "$kept" ] || exec "$kept" "$@"\n' % _OLD_HOOK_NAME.encode()
_WRAPPER_HOOK_SCRIPT = _EMPTY_HOOK_SCRIPT + _RUN_ORIGINAL_HOOK
_SHELL_SHEBANG = re.compile(rb"#![^\n]*[/ ](?:ba|da|z|k|a)?sh(?:[ \t][^\n]*)?\r?\n")
# Some scripts begin in the shell only to hand themselves to another interpreter.
_EXECS_OTHER_INTERPRETER = re.compile(rb'\bexec\b.* "\$0" ')
_OWN_FILE_NAME_USE_PATTERN = re.compile(
    rb"(?i)basename.*(?:\$\{?0|argv|__file|PROGRAM_NAME|BASH_SOURCE)|\$\{0##|(?:argv\[0\]|__file__)\)\.(?:name|stem)"
)
# husky 5 to 8 run the script a second time from this line.
_HUSKY_SOURCE_LINE = re.compile(rb"(?m)^\. .*_/husky\.sh.*\n")


def has_hook_line(hook: Path) -> bool:
    return hook.is_file() and HOOK_LINE_MARKER in hook.read_bytes()


def add_hook_line(hook: Path, *, is_sourced: bool) -> Path | None:
    """Return where the old hook was moved to, if it could not be edited. A sourced script need not be executable."""
    original = None
    if not os.path.lexists(hook):
        script = _EMPTY_HOOK_SCRIPT
    elif _can_insert_line(hook, is_sourced):
        script = hook.read_bytes()
    else:
        script, original = _WRAPPER_HOOK_SCRIPT, hook.with_name(_OLD_HOOK_NAME)
        if reason := _reason_not_to_rename_hook(hook):
            raise SynapsesError(f"{hook} cannot take a line, and {reason}: call `synapses hook run` from it yourself")
    # The line goes at the top, where no `exit` or `exec` can skip it and it cannot change the script's exit code.
    header = _HUSKY_SOURCE_LINE.search(script) or _SHELL_SHEBANG.match(script)
    offset = header.end() if header else 0
    _write_atomically(hook, script[:offset] + _HOOK_LINE + script[offset:], original)
    return original


def remove_hook_line(hook: Path) -> None:
    script, original = _HOOK_LINE_PATTERN.sub(b"", hook.read_bytes()), hook.with_name(_OLD_HOOK_NAME)
    if script == _WRAPPER_HOOK_SCRIPT and os.path.lexists(original):
        original.replace(hook)
    elif script in (_EMPTY_HOOK_SCRIPT, _WRAPPER_HOOK_SCRIPT):
        hook.unlink()
    else:
        _write_atomically(hook.resolve(), script, None)


def _reason_not_to_rename_hook(hook: Path) -> str | None:
    if os.path.lexists(hook.with_name(_OLD_HOOK_NAME)):
        return f"{_OLD_HOOK_NAME} is taken"
    # Inside `.git`, `ls-files` would look the name up at the top of the checkout.
    is_in_checkout = try_git(hook.parent, "rev-parse", "--is-inside-work-tree") == b"true\n"
    if is_in_checkout and try_git(hook.parent, "ls-files", hook.name):
        return "git tracks it, so renaming it would switch it off for others"
    if hook.is_file() and _OWN_FILE_NAME_USE_PATTERN.search(hook.read_bytes()):
        return "it goes by its own name, so it cannot be renamed"
    return None


def _can_insert_line(hook: Path, is_sourced: bool) -> bool:
    """Leave a symbolic link's target alone, and keep a hook that is switched off as it is."""
    if hook.is_symlink() or not (is_sourced or os.access(hook, os.X_OK)):
        return False
    script = hook.read_bytes()
    is_shell = bool(_SHELL_SHEBANG.match(script)) if script.startswith(b"#!") else b"\0" not in script
    return is_shell and not _EXECS_OTHER_INTERPRETER.search(script)


def _write_atomically(hook: Path, script: bytes, keep_old_as: Path | None) -> None:
    """Replace the hook in one step, so that a full disk cannot leave half of the user's script."""
    hook.parent.mkdir(parents=True, exist_ok=True)
    temporary = hook.with_name(f"{hook.name}.synapses-draft")
    try:
        temporary.unlink(missing_ok=True)
        temporary.write_bytes(script)
        temporary.chmod(0o755)
        if keep_old_as:
            hook.rename(keep_old_as)
        elif hook.exists():
            shutil.copymode(hook, temporary)
        temporary.replace(hook)
    finally:
        temporary.unlink(missing_ok=True)
