"""Find the symbols that a task names outright, which a packet shows whatever the ranking says."""

import contextlib
import re
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.index.fulltext.words import WORD, split_identifier, stem, terms_of_word
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import CALLABLE_KINDS, TYPE_KINDS, Symbol, SymbolKind, symbol_key
from synapses_graph.search import lookup
from synapses_graph.search.task import TaskQuery

_PATH_OR_ID = re.compile(r"[\w./\\-]+\.\w+(?:::[\w.#]*\w|:\d+)?")
# A name with more definitions than this is left to the ranking, which sees the rest of the task.
_MAX_DEFINITIONS_PER_NAME = 3
# A longer task is a report that names many symbols, and the ranking weighs those better.
_MAX_SHORT_TASK_CHARS = 300
# With more other words than this, a named class or variable is only the background of the task.
_MAX_OTHER_WORDS_FOR_CLASS_SUBJECT = 3
# These words say what to do with a name, and not what else to look for.
_GENERIC_TASK_WORDS = """
    behaviour break call caller change class code debug delete describe edit explain fix function method modify
    refactor remove rename review rewrite show signature test understand update use work
"""
_GENERIC_TASK_STEMS = frozenset(map(stem, _GENERIC_TASK_WORDS.split()))


def find_named_symbols(graph: Graph, root: Path, task: TaskQuery) -> tuple[list[Symbol], int]:
    """Return the symbols that a short task names, and how many of its words are about anything else."""
    if len(task.text) > _MAX_SHORT_TASK_CHARS:
        return [], len(task.terms)
    matches = _look_up_names(graph, root, task)
    used = {word for written in matches for word in WORD.findall(written)}
    other_words = len({word for word in WORD.findall(task.text) if word not in used and _is_topic_word(word)})
    subjects = [
        symbol
        for written, symbols in matches.items()
        for symbol in symbols
        if symbol.kind in CALLABLE_KINDS or ":" in written or other_words <= _MAX_OTHER_WORDS_FOR_CLASS_SUBJECT
    ]
    # A class or file that is named along with one of its members only says where that member is.
    containers = {key for s in subjects if s.parent_key is not None for key in (s.parent_key, symbol_key(s.file_id))}
    return [symbol for symbol in dict.fromkeys(subjects) if symbol.key not in containers], other_words


def types_named_in_title(graph: Graph, task: TaskQuery) -> list[Symbol]:
    """Return what the first line names that is no function, if its name has several words and one definition."""
    names = [name for name, is_in_title in task.mentions.items() if is_in_title and len(split_identifier(name)) > 1]
    definitions = ([s for s in graph.symbols_named(name.rpartition(".")[2]) if _is_product_type(s)] for name in names)
    return list(dict.fromkeys(symbols[0] for symbols in definitions if len(symbols) == 1))


def _is_product_type(symbol: Symbol) -> bool:
    is_data = symbol.kind in TYPE_KINDS or symbol.kind is SymbolKind.VARIABLE
    return (
        is_data and not symbol.is_test and symbol.outermost_key == symbol.key and len(split_identifier(symbol.name)) > 1
    )


def _look_up_names(graph: Graph, root: Path, task: TaskQuery) -> dict[str, list[Symbol]]:
    addresses = [text for text in _PATH_OR_ID.findall(task.text) if re.search(r"[:/\\]", text) or is_code(text)]
    names = [name for name in task.mentions if not any(name in address.replace("::", ".") for address in addresses)]
    matches: dict[str, list[Symbol]] = {}
    for written in [task.text.strip("`()")] if len(task.text.split()) == 1 else addresses + names:
        with contextlib.suppress(SynapsesError):  # The path may be from another machine.
            symbols = [s for s in lookup.matching_symbols(graph, root, written) if _matches_spelling(s, written)]
            matches[written] = [symbol for symbol in symbols if not symbol.is_test] or symbols
    # "render in shop/cart.py" means that file's render.
    paths = {symbol.path for symbols in matches.values() for symbol in symbols if symbol.kind is SymbolKind.FILE}
    matches = {written: [s for s in symbols if s.path in paths] or symbols for written, symbols in matches.items()}
    return {written: symbols for written, symbols in matches.items() if 0 < len(symbols) <= _MAX_DEFINITIONS_PER_NAME}


def _is_topic_word(word: str) -> bool:
    return bool(terms_of_word(word)) and stem(word.lower()) not in _GENERIC_TASK_STEMS


def _matches_spelling(symbol: Symbol, written: str) -> bool:
    """Reject a match in another case, or of a bare word to a module, as a sentence seldom means either."""
    if symbol.kind is SymbolKind.ROUTE:
        # The task's URLs are found separately. A route may be named `index` or `login`, but so is much else.
        return "/" not in written and not written.isalpha()
    return ":" in written or (symbol.name in written and (symbol.outermost_key == symbol.key or "." in written))
