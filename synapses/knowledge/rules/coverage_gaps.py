"""Find the gaps of a check: files that the index has not read in full, and that could hide a violation."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property
from posixpath import basename

from msgspec import Struct

from synapses.config.rule import Rule
from synapses.knowledge.patterns import CodePattern
from synapses.knowledge.rules.forbidden import ForbiddenChecker
from synapses.knowledge.rules.rule_checker import CycleChecker, LayerChecker, RuleCheck
from synapses.knowledge.rules.syntax_errors import syntax_error_may_hide_use
from synapses_graph.index.unlinked_imports import file_name_stem
from synapses_graph.index.unread import UnreadFile, unread_files
from synapses_graph.languages import LANGUAGES
from synapses_graph.languages.paths import folder_of
from synapses_graph.model import ORDINAL_BITS, symbol_key

# In other language families, a file can use another file's types without importing it.
_FAMILIES_NEEDING_IMPORTS = frozenset({"python", "typescript", "rust", "go", "c", "lua", "bash"})
_MAX_MINIFIED_NAME_CHARS = 3
FAMILIES_IMPORTING_DATA = frozenset({"typescript", "c", "php", "bash"})  # They can import data files.


class RuleCoverageGap(Struct, frozen=True):
    """An unread file that could change one rule's verdict."""

    rule: Rule
    unread_file: UnreadFile
    # The gap matters through these parsed files. A change that adds one could add a violation without touching the gap.
    via_paths: frozenset[str] = frozenset()
    is_direct: bool = True  # If true, the rule applies to the file itself. Otherwise restricted code leads to it.


class _BannedCode(Struct):
    files: set[int]
    symbols: set[int] = set()
    external_names: list[tuple[str, ...]] = []


class GapFinder:
    def __init__(self, check: RuleCheck, skipped_text: Callable[[str], str | None]) -> None:
        self._check = check
        self._files = check.files
        self._read_skipped_file = skipped_text
        self._words_in = cache(lambda file: frozenset(re.findall(r"\w+", check.files.graph.text(file))))
        unread = unread_files(check.files.graph)
        self.unread_folders = [file for file in unread if file.is_folder]
        numbered = {check.files.id_of_path[file.path]: file for file in unread if not file.is_folder}
        self.unread = {number: file for number, file in numbered.items() if number in check.files.families}

    def find_all(self) -> list[RuleCoverageGap]:
        gaps: list[RuleCoverageGap] = []
        for rule, checker in self._check.checkers.items():
            if isinstance(checker, ForbiddenChecker):
                gaps += self._forbidden_rule_gaps(rule, checker)
                continue
            if isinstance(checker, LayerChecker):
                for sources, above in checker.bans:
                    gaps += self._gaps_for_ban(rule, sources, _BannedCode(above), checker.layered_files)
            else:
                gaps += self._cycle_rule_gaps(rule, checker)
            patterns = [CodePattern(self._files.graph, p) for p in rule.governed_patterns if not p.startswith("!")]
            gaps += [RuleCoverageGap(rule, folder) for p in patterns for folder in self.unread_folders_for(p)]
        return gaps

    def unread_folders_for(self, pattern: CodePattern) -> list[UnreadFile]:
        """Return the unread folders, such as submodules that are not checked out, that a pattern could match in."""
        is_missing = bool(self.unread_folders) and self._pattern_symbol_is_missing(pattern)
        return [folder for folder in self.unread_folders if is_missing or pattern.could_match_under(folder.path)]

    def unread_definers(self, pattern: CodePattern, families: Collection[str] | None = None) -> list[int]:
        if not self.unread or not self._pattern_symbol_is_missing(pattern):
            return []
        files = (file for file in self.unread if families is None or self._files.families[file] in families)
        files = (file for file in files if pattern.could_name_symbol_in(self.unread[file].path))
        return [file for file in files if self._could_define(file, pattern.last_identifier)]

    def _pattern_symbol_is_missing(self, pattern: CodePattern) -> bool:
        is_unresolved = bool(pattern.last_identifier) and not pattern.symbols
        return is_unresolved and not (self._files.files_matching(pattern) or self._files.is_external(pattern))

    def _could_define(self, file: int, name: str) -> bool:
        if self.unread[file].is_partly_parsed:
            return syntax_error_may_hide_use(self._files.graph, file, self.unread[file], set(), {name})
        return (text := self._load_unread_file(file)) is None or _mentions_name(text, (name,))

    def _forbidden_rule_gaps(self, rule: Rule, ban: ForbiddenChecker) -> Iterator[RuleCoverageGap]:
        files, external = self._files, [pattern.external_name for pattern in ban.external_patterns]
        target = _BannedCode(files.selected_files(ban.target), set(ban.target.symbols), external)
        unknown = [pattern for pattern in ban.target.included if pattern.text not in ban.used_externals]
        may_be_unread = any(self.unread_folders_for(pattern) or self.unread_definers(pattern) for pattern in unknown)
        if not (target.files or target.symbols or external or may_be_unread):
            return
        for pattern in ban.source.included:
            yield from (RuleCoverageGap(rule, self.unread[file]) for file in self.unread_definers(pattern))
            folders = self.unread_folders_for(pattern)
            yield from (RuleCoverageGap(rule, f) for f in folders if not ban.source.excludes_file(f.path))
        for pattern in (pattern for pattern in unknown if not pattern.has_external_prefix):
            for file in self.unread_definers(pattern, files.language_families(ban.sources)):
                target.files.add(file)
                users = self._files_mentioning(ban.sources, pattern.last_identifier)
                yield RuleCoverageGap(rule, self.unread[file], users, is_direct=False)
            for folder in self.unread_folders_for(pattern):
                users = self._files_mentioning(ban.sources, file_name_stem(folder.path[:-1]))
                yield RuleCoverageGap(rule, folder, users, is_direct=False)
        sources = {file for file in ban.sources if file not in self.unread or ban.restricts(file)}
        yield from self._gaps_for_ban(rule, sources, target, ban.sources if rule.transitive else None)

    def _gaps_for_ban(
        self, rule: Rule, sources: set[int], target: _BannedCode, barred: set[int] | None
    ) -> Iterator[RuleCoverageGap]:
        """Yield the gaps of one ban. If `barred` is given, the ban is transitive through all other files."""
        files = self._files
        between = files.reached_from(sources, barred=barred) - target.files if barred is not None else set()
        only_unread = bool(rule.source) and sources.isdisjoint(files.parsed)
        if unread_users := list(self._possible_users(sources, target, only_unread=only_unread)):
            via_paths = frozenset[str]() if barred is None else self._intermediate_files(target, barred)
            yield from (RuleCoverageGap(rule, self.unread[file], via_paths) for file in unread_users)
        for file in self._possible_users(between, target):
            yield RuleCoverageGap(rule, self.unread[file], self._files_using(sources | between, file), is_direct=False)
        for file in sorted(target.files & self.unread.keys() - files.parsed.keys()):
            if files.families[file] not in _FAMILIES_NEEDING_IMPORTS:
                name = "".join(word[:1].upper() + word[1:] for word in file_name_stem(files.paths[file]).split("_"))
                peers = {s for s in (sources | between) - target.files if files.families.get(s) == files.families[file]}
                if users := self._files_mentioning(peers, name) - self._files_using(peers, file):
                    yield RuleCoverageGap(rule, self.unread[file], users, is_direct=False)
        for manifest, family in self._broken_manifests:
            under = (file for file in sources if files.paths[file].startswith(folder_of(manifest.path)))
            if family in files.language_families(under) & files.language_families(target.files):
                yield RuleCoverageGap(rule, manifest)

    def _cycle_rule_gaps(self, rule: Rule, cycles: CycleChecker) -> Iterator[RuleCoverageGap]:
        files, part_of = self._files, cycles.part_of_file
        members = {file for file in part_of if file in files.parsed or file in self.unread}
        parts_in = {family: set[str]() for family in files.language_families(members)}
        for file in members:
            parts_in[files.families[file]].add(part_of[file])
        candidates = {file for file in members & self.unread.keys() if len(parts_in[files.families[file]]) > 1}
        users: dict[str, set[str]] = {}
        for user, used in files.edges_from(members if candidates else ()).items():
            for file in filter(part_of.__contains__, used):
                if part_of[file] != part_of[user]:
                    users.setdefault(part_of[file], set()).add(files.paths[user])
        # A cycle needs a use that leads into the part. It could be in another unread file, but not in a minified one.
        unknown = [file for file in candidates if not self.unread[file].reason.startswith("minified")]
        unknown_parts = {family: {part_of[f] for f in unknown if files.families[f] == family} for family in parts_in}
        for file in self._possible_users(candidates, _BannedCode(members)):
            family, through = files.families[file], frozenset(users.get(part_of[file], ()))
            if through or family not in _FAMILIES_NEEDING_IMPORTS or len(unknown_parts[family]) > 1:
                yield RuleCoverageGap(rule, self.unread[file], through)

    def _possible_users(self, candidates: set[int], target: _BannedCode, *, only_unread: bool = False) -> Iterator[int]:
        """Yield the unread files that could use the target.

        Any language can use an external name, so the file's text decides, unless the rule covers only unread files.
        """
        files = self._files
        if not (suspects := sorted(candidates & self.unread.keys(), key=files.paths.__getitem__)):
            return
        used = target.files | {key >> ORDINAL_BITS for key in target.symbols}
        families = files.language_families(used) or (FAMILIES_IMPORTING_DATA if used else set())
        modules, names = self._target_words(target, used) if files.parsed.keys() & suspects else (set(), set())
        for file in suspects:
            unread, family = self.unread[file], files.families[file]
            if unread.is_partly_parsed and "could not be resolved" not in unread.reason:
                own = names if family in _FAMILIES_NEEDING_IMPORTS else names | self._class_names_by_stem(used, family)
                if syntax_error_may_hide_use(files.graph, file, unread, modules, own):
                    yield file
            elif family in families or (target.external_names and (only_unread or self._may_mention(file, target))):
                yield file

    def _may_mention(self, file: int, target: _BannedCode) -> bool:
        mentions = _script_uses_external if self._files.families[file] == "typescript" else _mentions_name
        text = self._load_unread_file(file)
        return text is None or any(mentions(text, name) for name in target.external_names)

    def _target_words(self, target: _BannedCode, used: set[int]) -> tuple[set[str], set[str]]:
        """Return the words by which an import would name the target, and those by which other code would."""
        paths = [self._files.paths[file] for file in used]
        names = {symbol.name for symbol in self._files.graph.symbols(target.symbols)}
        names |= {parts[-1] for parts in target.external_names}
        return {file_name_stem(path.removesuffix("/")) for path in paths} | names, names

    def _class_names_by_stem(self, used: set[int], family: str) -> set[str]:
        stems = (file_name_stem(self._files.paths[file]) for file in used if self._files.families.get(file) == family)
        return {stem for stem in stems if stem[:1].isupper()}

    def _load_unread_file(self, file: int) -> str | None:
        unread = self.unread[file]
        return self._files.graph.text(file) if unread.has_text else self._read_skipped_file(unread.path)

    def _files_mentioning(self, candidates: Iterable[int], name: str) -> frozenset[str]:
        files, words = self._files, set(re.findall(r"\w+", name))
        parsed = filter(files.parsed.__contains__, candidates)
        return frozenset(files.paths[file] for file in parsed if words <= self._words_in(file))

    def _files_using(self, candidates: Collection[int], file: int) -> frozenset[str]:
        return frozenset(self._files.paths[f] for f, used in self._files.edges_from(candidates).items() if file in used)

    def _intermediate_files(self, target: _BannedCode, barred: set[int]) -> frozenset[str]:
        """Return the files through which an unread file could reach the target. Tests are never imported."""
        files = self._files
        others = files.graph.symbols(map(symbol_key, files.parsed.keys() - barred - target.files))
        free = [file.file_id for file in others if not file.is_test]
        used = target.files | {key >> ORDINAL_BITS for key in target.symbols}
        direct = frozenset(files.paths[f] for f, uses in files.edges_from(free).items() if not used.isdisjoint(uses))
        return direct.union(*(self._files_mentioning(free, parts[-1]) for parts in target.external_names))

    @cached_property
    def _broken_manifests(self) -> list[tuple[UnreadFile, str]]:
        """The manifests that cannot be parsed, each with the language family whose imports it would resolve."""
        files = self._files.graph.files_not_fully_parsed()
        broken = [UnreadFile(file.path, file.problem) for file in files if file.problem and file.is_indexed]
        return [(file, lang.family) for file in broken for lang in LANGUAGES if lang.is_manifest(basename(file.path))]


def _mentions_name(text: str, parts: tuple[str, ...]) -> bool:
    """Return whether the text has each part of an external name as a word, and the first not after a dot."""
    words = map(_glob_to_regex, parts)
    return all(re.search(rf"(?<![\w{'' if number else '.'}]){word}(?!\w)", text) for number, word in enumerate(words))


def _script_uses_external(text: str, parts: tuple[str, ...]) -> bool:
    """A bundle has nearly every short word, so it counts only if it imports the name or uses it as a global."""
    imported = rf"""(?:from|import|require)\s*\(?\s*["'`](?:node:)?{_glob_to_regex(parts[0])}["'`/.]"""
    as_global = r"(?<![\w.$])" + r"\.".join(map(_glob_to_regex, parts)) + r"\s*[.(]"
    is_long = len("".join(parts)) > _MAX_MINIFIED_NAME_CHARS
    return _mentions_name(text, parts) and bool(re.search(imported, text) or (is_long and re.search(as_global, text)))


def _glob_to_regex(part: str) -> str:
    return r"[\w-]*".join(map(re.escape, re.split(r"[*?]|\[.*\]", part)))
