"""Find the uses that outlast a variable's renaming, because they do not spell its name.

`v-model` reaches whichever variable holds the model, a prop may have an alias, and Kotlin destructures by position.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from synapses_graph.context.impact.diff import ChangedSymbol
from synapses_graph.model import Symbol, SymbolKind

_WORD = re.compile(r"[\w$]+")


def renamed_variables(
    used: Iterable[tuple[int, ChangedSymbol]], added: Iterable[tuple[int, Symbol]], lines: Sequence[str]
) -> set[tuple[int, str]]:
    """Given the changed symbols that each line used and the new ones that it uses, return the lines and ids to excuse.

    A line has to reach a new variable of the same file in place of each one that it lost.
    """
    lost = {
        (line, cause.path, cause.id): cause.old.name
        for line, cause in used
        if cause.symbol is None and cause.old is not None and cause.old.kind is SymbolKind.VARIABLE
    }
    lost_names = {(line, name) for (line, _, _), name in lost.items()}
    balance = Counter(
        (line, symbol.path)
        for line, symbol in added
        if symbol.kind is SymbolKind.VARIABLE
        if (line, symbol.name) in lost_names or symbol.name not in _WORD.findall(lines[line - 1])
    )
    balance.subtract((line, path) for line, path, _ in lost)
    return {(line, symbol_id) for line, path, symbol_id in lost if balance[line, path] >= 0}
