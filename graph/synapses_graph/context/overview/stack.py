"""Find the languages of a project, and the frameworks that its code imports. A manifest also lists unused ones."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from synapses_graph.context.overview.known_frameworks import FRAMEWORKS, IMPORT_PATTERNS, KnownFramework
from synapses_graph.context.overview.product_files import Place, ProductFiles
from synapses_graph.index.graph import Graph
from synapses_graph.languages import language_of
from synapses_graph.model import EdgeKind, Json, Symbol
from synapses_graph.wiring.tables import is_migration

_MIN_LANGUAGE_SHARE = 0.02
_MAX_SCANNED_FILES = 4000
_IMPORTS_CHARS = 6000  # Imports are at the top of a file.
_SPELLINGS = {name.lower(): name for name in ("TypeScript", "JavaScript", "PHP")}
_PYTHON_MAIN = re.compile(r"""\nif __name__ == ["']__main__""")
_COMMENT_STARTS = ("#", "//", "*", "/*", ">>>")


def languages_json(product: ProductFiles) -> list[Json]:
    files, lines = Counter[str](), Counter[str]()
    for file in product.code:
        if language := language_of(file.path):
            name = _SPELLINGS.get(language.name, language.name.capitalize())
            files[name] += 1
            lines[name] += file.end_line
    names = sorted(lines, key=lambda name: (-lines[name], name))
    shares = {name: lines[name] / max(lines.total(), 1) for name in names}
    return [
        {"name": name, "files": files[name], "lines": lines[name], "percent": round(100 * shares[name])}
        for name in names
        if shares[name] >= _MIN_LANGUAGE_SHARE
    ]


def scan_code(product: ProductFiles) -> tuple[list[Json], list[Place]]:
    """Return the frameworks, most used first, and the applications, commands and models that only the text shows."""
    counts, places, graph = Counter[str](), list[Place](), product.graph
    own: set[str] = set()  # The project is one of these frameworks itself.
    # In a very large project, the files near the top say most.
    for file in sorted(product.code, key=lambda file: file.path.count("/"))[:_MAX_SCANNED_FILES]:
        language = language_of(file.path)
        if language is None or language.family not in FRAMEWORKS:
            continue
        text = graph.text(file.file_id)
        for framework, offset in _frameworks_in(language.family, text).items():
            if not counts[framework.name] and _imports_project_code(graph, file, text, offset):
                own.add(framework.name)
            counts[framework.name] += 1
            if framework.name not in own:
                places += _declared_with(graph, file, text, framework)
        if language.family == "python" and not is_migration(file.path) and (found := _PYTHON_MAIN.search(text)):
            places.append(Place(file.path, text.count("\n", 0, found.end()) + 1, "main", ""))
    names = sorted(counts.keys() - own, key=lambda name: (-counts[name], name))
    return [{"name": name, "files": counts[name]} for name in names], places


def _frameworks_in(family: str, text: str) -> dict[KnownFramework, int]:
    """Return each framework that a file uses, with the offset of its import, or -1 if it needs none."""
    used = {known: -1 for known in FRAMEWORKS[family] if known.mark and re.search(known.mark, text)}
    for found in re.finditer(IMPORT_PATTERNS[family], text[:_IMPORTS_CHARS]):
        for known in _frameworks_imported_by(family, found[1]):
            used.setdefault(known, found.start(1))
    return used


@lru_cache(maxsize=4096)
def _frameworks_imported_by(family: str, name: str) -> list[KnownFramework]:
    return [known for known in FRAMEWORKS[family] if re.match(rf"(?:{known.imports})(?![\w-])", name)]


def _imports_project_code(graph: Graph, file: Symbol, text: str, offset: int) -> bool:
    if offset < 0:
        return False
    line = text.count("\n", 0, offset) + 1
    edges = (edge for edge in graph.edges_from(file.key) if edge.kind is EdgeKind.IMPORTS and edge.line == line)
    paths = [target.path for target in graph.symbols(edge.target for edge in edges)]
    if file.path.endswith(".cs"):  # A `using` also has edges to the namespaces that only start as its own does.
        namespace = text[offset : text.index(";", offset)]
        return any(f"namespace {namespace}" in graph.text(other.file_id) for p in paths if (other := graph.file(p)))
    return any(not path.endswith(".prisma") for path in paths)  # Prisma's client stands for the schema.


def _declared_with(graph: Graph, file: Symbol, text: str, framework: KnownFramework) -> Iterator[Place]:
    patterns = {"application": framework.application, "command": framework.command, "model": framework.model}
    for kind, pattern in patterns.items():
        for found in re.finditer(pattern, text) if pattern else ():
            line = text.count("\n", 0, found.end()) + 1
            [holder] = graph.symbols_at(file.file_id, [line])
            is_doc = holder.header_end < line < holder.body_line
            if not is_doc and not graph.lines(file.file_id)[line - 1].lstrip().startswith(_COMMENT_STARTS):
                yield Place(file.path, line, kind, found[1] if found.lastindex else framework.name)
