"""Score how ready this computer is for private work with a local model."""

from synapses.health import checks
from synapses.health.doctor import run_health_check
from synapses.models.reports import model_list_report
from synapses.models.survey import MachineSurvey
from synapses.project import Project
from synapses_brain.runtime.fit import DEGRADED, FIT, ModelRequirements
from synapses_brain.sandbox.policy import choose_backend
from synapses_graph.model import Json

# Of 100 points, 30 are for some model that fits this computer, 30 for an installed one that does, and 40 for isolation.
_SCORE_BY_MODEL_FIT = {FIT: 30, DEGRADED: 15}
_SCORE_BY_SANDBOX_STATUS = {checks.OK: 40, checks.WARNING: 10}


def local_model_readiness(project: Project, needs: ModelRequirements) -> Json:
    survey = MachineSurvey(project.root)
    listed, configured = model_list_report(survey, needs).data, survey.settings.sandbox
    profiles, isolation = listed["profiles"], choose_backend(configured)
    model, sandbox = (run_health_check(check, project) for check in (checks.check_model, checks.check_sandbox))
    possible = max(_SCORE_BY_MODEL_FIT.get(row["status"], 0) for row in profiles)
    usable = max((_SCORE_BY_MODEL_FIT.get(row["status"], 0) for row in profiles if row["installed"]), default=0)
    if model.status not in (checks.OK, checks.WARNING):
        usable = 0
    elif not any(row["installed"] for row in profiles):  # Of the user's own server, only the context size is known.
        chat = survey.model_in_use()
        has_context = not isinstance(chat, str) and chat.context_tokens >= needs.min_context_tokens
        usable = _SCORE_BY_MODEL_FIT[FIT if has_context else DEGRADED]
    score = max(possible, usable) + usable + _SCORE_BY_SANDBOX_STATUS.get(sandbox.status, 0)
    advice = [f"{result.detail}: {result.fix}" for result in (model, sandbox) if result.fix]
    if usable < _SCORE_BY_MODEL_FIT[FIT] and not model.fix:
        advice.append("no installed model fits these needs in full: the profiles say why")
    return {
        "score": score,
        "status": "ready" if score == 100 else "degraded" if usable else "unavailable",
        "hardware": listed["hardware"],
        "model_profiles": profiles,
        "execution_isolation": {
            "status": sandbox.status,
            "backend": isolation.backend.name if isolation.backend else None,
            "unavailable": isolation.errors_by_backend,
            "network_mode": configured.network_mode,
            "writable_roots": configured.writable_roots,
            "allow_unsafe_local": configured.allow_unsafe_local,
        },
        "recommendations": advice,
    }
