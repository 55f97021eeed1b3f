"""The code that some patterns name: files by path or module, symbols, and names from outside the project."""

import re
from collections.abc import Iterable
from functools import cached_property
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


def path_test(written: str) -> PathTest:
    """A pattern starts at the root, unless it starts with `*`. Brackets may be a folder's own, as in `app/[id]`."""
    pattern = normalize("NFC", written.replace("\\", "/")).removeprefix("./").lstrip("/")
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
        is_module = bool(self._module) and self._module in f".{module_name(path)}." and is_code(path)
        return is_module or self._has_path(path)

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
        return any(pattern.has_file(path) for pattern in self.included) and not self._excludes_file(path)

    def _excludes_file(self, path: str) -> bool:
        return any(pattern.has_file(path) for pattern in self.excluded)

    @cached_property
    def symbols(self) -> dict[int, Symbol]:
        return {
            key: named
            for pattern in self.included
            for key, named in pattern.symbols.items()
            if key not in self._excluded_symbols and not self._excludes_file(named.path)
        }

    @cached_property
    def _excluded_symbols(self) -> set[int]:
        return {key for pattern in self.excluded for key in pattern.symbols}

    def has(self, symbol: Symbol) -> bool:
        return symbol.key in self.symbols or (self.has_file(symbol.path) and symbol.key not in self._excluded_symbols)

    def excludes_name(self, parts: tuple[str, ...]) -> bool:
        return any(starts_with(parts, pattern.outside_name) for pattern in self.excluded)
