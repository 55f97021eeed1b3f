"""The reply of a check."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import Rule
from synapses.knowledge.rules.unread import Gap
from synapses.knowledge.rules.violations import Identity, Step, Violation
from synapses.knowledge.rules.wording import described
from synapses.output.lists import Item, listing
from synapses.output.user_text import some
from synapses_graph.context.reply import Reply, bytes_allowed, counted, size_of
from synapses_graph.model import Json
from synapses_graph.sources.snapshot import SPARSE
from synapses_graph.text import one_line

_CHAINS_SHOWN = 3
_PATHS_SHOWN = 10
_UNREAD_BYTES = 80  # Of the budget for each unread file in the JSON.
_MAX_LINE_CHARS = 400
# By a phrase of the reason.
_REMEDIES = {
    SPARSE: "check it out with `git sparse-checkout add`",
    "submodule": "run `git submodule update --init`",
    "max_file_bytes": "raise that limit",
    "syntax error": "mend the syntax",
    "cannot be resolved": "mend it",
    "too long": "move the long lines to a data file",
}


class Findings(Struct):
    violations: list[Violation] = []
    problems: list[str] = []  # Faults of the rules or their file, each of which fails the check.
    gaps: list[Gap] = []
    warnings: list[str] = []
    baselined: int = 0
    older: int = 0  # Those that were there before the change.


def report(findings: Findings, rules: Sequence[Rule], budget: int | None, *, is_diff: bool) -> Reply:
    checked, found = sum(rule.kind != "advice" for rule in rules), findings.violations
    errors = sum(violation.rule.severity == "error" for violation in found)
    noun = "new violation" if is_diff else "violation"
    head = f"Checked {counted(checked, 'rule')}: {counted(len(found), noun) if found else f'no {noun}'}"
    head += f", {len(found) - errors:,} of them only warnings" if errors < len(found) else ""
    for count, where in ((findings.older, "from before the change"), (findings.baselined, "in the baseline")):
        head += f"; {count:,} {where}" if count else ""
    unread = {gap.file.path for gap in findings.gaps if gap.rule.severity == "error"}
    causes = [f"{counted(len(unread), 'file')} could not be read"] if unread else []
    causes += [f"the rules have {counted(len(findings.problems), 'problem')}"] if findings.problems else []
    head = f"Not passed: {' and '.join(causes)}. {head}." if causes else f"{head}."
    lines = [f"- {one_line(problem, _MAX_LINE_CHARS)}" for problem in findings.problems]
    lines = [f"\nMend these in {SETTINGS_FILE}:", *lines] if lines else []
    head += _within(lines + unread_lines(findings.gaps), budget)
    items = [item for rule, group in groupby(found, lambda v: v.rule) for item in _items(rule, list(group))]
    data = {"passed": not (errors or causes), "rules_checked": checked, "problems": findings.problems}
    data |= {**unread_json(findings.gaps, budget), "baselined": findings.baselined, "older": findings.older}
    return listing(head, "violations", items, budget, data, findings.warnings)


def unread_json(gaps: Sequence[Gap], budget: int | None = None) -> Json:
    files = sorted({gap.file for gap in gaps}, key=lambda file: file.path)
    kept = files if budget is None else files[: bytes_allowed(budget) // _UNREAD_BYTES]
    return {"unread": [file.to_json() for file in kept], "unread_count": len(files)}


def unread_lines(gaps: Sequence[Gap]) -> list[str]:
    by_reason: dict[str, list[Gap]] = defaultdict(list)
    for gap in sorted(gaps, key=lambda gap: (gap.rule.severity, gap.file.path)):
        by_reason[gap.file.reason].append(gap)
    lines = []
    for reason, group in by_reason.items():
        paths, rules = list(dict.fromkeys(gap.file.path for gap in group)), sorted({gap.rule.id for gap in group})
        remedy = next((f"{text}, or " for phrase, text in _REMEDIES.items() if phrase in reason), "")
        lines.append(
            f"- {some(paths, _PATHS_SHOWN)}: {one_line(reason)}. It could break {some(rules)}: "
            f"{remedy}add it to `exclude` in {SETTINGS_FILE}."
        )
    return ["\nNot read:", *lines] if lines else []


def _within(lines: list[str], budget: int | None) -> str:
    """Half of the budget is left to the violations."""
    text = ""
    for number, line in enumerate(lines):
        if budget is not None and size_of(text + line) > bytes_allowed(budget) // 2 - _UNREAD_BYTES:
            return f"{text}\n- and {len(lines) - number:,} more: raise token_budget"
        text += f"\n{line}"
    return text


def _items(rule: Rule, violations: list[Violation]) -> Iterator[Item]:
    """One import in a hub can break a rule for a hundred files. The text shows a few, and the JSON has all."""
    by_cause: dict[Step, list[Violation]] = defaultdict(list)
    for violation in violations:
        by_cause[violation.chain[0 if rule.kind == "no_cycles" else -1]].append(violation)
    texts: dict[Identity, str] = {}
    for cause, group in by_cause.items():
        shown = sorted(group, key=lambda violation: len(violation.chain))[:_CHAINS_SHOWN]
        texts |= {violation.identity: f"- {violation}" for violation in shown}
        if more := len(group) - len(shown):
            texts[shown[-1].identity] += f"\n- and {more:,} more through {cause.path}:{cause.line}"
    for number, violation in enumerate(violations):
        lines = [f"\n{described(rule)}" * (not number), texts.get(violation.identity)]
        yield "\n".join(filter(None, lines)), violation.to_json()
