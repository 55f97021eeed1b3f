"""Report what the sandbox decided about a command."""

from synapses_brain.sandbox.policy import SandboxDecision
from synapses_graph.context.reply import Reply
from synapses_graph.model import Json
from synapses_graph.text import one_line


def sandbox_decision_reply(decision: SandboxDecision) -> Reply:
    spec, is_parsed = decision.spec, decision.script is not None
    data: Json = {
        "allowed": not decision.refusals,
        "reasons": decision.refusals,
        "parse_status": "ok" if is_parsed else "failed",
        "command": decision.script,
        "risk": decision.risk.name.lower() if is_parsed else "unknown",
        "write_intent": decision.writes if is_parsed else None,
        "backend": decision.backend.name if decision.backend else None,
        "network": "host" if decision.has_network else "none",
        "containment": {
            "isolated": decision.backend is not None and decision.backend.is_isolated,
            "working_directory": str(spec.folder),
            "inside_root": spec.folder.is_relative_to(spec.root),
            "writable_roots": [str(folder) for folder in spec.writable],
        },
        "requires_approval": decision.approval_reason is not None,
        "approval_reason": decision.approval_reason,
    }
    writable = ", ".join(data["containment"]["writable_roots"])
    containment = f"writes only to {writable} and its own /tmp" if writable else "read-only but for its own /tmp"
    lines = [f"Refused: {reason}." for reason in decision.refusals] or ["Allowed."]
    lines += [
        f"Parsed: {one_line(decision.script or 'no', 2000)}",
        f"Risk: {data['risk']}",
        f"Write intent: {'yes' if decision.writes else 'none seen'}",
        f"Back end: {data['backend'] or 'none'}",
        f"Network: {data['network']}",
        f"Containment: {containment if data['containment']['isolated'] else 'none'}, in {spec.folder}",
        f"Approval: {f'needed, as {decision.approval_reason}' if decision.approval_reason else 'not needed'}",
    ]
    return Reply("\n".join(lines) + "\n", data)
