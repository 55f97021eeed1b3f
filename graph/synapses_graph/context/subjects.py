"""The symbols that a request is plainly about, whatever the ranking says."""

import contextlib
import re
from pathlib import Path

from synapses_graph.errors import SynapsesError
from synapses_graph.index.fulltext.words import WORD, stem, terms_of_word
from synapses_graph.index.graph import Graph
from synapses_graph.languages import is_code
from synapses_graph.model import CALLABLE_KINDS, Kind, Symbol, symbol_key
from synapses_graph.search import lookup
from synapses_graph.search.task import Task

_ADDRESS = re.compile(r"[\w./\\-]+\.\w+(?:::[\w.#]*\w|:\d+)?")
# A name with more definitions than this is left to the ranking, which sees the rest of the task.
_MAX_NAMESAKES = 3
# A longer task is a report. It names much, and the ranking weighs that better.
_MAX_DIRECT_TASK_CHARS = 300
# With more words than this beside it, a class or variable is the setting of the task and not its subject.
_MAX_WORDS_BESIDE_A_CLASS = 3
# These say what to do with a name, and not what else to look for.
_ASKING = """
    behaviour break call caller change class code debug delete describe edit explain fix function method modify
    refactor remove rename review rewrite show signature test understand update use work
"""
_REQUEST_WORDS = frozenset(map(stem, _ASKING.split()))


def named_subjects(graph: Graph, root: Path, task: Task) -> tuple[list[Symbol], int]:
    """Return the symbols that a short task names, and how many of its words are about anything else."""
    if len(task.text) > _MAX_DIRECT_TASK_CHARS:
        return [], len(task.terms)
    found = _look_up_names(graph, root, task)
    used = {word for written in found for word in WORD.findall(written)}
    other_words = len({word for word in WORD.findall(task.text) if word not in used and _says_something(word)})
    subjects = [
        symbol
        for written, symbols in found.items()
        for symbol in symbols
        if symbol.kind in CALLABLE_KINDS or ":" in written or other_words <= _MAX_WORDS_BESIDE_A_CLASS
    ]
    # A class or file that is named beside something in it only says where that is.
    places = {key for s in subjects if s.parent is not None for key in (s.parent, symbol_key(s.file_id))}
    return [symbol for symbol in dict.fromkeys(subjects) if symbol.key not in places], other_words


def _look_up_names(graph: Graph, root: Path, task: Task) -> dict[str, list[Symbol]]:
    addresses = [text for text in _ADDRESS.findall(task.text) if re.search(r"[:/\\]", text) or is_code(text)]
    names = [name for name in task.mentions if not any(name in address.replace("::", ".") for address in addresses)]
    found: dict[str, list[Symbol]] = {}
    for written in [task.text.strip("`()")] if len(task.text.split()) == 1 else addresses + names:
        with contextlib.suppress(SynapsesError):  # A path from another machine.
            symbols = [s for s in lookup.matches(graph, root, written) if _is_spelt_so(s, written)]
            found[written] = [symbol for symbol in symbols if not symbol.is_test] or symbols
    # "render in shop/cart.py" means that file's render.
    paths = {symbol.path for symbols in found.values() for symbol in symbols if symbol.kind is Kind.FILE}
    found = {written: [s for s in symbols if s.path in paths] or symbols for written, symbols in found.items()}
    return {written: symbols for written, symbols in found.items() if 0 < len(symbols) <= _MAX_NAMESAKES}


def _says_something(word: str) -> bool:
    return bool(terms_of_word(word)) and stem(word.lower()) not in _REQUEST_WORDS


def _is_spelt_so(symbol: Symbol, written: str) -> bool:
    """Lookups forgive case and take a bare word for a module. In a sentence, neither is likely to be meant."""
    return ":" in written or (symbol.name in written and (symbol.outer == symbol.key or "." in written))
