"""Extract from prose the words that could say what it is about."""

from functools import cached_property, lru_cache

from synapses_graph.index.fulltext.words import stem, terms_with_variants

# These words occur in all kinds of ADR titles, tasks and code, so they identify no topic.
_GENERIC_WORDS = """
    add adopt adr all always approach architectural architecture avoid between change choose code create decide
    decision every fix function get handle implement instead introduce keep make method move need never new over prefer
    project record replace run set strategy support switch system update use via way without work
"""
_GENERIC_TERMS = frozenset(map(stem, _GENERIC_WORDS.split()))


class TopicWords:
    def __init__(self, text: str) -> None:
        self.term_sequence = [(term, roots) for term, roots in terms_with_variants(text) if term not in _GENERIC_TERMS]
        self.terms = dict(self.term_sequence)

    @cached_property
    def _roots(self) -> frozenset[str]:
        return frozenset().union(*self.terms.values())

    def shared_with(self, other: "TopicWords") -> set[str]:
        """Return the terms that the other text also has, in full or abbreviated."""
        return {term for term, roots in self.terms.items() if term in other._roots or not roots.isdisjoint(other.terms)}


cached_words = lru_cache(maxsize=10_000)(TopicWords)  # A server meets the same stored text on every call.
