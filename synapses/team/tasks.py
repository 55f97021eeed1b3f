"""The team's tasks: what there is to do, what each waits for, and who has it."""

import os
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import Final

import msgspec
from msgspec.structs import asdict

from synapses.output.lists import Item, sections
from synapses.output.user_text import MAX_NAME_CHARS, checked, checked_names, some
from synapses.services import Paths, Services, split_list
from synapses.state.records import Target, Task
from synapses.team import agents, order
from synapses.team.board import BLOCKED, IN_PROGRESS, Board, Conflict
from synapses.team.claims import HEADINGS
from synapses.team.coupling import Links
from synapses.team.ledger import DEFAULT_TTL, Ledger, check_limits, ledger_of
from synapses.team.naming import Naming
from synapses.team.targets import written
from synapses.team.wording import claim_item, conflict_item, coupling_item, holding, link_json, link_line, task_item
from synapses_graph.context.reply import Reply, counted
from synapses_graph.errors import SynapsesError, quoted, require_choice
from synapses_graph.index.graph import Graph
from synapses_graph.model import Json
from synapses_graph.text import as_name

STATUSES: Final = ("open", IN_PROGRESS, "done", "cancelled")
_NONE = "none"  # Over MCP an empty list counts as not given.
_MAX_PRIORITY = 1_000_000
_MOST_CLAIMS_PAIRED = 200
_ENDED_LISTED = 5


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
        check_limits(None, budget)
        fields, warnings = self._checked(title, description, priority, depends_on, targets)
        with ledger_of(self._services.store(), agents.optional(agent), "all") as ledger:
            task = _saved(ledger, fields | {"id": f"t-{os.urandom(4).hex()}"})
            return _reply("Created", ledger.board(), task, {}, warnings, budget)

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
        """Change what is given. The status `in_progress` takes the task, and any other gives up its claims."""
        if status is not None:
            require_choice("status", status, STATUSES)
        agent = agents.required(agent) if status == IN_PROGRESS else agents.optional(agent)
        check_limits(ttl, budget)
        fields, warnings = self._checked(title, description, priority, depends_on, targets)
        with ledger_of(self._services.store(), agent, "all") as ledger:
            board, conflicts = ledger.board(), list[Conflict]()
            old = _with_id(board, id)
            lease, is_moved = board.leases.get(old.id), fields.get("targets", old.targets) != old.targets
            if lease and (status or is_moved) and not agents.is_same(lease.agent, agent):
                raise SynapsesError(f"{old.id} is {holding(board, lease)}, who alone can change its status or targets")
            task = _saved(ledger, asdict(old) | fields | ({} if status in (None, IN_PROGRESS) else {"status": status}))
            if status == IN_PROGRESS or (lease and is_moved and not status):
                _require_ready(ledger.board(), task)
                conflicts = _take(ledger, task, ttl or (lease.ttl if lease else DEFAULT_TTL))
            elif status:
                ledger.release([claim for claim in board.live if claim.task == task.id])
            board = ledger.board()
        warnings += [f"its priority was {old.priority}"] * (task.priority != old.priority)
        items = {"conflicts": [conflict_item(board, conflict) for conflict in conflicts]}
        return _reply("Updated", board, task, items, warnings, budget)

    def next(self, *, agent: str, ttl: int = DEFAULT_TTL, budget: int | None = None) -> Reply:
        """Take the best task that is ready, with claims on its code. `data["task"]` is None if there is none."""
        check_limits(ttl, budget)
        agent, store = agents.required(agent), self._services.store()
        board = Board.of(store, "open")
        couplings: order.Couplings = {}
        if board.of_others(agent) and any(task.targets for task in board.tasks.values()):
            couplings = self._services.open_index()[1].read(
                lambda graph, _: order.couplings_of_tasks(board, Links(graph), agent)
            )
        with ledger_of(store, agent, "open") as ledger:
            task = next(iter(order.ready(ledger.board(), couplings, agent)), None)
            conflicts = _take(ledger, task, ttl) if task else []
            board = ledger.board()
        if task is None:
            data: Json = {"id": None, "task": None, "conflicts": [], "coupled": []}
            return sections(f"No task is ready. {_counts(board)}", {}, {}, budget, data)
        items = {
            "conflicts": [conflict_item(board, conflict) for conflict in conflicts],
            "coupled": [coupling_item(board, coupling) for coupling in couplings.get(task.id, ())],
        }
        earlier = [other.id for other in board.tasks_of(agent) if other.id != task.id]
        warnings = [f"you still have {some(earlier)} in progress"] * bool(earlier)
        return _reply("Yours:", board, task, items, warnings, budget)

    def overview(self, *, budget: int | None = None) -> Reply:
        """Show everyone's work: the tasks, the claims, and the edges between different agents' claims."""
        board = Board.of(self._services.store(), "all")
        tasks = [task for task in board.tasks.values() if task.id in board.leases] + order.ready(board, {}, "")
        tasks += [task for task in board.tasks.values() if board.status_of(task) == BLOCKED]
        ended = sorted((task for task in board.tasks.values() if task.status != "open"), key=lambda task: task.saved_at)
        holders = {agents.folded(claim.agent): claim.agent for claim in board.live}
        items = {
            "tasks": [task_item(board, task) for task in tasks + ended[: -_ENDED_LISTED - 1 : -1]],
            "claims": [claim_item(board, claim, with_place=True) for claim in board.on_code],
            "coupled": self._services.open_index()[1].read(lambda graph, _: _pairs(board, graph))
            if len(holders) > 1
            else [],
        }
        head = (
            f"{counted(len(holders), 'agent')} at work, with {counted(len(board.on_code), 'claim')}. {_counts(board)}"
        )
        headings = {"tasks": "Tasks", "claims": "Claims", "coupled": "Coupled"}
        return sections(head, items, headings, budget, {"agents": list(holders.values())})

    def _checked(
        self,
        title: str | None,
        description: str | None,
        priority: int | None,
        depends_on: Paths | None,
        targets: Paths | None,
    ) -> tuple[Json, list[str]]:
        """Return the fields that were given, and warnings."""
        if title is not None and not title.strip():
            raise SynapsesError("a task needs a `title`")
        if priority is not None and abs(priority) > _MAX_PRIORITY:
            raise SynapsesError(f"`priority` must be from -{_MAX_PRIORITY} to {_MAX_PRIORITY}")

        def resolved(graph: Graph, _: object) -> tuple[Sequence[Target], list[str]]:
            naming = Naming(graph, self._services.root)
            return naming.targets(_names(targets)), naming.warnings

        found, warnings = self._services.open_index()[1].read(resolved) if _names(targets) else ((), [])
        fields = {
            "title": title and checked("title", title, MAX_NAME_CHARS),
            "description": description and checked("description", description),
            "priority": priority,
            "depends_on": None if depends_on is None else checked_names("depends_on", _names(depends_on)),
            "targets": None if targets is None else found,
        }
        return {name: value for name, value in fields.items() if value is not None}, warnings


def _names(given: Paths | None) -> list[str]:
    names = split_list(given or ())
    return [] if names == [_NONE] else names


def _with_id(board: Board, id: str) -> Task:
    if (task := board.tasks.get(id.strip())) is None:
        raise SynapsesError(f"no task has the id {quoted(id)}")
    return task


def _saved(ledger: Ledger, fields: Json) -> Task:
    board = ledger.board()
    graph = {task.id: task.depends_on for task in board.tasks.values()}
    added = [_with_id(board, id).id for id in fields["depends_on"] if id not in graph.get(fields["id"], ())]
    try:
        TopologicalSorter(graph | {fields["id"]: fields["depends_on"]} if added else {}).prepare()
    except CycleError as error:
        raise SynapsesError(f"that would make tasks wait for each other: {' -> '.join(error.args[1][::-1])}") from None
    return ledger.save(msgspec.convert(fields, Task))


def _require_ready(board: Board, task: Task) -> None:
    if task.status != "open":
        raise SynapsesError(f"{task.id} is {task.status} already: give it the status `open` to do it again")
    if task.id not in board.leases and (waits := board.waits_for(task)):
        raise SynapsesError(f"{task.id} cannot be begun, as it waits for {some(waits)}")


def _take(ledger: Ledger, task: Task, ttl: int) -> list[Conflict]:
    """Return what keeps its code from being claimed too. Then the claims that it had stay."""
    lease, _ = ledger.grant([Target("task", task.id)], task.title, ttl, task.id)
    granted, conflicts = ledger.grant(task.targets, task.title, ttl, task.id)
    if not conflicts:
        ledger.release([c for c in ledger.board().live if c.task == task.id and c not in lease + granted])
    return conflicts


def _reply(
    verb: str, board: Board, task: Task, items: dict[str, list[Item]], warnings: list[str], budget: int | None
) -> Reply:
    text, data = task_item(board, task, is_whole=True)
    if data["unclaimed"]:
        text += "\nAnother agent held some of its code. Once that is free, the status `in_progress` claims it."
    elif task.targets and task.id in board.leases:
        text += "\nIts code is claimed until its status changes."
    return sections(f"{verb} {text}", items, HEADINGS, budget, {"id": task.id, "task": data}, warnings)


def _counts(board: Board) -> str:
    statuses = [board.status_of(task) for task in board.tasks.values()]
    counts = [f"{n:,} {status}" for status in (*STATUSES[:2], BLOCKED, *STATUSES[2:]) if (n := statuses.count(status))]
    return f"Tasks: {', '.join(counts).replace('_', ' ') or 'none'}."


def _pairs(board: Board, graph: Graph) -> list[Item]:
    links, items = Links(graph), []
    for one, other in combinations(board.on_code[:_MOST_CLAIMS_PAIRED], 2):
        if not agents.is_same(one.agent, other.agent) and (link := links.between(one.target, other.target)):
            text = f"{as_name(one.agent)} and {as_name(other.agent)}: {link_line(link)}"
            pair = {"agents": [one.agent, other.agent], "targets": [written(one.target), written(other.target)]}
            items.append((text, pair | link_json(link)))
    return items
