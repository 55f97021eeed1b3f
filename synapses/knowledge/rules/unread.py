"""Find the files that could hide a violation of a rule, and that the index has not read, or not all of."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from synapses.config.rule import Rule
from synapses.knowledge.patterns import Pattern
from synapses.knowledge.rules.checker import Check, Cycles, Layers
from synapses.knowledge.rules.forbidden import Forbidden
from synapses.knowledge.rules.syntax_errors import hides_a_use
from synapses_graph.index.unlinked_imports import stem_of
from synapses_graph.index.unread import Unread, unread_files
from synapses_graph.languages import LANGUAGES
from synapses_graph.languages.language import folder_of
from synapses_graph.model import ORDINAL_BITS, symbol_key

# In the other families, a file can use another's types without importing it.
_ALWAYS_IMPORTING = frozenset({"python", "typescript", "rust", "go", "c", "lua", "bash"})
_LONGEST_MINIFIED_NAME = 3
IMPORTING_DATA = frozenset({"typescript", "c", "php", "bash"})  # These can import a file that is not code.


class Gap(Struct, frozen=True):
    """An unread file that could change one rule's verdict."""

    rule: Rule
    file: Unread
    # The parsed files whose uses make it matter. A change that adds one could add a violation without touching it.
    through: frozenset[str] = frozenset()
    is_source: bool = True  # The rule binds the file itself. Otherwise, bound code leads to it.


class _Target(Struct):
    files: set[int]
    symbols: set[int] = set()
    outside: list[tuple[str, ...]] = []


class Gaps:
    def __init__(self, check: Check, skipped_text: Callable[[str], str | None]) -> None:
        self._check = check
        self._files = check.files
        self._skipped_text = skipped_text
        found = unread_files(check.files.graph)
        self.folders = [file for file in found if file.is_folder]
        numbered = {check.files.numbers[file.path]: file for file in found if not file.is_folder}
        self.unread = {number: file for number, file in numbered.items() if number in check.files.families}

    def all(self) -> list[Gap]:
        found: list[Gap] = []
        for rule, checker in self._check.checkers.items():
            if isinstance(checker, Forbidden):
                found += self._of_forbidden(rule, checker)
                continue
            found += self._of_layers(rule, checker) if isinstance(checker, Layers) else self._of_cycles(rule, checker)
            patterns = [Pattern(self._files.graph, p) for p in rule.own_patterns if not p.startswith("!")]
            found += [Gap(rule, folder) for pattern in patterns for folder in self.folders_for(pattern)]
        return found

    def folders_for(self, pattern: Pattern) -> list[Unread]:
        """Return the unread folders, such as submodules that are not checked out, that could hold what it names."""
        return [
            folder for folder in self.folders if pattern.could_match_under(folder.path) or self._is_missing(pattern)
        ]

    def definers(self, pattern: Pattern, families: Collection[str] | None = None) -> list[int]:
        """Return the unread files that could define a symbol that the index lacks."""
        if not self.unread or not self._is_missing(pattern):
            return []
        return [
            file
            for file, unread in self.unread.items()
            if (families is None or self._files.families[file] in families) and pattern.could_be_in(unread.path)
            if self._could_define(file, pattern.symbol_name)
        ]

    def _is_missing(self, pattern: Pattern) -> bool:
        if not pattern.symbol_name or pattern.symbols:
            return False
        return not (self._files.matching(pattern) or self._files.is_outside(pattern))

    def _could_define(self, file: int, name: str) -> bool:
        if self.unread[file].is_partly_parsed:
            return hides_a_use(self._files.graph, file, self.unread[file], set(), {name})
        return (text := self._text(file)) is None or _spells(text, (name,))

    def _of_forbidden(self, rule: Rule, ban: Forbidden) -> Iterator[Gap]:
        files, outside = self._files, [pattern.outside_name for pattern in ban.outside]
        target = _Target(files.files_in(ban.target), set(ban.target.symbols), outside)
        unknown = [pattern for pattern in ban.target.included if pattern.written not in ban.names_in_use]
        may_be_unread = any(self.folders_for(pattern) or self.definers(pattern) for pattern in unknown)
        if not (target.files or target.symbols or outside or may_be_unread):
            return
        for pattern in ban.source.included:
            yield from (Gap(rule, self.unread[file]) for file in self.definers(pattern))
            yield from (Gap(rule, f) for f in self.folders_for(pattern) if not ban.source.excludes_file(f.path))
        for pattern in (pattern for pattern in unknown if not pattern.is_outside):
            for file in self.definers(pattern, files.families_of(ban.sources)):
                target.files.add(file)
                yield Gap(rule, self.unread[file], self._naming(ban.sources, pattern.symbol_name), is_source=False)
            for folder in self.folders_for(pattern):
                yield Gap(rule, folder, self._naming(ban.sources, stem_of(folder.path[:-1])), is_source=False)
        sources = {file for file in ban.sources if file not in self.unread or ban.restricts(file)}
        yield from self._of_ban(rule, sources, target, ban.sources if rule.transitive else None)

    def _of_layers(self, rule: Rule, layers: Layers) -> Iterator[Gap]:
        for sources, above in layers.bans:
            yield from self._of_ban(rule, sources, _Target(above), layers.placed)

    def _of_ban(self, rule: Rule, sources: set[int], target: _Target, barred: set[int] | None) -> Iterator[Gap]:
        """With `barred`, the ban also holds through all files but those."""
        files = self._files
        between = files.reached_from(sources, barred=barred) - target.files if barred is not None else set()
        is_aimed_at_them = bool(rule.source) and sources.isdisjoint(files.parsed)
        if hiding := list(self._able_to_use(sources, target, is_aimed_at_them=is_aimed_at_them)):
            detours = frozenset[str]() if barred is None else self._detours(target, barred)
            yield from (Gap(rule, self.unread[file], detours) for file in hiding)
        for file in self._able_to_use(between, target):
            yield Gap(rule, self.unread[file], self._users(sources | between, file), is_source=False)
        for file in sorted(target.files & self.unread.keys() - files.parsed.keys()):
            if files.families[file] not in _ALWAYS_IMPORTING:
                name = "".join(word[:1].upper() + word[1:] for word in stem_of(files.paths[file]).split("_"))
                peers = {s for s in (sources | between) - target.files if files.families.get(s) == files.families[file]}
                if users := self._naming(peers, name) - self._users(peers, file):
                    yield Gap(rule, self.unread[file], users, is_source=False)
        for manifest, family in self._broken_manifests:
            under = (file for file in sources if files.paths[file].startswith(folder_of(manifest.path)))
            if family in files.families_of(under) & files.families_of(target.files):
                yield Gap(rule, manifest)

    def _of_cycles(self, rule: Rule, cycles: Cycles) -> Iterator[Gap]:
        files, part_of = self._files, cycles.part_of
        members = {file for file in part_of if file in files.parsed or file in self.unread}
        parts_in = {family: set[str]() for family in files.families_of(members)}
        for file in members:
            parts_in[files.families[file]].add(part_of[file])
        candidates = {file for file in members & self.unread.keys() if len(parts_in[files.families[file]]) > 1}
        users: dict[str, set[str]] = {}
        for user, used in files.of(members if candidates else ()).items():
            for file in filter(part_of.__contains__, used):
                if part_of[file] != part_of[user]:
                    users.setdefault(part_of[file], set()).add(files.paths[user])
        # A cycle needs a way in. That could be in another unread file, but nobody means a bundle by that.
        unknown = [file for file in candidates if not self.unread[file].reason.startswith("minified")]
        unknown_parts = {family: {part_of[f] for f in unknown if files.families[f] == family} for family in parts_in}
        for file in self._able_to_use(candidates, _Target(members)):
            family, through = files.families[file], frozenset(users.get(part_of[file], ()))
            if through or family not in _ALWAYS_IMPORTING or len(unknown_parts[family]) > 1:
                yield Gap(rule, self.unread[file], through)

    def _able_to_use(self, candidates: set[int], target: _Target, *, is_aimed_at_them: bool = False) -> Iterator[int]:
        """Any language could use an outside name, so the text decides, unless the rule is about no other code."""
        files = self._files
        if not (suspects := sorted(candidates & self.unread.keys(), key=files.paths.__getitem__)):
            return
        used = target.files | {key >> ORDINAL_BITS for key in target.symbols}
        families = files.families_of(used) or (IMPORTING_DATA if used else set())
        modules, names = self._names_of(target, used) if files.parsed.keys() & suspects else (set(), set())
        for file in suspects:
            unread, family = self.unread[file], files.families[file]
            if unread.is_partly_parsed and "could not be resolved" not in unread.reason:
                own = names | (self._type_names(used, family) if family not in _ALWAYS_IMPORTING else set())
                if hides_a_use(files.graph, file, unread, modules, own):
                    yield file
            elif family in families or (target.outside and (is_aimed_at_them or self._may_spell(file, target))):
                yield file

    def _may_spell(self, file: int, target: _Target) -> bool:
        text, spells = self._text(file), _script_uses if self._files.families[file] == "typescript" else _spells
        return text is None or any(spells(text, name) for name in target.outside)

    def _names_of(self, target: _Target, used: set[int]) -> tuple[set[str], set[str]]:
        """Return the words by which an import names the target, and those by which other code does."""
        paths = [self._files.paths[file] for file in used]
        names = {symbol.name for symbol in self._files.graph.symbols(target.symbols)}
        names |= {parts[-1] for parts in target.outside}
        return {stem_of(path.removesuffix("/")) for path in paths} | names, names

    def _type_names(self, used: set[int], family: str) -> set[str]:
        files = self._files
        stems = (stem_of(files.paths[file]) for file in used if files.families.get(file) == family)
        return {stem for stem in stems if stem[:1].isupper()}

    def _text(self, file: int) -> str | None:
        unread = self.unread[file]
        return self._files.graph.text(file) if unread.has_text else self._skipped_text(unread.path)

    def _naming(self, candidates: Iterable[int], name: str) -> frozenset[str]:
        files, words = self._files, set(re.findall(r"\w+", name))
        parsed = filter(files.parsed.__contains__, candidates)
        return frozenset(files.paths[file] for file in parsed if words <= files.words(file))

    def _users(self, candidates: Collection[int], file: int) -> frozenset[str]:
        return frozenset(self._files.paths[user] for user, used in self._files.of(candidates).items() if file in used)

    def _detours(self, target: _Target, barred: set[int]) -> frozenset[str]:
        """Return the files through which an unread one could reach the target. Nothing imports a test."""
        files = self._files
        others = files.graph.symbols(map(symbol_key, files.parsed.keys() - barred - target.files))
        free = [file.file_id for file in others if not file.is_test]
        used = target.files | {key >> ORDINAL_BITS for key in target.symbols}
        direct = frozenset(files.paths[user] for user, uses in files.of(free).items() if not used.isdisjoint(uses))
        return direct.union(*(self._naming(free, parts[-1]) for parts in target.outside))

    @cached_property
    def _broken_manifests(self) -> list[tuple[Unread, str]]:
        """Each with the family of languages whose imports it would resolve."""
        return [
            (Unread(file.path, file.problem), language.family)
            for file in self._files.graph.files_not_fully_parsed()
            for language in (LANGUAGES if file.problem and file.is_indexed else ())
            if file.problem and language.is_manifest(file.path.rpartition("/")[2])
        ]


def _spells(text: str, parts: tuple[str, ...]) -> bool:
    """Whether the text has each part of an outside name as a word, and the first not as a member of something."""
    words = map(_as_regex, parts)
    return all(re.search(rf"(?<![\w{'' if number else '.'}]){word}(?!\w)", text) for number, word in enumerate(words))


def _script_uses(text: str, parts: tuple[str, ...]) -> bool:
    """A bundle has nearly every short word, so it must import the name, or use it as a global."""
    imported = rf"""(?:from|import|require)\s*\(?\s*["'`](?:node:)?{_as_regex(parts[0])}["'`/.]"""
    as_global = r"(?<![\w.$])" + r"\.".join(map(_as_regex, parts)) + r"\s*[.(]"
    is_distinct = len("".join(parts)) > _LONGEST_MINIFIED_NAME
    return _spells(text, parts) and bool(re.search(imported, text) or (is_distinct and re.search(as_global, text)))


def _as_regex(part: str) -> str:
    return r"[\w-]*".join(map(re.escape, re.split(r"[*?]|\[.*\]", part)))
