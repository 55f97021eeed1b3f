"""Add our line to a pre-commit hook, and take it out again, leaving every other byte as it was."""

import os
import re
import shutil
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.sources.git import try_git

LAUNCHER = "synapses/pre-commit"  # Below git's common directory.
# The launcher's exit code for a broken rule. Not 1, which a Python that has lost Synapses gives too.
REFUSED = 86
# It names nothing of this machine, so it may be committed, and it does nothing in a clone that has no launcher.
_MARK = b"# added by `synapses hook install`"
_LINE = (
    b'synapses_hook="$(git rev-parse --git-common-dir)/%s"; ' % LAUNCHER.encode()
    + b'[ ! -f "$synapses_hook" ] || sh "$synapses_hook" </dev/null || [ $? != %d ] || exit 1  %s\n' % (REFUSED, _MARK)
)
_OUR_LINES = re.compile(rb"(?m)^.*%s\r?\n?" % re.escape(_MARK))
_KEPT = "pre-commit.before-synapses"
_NEW_HOOK = b"#!/bin/sh\n# Made by Synapses. `synapses hook uninstall` removes it, unless you add to it.\n"
# Not by this script's own name, which the pre-commit tool may change.
_CHAINING_HOOK = _NEW_HOOK + b'kept="$(dirname "$0")/%s"\n[ ! -x "$kept" ] || exec "$kept" "$@"\n' % _KEPT.encode()
_SHELL = re.compile(rb"#![^\n]*[/ ](?:ba|da|z|k|a)?sh(?:[ \t][^\n]*)?\r?\n")
# Some scripts begin in the shell only to hand themselves to another interpreter.
_HANDS_ITSELF_ON = re.compile(rb'\bexec\b.* "\$0" ')
_READS_ITS_NAME = re.compile(
    rb"basename.*(?:\$\{?0|argv|__file|PROGRAM_NAME|BASH_SOURCE)|\$\{0##|(?:argv\[0\]|__file__)\)\.(?:name|stem)",
    re.IGNORECASE,
)
# husky 5 to 8 run the script a second time from this line.
_HUSKY_LINE = re.compile(rb"(?m)^\. .*_/husky\.sh.*\n")


def has_line(hook: Path) -> bool:
    return hook.is_file() and holds_line(hook.read_bytes())


def holds_line(script: bytes) -> bool:
    return _MARK in script


def add_line(hook: Path, *, is_sourced: bool) -> Path | None:
    """Return where the old hook went, if it could not take a line. husky's scripts need not be executable."""
    kept = None
    if not os.path.lexists(hook):
        script = _NEW_HOOK
    elif _takes_a_line(hook, is_sourced):
        script = hook.read_bytes()
    else:
        script, kept = _CHAINING_HOOK, _kept(hook)
        if reason := _why_not_renamed(hook):
            raise SynapsesError(f"{hook} cannot take a line, and {reason}: call `synapses hook run` from it yourself")
    # At the top, where no `exit` or `exec` can skip it, and the script's own exit code stays the last word.
    header = _HUSKY_LINE.search(script) or _SHELL.match(script)
    at = header.end() if header else 0
    _replace(hook, script[:at] + _LINE + script[at:], kept)
    return kept


def remove_line(hook: Path) -> None:
    script = _OUR_LINES.sub(b"", hook.read_bytes())
    if script == _CHAINING_HOOK and os.path.lexists(_kept(hook)):
        _kept(hook).replace(hook)
    elif script in (_NEW_HOOK, _CHAINING_HOOK):
        hook.unlink()
    else:
        _replace(hook.resolve(), script, None)


def _kept(hook: Path) -> Path:
    return hook.with_name(_KEPT)


def _why_not_renamed(hook: Path) -> str | None:
    if os.path.lexists(_kept(hook)):
        return f"{_KEPT} is taken"
    # Inside `.git`, git would take the name for one at the top of the checkout.
    is_in_checkout = try_git(hook.parent, "rev-parse", "--is-inside-work-tree") == b"true\n"
    if is_in_checkout and try_git(hook.parent, "ls-files", hook.name):
        return "git tracks it, so renaming it would switch it off for others"
    if hook.is_file() and _READS_ITS_NAME.search(hook.read_bytes()):
        return "it goes by its own name, so it cannot be renamed"
    return None


def _takes_a_line(hook: Path, is_sourced: bool) -> bool:
    """A link's target is not ours to edit, and a hook that is switched off must stay so."""
    if hook.is_symlink() or not (is_sourced or os.access(hook, os.X_OK)):
        return False
    script = hook.read_bytes()
    is_shell = bool(_SHELL.match(script)) if script.startswith(b"#!") else b"\0" not in script
    return is_shell and not _HANDS_ITSELF_ON.search(script)


def _replace(hook: Path, script: bytes, keep_old_as: Path | None) -> None:
    """In one step, so that a full disk cannot leave half of the user's hook."""
    hook.parent.mkdir(parents=True, exist_ok=True)
    draft = hook.with_name(f"{hook.name}.synapses-draft")
    try:
        draft.unlink(missing_ok=True)
        draft.write_bytes(script)
        draft.chmod(0o755)
        if keep_old_as:
            hook.rename(keep_old_as)
        elif hook.exists():
            shutil.copymode(hook, draft)
        draft.replace(hook)
    finally:
        draft.unlink(missing_ok=True)
