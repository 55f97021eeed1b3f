"""Run every health check, even if others fail, and report the results."""

from collections.abc import Callable

import msgspec

from synapses.health import checks
from synapses.health.checks import FAILED, HealthCheckResult
from synapses.project import Project
from synapses_brain.errors import BrainError
from synapses_graph.context.reply import Reply, count_noun
from synapses_graph.errors import SynapsesError

# Each check has the advice to show if it raises an error.
_FIXES_BY_CHECK: dict[Callable[[Project], HealthCheckResult], str] = {
    checks.check_settings: "mend that file; docs/settings.md lists the keys",
    checks.check_index: "run `synapses index --rebuild`",
    checks.check_watcher: "mend the index first",
    checks.check_hook: "run `synapses hook install`, once git runs hooks",
    checks.check_agents: "mend that file",
    checks.check_model: "check the `brain` settings, or run `synapses model setup`",
    checks.check_tools: "mend the index first, and check that `git status` works",
    checks.check_sandbox: "check the `sandbox` settings",
    checks.check_tracing: "reinstall Synapses",
}


def run_health_check(check: Callable[[Project], HealthCheckResult], project: Project) -> HealthCheckResult:
    try:
        return check(project)
    except (SynapsesError, BrainError, OSError) as error:
        return HealthCheckResult(FAILED, str(error), _FIXES_BY_CHECK[check])


def run_health_checks(project: Project) -> Reply:
    results: dict[str, HealthCheckResult] = {}
    for check in _FIXES_BY_CHECK:
        results[check.__name__.removeprefix("check_")] = run_health_check(check, project)
        if results["settings"].status == FAILED:  # Every other check would report the same error.
            break
    lines = []
    for name, result in results.items():
        lines.append(f"{result.status:<8}{name}: {result.detail}")
        if result.fix:
            lines.append(f"{'':<8}{'To use it' if result.status == checks.OFF else 'Fix'}: {result.fix}")
    failed = sum(result.status == FAILED for result in results.values())
    lines.append(f"{count_noun(failed, 'check')} failed." if failed else "Nothing is broken.")
    rows = [{"name": name} | msgspec.to_builtins(result) for name, result in results.items()]
    return Reply("\n".join(lines) + "\n", {"passed": not failed, "checks": rows})
