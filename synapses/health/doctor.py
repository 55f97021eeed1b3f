"""Run every check, whatever becomes of the others."""

from collections.abc import Callable

import msgspec

from synapses.health import checks
from synapses.health.checks import FAILED, Finding
from synapses.project import Project
from synapses_brain.faults import BrainError
from synapses_graph.context.reply import Reply, counted
from synapses_graph.errors import SynapsesError

# Each with its fix, for when the check itself cannot be finished.
_CHECKS = (
    (checks.settings, "mend that file; docs/settings.md lists the keys"),
    (checks.index, "run `synapses index --rebuild`"),
    (checks.watcher, "mend the index first"),
    (checks.hook, "run `synapses hook install`, once git runs hooks"),
    (checks.agents, "mend that file"),
    (checks.model, "check the `brain` settings, or run `synapses model setup`"),
    (checks.tools, "mend the index first, and check that `git status` works"),
    (checks.sandbox, "check the `sandbox` settings"),
    (checks.tracing, "reinstall Synapses"),
)


def finding_of(check: Callable[[Project], Finding], project: Project) -> Finding:
    try:
        return check(project)
    except (SynapsesError, BrainError, OSError) as error:
        return Finding(FAILED, str(error), dict(_CHECKS)[check])


def examine(project: Project) -> Reply:
    found: dict[str, Finding] = {}
    for check, _ in _CHECKS:
        found[check.__name__.removeprefix("check_")] = finding_of(check, project)
        if found["settings"].status == FAILED:  # All the others would say the same.
            break
    lines = []
    for name, finding in found.items():
        lines.append(f"{finding.status:<8}{name}: {finding.detail}")
        if finding.fix:
            lines.append(f"{'':<8}{'To use it' if finding.status == checks.OFF else 'Fix'}: {finding.fix}")
    failed = sum(finding.status == FAILED for finding in found.values())
    lines.append(f"{counted(failed, 'check')} failed." if failed else "Nothing is broken.")
    rows = [{"name": name} | msgspec.to_builtins(finding) for name, finding in found.items()]
    return Reply("\n".join(lines) + "\n", {"passed": not failed, "checks": rows})
