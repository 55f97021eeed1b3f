"""What the template languages share in reading member paths, such as `check.owner.email`."""

from typing import Final

from synapses_graph.wiring.rows import ALIAS, MemberPathRow, Variable

MemberPath = tuple[str, ...]
NOTHING: Final[MemberPath] = ("",)  # No variable has this name, so only a local's own name says what it holds.
MAX_STEPS = 24
_MAX_LOCALS = 60


class Locals:
    """The local variables at a place in a template, each as the member path that it stands for."""

    def __init__(self) -> None:
        self._blocks: list[tuple[str, dict[str, MemberPath]]] = [("", {})]
        self._visible: dict[str, MemberPath] = {}

    def open(self, block: str) -> None:
        self._blocks.append((block, self._visible))
        self._visible = dict(self._visible)

    def close(self, block: str) -> None:
        if self._blocks[-1][0] == block and len(self._blocks) > 1:
            self._visible = self._blocks.pop()[1]

    def bind(self, name: str, path: MemberPath) -> None:
        if len(self._visible) < _MAX_LOCALS or name in self._visible:
            self._visible[name] = (*(path if len(path) < MAX_STEPS else NOTHING), ALIAS + name)

    def __contains__(self, name: str) -> bool:
        return name in self._visible

    def path_of(self, name: str) -> MemberPath:
        return self._visible.get(name, (name,))

    def variables(self) -> list[Variable]:
        return [Variable(name, (), path) for name, path in self._visible.items()]


def member_read(start: MemberPath, steps: MemberPath) -> list[MemberPathRow]:
    """Return the row for members that are read from a variable, if any are."""
    if len(steps) > MAX_STEPS or not any(step.isidentifier() for step in steps):
        return []
    return [MemberPathRow((*start, *steps), len(start))]
