"""Divide a project's code into a given number of parts, as a person would: by folders, the largest most finely."""

from collections import defaultdict
from collections.abc import Callable

from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol
from synapses_graph.search.lookup import module_name

Parts = dict[str, list[Symbol]]  # A folder (with its `/`), the rest of one (`/*`) or one file, and the files in it.


def parts_of(graph: Graph, limit: int, in_scope: Callable[[str], bool] | None) -> Parts:
    keys = (key for key, path in graph.file_keys() if in_scope is None or in_scope(path))
    files = sorted(graph.symbols(keys), key=lambda file: file.path)
    return _divide([file for file in files if is_code(file.path)] or files, limit)


def lines_in(files: list[Symbol]) -> int:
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
        (folders if child.endswith("/") and not is_all_tests(taken) else finished)[child] = taken
    return {_label(path, inner, files): inner for path, inner in (finished | folders).items()}


def _next_to_take(folder: str, files: list[Symbol]) -> tuple[str, list[Symbol]]:
    """Folders of tests go first, whole, to be out of the way."""
    children: Parts = defaultdict(list)
    for file in files:
        name, slash, _ = file.path[len(folder) :].partition("/")
        children[folder + name + slash].append(file)
    return max(children.items(), key=lambda c: (c[0].endswith("/") and is_all_tests(c[1]), lines_in(c[1]), c[0]))


def _is_in(file: Symbol, part: str) -> bool:
    return file.path.startswith(part) if part.endswith("/") else file.path == part


def _label(path: str, inner: list[Symbol], files: list[Symbol]) -> str:
    if len(inner) == 1:
        return inner[0].path
    return path if path and sum(_is_in(file, path) for file in files) == len(inner) else f"{path}*"


def _product_lines(files: list[Symbol]) -> int:
    return lines_in([file for file in files if not file.is_test])


def is_all_tests(files: list[Symbol]) -> bool:
    return all(file.is_test for file in files)


def doc_of(path: str, files: list[Symbol]) -> str:
    folder = path.removesuffix("*")
    speakers = (file for file in files if file.path == path or module_name(file.path) == folder[:-1].replace("/", "."))
    return next((file.doc for file in speakers if file.doc), "")
