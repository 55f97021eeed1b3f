"""Find the files and symbols that some prose mentions. A plain word counts as a name only in backticks."""

import posixpath
import re
from functools import lru_cache

from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.lookup import files_with_path_tail, is_under, matches_dotted_name, module_name

_URL = re.compile(r"\b\w{2,10}://\S+")
_NAME_CANDIDATE = re.compile(r"(`?)((?:\.{1,2}/){0,20}[\w@][\w@./-]{0,300}(?:::[\w.]+)*)(\(?)")
_LOOKS_LIKE_CODE = re.compile(r"\w[._/]\w|\w/$|::|[a-z][A-Z]")
_MAX_SAME_NAMED_SYMBOLS = 3
_MAX_FOLDER_FILE_SHARE = 0.25  # A folder with more than this share of all files, such as `src/`, is too wide to count.
_SMALL_FOLDER_FILES = 5


@lru_cache(maxsize=2_000)
def _find_code_names(text: str, folder: str) -> dict[str, list[str]]:
    """Return the names in the text that look like code, grouped by their last part."""
    names: dict[str, list[str]] = {}
    for quote, candidate, bracket in _NAME_CANDIDATE.findall(_URL.sub(" ", text)):
        name = candidate.rstrip(".-")
        if quote or bracket or _LOOKS_LIKE_CODE.search(name):
            is_upward = name.startswith("../")
            name = posixpath.normpath(posixpath.join(folder, name)) if is_upward else name.removeprefix("./")
            for last in {name.rstrip("/").rpartition("/")[2], re.split(r"::|\.", name)[-1]}:
                names.setdefault(last, []).append(name)
    return names


class CodeMentions:
    def __init__(self, graph: Graph, text: str, folder: str = "") -> None:
        """Relative links in the text are resolved from `folder`."""
        self._graph = graph
        self._text = text
        self._names_by_last_part = _find_code_names(text, folder)

    def find_symbol_mention(self, symbol: Symbol) -> str | None:
        """Return the name by which the text refers to exactly this symbol or file."""
        for name in self._names_by_last_part.get(symbol.name, ()):
            targets = self._resolve_name(name)
            if symbol in targets and len(targets) <= (1 if symbol.kind is SymbolKind.FILE else _MAX_SAME_NAMED_SYMBOLS):
                return name
        return None

    def mention_of_file(self, file: Symbol) -> str | None:
        """Return the name by which the text refers to this file, its module, or a folder that contains it."""
        module = f".{module_name(file.path)}."
        for part in module.split(".")[1:-1]:
            for name in self._names_by_last_part.get(part, ()):
                if "/" in name and is_under(file.path, name.rstrip("/")):
                    is_inside = [is_under(path, name.rstrip("/")) for path in self._graph.paths()]
                elif "." in name and f".{name}." in module:
                    is_inside = [f".{name}." in f".{module_name(path)}." for path in self._graph.paths()]
                else:
                    continue
                if sum(is_inside) <= max(len(is_inside) * _MAX_FOLDER_FILE_SHARE, _SMALL_FOLDER_FILES):
                    return name
        return self.find_symbol_mention(file)

    def unambiguous_symbols(self) -> list[Symbol]:
        resolved = [self._resolve_name(name) for names in self._names_by_last_part.values() for name in names]
        return list(dict.fromkeys(targets[0] for targets in resolved if len(targets) == 1))

    def _resolve_name(self, name: str) -> list[Symbol]:
        path, _, inner = name.partition("::")
        files = [file for file in files_with_path_tail(self._graph, path) if f"/{file.path}".endswith(f"/{path}")]
        files = [file for file in files if file.path == path] or files
        if files and not inner:
            return files
        dotted, paths = (inner if files else name).replace("::", "."), {file.path for file in files}
        definitions = self._graph.definitions_named(dotted.rpartition(".")[2])
        in_files = ((key, at, full) for key, at, full, _ in definitions if not paths or at in paths)
        keys = [key for key, at, full in in_files if matches_dotted_name(at, full, dotted)]
        hits = sorted(self._graph.symbols(keys), key=lambda symbol: symbol.id)
        hits = [s for s in hits if s.kind is not SymbolKind.FILE and (not s.is_constructor or "." in dotted)]
        if name.isalpha() and name.islower():  # A word such as `run` means a member only if its class is named.
            hits = [s for s in hits if s.name == s.qualified_name or s.qualified_name.split(".")[-2] in self._text]
        return [symbol for symbol in hits if not symbol.is_test] or hits
