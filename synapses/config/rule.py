"""An architecture rule, as it is written in synapses.json."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, field

from synapses_graph.errors import quoted
from synapses_graph.setting import ProjectMay, Setting

GlobOrGlobs = str | tuple[str, ...]
Severity = Literal["error", "warning"]
SEVERITIES = get_args(Severity)
_MAX_PATTERN_CHARS = 500


def pattern_tuple(patterns: GlobOrGlobs) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (patterns,) if isinstance(patterns, str) else patterns)))


class Rule(Struct, frozen=True, omit_defaults=True):
    id: Annotated[str, Meta(min_length=1, max_length=100), Setting("The rule's unique name.", ProjectMay.SET)]
    description: Annotated[str, Setting("The reason for the rule, or the advice that it gives.", ProjectMay.SET)] = ""
    severity: Annotated[Severity, Setting("An error fails the check and the commit.", ProjectMay.SET)] = "error"
    source: Annotated[GlobOrGlobs, Setting("The code that must obey. By default, all code.", ProjectMay.SET)] = field(
        default=(), name="from"
    )
    target: Annotated[GlobOrGlobs, Setting("The banned paths, symbols or package:NAME.", ProjectMay.SET)] = field(
        default=(), name="to"
    )
    transitive: Annotated[bool, Setting("Whether the ban also holds through other code.", ProjectMay.SET)] = False
    layers: Annotated[tuple[str, ...], Setting("No layer may depend on one listed before it.", ProjectMay.SET)] = ()
    no_cycles: Annotated[
        GlobOrGlobs | bool, Setting("These files, or folders if it ends in /, must not form a cycle.", ProjectMay.SET)
    ] = False
    paths: Annotated[GlobOrGlobs, Setting("The code that the description is advice for.", ProjectMay.SET)] = ()

    def __post_init__(self) -> None:
        if problem := self._validation_error():
            raise ValueError(f"rule {quoted(self.id)} {problem}")

    def _validation_error(self) -> str:
        targets, paths = pattern_tuple(self.target), pattern_tuple(self.paths)
        kinds = {"to": targets, "layers": self.layers, "no_cycles": self.cycle_patterns, "paths": paths}
        used_keys = [f"`{name}`" for name, patterns in kinds.items() if patterns]
        patterns = [*pattern_tuple(self.source), *(pattern for patterns in kinds.values() for pattern in patterns)]
        problems = {
            "needs an id of one line, with no space around it": not self.id.isprintable() or self.id != self.id.strip(),
            "needs `to`, `layers`, `no_cycles`, or `paths` for advice": not used_keys,
            f"has {' and '.join(used_keys)}, but can be of one kind only": len(used_keys) > 1,
            "has `from` or `transitive`, which need `to`": (self.source or self.transitive) and not targets,
            "needs at least two layers, or two parts of one": len(self.layers) == 1 and "|" not in self.layers[0],
            "has a pattern that is only a prefix": any(pattern.lstrip("!") in ("", "package:") for pattern in patterns),
            "has an empty layer": not all(map(all, self.patterns_by_layer)),
            "is advice, and needs a `description`": paths and not self.description.strip(),
            f"has a pattern with a control character or over {_MAX_PATTERN_CHARS} characters": any(
                not pattern.isprintable() or len(pattern) > _MAX_PATTERN_CHARS for pattern in patterns
            ),
        }
        return next((problem for problem, applies in problems.items() if applies), "")

    @property
    def kind(self) -> Literal["forbidden", "layers", "no_cycles", "advice"]:
        if pattern_tuple(self.target):
            return "forbidden"
        return "layers" if self.layers else "no_cycles" if self.cycle_patterns else "advice"

    @property
    def cycle_patterns(self) -> tuple[str, ...]:
        return ("**",) if self.no_cycles is True else pattern_tuple(self.no_cycles or ())

    @property
    def patterns_by_layer(self) -> list[list[tuple[str, ...]]]:
        """Split each layer at `|` into parts, and each part at ` + ` into patterns."""
        return [[pattern_tuple(tuple(part.split(" + "))) for part in layer.split("|")] for layer in self.layers]

    @property
    def governed_patterns(self) -> tuple[str, ...]:
        in_layers = tuple(pattern for layer in self.patterns_by_layer for part in layer for pattern in part)
        return (
            self.from_patterns
            if self.kind == "forbidden"
            else in_layers or self.cycle_patterns or pattern_tuple(self.paths)
        )

    @property
    def from_patterns(self) -> tuple[str, ...]:
        return pattern_tuple(self.source) or ("**",)
