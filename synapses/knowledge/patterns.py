"""Match patterns against code: files by path or module, symbols, and external names from outside the project."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile
from pathlib import PurePosixPath
from unicodedata import normalize

from synapses_graph.index.dependencies import has_name_prefix, split_name
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code, language_of
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.search.lookup import is_under, matches_dotted_name, module_name, without_sigil
from synapses_graph.sources.selection import PathPredicate, pattern_matcher

EXTERNAL_PREFIX = "package:"
_WILDCARD = re.compile(r"[*?\[]")
_DOTTED_NAME = re.compile(r"[^\W\d]\w*(?:\.\w+)+")
_DOTTED_WITH_WILDCARD = re.compile(r"[^\W\d]\w*(?:\.[\w*]+)+")
_SYMBOL_PATTERN = re.compile(r"(?:.*::)?(?:[\w.]*\.)?([^\W\d]\w*)(?:[(#].*)?")
_PHP_NAME = re.compile(r"\\?(\w+(?:\\\w+)+)(?:\\\**)?")
_PHP_NAMESPACE = re.compile(r"(?m)^(?:<\?php\b.*?)?[ \t]*namespace\s+([\w\\]+)")
_SOURCE_ROOT = re.compile(r"(?:.*/)?(?:src|lib|java|kotlin|scala)/")


def _normalize_path(text: str) -> str:
    return normalize("NFC", text.replace("\\", "/")).removeprefix("./").lstrip("/")


def path_matcher(text: str) -> PathPredicate:
    """Compile a pattern, which starts at the root unless it starts with `*`. Brackets may be literal, as in `[id]`."""
    pattern = _normalize_path(text)
    literal = re.sub(r"(?:^|/)(?:\*\*|\.)?$", "", pattern)
    is_plain = not _WILDCARD.search(literal)
    glob = None if is_plain else pattern_matcher([pattern if pattern.startswith("*") else f"/{pattern}"])
    return lambda path: is_under(normalize("NFC", path), literal) or (glob is not None and glob(path))


class CodePattern:
    def __init__(self, graph: Graph, text: str) -> None:
        self.text = text
        self.has_external_prefix = text.startswith(EXTERNAL_PREFIX)
        self.without_prefix = text.removeprefix(EXTERNAL_PREFIX).strip()
        self._graph = graph
        self._matches_path = path_matcher(text)
        self._dotted_module = f".{text}." if _DOTTED_NAME.fullmatch(text) else ""
        self._php_name = f"{name[1]}\\" if (name := _PHP_NAME.fullmatch(text)) else ""
        self._php_names_by_path: dict[str, str] = {}

    def has_file(self, path: str) -> bool:
        """A path that ends in `/` stands for a package, which matches if any file in it would."""
        if self._matches_path(f"{path}\0" if path.endswith("/") else path):
            return True
        if self._php_name:
            return self._php_name_of(path).startswith(self._php_name)
        if self._dotted_module:
            return self._dotted_module in f".{_dotted_module_name(path)}." and (path.endswith("/") or is_code(path))
        return self._module_regex is not None and self._matched_module_path(path) is not None

    def _php_name_of(self, path: str) -> str:
        """Return the full name of a file's class. Its path does not tell, as `App` may be `src/`."""
        if path not in self._php_names_by_path:
            language = language_of(path)
            is_own = language is not None and language.name == "php" and not language.vendored_package(path)
            file = self._graph.file(path) if is_own else None
            namespace = _PHP_NAMESPACE.search(self._graph.text(file.file_id)) if file else None
            self._php_names_by_path[path] = f"{namespace[1]}\\{PurePosixPath(path).stem}\\" if namespace else ""
        return self._php_names_by_path[path]

    @cached_property
    def _module_regex(self) -> re.Pattern[str] | None:
        """The regex for a bare word or a dotted name with wildcards. These match a lot, so must start at a root."""
        if not (self.text.isidentifier() or _DOTTED_WITH_WILDCARD.fullmatch(self.text)):
            return None
        inner = re.escape(self.text).replace(r"\*\*", ".+?").replace(r"\*", "[^.]*")
        return re.compile(rf"(?<![^.]){inner}(?![^.])")

    def _matched_module_path(self, path: str) -> str | None:
        if self._module_regex is None or self.text.partition(".")[0] not in path:
            return None
        match = self._module_regex.search(_dotted_module_name(path))
        if not match or not (path.endswith("/") or is_code(path)):
            return None
        root, is_python = path[: match.start()], path.endswith((".py", ".pyi", "/"))
        if self.text.isidentifier():
            is_root = is_python and bool(_SOURCE_ROOT.fullmatch(root)) and not self._graph.file(f"{root}__init__.py")
        elif path.endswith((".py", ".pyi")):
            is_root = not (root and self._graph.file(f"{root}__init__.py"))
        else:
            is_root = not root or bool(_SOURCE_ROOT.fullmatch(root))
        return path[: match.end()] if is_root else None

    def wildcard_folder_in(self, path: str) -> str:
        """Return the folder that the pattern's wildcard stands for in a path that it matches, if there is one."""
        if "*" in self.text and (module := self._matched_module_path(path)) is not None:
            return module if path.startswith(f"{module}/") else ""
        names = takewhile("**".__ne__, _normalize_path(self.text).split("/")[: path.count("/")])
        depth = max((number for number, name in enumerate(names, 1) if _WILDCARD.search(name)), default=0)
        is_anchored = "/" in self.text.rstrip("/") or self.text in ("*", "*/")
        return "/".join(path.split("/")[:depth]) if is_anchored else ""

    def could_match_under(self, folder: str) -> bool:
        pattern = _normalize_path(self.text)
        pairs = zip(takewhile("**".__ne__, pattern.split("/")), folder[:-1].split("/"), strict=False)
        is_anywhere = pattern.startswith("*") and "/" not in pattern.rstrip("/")
        return is_anywhere or self.has_file(folder) or all(fnmatchcase(name, glob) for glob, name in pairs)

    @property
    def last_identifier(self) -> str:
        """The last name in the pattern, or "" if the pattern cannot name a symbol."""
        match = None if self.has_external_prefix else _SYMBOL_PATTERN.fullmatch(self.text)
        return match[1] if match else ""

    def could_name_symbol_in(self, path: str) -> bool:
        place, separator, _ = self.text.partition("::")
        return not (separator and re.search(r"[/.*]", place)) or path_matcher(place)(path)

    @cached_property
    def symbols(self) -> dict[int, Symbol]:
        """Map the key of each named symbol, and of everything inside it, to the symbol that the pattern names."""
        roots: dict[int, Symbol] = {}
        for named in self._named_symbols():
            pending = [named]
            for symbol in pending:
                if roots.setdefault(symbol.key, named) is named:
                    pending += self._graph.members(symbol)
        return roots

    def _named_symbols(self) -> list[Symbol]:
        written = self._symbols_written_as(self.text)
        return written or [s for s in self._symbols_written_as(without_sigil(self.text)) if s.path.endswith(".php")]

    def _symbols_written_as(self, text: str) -> list[Symbol]:
        path, _, name = text.partition("::")
        dotted = text.replace("::", ".").partition("(")[0]
        candidates = self._graph.symbols_named(dotted.rpartition(".")[2].partition("#")[0])
        candidates = [symbol for symbol in candidates if symbol.kind not in (SymbolKind.FILE, SymbolKind.SECTION)]
        if name and ("/" in path or "." in path or "*" in path):
            has_path = path_matcher(path)
            in_path = (symbol for symbol in candidates if has_path(symbol.path))
            return [s for s in in_path if name in (s.qualified_name, s.qualified_name + s.id_suffix)]
        if "." not in dotted:  # A bare word is never a method, or a ban on the package `json` would hit every `json()`.
            return [s for s in candidates if s.qualified_name == dotted]
        return [s for s in candidates if matches_dotted_name(s.path, s.qualified_name, dotted)]

    @cached_property
    def external_name(self) -> tuple[str, ...]:
        name = self.without_prefix.removesuffix("/**").removesuffix(".*").removesuffix("/*")
        could_be_external = self.has_external_prefix or name.startswith("@") or not _WILDCARD.search(name)
        return split_name(name) if could_be_external else ()


def _dotted_module_name(path: str) -> str:
    return path[:-1].replace("/", ".") if path.endswith("/") else module_name(path)


def split_exclusions(patterns: Sequence[str]) -> tuple[list[str], list[str]]:
    excluded = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    return [pattern for pattern in patterns if not pattern.startswith("!")] or (["**"] if excluded else []), excluded


class CodeSelection:
    """The code that any of several patterns names, except what the patterns that start with `!` name."""

    def __init__(self, graph: Graph, patterns: Sequence[str]) -> None:
        included, excluded = split_exclusions(patterns)
        self.included = [CodePattern(graph, pattern) for pattern in included]
        self.excluded = [CodePattern(graph, pattern) for pattern in excluded]

    def has_file(self, path: str) -> bool:
        return any(pattern.has_file(path) for pattern in self.included) and not self.excludes_file(path)

    def excludes_file(self, path: str) -> bool:
        return any(pattern.has_file(path) for pattern in self.excluded)

    @cached_property
    def symbols(self) -> dict[int, Symbol]:
        named = (pair for pattern in self.included for pair in pattern.symbols.items())
        return {key: s for key, s in named if key not in self._excluded_symbols and not self.excludes_file(s.path)}

    @cached_property
    def _excluded_symbols(self) -> set[int]:
        return {key for pattern in self.excluded for key in pattern.symbols}

    def has(self, symbol: Symbol) -> bool:
        return symbol.key in self.symbols or (self.has_file(symbol.path) and symbol.key not in self._excluded_symbols)

    def excludes_name(self, parts: tuple[str, ...]) -> bool:
        return any(has_name_prefix(parts, pattern.external_name) for pattern in self.excluded)
