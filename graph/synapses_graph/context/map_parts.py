"""Divide a project's files into a given number of parts by folder, splitting large and shallow folders first."""

from collections import defaultdict

from synapses_graph.context.request import files_in_scope
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol
from synapses_graph.search.lookup import is_under, module_name
from synapses_graph.sources.selection import PathPredicate

FilesByMapPart = dict[str, list[Symbol]]  # A part is a folder (`a/`), the rest of a folder (`a/*`) or one file.
_FolderSplit = tuple[float, str, list[Symbol]]  # A weight, and the path and files of a child that could become a part.

# These are chosen by eye. A small folder near the top tells more of a project than a long file deep inside.
_WEIGHT_PER_LEVEL, _SINGLE_FILE_WEIGHT = 0.4, 0.15


def divide_into_parts(
    graph: Graph, limit: int, in_scope: PathPredicate | None, *, keeps_folders: bool = False
) -> FilesByMapPart:
    """With `keeps_folders`, files become parts only if all of them can, or in a folder that has most of the code."""
    files = files_in_scope(graph, in_scope)
    files = [file for file in files if is_code(file.path)] or files
    unsplit = _folders_under_half_the_code(files) if keeps_folders and len(files) > limit else set()
    return _split_folders_into_parts(files, limit, unsplit)


def _folders_under_half_the_code(files: list[Symbol]) -> set[str]:
    by_folder: FilesByMapPart = defaultdict(list)
    for file in files:
        by_folder[file.path[: file.path.rfind("/") + 1]].append(file)
    half = _count_non_test_lines(files) / 2
    return {folder for folder, inner in by_folder.items() if _count_non_test_lines(inner) < half}


def total_lines(files: list[Symbol]) -> int:
    return sum(file.end_line for file in files)


def _split_folders_into_parts(files: list[Symbol], limit: int, unsplit: set[str]) -> FilesByMapPart:
    """Keep splitting off the heaviest folder or file, but never a file of a folder in `unsplit`."""
    folders: FilesByMapPart = {"": files} if files else {}
    finished: FilesByMapPart = {}
    splits: dict[str, _FolderSplit] = {}
    shares = {"": 1.0}
    while folders and len(folders) + len(finished) < limit:
        splits = {path: splits.get(path) or _heaviest_subpath(path, folders[path], path in unsplit) for path in folders}
        folder = max(splits, key=lambda path: (splits[path][0] * shares[path], path))
        weight, child, taken = splits.pop(folder)
        if weight < 0:
            break
        if rest := [file for file in folders.pop(folder) if not is_under(file.path, child.rstrip("/"))]:
            folders[folder] = rest
        (folders if child.endswith("/") and not is_all_tests(taken) else finished)[child] = taken
        # A chain of single folders, such as `java/org/acme/`, counts as one level.
        has_siblings = len(taken) < sum(file.path.startswith(folder) for file in files)
        shares[child] = shares[folder] * (_WEIGHT_PER_LEVEL if has_siblings else 1)
    return {_map_part_label(path, inner, files): inner for path, inner in (finished | folders).items()}


def _heaviest_subpath(folder: str, files: list[Symbol], is_whole: bool) -> _FolderSplit:
    children: FilesByMapPart = defaultdict(list)
    for file in files:
        name, slash, _ = file.path[len(folder) :].partition("/")
        children[folder + name + slash].append(file)
    paths = [path for path in children if path[-1] == "/" or not is_whole]
    splits = [(_subpath_weight(path, children[path], files), path, children[path]) for path in paths]
    return max(splits, key=lambda split: split[:2], default=(-1, "", []))


def _subpath_weight(path: str, taken: list[Symbol], among: list[Symbol]) -> float:
    """Weigh a child. A folder of tests weighs as much as the code beside it, so that it is split off early."""
    if not path.endswith("/"):
        return _count_non_test_lines(taken) * _SINGLE_FILE_WEIGHT
    return _count_non_test_lines(among if is_all_tests(taken) else taken)


def _map_part_label(path: str, inner: list[Symbol], files: list[Symbol]) -> str:
    if len(inner) == 1:
        return inner[0].path
    return path if path and sum(file.path.startswith(path) for file in files) == len(inner) else f"{path}*"


def _count_non_test_lines(files: list[Symbol]) -> int:
    return total_lines([file for file in files if not file.is_test])


def is_all_tests(files: list[Symbol]) -> bool:
    return all(file.is_test for file in files)


def package_docstring(path: str, files: list[Symbol]) -> str:
    package = path.removesuffix("*")[:-1].replace("/", ".")
    documented = (file for file in files if file.path == path or module_name(file.path) == package)
    return next((file.doc for file in documented if file.doc), "")
