"""Build a map of the project: its parts, what each depends on, and the symbols that other files use most."""

from collections import Counter, defaultdict

from synapses_graph.context.map_parts import (
    FilesByMapPart,
    divide_into_parts,
    is_all_tests,
    package_docstring,
    total_lines,
)
from synapses_graph.context.reply import Reply, bytes_allowed, count_noun, join_first_few, tokens_in, utf8_size
from synapses_graph.index.graph import Graph
from synapses_graph.model import ORDINAL_BITS, Json, Symbol, SymbolKind
from synapses_graph.sources.selection import PathPredicate

_TYPICAL_MAP_ENTRY_BYTES = 230
_MAX_MAP_PARTS = 400
_MAX_NAMES_PER_PART = 5
_MAX_IMPORTS_PER_PART = 4
_FOOTER_BYTES = 110
_MAX_SHOWN_DOC_CHARS = 100


def project_map(graph: Graph, budget: int, in_scope: PathPredicate | None) -> Reply:
    allowed = bytes_allowed(budget)
    divided = divide_into_parts(graph, min(max(allowed // _TYPICAL_MAP_ENTRY_BYTES, 2), _MAX_MAP_PARTS), in_scope)
    files, parts = [file for inner in divided.values() for file in inner], map_parts_json(graph, divided)
    text = f"# Map: {count_noun(len(files), 'file')}, {count_noun(total_lines(files), 'line')}\n"
    if any(part["path"].endswith("*") for part in parts):
        text += "A path that ends in * is the rest of that folder.\n"
    shown, spent = [], utf8_size(text) + _FOOTER_BYTES
    for part in sorted(parts, key=lambda part: (part["is_test"], -part["lines"], part["path"])):
        if spent + utf8_size(_format_map_part(part)) <= allowed:
            spent += utf8_size(_format_map_part(part))
            shown.append(part)
    shown.sort(key=lambda part: (part["is_test"], part["path"]))
    text += "".join(map(_format_map_part, shown))
    omitted = []
    if len(shown) < len(parts):
        omitted.append({"what": "modules", "count": len(parts) - len(shown), "call": "this call with a scope"})
        text += f"\nOmitted: {count_noun(len(parts) - len(shown), 'smaller part')} -> this call with a scope\n"
    return Reply(text, {"files": len(files), "modules": shown, "tokens": tokens_in(text), "omitted": omitted})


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
