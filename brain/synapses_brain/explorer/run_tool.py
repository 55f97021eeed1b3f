"""The tool that runs a command, through the sandbox's policy."""

from collections.abc import Callable
from pathlib import Path

from synapses_brain.deadline import Deadline
from synapses_brain.explorer.tool import MAX_CHARS, MAX_LINES, Tool
from synapses_brain.sandbox.policy import decide
from synapses_brain.sandbox.running import run
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.redaction import mask_secrets

Approver = Callable[[str, str], bool]  # It is given the command, and why approval is needed.

_FRAME_BYTES = 160


class Runner:
    def __init__(self, root: Path, settings: SandboxSettings, deadline: Deadline) -> None:
        self._root, self._settings, self._deadline = root, settings, deadline

    @property
    def tool(self) -> Tool:
        details = "The project is the working directory."
        cues = "run|tests?\\b|fail|pass"
        return Tool("run", "a shell command, in a sandbox", {"command": str}, self.run, details, cues, True)

    def run(self, room: int, command: str, approver: Approver | None = None) -> str:
        decision = decide(command, self._root, self._root, self._settings, is_a_models=True)
        if decision.refusals:
            raise SynapsesError(f"refused: {'; '.join(decision.refusals)}")
        if approver is None and decision.approval:
            raise SynapsesError(f"it needs the user's approval, as {decision.approval}")
        if approver and not approver(str(decision.script), decision.approval or "the model asks"):
            return "The user said no."
        output = bytearray()
        outcome = run(decision, output.extend, output.extend, self._deadline.check)
        ending = f"Stopped by sandbox.{outcome.limit}" if outcome.limit else f"Exit code {outcome.exit_code}"
        # A test run has its verdict at the end. The bars keep a program's words from passing for source.
        lines = [f"| {line}" for line in mask_secrets("", output.decode(errors="replace")).splitlines()]
        kept, room = list[str](), min(room, MAX_CHARS) - _FRAME_BYTES
        for line in reversed(lines[2 - MAX_LINES :]):
            if (room := room - len(line[:400].encode()) - 1) < 0:
                break
            kept.insert(0, line[:400])
        return "\n".join([f"{ending}. The last {len(kept)} of {len(lines)} lines:", *kept])
