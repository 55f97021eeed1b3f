"""One verdict on whether this computer is ready for private work with a local model."""

from synapses.health import checks
from synapses.health.doctor import finding_of
from synapses.models.reports import list_report
from synapses.models.survey import Survey
from synapses.project import Project
from synapses_brain.runtime.fit import DEGRADED, FIT, Needs
from synapses_brain.sandbox.policy import choose_isolation
from synapses_graph.model import Json

# Of 100 points: 30 that some model suits this computer, 30 that an installed one does, and 40 for isolation.
_MODEL_POINTS = {FIT: 30, DEGRADED: 15}
_ISOLATION_POINTS = {checks.OK: 40, checks.WARNING: 10}


def local_agent_stack(project: Project, needs: Needs) -> Json:
    survey = Survey(project.root)
    listed, wanted = list_report(survey, needs).data, survey.settings.sandbox
    profiles, isolation = listed["profiles"], choose_isolation(wanted)
    model, sandbox = (finding_of(check, project) for check in (checks.model, checks.sandbox))
    possible = max(_MODEL_POINTS.get(row["status"], 0) for row in profiles)
    usable = max((_MODEL_POINTS.get(row["status"], 0) for row in profiles if row["installed"]), default=0)
    if model.status not in (checks.OK, checks.WARNING):
        usable = 0
    elif not any(row["installed"] for row in profiles):  # A server of the user's own, of which we know only this.
        chat = survey.model_in_use()
        usable = _MODEL_POINTS[FIT if not isinstance(chat, str) and chat.context_tokens >= needs.context else DEGRADED]
    score = max(possible, usable) + usable + _ISOLATION_POINTS.get(sandbox.status, 0)
    advice = [f"{finding.detail}: {finding.fix}" for finding in (model, sandbox) if finding.fix]
    if usable < _MODEL_POINTS[FIT] and not model.fix:
        advice.append("no installed model fits these needs in full: the profiles say why")
    return {
        "score": score,
        "status": "ready" if score == 100 else "degraded" if usable else "unavailable",
        "hardware": listed["hardware"],
        "model_profiles": profiles,
        "execution_isolation": {
            "status": sandbox.status,
            "backend": isolation.backend.name if isolation.backend else None,
            "unavailable": isolation.faults,
            "network_mode": wanted.network_mode,
            "writable_roots": wanted.writable_roots,
            "allow_unsafe_local": wanted.allow_unsafe_local,
        },
        "recommendations": advice,
    }
