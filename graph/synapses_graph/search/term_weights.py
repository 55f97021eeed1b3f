"""Weight each term of a task. What a person wrote counts for more than the code and logs pasted around it."""

import math
import re
from collections import defaultdict

from synapses_graph.index.fulltext.words import WORD, stem, terms_of_word
from synapses_graph.search.task import TaskQuery

TermWeights = dict[str, float]

_MAX_SCORED_SENTENCES = 60
_PASTED_WEIGHT = 0.15  # All the repeats of a word in pasted text together count as one written word at most.
_FILLER_WEIGHT = 0.1
# These words say that something is wanted or wrong, but not what. They still count, as a project may be about them.
_FILLER_WORDS = """
    actual add allow always avoid behavior behaviour broken bug cause correct correctly crash describe description
    ensure even example expected fail feat fix following happen implement improve incorrect incorrectly instead issue
    longer make need new possible prevent problem properly reproduce result see seem step still support think try
    unexpected use version want work wrong
"""
_FILLER_TERMS = frozenset(map(stem, _FILLER_WORDS.split()))
_PASTED_LINE = re.compile(r'\s*(?:>>>|\.\.\.|In \[|File "|\$ )|\t|    |[^\s:=]++\s*+[:=]++\s*+\S++\s*+$')
_CODE_PUNCTUATION = "=(){}[];"
_SENTENCE_END = re.compile(r"[.!?]\s|\n")


class TaskTermWeights:
    def __init__(self, task: TaskQuery) -> None:
        written, pasted = _split_written_and_pasted(task.clean_text)
        in_written, in_pasted = _weighted_counts(written), _weighted_counts(pasted)
        in_title = _weighted_counts(task.title)
        joined = dict.fromkeys(task.compound_terms, 1.0)
        counts = {t: in_written.get(t, 0) + min(in_pasted.get(t, 0) * _PASTED_WEIGHT, 1) for t in task.terms} | joined
        self.all_text = _counts_to_weights(counts)
        self.written_text = {t: weight for t, weight in self.all_text.items() if t in in_written or t in joined}
        self.title = _counts_to_weights({term: in_title.get(term, 1.0) for term in task.title_term_counts})
        sentences = (_weighted_counts(sentence).keys() - _FILLER_TERMS for sentence in _SENTENCE_END.split(written))
        self.terms_by_sentence = [terms for terms in sentences if len(terms) > 1][:_MAX_SCORED_SENTENCES]


def _split_written_and_pasted(text: str) -> tuple[str, str]:
    title, *lines = text.split("\n")
    written, pasted, is_fenced = [title], list[str](), title.count("```") % 2 == 1
    for line in lines:
        is_fenced ^= line.count("```") % 2 == 1
        (pasted if is_fenced or _looks_like_code(line) else written).append(line)
    return "\n".join(written), "\n".join(pasted)


def _looks_like_code(line: str) -> bool:
    ends_as_code = line.rstrip().endswith(tuple(_CODE_PUNCTUATION)) and sum(map(line.count, _CODE_PUNCTUATION)) > 1
    return ends_as_code or bool(_PASTED_LINE.match(line))


def _weighted_counts(text: str) -> TermWeights:
    """Count the terms. An identifier's parts count for little, or a long identifier would outweigh several words."""
    counts: TermWeights = defaultdict(float)
    for word in WORD.findall(text):
        terms = terms_of_word(word)
        for term in terms:
            counts[term] += 1 if term == terms[-1] else 1 / len(terms) ** 2
    return counts


def _counts_to_weights(counts: TermWeights) -> TermWeights:
    return {term: math.sqrt(count * (_FILLER_WEIGHT if term in _FILLER_TERMS else 1)) for term, count in counts.items()}
