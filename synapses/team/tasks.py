"""Create, update and hand out the team's tasks, which may depend on each other."""

import os
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import Final

import msgspec
from msgspec.structs import asdict

from synapses.output.lists import ItemsBySection, ListItem, sectioned_reply
from synapses.output.user_text import MAX_NAME_CHARS, join_names, validate_names, validate_text
from synapses.services import Paths, Services
from synapses.state.records import ClaimTarget, TeamTask
from synapses.team import agents, order
from synapses.team.board import BLOCKED, IN_PROGRESS, ClaimConflict, TeamBoard
from synapses.team.board_writer import DEFAULT_TTL_SECS, BoardWriter, open_board_writer, validate_ttl_and_budget
from synapses.team.claims import CLAIM_HEADINGS
from synapses.team.coupling import CouplingFinder
from synapses.team.formatting import claim_item, claim_pair_item, conflict_item, coupling_item, format_holder, task_item
from synapses.team.target_resolver import TargetResolver
from synapses_graph.context.reply import Reply, count_noun, split_list
from synapses_graph.errors import SynapsesError, quoted, require_choice
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json

STATUSES: Final = ("open", IN_PROGRESS, "done", "cancelled")
_EMPTY_LIST_WORD = "none"  # This word clears a list, as over MCP an empty list counts as not given.
_MAX_PRIORITY = 1_000_000
_MAX_CLAIMS_CHECKED_FOR_COUPLING = 200
_MAX_FINISHED_TASKS_LISTED = 5


class Tasks:
    def __init__(self, services: Services) -> None:
        self._services = services

    def create(
        self,
        title: str,
        *,
        description: str = "",
        priority: int = 0,
        depends_on: Paths = (),
        targets: Paths = (),
        agent: str = "",
        budget: int | None = None,
    ) -> Reply:
        """Add a task. A higher `priority` comes first."""
        validate_ttl_and_budget(None, budget)
        fields, warnings = self._validate_fields(title, description, priority, depends_on, targets)
        with open_board_writer(self._services.store(), agents.clean_agent_name(agent), "all") as writer:
            task = _save_task(writer, fields | {"id": f"t-{os.urandom(4).hex()}"})
            return _task_reply("Created", writer.board(), task, {}, warnings, budget)

    def update(
        self,
        id: str,
        *,
        status: str | None = None,
        title: str | None = None,
        description: str | None = None,
        priority: int | None = None,
        depends_on: Paths | None = None,
        targets: Paths | None = None,
        ttl: int | None = None,
        agent: str = "",
        budget: int | None = None,
    ) -> Reply:
        """Change the given fields. The status `in_progress` takes the task, and any other releases its claims."""
        if status is not None:
            require_choice("status", status, STATUSES)
        agent = agents.require_agent_name(agent) if status == IN_PROGRESS else agents.clean_agent_name(agent)
        validate_ttl_and_budget(ttl, budget)
        fields, warnings = self._validate_fields(title, description, priority, depends_on, targets)
        with open_board_writer(self._services.store(), agent, "all") as writer:
            board, conflicts = writer.board(), list[ClaimConflict]()
            old = _require_task(board, id)
            lease, is_retargeted = board.leases_by_task.get(old.id), fields.get("targets", old.targets) != old.targets
            if lease and (status or is_retargeted) and not agents.is_same_name(lease.agent, agent):
                held = format_holder(board, lease)
                raise SynapsesError(f"{old.id} is {held}, who alone can change its status or targets")
            fields["status"] = old.status if status in (None, IN_PROGRESS) else status
            task = _save_task(writer, asdict(old) | fields)
            if status == IN_PROGRESS or (lease and is_retargeted and not status):
                _require_task_ready(writer.board(), task)
                conflicts = _claim_task_and_targets(writer, task, ttl or (lease.ttl if lease else DEFAULT_TTL_SECS))
            elif status:
                writer.release([claim for claim in board.live_claims if claim.task == task.id])
            board = writer.board()
        if task.priority != old.priority:
            warnings.append(f"its priority was {old.priority}")
        items = {"conflicts": [conflict_item(board, conflict) for conflict in conflicts]}
        return _task_reply("Updated", board, task, items, warnings, budget)

    def next(self, *, agent: str, ttl: int = DEFAULT_TTL_SECS, budget: int | None = None) -> Reply:
        """Take the best task that is ready, with claims on its code. `data["task"]` is None if there is none."""
        validate_ttl_and_budget(ttl, budget)
        agent, store = agents.require_agent_name(agent), self._services.store()
        board = TeamBoard.load(store, "open")
        couplings: order.CouplingsByTask = {}
        if board.others_code_claims(agent) and any(task.targets for task in board.tasks.values()):
            _, index = self._services.open_index()
            couplings = index.read(lambda graph, _: order.couplings_of_tasks(board, CouplingFinder(graph), agent))
        with open_board_writer(store, agent, "open") as writer:
            task = next(iter(order.ready_tasks(writer.board(), couplings, agent)), None)
            conflicts = _claim_task_and_targets(writer, task, ttl) if task else []
            board = writer.board()
        if task is None:
            data: Json = {"id": None, "task": None, "conflicts": [], "coupled": []}
            return sectioned_reply(f"No task is ready. {_status_counts(board)}", {}, {}, budget, data)
        items = {
            "conflicts": [conflict_item(board, conflict) for conflict in conflicts],
            "coupled": [coupling_item(board, coupling) for coupling in couplings.get(task.id, ())],
        }
        earlier = [other.id for other in board.tasks_of(agent) if other.id != task.id]
        warnings = [f"you still have {join_names(earlier)} in progress"] if earlier else []
        return _task_reply("Yours:", board, task, items, warnings, budget)

    def overview(self, *, budget: int | None = None) -> Reply:
        """Show everyone's work: the tasks, the claims, and the edges between different agents' claims."""
        board = TeamBoard.load(self._services.store(), "all")
        tasks = [task for task in board.tasks.values() if task.id in board.leases_by_task]
        tasks += order.ready_tasks(board, {}, "")
        tasks += [task for task in board.tasks.values() if board.task_status(task) == BLOCKED]
        finished = sorted((t for t in board.tasks.values() if t.status != "open"), key=lambda t: t.saved_at)
        tasks += finished[::-1][:_MAX_FINISHED_TASKS_LISTED]
        holders = {agents.fold_case(claim.agent): claim.agent for claim in board.live_claims}
        items = {
            "tasks": [task_item(board, task) for task in tasks],
            "claims": [claim_item(board, claim, with_worktree=True) for claim in board.code_claims],
            "coupled": [],
        }
        if len(holders) > 1:
            items["coupled"] = self._services.open_index()[1].read(lambda graph, _: _coupled_claim_items(board, graph))
        head = f"{count_noun(len(holders), 'agent')} at work, with {count_noun(len(items['claims']), 'claim')}."
        headings = {"tasks": "Tasks", "claims": "Claims", "coupled": "Coupled"}
        data = {"agents": list(holders.values())}
        return sectioned_reply(f"{head} {_status_counts(board)}", items, headings, budget, data)

    def _validate_fields(
        self, title: str | None, details: str | None, priority: int | None, depends: Paths | None, targets: Paths | None
    ) -> tuple[Json, list[str]]:
        if title is not None and not title.strip():
            raise SynapsesError("a task needs a `title`")
        if priority is not None and abs(priority) > _MAX_PRIORITY:
            raise SynapsesError(f"`priority` must be from -{_MAX_PRIORITY} to {_MAX_PRIORITY}")

        def resolve(graph: Graph, _: object) -> tuple[Sequence[ClaimTarget], list[str]]:
            resolver = TargetResolver(graph, self._services.root)
            return resolver.resolve_all(_parse_list(targets)), resolver.warnings

        resolved, warnings = self._services.open_index()[1].read(resolve) if _parse_list(targets) else ((), [])
        fields = {
            "title": None if title is None else validate_text("title", title, MAX_NAME_CHARS),
            "description": None if details is None else validate_text("description", details),
            "priority": priority,
            "depends_on": None if depends is None else validate_names("depends_on", _parse_list(depends)),
            "targets": None if targets is None else resolved,
        }
        return {name: value for name, value in fields.items() if value is not None}, warnings


def _parse_list(value: Paths | None) -> list[str]:
    names = split_list(value or ())
    return [] if names == [_EMPTY_LIST_WORD] else names


def _require_task(board: TeamBoard, id: str) -> TeamTask:
    if (task := board.tasks.get(id.strip())) is None:
        raise SynapsesError(f"no task has the id {quoted(id)}")
    return task


def _save_task(writer: BoardWriter, fields: Json) -> TeamTask:
    board = writer.board()
    graph = {task.id: task.depends_on for task in board.tasks.values()}
    added = [_require_task(board, id).id for id in fields["depends_on"] if id not in graph.get(fields["id"], ())]
    try:
        TopologicalSorter(graph | {fields["id"]: fields["depends_on"]} if added else {}).prepare()
    except CycleError as error:
        raise SynapsesError(f"that would make tasks wait for each other: {' -> '.join(error.args[1][::-1])}") from None
    return writer.save_task(msgspec.convert(fields, TeamTask))


def _require_task_ready(board: TeamBoard, task: TeamTask) -> None:
    if task.status != "open":
        raise SynapsesError(f"{task.id} is {task.status} already: give it the status `open` to do it again")
    if task.id not in board.leases_by_task and (waits := board.open_dependencies(task)):
        raise SynapsesError(f"{task.id} cannot be begun, as it waits for {join_names(waits)}")


def _claim_task_and_targets(writer: BoardWriter, task: TeamTask, ttl: int) -> list[ClaimConflict]:
    """Return any conflicts on the task's code. If there are some, the task keeps the code claims that it had."""
    lease, _ = writer.grant([ClaimTarget("task", task.id)], task.title, ttl, task.id)
    granted, conflicts = writer.grant(task.targets, task.title, ttl, task.id)
    if not conflicts:
        writer.release([c for c in writer.board().live_claims if c.task == task.id and c not in lease + granted])
    return conflicts


def _task_reply(
    verb: str, board: TeamBoard, task: TeamTask, items: ItemsBySection, warnings: list[str], budget: int | None
) -> Reply:
    text, data = task_item(board, task, in_full=True)
    if data["unclaimed"]:
        text += "\nAnother agent held some of its code. Once that is free, the status `in_progress` claims it."
    elif task.targets and task.id in board.leases_by_task:
        text += "\nIts code is claimed until its status changes."
    return sectioned_reply(f"{verb} {text}", items, CLAIM_HEADINGS, budget, {"id": task.id, "task": data}, warnings)


def _status_counts(board: TeamBoard) -> str:
    statuses = [board.task_status(task) for task in board.tasks.values()]
    counts = [f"{n:,} {status}" for status in (*STATUSES[:2], BLOCKED, *STATUSES[2:]) if (n := statuses.count(status))]
    return f"Tasks: {', '.join(counts).replace('_', ' ') or 'none'}."


def _coupled_claim_items(board: TeamBoard, graph: Graph) -> list[ListItem]:
    finder, items = CouplingFinder(graph), []
    for one, other in combinations(board.code_claims[:_MAX_CLAIMS_CHECKED_FOR_COUPLING], 2):
        if not agents.is_same_name(one.agent, other.agent) and (link := finder.between(one.target, other.target)):
            items.append(claim_pair_item(one, other, link))
    return items
