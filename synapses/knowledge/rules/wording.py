"""A rule in words and as JSON."""

import msgspec

from synapses.config.rule import Patterns, Rule, as_tuple
from synapses.knowledge.patterns import OUTSIDE
from synapses.output.user_text import MAX_TEXT_CHARS, quotation, some
from synapses_graph.model import Json
from synapses_graph.text import one_line

_MAX_LAYERS_CHARS = 500


def described(rule: Rule, limit: int = MAX_TEXT_CHARS, demand: str = "") -> str:
    standing = "advice" if rule.kind == "advice" else rule.severity
    return f"{one_line(rule.id)} ({standing}): {demand or _demand(rule)}{quotation(rule.description, limit)}"


def _demand(rule: Rule) -> str:
    if rule.kind == "forbidden":
        reach = ", even through other code" if rule.transitive else ""
        return f"{_code(rule.sources)} must not depend on {_code(rule.target)}{reach}"
    if rule.kind == "layers":
        return f"each layer may use only those after it: {one_line(' > '.join(rule.layers), _MAX_LAYERS_CHARS)}"
    return f"no cycles among {_code(rule.parts)}" if rule.kind == "no_cycles" else f"for {_code(rule.paths)}"


def layer_demand(rule: Rule, own: tuple[str, ...]) -> str:
    """What a rule of layers asks of one part."""
    depth = next(depth for depth, layer in enumerate(rule.layer_parts) if own in layer)
    barred = [" + ".join(part) for layer in rule.layer_parts[: depth + 1] for part in layer if part != own]
    return f"{_code(own)} " + (f"must not depend on {some(barred, 12)}" if barred else "is the top layer")


def _code(patterns: Patterns) -> str:
    names = ["all code" if pattern == "**" else pattern for pattern in as_tuple(patterns)]
    included = [name.removeprefix(OUTSIDE) for name in names if not name.startswith("!")]
    excluded = [name[1:].removeprefix(OUTSIDE) for name in names if name.startswith("!")]
    return (some(included, 8) or "all code") + (f" (except {some(excluded, 8)})" if excluded else "")


def rule_json(rule: Rule) -> Json:
    written: Json = msgspec.to_builtins(rule)
    standing = {"id": rule.id, "kind": rule.kind, "severity": rule.severity}
    lists = {name: list(value) for name, value in written.items() if isinstance(value, tuple)}
    return standing | written | lists | {"description": rule.description.encode(errors="replace").decode()}
