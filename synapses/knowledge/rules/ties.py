"""The rules that bear on a packet, and their violations in its files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from synapses.config.rule import Rule, as_tuple
from synapses.knowledge.packet_subjects import PacketSubjects, Tie
from synapses.knowledge.patterns import Code
from synapses.knowledge.rules.wording import described, layer_demand, rule_json
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol
from synapses_graph.text import one_line

_DESCRIPTION_CHARS = 400
# Next to a rule that the code itself has to keep.
_ON_ITS_USERS = 0.5
_ON_ALL_CODE = 0.6
_IN_THE_BASELINE = 0.2


def rule_ties(scene: PacketSubjects, rules: Sequence[Rule]) -> Iterator[Tie]:
    for rule in rules:
        bound = [s for s in scene.main_where(_keeper(scene, rule).has) if rule.kind == "advice" or is_code(s.path)]
        guarded = [] if bound else list(filter(Code(scene.graph, as_tuple(rule.target)).has, scene.focus))
        if bound or guarded:
            worth = scene.emphasis.rule * (
                _ON_ITS_USERS if guarded else _ON_ALL_CODE if "**" in rule.own_patterns else 1
            )
            text = described(rule, _DESCRIPTION_CHARS, _as_a_layer(scene, rule, bound))
            yield scene.tie("rules", text, rule_json(rule), worth, bound or guarded)


def _keeper(scene: PacketSubjects, rule: Rule) -> Code:
    """An exception in one layer only hands its files to another."""
    return Code(scene.graph, [p for p in rule.own_patterns if rule.kind != "layers" or not p.startswith("!")])


def _as_a_layer(scene: PacketSubjects, rule: Rule, entities: list[Symbol]) -> str:
    """If the leading entities are all in one part, its share of the rule is enough."""
    parts = {part: Code(scene.graph, part) for layer in rule.layer_parts for part in layer}
    leading = [symbol for symbol in entities if symbol in scene.leading] or entities
    own = {next((part for part, code in parts.items() if code.has_file(s.path)), ()) for s in leading} - {()}
    return layer_demand(rule, own.pop()) if len(own) == 1 else ""


def violation_ties(scene: PacketSubjects, root: Path, rules: Sequence[Rule]) -> Iterator[Tie]:
    from synapses.knowledge.rules.baseline import read_baseline
    from synapses.knowledge.rules.checker import Check
    from synapses.knowledge.rules.violations import without_repeats

    entities = {file.path: symbols for file, symbols in scene.files.items()}
    kept_here = [rule for rule in rules if scene.main_where(_keeper(scene, rule).has)]
    if not kept_here:
        return
    baseline = read_baseline(root)
    for violation in without_repeats(v for v in Check(scene.graph, kept_here).violations if v.path in entities):
        is_old = violation.identity in baseline
        text = f"{one_line(violation.rule.id)}{' (in the baseline)' * is_old}: {violation}"
        worth = scene.emphasis.violation * (_IN_THE_BASELINE if is_old else 1)
        yield scene.tie(
            "violations", text, violation.to_json() | {"baselined": is_old}, worth, entities[violation.path]
        )
