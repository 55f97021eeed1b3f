"""Format the findings of a rule check as a reply."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import Rule
from synapses.knowledge.rules.coverage_gaps import RuleCoverageGap
from synapses.knowledge.rules.formatting import describe_rule
from synapses.knowledge.rules.violations import DependencyStep, Violation, ViolationKey
from synapses.output.lists import ListItem, list_reply
from synapses.output.user_text import join_names
from synapses_graph import hints
from synapses_graph.context.reply import Reply, bytes_allowed, count_noun, utf8_size
from synapses_graph.model import Json
from synapses_graph.sources.snapshot import SPARSE_REASON
from synapses_graph.text import one_line

_MAX_CHAINS_PER_CAUSE = 3
_MAX_PATHS_SHOWN = 10
_BYTES_PER_UNREAD_FILE = 80  # Each unread file in the JSON is charged this much of the budget.
_MAX_PROBLEM_CHARS = 400
# Each key is a phrase in the reason that a file was not read.
_REMEDY_BY_UNREAD_REASON = {
    SPARSE_REASON: "check it out with `git sparse-checkout add`",
    "submodule": "run `git submodule update --init`",
    "max_file_bytes": "raise that limit",
    "syntax error": "mend the syntax",
    "cannot be resolved": "mend it",
    "too long": "move the long lines to a data file",
}


class RuleFindings(Struct):
    violations: list[Violation] = []
    problems: list[str] = []  # Each error in the rules or their file fails the check.
    gaps: list[RuleCoverageGap] = []
    warnings: list[str] = []
    baselined: int = 0
    preexisting: int = 0  # Violations that existed before the change are only counted.


def rule_findings_reply(findings: RuleFindings, rules: Sequence[Rule], budget: int | None, *, is_diff: bool) -> Reply:
    checked, violations = sum(rule.kind != "advice" for rule in rules), findings.violations
    errors = sum(violation.rule.severity == "error" for violation in violations)
    noun = "new violation" if is_diff else "violation"
    head = f"Checked {count_noun(checked, 'rule')}: {count_noun(len(violations), noun) if violations else f'no {noun}'}"
    head += f", {len(violations) - errors:,} of them only warnings" if errors < len(violations) else ""
    for count, where in ((findings.preexisting, "from before the change"), (findings.baselined, "in the baseline")):
        head += f"; {count:,} {where}" if count else ""
    unread = {gap.unread_file.path for gap in findings.gaps if gap.rule.severity == "error"}
    causes = [f"{count_noun(len(unread), 'file')} could not be read"] if unread else []
    causes += [f"the rules have {count_noun(len(findings.problems), 'problem')}"] if findings.problems else []
    head = f"Not passed: {' and '.join(causes)}. {head}." if causes else f"{head}."
    lines = [f"- {one_line(problem, _MAX_PROBLEM_CHARS)}" for problem in findings.problems]
    lines = [f"\nMend these in {SETTINGS_FILE}:", *lines] if lines else []
    head += _fit_lines(lines + describe_unread_files(findings.gaps), budget)
    items = [item for rule, own in groupby(violations, lambda v: v.rule) for item in _violation_items(rule, list(own))]
    data = {"passed": not (errors or causes), "rules_checked": checked, "problems": findings.problems}
    data |= {**unread_json(findings.gaps, budget), "baselined": findings.baselined, "older": findings.preexisting}
    return list_reply(head, "violations", items, budget, data, findings.warnings)


def unread_json(gaps: Sequence[RuleCoverageGap], budget: int | None = None) -> Json:
    files = sorted({gap.unread_file for gap in gaps}, key=lambda file: file.path)
    kept = files if budget is None else files[: bytes_allowed(budget) // _BYTES_PER_UNREAD_FILE]
    return {"unread": [file.to_json() for file in kept], "unread_count": len(files)}


def describe_unread_files(gaps: Sequence[RuleCoverageGap]) -> list[str]:
    by_reason: dict[str, list[RuleCoverageGap]] = defaultdict(list)
    for gap in sorted(gaps, key=lambda gap: (gap.rule.severity, gap.unread_file.path)):
        by_reason[gap.unread_file.reason].append(gap)
    lines = []
    for reason, group in by_reason.items():
        paths, rules = (
            list(dict.fromkeys(gap.unread_file.path for gap in group)),
            sorted({gap.rule.id for gap in group}),
        )
        remedy = next((f"{text}, or " for phrase, text in _REMEDY_BY_UNREAD_REASON.items() if phrase in reason), "")
        problem = f"{join_names(paths, _MAX_PATHS_SHOWN)}: {one_line(reason)}. It could break {join_names(rules)}"
        lines.append(f"- {problem}: {remedy}add it to `exclude` in {SETTINGS_FILE}.")
    return ["\nNot read:", *lines] if lines else []


def _fit_lines(lines: list[str], budget: int | None) -> str:
    """Join as many lines as fit in half of the budget, which leaves the other half for the violations."""
    text = ""
    for number, line in enumerate(lines):
        if budget is not None and utf8_size(text + line) > bytes_allowed(budget) // 2 - _BYTES_PER_UNREAD_FILE:
            return f"{text}\n- and {len(lines) - number:,} more: raise {hints.BUDGET_ARGUMENT}"
        text += f"\n{line}"
    return text


def _violation_items(rule: Rule, violations: list[Violation]) -> Iterator[ListItem]:
    """List a few violations of each cause in the text and all in the JSON, since one import can cause a hundred."""
    by_cause: dict[DependencyStep, list[Violation]] = defaultdict(list)
    for violation in violations:
        by_cause[violation.chain[0 if rule.kind == "no_cycles" else -1]].append(violation)
    texts: dict[ViolationKey, str] = {}
    for cause, group in by_cause.items():
        shown = sorted(group, key=lambda violation: len(violation.chain))[:_MAX_CHAINS_PER_CAUSE]
        texts |= {violation.identity: f"- {violation}" for violation in shown}
        if more := len(group) - len(shown):
            texts[shown[-1].identity] += f"\n- and {more:,} more through {cause.place}"
    for number, violation in enumerate(violations):
        lines = [f"\n{describe_rule(rule)}" if number == 0 else "", texts.get(violation.identity)]
        yield "\n".join(filter(None, lines)), violation.to_json()
