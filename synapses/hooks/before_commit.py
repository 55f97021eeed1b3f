"""Refresh the index before a commit, and check what is staged.

A commit is refused if it breaks a rule of severity `error`, or if there is such a rule and it could not be checked.
Any other fault is only a warning. The work is done in a child process, so that a crash or a hang is told apart.
"""

import logging
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from synapses.config import roots
from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import Rule
from synapses.config.rule_settings import RuleSettings
from synapses.config.settings import user_file
from synapses.files.settings_file import settings_text
from synapses.hooks.claimed import claims_warning
from synapses.hooks.moved_project import present_folder
from synapses.hooks.script import REFUSED
from synapses.knowledge.rules.findings import check_rules, staged_rules
from synapses.output.lists import with_warnings
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError
from synapses_graph.index.folder import IndexFolder
from synapses_graph.index.index import Index
from synapses_graph.index.read_session import BusyError, OtherVersionError
from synapses_graph.sources.git import try_git
from synapses_graph.sources.git_tree import staged_text
from synapses_graph.sources.submodules import STAGED
from synapses_graph.sources.text import decode

_REPORT_TOKENS = 2_000
_REFUSAL = "The commit is refused. Mend this, change the rule, or commit with --no-verify.\n"
# A refresh can finish after the commit, but the commit has to wait for a verdict.
_REFRESH_SECONDS, _CHECK_SECONDS = 10, 60
_RULE_KEY = re.compile(r"""\b(?:to|layers|no_cycles)["']?\s*:""")
_log = logging.getLogger("synapses")


class _UnfinishedError(SynapsesError):
    def __init__(self, cause: str, report: str) -> None:
        super().__init__(cause)
        self.report = report  # What the child had said by then.


def before_commit(path: str | None) -> Reply:
    """Return what to tell the user, with `passed`."""
    root, loaded = None, None
    try:
        root = roots.nearest_root() if path is None else roots.given_root(present_folder(Path(path).resolve()))
        loaded = staged_rules(root)
        for fault in loaded.ignored:
            _log.warning("%s; the hook goes on without that setting", fault)
        default = _CHECK_SECONDS if _can_refuse(root, loaded) else _REFRESH_SECONDS
        return _in_child(root, loaded.settings.limits.hook_seconds or default)
    except Exception as error:
        said = error.report if isinstance(error, _UnfinishedError) else ""
        if root and _can_refuse(root, loaded):
            advice = "Mend that and commit again, or skip the check with --no-verify."
            text = f"{said}The commit is refused, as the rules could not be checked: {error}\n{advice}\n"
            return Reply(text, {"passed": False})
        has_no_rules = root is not None and not (loaded and _has_checks(loaded.settings.rules))
        missing = "a fresh index" if has_no_rules else "a fresh index or a check of the rules"
        _log.warning("the commit goes on without %s: %s", missing, error)
        return Reply(said, {"passed": True})


def _can_refuse(root: Path, loaded: RuleSettings | None) -> bool:
    """Whether there is a rule of severity `error`. Where the settings are at fault, their text has to tell."""
    if loaded and any(rule.kind != "advice" and rule.severity == "error" for rule in loaded.settings.rules):
        return True
    if loaded and not loaded.problems:
        return False
    sources: list[Callable[[], str | None]] = [
        lambda: settings_text(root / SETTINGS_FILE),
        lambda: staged_text(root, SETTINGS_FILE),
        lambda: settings_text(user_file()),
    ]
    if loaded is None:
        sources.append(lambda: decode(try_git(root, "cat-file", "blob", f"HEAD:./{SETTINGS_FILE}") or b""))
    for read in sources:
        with suppress(SynapsesError):
            if _RULE_KEY.search(read() or ""):
                return True
    return False


def _has_checks(rules: Sequence[Rule]) -> bool:
    return any(rule.kind != "advice" for rule in rules)


def _in_child(root: Path, seconds: float) -> Reply:
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(root)]
    # With streams and a session of its own, so that it can go on after the commit.
    child = subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, start_new_session=True)
    try:
        report, errors = (stream.decode(errors="replace") for stream in child.communicate(timeout=seconds))
    except subprocess.TimeoutExpired as late:
        cause = f"it needs more than limits.hook_seconds ({seconds:g}). The index will be finished in the background"
        raise _UnfinishedError(cause, (late.stdout or b"").decode(errors="replace")) from None
    if child.returncode not in (0, REFUSED):
        raise _UnfinishedError(errors.strip().rpartition("\n")[2] or f"exit code {child.returncode}", report)
    return Reply(report + _REFUSAL * bool(child.returncode), {"passed": not child.returncode})


def _work(root: Path) -> int:
    loaded = staged_rules(root)
    settings = loaded.settings
    try:
        print(claims_warning(root, settings), end="", flush=True)
    except Exception as error:  # Claims are only advice, so their faults must not keep the rules from being checked.
        print(f"Warning: claims were not checked: {error}", flush=True)
    has_checks, tree = _has_checks(settings.rules) or _can_refuse(root, loaded), settings.working_tree(root)
    index = Index(root, tree, selection=settings.selection)
    try:
        with suppress(BusyError):  # That writer is doing the same work.
            index.refresh(wait=False)
    except OtherVersionError:
        if not has_checks:
            raise
        # The pre-commit tool may run a copy of another version, and the rules hold all the same.
        folder = IndexFolder.of(root, is_tracked=True).path.with_suffix(".hook")
        index = Index(root, tree, folder=folder, selection=settings.selection)
    return _check(root, index) if has_checks else 0


def _check(root: Path, index: Index) -> int:
    report = check_rules(root, index, diff=STAGED, baseline=True, budget=_REPORT_TOKENS)
    if any(report.data[field] for field in ("violations", "omitted", "problems", "unread", "warnings")):
        print(with_warnings(report), end="")
    return 0 if report.data["passed"] else REFUSED


if __name__ == "__main__":
    _log.disabled = True  # The parent has warned of the settings.
    try:
        sys.exit(_work(Path(sys.argv[1])))
    except SynapsesError as error:
        sys.exit(str(error))
