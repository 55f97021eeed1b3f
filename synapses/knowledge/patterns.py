"""The code that some patterns name: files by path or module, symbols, and names from outside the project."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from unicodedata import normalize

from synapses_graph.index.dependencies import name_parts, starts_with
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Kind, Symbol
from synapses_graph.search.lookup import answers_to, is_under, module_name
from synapses_graph.sources.selection import PathTest, matcher

OUTSIDE = "package:"
_WILDCARD = re.compile(r"[*?\[]")
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.\w+)+")
_DOTTED_WITH_WILDCARD = re.compile(r"[^\W\d]\w*(?:\.[\w*]+)+")
_SYMBOL = re.compile(r"(?:.*::)?(?:[\w.]*\.)?([^\W\d]\w*)(?:[(#].*)?")
_SOURCE_ROOT = re.compile(r"(?:.*/)?(?:src|lib|java|kotlin|scala)/")


def _as_path(written: str) -> str:
    return normalize("NFC", written.replace("\\", "/")).removeprefix("./").lstrip("/")


def path_test(written: str) -> PathTest:
    """A pattern starts at the root, unless it starts with `*`. Brackets may be a folder's own, as in `app/[id]`."""
    pattern = _as_path(written)
    literal = re.sub(r"(?:^|/)(?:\*\*|\.)?$", "", pattern)
    is_plain = not _WILDCARD.search(literal)
    glob = None if is_plain else matcher([pattern if pattern.startswith("*") else f"/{pattern}"])
    return lambda path: is_under(normalize("NFC", path), literal) or (glob is not None and glob(path))


class Pattern:
    def __init__(self, graph: Graph, written: str) -> None:
        self.written = written
        self.is_outside = written.startswith(OUTSIDE)
        self.plain = written.removeprefix(OUTSIDE).strip()
        self._graph = graph
        self._has_path = path_test(written)
        self._module = f".{written}." if _DOTTED.fullmatch(written) else ""

    def has_file(self, path: str) -> bool:
        """A path that ends in `/` is a package, which matches if any file in it would."""
        if self._has_path(f"{path}\0" if path.endswith("/") else path):
            return True
        if self._module:
            return self._module in f".{_module_of(path)}." and (path.endswith("/") or is_code(path))
        return self._top_module is not None and self._module_matched(path) is not None

    @cached_property
    def _top_module(self) -> re.Pattern[str] | None:
        """A bare word, or a dotted name with wildcards. Those match much, so they have to begin at a source root."""
        if not (self.written.isidentifier() or _DOTTED_WITH_WILDCARD.fullmatch(self.written)):
            return None
        inner = re.escape(self.written).replace(r"\*\*", ".+?").replace(r"\*", "[^.]*")
        return re.compile(rf"(?<![^.]){inner}(?![^.])")

    def _module_matched(self, path: str) -> str | None:
        if self._top_module is None or self.written.partition(".")[0] not in path:
            return None
        found = self._top_module.search(_module_of(path))
        if not found or not (path.endswith("/") or is_code(path)):
            return None
        root, is_python = path[: found.start()], path.endswith((".py", ".pyi", "/"))
        if self.written.isidentifier():
            is_root = is_python and bool(_SOURCE_ROOT.fullmatch(root)) and not self._graph.file(f"{root}__init__.py")
        elif path.endswith((".py", ".pyi")):
            is_root = not (root and self._graph.file(f"{root}__init__.py"))
        else:
            is_root = not root or bool(_SOURCE_ROOT.fullmatch(root))
        return path[: found.end()] if is_root else None

    def package_of(self, path: str) -> str:
        """Return the folder that the pattern's wildcard stands for in a path that it matches, if there is one."""
        if "*" in self.written and (module := self._module_matched(path)) is not None:
            return module if path.startswith(f"{module}/") else ""
        names = takewhile("**".__ne__, _as_path(self.written).split("/")[: path.count("/")])
        depth = max((number for number, name in enumerate(names, 1) if _WILDCARD.search(name)), default=0)
        is_anchored = "/" in self.written.rstrip("/") or self.written in ("*", "*/")
        return "/".join(path.split("/")[:depth]) if is_anchored else ""

    def could_match_under(self, folder: str) -> bool:
        pattern = _as_path(self.written)
        pairs = zip(takewhile("**".__ne__, pattern.split("/")), folder[:-1].split("/"), strict=False)
        is_anywhere = pattern.startswith("*") and "/" not in pattern.rstrip("/")
        return is_anywhere or self.has_file(folder) or all(fnmatchcase(name, wanted) for wanted, name in pairs)

    @property
    def symbol_name(self) -> str:
        """The last name, if the pattern has the form of a symbol's."""
        found = None if self.is_outside else _SYMBOL.fullmatch(self.written)
        return found[1] if found else ""

    def could_be_in(self, path: str) -> bool:
        """Whether the symbol that it names could be in this file."""
        place, separator, _ = self.written.partition("::")
        return not (separator and re.search(r"[/.*]", place)) or path_test(place)(path)

    @cached_property
    def symbols(self) -> dict[int, Symbol]:
        """Each symbol that it names and all inside those, by key, with the one that is named."""
        found: dict[int, Symbol] = {}
        for named in self._named_symbols():
            pending = [named]
            for symbol in pending:
                if found.setdefault(symbol.key, named) is named:
                    pending += self._graph.members(symbol)
        return found

    def _named_symbols(self) -> list[Symbol]:
        path, _, name = self.written.partition("::")
        dotted = self.written.replace("::", ".").partition("(")[0]
        namesakes = self._graph.named(dotted.rpartition(".")[2].partition("#")[0])
        namesakes = [symbol for symbol in namesakes if symbol.kind not in (Kind.FILE, Kind.SECTION)]
        if name and ("/" in path or "." in path or "*" in path):
            has_path = path_test(path)
            return [
                s for s in namesakes if has_path(s.path) and name in (s.qualified_name, s.qualified_name + s.suffix)
            ]
        # A bare word is never a method, or a ban on the package `json` would take in every `json()`.
        return [s for s in namesakes if s.qualified_name == dotted or ("." in dotted and _answers(s, dotted))]

    @cached_property
    def outside_name(self) -> tuple[str, ...]:
        name = self.plain.removesuffix("/**").removesuffix(".*").removesuffix("/*")
        return name_parts(name) if self.is_outside or name.startswith("@") or not _WILDCARD.search(name) else ()


def _module_of(path: str) -> str:
    return path[:-1].replace("/", ".") if path.endswith("/") else module_name(path)


def _answers(symbol: Symbol, dotted: str) -> bool:
    return answers_to(symbol.path, symbol.qualified_name, dotted)


class Code:
    """All that any of the patterns names, less what those that start with `!` do."""

    def __init__(self, graph: Graph, patterns: Iterable[str]) -> None:
        written = list(patterns)
        included = [pattern for pattern in written if not pattern.startswith("!")] or ["**"] * bool(written)
        self.included = [Pattern(graph, pattern) for pattern in included]
        self.excluded = [Pattern(graph, pattern[1:]) for pattern in written if pattern.startswith("!")]

    def has_file(self, path: str) -> bool:
        return any(pattern.has_file(path) for pattern in self.included) and not self.excludes_file(path)

    def excludes_file(self, path: str) -> bool:
        return any(pattern.has_file(path) for pattern in self.excluded)

    @cached_property
    def symbols(self) -> dict[int, Symbol]:
        return {
            key: named
            for pattern in self.included
            for key, named in pattern.symbols.items()
            if key not in self._excluded_symbols and not self.excludes_file(named.path)
        }

    @cached_property
    def _excluded_symbols(self) -> set[int]:
        return {key for pattern in self.excluded for key in pattern.symbols}

    def has(self, symbol: Symbol) -> bool:
        return symbol.key in self.symbols or (self.has_file(symbol.path) and symbol.key not in self._excluded_symbols)

    def excludes_name(self, parts: tuple[str, ...]) -> bool:
        return any(starts_with(parts, pattern.outside_name) for pattern in self.excluded)
