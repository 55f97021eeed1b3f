"""The explorer's tool that runs a shell command, through the sandbox's policy."""

from collections.abc import Callable
from pathlib import Path

from synapses_brain.deadline import Deadline
from synapses_brain.explorer.tool import MAX_RESULT_LINES, MAX_TOOL_RESULT_BYTES, ExplorerTool
from synapses_brain.sandbox.execution import run_sandboxed
from synapses_brain.sandbox.policy import judge_command
from synapses_brain.sandbox.settings import SandboxSettings
from synapses_graph.errors import SynapsesError
from synapses_graph.sources.redaction import mask_secrets

Approver = Callable[[str, str], bool]  # It takes the command and the reason why approval is needed.

_EXIT_STATUS_LINE_BYTES = 160


class SandboxRunTool:
    def __init__(self, root: Path, settings: SandboxSettings, deadline: Deadline) -> None:
        self._root, self._settings, self._deadline = root, settings, deadline
        trigger, usage_hint = "run|tests?\\b|fail|pass", "The project is the working directory."
        summary = "a shell command, in a sandbox"
        self.tool = ExplorerTool("run", summary, {"command": str}, self.run, trigger, usage_hint, has_own_timeout=True)

    def run(self, max_bytes: int, command: str, approver: Approver | None = None) -> str:
        decision = judge_command(command, self._root, self._root, self._settings, is_from_model=True)
        if decision.refusals:
            raise SynapsesError(f"refused: {'; '.join(decision.refusals)}")
        if approver is None and decision.approval_reason:
            raise SynapsesError(f"it needs the user's approval, as {decision.approval_reason}")
        if approver and not approver(str(decision.script), decision.approval_reason or "the model asks"):
            return "The user said no."
        output = bytearray()
        outcome = run_sandboxed(decision, output.extend, output.extend, self._deadline.raise_if_ended)
        ending = f"Stopped by sandbox.{outcome.limit}" if outcome.limit else f"Exit code {outcome.exit_code}"
        # Keep the end, where a test run has its verdict. The bars keep output from passing for numbered source.
        lines = [f"| {line}" for line in mask_secrets("", output.decode(errors="replace")).splitlines()]
        kept, max_bytes = list[str](), min(max_bytes, MAX_TOOL_RESULT_BYTES) - _EXIT_STATUS_LINE_BYTES
        for line in reversed(lines[2 - MAX_RESULT_LINES :]):
            if (max_bytes := max_bytes - len(line[:400].encode()) - 1) < 0:
                break
            kept.insert(0, line[:400])
        return "\n".join([f"{ending}. The last {len(kept)} of {len(lines)} lines:", *kept])
