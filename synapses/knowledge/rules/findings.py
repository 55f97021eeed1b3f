"""Check the working tree, or only what a change adds, and report it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses.files.text_file import TextFile
from synapses.knowledge.rules.baseline import BASELINE_FILE, read_baseline
from synapses.knowledge.rules.checker import Check
from synapses.knowledge.rules.violations import Identity, Step, Violation, without_repeats
from synapses.knowledge.rules.wording import described
from synapses.replies import Item, listing
from synapses.roots import SETTINGS_FILE
from synapses.rule import Rule
from synapses.settings import Settings, load_settings
from synapses_graph.context.reply import Reply, counted
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index
from synapses_graph.index.revision import read_revision
from synapses_graph.sources.changes import Sides, merged_commits, renames_in, sides_of
from synapses_graph.sources.git_tree import staged_text
from synapses_graph.sources.overlay import Overlay
from synapses_graph.sources.submodules import STAGED, WORKING

_CHAINS_SHOWN = 3


class Findings(Struct):
    violations: list[Violation]
    warnings: list[str]
    baselined: int = 0
    older: int = 0  # Those that were there before the change.


def check_rules(
    root: Path, settings: Settings, index: Index, *, diff: str | None, baseline: bool, budget: int | None
) -> Reply:
    sides = sides_of(root, diff) if diff else None
    is_staged = sides is not None and sides.new == STAGED
    settings = replace(settings, rules=staged_rules(root, settings)) if is_staged else settings
    allowed = read_baseline(root, staged=is_staged) if baseline else set()
    findings = index.read(lambda graph, _: _find(graph, root, settings, sides, allowed))
    return _report(findings, settings.rules, budget, is_diff=sides is not None)


def staged_rules(root: Path, settings: Settings) -> tuple[Rule, ...]:
    """A commit is held to the rules that it will carry, and to any that are not staged yet."""
    text = staged_text(root, SETTINGS_FILE)
    if text is None or text == TextFile(root, SETTINGS_FILE).text:
        return settings.rules
    return tuple({rule.id: rule for rule in (*settings.rules, *load_settings(root, text).rules)}.values())


def _find(graph: Graph, root: Path, settings: Settings, sides: Sides | None, baseline: set[Identity]) -> Findings:
    """Both sides of a change are held to today's rules."""

    def tree(revision: str) -> Overlay:
        commit = None if revision == STAGED else revision
        return Overlay(root, settings.working_tree(root), commit, settings.wanted(), settings.limits)

    def checker(rules: Sequence[Rule]) -> Callable[[Graph], Check]:
        return lambda version: Check(version, rules)

    is_working = sides is None or sides.new == WORKING
    now = checker(settings.rules)
    check = read_revision(graph, root, tree(sides.new), now) if sides and not is_working else now(graph)
    renames = renames_in(root, sides) if sides and check.violations else {}
    allowed = baseline | {identity.after(renames) for identity in baseline}
    left = [violation for violation in check.violations if violation.identity not in allowed]
    findings = Findings([], check.warnings, baselined=len(check.violations) - len(left))
    changed: frozenset[str] = frozenset()
    for parent in [sides.old, *merged_commits(root, sides)] if sides else ():
        if left:
            before, broken = tree(parent), list({violation.rule.id: violation.rule for violation in left}.values())
            old = {v.identity.after(renames) for v in read_revision(graph, root, before, checker(broken)).violations}
            left, changed = [violation for violation in left if violation.identity not in old], before.differing
    findings.older = len(check.violations) - findings.baselined - len(left)
    findings.violations = without_repeats(left, changed)
    if not (allowed - baseline).isdisjoint(violation.identity for violation in check.violations):
        findings.warnings.append(f"{BASELINE_FILE} names a file that has moved: run `rules check --update-baseline`")
    if not sides and (gone := baseline - {violation.identity for violation in check.violations}):
        findings.warnings.append(
            f"{BASELINE_FILE} has {counted(len(gone), 'violation')} that the code no longer has: "
            "`synapses rules check --update-baseline` drops them"
        )
    return findings


def _report(findings: Findings, rules: Sequence[Rule], budget: int | None, *, is_diff: bool) -> Reply:
    checked, found = sum(rule.kind != "advice" for rule in rules), findings.violations
    errors = sum(violation.rule.severity == "error" for violation in found)
    noun = "new violation" if is_diff else "violation"
    head = f"Checked {counted(checked, 'rule')}: {counted(len(found), noun) if found else f'no {noun}'}"
    head += f", {len(found) - errors:,} of them only warnings" if errors < len(found) else ""
    for count, where in ((findings.older, "from before the change"), (findings.baselined, "in the baseline")):
        head += f"; {count:,} {where}" if count else ""
    items = [item for rule, group in groupby(found, lambda v: v.rule) for item in _items(rule, list(group))]
    data = {"passed": not errors, "rules_checked": checked, "baselined": findings.baselined, "older": findings.older}
    return listing(head + ".", "violations", items, budget, data, findings.warnings)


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
