"""Find what a diff breaks: uses of what it removes, calls that no longer fit, and overrides that no longer match."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.context.impact.accessors import is_accessor_replaced, property_names
from synapses_graph.context.impact.call_checker import CallChecker, CallProblem, SymbolUse, needs_argument_check
from synapses_graph.context.impact.diff import BREAKING_CHANGES, ChangedSymbol, ChangeKind, SymbolDiff
from synapses_graph.context.impact.imports import import_statement_lines
from synapses_graph.context.impact.new_requirements import classes_lacking_new_methods
from synapses_graph.context.impact.renamed_variables import renamed_variables
from synapses_graph.context.neighbours import edge_verb
from synapses_graph.index.graph import Graph
from synapses_graph.index.old_revision import OldRevisionEdge, OldRevisionLinker
from synapses_graph.languages import language_of, module_stem
from synapses_graph.languages.signatures.compatibility import is_compatible_override
from synapses_graph.languages.signatures.parameters import DefinitionLike
from synapses_graph.model import CALLABLE_KINDS, Confidence, EdgeKind, Symbol, SymbolKind, file_key_range, symbol_key
from synapses_graph.sources.changes import map_unchanged_lines
from synapses_graph.sources.notebooks import is_notebook

_ABSTRACT_MARK = re.compile(r"\babstract\b|= 0$")
_PRIVATE = re.compile(r"(?:[a-z]+ )*private (?!constructor)")
_WORD = re.compile(r"[\w$]+")


class Breakage(Struct):
    user: Symbol
    cause: ChangedSymbol
    why: str
    confidence: Confidence
    lines: set[int]
    is_base_method: bool = False  # The user is a method that the cause used to override.
    is_uncertain: bool = False  # The call is proven, but whether it still fits is not.


def find_breakages(graph: Graph, diff: SymbolDiff, old_linker: OldRevisionLinker) -> list[Breakage]:
    return _BreakageFinder(graph, diff, old_linker).run()


class _BreakageFinder:
    def __init__(self, graph: Graph, diff: SymbolDiff, old_linker: OldRevisionLinker) -> None:
        self._graph = graph
        self._diff = diff
        self._old_linker = old_linker
        self._checker = CallChecker(graph, diff)
        causes = [item for item in diff.symbols if item.change in BREAKING_CHANGES]
        self._causes_by_place = {(cause.path, cause.old_ordinal): cause for cause in causes}
        self._removed_ids = {cause.id for cause in causes if cause.symbol is None}
        self._added_ids = {item.id for item in diff.symbols if item.old is None}
        self._changed_ids = {item.id for item in diff.symbols if item.change is not ChangeKind.EDITED}
        self._unexported = {lost.old.name: lost for lost in reversed(diff.unexported) if lost.old}
        self._removed_by_path: dict[str, dict[str, ChangedSymbol]] = defaultdict(dict)
        for cause in (*causes, *diff.unexported):
            if cause.old and not cause.symbol and not cause.old.parent:
                self._removed_by_path[cause.path].setdefault(cause.old.name, cause)
        self._ungenerated_by_field: dict[tuple[str, int], list[ChangedSymbol]] = defaultdict(list)
        for cause in diff.ungenerated:
            self._ungenerated_by_field[cause.path, cause.old_ordinal].append(cause)
        self._reconfigured = set(filter(old_linker.has_other_class_options, diff.old_facts))
        edited = (item for item in diff.symbols if item.path in self._reconfigured and item.symbol)
        self._edited_by_place = {(item.path, item.old_ordinal): item for item in edited if item.old}
        self._old_sites: dict[str, list[SymbolUse]] = defaultdict(list)  # The keys are ids of functions or classes.
        self._breakages: dict[tuple[int, str, str], Breakage] = {}

    def run(self) -> list[Breakage]:
        for file in self._files_to_check():
            self._check_file(file)
        for path in sorted({path for path, _ in self._causes_by_place}):
            self._check_base_methods(path)
        for problem in self._call_problems():
            site, is_guess = problem.site, problem.site.confidence is Confidence.POSSIBLE
            uses = edge_verb(EdgeKind.CALLS if site.is_call else EdgeKind.REFERENCES, site.confidence)
            why = f"{uses} {problem.callee_name}, which {problem.reason}"
            breakage = self._add(site.user, site.line, problem.cause, why, site.confidence)
            breakage.is_uncertain = not problem.is_broken and not is_guess
        self._add_name_matched_calls()
        for heir, added in classes_lacking_new_methods(self._graph, self._diff):
            why = f"does not implement the new {added.id.partition('::')[2]}"
            self._add(heir, heir.name_line, added, why, Confidence.EXACT).is_uncertain = True
        ordered = sorted(self._breakages.values(), key=lambda b: (b.user.is_test, b.user.id, b.cause.id, b.why))
        # A use may mean the same member in several files, such as one schema for each database.
        return list({(item.user.key, item.why, *sorted(item.lines)): item for item in ordered}.values())

    def _call_problems(self) -> Iterator[CallProblem]:
        for cause in self._causes_by_place.values():
            is_function = cause.old is not None and cause.old.kind in CALLABLE_KINDS and not cause.old.is_constructor
            if cause.change in (ChangeKind.BECAME_PROPERTY, ChangeKind.BECAME_METHOD):
                yield from self._checker.check_property(cause, self._old_sites[_old_definition_id(cause)])
            elif is_function and needs_argument_check(cause, self._checker.new_reader):
                yield from self._checker.check_function(cause, self._old_sites[_old_definition_id(cause)])
        yield from self._checker.check_constructors(self._old_sites)

    def _add_name_matched_calls(self) -> None:
        proven = {(item.user.file_id, line) for item in self._breakages.values() for line in item.lines}
        by_name = {
            (cause.old.name, language.family): cause
            for cause in reversed(self._causes_by_place.values())
            if cause.old and not cause.symbol and cause.old.kind not in (SymbolKind.FILE, SymbolKind.VARIABLE)
            if (language := language_of(cause.path)) and not cause.old.is_constructor
        }
        for (name, _), cause in by_name.items():
            is_test = bool(cause.old and cause.old.is_test)
            for site in self._checker.unresolved_calls_named(cause.path, name, is_test=is_test):
                if (site.user.file_id, site.line) not in proven:
                    self._add_removed_use(site.user, site.line, cause, EdgeKind.CALLS, site.confidence)

    def _add(self, user: Symbol, line: int, cause: ChangedSymbol, why: str, confidence: Confidence) -> Breakage:
        breakage = self._breakages.setdefault((user.key, cause.id, why), Breakage(user, cause, why, confidence, set()))
        breakage.lines.add(line)
        return breakage

    def _add_removed_use(
        self, user: Symbol, line: int, cause: ChangedSymbol, kind: EdgeKind, confidence: Confidence
    ) -> None:
        """Record a use of a removed symbol. One entry covers all the ways in which one symbol uses it."""
        name = cause.old.qualified_name if cause.old else cause.id
        is_unexported = cause.change is ChangeKind.UNEXPORTED
        what = f"{name}, which {cause.path} no longer exports" if is_unexported else f"the removed {name}"
        key = (user.key, cause.id, str(confidence is Confidence.POSSIBLE))
        why = f"{edge_verb(kind, confidence)} {what}"
        self._breakages.setdefault(key, Breakage(user, cause, why, confidence, set())).lines.add(line)

    def _files_to_check(self) -> Iterator[Symbol]:
        """Yield only the files that could name a changed symbol or a constructor's class, as linking is costly."""
        graph, causes = self._graph, [*self._causes_by_place.values(), *self._diff.unexported, *self._diff.ungenerated]
        if not causes and not self._reconfigured:
            return
        # A template names a component by its selector, and an input by its alias.
        with_other_names = self._old_linker.dependent_files(self._reconfigured)
        file_ids = self._old_linker.dependent_files({cause.path for cause in causes}) | with_other_names
        file_ids |= {file.file_id for path in self._diff.files if (file := graph.file(path))}
        names = {module_stem(cause.path).rpartition("/")[2] for cause in causes if cause.id == cause.path}
        for old in filter(None, (cause.old for cause in causes)):
            names.update(old.qualified_name.split(".")[-2 if old.is_constructor else -1 :], property_names(old.name))
        # A name with no word in it, such as an operator, could be anywhere.
        words = {next(iter(_WORD.findall(name)), "default") for name in names}
        for file_id in sorted(file_ids):
            if (
                "default" in words
                or file_id in with_other_names
                or not words.isdisjoint(_WORD.findall(graph.text(file_id)))
            ):
                yield graph.symbol(symbol_key(file_id))

    def _check_file(self, file: Symbol) -> None:
        """Check the uses that a file would have had before the change, and that are still written the same."""
        graph, change = self._graph, self._diff.files.get(file.path)
        places = map_unchanged_lines(change.old_text, graph.text(file.file_id)) if change else None
        edges = sorted(self._old_linker.edges_of(file), key=lambda e: (e.kind, e.line, e.target_path, e.target_ordinal))
        unedited = [(edge.line if places is None else places.get(edge.line, 0), edge) for edge in edges]
        unedited = [(line, edge) for line, edge in unedited if line]
        current = [(edge.line, graph.symbol(edge.target)) for edge in graph.edges_from(*file_key_range(file.file_id))]
        resolved = {(line, target.name) for line, target in current}
        # A symbol of the same name that the line already used is not where a definition has moved to.
        before = {(line, edge.target_path, edge.target.qualified_name) for line, edge in unedited}
        gained = {(line, to.name): to for line, to in current if (line, to.path, to.qualified_name) not in before}
        # In a notebook, an earlier cell's definition takes the place of one that redefined it.
        in_cells = current if is_notebook(file.path) else ()
        earlier = {(line, to.qualified_name) for line, to in in_cells if to.path == file.path and to.start_line < line}
        remaining = {(line, target.qualified_name) for line, target in current}
        outlasting = renamed_variables(
            [(line, c) for line, e in unedited if (c := self._causes_by_place.get((e.target_path, e.target_ordinal)))],
            [(line, to) for (line, _), to in gained.items() if to.id in self._added_ids],
            graph.lines(file.file_id),
        )
        innermost = graph.symbols_at(file.file_id, [line for line, _ in unedited])
        users = [file if s.kind is SymbolKind.SECTION and file.path.endswith(".html") else s for s in innermost]
        for (line, edge), user in zip(unedited, users, strict=True):
            # One of several alternative files is gone, and the use still has another.
            is_alternative = edge.confidence is Confidence.LIKELY and (line, edge.target.qualified_name) in remaining
            if edge.kind.properties.section is None or (is_alternative and not graph.file(edge.target_path)):
                continue
            if cause := self._causes_by_place.get((edge.target_path, edge.target_ordinal)):
                text, used = graph.lines(file.file_id)[line - 1], (to for at, to in current if at == line)
                is_redefined = (line, edge.target.qualified_name) in earlier
                is_replaced = is_redefined or is_accessor_replaced(edge.target.name, edge.target_path, text, used)
                if cause.symbol or not (is_replaced or (line, cause.id) in outlasting):
                    site = SymbolUse(user, line, edge.confidence)
                    self._check_use(site, edge, cause, gained.get((line, edge.target.name)))
            members = self._ungenerated_by_field.get((edge.target_path, edge.target_ordinal))
            if members and (cause is None or cause.symbol is not None):
                for member in members:
                    name = member.old.name if member.old else ""
                    # A written or an inherited method may have taken the generated one's place.
                    is_replaced = (line, name) in gained or (line, edge.target.name) in gained
                    if not is_replaced and _names_method(graph.lines(file.file_id)[line - 1], name):
                        self._add_removed_use(user, line, member, edge.kind, edge.confidence)
            elif not cause and (line, edge.target.name) not in resolved and edge.confidence is not Confidence.POSSIBLE:
                words = _WORD.findall(graph.lines(file.file_id)[line - 1]) if self._unexported else ()
                if lost := next((self._unexported[word] for word in words if word in self._unexported), None):
                    self._add_removed_use(user, line, lost, edge.kind, edge.confidence)
                elif renamed := self._edited_by_place.get((edge.target_path, edge.target_ordinal)):
                    use = f"{edge_verb(edge.kind, edge.confidence)} {edge.target.qualified_name}"
                    self._add(user, line, renamed, f"{use} by a name that it no longer has", edge.confidence)
            if edge.kind is EdgeKind.IMPORTS:
                self._check_import(file, line, edge.target_path)

    def _check_use(self, site: SymbolUse, edge: OldRevisionEdge, cause: ChangedSymbol, moved_to: Symbol | None) -> None:
        class_id = f"{cause.path}::{edge.target.qualified_name.rpartition('.')[0]}"
        if not cause.symbol and moved_to:
            # Another overload is not where the definition has moved to, but a member of the renamed class is.
            old_name, new_name = (each.qualified_name.partition("(")[0] for each in (edge.target, moved_to))
            if (moved_to.path, new_name) != (edge.target_path, old_name) or moved_to.kind is SymbolKind.FILE:
                return
        if edge.kind is EdgeKind.OVERRIDES and cause.symbol:
            if site.user.id not in self._changed_ids and not self._still_overrides(site.user, cause.symbol, cause):
                use = f"{edge_verb(edge.kind, edge.confidence)} {edge.target.qualified_name}"
                self._add(site.user, site.line, cause, f"{use} as before its signature changed", edge.confidence)
        elif site.user.path != cause.path and _became_private(cause):
            why = f"{edge_verb(edge.kind, edge.confidence)} {edge.target.qualified_name}, which is private now"
            self._add(site.user, site.line, cause, why, edge.confidence)
        elif edge.target.is_constructor and class_id not in self._removed_ids:
            self._old_sites[class_id] += [site] if edge.kind is EdgeKind.CALLS else []
        elif needs_argument_check(cause, self._checker.new_reader) and (cause.symbol or edge.kind is EdgeKind.CALLS):
            self._old_sites[_old_definition_id(cause)] += [site] if edge.kind is EdgeKind.CALLS else []
        else:
            self._add_removed_use(site.user, site.line, cause, edge.kind, edge.confidence)

    def _still_overrides(self, override: Symbol, base: Symbol, cause: ChangedSymbol) -> bool:
        """Return whether an override fits its base: by types in a typed language, or else by the calls it takes."""
        if override.is_constructor or cause.change not in (ChangeKind.SIGNATURE, ChangeKind.NEW_OPTIONALS):
            return override.is_constructor
        derived, inherited = (self._checker.new_reader.signature(item.path, item) for item in (override, base))
        language = language_of(cause.path)
        if language is None or not (language.is_statically_typed or language.has_overloads):
            is_lenient = language is not None and language.family == "typescript" and cause.symbol == base
            if derived and inherited and is_lenient:  # An override may leave out the last parameters.
                return sum(item.is_required for item in derived.parameters) <= len(inherited.parameters)
            if derived and language and language.family == "php":  # Only a call may pass extra arguments.
                derived = replace(derived, takes_more_positions=derived.takes_more_keywords)
            return bool(derived and inherited and is_compatible_override(derived, inherited))
        assert cause.old is not None
        old = self._checker.old_reader.signature(cause.path, cause.old)
        new = derived if cause.symbol == override else inherited
        types = [(s.result, [parameter.type for parameter in s.parameters]) if s else None for s in (old, new)]
        return old is not None and types[0] == types[1]

    def _check_base_methods(self, path: str) -> None:
        for edge in self._old_linker.edges_of(path):
            cause = self._causes_by_place.get((path, edge.source_ordinal))
            if cause is None or edge.kind is not EdgeKind.OVERRIDES or edge.target.is_constructor:
                continue
            name, new = cause.old.qualified_name if cause.old else cause.id, cause.symbol
            why = f"is no longer matched by {name}" if new else f"was implemented by the removed {name}"
            for base in self._current_symbols_matching(edge.target_path, edge.target):
                is_met = self._still_overrides(new, base, cause) if new else not self._must_be_implemented(base, cause)
                if base.id not in self._changed_ids and not is_met:
                    self._add(base, base.name_line, cause, why, edge.confidence).is_base_method = True

    def _current_symbols_matching(self, path: str, old: DefinitionLike) -> list[Symbol]:
        file = self._graph.file(path)
        symbols = self._graph.symbols_of_file(file.file_id) if file else []
        return [s for s in symbols if (s.qualified_name, s.signature) == (old.qualified_name, old.signature)]

    def _must_be_implemented(self, base: Symbol, cause: ChangedSymbol) -> bool:
        """Return whether a base method has no body, and the type that implemented it still exists."""
        owner, old = self._graph.owner(base), cause.old
        is_php_trait = owner is not None and owner.path.endswith(".php") and owner.signature.startswith("trait ")
        is_in_interface = owner is not None and owner.kind is SymbolKind.INTERFACE and not is_php_trait
        is_abstract = bool(_ABSTRACT_MARK.search(base.signature)) or is_in_interface
        type_id = f"{cause.path}::{old.qualified_name.rpartition('.')[0]}" if old else ""
        return is_abstract and type_id not in self._removed_ids

    def _check_import(self, file: Symbol, line: int, imported: str) -> None:
        """Look for removed names in the text of an import statement, since its edge leads only to a file."""
        lost = self._removed_by_path.get(imported)
        if not lost or (still_there := self._graph.file(imported)) is None:
            return
        lines = self._graph.lines(file.file_id)
        span = reversed(import_statement_lines(lines, line))
        named = {word: number for number in span for word in _WORD.findall(lines[number - 1]) if word in lost}
        for name, number in named.items():
            word = re.compile(rf"(?<![\w.]){re.escape(name)}\b(?![.(])")
            # The imported file may re-export the name from where it has moved to.
            if word.search(lines[number - 1]) and not word.search(self._graph.text(still_there.file_id)):
                self._add_removed_use(file, number, lost[name], EdgeKind.IMPORTS, Confidence.LIKELY)


def _became_private(cause: ChangedSymbol) -> bool:
    """In Java and Kotlin, no other file can use what is private. Another overload may take the call, though."""
    language, old, new = language_of(cause.path), cause.old, cause.symbol
    if not (language and language.family == "java" and old and new) or new.is_constructor or new.id.endswith(")"):
        return False
    return bool(_PRIVATE.match(new.signature)) and not _PRIVATE.match(old.signature)


def _names_method(line: str, name: str) -> bool:
    """A generated method's edge leads to its field, so only the text tells which method a line uses."""
    if name.endswith("="):  # It is one of Ruby's writers.
        return bool(re.search(rf"\.{re.escape(name[:-1])}\s*[-+*|&]*=(?![=~>])", line))
    return bool(re.search(rf"\b{re.escape(name)}\s*\(|::{re.escape(name)}\b", line))


def _old_definition_id(cause: ChangedSymbol) -> str:
    """Identify a definition by its position in the old file, because an overload's id changes with its types."""
    return f"{cause.path}#{cause.old_ordinal}"
