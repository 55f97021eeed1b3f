"""Format a rule as text and as JSON."""

import msgspec

from synapses.config.rule import GlobOrGlobs, Rule, pattern_tuple
from synapses.knowledge.patterns import EXTERNAL_PREFIX
from synapses.output.user_text import MAX_USER_TEXT_CHARS, join_names, quotation
from synapses_graph.model import Json
from synapses_graph.text import one_line

_MAX_LAYERS_CHARS = 500


def describe_rule(rule: Rule, max_chars: int = MAX_USER_TEXT_CHARS, summary: str = "") -> str:
    label = "advice" if rule.kind == "advice" else rule.severity
    return f"{one_line(rule.id)} ({label}): {summary or _rule_summary(rule)}{quotation(rule.description, max_chars)}"


def _rule_summary(rule: Rule) -> str:
    if rule.kind == "forbidden":
        reach = ", even through other code" if rule.transitive else ""
        return f"{_patterns_text(rule.from_patterns)} must not depend on {_patterns_text(rule.target)}{reach}"
    if rule.kind == "layers":
        return f"each layer may use only those after it: {one_line(' > '.join(rule.layers), _MAX_LAYERS_CHARS)}"
    if rule.kind == "no_cycles":
        return f"no cycles among {_patterns_text(rule.cycle_patterns)}"
    return f"for {_patterns_text(rule.paths)}"


def describe_layer_part(rule: Rule, own: tuple[str, ...]) -> str:
    depth = next(depth for depth, layer in enumerate(rule.patterns_by_layer) if own in layer)
    barred = [" + ".join(part) for layer in rule.patterns_by_layer[: depth + 1] for part in layer if part != own]
    requirement = f"must not depend on {join_names(barred, 12)}" if barred else "is the top layer"
    return f"{_patterns_text(own)} {requirement}"


def _patterns_text(patterns: GlobOrGlobs) -> str:
    names = ["all code" if pattern == "**" else pattern for pattern in pattern_tuple(patterns)]
    included = [name.removeprefix(EXTERNAL_PREFIX) for name in names if not name.startswith("!")]
    excluded = [name[1:].removeprefix(EXTERNAL_PREFIX) for name in names if name.startswith("!")]
    return (join_names(included, 8) or "all code") + (f" (except {join_names(excluded, 8)})" if excluded else "")


def rule_json(rule: Rule) -> Json:
    fields: Json = msgspec.to_builtins(rule)
    header = {"id": rule.id, "kind": rule.kind, "severity": rule.severity}
    lists = {name: list(value) for name, value in fields.items() if isinstance(value, tuple)}
    return header | fields | lists | {"description": rule.description.encode(errors="replace").decode()}
