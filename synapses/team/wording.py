"""Claims and tasks, each in a line with its author's words quoted below, and as JSON."""

import math
from datetime import datetime

from synapses.output.lists import Item
from synapses.output.user_text import quotation, some
from synapses.state.records import Claim, Task
from synapses.team.board import Board, Conflict
from synapses.team.coupling import Coupling, Link
from synapses.team.targets import written
from synapses_graph.context.neighbours import verb
from synapses_graph.context.reply import counted
from synapses_graph.model import Json
from synapses_graph.text import as_name, one_line

_QUOTED_CHARS = 300


def holding(board: Board, claim: Claim) -> str:
    seconds = _seconds_left(board, claim)
    left = f"{seconds} s" if seconds < 120 else f"{seconds // 60} min" if seconds < 7200 else f"{seconds // 3600} h"
    return f"held by {as_name(claim.agent)} until {claim.expires_at[11:19]} UTC ({left} left)"


def _seconds_left(board: Board, claim: Claim) -> int:
    return math.ceil((datetime.fromisoformat(claim.expires_at) - board.now).total_seconds())


def claim_item(board: Board, claim: Claim, lead: str = "", *, with_place: bool = False) -> Item:
    place = f" in {one_line(f'{claim.host}:{claim.worktree}')}" * with_place
    text = f"{lead}{one_line(written(claim.target))}, {holding(board, claim)}{place}"
    return text + quotation(claim.purpose, _QUOTED_CHARS), {
        "target": written(claim.target),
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


def conflict_item(board: Board, conflict: Conflict) -> Item:
    own = written(conflict.own)
    lead = "" if conflict.own == conflict.claim.target else f"{one_line(own)} overlaps "
    text, data = claim_item(board, conflict.claim, lead, with_place=True)
    return text, data | {"yours": own}


def link_line(link: Link) -> str:
    source, target, edge, edges = link
    more = f", and {counted(edges - 1, 'more edge')}" * (edges > 1)
    return one_line(f"{source.id} {verb(edge.kind, edge.confidence)} {target.id} (line {edge.line}{more})", 600)


def link_json(link: Link) -> Json:
    return {"edge": link.edge.to_json(link.source.id, link.target.id), "edges": link.edges}


def coupling_item(board: Board, coupling: Coupling) -> Item:
    text, data = claim_item(board, coupling.claim, f"{link_line(coupling.link)}: ")
    return text, data | {"yours": written(coupling.own)} | link_json(coupling.link)


def task_item(board: Board, task: Task, *, is_whole: bool = False) -> Item:
    status, lease, waits = board.status_of(task), board.leases.get(task.id), board.waits_for(task)
    targets = list(map(written, task.targets))
    facts = [holding(board, lease) if lease else status, f"priority {task.priority}"]
    facts += [f"waits for {some(waits)}"] * bool(waits and task.status == "open")
    claimed = {claim.target for claim in board.live if claim.task == task.id} if lease else set(task.targets)
    unclaimed = [written(target) for target in task.targets if target not in claimed]
    facts += [f"with no claim on {some(unclaimed, 2)}"] * bool(unclaimed)
    text = f"{task.id} ({', '.join(facts)})" + (f" on {some(targets, 100 if is_whole else 4)}" if targets else "")
    return text + quotation(task.title) + quotation(task.description * is_whole), {
        "id": task.id,
        "title": task.title,
        "description": task.description,
        "priority": task.priority,
        "status": status,
        "depends_on": list(task.depends_on),
        "waits_for": waits,
        "targets": targets,
        "unclaimed": unclaimed,
        "agent": lease.agent if lease else None,
        "expires_at": lease.expires_at if lease else None,
        "changed_by": task.agent,
        "created_at": task.created_at,
        "saved_at": task.saved_at,
    }
