"""Run a command with no isolation. Only the policy, a reduced environment and the limits apply."""

import os
from collections.abc import Sequence

from synapses_brain.programs import env_path_folders, find_program
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.spec import LaunchPlan, Mount, SandboxSpec

_REQUIRED_ENV_VARIABLES = ("HOME", "TMPDIR", "SYSTEMROOT", "USERPROFILE", "TEMP")


class HostBackend:
    name = "host"
    is_isolated = False

    def why_unavailable(self, settings: SandboxSettings) -> str | None:
        if not settings.allow_unsafe_local:
            return "it needs sandbox.allow_unsafe_local in your own settings"
        return None if find_program("sh") else "there is no `sh` on PATH"

    def prepare_launch(self, spec: SandboxSpec, mounts: Sequence[Mount], script: str) -> LaunchPlan:
        defaults = {name: os.environ[name] for name in _REQUIRED_ENV_VARIABLES if name in os.environ}
        defaults["PATH"] = os.pathsep.join(map(str, env_path_folders()))
        return LaunchPlan([find_program("sh") or "sh", "-c", script], defaults | spec.passed_variables)
