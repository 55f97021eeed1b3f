"""Decide which task an agent should take first. No model takes part in this."""

from collections.abc import Mapping

from synapses.state.records import TeamTask
from synapses.team.board import BLOCKED, TeamBoard
from synapses.team.coupling import ClaimCoupling, CouplingFinder
from synapses_graph.context.reply import count_noun

_MAX_TASKS_CHECKED_FOR_COUPLING = 50

CouplingsByTask = Mapping[str, list[ClaimCoupling]]


def couplings_of_tasks(board: TeamBoard, finder: CouplingFinder, agent: str) -> CouplingsByTask:
    """Find the couplings of the best ready tasks. This reads the graph, so call it before taking the write lock."""
    others, tasks = board.others_code_claims(agent), ready_tasks(board, {}, agent)[:_MAX_TASKS_CHECKED_FOR_COUPLING]
    return {task.id: finder.couplings(task.targets, others) for task in tasks}


def ready_tasks(board: TeamBoard, couplings: CouplingsByTask, agent: str) -> list[TeamTask]:
    return _ranked_tasks(board, couplings, agent, "open")


def order_tasks(board: TeamBoard, couplings: CouplingsByTask, agent: str, limit: int) -> list[TeamTask]:
    """Return the tasks that nobody has taken, best first, but each after the tasks that it depends on."""
    waiting, planned = _ranked_tasks(board, couplings, agent, "open", BLOCKED), dict[str, TeamTask]()
    while len(planned) < limit:
        ready = (t for t in waiting if t.id not in planned and planned.keys() >= set(board.open_dependencies(t)))
        if (task := next(ready, None)) is None:
            break
        planned[task.id] = task
    return list(planned.values())


def _ranked_tasks(board: TeamBoard, couplings: CouplingsByTask, agent: str, *statuses: str) -> list[TeamTask]:
    def rank(task: TeamTask) -> tuple[bool, int, int, int]:
        # A task whose code another agent has claimed cannot be started, whatever its priority.
        conflicts = len(board.find_conflicts(task.targets, agent))
        collisions = conflicts or len(couplings.get(task.id, ()))
        return bool(conflicts), -board.effective_priority(task), collisions, -len(board.transitive_dependents(task))

    return sorted((task for task in board.tasks.values() if board.task_status(task) in statuses), key=rank)


def describe_rank(board: TeamBoard, task: TeamTask, couplings: CouplingsByTask, agent: str) -> str:
    priority, dependents = board.effective_priority(task), len(board.transitive_dependents(task))
    conflicts, coupled = len(board.find_conflicts(task.targets, agent)), len(couplings.get(task.id, ()))
    reasons = [
        f"priority {priority}" + (" through a task that waits for it" if priority > task.priority else ""),
        f"unblocks {count_noun(dependents, 'task')}" if dependents else "",
        f"after {', '.join(dependencies)}" if (dependencies := board.open_dependencies(task)) else "",
        f"overlaps {count_noun(conflicts, 'claim')}" if conflicts else "",
        f"coupled with {count_noun(coupled, 'claim')}" if coupled else "",
    ]
    return "; ".join(filter(None, reasons))
