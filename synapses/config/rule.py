"""A rule, as synapses.json holds it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from synapses_graph.errors import quoted

Patterns = str | tuple[str, ...]
SEVERITIES = ("error", "warning")
_MAX_PATTERN_CHARS = 500


def as_tuple(patterns: Patterns) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (patterns,) if isinstance(patterns, str) else patterns)))


class Rule(Struct, frozen=True, omit_defaults=True):
    id: Annotated[str, Meta(min_length=1, max_length=100)]
    description: str = ""
    severity: Literal["error", "warning"] = "error"
    source: Patterns = field(default=(), name="from")
    target: Patterns = field(default=(), name="to")
    transitive: bool = False
    layers: tuple[str, ...] = ()
    no_cycles: Patterns | bool = False
    paths: Patterns = ()

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise ValueError(f"rule {quoted(self.id)} {problem}")

    def _problem(self) -> str:
        kinds = {
            "to": as_tuple(self.target),
            "layers": self.layers,
            "no_cycles": self.parts,
            "paths": as_tuple(self.paths),
        }
        given = [f"`{name}`" for name, patterns in kinds.items() if patterns]
        patterns = [*as_tuple(self.source), *(pattern for patterns in kinds.values() for pattern in patterns)]
        problems = {
            "needs an id of one line, with no space around it": not self.id.isprintable() or self.id != self.id.strip(),
            "needs `to`, `layers`, `no_cycles`, or `paths` for advice": not given,
            f"has {' and '.join(given)}, but can be of one kind only": len(given) > 1,
            "has `from` or `transitive`, which need `to`": (self.source or self.transitive) and not kinds["to"],
            "needs at least two layers, or two parts of one": len(self.layers) == 1 and "|" not in self.layers[0],
            "has a pattern that is only a prefix": any(pattern.lstrip("!") in ("", "package:") for pattern in patterns),
            "has an empty layer": not all(map(all, self.layer_parts)),
            "is advice, and needs a `description`": kinds["paths"] and not self.description.strip(),
            f"has a pattern with a control character or over {_MAX_PATTERN_CHARS} characters": any(
                not pattern.isprintable() or len(pattern) > _MAX_PATTERN_CHARS for pattern in patterns
            ),
        }
        return next((problem for problem, is_so in problems.items() if is_so), "")

    @property
    def kind(self) -> Literal["forbidden", "layers", "no_cycles", "advice"]:
        if as_tuple(self.target):
            return "forbidden"
        return "layers" if self.layers else "no_cycles" if self.parts else "advice"

    @property
    def parts(self) -> tuple[str, ...]:
        """Those among which there may be no cycle."""
        return ("**",) * self.no_cycles if isinstance(self.no_cycles, bool) else as_tuple(self.no_cycles)

    @property
    def layer_parts(self) -> list[list[tuple[str, ...]]]:
        """Each layer's parts, which `|` separates, and each part's patterns, which ` + ` joins."""
        return [[as_tuple(tuple(part.split(" + "))) for part in layer.split("|")] for layer in self.layers]

    @property
    def own_patterns(self) -> tuple[str, ...]:
        """Those of the code that has to keep it."""
        in_layers = tuple(pattern for layer in self.layer_parts for part in layer for pattern in part)
        return self.sources if self.kind == "forbidden" else in_layers or self.parts or as_tuple(self.paths)

    @property
    def sources(self) -> tuple[str, ...]:
        return as_tuple(self.source) or ("**",)
