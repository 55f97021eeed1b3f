"""The files that say what a project is: those of the product, and not its tests, examples or tools."""

import re
from functools import cached_property

from msgspec import Struct

from synapses_graph.index.entry_points import stored_rows
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import Symbol
from synapses_graph.wiring.rows import Row

_ASIDE = re.compile(
    r"(?i)(?:^|/)(?:_?examples?|samples?|demos?|docs?|docs_src|bench(?:marks?|es)?|fixtures|testdata|testing|_*mocks?_*"
    r"|e2e|seed(?:er)?s|vendor|third[_-]party|[\w-]+_template|\.\w+)/|(?:^|/)mock[-_][^/]*$"
)
_JVM_PACKAGE = re.compile(r"(?<=/)(?:java|kotlin)/.*")  # A package such as `com.example.demo` is not an example.


class Place(Struct, frozen=True, order=True):
    """Something that the map names, such as a command or a model."""

    path: str
    line: int
    kind: str
    name: str


class ProductFiles:
    def __init__(self, graph: Graph, files: list[Symbol]) -> None:
        self.graph = graph
        product = [file for file in files if not file.is_test]
        central = [file for file in product if not _ASIDE.search(_JVM_PACKAGE.sub("", file.path))]
        # In a collection of examples, or under a scope that is one, the examples are the product.
        is_collection = not any(is_code(file.path) for file in central)
        self.by_id = {file.file_id: file for file in (product if is_collection else central)}

    @cached_property
    def code(self) -> list[Symbol]:
        return [file for file in self.by_id.values() if is_code(file.path)]

    @cached_property
    def rows(self) -> list[tuple[Symbol, Row]]:
        """Return what the frameworks found in each file."""
        stored = stored_rows(self.graph, self.by_id)
        return [(file, row) for key, file in self.by_id.items() for row in stored.get(key, ()) if not row.is_in_test]
