"""Divide a project's code into a given number of parts, as a person would: by folders, the large and shallow first."""

from collections import defaultdict

from synapses_graph.context.request import files_in_scope
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol
from synapses_graph.search.lookup import module_name
from synapses_graph.sources.selection import PathTest

Parts = dict[str, list[Symbol]]  # A folder (with its `/`), the rest of one (`/*`) or one file, and the files in it.
_Offer = tuple[float, str, list[Symbol]]  # A weight, and the child that could become a part.

# Chosen by eye: a small folder near the top tells more of a project than a long file deep inside.
_SHARE_A_LEVEL_DOWN, _SHARE_FOR_A_FILE = 0.4, 0.15


def parts_of(graph: Graph, limit: int, in_scope: PathTest | None, *, keeps_folders: bool = False) -> Parts:
    """With `keeps_folders`, files become parts only if all of them can, or in a folder that has most of the code."""
    files = files_in_scope(graph, in_scope)
    files = [file for file in files if is_code(file.path)] or files
    return _divide(files, limit, _small_folders(files) if keeps_folders and len(files) > limit else set())


def _small_folders(files: list[Symbol]) -> set[str]:
    by_folder: Parts = defaultdict(list)
    for file in files:
        by_folder[file.path[: file.path.rfind("/") + 1]].append(file)
    half = _product_lines(files) / 2
    return {folder for folder, inner in by_folder.items() if _product_lines(inner) < half}


def lines_in(files: list[Symbol]) -> int:
    return sum(file.end_line for file in files)


def _divide(files: list[Symbol], limit: int, whole: set[str]) -> Parts:
    """Keep taking the weightiest folder or file out of its part, but no file out of a folder in `whole`."""
    folders: Parts = {"": files} if files else {}
    finished: Parts = {}
    offers: dict[str, _Offer] = {}
    shares = {"": 1.0}
    while folders and len(folders) + len(finished) < limit:
        offers = {path: offers.get(path) or _best_offer(path, inner, path in whole) for path, inner in folders.items()}
        folder = max(offers, key=lambda path: (offers[path][0] * shares[path], path))
        weight, child, taken = offers.pop(folder)
        if weight < 0:
            break
        if rest := [file for file in folders.pop(folder) if not _is_in(file, child)]:
            folders[folder] = rest
        (folders if child.endswith("/") and not is_all_tests(taken) else finished)[child] = taken
        # A chain of single folders, such as `java/org/acme/`, counts as one level.
        has_siblings = len(taken) < sum(file.path.startswith(folder) for file in files)
        shares[child] = shares[folder] * (_SHARE_A_LEVEL_DOWN if has_siblings else 1)
    return {_label(path, inner, files): inner for path, inner in (finished | folders).items()}


def _best_offer(folder: str, files: list[Symbol], is_whole: bool) -> _Offer:
    children: Parts = defaultdict(list)
    for file in files:
        name, slash, _ = file.path[len(folder) :].partition("/")
        children[folder + name + slash].append(file)
    offers = [(_weight(p, inner, files), p, inner) for p, inner in children.items() if p.endswith("/") or not is_whole]
    return max(offers, key=lambda offer: offer[:2], default=(-1, "", []))


def _weight(path: str, taken: list[Symbol], among: list[Symbol]) -> float:
    """A folder of tests weighs as much as what it hides, so it is soon out of the way."""
    if not path.endswith("/"):
        return _product_lines(taken) * _SHARE_FOR_A_FILE
    return _product_lines(among if is_all_tests(taken) else taken)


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
