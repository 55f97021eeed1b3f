"""The words of some prose that could say what it is about."""

from functools import cached_property, lru_cache

from synapses_graph.index.fulltext.words import roots_of_words, stem

# These are in the title of any decision and in any task, and in much of any code.
_GENERAL = """
    add adopt adr all always approach architectural architecture avoid between change choose code create decide
    decision every fix function get handle implement instead introduce keep make method move need never new over prefer
    project record replace run set strategy support switch system update use via way without work
"""
_GENERAL_TERMS = frozenset(map(stem, _GENERAL.split()))


class Words:
    def __init__(self, text: str) -> None:
        self.in_order = [(term, roots) for term, roots in roots_of_words(text) if term not in _GENERAL_TERMS]
        self.terms = dict(self.in_order)

    @cached_property
    def _roots(self) -> frozenset[str]:
        return frozenset().union(*self.terms.values())

    def found_in(self, other: "Words") -> set[str]:
        """Return those of these words that the other has, whole or shortened."""
        return {term for term, roots in self.terms.items() if term in other._roots or not roots.isdisjoint(other.terms)}


words_in = lru_cache(maxsize=10_000)(Words)  # For stored text, which a server meets at each call.
