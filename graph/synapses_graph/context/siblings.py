"""Code of the same shape as a symbol, to imitate when adding more of its kind."""

import math
from collections import defaultdict
from collections.abc import Sequence

from synapses_graph.context.draft import Candidate
from synapses_graph.context.neighbours import INHERITANCE, SUBTYPE_KINDS, Neighbours
from synapses_graph.index.fulltext.words import parts_of
from synapses_graph.model import CLASS_KINDS, TYPE_KINDS, Symbol

_MAX_BASES = 20
_FEWEST_HEIRS = 2


def siblings_of(neighbours: Neighbours, symbol: Symbol) -> list[tuple[Symbol, str]]:
    """Return what shares a base with it, then what stands beside it, best first and each with the reason."""
    graph = neighbours.graph
    if symbol.is_constructor:
        symbol = graph.owner(symbol) or symbol
    owner = graph.owner(symbol) or symbol
    beside = [member for member in graph.members(owner) if member.kind is symbol.kind and member != symbol]
    beside.sort(key=lambda member: (-_likeness(symbol, member), abs(member.start_line - symbol.start_line)))
    alike = [(member, f"stands beside {symbol.qualified_name}") for member in beside if _is_a_model(symbol, member)]
    # With no namesake next door, a whole class of its owner's family is the better model.
    has_no_namesake = not beside or not _likeness(symbol, beside[0])
    cousins = _family(neighbours, owner) if owner.kind in CLASS_KINDS and has_no_namesake else []
    found = _family(neighbours, symbol) + cousins + alike
    return [(sibling, why) for sibling, why in found if sibling.is_test == symbol.is_test]


def _is_a_model(symbol: Symbol, other: Symbol) -> bool:
    """Standing in one file is not enough: it shares a word of the name, or takes the same parameters."""
    parameters = [s.signature.partition(f"{s.name}(")[2] or s.key for s in (symbol, other)]
    return _likeness(symbol, other) > 0 or parameters[0] == parameters[1]


def common_base(neighbours: Neighbours, hits: Sequence[Candidate]) -> Symbol | None:
    """Return the type that the hits' classes most derive from, if several of them do."""
    graph, weights = neighbours.graph, defaultdict[Symbol, float](float)
    for hit in hits:
        owner = hit.symbol if hit.symbol.kind in CLASS_KINDS else graph.owner(hit.symbol)
        if owner and owner.kind in TYPE_KINDS:
            weights[owner] = max(weights[owner], hit.score)
    heirs = defaultdict[Symbol, list[float]](list)
    for owner, weight in weights.items():
        for base in neighbours.transitive(owner, SUBTYPE_KINDS, is_inward=False, limit=_MAX_BASES):
            heirs[base.symbol].append(weight)
    shared = [base for base in heirs if len(heirs[base]) >= _FEWEST_HEIRS]
    return max(shared, key=lambda base: sum(heirs[base]), default=None)


def _family(neighbours: Neighbours, symbol: Symbol) -> list[tuple[Symbol, str]]:
    scored = []
    for kind in INHERITANCE:
        for base in (symbol, *(neighbour.symbol for neighbour in neighbours.outward(symbol, kind))):
            heirs = [heir for heir in neighbours.inward(base, kind) if heir.symbol != symbol]
            for heir in heirs:
                # A mixin with many users says little of what they have in common.
                score = heir.relevance + _likeness(symbol, heir.symbol) + 0.5 / math.sqrt(len(heirs))
                score += 0.2 if heir.symbol.path == symbol.path else 0.0
                why = heir.why if base == symbol else f"also {heir.why}"
                scored.append((-round(score, 6), heir.symbol.id, heir.symbol, why))
    return [(sibling, why) for _, _, sibling, why in sorted(scored, key=lambda entry: entry[:2])]


def _likeness(one: Symbol, other: Symbol) -> float:
    words, others = set(parts_of(one.name)), set(parts_of(other.name))
    return len(words & others) / max(len(words | others), 1)
