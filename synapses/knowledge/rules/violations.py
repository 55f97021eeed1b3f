"""A broken rule, with the chain of uses that proves it."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from synapses.config.rule import Rule
from synapses_graph.context.neighbours import verb
from synapses_graph.model import Confidence, EdgeKind, Json


class Step(Struct, frozen=True):
    path: str
    line: int
    kind: EdgeKind
    target: str  # A file, a symbol's id or an outside name.
    confidence: Confidence = Confidence.EXACT

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {verb(self.kind, self.confidence)} {self.target}"

    def to_json(self) -> Json:
        place = {"path": self.path, "line": self.line}
        return place | {"kind": self.kind.label, "target": self.target, "confidence": self.confidence.label}


class Identity(NamedTuple):
    """What makes a violation the same one after an edit. It has no line, and only the first step of the chain."""

    rule: str
    path: str
    symbol: str
    uses: str

    def after(self, renames: Mapping[str, str]) -> "Identity":
        used, separator, name = self.uses.partition("::")
        return self._replace(path=renames.get(self.path, self.path), uses=renames.get(used, used) + separator + name)


class Violation(Struct, frozen=True):
    rule: Rule
    chain: tuple[Step, ...]
    uses: str  # The file, symbol or outside name that the first step leads to, as the rule sees it.
    lines: tuple[int, ...]  # All on which it does.
    symbol: str = ""  # The one that has the use, unless it is the whole file's.
    cycle: tuple[str, ...] = ()  # The files or folders that the chain goes round, with the first one again.

    @property
    def path(self) -> str:
        return self.chain[0].path

    @property
    def identity(self) -> Identity:
        return Identity(self.rule.id, self.path, self.symbol, self.uses)

    def __str__(self) -> str:
        return " -> ".join(map(str, self.chain))

    def to_json(self) -> Json:
        return {
            "rule": self.rule.id,
            "severity": self.rule.severity,
            "path": self.path,
            "line": self.chain[0].line,
            "lines": list(self.lines),
            "target": self.chain[-1].target,
            "chain": [step.to_json() for step in self.chain],
        }


def without_repeats(violations: Iterable[Violation], favoured: Collection[str] = ()) -> list[Violation]:
    """A baseline needs every step of a cycle, and each of a file's ways to one forbidden use. A reader needs one."""
    kept, told = [], set[tuple[str, str, Step | str]]()
    for violation in sorted(violations, key=lambda violation: (violation.path not in favoured, len(violation.chain))):
        links: list[tuple[str, Step | str]] = [*pairwise(violation.cycle)] or [(violation.path, violation.chain[-1])]
        marks = [(violation.rule.id, *link) for link in links]
        if marks[0] not in told:
            kept.append(violation)
            told.update(marks)
    return sorted(kept, key=lambda v: (v.rule.severity, v.rule.id, v.path, v.chain[0].line, v.identity))
