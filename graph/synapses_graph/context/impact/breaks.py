"""Find the uses that a diff breaks: of what it removes, and of signatures that it changes without updating the call."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from synapses_graph.context.impact.diff import Change, Changed, Diff
from synapses_graph.context.impact.signatures import statement_lines
from synapses_graph.context.neighbours import verb
from synapses_graph.index.former import FormerIndex
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of, module_stem
from synapses_graph.model import Confidence, EdgeKind, Kind, Symbol, key_range, symbol_key
from synapses_graph.sources.changes import kept_lines

_BREAKING = {Change.REMOVED: set(EdgeKind) - {EdgeKind.CONTAINS}, Change.SIGNATURE: {EdgeKind.CALLS}}
_MAX_IMPORT_LINES = 40


class Break(Struct):
    user: Symbol
    cause: Changed
    kind: EdgeKind
    confidence: Confidence
    lines: list[int]

    @property
    def why(self) -> str:
        name = self.cause.old.qualified_name if self.cause.old else self.cause.id
        what = f"{name} as before its signature changed" if self.cause.symbol else f"the removed {name}"
        return f"{verb(self.kind, self.confidence)} {what}"


_Use = tuple[int, Changed, EdgeKind, Confidence]  # With its line in the working tree.


def find_breaks(graph: Graph, root_name: str, diff: Diff) -> list[Break]:
    causes = {(c.path, c.old_ordinal): c for c in diff.symbols if c.change in _BREAKING}
    if not causes:
        return []
    former = FormerIndex(graph, root_name, diff.former)
    file_ids = former.readers({path for path, _ in causes})
    file_ids |= {file.file_id for path in diff.files if (file := graph.file(path))}
    found: dict[tuple[int, str, bool], Break] = {}

    def add(user: Symbol, line: int, cause: Changed, kind: EdgeKind, confidence: Confidence) -> None:
        key = (user.key, cause.id, confidence is Confidence.POSSIBLE)
        lines = found.setdefault(key, Break(user, cause, kind, confidence, [])).lines
        lines[:] = sorted({*lines, line})

    for file in _mentioning(graph, sorted(file_ids), list(causes.values())):
        uses = sorted(_former_uses(graph, former, diff, file, causes), key=lambda use: (use[2], use[0], use[1].id))
        for use, user in zip(uses, graph.symbols_at(file.file_id, [line for line, *_ in uses]), strict=True):
            add(user, *use)
    proven = {(item.user.file_id, line) for item in found.values() for line in item.lines}
    for cause in causes.values():
        for user, line in _calls_by_name(graph, cause):
            if (user.file_id, line) not in proven and not (cause.symbol and _is_updated(graph, diff, user, line)):
                add(user, line, cause, EdgeKind.CALLS, Confidence.POSSIBLE)
    return sorted(found.values(), key=lambda item: (item.user.is_test, item.user.id, item.cause.id))


def _mentioning(graph: Graph, file_ids: list[int], causes: list[Changed]) -> Iterator[Symbol]:
    """Linking is the dear part, so only files that could name a cause get it. A constructor goes by its class."""
    removed_files = [module_stem(cause.path).rpartition("/")[2] for cause in causes if cause.id == cause.path]
    olds = [cause.old for cause in causes if cause.old]
    names = {
        *removed_files,
        *(name for old in olds for name in old.qualified_name.split(".")[-1 - old.is_constructor :]),
    }
    for file_id in file_ids:
        text = graph.text(file_id)
        if "default" in names or any(name in text for name in names):
            yield graph.symbol(symbol_key(file_id))


def _former_uses(
    graph: Graph, former: FormerIndex, diff: Diff, file: Symbol, causes: dict[tuple[str, int], Changed]
) -> Iterator[_Use]:
    """Yield those that are still written as they were, and have not found another target."""
    change, text = diff.files.get(file.path), graph.text(file.file_id)
    places = kept_lines(change.old_text, text) if change else None
    imports: dict[str, list[int]] = defaultdict(list)
    now = {(edge.line, graph.symbol(edge.target).name) for edge in graph.edges_from(*key_range(file.file_id))}
    for old_line, kind, path, ordinal, confidence in former.edges_into_former(file.path, file.file_id):
        line, cause = old_line if places is None else places.get(old_line), causes.get((path, ordinal))
        if line is not None and kind is EdgeKind.IMPORTS:
            imports[path].append(line)
        if line is None or cause is None or cause.old is None or kind not in _BREAKING[cause.change]:
            continue
        is_settled = _is_updated(graph, diff, file, line) if cause.symbol else (line, cause.old.name) in now
        if not is_settled:
            yield line, cause, kind, confidence
    for cause in causes.values():
        for line in _importing_lines(graph, file, cause, imports.get(cause.path, [])):
            yield line, cause, EdgeKind.IMPORTS, Confidence.LIKELY


def _importing_lines(graph: Graph, file: Symbol, cause: Changed, import_lines: list[int]) -> list[int]:
    """An import's edge leads to a file, so the name that it takes is found in the text around it."""
    old, still_there = cause.old, graph.file(cause.path)
    if old is None or cause.symbol or old.parent or not import_lines or not still_there:
        return []
    word = re.compile(rf"(?<![\w.]){re.escape(old.name)}\b(?![.(])")
    if word.search(graph.text(still_there.file_id)):  # It may pass the name on from where it has moved to.
        return []
    lines = graph.lines(file.file_id)
    spans = [statement_lines(lines, line) for line in import_lines]
    spans += [range(max(n - _MAX_IMPORT_LINES, 1), n) for n in import_lines if lines[n - 1].lstrip().startswith("}")]
    return sorted({number for span in spans for number in span if word.search(lines[number - 1])})[:1]


def _is_updated(graph: Graph, diff: Diff, place: Symbol, line: int) -> bool:
    """Whether the diff touches the call that begins on this line."""
    change = diff.files.get(place.path)
    if change is None or change.new_text != graph.text(place.file_id):
        return False
    span = statement_lines(graph.lines(place.file_id), line)
    return not set(span).isdisjoint(change.added) or not set(span[:-1]).isdisjoint(change.removed.values())


def _calls_by_name(graph: Graph, cause: Changed) -> Iterator[tuple[Symbol, int]]:
    language = language_of(cause.path)
    if cause.old is not None and language is not None and cause.old.kind not in (Kind.FILE, Kind.VARIABLE):
        for source, line in graph.unresolved_calls_named(cause.old.name, language.family):
            user = graph.symbol(source)
            if user.is_test or not cause.old.is_test:
                yield user, line
