"""Tell a test from the code that supports tests, and find the tests that such code serves."""

import re
from collections.abc import Iterator

from synapses_graph.context.neighbours import SUBTYPE_KINDS, NeighbourFinder
from synapses_graph.context.runners.project_files import find_test_files
from synapses_graph.index.graph import Graph
from synapses_graph.model import CALLABLE_KINDS, CLASS_KINDS, CONTAINER_KINDS, EdgeKind, Symbol, SymbolKind

_GO_TEST = re.compile(r"(?!TestMain$)(?:Test|Benchmark|Example|Fuzz)")
_TITLED_TEST = re.compile(r"""[xf]?(?:it|its|test|specify|example|scenario|should|arch)\b(?![?!=])""")
_MARK = re.compile(
    r"(?:@|#\[|\[|, ?)(?:\w+(?:\.|::|\\))*(?!Before|After)"
    r"(?:\w*(?:[Tt]est|Fact|Theory)|Test(?:Case|CaseSource|Factory|Template)|\w*TestMethod|test_case|quickcheck|Property)\b"
)
_SET_UP_NAME = re.compile(
    r"(?i)(?:async_?)?(?:set_?up|tear_?down)|(?:before|after)(?:_?(?:each|all|class))?$|init$|TestMain$"
)
_SET_UP_MARK = re.compile(r"autouse\s*=\s*True|@(?:Before|After)|\[\w*(?:SetUp|TearDown|Initialize|Cleanup|Before)")
_SET_UP_FILE = re.compile(
    r"(?i)(?:^|/)(?:conftest\.py|Pest\.php|(?:spec|rails|test)_helper\.rb|[\w.-]*setup[\w.-]*\.[cm]?[jt]sx?)$"
)
_MARKED_EXTENSIONS = ("java", "kt", "cs", "rs", "php")
_TITLED_EXTENSIONS = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "rb")


def is_test_case(graph: Graph, symbol: Symbol) -> bool:
    """Return whether a runner runs this function as a test."""
    if not symbol.is_test or symbol.kind not in CALLABLE_KINDS or symbol.outermost_key != symbol.key:
        return False
    extension, name = symbol.path.rpartition(".")[2], symbol.name
    if extension == "py":
        return name.startswith("test") and not re.search(r"@(?:\w+\.)?(?:fixture|property)", _header(graph, symbol))
    if extension == "go":
        return bool(_GO_TEST.match(name))
    if extension in _TITLED_EXTENSIONS:
        return bool(_TITLED_TEST.match(symbol.signature)) or (extension == "rb" and name.startswith("test_"))
    if extension not in _MARKED_EXTENSIONS:
        return not (name.startswith("_") or symbol.is_constructor or _SET_UP_NAME.match(name))
    if symbol.kind is SymbolKind.FUNCTION and extension != "rs":
        return not re.search(r"\bfun(?:ction)?\b", symbol.signature.partition("(")[0].partition('"')[0])
    is_named_as_test = name.startswith("test") and "public" in symbol.signature and "static" not in symbol.signature
    if _MARK.search(_header(graph, symbol)) or (is_named_as_test and extension in ("java", "php")):
        return True
    return extension in ("java", "kt", "cs") and _is_unmarked_test(graph, symbol)


def _is_unmarked_test(graph: Graph, symbol: Symbol) -> bool:
    """Some runners find tests by convention. A file that marks none may have such tests, which nothing calls."""
    if re.search(r"\b(?:private|protected|static|override)\b|@|^\s*\[", _header(graph, symbol)) or runs_unasked(
        graph, symbol
    ):
        return False
    is_named_as_tests = bool(re.search(r"(?:Tests?|Specs?)(?:/[^/]*)?\.\w+$", symbol.path))
    is_unused = is_named_as_tests and not graph.count_edges_to(symbol.key, EdgeKind.CALLS)
    return is_unused and not any(map(_MARK.search, graph.lines(symbol.file_id)))


def runs_unasked(graph: Graph, symbol: Symbol) -> bool:
    """Return whether some test code runs for the tests around it, although they do not name it."""
    if symbol.kind not in CALLABLE_KINDS:
        return symbol.kind in CONTAINER_KINDS
    return symbol.is_constructor or bool(_SET_UP_NAME.match(symbol.name) or _SET_UP_MARK.search(_header(graph, symbol)))


def served_by(neighbours: NeighbourFinder, symbol: Symbol) -> Iterator[Symbol]:
    """Yield the next step from supporting code towards its tests: a class, a file, or the tests themselves."""
    graph = neighbours.graph
    if symbol.kind not in CONTAINER_KINDS:
        is_unused_fixture = _SET_UP_FILE.search(symbol.path) and not runs_unasked(graph, symbol)
        if not is_unused_fixture and (owner := graph.owner(symbol)) and owner.is_test:
            yield owner
        return
    members = graph.members(symbol)
    yield from (member for member in members if _is_test_or_group(graph, member))
    if symbol.kind is not SymbolKind.FILE:
        yield from subclasses_in_tests(neighbours, symbol)
    elif _SET_UP_FILE.search(symbol.path) or any(member.name == "TestMain" for member in members):
        yield from _files_set_up_by(graph, symbol)
    elif not has_test_cases(graph, symbol):
        yield from (user.symbol for user in neighbours.inward(symbol, EdgeKind.IMPORTS) if user.symbol.is_test)


def subclasses_in_tests(neighbours: NeighbourFinder, base: Symbol) -> list[Symbol]:
    return [heir.symbol for kind in SUBTYPE_KINDS for heir in neighbours.inward(base, kind) if heir.symbol.is_test]


def inherits_test_cases(neighbours: NeighbourFinder, symbol: Symbol) -> bool:
    if symbol.kind not in CLASS_KINDS:
        return False
    bases = neighbours.reachable(symbol, SUBTYPE_KINDS, is_inward=False, limit=10)
    members = (member for base in bases if base.symbol.is_test for member in neighbours.graph.members(base.symbol))
    return any(is_test_case(neighbours.graph, member) for member in members)


def has_test_cases(graph: Graph, file: Symbol) -> bool:
    return any(is_test_case(graph, symbol) for symbol in graph.symbols_of_file(file.file_id))


def _is_test_or_group(graph: Graph, member: Symbol) -> bool:
    return member.is_test and (member.kind in CONTAINER_KINDS or is_test_case(graph, member))


def _files_set_up_by(graph: Graph, file: Symbol) -> Iterator[Symbol]:
    folder, _, name = file.path.rpartition("/")
    is_script = name.endswith(("js", "ts", "jsx", "tsx"))
    while is_script and folder and not graph.file(f"{folder}/package.json"):  # It serves its whole package.
        folder = folder.rpartition("/")[0]
    for path in find_test_files(graph, folder):
        is_same_language = path.endswith(("js", "ts", "jsx", "tsx") if is_script else name.rpartition(".")[2])
        is_in_reach = not name.endswith(".go") or path.rpartition("/")[0] == folder
        if is_same_language and is_in_reach and (served := graph.file(path)):
            yield served


def _header(graph: Graph, symbol: Symbol) -> str:
    return "\n".join(graph.lines(symbol.file_id)[(symbol.doc_start_line or symbol.start_line) - 1 : symbol.name_line])
