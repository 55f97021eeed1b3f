"""Which task an agent should take first. No model has a say in this."""

from collections.abc import Mapping

from synapses.state.records import Task
from synapses.team.board import BLOCKED, Board
from synapses.team.coupling import Coupling, Links
from synapses_graph.context.reply import counted

_MOST_LOOKED_AT = 50

Couplings = Mapping[str, list[Coupling]]  # By task.


def couplings_of_tasks(board: Board, links: Links, agent: str) -> Couplings:
    """For the most pressing. This reads the graph, so it is done before the lock is taken."""
    others = board.of_others(agent)
    return {task.id: links.couplings(task.targets, others) for task in ready(board, {}, agent)[:_MOST_LOOKED_AT]}


def ready(board: Board, couplings: Couplings, agent: str) -> list[Task]:
    """Those that could be taken now, best first."""
    return _best_first(board, couplings, agent, "open")


def plan(board: Board, couplings: Couplings, agent: str, limit: int) -> list[Task]:
    """Those that nobody has taken, each after all of them that it waits for."""
    waiting, order = _best_first(board, couplings, agent, "open", BLOCKED), list[Task]()
    while len(order) < limit:
        done = {task.id for task in order}
        task = next((task for task in waiting if task.id not in done and done >= set(board.waits_for(task))), None)
        if task is None:
            break
        order.append(task)
    return order


def _best_first(board: Board, couplings: Couplings, agent: str, *statuses: str) -> list[Task]:
    def rank(task: Task) -> tuple[bool, int, int, int]:
        # One whose code is held cannot be begun, however pressing it is.
        conflicts = len(board.conflicts(task.targets, agent))
        collisions = conflicts or len(couplings.get(task.id, ()))
        return bool(conflicts), -board.worth(task), collisions, -len(board.dependents(task))

    return sorted((task for task in board.tasks.values() if board.status_of(task) in statuses), key=rank)


def why(board: Board, task: Task, couplings: Couplings, agent: str) -> str:
    worth, later = board.worth(task), len(board.dependents(task))
    conflicts, coupled = len(board.conflicts(task.targets, agent)), len(couplings.get(task.id, ()))
    reasons = [
        f"priority {worth}" + " through a task that waits for it" * (worth > task.priority),
        f"unblocks {counted(later, 'task')}" * bool(later),
        f"after {', '.join(board.waits_for(task))}" * bool(board.waits_for(task)),
        f"overlaps {counted(conflicts, 'claim')}" * bool(conflicts),
        f"coupled with {counted(coupled, 'claim')}" * bool(coupled),
    ]
    return "; ".join(filter(None, reasons))
