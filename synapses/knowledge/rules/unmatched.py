"""Find the patterns that match nothing. A rule with one cannot catch what its author meant it to."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from synapses.config.rule import Rule, as_tuple
from synapses.knowledge.patterns import OUTSIDE, Code, Pattern
from synapses.knowledge.rules.checker import Check, Layers
from synapses.knowledge.rules.forbidden import Forbidden
from synapses.knowledge.rules.unindexed import UnindexedFiles
from synapses.knowledge.rules.unread import IMPORTING_DATA, Gaps
from synapses_graph.errors import quoted

_PROSE = (".md", ".rst", ".txt", "/.gitkeep", "/.gitignore", ".pyc")  # What a move tends to leave behind.


class Unmatched(Struct, frozen=True):
    rule: Rule
    problem: str
    disables: bool  # Otherwise the rule still holds, as when an exception matches nothing.
    may_be_unread: bool = False  # What it names could be in a file that was not read.

    def __str__(self) -> str:
        return f"rule {quoted(self.rule.id)}: {self.problem}"


class UnmatchedPatterns:
    def __init__(self, check: Check, gaps: Gaps, disk: UnindexedFiles, ignored: Iterable[str]) -> None:
        # Ignored files stay behind when a folder is moved, so they are no sign that a pattern still fits.
        self._ignored = {check.files.numbers[path] for path in ignored} - check.files.indexed
        self._disk = disk
        self._check = check
        self._files = check.files
        self._gaps = gaps

    def all(self) -> list[Unmatched]:
        return [found for rule in self._check.rules for found in self._of_rule(rule)]

    def _of_rule(self, rule: Rule) -> Iterator[Unmatched]:
        checker = self._check.checkers.get(rule)
        if isinstance(checker, Layers):
            *upper, lowest = rule.layer_parts
            for part in (part for layer in upper for part in layer):
                yield from self._of_field(rule, part, is_source=True)
            for part in lowest:
                yield from self._of_field(rule, part, is_source=False)
            yield from (
                Unmatched(rule, f"{quoted(pattern)} has no file that an earlier layer has not taken", True)
                for pattern in checker.shadowed
            )
        else:
            yield from self._of_field(rule, rule.own_patterns, is_source=checker is not None)
        if isinstance(checker, Forbidden):
            yield from self._of_field(rule, as_tuple(rule.target), is_source=False, ban=checker)

    def _of_field(
        self, rule: Rule, patterns: Sequence[str], *, is_source: bool, ban: Forbidden | None = None
    ) -> Iterator[Unmatched]:
        files, code, is_checked = self._files, Code(self._files.graph, patterns), rule.kind != "advice"
        for pattern in code.included + code.excluded:
            is_exception = pattern in code.excluded
            matched = files.matching(pattern) - files.folders.keys()
            if pattern.written == "**" or (matched if is_exception else self._usable(rule, matched, is_source)):
                continue
            if rule.kind in ("forbidden", "advice") and pattern.symbols:
                continue
            if any(pattern.could_match_under(folder.path) for folder in self._gaps.folders):
                continue
            if not is_source and not pattern.is_outside and self._disk.is_ignored(pattern):
                continue
            may_be_outside = ban is not None and bool(pattern.outside_name) and "**" not in pattern.written
            is_in_use = ban is not None and pattern.written in ban.names_in_use
            if is_in_use or (may_be_outside and (pattern.is_outside or is_exception)):
                continue
            problem = f"{quoted(pattern.written)} matches no {'source file that is indexed' if matched else 'file'}"
            if may_be_outside:
                problem += f"; if it is from outside the project, write {quoted(OUTSIDE + pattern.written)}"
            is_outside = may_be_outside and files.is_outside(pattern) and not self._disk.was_committed(pattern)
            is_harmless = is_exception or is_outside
            yield Unmatched(rule, problem, is_checked and not is_harmless, self._may_be_unread(rule, pattern, ban))
        matches = any(self._usable(rule, files.matching(pattern), is_source) for pattern in code.included)
        if matches and not self._usable(rule, files.files_in(code), is_source):
            others = code.symbols or (ban and ban.outside)
            yield Unmatched(
                rule, f"its exceptions leave no file of {quoted(code.included[0].written)}", is_checked and not others
            )

    def _usable(self, rule: Rule, matched: set[int], is_source: bool) -> bool:
        """Only code that is indexed can break a rule, and only some languages can import what is not code."""
        files, matched = self._files, matched - self._ignored
        if is_source:
            return any(file in files.parsed or file in self._gaps.unread for file in matched)
        if rule.kind == "advice" or not matched.isdisjoint(files.families):
            return bool(matched)
        users = files.families_of(files.files_in(Code(files.graph, [p for p in rule.own_patterns if p[0] != "!"])))
        data = (file for file in matched - files.folders.keys() if not files.paths[file].endswith(_PROSE))
        return not IMPORTING_DATA.isdisjoint(users) and any(data)

    def _may_be_unread(self, rule: Rule, pattern: Pattern, ban: Forbidden | None) -> bool:
        families = self._files.families_of(ban.sources) if ban else None
        takes_symbols = rule.kind in ("forbidden", "advice")
        return bool(self._gaps.folders_for(pattern) or (takes_symbols and self._gaps.definers(pattern, families)))
