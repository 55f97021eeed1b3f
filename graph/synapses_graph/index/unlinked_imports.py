"""Find the imports that have no edge, because their target has no symbols in the index.

Such a target is a file that was skipped, is excluded or is not code, or a package that no single file represents.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property

from synapses_graph.index.database import read_index_header
from synapses_graph.index.dependencies import NamedUse, dotted_name_at, is_module_declaration, load_file_facts
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.index.unread import language_family
from synapses_graph.languages import FOLDER_MODULE_STEMS, is_code
from synapses_graph.languages.facts import Expr, Op, package_key
from synapses_graph.languages.language import Language, Module
from synapses_graph.languages.paths import folder_of
from synapses_graph.model import EdgeKind, symbol_key

_IMPORT_PATH_SEGMENT = re.compile(r"[^./\\|:?\"<> ]+")
_WRAPPER_OPS = (Op.FIRST, Op.MARK_INFERRED, Op.VALUE_OF, Op.BUILD_SPECIFIC, Op.CALL_SITE)


def file_name_stem(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0]


class UnlinkedImports:
    def __init__(self, graph: Graph, parsed: Collection[str], unparsed: Collection[str]) -> None:
        self.graph = graph
        self.parsed_paths = parsed
        self.unparsed_paths = unparsed
        self._resolver_for = cache(lambda language: _ImportResolver(self, language))

    @cached_property
    def unparsed_paths_by_stem(self) -> dict[str, list[str]]:
        """Map each word to the unparsed files that an import with it could name. One file is enough for a folder."""
        by_word, seen = defaultdict(list), set()
        for path in sorted(self.unparsed_paths):
            by_word[file_name_stem(path)].append(path)
            folder, family = folder_of(path), language_family(path)
            if folder and family and ((folder, family) not in seen or file_name_stem(path) in FOLDER_MODULE_STEMS):
                seen.add((folder, family))
                by_word[file_name_stem(folder[:-1])].append(path)
        return dict(by_word)

    def in_file(self, file_id: int, path: str, linked_lines: Collection[int]) -> Iterator[tuple[NamedUse, str]]:
        """Yield each unlinked import of a parsed file, with the path that it names. A package's path ends in `/`."""
        language, _, body = load_file_facts(self.graph, file_id, path)
        resolver, rows = self._resolver_for(language), body.expressions
        names_file = any(op == Op.MEMBER and name in self.unparsed_paths_by_stem for op, name, _, _ in rows)
        for kind, owner, line, row in body.sites:
            is_import = kind is EdgeKind.IMPORTS
            if not (is_import or language.module_declaration_pattern or names_file):
                continue
            if chain := _specifier_and_members(rows, row):
                target = resolver.resolve_module(folder_of(path), chain)
            else:
                target = resolver.resolve_package(dotted_name_at(rows, row)[0]) if is_import else None
            if not target or (target.endswith("/") and (not is_import or line in linked_lines)):
                continue
            if not (is_import and is_module_declaration(self.graph, language, file_id, line)):
                yield NamedUse(symbol_key(file_id, owner), line, kind, ()), target


def _specifier_and_members(rows: list[Expr], row: int) -> tuple[str, ...]:
    """Return the import specifier that an expression begins with, and the members that follow it."""
    members: tuple[str, ...] = ()
    while True:
        op, name, _, operands = rows[row]
        if op == Op.MODULE:
            return (name, *members)
        if op == Op.MEMBER:
            members = (name, *members)
        elif op not in _WRAPPER_OPS and not (op == Op.LOOKUP and len(operands) > 1):
            return ()
        row = operands[1 if op == Op.LOOKUP else 0]


class _ImportResolver:
    """Resolves one language's imports as if each unparsed file were an empty module."""

    def __init__(self, project: UnlinkedImports, language: Language) -> None:
        self.root_name = read_index_header(project.graph.connection).root_name
        stored = StoredFacts(project.graph.connection)
        self._language = language
        self._parsed_paths, self._unparsed_paths = project.parsed_paths, project.unparsed_paths
        self._unparsed_by_word = project.unparsed_paths_by_stem
        self._registered_paths: set[str] = set()
        self._path_aliases: dict[str, str] = {}  # A language finds only files with its own extensions.
        self._values_of = cache(lambda key: list(stored.lookup_values(key)))  # Registered files add to these lists.
        self.resolve_module = cache(self._find_module)

    def exists(self, path: str) -> bool:
        is_unparsed_code = path in self._unparsed_paths and is_code(path)
        return path in self._parsed_paths or path in self._path_aliases or is_unparsed_code

    def lookup(self, key: str) -> tuple[str, ...]:
        return tuple(self._values_of(key))

    def _find_module(self, folder: str, chain: tuple[str, ...]) -> str | None:
        language, (specifier, *members) = self._language, chain
        for word in (*_IMPORT_PATH_SEGMENT.findall(specifier), *members):
            for path in self._unparsed_by_word.get(word, ()):
                self._register_file(path, specifier)
        module = language.find_module(specifier, folder, self)
        if not isinstance(module, Module):
            return None
        for name in members:
            if (inner := language.find_submodule(module, name, self)) is None:
                break
            module = inner
        if not module.paths:
            return None if module.is_guess else module.folder
        path = self._path_aliases.get(module.paths[0], module.paths[0])
        return path if path in self._unparsed_paths else None

    def _register_file(self, path: str, specifier: str) -> None:
        """Make an unparsed file importable. One that is not in this language can be imported only by its full name."""
        language, name = self._language, path.rpartition("/")[2]
        is_same_family = language_family(path) == language.family
        # Node's `require` tries `.json` too.
        is_named = ("." in name and name in specifier) or (name.endswith(".json") and language.family == "typescript")
        if path in self._registered_paths or not (is_same_family or is_named):
            return
        self._registered_paths.add(path)
        if not (is_same_family and is_code(path)):
            self._path_aliases[path + language.file_extensions[0]] = path
            if is_same_family or name.endswith(".json"):
                self._path_aliases.setdefault(path.rpartition(".")[0] + language.file_extensions[0], path)
        for key, value in language.extract(path, "package p" if language.package_is_folder else "").lookup_entries:
            if value not in self._values_of(key):
                self._values_of(key).append(value)

    def resolve_package(self, parts: tuple[str, ...]) -> str | None:
        """Resolve an import of a package or of one of its types, by the convention that folders follow packages."""
        parts, family = tuple(part for part in parts if part != "*"), self._language.family
        for count in range(len(parts), 0, -1):
            ending = "." + ".".join(parts[:count]).lower()
            for path in self._unparsed_by_word.get(parts[count - 1], ()):
                if language_family(path) == family:
                    if count > 1 and _path_as_dotted_name(path.rpartition(".")[0]).endswith(ending):
                        return path
                    if count == len(parts) and _path_as_dotted_name(folder_of(path)[:-1]).endswith(ending):
                        return folder_of(path)
        members = self.lookup(f"{family}:{package_key('.'.join(parts))}") if parts else ()
        folders = {folder_of(path) for path in members if not self._language.is_test(path)}
        return folders.pop() if len(folders) == 1 else None


def _path_as_dotted_name(path: str) -> str:
    return "." + path.replace("/", ".").lower()
