"""The files and symbols that some prose names. A plain word is not a name, unless it is in backticks."""

import posixpath
import re
from functools import lru_cache

from synapses_graph.index.graph import Graph
from synapses_graph.model import Kind, Symbol
from synapses_graph.search.lookup import answers_to, files_ending, is_under, module_name

_URL = re.compile(r"\b\w{2,10}://\S+")
_WRITTEN = re.compile(r"(`?)((?:\.{1,2}/){0,20}[\w@][\w@./-]{0,300}(?:::[\w.]+)*)(\(?)")
_LOOKS_LIKE_CODE = re.compile(r"\w[._/]\w|\w/$|::|[a-z][A-Z]")
_MAX_NAMESAKES = 3
_WIDEST_FOLDER = 0.25  # Of all files. To name `src/` says nothing.
_FEW_FILES = 5


@lru_cache(maxsize=2_000)
def _names(text: str, folder: str) -> dict[str, list[str]]:
    """Return what looks like code, by its last part."""
    found: dict[str, list[str]] = {}
    for quote, written, bracket in _WRITTEN.findall(_URL.sub(" ", text)):
        name = written.rstrip(".-")
        if quote or bracket or _LOOKS_LIKE_CODE.search(name):
            name = (
                posixpath.normpath(posixpath.join(folder, name)) if name.startswith("../") else name.removeprefix("./")
            )
            for last in {name.rstrip("/").rpartition("/")[2], re.split(r"::|\.", name)[-1]}:
                found.setdefault(last, []).append(name)
    return found


class Mentions:
    def __init__(self, graph: Graph, text: str, folder: str = "") -> None:
        """Relative links start at `folder`."""
        self._graph = graph
        self._text = text
        self._names = _names(text, folder)

    def name_for(self, symbol: Symbol) -> str | None:
        """Return the name under which the text has this very symbol or file."""
        for name in self._names.get(symbol.name, ()):
            meanings = self._meanings(name)
            if symbol in meanings and len(meanings) <= (1 if symbol.kind is Kind.FILE else _MAX_NAMESAKES):
                return name
        return None

    def place_of(self, file: Symbol) -> str | None:
        """Return the name under which it has this file, its module, or a folder around it."""
        module = f".{module_name(file.path)}."
        for part in module.split(".")[1:-1]:
            for name in self._names.get(part, ()):
                if "/" in name and is_under(file.path, name.rstrip("/")):
                    is_inside = [is_under(path, name.rstrip("/")) for path in self._graph.paths()]
                elif "." in name and f".{name}." in module:
                    is_inside = [f".{name}." in f".{module_name(path)}." for path in self._graph.paths()]
                else:
                    continue
                if sum(is_inside) <= max(len(is_inside) * _WIDEST_FOLDER, _FEW_FILES):
                    return name
        return self.name_for(file)

    def unambiguous(self) -> list[Symbol]:
        meanings = [self._meanings(name) for names in self._names.values() for name in names]
        return list(dict.fromkeys(found[0] for found in meanings if len(found) == 1))

    def _meanings(self, name: str) -> list[Symbol]:
        path, _, inner = name.partition("::")
        files = [file for file in files_ending(self._graph, path) if f"/{file.path}".endswith(f"/{path}")]
        files = [file for file in files if file.path == path] or files
        if files and not inner:
            return files
        dotted, paths = (inner if files else name).replace("::", "."), {file.path for file in files}
        definitions = self._graph.definitions_named(dotted.rpartition(".")[2])
        keys = [
            key
            for key, at, qualified, _ in definitions
            if answers_to(at, qualified, dotted) and (not paths or at in paths)
        ]
        found = sorted(self._graph.symbols(keys), key=lambda symbol: symbol.id)
        found = [
            symbol for symbol in found if symbol.kind is not Kind.FILE and (not symbol.is_constructor or "." in dotted)
        ]
        if name.isalpha() and name.islower():  # `name` or `run` means a member only beside its class.
            found = [s for s in found if s.name == s.qualified_name or s.qualified_name.split(".")[-2] in self._text]
        return [symbol for symbol in found if not symbol.is_test] or found
