"""A map of the repository: its parts, what each depends on, and the symbols that the rest use most."""

from collections import Counter, defaultdict
from collections.abc import Callable

from synapses_graph.context.reply import Reply, bytes_allowed, counted, size_of, tokens_in
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import ORDINAL_BITS, Json, Kind, Symbol
from synapses_graph.search.lookup import module_name

_BYTES_PER_PART = 230
_MAX_PARTS = 400
_NAMES_PER_PART = 5
_DEPENDENCIES_PER_PART = 4
_FOOT_BYTES = 110
_DOC_CHARS = 100

Parts = dict[str, list[Symbol]]  # A folder (with its `/`), the rest of one (`/*`) or one file, and the files in it.


def overview(graph: Graph, budget: int, in_scope: Callable[[str], bool] | None) -> Reply:
    allowed = bytes_allowed(budget)
    files = sorted(
        graph.symbols(key for key, path in graph.file_keys() if in_scope is None or in_scope(path)), key=_path
    )
    files = [file for file in files if is_code(file.path)] or files
    parts = _describe(graph, _divide(files, min(max(allowed // _BYTES_PER_PART, 2), _MAX_PARTS)))
    text = f"# Map: {counted(len(files), 'file')}, {counted(_lines(files), 'line')}\n"
    if any(part["path"].endswith("*") for part in parts):
        text += "A path that ends in * is the rest of that folder.\n"
    kept, spent = [], size_of(text) + _FOOT_BYTES
    for part in sorted(parts, key=lambda part: (part["is_test"], -part["lines"], part["path"])):
        if spent + size_of(_entry(part)) <= allowed:
            spent += size_of(_entry(part))
            kept.append(part)
    kept.sort(key=lambda part: (part["is_test"], part["path"]))
    text += "".join(map(_entry, kept))
    omitted = []
    if len(kept) < len(parts):
        omitted.append({"what": "modules", "count": len(parts) - len(kept), "call": "this call with a scope"})
        text += f"\nOmitted: {counted(len(parts) - len(kept), 'smaller part')} -> this call with a scope\n"
    return Reply(text, {"files": len(files), "modules": kept, "tokens": tokens_in(text), "omitted": omitted})


def _path(file: Symbol) -> str:
    return file.path


def _lines(files: list[Symbol]) -> int:
    return sum(file.end_line for file in files)


def _divide(files: list[Symbol], limit: int) -> Parts:
    """Keep taking the largest folder or file out of the largest part of the product."""
    folders: Parts = {"": files} if files else {}
    finished: Parts = {}
    while folders and len(folders) + len(finished) < limit:
        folder = max(folders, key=lambda path: (_product_lines(folders[path]), path))
        child, taken = _next_to_take(folder, folders[folder])
        if rest := [file for file in folders.pop(folder) if not _is_in(file, child)]:
            folders[folder] = rest
        (folders if child.endswith("/") and not _is_test(taken) else finished)[child] = taken
    return {_label(path, inner, files): inner for path, inner in (finished | folders).items()}


def _next_to_take(folder: str, files: list[Symbol]) -> tuple[str, list[Symbol]]:
    """Folders of tests go first, whole, to be out of the way."""
    children: Parts = defaultdict(list)
    for file in files:
        name, slash, _ = file.path[len(folder) :].partition("/")
        children[folder + name + slash].append(file)
    return max(children.items(), key=lambda c: (c[0].endswith("/") and _is_test(c[1]), _lines(c[1]), c[0]))


def _is_in(file: Symbol, part: str) -> bool:
    return file.path.startswith(part) if part.endswith("/") else file.path == part


def _label(path: str, inner: list[Symbol], files: list[Symbol]) -> str:
    if len(inner) == 1:
        return inner[0].path
    return path if path and sum(_is_in(file, path) for file in files) == len(inner) else f"{path}*"


def _product_lines(files: list[Symbol]) -> int:
    return _lines([file for file in files if not file.is_test])


def _is_test(files: list[Symbol]) -> bool:
    return all(file.is_test for file in files)


def _describe(graph: Graph, parts: Parts) -> list[Json]:
    part_of = {file.file_id: path for path, files in parts.items() for file in files}
    dependencies: dict[str, Counter[str]] = defaultdict(Counter)
    for source, target in graph.file_imports():
        if source in part_of and target in part_of and part_of[source] != part_of[target]:
            dependencies[part_of[source]][part_of[target]] += 1
    uses = {key: count for key, count in graph.outside_uses().items() if key >> ORDINAL_BITS in part_of}
    used: dict[str, list[Symbol]] = defaultdict(list)
    for symbol in sorted(graph.symbols(uses), key=lambda symbol: (-uses[symbol.key], symbol.id)):
        if symbol.kind is not Kind.VARIABLE and "." not in symbol.qualified_name:
            used[part_of[symbol.file_id]].append(symbol)
    return [
        {
            "path": path,
            "files": len(files),
            "lines": _lines(files),
            "is_test": _is_test(files),
            "doc": _doc(path, files),
            "most_used": [symbol.id for symbol in used[path][:_NAMES_PER_PART]],
            "imports": sorted(dependencies[path], key=lambda other: (-dependencies[path][other], other)),
        }
        for path, files in parts.items()
    ]


def _doc(path: str, files: list[Symbol]) -> str:
    folder = path.removesuffix("*")
    speakers = (file for file in files if file.path == path or module_name(file.path) == folder[:-1].replace("/", "."))
    return next((file.doc for file in speakers if file.doc), "")


def _entry(part: Json) -> str:
    size = [counted(part["files"], "file")] * (part["files"] > 1) + [counted(part["lines"], "line")]
    doc = part["doc"] if len(part["doc"]) <= _DOC_CHARS else part["doc"][: _DOC_CHARS - 3] + "..."
    text = f"- {part['path']} ({', '.join(size + ['tests'] * part['is_test'])}){doc and ': '}{doc}\n"
    if part["most_used"]:
        text += f"  most used: {', '.join(name.partition('::')[2] for name in part['most_used'])}\n"
    if imports := part["imports"]:
        more = f" and {len(imports) - _DEPENDENCIES_PER_PART} more" if len(imports) > _DEPENDENCIES_PER_PART else ""
        text += f"  imports: {', '.join(imports[:_DEPENDENCIES_PER_PART])}{more}\n"
    return text
