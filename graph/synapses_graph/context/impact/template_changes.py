"""Find the templates that still read a field or a method which a diff removes."""

from collections.abc import Iterator

from synapses_graph.context.impact.accessors import is_accessor_replaced, is_named_after
from synapses_graph.context.impact.breakages import Breakage
from synapses_graph.context.impact.diff import SymbolDiff
from synapses_graph.context.neighbours import edge_verb
from synapses_graph.index.graph import Graph
from synapses_graph.index.old_revision import OldRevisionLinker
from synapses_graph.model import MAX_SYMBOLS_PER_FILE, Confidence, EdgeKind, file_key_range
from synapses_graph.sources.changes import map_unchanged_lines
from synapses_graph.wiring.join.edges import Joiner
from synapses_graph.wiring.rows import FileRows, MemberPathRow


def broken_template_reads(
    graph: Graph, diff: SymbolDiff, old_linker: OldRevisionLinker, old_files: list[FileRows], templates: dict[str, int]
) -> Iterator[Breakage]:
    removed = {(item.path, item.old_ordinal): item for item in diff.symbols if item.old and not item.symbol}
    if not removed or not any(type(row) is MemberPathRow for file in old_files for row in file.rows):
        return
    paths, breakages = {file.file_id: file.path for file in old_files}, dict[tuple[int, str], Breakage]()
    joiner = Joiner(old_files, templates)
    for source, kind, target, old_line, surety in joiner.template_reads(old_linker.types()):
        if target in joiner.declared:
            continue
        target_path, ordinal, member = old_linker.locate(target)
        cause, path = removed.get((target_path, ordinal)), paths[source // MAX_SYMBOLS_PER_FILE]
        if cause is None or (file := graph.file(path)) is None:
            continue
        change = diff.files.get(path)
        line = map_unchanged_lines(change.old_text, graph.text(file.file_id)).get(old_line) if change else old_line
        now = [graph.symbol(e.target) for e in graph.edges_from(*file_key_range(file.file_id)) if e.line == line]
        if not line or is_accessor_replaced(member.name, target_path, graph.lines(file.file_id)[line - 1], now):
            continue
        # The member may have moved to a base, and a template reads a renamed field through its getter.
        if not any(is_named_after(symbol.name, member.name) for symbol in now):
            confidence = Confidence(surety)
            why = f"{edge_verb(EdgeKind(kind), confidence)} the removed {member.qualified_name}"
            breakages.setdefault((file.key, why), Breakage(file, cause, why, confidence, set())).lines.add(line)
    yield from breakages.values()
