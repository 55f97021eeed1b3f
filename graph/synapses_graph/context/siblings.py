"""Find code of the same shape as a symbol, to imitate when adding more of its kind."""

import math
from collections import defaultdict
from collections.abc import Sequence

from synapses_graph.context.draft import HITS_SECTION, Candidate
from synapses_graph.context.neighbours import HIERARCHY_KINDS, SUBTYPE_KINDS, NeighbourFinder
from synapses_graph.context.section_inputs import SectionInputs
from synapses_graph.index.fulltext.words import split_identifier
from synapses_graph.model import CLASS_KINDS, TYPE_KINDS, Symbol

_MAX_SIBLINGS = 3
_SIBLING_SNIPPET_PRIORITY = 0.5
_MAX_BASE_TYPES = 20
_MIN_SHARING_SUBTYPES = 2


def add_siblings(s: SectionInputs) -> None:
    """Add code to imitate. If the hits share a base class, or one hit is a base, its subclasses come first."""
    hits = [c for c in s.draft.in_sections(HITS_SECTION) if c.snippet_priority]
    bases = [h.symbol for h in hits if any(s.graph.count_edges_to(h.symbol.key, kind) for kind in SUBTYPE_KINDS)]
    if (base := base_shared_by_hits(s.neighbours, hits)) and s.draft.is_in_scope(base):
        s.draft.add(base, 0.7, "base of several hits", "siblings").snippet_priority = 1.0
        bases.insert(0, base)
    symbols = list(dict.fromkeys(bases[:1] + s.draft.focus))[:2]
    if s.draft.leading_section:  # The nearest sibling is there already, so only what the task names needs more.
        symbols = [hit.symbol for hit in hits if hit.is_subject and hit.symbol in symbols]
    for symbol in symbols:
        allowed = [(other, why) for other, why in find_siblings(s.neighbours, symbol) if s.draft.is_in_scope(other)]
        for rank, (sibling, why) in enumerate(allowed[:_MAX_SIBLINGS], 1):
            known = s.draft.candidates.get(sibling.key)
            candidate = known if known and known.section == "siblings" else s.draft.add(sibling, 0.5, why, "siblings")
            candidate.snippet_priority = max(candidate.snippet_priority, _SIBLING_SNIPPET_PRIORITY / rank)


def find_siblings(neighbours: NeighbourFinder, symbol: Symbol) -> list[tuple[Symbol, str]]:
    """Return the symbols that share a base with it, then those declared beside it, best first and with reasons."""
    graph = neighbours.graph
    if symbol.is_constructor:
        symbol = graph.owner(symbol) or symbol
    owner = graph.owner(symbol) or symbol
    beside = [member for member in graph.members(owner) if member.kind is symbol.kind and member != symbol]
    beside.sort(key=lambda member: (-_name_similarity(symbol, member), abs(member.start_line - symbol.start_line)))
    alike = [(other, f"stands beside {symbol.qualified_name}") for other in beside if _is_good_example(symbol, other)]
    # If no member beside it has a similar name, a class related to its owner is the better example.
    has_no_similar = not beside or not _name_similarity(symbol, beside[0])
    cousins = _siblings_by_inheritance(neighbours, owner) if owner.kind in CLASS_KINDS and has_no_similar else []
    siblings = _siblings_by_inheritance(neighbours, symbol) + cousins + alike
    return [(sibling, why) for sibling, why in siblings if sibling.is_test == symbol.is_test]


def _is_good_example(symbol: Symbol, other: Symbol) -> bool:
    parameters = [s.signature.partition(f"{s.name}(")[2] or s.key for s in (symbol, other)]
    return _name_similarity(symbol, other) > 0 or parameters[0] == parameters[1]


def base_shared_by_hits(neighbours: NeighbourFinder, hits: Sequence[Candidate]) -> Symbol | None:
    """Return the type that the hits' classes most derive from, if several of them do."""
    graph, weights = neighbours.graph, defaultdict[Symbol, float](float)
    for hit in hits:
        owner = hit.symbol if hit.symbol.kind in CLASS_KINDS else graph.owner(hit.symbol)
        if owner and owner.kind in TYPE_KINDS:
            weights[owner] = max(weights[owner], hit.score)
    subtypes = defaultdict[Symbol, list[float]](list)
    for owner, weight in weights.items():
        for base in neighbours.reachable(owner, SUBTYPE_KINDS, is_inward=False, limit=_MAX_BASE_TYPES):
            subtypes[base.symbol].append(weight)
    shared = [base for base in subtypes if len(subtypes[base]) >= _MIN_SHARING_SUBTYPES]
    return max(shared, key=lambda base: sum(subtypes[base]), default=None)


def _siblings_by_inheritance(neighbours: NeighbourFinder, symbol: Symbol) -> list[tuple[Symbol, str]]:
    scored = []
    for kind in HIERARCHY_KINDS:
        for base in (symbol, *(neighbour.symbol for neighbour in neighbours.outward(symbol, kind))):
            subtypes = [subtype for subtype in neighbours.inward(base, kind) if subtype.symbol != symbol]
            for subtype in subtypes:
                # A mixin with many users says little of what they have in common.
                score = subtype.relevance + _name_similarity(symbol, subtype.symbol) + 0.5 / math.sqrt(len(subtypes))
                score += 0.2 if subtype.symbol.path == symbol.path else 0.0
                why = subtype.why if base == symbol else f"also {subtype.why}"
                scored.append((-round(score, 6), subtype.symbol.id, subtype.symbol, why))
    return [(sibling, why) for _, _, sibling, why in sorted(scored, key=lambda entry: entry[:2])]


def _name_similarity(one: Symbol, other: Symbol) -> float:
    words, others = set(split_identifier(one.name)), set(split_identifier(other.name))
    return len(words & others) / max(len(words | others), 1)
