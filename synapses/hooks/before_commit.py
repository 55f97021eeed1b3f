"""Refresh the index before a commit, and check what is staged. Only a broken rule stands in the commit's way.

The work is done in a child process, so that neither a crash nor a hang in it can.
"""

import logging
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from synapses import roots
from synapses.hooks.claimed import claims_warning
from synapses.hooks.script import REFUSED
from synapses.knowledge.rules.findings import check_rules, staged_rules
from synapses.replies import with_warnings
from synapses.rule import Rule
from synapses.settings import Settings, load_settings
from synapses_graph.context.reply import Reply
from synapses_graph.errors import SynapsesError
from synapses_graph.index.folder import IndexFolder
from synapses_graph.index.index import Index
from synapses_graph.index.visit import BusyError, OtherVersionError
from synapses_graph.sources.submodules import STAGED

_REPORT_TOKENS = 2_000
_REFUSAL = "The commit is refused. Mend this, change the rule, or commit with --no-verify.\n"
_log = logging.getLogger("synapses")


class _UnfinishedError(SynapsesError):
    def __init__(self, cause: str, report: str) -> None:
        super().__init__(cause)
        self.report = report  # What the child had said by then.


def before_commit(path: str | None) -> Reply:
    """Return what to tell the user, with `passed`."""
    missing = "a fresh index"
    try:
        root = roots.nearest_root() if path is None else roots.given_root(path)
        settings = load_settings(root)
        missing += " or a check of the rules" * _has_checks(settings.rules)
        return _in_child(root, settings.limits.hook_seconds)
    except Exception as error:
        _log.warning("the commit goes on without %s: %s", missing, error)
        return Reply(error.report if isinstance(error, _UnfinishedError) else "", {"passed": True})


def _has_checks(rules: Sequence[Rule]) -> bool:
    return any(rule.kind != "advice" for rule in rules)


def _in_child(root: Path, seconds: float) -> Reply:
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(root)]
    # With streams and a session of its own, so that it can go on after the commit.
    child = subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, start_new_session=True)
    try:
        report, errors = (stream.decode(errors="replace") for stream in child.communicate(timeout=seconds))
    except subprocess.TimeoutExpired as late:
        cause = f"it needs more than limits.hook_seconds ({seconds:g}), and will finish in the background"
        raise _UnfinishedError(cause, (late.stdout or b"").decode(errors="replace")) from None
    if child.returncode not in (0, REFUSED):
        raise _UnfinishedError(errors.strip().rpartition("\n")[2] or f"exit code {child.returncode}", report)
    return Reply(report + _REFUSAL * bool(child.returncode), {"passed": not child.returncode})


def _work(root: Path) -> int:
    settings = load_settings(root)
    print(claims_warning(root, settings), end="", flush=True)
    has_checks, tree = _has_checks(staged_rules(root, settings)), settings.working_tree(root)
    index = Index(root, tree, selection=settings.selection)
    try:
        with suppress(BusyError):  # That writer is doing the same work.
            index.refresh(wait=False)
    except OtherVersionError:
        if not has_checks:
            raise
        # The pre-commit tool may run a copy of another version, and the rules hold all the same.
        folder = IndexFolder.of(root, is_tracked=True).path / "hook"
        index = Index(root, tree, folder=folder, selection=settings.selection)
    return _check(root, settings, index) if has_checks else 0


def _check(root: Path, settings: Settings, index: Index) -> int:
    report = check_rules(root, settings, index, diff=STAGED, baseline=True, budget=_REPORT_TOKENS)
    if report.data["violations"] or report.data["omitted"] or report.data["warnings"]:
        print(with_warnings(report), end="")
    return 0 if report.data["passed"] else REFUSED


if __name__ == "__main__":
    _log.disabled = True  # The parent has warned of the settings.
    try:
        sys.exit(_work(Path(sys.argv[1])))
    except SynapsesError as error:
        sys.exit(str(error))
