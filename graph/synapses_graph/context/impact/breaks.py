"""Find what a diff breaks: uses of what it takes away, calls that it has not updated, and contracts no longer met."""

import re
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.context.impact.diff import Change, Changed, Diff
from synapses_graph.context.impact.signatures import call_text, statement_lines
from synapses_graph.context.neighbours import verb
from synapses_graph.index.former import FormerEdge, FormerIndex
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of, module_stem
from synapses_graph.model import Confidence, EdgeKind, Kind, Symbol, key_range, symbol_key
from synapses_graph.sources.changes import kept_lines

_BREAKING = {
    Change.REMOVED: set(EdgeKind) - {EdgeKind.CONTAINS},
    Change.SIGNATURE: {EdgeKind.CALLS, EdgeKind.OVERRIDES},
}
_MAX_IMPORT_LINES = 40
_HAS_NO_BODY = re.compile(r"\babstract\b|= 0$")


class Break(Struct):
    user: Symbol
    cause: Changed
    kind: EdgeKind | None  # None if the user is a method that the cause used to override.
    confidence: Confidence
    lines: list[int]

    @property
    def why(self) -> str:
        name = self.cause.old.qualified_name if self.cause.old else self.cause.id
        if self.kind is None:
            return f"is no longer matched by {name}" if self.cause.symbol else f"was implemented by the removed {name}"
        what = {
            Change.SIGNATURE: f"{name} as before its signature changed",
            Change.UNEXPORTED: f"{name}, which {self.cause.path} no longer exports",
        }
        return f"{verb(self.kind, self.confidence)} {what.get(self.cause.change, f'the removed {name}')}"


def find_breaks(graph: Graph, root_name: str, diff: Diff) -> list[Break]:
    causes = [item for item in diff.symbols if item.change in _BREAKING]
    return _Search(graph, root_name, diff, causes).run() if causes or diff.lost_names else []


class _Search:
    def __init__(self, graph: Graph, root_name: str, diff: Diff, causes: list[Changed]) -> None:
        self._graph = graph
        self._diff = diff
        self._former = FormerIndex(graph, root_name, diff.former)
        self._causes = {(cause.path, cause.old_ordinal): cause for cause in causes}
        self._found: dict[tuple[int, str, bool], Break] = {}

    def run(self) -> list[Break]:
        for file in self._suspects():
            self._check(file)
        for path in sorted({path for path, _ in self._causes}):
            self._check_contracts(path)
        proven = {(item.user.file_id, line) for item in self._found.values() for line in item.lines}
        for cause in self._causes.values():
            for user, line, confidence in self._present_calls(cause):
                if (user.file_id, line) not in proven and not (cause.symbol and self._is_updated(user, line, cause)):
                    self._add(user, line, cause, EdgeKind.CALLS, confidence)
        return sorted(self._found.values(), key=lambda item: (item.user.is_test, item.user.id, item.cause.id))

    def _add(self, user: Symbol, line: int, cause: Changed, kind: EdgeKind | None, confidence: Confidence) -> None:
        key = (user.key, cause.id, confidence is Confidence.POSSIBLE)
        lines = self._found.setdefault(key, Break(user, cause, kind, confidence, [])).lines
        lines[:] = sorted({*lines, line})

    def _suspects(self) -> Iterator[Symbol]:
        """Linking is the dear part, so only files that could name a cause get it. A constructor goes by its class."""
        graph, causes = self._graph, [*self._causes.values(), *self._diff.lost_names]
        file_ids = self._former.readers({cause.path for cause in causes})
        file_ids |= {file.file_id for path in self._diff.files if (file := graph.file(path))}
        names = {module_stem(cause.path).rpartition("/")[2] for cause in causes if cause.id == cause.path}
        for old in filter(None, (cause.old for cause in causes)):
            names.update(old.qualified_name.split(".")[-1 - old.is_constructor :])
        for file_id in sorted(file_ids):
            text = graph.text(file_id)
            if "default" in names or any(name in text for name in names):
                yield graph.symbol(symbol_key(file_id))

    def _check(self, file: Symbol) -> None:
        """Go through the uses that the file would have had, and that are still written as they were."""
        graph, change = self._graph, self._diff.files.get(file.path)
        places = kept_lines(change.old_text, graph.text(file.file_id)) if change else None
        now: dict[tuple[int, str], Symbol] = {}
        for present in graph.edges_from(*key_range(file.file_id)):
            now[present.line, graph.symbol(present.target).name] = graph.symbol(present.target)
        edges = sorted(self._former.edges_of(file), key=lambda edge: (edge.kind, edge.line, edge.path, edge.ordinal))
        kept = [(edge.line if places is None else places.get(edge.line, 0), edge) for edge in edges]
        kept = [(line, edge) for line, edge in kept if line]
        for (line, edge), user in zip(kept, graph.symbols_at(file.file_id, [line for line, _ in kept]), strict=True):
            if cause := self._cause_of(file, line, edge, now.get((line, edge.target.name))):
                self._add(user, line, cause, edge.kind, edge.confidence)
        for cause in (*self._causes.values(), *self._diff.lost_names):
            imports = [line for line, edge in kept if edge.kind is EdgeKind.IMPORTS and edge.path == cause.path]
            for line in self._importing_lines(file, cause, imports):
                self._add(file, line, cause, EdgeKind.IMPORTS, Confidence.LIKELY)

    def _cause_of(self, file: Symbol, line: int, edge: FormerEdge, target_now: Symbol | None) -> Changed | None:
        cause = self._causes.get((edge.path, edge.ordinal))
        if cause is None and target_now is None and edge.confidence is not Confidence.POSSIBLE:
            words = re.findall(r"\w+", self._graph.lines(file.file_id)[line - 1])
            return next((lost for lost in self._diff.lost_names if lost.old and lost.old.name in words), None)
        if cause is None or edge.kind not in _BREAKING[cause.change]:
            return None
        if cause.symbol is not None:
            return None if self._is_updated(file, line, cause) else cause
        # Another overload, or the class without its constructor, is not where the definition has moved to.
        has_moved = target_now is not None and (target_now.path != edge.path or target_now.kind is Kind.FILE)
        is_implicit = edge.target.is_constructor and "()" in edge.target.signature and target_now is not None
        return None if has_moved or is_implicit else cause

    def _check_contracts(self, path: str) -> None:
        changed = {item.id for item in self._diff.symbols if item.change is not Change.EDITED}
        for edge in self._former.edges_of(path):
            cause, file = self._causes.get((path, edge.source_ordinal)), self._graph.file(edge.path)
            if cause is None or file is None or edge.kind is not EdgeKind.OVERRIDES or edge.target.is_constructor:
                continue
            for base in self._graph.symbols_of_file(file.file_id):
                is_it = (base.qualified_name, base.signature) == (edge.target.qualified_name, edge.target.signature)
                if is_it and base.id not in changed and (cause.symbol or self._is_required(base, cause)):
                    self._add(base, base.name_line, cause, None, edge.confidence)

    def _is_required(self, base: Symbol, cause: Changed) -> bool:
        """Whether the method has no body, and the type that implemented it is still there."""
        owner, old = self._graph.owner(base), cause.old
        is_abstract = bool(_HAS_NO_BODY.search(base.signature)) or (owner is not None and owner.kind is Kind.INTERFACE)
        type_id = f"{cause.path}::{old.qualified_name.rpartition('.')[0]}" if old else ""
        return is_abstract and all(other.id != type_id for other in self._causes.values())

    def _importing_lines(self, file: Symbol, cause: Changed, import_lines: list[int]) -> list[int]:
        """An import's edge leads to a file, so the name that it takes is found in the text around it."""
        old, still_there = cause.old, self._graph.file(cause.path)
        if old is None or cause.symbol or old.parent or not import_lines or not still_there:
            return []
        word = re.compile(rf"(?<![\w.]){re.escape(old.name)}\b(?![.(])")
        if word.search(self._graph.text(still_there.file_id)):  # It may pass the name on from where it has moved to.
            return []
        lines = self._graph.lines(file.file_id)
        spans = [statement_lines(lines, line) for line in import_lines]
        spans += [range(max(n - _MAX_IMPORT_LINES, 1), n) for n in import_lines if lines[n - 1].lstrip()[:1] == "}"]
        return sorted({number for span in spans for number in span if word.search(lines[number - 1])})[:1]

    def _is_updated(self, place: Symbol, line: int, cause: Changed) -> bool:
        """Whether the diff rewrites the call, or the override's header, that begins on this line."""
        change, lines = self._diff.files.get(place.path), self._graph.lines(place.file_id)
        if change is None or cause.old is None:
            return False
        if written := call_text(lines, line, cause.old.name):
            return written not in "".join(change.old_text.split())
        return not set(statement_lines(lines, line)).isdisjoint(change.added)

    def _present_calls(self, cause: Changed) -> Iterator[tuple[Symbol, int, Confidence]]:
        """Yield those that the past cannot show: on lines that the diff edits, and those known by name alone."""
        graph, language, old = self._graph, language_of(cause.path), cause.old
        for edge in graph.edges_to(cause.symbol.key, EdgeKind.CALLS) if cause.symbol else ():
            yield graph.symbol(edge.source), edge.line, edge.confidence
        if old is not None and language is not None and old.kind not in (Kind.FILE, Kind.VARIABLE):
            for source, line in graph.unresolved_calls_named(old.name, language.family):
                if graph.symbol(source).is_test or not old.is_test:
                    yield graph.symbol(source), line, Confidence.POSSIBLE
