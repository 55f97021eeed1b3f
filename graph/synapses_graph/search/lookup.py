"""Find the symbol or file that a user names: by id, by any tail of its qualified name, or by `path:line`."""

import posixpath
import re
from collections.abc import Collection
from pathlib import Path

from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.fulltext.words import folded
from synapses_graph.index.graph import Graph
from synapses_graph.languages import FOLDER_MODULES, language_of, module_stem
from synapses_graph.model import EdgeKind, Kind, Symbol

_PATH_AND_LINE = re.compile(r"(.+?):(\d{1,9})(?:[-:]\d+)?")
_SUFFIX = re.compile(r"#\d+$|\(.*\)(?:#\d+)?$")
_SUGGESTIONS = 5


def relative_path(root: Path, written: str) -> str:
    """Return a request's path as replies give it. The root itself is the empty string."""
    path = written.strip().replace("\\", "/")
    if "\0" not in path and Path(path).is_absolute():
        for candidate in (Path(posixpath.normpath(path)), Path(path).resolve()):
            if candidate.is_relative_to(root):
                path = candidate.relative_to(root).as_posix()
                break
    path = posixpath.normpath(path)
    if Path(path).is_absolute() or path.partition("/")[0] == "..":
        raise SynapsesError(f"{quoted(written)} is outside the project, {root}")
    return "" if path == "." else path


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def find(graph: Graph, root: Path, written: str) -> list[Symbol]:
    """Return every match, product code first. None is an error that gives the nearest names."""
    written = written.encode(errors="replace").decode().strip()
    if not written:
        raise SynapsesError("no symbol was named")
    if found := matches(graph, root, written):
        return found
    for file in graph.files():
        if not file.is_indexed and file.path == written.partition(":")[0]:
            raise SynapsesError(f"{file.path} is not indexed: {file.problem}")
    if "\0" not in written and len(written) < 255 and (root / relative_path(root, written)).is_file():
        raise SynapsesError(f"{written} is not indexed: it is ignored, excluded, or taken for a secret or data")
    nearest = _nearest(graph, written)
    raise SynapsesError(f"no symbol or file is called {quoted(written)}" + (f"; nearest: {nearest}" if nearest else ""))


def obvious(symbols: list[Symbol]) -> list[Symbol]:
    """Leave out namesakes in tests and inside functions, unless that leaves none."""
    return [symbol for symbol in symbols if not symbol.is_test and symbol.outer == symbol.key] or symbols


def matches(graph: Graph, root: Path, written: str) -> list[Symbol]:
    path, separator, name = written.partition("::")
    if separator and (files := _files(graph, root, path)):
        in_files = [symbol for file in files for symbol in graph.symbols_of_file(file.file_id)]
        found = [s for s in in_files if s.qualified_name + s.suffix == name] or _by_name(graph, name, in_files)
    elif (place := _PATH_AND_LINE.fullmatch(written)) and (files := _files(graph, root, place[1])):
        line = int(place[2])
        if len(files) == 1 and not 1 <= line <= files[0].end_line:
            raise SynapsesError(f"{files[0].path} has {files[0].end_line} lines, so there is no line {line}")
        found = [graph.symbols_at(file.file_id, [line])[0] for file in files if 1 <= line <= file.end_line]
    else:
        found = (
            _files(graph, root, written)
            or _by_name(graph, written.replace("::", "."))
            or graph.symbols(modules_named(graph, [written]))
        )
    return sorted(found, key=lambda symbol: (symbol.is_test, symbol.outer != symbol.key, symbol.id))


def files_ending(graph: Graph, path: str) -> list[Symbol]:
    """Return the files whose paths share the longest tail with this one."""
    wanted = path.split("/")[::-1]

    def shared(file: Symbol) -> int:
        return len(posixpath.commonprefix([wanted, file.path.split("/")[::-1]]))

    files = [symbol for symbol in graph.named(wanted[0]) if symbol.kind is Kind.FILE]
    longest = max(map(shared, files), default=0)
    return [file for file in files if shared(file) == longest]


def _files(graph: Graph, root: Path, written: str) -> list[Symbol]:
    path = relative_path(root, written)
    exact = graph.file(path)
    return [exact] if exact else [file for file in files_ending(graph, path) if file.path.endswith(f"/{path}")]


def _by_name(graph: Graph, written: str, among: list[Symbol] | None = None) -> list[Symbol]:
    dotted = _SUFFIX.sub("", written)
    candidates = among or _named_in_any_case(graph, dotted.rpartition(".")[2])
    found = [symbol for symbol in candidates if answers_to(symbol.path, symbol.qualified_name, dotted)]
    found = found or [s for s in candidates if answers_to(*map(folded, (s.path, s.qualified_name, dotted)))]
    # A namespace is no part of a qualified name.
    found = found or [s for s in candidates if dotted.endswith(f".{s.qualified_name}") and _has_namespaces(s)]
    found = [symbol for symbol in found if symbol.kind is not Kind.FILE]
    suffix = "".join(written[len(dotted) :].split())
    exact = [symbol for symbol in found if symbol.suffix == suffix] if suffix else []
    return _meant(graph, exact or (found if suffix in ("", "()") else []))


def _named_in_any_case(graph: Graph, name: str) -> list[Symbol]:
    """SQLite knows the cases of ASCII's letters alone."""
    if (found := graph.named(name, any_case=True)) or name.isascii():
        return found
    wanted = folded(name)
    others = (other for other in graph.names() if not other.isascii() and folded(other) == wanted)
    return [symbol for other in others for symbol in graph.named(other)]


def answers_to(path: str, qualified_name: str, dotted: str) -> bool:
    """The name may be led by the file's module, or by its folder as a package."""
    module = module_name(path)
    return any(f".{prefix}.{qualified_name}".endswith(f".{dotted}") for prefix in (module, module.rpartition(".")[0]))


def _has_namespaces(symbol: Symbol) -> bool:
    language = language_of(symbol.path)
    return language is not None and language.has_open_areas


def _meant(graph: Graph, symbols: list[Symbol]) -> list[Symbol]:
    """Code comes before a heading of its name, a class before its constructors, a definition before its declaration."""
    keys = {symbol.key for symbol in symbols}

    def is_second(symbol: Symbol) -> bool:
        if symbol.is_constructor and (owner := graph.owner(symbol)) and owner.key in keys:
            return True
        implementers = graph.edges_to(symbol.key, EdgeKind.IMPLEMENTS) if symbol.kind is Kind.METHOD else []
        return symbol.kind is Kind.SECTION or any(edge.source in keys for edge in implementers)

    return [symbol for symbol in symbols if not is_second(symbol)] or symbols if len(symbols) > 1 else symbols


def module_name(path: str) -> str:
    return module_stem(path).replace("/", ".")


def modules_named(graph: Graph, names: Collection[str]) -> list[int]:
    """Return the keys of the files whose module's dotted name ends in one of these."""
    parts = {part for name in names for part in name.split(".")}
    endings, folders = tuple(f".{name}" for name in names), {name.rpartition(".")[2] for name in names}
    files = graph.files_called(parts | FOLDER_MODULES) if names else []
    likely = {key: path for stem, key, path in files if stem in parts or folders.intersection(path.split("/")[-2:-1])}
    return [key for key, path in likely.items() if f".{module_name(path)}".endswith(endings)]


def _nearest(graph: Graph, written: str) -> str:
    from rapidfuzz import fuzz, process, utils

    name = written.replace("\\", "/").rpartition("/")[2].rpartition("::")[2]
    names = graph.names()
    close = {
        match[0]
        for query in {name, name.rpartition(".")[2]}
        for match in process.extract(query, names, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=60)
    }
    symbols = [symbol for match in close for symbol in graph.named(match)]
    similarity = {s.key: max(fuzz.ratio(written, text) for text in (s.id, s.qualified_name, s.name)) for s in symbols}
    symbols.sort(key=lambda symbol: (-similarity[symbol.key], symbol.is_test, symbol.id))
    return ", ".join(symbol.id for symbol in symbols[:_SUGGESTIONS])
