"""Find what a diff breaks: uses of what it takes away, calls that no longer fit, and contracts no longer met."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.context.impact.calls import CallChecker, Finding, Site, is_checked_as_a_call
from synapses_graph.context.impact.diff import SIGNATURE_CHANGES, Change, Changed, Diff
from synapses_graph.context.impact.headers import statement_lines
from synapses_graph.context.neighbours import verb
from synapses_graph.index.graph import Graph
from synapses_graph.index.old_revision import FormerEdge, FormerIndex
from synapses_graph.languages import language_of, module_stem
from synapses_graph.languages.signatures.fitting import can_stand_for
from synapses_graph.languages.signatures.parameters import Defined
from synapses_graph.model import CALLABLE_KINDS, Confidence, EdgeKind, Kind, Symbol, key_range, symbol_key
from synapses_graph.sources.changes import kept_lines

_MAX_IMPORT_LINES = 40
_HAS_NO_BODY = re.compile(r"\babstract\b|= 0$")
_WORD = re.compile(r"[\w$]+")


class Break(Struct):
    user: Symbol
    cause: Changed
    why: str
    confidence: Confidence
    lines: set[int]
    is_contract: bool = False  # The user is a method that the cause used to override.
    is_doubt: bool = False  # The call is proven, but whether it still fits is not.


def find_breaks(graph: Graph, root_name: str, diff: Diff) -> list[Break]:
    return _Search(graph, root_name, diff).run()


class _Search:
    def __init__(self, graph: Graph, root_name: str, diff: Diff) -> None:
        self._graph = graph
        self._diff = diff
        self._former = FormerIndex(graph, root_name, diff.former)
        self._calls = CallChecker(graph, diff)
        causes = [item for item in diff.symbols if item.change is Change.REMOVED or item.change in SIGNATURE_CHANGES]
        self._causes = {(cause.path, cause.old_ordinal): cause for cause in causes}
        self._removed = {cause.id for cause in causes if cause.symbol is None}
        self._changed = {item.id for item in diff.symbols if item.change is not Change.EDITED}
        self._lost = {lost.old.name: lost for lost in reversed(diff.lost_names) if lost.old}
        self._lost_by_path: dict[str, dict[str, Changed]] = defaultdict(dict)
        for cause in (*causes, *diff.lost_names):
            if cause.old and not cause.symbol and not cause.old.parent:
                self._lost_by_path[cause.path].setdefault(cause.old.name, cause)
        self._former_sites: dict[str, list[Site]] = defaultdict(list)  # By the id of a function, or of a class.
        self._found: dict[tuple[int, str, str], Break] = {}

    def run(self) -> list[Break]:
        for file in self._suspects():
            self._check(file)
        for path in sorted({path for path, _ in self._causes}):
            self._check_contracts(path)
        for finding in self._findings():
            site, is_guess = finding.site, finding.site.confidence is Confidence.POSSIBLE
            why = f"{verb(EdgeKind.CALLS if site.is_call else EdgeKind.REFERENCES, site.confidence)} {finding.name}"
            found = self._add(site.user, site.line, finding.cause, f"{why}, which {finding.reason}", site.confidence)
            found.is_doubt = not finding.is_broken and not is_guess
        self._add_guesses()
        return sorted(self._found.values(), key=lambda item: (item.user.is_test, item.user.id, item.cause.id, item.why))

    def _findings(self) -> Iterator[Finding]:
        for cause in self._causes.values():
            is_function = cause.old is not None and cause.old.kind in CALLABLE_KINDS and not cause.old.is_constructor
            if cause.change in (Change.BECAME_PROPERTY, Change.BECAME_METHOD):
                yield from self._calls.of_property(cause, self._former_sites[_former_id(cause)])
            elif is_function and is_checked_as_a_call(cause, self._calls.new):
                yield from self._calls.of_function(cause, self._former_sites[_former_id(cause)])
        yield from self._calls.of_constructors(self._former_sites)

    def _add_guesses(self) -> None:
        """Calls that are known by name alone may have meant what was removed."""
        proven = {(item.user.file_id, line) for item in self._found.values() for line in item.lines}
        by_name = {
            (cause.old.name, language.family): cause
            for cause in reversed(self._causes.values())
            if cause.old and not cause.symbol and cause.old.kind not in (Kind.FILE, Kind.VARIABLE)
            if (language := language_of(cause.path)) and not cause.old.is_constructor
        }
        for (name, _), cause in by_name.items():
            for site in self._calls.guessed_sites(cause.path, name, is_test=bool(cause.old and cause.old.is_test)):
                if (site.user.file_id, site.line) not in proven:
                    self._add_use(site.user, site.line, cause, EdgeKind.CALLS, site.confidence)

    def _add(self, user: Symbol, line: int, cause: Changed, why: str, confidence: Confidence) -> Break:
        found = self._found.setdefault((user.key, cause.id, why), Break(user, cause, why, confidence, set()))
        found.lines.add(line)
        return found

    def _add_use(self, user: Symbol, line: int, cause: Changed, kind: EdgeKind, confidence: Confidence) -> None:
        """One entry stands for all the ways in which a symbol uses what is gone."""
        name = cause.old.qualified_name if cause.old else cause.id
        is_unexported = cause.change is Change.UNEXPORTED
        what = f"{name}, which {cause.path} no longer exports" if is_unexported else f"the removed {name}"
        key = (user.key, cause.id, str(confidence is Confidence.POSSIBLE))
        found = self._found.setdefault(key, Break(user, cause, f"{verb(kind, confidence)} {what}", confidence, set()))
        found.lines.add(line)

    def _suspects(self) -> Iterator[Symbol]:
        """Linking is the dear part, so only files that could name a cause get it. A constructor goes by its class."""
        graph, causes = self._graph, [*self._causes.values(), *self._diff.lost_names]
        if not causes:
            return
        file_ids = self._former.readers({cause.path for cause in causes})
        file_ids |= {file.file_id for path in self._diff.files if (file := graph.file(path))}
        names = {module_stem(cause.path).rpartition("/")[2] for cause in causes if cause.id == cause.path}
        for old in filter(None, (cause.old for cause in causes)):
            names.update(old.qualified_name.split(".")[-2 if old.is_constructor else -1 :])
        # A name with no word in it, such as an operator, could be anywhere.
        words = {next(iter(_WORD.findall(name)), "default") for name in names}
        for file_id in sorted(file_ids):
            if "default" in words or not words.isdisjoint(_WORD.findall(graph.text(file_id))):
                yield graph.symbol(symbol_key(file_id))

    def _check(self, file: Symbol) -> None:
        """Go through the uses that the file would have had, and that are still written as they were."""
        graph, change = self._graph, self._diff.files.get(file.path)
        places = kept_lines(change.old_text, graph.text(file.file_id)) if change else None
        edges = sorted(self._former.edges_of(file), key=lambda edge: (edge.kind, edge.line, edge.path, edge.ordinal))
        kept = [(edge.line if places is None else places.get(edge.line, 0), edge) for edge in edges]
        kept = [(line, edge) for line, edge in kept if line]
        now = [(edge.line, graph.symbol(edge.target)) for edge in graph.edges_from(*key_range(file.file_id))]
        resolved = {(line, target.name) for line, target in now}
        # A namesake that the line used before is not where a definition has moved to.
        before = {(line, edge.path, edge.target.qualified_name) for line, edge in kept}
        gained = {(line, to.name): to for line, to in now if (line, to.path, to.qualified_name) not in before}
        for (line, edge), user in zip(kept, graph.symbols_at(file.file_id, [line for line, _ in kept]), strict=True):
            if edge.kind.properties.section is None:
                continue
            if cause := self._causes.get((edge.path, edge.ordinal)):
                self._check_use(Site(user, line, edge.confidence), edge, cause, gained.get((line, edge.target.name)))
            elif (line, edge.target.name) not in resolved and edge.confidence is not Confidence.POSSIBLE:
                words = _WORD.findall(graph.lines(file.file_id)[line - 1]) if self._lost else ()
                if lost := next((self._lost[word] for word in words if word in self._lost), None):
                    self._add_use(user, line, lost, edge.kind, edge.confidence)
            if edge.kind is EdgeKind.IMPORTS:
                self._check_import(file, line, edge.path)

    def _check_use(self, site: Site, edge: FormerEdge, cause: Changed, target_now: Symbol | None) -> None:
        class_id = f"{cause.path}::{edge.target.qualified_name.rpartition('.')[0]}"
        # Another overload is not where the definition has moved to.
        if not cause.symbol and target_now and (target_now.path != edge.path or target_now.kind is Kind.FILE):
            return
        if edge.kind is EdgeKind.OVERRIDES and cause.symbol:
            if site.user.id not in self._changed and not self._still_overrides(site.user, cause.symbol, cause):
                why = f"{verb(edge.kind, edge.confidence)} {edge.target.qualified_name} as before its signature changed"
                self._add(site.user, site.line, cause, why, edge.confidence)
        elif edge.target.is_constructor and class_id not in self._removed:
            self._former_sites[class_id] += [site] if edge.kind is EdgeKind.CALLS else []
        elif is_checked_as_a_call(cause, self._calls.new) and (cause.symbol or edge.kind is EdgeKind.CALLS):
            self._former_sites[_former_id(cause)] += [site] if edge.kind is EdgeKind.CALLS else []
        else:
            self._add_use(site.user, site.line, cause, edge.kind, edge.confidence)

    def _still_overrides(self, override: Symbol, base: Symbol, cause: Changed) -> bool:
        """A compiler wants the same types. Elsewhere the override has to take the calls that its base takes."""
        if override.is_constructor or cause.change not in (Change.SIGNATURE, Change.EXTENDED):
            return override.is_constructor
        ours, theirs = (self._calls.new.signature(each.path, each) for each in (override, base))
        language = language_of(cause.path)
        if language is None or not (language.is_typed or language.has_overloads):
            is_lenient = language is not None and language.family == "typescript" and cause.symbol == base
            if ours and theirs and is_lenient:  # An override may leave out the last parameters.
                return sum(each.is_required for each in ours.parameters) <= len(theirs.parameters)
            return bool(ours and theirs and can_stand_for(ours, theirs))
        assert cause.old is not None
        old, new = self._calls.old.signature(cause.path, cause.old), ours if cause.symbol == override else theirs
        types = [(s.result, [parameter.type for parameter in s.parameters]) if s else None for s in (old, new)]
        return old is not None and types[0] == types[1]

    def _check_contracts(self, path: str) -> None:
        for edge in self._former.edges_of(path):
            cause = self._causes.get((path, edge.source_ordinal))
            if cause is None or edge.kind is not EdgeKind.OVERRIDES or edge.target.is_constructor:
                continue
            name = cause.old.qualified_name if cause.old else cause.id
            why = f"is no longer matched by {name}" if cause.symbol else f"was implemented by the removed {name}"
            for base in self._present(edge.path, edge.target):
                is_met = self._still_overrides(cause.symbol, base, cause) if cause.symbol else False
                if base.id not in self._changed and not is_met and (cause.symbol or self._is_required(base, cause)):
                    self._add(base, base.name_line, cause, why, edge.confidence).is_contract = True

    def _present(self, path: str, former: Defined) -> list[Symbol]:
        file = self._graph.file(path)
        symbols = self._graph.symbols_of_file(file.file_id) if file else []
        return [s for s in symbols if (s.qualified_name, s.signature) == (former.qualified_name, former.signature)]

    def _is_required(self, base: Symbol, cause: Changed) -> bool:
        """Whether the method has no body, and the type that implemented it is still there."""
        owner, old = self._graph.owner(base), cause.old
        is_abstract = bool(_HAS_NO_BODY.search(base.signature)) or (owner is not None and owner.kind is Kind.INTERFACE)
        type_id = f"{cause.path}::{old.qualified_name.rpartition('.')[0]}" if old else ""
        return is_abstract and type_id not in self._removed

    def _check_import(self, file: Symbol, line: int, imported: str) -> None:
        """An import's edge leads to a file, so the names that it takes are found in the text around it."""
        lost = self._lost_by_path.get(imported)
        if not lost or (still_there := self._graph.file(imported)) is None:
            return
        lines = self._graph.lines(file.file_id)
        span = list(statement_lines(lines, line))
        if lines[line - 1].lstrip().startswith("}"):
            span = [*range(max(line - _MAX_IMPORT_LINES, 1), line), *span]
        named = {word: number for number in reversed(span) for word in _WORD.findall(lines[number - 1]) if word in lost}
        for name, number in named.items():
            word = re.compile(rf"(?<![\w.]){re.escape(name)}\b(?![.(])")
            # The imported file may pass the name on from where it has moved to.
            if word.search(lines[number - 1]) and not word.search(self._graph.text(still_there.file_id)):
                self._add_use(file, number, lost[name], EdgeKind.IMPORTS, Confidence.LIKELY)


def _former_id(cause: Changed) -> str:
    """An overload's id changes with its types."""
    return f"{cause.path}#{cause.old_ordinal}"
