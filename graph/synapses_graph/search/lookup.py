"""Find the symbol or file that a user names: by id, by any tail of its qualified name, by `path:line` or by URL."""

import os
import posixpath
import re
from collections.abc import Collection
from functools import partial
from pathlib import Path

from synapses_graph import hints
from synapses_graph.errors import SynapsesError, quoted
from synapses_graph.index.fulltext.words import fold_text
from synapses_graph.index.graph import Graph
from synapses_graph.index.routes import has_routes
from synapses_graph.languages import FOLDER_MODULE_STEMS, is_code, language_of, module_stem
from synapses_graph.languages.ruby.conventions import SCHEMA_FILE
from synapses_graph.model import EdgeKind, Symbol, SymbolKind
from synapses_graph.search.urls import find_routes
from synapses_graph.sources.notebooks import NotebookLines

_PLACE_IN_NOTEBOOK = re.compile(r"(?i)(.+\.ipynb):(?:cell |(?=\d+:))(\d{1,9})(?::(\d{1,9})(?:-\d+)?)?")
_PATH_AND_LINE = re.compile(r"(.+?):(\d{1,9})(?:[-:]\d+)?")
_OVERLOAD_SUFFIX = re.compile(r"#\d+$|\(.*\)(?:#\d+)?$")
_METHOD_OR_HOST = re.compile(r"(?:[A-Za-z]+|\*) +(?=/|https?://)|https?://")
_PHP_SEPARATOR = re.compile(r"(?:::|->|\.)\$?")
PHP_FULL_NAME = re.compile(r"(?:\\\w+)+(?:(?:::|->).+)?")
_MAX_SUGGESTIONS = 5


def relative_path(root: Path, requested: str) -> str:
    """Return a requested path relative to the root, as replies give it. The root itself is the empty string."""
    path = requested.strip().replace("\\", "/")
    if "\0" not in path and Path(path).is_absolute():
        for candidate in (Path(posixpath.normpath(path)), Path(path).resolve()):
            if candidate.is_relative_to(root):
                path = candidate.relative_to(root).as_posix()
                break
    path = posixpath.normpath(path)
    if Path(path).is_absolute() or path.partition("/")[0] == "..":
        raise SynapsesError(f"{quoted(requested)} is outside the project, {root}")
    return "" if path == "." else path


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def find_symbols(graph: Graph, root: Path, name: str) -> list[Symbol]:
    """Return every match, with tests last. If there is none, raise an error that suggests similar names."""
    name = name.encode(errors="replace").decode().strip()
    if not name:
        raise SynapsesError("no symbol was named")
    is_url = _METHOD_OR_HOST.match(name) or (is_request(root, name) and "." not in name and has_routes(graph))
    if symbols := _find_routes(graph, name) if is_url else matching_symbols(graph, root, name):
        return symbols
    if is_url:
        others = ", ".join(route.name for route in _find_routes(graph, name.split()[-1])[:_MAX_SUGGESTIONS])
        raise SynapsesError(
            f"no route answers {quoted(name)}; " + (f"nearest: {others}" if others else f"{hints.ROUTES} lists them")
        )
    for file in graph.files():
        if not file.is_indexed and file.path == name.partition(":")[0]:
            raise SynapsesError(f"{file.path} is not indexed: {file.problem}")
    if "\0" not in name and len(name) < 255 and (root / relative_path(root, name)).is_file():
        raise SynapsesError(f"{name} is not indexed: it is ignored, excluded, or taken for a secret or data")
    nearest = _suggest_similar(graph, name)
    raise SynapsesError(f"no symbol or file is called {quoted(name)}" + (f"; nearest: {nearest}" if nearest else ""))


def without_tests_and_locals(symbols: list[Symbol]) -> list[Symbol]:
    """Leave out the symbols that are in tests or inside functions, unless that would leave none."""
    return [symbol for symbol in symbols if not symbol.is_test and symbol.outermost_key == symbol.key] or symbols


def matching_symbols(graph: Graph, root: Path, query: str) -> list[Symbol]:
    query = query[1:] if PHP_FULL_NAME.fullmatch(query) else query
    path, separator, name = query.partition("::")
    if is_request(root, query) and ((routes := _find_routes(graph, query)) or not query.startswith("/")):
        return routes
    if separator and (files := _find_files(graph, root, path)):
        in_files = [symbol for file in files for symbol in graph.symbols_of_file(file.file_id, with_joined=True)]
        exact = [symbol for symbol in in_files if symbol.qualified_name + symbol.id_suffix == name]
        # A section of a settings file is named after its first key, and so has that key's id.
        exact = [symbol for symbol in exact if symbol.kind is not SymbolKind.SECTION] or exact
        symbols = exact or _find_by_name(graph, name, in_files) or _find_by_name(graph, without_sigil(name), in_files)
    elif (place := _PLACE_IN_NOTEBOOK.fullmatch(query)) and (files := _find_files(graph, root, place[1])):
        symbols = [_symbol_in_cell(graph, file, int(place[2]), int(place[3] or 1)) for file in files]
    elif (location := _PATH_AND_LINE.fullmatch(query)) and (files := _find_files(graph, root, location[1])):
        line = int(location[2])
        if len(files) == 1 and not 1 <= line <= files[0].end_line:
            raise SynapsesError(f"{files[0].path} has {files[0].end_line} lines, so there is no line {line}")
        symbols = [_symbol_on_line(graph, file, line) for file in files if 1 <= line <= file.end_line]
    else:
        symbols = _find_files(graph, root, query) or _settings_with_key(graph, query)
        symbols = symbols or _find_by_name(graph, query.replace("::", ".")) or _find_by_php_name(graph, query)
        symbols = symbols or _find_instance_method(graph, query)
        symbols = symbols or graph.symbols(find_module_file_keys(graph, [query])) or _find_routes(graph, query)
    return sorted(symbols, key=lambda symbol: (symbol.is_test, symbol.outermost_key != symbol.key, symbol.id))


def _symbol_in_cell(graph: Graph, notebook: Symbol, cell: int, line: int) -> Symbol:
    numbers = NotebookLines(graph.lines(notebook.file_id)).lines_of_cell(cell)
    if line >= len(numbers):
        missing = f"line {line} in cell {cell}" if numbers else f"cell {cell}"
        raise SynapsesError(f"{notebook.path} has no {missing}")
    return graph.symbols_at(notebook.file_id, [numbers[line]])[0]


def _symbol_on_line(graph: Graph, file: Symbol, line: int) -> Symbol:
    """Outside code, a line that defines one key or column means that, and not the section of text around it."""
    symbols = [] if is_code(file.path) else graph.symbols_of_file(file.file_id, with_joined=True)
    defined = [s for s in symbols if s.name_line == line and s.kind in (SymbolKind.SETTING, SymbolKind.COLUMN)]
    return defined[0] if len(defined) == 1 else graph.symbols_at(file.file_id, [line])[0]


def _settings_with_key(graph: Graph, query: str) -> list[Symbol]:
    """A key such as `server.port` is one name. A plain word is looked up together with the code's names."""
    named = [] if query.isidentifier() else graph.symbols_named(query)
    return [symbol for symbol in named if symbol.kind is SymbolKind.SETTING]


def is_request(root: Path, query: str) -> bool:
    """A path from `/` is a URL's, unless it is in the project or has the form of a place in a file."""
    if _METHOD_OR_HOST.match(query):
        return True
    is_local = query.startswith((str(root), str(root.resolve()))) or "\0" in query or "::" in query
    return query.startswith("/") and not is_local and not (len(query) > 1 and os.path.isfile(query.partition(":")[0]))


def _find_routes(graph: Graph, query: str) -> list[Symbol]:
    return graph.symbols(route.key for route in find_routes(graph, query))


def files_with_path_tail(graph: Graph, path: str) -> list[Symbol]:
    """Return the files whose paths share the longest tail with this one."""
    parts = path.split("/")[::-1]

    def shared_parts(file: Symbol) -> int:
        return len(posixpath.commonprefix([parts, file.path.split("/")[::-1]]))

    files = [symbol for symbol in graph.symbols_named(parts[0]) if symbol.kind is SymbolKind.FILE]
    longest = max(map(shared_parts, files), default=0)
    return [file for file in files if shared_parts(file) == longest]


def _find_files(graph: Graph, root: Path, query: str) -> list[Symbol]:
    path = relative_path(root, query.removeprefix(".../"))  # A reply may cut the start off a long path.
    exact = graph.file(path)
    return [exact] if exact else [file for file in files_with_path_tail(graph, path) if file.path.endswith(f"/{path}")]


def _find_by_name(graph: Graph, query: str, among: list[Symbol] | None = None) -> list[Symbol]:
    dotted = _OVERLOAD_SUFFIX.sub("", query)
    candidates = among or _named_in_any_case(graph, dotted.rpartition(".")[2])
    symbols = [symbol for symbol in candidates if matches_dotted_name(symbol.path, symbol.qualified_name, dotted)]
    if not symbols:
        symbols = [s for s in candidates if matches_dotted_name(*map(fold_text, (s.path, s.qualified_name, dotted)))]
    # A qualified name does not include its namespace, but the query may.
    symbols = symbols or [s for s in candidates if dotted.endswith(f".{s.qualified_name}") and _is_namespaced(s)]
    symbols = symbols or _columns_of_model(graph, dotted, candidates)
    symbols = [symbol for symbol in symbols if symbol.kind is not SymbolKind.FILE]
    suffix = "".join(query[len(dotted) :].split())
    exact = [symbol for symbol in symbols if symbol.id_suffix == suffix] if suffix else []
    return _drop_secondary_matches(graph, exact or (symbols if suffix in ("", "()") else []))


def _columns_of_model(graph: Graph, dotted: str, candidates: list[Symbol]) -> list[Symbol]:
    """A Rails model has the columns of its table in the schema, so `Story.title` is `stories.title`."""
    columns = [symbol for symbol in candidates if SCHEMA_FILE.search(symbol.path)]
    models = _find_by_name(graph, dotted.rpartition(".")[0]) if columns and "." in dotted else []
    tables = {edge.target for model in models for edge in graph.edges_from(model.key) if edge.line == model.name_line}
    return [column for column in columns if column.parent_key in tables]


def without_sigil(name: str) -> str:
    """PHP writes a property as `$owner`, and its symbol is named `owner`."""
    return name.replace(".$", ".")


def _find_by_php_name(graph: Graph, query: str) -> list[Symbol]:
    """Read `App\\Models\\Page::$html` or `Page->url()`. The folders usually spell the end of the namespace."""
    parts = _PHP_SEPARATOR.sub(".", query).split("\\")
    tails = (".".join(parts[start:]) for start in range(len(parts)))
    found = ([s for s in _find_by_name(graph, tail) if s.path.endswith(".php")] for tail in tails)
    return next(filter(None, found), [])


def _find_instance_method(graph: Graph, query: str) -> list[Symbol]:
    """Read Ruby's `Shop::Cart#total`. The class's own method of that name has a suffix in its id."""
    owner, _, name = query.replace("::", ".").partition("#")
    methods = _find_by_name(graph, f"{owner}.{name}") if owner[:1].isupper() and name else []
    return [method for method in methods if not method.id_suffix.startswith("(")]


def _named_in_any_case(graph: Graph, name: str) -> list[Symbol]:
    """Names that are not ASCII are compared here, as SQLite folds the case of ASCII letters only."""
    if (symbols := graph.symbols_named(name, any_case=True)) or name.isascii():
        return symbols
    folded_name = fold_text(name)
    others = (other for other in graph.names() if not other.isascii() and fold_text(other) == folded_name)
    return [symbol for other in others for symbol in graph.symbols_named(other)]


def matches_dotted_name(path: str, qualified_name: str, dotted: str) -> bool:
    """Return whether a dotted name refers to the symbol. It may start with the file's module or package."""
    module = module_name(path)
    return any(f".{prefix}.{qualified_name}".endswith(f".{dotted}") for prefix in (module, module.rpartition(".")[0]))


def _is_namespaced(symbol: Symbol) -> bool:
    language = language_of(symbol.path)
    return language is not None and language.has_open_packages


def _drop_secondary_matches(graph: Graph, symbols: list[Symbol]) -> list[Symbol]:
    """Prefer code to a heading or a key, a class to its constructors, and a definition to its declaration."""
    keys = {symbol.key for symbol in symbols}

    def is_secondary(symbol: Symbol) -> bool:
        if symbol.is_constructor and (owner := graph.owner(symbol)) and owner.key in keys:
            return True
        implementers = graph.edges_to(symbol.key, EdgeKind.IMPLEMENTS) if symbol.kind is SymbolKind.METHOD else []
        is_plain_key = symbol.kind is SymbolKind.SETTING and bool(symbol.doc or not symbol.name.isupper())
        return is_plain_key or symbol.kind is SymbolKind.SECTION or any(edge.source in keys for edge in implementers)

    return [symbol for symbol in symbols if not is_secondary(symbol)] or symbols if len(symbols) > 1 else symbols


def module_name(path: str) -> str:
    return module_stem(path).replace("/", ".")


def find_module_file_keys(graph: Graph, names: Collection[str]) -> list[int]:
    """Return the keys of the files whose module's dotted name ends in one of these."""
    parts = {part for name in names for part in name.split(".")}
    endings, folders = tuple(f".{name}" for name in names), {name.rpartition(".")[2] for name in names}
    files = graph.files_with_stems(parts | FOLDER_MODULE_STEMS) if names else []
    paths = {key: path for stem, key, path in files if stem in parts or folders.intersection(path.split("/")[-2:-1])}
    return [key for key, path in paths.items() if f".{module_name(path)}".endswith(endings)]


def _suggest_similar(graph: Graph, text: str) -> str:
    from rapidfuzz import fuzz, process, utils

    name = text.replace("\\", "/").rpartition("/")[2].rpartition("::")[2]
    names = graph.names()
    extract = partial(process.extract, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=60)
    close = {match[0] for variant in {name, name.rpartition(".")[2]} for match in extract(variant, names)}
    symbols = [symbol for match in close for symbol in graph.symbols_named(match)]
    similarity = {s.key: max(fuzz.ratio(text, label) for label in (s.id, s.qualified_name, s.name)) for s in symbols}
    symbols.sort(key=lambda symbol: (-similarity[symbol.key], symbol.is_test, symbol.id))
    return ", ".join(symbol.id for symbol in symbols[:_MAX_SUGGESTIONS])
