"""Find the patterns that match nothing. A rule with such a pattern cannot catch what its author intended."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from synapses.config.rule import Rule, pattern_tuple
from synapses.knowledge.patterns import EXTERNAL_PREFIX, CodePattern, CodeSelection
from synapses.knowledge.rules.coverage_gaps import FAMILIES_IMPORTING_DATA, GapFinder
from synapses.knowledge.rules.forbidden import ForbiddenChecker
from synapses.knowledge.rules.rule_checker import LayerChecker, RuleCheck
from synapses.knowledge.rules.unindexed import UnindexedFiles
from synapses_graph.errors import quoted

# Moving code tends to leave these files behind.
_LEFTOVER_FILE_SUFFIXES = (".md", ".rst", ".txt", "/.gitkeep", "/.gitignore", ".pyc")


class UnmatchedPattern(Struct, frozen=True):
    rule: Rule
    problem: str
    disables_rule: bool  # If false, the rule still works, as when only an exception matches nothing.
    may_be_unread: bool = False  # If true, the pattern could name something in an unread file.

    def __str__(self) -> str:
        return f"rule {quoted(self.rule.id)}: {self.problem}"


class UnmatchedPatternFinder:
    def __init__(self, check: RuleCheck, gaps: GapFinder, unindexed: UnindexedFiles, ignored: Iterable[str]) -> None:
        # Ignored files stay behind when a folder is moved, so they are no sign that a pattern still fits.
        self._ignored = {check.files.id_of_path[path] for path in ignored} - check.files.indexed
        self._unindexed = unindexed
        self._check = check
        self._files = check.files
        self._gaps = gaps

    def find_all(self) -> list[UnmatchedPattern]:
        return [unmatched for rule in self._check.rules for unmatched in self._in_rule(rule)]

    def _in_rule(self, rule: Rule) -> Iterator[UnmatchedPattern]:
        checker = self._check.checkers.get(rule)
        if isinstance(checker, LayerChecker):
            for depth, layer in enumerate(rule.patterns_by_layer, 1):
                for part in layer:
                    yield from self._in_pattern_list(rule, part, is_source=depth < len(rule.layers))
            for pattern in checker.shadowed_patterns:
                yield UnmatchedPattern(rule, f"{quoted(pattern)} has no file that an earlier layer has not taken", True)
        else:
            yield from self._in_pattern_list(rule, rule.governed_patterns, is_source=checker is not None)
        if isinstance(checker, ForbiddenChecker):
            yield from self._in_pattern_list(rule, pattern_tuple(rule.target), is_source=False, ban=checker)

    def _in_pattern_list(
        self, rule: Rule, patterns: Sequence[str], *, is_source: bool, ban: ForbiddenChecker | None = None
    ) -> Iterator[UnmatchedPattern]:
        files, code, is_checked = self._files, CodeSelection(self._files.graph, patterns), rule.kind != "advice"
        for pattern in code.included + code.excluded:
            is_exception = pattern in code.excluded
            matched = files.files_matching(pattern) - files.folders.keys()
            has_file = bool(matched) if is_exception else self._has_relevant_file(rule, matched, is_source)
            if has_file or pattern.text == "**" or (rule.kind in ("forbidden", "advice") and pattern.symbols):
                continue
            if any(pattern.could_match_under(folder.path) for folder in self._gaps.unread_folders):
                continue
            if not is_source and not pattern.has_external_prefix and self._unindexed.is_ignored(pattern):
                continue
            may_be_external = ban is not None and bool(pattern.external_name) and "**" not in pattern.text
            is_in_use = ban is not None and pattern.text in ban.used_externals
            if is_in_use or (may_be_external and (pattern.has_external_prefix or is_exception)):
                continue
            problem = f"{quoted(pattern.text)} matches no {'source file that is indexed' if matched else 'file'}"
            if may_be_external:
                problem += f"; if it is from outside the project, write {quoted(EXTERNAL_PREFIX + pattern.text)}"
            is_external = may_be_external and files.is_external(pattern) and not self._unindexed.was_committed(pattern)
            disables = is_checked and not (is_exception or is_external)
            yield UnmatchedPattern(rule, problem, disables, self._may_be_unread(rule, pattern, ban))
        matches = any(self._has_relevant_file(rule, files.files_matching(p), is_source) for p in code.included)
        if matches and not self._has_relevant_file(rule, files.selected_files(code), is_source):
            has_others = bool(code.symbols) or (ban is not None and bool(ban.external_patterns))
            problem = f"its exceptions leave no file of {quoted(code.included[0].text)}"
            yield UnmatchedPattern(rule, problem, is_checked and not has_others)

    def _has_relevant_file(self, rule: Rule, matched: set[int], is_source: bool) -> bool:
        """Only indexed code can break a rule, and only some languages can import a file that is not code."""
        files, matched = self._files, matched - self._ignored
        if is_source:
            return any(file in files.parsed or file in self._gaps.unread for file in matched)
        if rule.kind == "advice" or not matched.isdisjoint(files.families):
            return bool(matched)
        bound = CodeSelection(files.graph, [p for p in rule.governed_patterns if not p.startswith("!")])
        users = files.language_families(files.selected_files(bound))
        data = (
            file for file in matched - files.folders.keys() if not files.paths[file].endswith(_LEFTOVER_FILE_SUFFIXES)
        )
        return not FAMILIES_IMPORTING_DATA.isdisjoint(users) and any(data)

    def _may_be_unread(self, rule: Rule, pattern: CodePattern, ban: ForbiddenChecker | None) -> bool:
        families = self._files.language_families(ban.sources) if ban else None
        gaps, takes_symbols = self._gaps, rule.kind in ("forbidden", "advice")
        return bool(gaps.unread_folders_for(pattern) or (takes_symbols and gaps.unread_definers(pattern, families)))
