"""Find the rules that are relevant to a packet, and their violations in the packet's files."""

from collections.abc import Iterator, Sequence

from synapses.config.rule import Rule, pattern_tuple
from synapses.knowledge.packet_subjects import PacketSubjects, WeightedNote
from synapses.knowledge.patterns import CodeSelection
from synapses.knowledge.rules.formatting import describe_layer_part, describe_rule, rule_json
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol
from synapses_graph.text import one_line

_MAX_RULE_DESCRIPTION_CHARS = 400
# These weights are relative to a rule that the packet's own code must obey, which has 1.
_BANNED_TARGET_WEIGHT = 0.5
_GLOBAL_RULE_WEIGHT = 0.6
_BASELINED_WEIGHT = 0.2


def match_rules(subjects: PacketSubjects, rules: Sequence[Rule]) -> Iterator[WeightedNote]:
    for rule in rules:
        bound = [s for s in _entities_under_rule(subjects, rule) if rule.kind == "advice" or is_code(s.path)]
        banned = (
            [] if bound else list(filter(CodeSelection(subjects.graph, pattern_tuple(rule.target)).has, subjects.focus))
        )
        if bound or banned:
            weight = _BANNED_TARGET_WEIGHT if banned else _GLOBAL_RULE_WEIGHT if "**" in rule.governed_patterns else 1
            text = describe_rule(rule, _MAX_RULE_DESCRIPTION_CHARS, _describe_own_layer(subjects, rule, bound))
            yield subjects.make_note("rules", text, rule_json(rule), subjects.weights.rule * weight, bound or banned)


def _entities_under_rule(subjects: PacketSubjects, rule: Rule) -> list[Symbol]:
    """Return the main entities that must obey a rule. A layer's exception only moves files to another layer."""
    patterns = [p for p in rule.governed_patterns if rule.kind != "layers" or not p.startswith("!")]
    return list(filter(CodeSelection(subjects.graph, patterns).has, subjects.main_scores))


def _describe_own_layer(subjects: PacketSubjects, rule: Rule, entities: list[Symbol]) -> str:
    """Return only one part's share of a layers rule, if all leading entities are in that part."""
    parts = {part: CodeSelection(subjects.graph, part) for layer in rule.patterns_by_layer for part in layer}
    leading = [symbol for symbol in entities if symbol in subjects.leading] or entities
    own = {next((part for part, code in parts.items() if code.has_file(s.path)), ()) for s in leading} - {()}
    return describe_layer_part(rule, own.pop()) if len(own) == 1 else ""


def match_packet_violations(subjects: PacketSubjects, rules: Sequence[Rule]) -> Iterator[WeightedNote]:
    from synapses.knowledge.rules.baseline import read_baseline
    from synapses.knowledge.rules.rule_checker import RuleCheck
    from synapses.knowledge.rules.violations import dedupe_violations

    entities = {file.path: symbols for file, symbols in subjects.main_by_file.items()}
    if not (relevant := [rule for rule in rules if _entities_under_rule(subjects, rule)]):
        return
    baseline = read_baseline(subjects.root)
    for violation in dedupe_violations(v for v in RuleCheck(subjects.graph, relevant).violations if v.path in entities):
        is_old = violation.identity in baseline
        text = f"{one_line(violation.rule.id)}{' (in the baseline)' if is_old else ''}: {violation}"
        weight = subjects.weights.violation * (_BASELINED_WEIGHT if is_old else 1)
        data = violation.to_json() | {"baselined": is_old}
        yield subjects.make_note("violations", text, data, weight, entities[violation.path])
