"""Find the files that a bundler imports by pattern, as with Vite's `import.meta.glob` or webpack's `require.context`.

The graph has no edges for them, because linking a file cannot list a folder.
"""

from collections.abc import Collection, Iterator
from functools import cached_property, partial

from synapses_graph.index.database import read_index_header
from synapses_graph.index.dependencies import NamedUse, load_file_facts
from synapses_graph.index.graph import Graph
from synapses_graph.index.stored import StoredFacts
from synapses_graph.languages.facts import Op
from synapses_graph.languages.language import Language, Module
from synapses_graph.languages.paths import folder_and_ancestors, folder_of, join_path
from synapses_graph.languages.typescript.globs import GlobImport
from synapses_graph.model import symbol_key

# No real file has this name. Resolving an import of it reveals which folder an alias stands for.
_ALIAS_PROBE_NAME = "\0"


class GlobImports:
    """This class also serves as the resolver's `ProjectFiles`, and reports that every folder has the probe file."""

    def __init__(self, graph: Graph, paths: Collection[str]) -> None:
        self._graph = graph
        self._paths = paths
        self._stored_facts = StoredFacts(graph.connection)

    @property
    def root_name(self) -> str:
        return read_index_header(self._graph.connection).root_name

    def exists(self, path: str) -> bool:
        return path in self._paths or (path.endswith(f"{_ALIAS_PROBE_NAME}.ts") and folder_of(path) in self._folders)

    def lookup(self, key: str) -> tuple[str, ...]:
        return tuple(self._stored_facts.lookup_values(key))

    @cached_property
    def _folders(self) -> set[str]:
        return {above for folder in set(map(folder_of, self._paths)) for above in folder_and_ancestors(folder)}

    def expand(self, file_id: int, path: str) -> Iterator[tuple[NamedUse, str]]:
        """Yield each glob import of a script, once for each path that it matches."""
        language, _, body = load_file_facts(self._graph, file_id, path)
        for kind, owner, line, row in body.sites:
            op, specifier, _, _ = body.expressions[row]
            if op == Op.MODULE and (glob := GlobImport.from_specifier(specifier)):
                matched = glob.matches(self._paths, partial(self._resolve_folder, language, folder_of(path)))
                yield from ((NamedUse(symbol_key(file_id, owner), line, kind, ()), used) for used in sorted(matched))

    def _resolve_folder(self, language: Language, importer: str, prefix: str) -> str | None:
        if prefix.startswith("/"):  # The path starts at the bundler's root, which is a folder above the importer.
            roots = [root for root in folder_and_ancestors(importer) if f"{root}package.json" in self._paths] or [""]
            return f"{join_path(roots[0], prefix[1:])}/".lstrip("/")
        module = language.find_module(prefix + _ALIAS_PROBE_NAME, importer, self)
        return folder_of(module.paths[0]) if isinstance(module, Module) else None
