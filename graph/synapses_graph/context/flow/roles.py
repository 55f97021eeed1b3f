"""Tell the code that does the work of a flow from the helpers around it, by its name, its place and its text."""

import re

from synapses_graph.context.flow.question import FlowQuestion
from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.index.graph import Graph
from synapses_graph.model import Symbol, SymbolKind
from synapses_graph.wiring.tables import is_migration

_EFFECT_WORDS = """
    add append apply broadcast cancel charge commit create delete deliver destroy dispatch emit enqueue execute fire
    flush handle import insert invoke mail mark notify perform persist process publish push put queue record refresh
    register remove run save schedule send store submit sync trigger update upload upsert write
"""
_EFFECT_VERBS = frozenset(_EFFECT_WORDS.split())
_QUERY_WORDS = "as build can count find format from get has is list load new of parse read should to with"
_QUERY_VERBS = frozenset(_QUERY_WORDS.split())
# The patterns are compiled on first use.
_HELPER_NAME = (
    r"(?i)^_*(?:log(?:ger|f|_?(?:debug|info\w*|warn\w*|error|exception|trace))?|debugf?|infof?|warn(?:ing|f)?|errorf?"
    r"|trace|print\w*|t|trans|translate|gettext\w*|to_?s(?:tring)?|string|str|repr|fmt|equals|hash_?code|now|clone"
    r"|format\w*|escape\w*|dispose)_*$|^__(?!call|invoke|init|construct)\w+__$"
)
_HELPER_OWNER = r"(?:Logger|Logging|Log|Exception|Error|Metrics|Tracer)(?:Adapter|Wrapper|Service)?\.[^.]+$"
_HELPER_PATH = r"(?i)(?:^|/)(?:log(?:ger|ging)?|i18n|locale|metrics?|telemetry|errors?|exceptions?)(?:/|\.\w+$)"
_UTILITY_PATH = r"(?i)(?:^|/|_|\.|(?<=[a-z])(?=[UH]))(?:util(?:s|ity|ities)?|helpers?)(?:/|\.\w+$)"
_SCAFFOLDING_PATH = r"(?i)(?:^|/)(?:testing|_*mocks?_*|\w*fixtures|seed(?:er)?s?|benchmarks?)(?:/|\.\w+$)|\.stories\."
_WRITES = (
    r"(?i)\b(?:insert\s+into|delete\s+from|update\s+\S+\s+set)\b|(?:\.|->|::)(?:save\w*|persist|flush|commit|upsert"
    r"|insert\w*|bulk_\w+|(?:create|update|delete|destroy)(?:_?(?:all|many|one|columns?|async))?|addasync|delay"
    r"|apply_async|enqueue\w*|perform_(?:later|async)|deliver_\w+|publish\w*|dispatch\w*|emit|send\w*)!?(?:[( <]|$)"
)
_STORE_OWNER = r"(?i)(?:repo|repository|dao|store|storage|mapper|queries|db)(?:impl)?\.[^.]+$"
_FAILURE = r"\s*(?:\}\s*)?(?:except\b|catch\b|rescue\b|if\b.*\berr\w* != nil|Err\(.*=>)"
_RAISES = r"\s*(?:raise|throw|panic|return Err)\b"
_MAX_BRANCH_LINES = 12
_NEVER_HELPERS = (SymbolKind.FILE, SymbolKind.ROUTE)


def helper_mark(symbol: Symbol) -> str:
    """Return the part of a symbol's name or path that says it only logs, formats or makes an error, if any does."""
    texts = ((_HELPER_NAME, symbol.name), (_HELPER_OWNER, symbol.qualified_name), (_HELPER_PATH, symbol.path))
    found = (re.search(pattern, text) for pattern, text in texts if symbol.kind not in _NEVER_HELPERS)
    return next((match[0] for match in found if match), "")


def is_helper_for(question: FlowQuestion, symbol: Symbol) -> bool:
    """In a question about logs or metrics, the code for those is the main line."""
    mark = helper_mark(symbol)
    return bool(mark) and not question.fit(mark.partition(".")[0])


def is_scaffolding(path: str) -> bool:
    """Return whether a file serves development, although it is not a test."""
    return bool(re.search(_SCAFFOLDING_PATH, path)) or is_migration(path)


def is_utility(symbol: Symbol) -> bool:
    return bool(re.search(_UTILITY_PATH, symbol.path))


def is_component(symbol: Symbol) -> bool:
    return symbol.name[:1].isupper() and symbol.path.endswith((".jsx", ".tsx", ".vue", ".svelte"))


def is_named_for_effect(symbol: Symbol) -> bool:
    parts = split_identifier(symbol.name)
    return not is_named_for_query(symbol) and not _EFFECT_VERBS.isdisjoint(parts[:1] + parts[-1:])


def is_named_for_query(symbol: Symbol) -> bool:
    parts = split_identifier(symbol.name)
    return symbol.name.endswith("?") or (bool(parts) and parts[0] in _QUERY_VERBS and "or" not in parts)


def is_in_store(symbol: Symbol) -> bool:
    return bool(re.search(_STORE_OWNER, symbol.qualified_name))


def writes_or_sends(graph: Graph, symbol: Symbol) -> bool:
    body = graph.lines(symbol.file_id)[symbol.start_line - 1 : symbol.end_line]
    return bool(re.search(_WRITES, "\n".join(body), re.MULTILINE))


def is_on_failure(graph: Graph, symbol: Symbol, line: int) -> bool:
    """Return whether a line raises, or is directly inside a branch that handles an error."""
    lines = graph.lines(symbol.file_id)
    text, depth = lines[line - 1], _indentation(lines[line - 1])
    above = reversed(lines[max(symbol.name_line, line - _MAX_BRANCH_LINES) - 1 : line - 1])
    opener = next((other for other in above if other.strip(" \t{") and _indentation(other) < depth), "")
    return bool(re.match(_RAISES, text) or re.match(_RAISES, opener) or re.match(_FAILURE, opener))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
