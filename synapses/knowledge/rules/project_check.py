"""Run a check of the rules on the working tree, or on only what a change adds."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import Rule, pattern_tuple
from synapses.config.rule_settings import SettingsForRuleCheck, load_rule_settings
from synapses.files.text_file import TextFile
from synapses.knowledge.patterns import EXTERNAL_PREFIX, CodePattern
from synapses.knowledge.rules.baseline import BASELINE_FILE, read_baseline
from synapses.knowledge.rules.coverage_gaps import GapFinder, RuleCoverageGap
from synapses.knowledge.rules.forbidden import ForbiddenChecker
from synapses.knowledge.rules.report import RuleFindings, rule_findings_reply
from synapses.knowledge.rules.rule_checker import RuleCheck
from synapses.knowledge.rules.unindexed import UnindexedFiles
from synapses.knowledge.rules.unmatched import UnmatchedPattern, UnmatchedPatternFinder
from synapses.knowledge.rules.violations import Violation, ViolationKey, dedupe_violations
from synapses.output.user_text import join_names
from synapses_graph.context.reply import Reply, count_noun
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index
from synapses_graph.index.revision import query_at_revision
from synapses_graph.languages import is_code
from synapses_graph.sources.changes import (
    DiffSides,
    differing_paths,
    pending_merge_heads,
    renames_in,
    resolve_diff_sides,
)
from synapses_graph.sources.git_tree import staged_text
from synapses_graph.sources.submodules import STAGED, WORKING, nested_repositories


class RuleCheckResult(Struct):
    violations: list[Violation]
    unmatched: list[UnmatchedPattern]
    gaps: list[RuleCoverageGap]
    unparsed_paths: set[str]  # The index lists these source files but has not parsed them at all.
    unresolved_call_warnings: list[str]  # A call that matches by name alone gives only a warning.

    @property
    def warnings(self) -> list[str]:
        return [str(item) for item in self.unmatched if not item.may_be_unread]

    def uncheckable_baseline_keys(self, baseline: Collection[ViolationKey]) -> set[ViolationKey]:
        """Return the baseline entries that this check could not have found, even if the code still has them."""
        unread = self.unparsed_paths | {gap.unread_file.path for gap in self.gaps}
        folders = tuple(path for path in unread if path.endswith("/"))
        # A violation of one of these rules could pass through any of the rule's unread files.
        incomplete = {gap.rule.id for gap in self.gaps if not gap.is_direct or gap.rule.kind == "no_cycles"}
        incomplete |= {item.rule.id for item in self.unmatched if item.disables_rule and not item.may_be_unread}
        missing = set(baseline) - {violation.identity for violation in self.violations}
        paths = ((key, path) for key in missing for path in (key.path, key.uses.partition("::")[0]))
        return {key for key, path in paths if key.rule in incomplete or path in unread or path.startswith(folders)}


def check_rules_on_graph(
    graph: Graph, rules: Sequence[Rule], unindexed: UnindexedFiles, changed_paths: Collection[str] = ()
) -> RuleCheckResult:
    """Check one graph. `changed_paths` holds the paths at which it differs from the working tree."""
    targets = [p for rule in rules for p in (rule.governed_patterns if rule.layers else pattern_tuple(rule.target))]
    patterns = [CodePattern(graph, text) for text in targets if not text.startswith(("!", EXTERNAL_PREFIX))]
    ignored = unindexed.ignored_targets(patterns) if rules else []
    check = RuleCheck(graph, rules, [*unindexed.excluded_paths, *ignored] if rules else ())
    gaps = GapFinder(check, partial(unindexed.read_text, changed_paths=changed_paths))
    unparsed = {file.path for file in gaps.unread.values() if not file.is_partly_parsed}
    unmatched = UnmatchedPatternFinder(check, gaps, unindexed, ignored).find_all()
    bans = (checker for checker in check.checkers.values() if isinstance(checker, ForbiddenChecker))
    warnings = [text for ban in bans for text in ban.unresolved_call_warnings()]
    return RuleCheckResult(check.violations, unmatched, gaps.find_all(), unparsed, warnings)


def check_rules(root: Path, index: Index, *, diff: str | None, baseline: bool, budget: int | None) -> Reply:
    sides = resolve_diff_sides(root, diff) if diff else None
    is_staged = sides is not None and sides.new == STAGED
    loaded = staged_rules(root) if is_staged else load_rule_settings(root)
    allowed = read_baseline(root, staged=is_staged) if baseline else set()
    findings = index.read(lambda graph, _: _CheckRun(graph, root, loaded, sides).collect_findings(allowed))
    return rule_findings_reply(findings, loaded.settings.rules, budget, is_diff=sides is not None)


def staged_rules(root: Path) -> SettingsForRuleCheck:
    """Return the rules for a commit: those that it will contain, and any that are not staged yet."""
    working, text = load_rule_settings(root), staged_text(root, SETTINGS_FILE)
    if text is None or text == TextFile(root, SETTINGS_FILE).text:
        return working
    staged = load_rule_settings(root, text)
    rules = {rule.id: rule for rule in (*working.settings.rules, *staged.settings.rules)}
    settings = replace(working.settings, rules=tuple(rules.values()))
    problems = list(dict.fromkeys(working.problems + staged.problems))
    unstaged = frozenset(rules.keys() - {rule.id for rule in staged.settings.rules})
    return replace(working, settings=settings, problems=problems, unstaged=unstaged, staged=staged.settings)


class _CheckRun:
    """One run of `rules check`. Both sides of a change are checked against the current rules."""

    def __init__(self, graph: Graph, root: Path, loaded: SettingsForRuleCheck, sides: DiffSides | None) -> None:
        self._graph = graph
        self._root = root
        self._rule_settings = loaded
        self._settings = loaded.settings
        self._sides = sides
        self._unindexed = UnindexedFiles(root, loaded.settings)

    def collect_findings(self, baseline: set[ViolationKey]) -> RuleFindings:
        root, sides = self._root, self._sides
        result = self._check_revision(sides.new if sides else WORKING, self._settings.rules)
        renames = renames_in(root, sides) if sides and result.violations else {}
        allowed = baseline | {identity.with_renames(renames) for identity in baseline}
        findings = RuleFindings([v for v in result.violations if v.identity not in allowed], gaps=result.gaps)
        findings.baselined = len(result.violations) - len(findings.violations)
        changed: set[str] = set()
        for parent in [sides.old, *pending_merge_heads(root, sides)] if sides else ():
            if sides and (findings.violations or findings.gaps):
                changed = _changed_paths(root, parent, sides.new)
                self._keep_new(findings, parent, changed, renames)
        findings.preexisting = len(result.violations) - findings.baselined - len(findings.violations)
        findings.violations = dedupe_violations(findings.violations, changed)
        fatal = self._fatal_unmatched(result.unmatched)
        findings.problems = [*self._rule_settings.problems, *map(str, fatal), *self._unstaged_settings_problems()]
        findings.warnings = [str(item) for item in result.unmatched if item not in fatal and not item.may_be_unread]
        findings.warnings += [] if sides else result.unresolved_call_warnings
        current = {violation.identity for violation in result.violations}
        if not (allowed - baseline).isdisjoint(current):
            problem = f"{BASELINE_FILE} names a file that has moved"
            findings.warnings.append(f"{problem}: run `synapses rules check --update-baseline`")
        is_complete = not (sides or self._rule_settings.problems)
        if is_complete and (gone := baseline - current - result.uncheckable_baseline_keys(baseline)):
            problem = f"{BASELINE_FILE} has {count_noun(len(gone), 'violation')} that the code no longer has"
            findings.warnings.append(f"{problem}: `synapses rules check --update-baseline` drops them")
        return findings

    def _unstaged_settings_problems(self) -> list[str]:
        """Report staged files that an unstaged `include` or `exclude` keeps out of the index, and so of the check."""
        staged, sides = self._rule_settings.staged, self._sides
        has_checks = any(rule.kind != "advice" and rule.severity == "error" for rule in self._settings.rules)
        if not (staged and sides and has_checks) or staged.selection_key == self._settings.selection_key:
            return []
        is_covered, is_indexed = staged.is_selected(), self._settings.is_selected()
        changed = sorted(filter(is_code, _changed_paths(self._root, sides.old, sides.new)))
        hidden = join_names([path for path in changed if is_covered(path) and not is_indexed(path)])
        return [f"a change that is not staged leaves {hidden} out of the check: stage it or undo it"] if hidden else []

    def _check_revision(self, revision: str, rules: Sequence[Rule]) -> RuleCheckResult:
        if revision == WORKING:
            return check_rules_on_graph(self._graph, rules, self._unindexed)
        tree = self._settings.revision_tree(self._root, revision)
        check = partial(check_rules_on_graph, rules=rules, unindexed=self._unindexed, changed_paths=tree.changed_paths)
        return query_at_revision(self._graph, self._root, tree, check)

    def _keep_new(self, findings: RuleFindings, parent: str, changed: set[str], renames: dict[str, str]) -> None:
        """Keep the new violations, and the unread files that the change touches or gives a new way to matter."""
        untouched = (gap for gap in findings.gaps if gap.unread_file.path not in changed and gap.via_paths)
        indirect = [gap for gap in untouched if not (gap.is_direct and changed.isdisjoint(gap.via_paths))]
        findings.gaps = [gap for gap in findings.gaps if gap.unread_file.path in changed]
        if rules := list(dict.fromkeys([*(v.rule for v in findings.violations), *(gap.rule for gap in indirect)])):
            before = self._check_revision(parent, rules)
            old = {violation.identity.with_renames(renames) for violation in before.violations}
            findings.violations = [violation for violation in findings.violations if violation.identity not in old]
            known = {(gap.rule.id, gap.unread_file.path, via) for gap in before.gaps for via in gap.via_paths}
            findings.gaps += [
                g for g in indirect if {(g.rule.id, g.unread_file.path, via) for via in g.via_paths} - known
            ]

    def _fatal_unmatched(self, unmatched: list[UnmatchedPattern]) -> list[UnmatchedPattern]:
        """Return the unmatched patterns that fail the check. A user's rule for all projects need not match here."""
        loaded, revision = self._rule_settings, self._sides.new if self._sides else WORKING
        errors = (u for u in unmatched if u.disables_rule and u.rule.severity == "error")
        fatal = [u for u in errors if u.rule.id not in loaded.user_wide_rule_ids]
        # A name that may be in an unread file counts as missing only if it matched before the change.
        uncertain = list({u.rule for u in fatal if u.may_be_unread})
        before = self._check_revision(self._sides.old, uncertain).unmatched if self._sides and uncertain else fatal
        fatal = [item for item in fatal if not (item.may_be_unread and item in before)]
        # A rule may be newer than the checked revision, and concern code that only the working tree has.
        newer = {u.rule for u in fatal if u.rule.id in loaded.unstaged or revision not in (WORKING, STAGED)}
        current = self._check_revision(WORKING, list(newer)).unmatched if newer else []
        return [item for item in fatal if item.rule not in newer or item in current]


def _changed_paths(root: Path, old: str, new: str) -> set[str]:
    """Return the paths that differ. A changed submodule that cannot be read is given as its folder."""
    changed = set()
    for checkout in nested_repositories(root, old, new):
        folder, status = root / checkout.prefix, checkout.ls_files_output
        inside = {""} if checkout.problem else differing_paths(folder, *checkout.revisions, status=status)[0]
        changed |= {checkout.prefix + path for path in inside}
    return changed
