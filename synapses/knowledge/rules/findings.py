"""Check the working tree, or only what a change adds."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from synapses.config.roots import SETTINGS_FILE
from synapses.config.rule import Rule, as_tuple
from synapses.config.rule_settings import RuleSettings, load_for_rules
from synapses.config.settings import Settings
from synapses.files.text_file import TextFile
from synapses.knowledge.patterns import OUTSIDE, Pattern
from synapses.knowledge.rules.baseline import BASELINE_FILE, read_baseline
from synapses.knowledge.rules.checker import Check
from synapses.knowledge.rules.forbidden import Forbidden
from synapses.knowledge.rules.report import Findings, report
from synapses.knowledge.rules.unindexed import UnindexedFiles
from synapses.knowledge.rules.unmatched import Unmatched, UnmatchedPatterns
from synapses.knowledge.rules.unread import Gap, Gaps
from synapses.knowledge.rules.violations import Identity, Violation, without_repeats
from synapses.output.user_text import some
from synapses_graph.context.reply import Reply, counted
from synapses_graph.index.graph import Graph
from synapses_graph.index.index import Index
from synapses_graph.index.revision import read_revision
from synapses_graph.languages import is_code
from synapses_graph.sources.changes import Sides, differing_paths, merged_commits, renames_in, sides_of
from synapses_graph.sources.git_tree import staged_text
from synapses_graph.sources.overlay import Overlay
from synapses_graph.sources.submodules import STAGED, WORKING, checkouts


class Outcome(Struct):
    """Of some rules on one version of the code."""

    violations: list[Violation]
    unmatched: list[Unmatched]
    gaps: list[Gap]
    unparsed: set[str]  # The listed source files that are not parsed at all.
    doubts: list[str]  # Of calls that may break a rule, but are known by name alone.

    @property
    def warnings(self) -> list[str]:
        return [str(each) for each in self.unmatched if not each.may_be_unread]

    def unseen(self, baseline: Collection[Identity]) -> set[Identity]:
        """Return the entries that this check could not have found, even if the code still has them."""
        unread = self.unparsed | {gap.file.path for gap in self.gaps}
        folders = tuple(path for path in unread if path.endswith("/"))
        # The chain of such a rule's violation may pass through any of its unread files.
        blind = {gap.rule.id for gap in self.gaps if not gap.is_source or gap.rule.kind == "no_cycles"}
        blind |= {each.rule.id for each in self.unmatched if each.disables and not each.may_be_unread}
        missing = set(baseline) - {violation.identity for violation in self.violations}
        return {
            entry
            for entry in missing
            if entry.rule in blind
            or any(path in unread or path.startswith(folders) for path in (entry.path, entry.uses.partition("::")[0]))
        }


def examine(graph: Graph, rules: Sequence[Rule], disk: UnindexedFiles, differing: Collection[str] = ()) -> Outcome:
    """`differing` are the paths at which the graph is not that of the working tree."""
    written = [p for rule in rules for p in (rule.own_patterns if rule.layers else as_tuple(rule.target))]
    ignored = disk.ignored([Pattern(graph, p) for p in written if not p.startswith(("!", OUTSIDE))]) if rules else []
    check = Check(graph, rules, [*disk.unlisted, *ignored] if rules else ())
    gaps = Gaps(check, partial(disk.text, differing=differing))
    unparsed = {file.path for file in gaps.unread.values() if not file.is_partly_parsed}
    unmatched = UnmatchedPatterns(check, gaps, disk, ignored).all()
    doubts = [doubt for ban in check.checkers.values() if isinstance(ban, Forbidden) for doubt in ban.doubts()]
    return Outcome(check.violations, unmatched, gaps.all(), unparsed, doubts)


def check_rules(root: Path, index: Index, *, diff: str | None, baseline: bool, budget: int | None) -> Reply:
    sides = sides_of(root, diff) if diff else None
    is_staged = sides is not None and sides.new == STAGED
    loaded = staged_rules(root) if is_staged else load_for_rules(root)
    allowed = read_baseline(root, staged=is_staged) if baseline else set()
    findings = index.read(lambda graph, _: _Run(graph, root, loaded, sides).findings(allowed))
    return report(findings, loaded.settings.rules, budget, is_diff=sides is not None)


def staged_rules(root: Path) -> RuleSettings:
    """A commit is held to the rules that it will carry, and to any that are not staged yet."""
    working, text = load_for_rules(root), staged_text(root, SETTINGS_FILE)
    if text is None or text == TextFile(root, SETTINGS_FILE).text:
        return working
    staged = load_for_rules(root, text)
    rules = {rule.id: rule for rule in (*working.settings.rules, *staged.settings.rules)}
    return replace(
        working,
        settings=replace(working.settings, rules=tuple(rules.values())),
        problems=list(dict.fromkeys(working.problems + staged.problems)),
        unstaged=frozenset(rules.keys() - {rule.id for rule in staged.settings.rules}),
        staged=staged.settings,
    )


class _Run:
    """Both sides of a change are held to today's rules."""

    def __init__(self, graph: Graph, root: Path, loaded: RuleSettings, sides: Sides | None) -> None:
        self._graph = graph
        self._root = root
        self._loaded = loaded
        self._settings: Settings = loaded.settings
        self._sides = sides
        self._disk = UnindexedFiles(root, loaded.settings)

    def findings(self, baseline: set[Identity]) -> Findings:
        root, sides = self._root, self._sides
        now = self._at(sides.new if sides else WORKING, self._settings.rules)
        renames = renames_in(root, sides) if sides and now.violations else {}
        allowed = baseline | {identity.after(renames) for identity in baseline}
        left, gaps = [violation for violation in now.violations if violation.identity not in allowed], now.gaps
        found = Findings(baselined=len(now.violations) - len(left))
        changed: set[str] = set()
        for parent in [sides.old, *merged_commits(root, sides)] if sides else ():
            if sides and (left or gaps):
                changed = _changed_paths(root, parent, sides.new)
                left, gaps = self._added_since(parent, changed, renames, left, gaps)
        found.older = len(now.violations) - found.baselined - len(left)
        found.violations, found.gaps = without_repeats(left, changed), gaps
        fatal = self._fatal(now.unmatched)
        found.problems = [*self._loaded.problems, *map(str, fatal), *self._hidden_by_unstaged_settings()]
        found.warnings = [str(each) for each in now.unmatched if each not in fatal and not each.may_be_unread]
        found.warnings += [] if sides else now.doubts
        current = {violation.identity for violation in now.violations}
        if not (allowed - baseline).isdisjoint(current):
            found.warnings.append(f"{BASELINE_FILE} names a file that has moved: run `rules check --update-baseline`")
        if not (sides or self._loaded.problems) and (gone := baseline - current - now.unseen(baseline)):
            found.warnings.append(
                f"{BASELINE_FILE} has {counted(len(gone), 'violation')} that the code no longer has: "
                "`synapses rules check --update-baseline` drops them"
            )
        return found

    def _hidden_by_unstaged_settings(self) -> list[str]:
        """The index follows the working tree's `include` and `exclude`, which the commit does not carry."""
        staged, sides = self._loaded.staged, self._sides
        has_checks = any(rule.kind != "advice" and rule.severity == "error" for rule in self._settings.rules)
        if not (staged and sides and has_checks) or staged.selection == self._settings.selection:
            return []
        is_covered, is_indexed = staged.wanted(), self._settings.wanted()
        changed = sorted(filter(is_code, _changed_paths(self._root, sides.old, sides.new)))
        hidden = some([path for path in changed if is_covered(path) and not is_indexed(path)])
        return [f"a change that is not staged leaves {hidden} out of the check: stage it or undo it"] if hidden else []

    def _at(self, revision: str, rules: Sequence[Rule]) -> Outcome:
        if revision == WORKING:
            return examine(self._graph, rules, self._disk)
        root, settings, commit = self._root, self._settings, None if revision == STAGED else revision
        tree = Overlay(root, settings.working_tree(root), commit, settings.wanted(), settings.limits)
        return read_revision(self._graph, root, tree, lambda graph: examine(graph, rules, self._disk, tree.differing))

    def _added_since(
        self, parent: str, changed: set[str], renames: dict[str, str], violations: list[Violation], gaps: list[Gap]
    ) -> tuple[list[Violation], list[Gap]]:
        """An unread file counts if the change touches it, or gives it a new way to matter."""
        touched = [gap for gap in gaps if gap.file.path in changed]
        in_doubt = [
            gap
            for gap in gaps
            if gap.file.path not in changed and gap.through and not (gap.is_source and changed.isdisjoint(gap.through))
        ]
        rules = list(dict.fromkeys([*(violation.rule for violation in violations), *(gap.rule for gap in in_doubt)]))
        if not rules:
            return [], touched
        before = self._at(parent, rules)
        old = {violation.identity.after(renames) for violation in before.violations}
        old_ways: dict[tuple[str, str], set[str]] = {}
        for gap in before.gaps:
            old_ways.setdefault((gap.rule.id, gap.file.path), set()).update(gap.through)
        widened = [gap for gap in in_doubt if gap.through - old_ways.get((gap.rule.id, gap.file.path), set())]
        return [violation for violation in violations if violation.identity not in old], touched + widened

    def _fatal(self, unmatched: list[Unmatched]) -> list[Unmatched]:
        """A rule that the user has for all projects need not concern this one."""
        loaded, revision = self._loaded, self._sides.new if self._sides else WORKING
        found = [u for u in unmatched if u.disables and u.rule.severity == "error" and u.rule.id not in loaded.general]
        # What may be in an unread file is known to be lost only if it was here before the change.
        doubtful = list({u.rule for u in found if u.may_be_unread})
        before = self._at(self._sides.old, doubtful).unmatched if self._sides and doubtful else found
        found = [each for each in found if not (each.may_be_unread and each in before)]
        # A rule may be newer than the revision that is checked, and be about code that only the working tree has.
        newer = {u.rule for u in found if u.rule.id in loaded.unstaged or revision not in (WORKING, STAGED)}
        today = self._at(WORKING, list(newer)).unmatched if newer else []
        return [each for each in found if each.rule not in newer or each in today]


def _changed_paths(root: Path, old: str, new: str) -> set[str]:
    """A submodule that differs and cannot be read is given as its folder."""
    changed = set()
    for checkout in checkouts(root, old, new):
        inside = {""} if checkout.problem else differing_paths(root / checkout.prefix, *checkout.revisions)[0]
        changed |= {checkout.prefix + path for path in inside}
    return changed
