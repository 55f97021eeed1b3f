"""No isolation at all: only the policy, a small environment, and the limits."""

import os
from collections.abc import Sequence

from synapses_brain.programs import find_program, search_path
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_brain.sandbox.spec import Cell, Launch, Mount

_NEEDED = ("HOME", "TMPDIR", "SYSTEMROOT", "USERPROFILE", "TEMP")


class Host:
    name = "host"
    is_isolated = False

    def fault(self, settings: SandboxSettings) -> str | None:
        if not settings.allow_unsafe_local:
            return "it needs sandbox.allow_unsafe_local in your own settings"
        return None if find_program("sh") else "there is no `sh` on PATH"

    def launch(self, cell: Cell, mounts: Sequence[Mount], script: str) -> Launch:
        usual = {name: os.environ[name] for name in _NEEDED if name in os.environ}
        usual["PATH"] = os.pathsep.join(map(str, search_path()))
        return Launch([find_program("sh") or "sh", "-c", script], usual | cell.variables)
