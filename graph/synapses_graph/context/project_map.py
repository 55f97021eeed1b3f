"""Build a map of the project: its overview, its parts, what each depends on, and their most used symbols."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from synapses_graph.context.map_parts import (
    FilesByMapPart,
    divide_into_parts,
    is_all_tests,
    package_docstring,
    total_lines,
)
from synapses_graph.context.overview.sections import FIELDS, build_overview
from synapses_graph.context.reply import Reply, bytes_allowed, count_noun, join_first_few, tokens_in, utf8_size
from synapses_graph.context.request import files_in_scope, path_filter
from synapses_graph.hints import Hint
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import ORDINAL_BITS, Json, Symbol, SymbolKind

PARTS_HEADING = "\n## Parts\n"

_TYPICAL_MAP_ENTRY_BYTES = 230
_MAX_MAP_PARTS = 400
_MAX_NAMES_PER_PART = 5
_MAX_IMPORTS_PER_PART = 4
_FOOTER_BYTES = 90
_OVERVIEW_SHARE = 0.6
_MAX_SHOWN_DOC_CHARS = 100
_REST_REMARK = "A path that ends in * is the rest of that folder.\n"
_FOR_MORE = Hint("this call with a scope or a larger token_budget", "this command with --scope or a larger --budget")
_NOUNS = {field: field.replace("_", " ")[:-1] for field in FIELDS} | {
    "commands": "test command",
    "modules": "smaller part",
}


def project_map(graph: Graph, root: Path, budget: int, scope: Sequence[str]) -> Reply:
    in_scope = path_filter(graph, root, scope)
    allowed, every_file = bytes_allowed(budget), files_in_scope(graph, in_scope)
    files = [file for file in every_file if is_code(file.path)] or every_file
    text = f"# Map: {count_noun(len(files), 'file')}, {count_noun(total_lines(files), 'line')}\n"
    room = allowed - utf8_size(text) - _FOOTER_BYTES
    overview = build_overview(graph, root, every_file, int(room * _OVERVIEW_SHARE), is_scoped=in_scope is not None)
    room -= utf8_size(overview.text + PARTS_HEADING)
    limit = min(max(room // _TYPICAL_MAP_ENTRY_BYTES, 2), _MAX_MAP_PARTS)
    parts = map_parts_json(graph, divide_into_parts(graph, limit, in_scope))
    room -= utf8_size(_REST_REMARK) if any(part["path"].endswith("*") for part in parts) else 0
    shown = []
    for part in sorted(parts, key=lambda part: (part["is_test"], -part["lines"], part["path"])):
        if utf8_size(_format_map_part(part)) <= room:
            room -= utf8_size(_format_map_part(part))
            shown.append(part)
    shown.sort(key=lambda part: (part["is_test"], part["path"]))
    text += overview.text + (PARTS_HEADING if shown else "")
    text += _REST_REMARK if any(part["path"].endswith("*") for part in shown) else ""
    text += "".join(map(_format_map_part, shown))
    cut = {what: count for what, count in (overview.cut | {"modules": len(parts) - len(shown)}).items() if count}
    text += _footer(cut, allowed - utf8_size(text)) if cut else ""
    omitted = [_FOR_MORE.to_omission(what, count) for what, count in cut.items()]
    data = {"files": len(files), **overview.data, "modules": shown, "tokens": tokens_in(text), "omitted": omitted}
    return Reply(text, data)


def _footer(cut: dict[str, int], room: int) -> str:
    counts = ", ".join(count_noun(count, _NOUNS[what]) for what, count in cut.items())
    footer = f"\nOmitted: {counts} -> {_FOR_MORE}\n"
    return (
        footer if utf8_size(footer) <= room else f"\nOmitted: {count_noun(sum(cut.values()), 'item')} -> {_FOR_MORE}\n"
    )


def map_parts_json(graph: Graph, parts: FilesByMapPart) -> list[Json]:
    part_of = {file.file_id: path for path, files in parts.items() for file in files}
    dependencies: dict[str, Counter[str]] = defaultdict(Counter)
    for source, target in graph.file_import_pairs():
        if source in part_of and target in part_of and part_of[source] != part_of[target]:
            dependencies[part_of[source]][part_of[target]] += 1
    uses = {key: count for key, count in graph.cross_file_use_counts().items() if key >> ORDINAL_BITS in part_of}
    used: dict[str, list[Symbol]] = defaultdict(list)
    for symbol in sorted(graph.symbols(uses), key=lambda symbol: (-uses[symbol.key], symbol.id)):
        if symbol.kind is not SymbolKind.VARIABLE and "." not in symbol.qualified_name:
            used[part_of[symbol.file_id]].append(symbol)
    return [
        {
            "path": path,
            "files": len(files),
            "lines": total_lines(files),
            "is_test": is_all_tests(files),
            "doc": package_docstring(path, files),
            "most_used": [symbol.id for symbol in used[path][:_MAX_NAMES_PER_PART]],
            "imports": sorted(dependencies[path], key=lambda other: (-dependencies[path][other], other)),
        }
        for path, files in parts.items()
    ]


def _format_map_part(part: Json) -> str:
    size = f"{count_noun(part['files'], 'file')}, " if part["files"] > 1 else ""
    size += count_noun(part["lines"], "line") + (", tests" if part["is_test"] else "")
    doc = part["doc"] if len(part["doc"]) <= _MAX_SHOWN_DOC_CHARS else part["doc"][: _MAX_SHOWN_DOC_CHARS - 3] + "..."
    text = f"- {part['path']} ({size}){': ' if doc else ''}{doc}\n"
    if part["most_used"]:
        text += f"  most used: {', '.join(name.partition('::')[2] for name in part['most_used'])}\n"
    if part["imports"]:
        text += f"  imports: {join_first_few(part['imports'], _MAX_IMPORTS_PER_PART)}\n"
    return text
