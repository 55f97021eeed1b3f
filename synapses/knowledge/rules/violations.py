"""Describe a violation of a rule, with the chain of uses that proves it."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from synapses.config.rule import Rule
from synapses_graph.context.neighbours import edge_verb
from synapses_graph.model import Confidence, EdgeKind, Json
from synapses_graph.sources.notebooks import CellLine


class DependencyStep(Struct, frozen=True):
    path: str
    line: int
    kind: EdgeKind
    target: str  # This is a file's path, a symbol's id or an external name.
    confidence: Confidence
    cell_line: CellLine | None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.cell_line or self.line}"

    def __str__(self) -> str:
        return f"{self.place} {edge_verb(self.kind, self.confidence)} {self.target}"

    def to_json(self) -> Json:
        place = {"path": self.path, "line": self.line} | (self.cell_line.to_json() if self.cell_line else {})
        return place | {"kind": self.kind.label, "target": self.target, "confidence": self.confidence.label}


class ViolationKey(Struct, frozen=True, order=True, kw_only=True, omit_defaults=True):
    """Identifies a violation across edits, so it has no line number, and only the first step of the chain."""

    rule: str
    path: str
    symbol: str = ""
    uses: str  # The baseline file stores these fields by name.

    def with_renames(self, renames: Mapping[str, str]) -> "ViolationKey":
        used, separator, name = self.uses.partition("::")
        return replace(self, path=renames.get(self.path, self.path), uses=renames.get(used, used) + separator + name)


class Violation(Struct, frozen=True):
    rule: Rule
    chain: tuple[DependencyStep, ...]
    dependency: str  # The first step leads to this file, package, symbol or external name.
    lines: set[int]  # These are all the lines that have this dependency.
    using_symbol: str = ""  # It is empty if the use belongs to the whole file.
    cycle: tuple[str, ...] = ()  # These files or folders form a cycle, and the first is repeated at the end.

    @property
    def path(self) -> str:
        return self.chain[0].path

    @property
    def identity(self) -> ViolationKey:
        return ViolationKey(rule=self.rule.id, path=self.path, symbol=self.using_symbol, uses=self.dependency)

    def __str__(self) -> str:
        return " -> ".join(map(str, self.chain))

    def to_json(self) -> Json:
        return {
            "rule": self.rule.id,
            "severity": self.rule.severity,
            "path": self.path,
            "line": self.chain[0].line,
            "lines": sorted(self.lines),
            "target": self.chain[-1].target,
            "chain": [step.to_json() for step in self.chain],
        }


def dedupe_violations(violations: Iterable[Violation], preferred_paths: Collection[str] = ()) -> list[Violation]:
    """Keep one violation for each cycle, and for each file and forbidden use. Only a baseline needs them all."""
    distinct, reported = [], set[tuple[object, ...]]()
    for violation in sorted(violations, key=lambda v: (v.path not in preferred_paths, len(v.chain))):
        links = pairwise(violation.cycle) if violation.cycle else [(violation.path, violation.chain[-1])]
        keys = [(violation.rule.id, *link) for link in links]
        if keys[0] not in reported:
            distinct.append(violation)
            reported.update(keys)
    return sorted(distinct, key=lambda v: (v.rule.severity, v.rule.id, v.path, v.chain[0].line, v.identity))
