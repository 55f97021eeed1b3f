"""Format claims and tasks for replies: as a line with the author's text quoted below it, and as JSON."""

import math
from datetime import datetime

from synapses.output.lists import ListItem
from synapses.output.user_text import join_names, quotation
from synapses.state.records import Claim, TeamTask
from synapses.team.board import ClaimConflict, TeamBoard
from synapses.team.coupling import ClaimCoupling, CouplingEdge
from synapses.team.targets import format_target, format_targets
from synapses_graph.context.neighbours import edge_verb
from synapses_graph.context.reply import count_noun
from synapses_graph.model import Json
from synapses_graph.text import one_line, quote_unless_plain

_MAX_QUOTED_PURPOSE_CHARS = 300


def format_holder(board: TeamBoard, claim: Claim) -> str:
    seconds = math.ceil((datetime.fromisoformat(claim.expires_at) - board.now).total_seconds())
    left = f"{seconds} s" if seconds < 120 else f"{seconds // 60} min" if seconds < 7200 else f"{seconds // 3600} h"
    return f"held by {quote_unless_plain(claim.agent)} until {claim.expires_at[11:19]} UTC ({left} left)"


def claim_item(board: TeamBoard, claim: Claim, prefix: str = "", *, with_worktree: bool = False) -> ListItem:
    worktree = f" in {one_line(f'{claim.host}:{claim.worktree}')}" if with_worktree else ""
    text = f"{prefix}{one_line(format_target(claim.target))}, {format_holder(board, claim)}{worktree}"
    return text + quotation(claim.purpose, _MAX_QUOTED_PURPOSE_CHARS), {
        "target": format_target(claim.target),
        "kind": claim.target.kind,
        "agent": claim.agent,
        "purpose": claim.purpose,
        "task": claim.task or None,
        "host": claim.host,
        "worktree": claim.worktree,
        "ttl": claim.ttl,
        "claimed_at": claim.claimed_at,
        "expires_at": claim.expires_at,
    }


def conflict_item(board: TeamBoard, conflict: ClaimConflict) -> ListItem:
    requested = format_target(conflict.requested)
    prefix = "" if conflict.requested == conflict.claim.target else f"{one_line(requested)} overlaps "
    text, data = claim_item(board, conflict.claim, prefix, with_worktree=True)
    return text, data | {"yours": requested}


def format_coupling(link: CouplingEdge) -> str:
    source, target, edge, edges, place = link
    more = f", and {count_noun(edges - 1, 'more edge')}" if edges > 1 else ""
    return one_line(f"{source.id} {edge_verb(edge.kind, edge.confidence)} {target.id} ({place}{more})", 600)


def _coupling_edge_json(link: CouplingEdge) -> Json:
    return {"edge": link.edge.to_json(link.source.id, link.target.id), "edges": link.edge_count}


def coupling_item(board: TeamBoard, coupling: ClaimCoupling) -> ListItem:
    text, data = claim_item(board, coupling.claim, f"{format_coupling(coupling.strongest_edge)}: ")
    return text, data | {"yours": format_target(coupling.own_target)} | _coupling_edge_json(coupling.strongest_edge)


def claim_pair_item(one: Claim, other: Claim, link: CouplingEdge) -> ListItem:
    pair = {"agents": [one.agent, other.agent], "targets": [format_target(one.target), format_target(other.target)]}
    return (
        f"{quote_unless_plain(one.agent)} and {quote_unless_plain(other.agent)}: {format_coupling(link)}",
        pair | _coupling_edge_json(link),
    )


def task_item(board: TeamBoard, task: TeamTask, *, in_full: bool = False) -> ListItem:
    status, lease, blockers = board.task_status(task), board.leases_by_task.get(task.id), board.open_dependencies(task)
    facts = [format_holder(board, lease) if lease else status, f"priority {task.priority}"]
    facts += [f"waits for {join_names(blockers)}"] if blockers and task.status == "open" else []
    claimed = {claim.target for claim in board.live_claims if claim.task == task.id} if lease else set(task.targets)
    unclaimed = [target for target in task.targets if target not in claimed]
    facts += [f"with no claim on {format_targets(unclaimed, 2)}"] if unclaimed else []
    text = f"{task.id} ({', '.join(facts)})"
    text += f" on {format_targets(task.targets, 100 if in_full else 4)}" if task.targets else ""
    return text + quotation(task.title) + quotation(task.description if in_full else ""), {
        "id": task.id,
        "title": task.title,
        "description": task.description,
        "priority": task.priority,
        "status": status,
        "depends_on": list(task.depends_on),
        "waits_for": blockers,
        "targets": list(map(format_target, task.targets)),
        "unclaimed": list(map(format_target, unclaimed)),
        "agent": lease.agent if lease else None,
        "expires_at": lease.expires_at if lease else None,
        "changed_by": task.agent,
        "created_at": task.created_at,
        "saved_at": task.saved_at,
    }
