"""Refresh the index before a commit, and check what is staged.

A commit is refused if it breaks a rule of severity `error`, or if there is such a rule and it could not be checked.
Any other error is only a warning. The work is done in a child process, so that a crash or a hang can be reported.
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
from synapses.config.rule_settings import SettingsForRuleCheck
from synapses.config.settings import user_file
from synapses.files.settings_file import read_settings_text
from synapses.hooks.claim_warnings import commit_claim_warning
from synapses.hooks.moved_project import find_moved_project
from synapses.hooks.script import REFUSAL_CODE
from synapses.knowledge.rules.project_check import check_rules, staged_rules
from synapses.output.lists import with_warnings
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError
from synapses_graph.index.folder import IndexFolder
from synapses_graph.index.index import Index
from synapses_graph.index.read_session import BusyError, OtherVersionError
from synapses_graph.sources.git import try_git
from synapses_graph.sources.git_tree import staged_text
from synapses_graph.sources.submodules import STAGED
from synapses_graph.sources.text import decode_unmasked

_MAX_RULE_REPORT_TOKENS = 2_000
_COMMIT_REFUSED_MESSAGE = "The commit is refused. Mend this, change the rule, or commit with --no-verify.\n"
# A refresh of the index can finish after the commit, but the commit has to wait for a check of the rules.
_REFRESH_TIMEOUT_SECONDS, _RULE_CHECK_TIMEOUT_SECONDS = 10, 60
_RULE_IN_SETTINGS_PATTERN = re.compile(r"""\b(?:to|layers|no_cycles)["']?\s*:""")
_log = logging.getLogger("synapses")


class _ChildFailedError(SynapsesError):
    def __init__(self, cause: str, report: str) -> None:
        super().__init__(cause)
        self.partial_report = report


def before_commit(path: str | None) -> Reply:
    """Return what to tell the user. `data["passed"]` says whether the commit may go on."""
    root, loaded = None, None
    try:
        root = roots.nearest_root() if path is None else roots.given_root(find_moved_project(Path(path).resolve()))
        loaded = staged_rules(root)
        for problem in loaded.ignored:
            _log.warning("%s; the hook goes on without that setting", problem)
        default = _RULE_CHECK_TIMEOUT_SECONDS if _has_blocking_rule(root, loaded) else _REFRESH_TIMEOUT_SECONDS
        return _run_in_child_process(root, loaded.settings.limits.hook_seconds or default)
    except Exception as error:
        report = error.partial_report if isinstance(error, _ChildFailedError) else ""
        if root and _has_blocking_rule(root, loaded):
            advice = "Mend that and commit again, or skip the check with --no-verify."
            text = f"{report}The commit is refused, as the rules could not be checked: {error}\n{advice}\n"
            return Reply(text, {"passed": False})
        has_no_rules = root is not None and not (loaded and _has_checkable_rules(loaded.settings.rules))
        missing = "a fresh index" if has_no_rules else "a fresh index or a check of the rules"
        _log.warning("the commit goes on without %s: %s", missing, error)
        return Reply(report, {"passed": True})


def _has_blocking_rule(root: Path, loaded: SettingsForRuleCheck | None) -> bool:
    """Return whether a rule has severity `error`. Broken settings count if their text seems to hold any rule."""
    if loaded and any(rule.kind != "advice" and rule.severity == "error" for rule in loaded.settings.rules):
        return True
    if loaded and not loaded.problems:
        return False
    sources: list[Callable[[], str | None]] = [
        lambda: read_settings_text(root / SETTINGS_FILE),
        lambda: staged_text(root, SETTINGS_FILE),
        lambda: read_settings_text(user_file()),
    ]
    if loaded is None:
        sources.append(lambda: decode_unmasked(try_git(root, "cat-file", "blob", f"HEAD:./{SETTINGS_FILE}") or b""))
    for read in sources:
        with suppress(SynapsesError):
            if _RULE_IN_SETTINGS_PATTERN.search(read() or ""):
                return True
    return False


def _has_checkable_rules(rules: Sequence[Rule]) -> bool:
    return any(rule.kind != "advice" for rule in rules)


def _run_in_child_process(root: Path, seconds: float) -> Reply:
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(root)]
    # The child has its own streams and session, so that it can go on after the commit.
    child = subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, start_new_session=True)
    try:
        report, errors = (stream.decode(errors="replace") for stream in child.communicate(timeout=seconds))
    except subprocess.TimeoutExpired as timeout:
        cause = f"it needs more than limits.hook_seconds ({seconds:g}). The index will be finished in the background"
        raise _ChildFailedError(cause, (timeout.stdout or b"").decode(errors="replace")) from None
    if child.returncode not in (0, REFUSAL_CODE):
        raise _ChildFailedError(errors.strip().rpartition("\n")[2] or f"exit code {child.returncode}", report)
    return Reply(report + (_COMMIT_REFUSED_MESSAGE if child.returncode else ""), {"passed": not child.returncode})


def _refresh_and_check(root: Path) -> int:
    loaded = staged_rules(root)
    settings = loaded.settings
    try:
        print(commit_claim_warning(root, settings), end="", flush=True)
    except Exception as error:  # Claims are only advice, so an error here must not stop the check of the rules.
        print(f"Warning: claims were not checked: {error}", flush=True)
    has_checks = _has_checkable_rules(settings.rules) or _has_blocking_rule(root, loaded)
    tree = settings.working_tree(root)
    index = Index(root, tree, selection=settings.selection_key, wrappers=settings.wrappers_json)
    try:
        with suppress(BusyError):  # Another writer is refreshing the index already.
            index.refresh(wait=False)
    except OtherVersionError:
        if not has_checks:
            raise
        # The pre-commit tool may run another version of Synapses, which needs its own index to check the rules.
        folder = IndexFolder.for_project(root, is_tracked=True).path.with_suffix(".hook")
        index = Index(root, tree, folder=folder, selection=settings.selection_key, wrappers=settings.wrappers_json)
    return _check_staged_changes(root, index) if has_checks else 0


def _check_staged_changes(root: Path, index: Index) -> int:
    report = check_rules(root, index, diff=STAGED, baseline=True, budget=_MAX_RULE_REPORT_TOKENS)
    if any(report.data[field] for field in ("violations", "omitted", "problems", "unread", "warnings")):
        print(with_warnings(report), end="")
    return 0 if report.data["passed"] else REFUSAL_CODE


if __name__ == "__main__":
    _log.disabled = True  # The parent process has already warned of problems in the settings.
    try:
        sys.exit(_refresh_and_check(Path(sys.argv[1])))
    except SynapsesError as error:
        sys.exit(str(error))
