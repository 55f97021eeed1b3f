"""Word the lines of the overview. Each names a file or a folder once, and then what is in it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct, to_builtins

from synapses_graph.context.overview.product_files import Place
from synapses_graph.context.reply import join_first_few
from synapses_graph.model import Json
from synapses_graph.text import one_line

T = TypeVar("T")

_MAX_NAMED_FILES, _MAX_MAINS = 2, 12
_MAX_LINE_CHARS = 50_000
_FILE_KINDS = ("main", "application")
_METHOD_KINDS = ("scheduled job", "worker", "listener")


class Line(Struct, frozen=True, eq=False):
    field: str
    text: str
    shown: list[Json]


def place_lines(field: str, places: list[Place], limit: int) -> Iterator[Line]:
    """Yield at most about `limit` lines for each kind of place, each with at most `limit` names."""
    for kind in dict.fromkeys(place.kind for place in places):
        same = [place for place in places if place.kind == kind]
        if kind in _FILE_KINDS:
            same.sort(key=lambda place: (place.path.count("/"), place))
            names = [f"{place.path}:{place.line}" + (f" ({place.name})" if place.name else "") for place in same]
            yield _line(field, _plural(kind, same), names, same, min(max(limit // 3, 1), _MAX_MAINS))
            continue
        for members in sorted(_by_folder(same, lambda place: [place.path], limit), key=len, reverse=True):
            paths = list(dict.fromkeys(place.path for place in members))
            # The methods of one file are told apart without their class.
            is_short = len(paths) == 1 and kind in _METHOD_KINDS
            names = [place.name.rpartition(".")[2] if is_short else place.name for place in members]
            yield _line(field, f"{_plural(kind, members)} in {_where(paths, 1)}", names, members, limit)


def route_lines(groups: list[Json], limit: int) -> Iterator[Line]:
    by_files: dict[str, list[Json]] = defaultdict(list)
    for group in groups:
        by_files[_where(group["paths"], _MAX_NAMED_FILES)].append(group)
    sets = list(by_files.values()) if len(by_files) <= limit else _by_folder(groups, lambda g: g["paths"], limit)
    for members in sorted(sets, key=lambda members: -sum(group["count"] for group in members)):
        paths = list(dict.fromkeys(path for group in members for path in group["paths"]))
        names = [f"{group['prefix']} x{group['count']}" for group in members]
        yield _line("routes", f"in {_where(paths, _MAX_NAMED_FILES)}", names, members, limit)


def _line(field: str, label: str, names: list[str], members: Sequence[object], limit: int) -> Line:
    text = one_line(f"- {label}: {join_first_few(names, limit)}", _MAX_LINE_CHARS)
    return Line(field, text, to_builtins(members[:limit]))


def _plural(kind: str, members: Sequence[object]) -> str:
    return kind if len(members) == 1 else f"{kind}s"


def _where(paths: list[str], max_files: int) -> str:
    folder = posixpath.commonpath(paths)
    return f"{folder}/" if folder and len(paths) > max_files else join_first_few(paths, max_files)


def _by_folder(items: list[T], paths_of: Callable[[T], list[str]], limit: int) -> list[list[T]]:
    """Group some items by the deepest folders that make at most `limit` groups."""
    folders = [posixpath.commonpath(list(map(posixpath.dirname, paths_of(item)))).split("/") for item in items]
    depth = max(map(len, folders), default=1)
    while depth > 1 and len({tuple(folder[:depth]) for folder in folders}) > limit:
        depth -= 1
    groups: dict[tuple[str, ...], list[T]] = defaultdict(list)
    for item, folder in zip(items, folders, strict=True):
        groups[tuple(folder[:depth])].append(item)
    return list(groups.values())
