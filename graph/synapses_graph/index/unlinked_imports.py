"""Find the imports that have no edge, because what they name has no symbols in the index.

That is a file which was skipped, excluded or is not code, or a package that no one file stands for.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from synapses_graph.index.database import read_header
from synapses_graph.index.dependencies import NamedUse, is_module_declaration, spelling, stored_facts
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.index.unread import family_of
from synapses_graph.languages import FOLDER_MODULES, is_code
from synapses_graph.languages.facts import Expr, Op, area_key
from synapses_graph.languages.language import Language, Module, folder_of
from synapses_graph.model import EdgeKind, symbol_key

_WORD = re.compile(r"[^./\\|:?\"<> ]+")
_WRAPPERS = (Op.FIRST, Op.INFERRED, Op.READ, Op.DOUBTED, Op.SITE)


def stem_of(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]


class UnlinkedImports:
    def __init__(self, graph: Graph, parsed: Collection[str], unparsed: Collection[str]) -> None:
        self.graph = graph
        self.parsed = parsed
        self.unparsed = unparsed
        self._resolvers: dict[Language, _Resolver] = {}

    @cached_property
    def unparsed_by_word(self) -> dict[str, list[str]]:
        """The unparsed files that an import with this word could lead to. One file is enough to reveal a folder."""
        found, seen = defaultdict(list), set()
        for path in sorted(self.unparsed):
            found[stem_of(path)].append(path)
            folder, family = folder_of(path), family_of(path)
            if folder and family and ((folder, family) not in seen or stem_of(path) in FOLDER_MODULES):
                seen.add((folder, family))
                found[stem_of(folder[:-1])].append(path)
        return dict(found)

    def of(self, file_id: int, path: str, linked_lines: Collection[int]) -> Iterator[tuple[NamedUse, str]]:
        """Yield each such import of a parsed file, with the path that it names. That of a package ends in `/`."""
        language, _, body = stored_facts(self.graph, file_id, path)
        if language not in self._resolvers:
            self._resolvers[language] = _Resolver(self, language)
        resolver, rows = self._resolvers[language], body.expressions
        names_a_file = any(op == Op.MEMBER and name in self.unparsed_by_word for op, name, _, _ in rows)
        for kind, owner, line, row in body.sites:
            is_import = kind is EdgeKind.IMPORTS
            if not (is_import or (language.module_declaration or names_a_file)):
                continue
            if chain := _module_chain(rows, row):
                used = resolver.module(folder_of(path), chain)
            else:
                used = resolver.package(spelling(rows, row)[0]) if is_import else None
            if not used or (used.endswith("/") and (not is_import or line in linked_lines)):
                continue
            if not (is_import and is_module_declaration(self.graph, language, file_id, line)):
                yield NamedUse(symbol_key(file_id, owner), line, kind, ()), used


def _module_chain(rows: list[Expr], row: int) -> tuple[str, ...]:
    """Return the import specifier that an expression begins with, and the members that follow it."""
    members: tuple[str, ...] = ()
    while True:
        op, name, _, operands = rows[row]
        if op == Op.MODULE:
            return (name, *members)
        if op == Op.MEMBER:
            members = (name, *members)
        elif op not in _WRAPPERS and not (op == Op.LOOKUP and len(operands) > 1):
            return ()
        row = operands[1 if op == Op.LOOKUP else 0]


class _Resolver:
    """Resolves one language's imports as if each unparsed file were an empty module. It is that language's `Files`."""

    def __init__(self, project: UnlinkedImports, language: Language) -> None:
        self.root_name = read_header(project.graph.connection).root_name
        self._stored = StoredFacts(project.graph.connection)
        self._language = language
        self._parsed, self._unparsed, self._by_word = project.parsed, project.unparsed, project.unparsed_by_word
        self._added: set[str] = set()
        self._aliases: dict[str, str] = {}  # Resolvers look only for their own extensions.
        self._provided: dict[str, list[str]] = {}
        self._modules: dict[tuple[str, tuple[str, ...]], str | None] = {}

    def exists(self, path: str) -> bool:
        return path in self._parsed or path in self._aliases or (path in self._unparsed and is_code(path))

    def lookup(self, key: str) -> tuple[str, ...]:
        return tuple(self._values(key))

    def _values(self, key: str) -> list[str]:
        if key not in self._provided:
            self._provided[key] = list(self._stored.provided(key))
        return self._provided[key]

    def module(self, folder: str, chain: tuple[str, ...]) -> str | None:
        if (folder, chain) not in self._modules:
            self._modules[folder, chain] = self._find_module(folder, chain)
        return self._modules[folder, chain]

    def _find_module(self, folder: str, chain: tuple[str, ...]) -> str | None:
        language, (specifier, *members) = self._language, chain
        for word in (*_WORD.findall(specifier), *members):
            for path in self._by_word.get(word, ()):
                self._add(path, specifier)
        module = language.find_module(specifier, folder, self)
        if not isinstance(module, Module):
            return None
        for name in members:
            if (inner := language.find_submodule(module, name, self)) is None:
                break
            module = inner
        if not module.paths:
            return None if module.is_guess else module.folder
        path = self._aliases.get(module.paths[0], module.paths[0])
        return path if path in self._unparsed else None

    def _add(self, path: str, specifier: str) -> None:
        """A file in another language, or in none, can be imported only by its full name."""
        language, name = self._language, path.rpartition("/")[2]
        is_ours = family_of(path) == language.family
        # Node's `require` tries `.json` too.
        is_named = ("." in name and name in specifier) or (name.endswith(".json") and language.family == "typescript")
        if path in self._added or not (is_ours or is_named):
            return
        self._added.add(path)
        if not (is_ours and is_code(path)):
            self._aliases[path + language.extensions[0]] = path
            if is_ours or name.endswith(".json"):
                self._aliases.setdefault(path.rpartition(".")[0] + language.extensions[0], path)
        for key, value in language.extract(path, "package p" if language.package_is_folder else "").provides:
            if value not in self._values(key):
                self._values(key).append(value)

    def package(self, parts: tuple[str, ...]) -> str | None:
        """Resolve an import of a package or of one of its types, by the convention that folders follow packages."""
        parts, family = tuple(part for part in parts if part != "*"), self._language.family
        for count in range(len(parts), 0, -1):
            ending = "." + ".".join(parts[:count]).lower()
            for path in self._by_word.get(parts[count - 1], ()):
                if family_of(path) == family:
                    if count > 1 and _dotted(path.rpartition(".")[0]).endswith(ending):
                        return path
                    if count == len(parts) and _dotted(folder_of(path)[:-1]).endswith(ending):
                        return folder_of(path)
        members = self.lookup(f"{family}:{area_key('.'.join(parts))}") if parts else ()
        folders = {folder_of(path) for path in members if not self._language.is_test(path)}
        return folders.pop() if len(folders) == 1 else None


def _dotted(path: str) -> str:
    return "." + path.replace("/", ".").lower()
