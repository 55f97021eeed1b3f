"""How much each term of a task counts. What a person wrote says more than the code and logs pasted around it."""

import math
import re
from collections import defaultdict

from synapses_graph.index.fulltext.words import WORD, stem, terms_of_word
from synapses_graph.search.task import Task

Weights = dict[str, float]

_MAX_SENTENCES = 60
_PASTED_SHARE = 0.15  # What a word of pasted text counts for. All its repeats there count as one at most.
_FILLER_SHARE = 0.1
# These say that something is wanted or wrong, and not what. They still count, as a project may be about them.
_FILLER = """
    actual add allow always avoid behavior behaviour broken bug cause correct correctly crash describe description
    ensure even example expected fail feat fix following happen implement improve incorrect incorrectly instead issue
    longer make need new possible prevent problem properly reproduce result see seem step still support think try
    unexpected use version want work wrong
"""
_FILLER_TERMS = frozenset(map(stem, _FILLER.split()))
_PASTED_LINE = re.compile(r'\s*(?:>>>|\.\.\.|In \[|File "|\$ )|\t|    |[^\s:=]++\s*+[:=]++\s*+\S++\s*+$')
_CODE_MARKS = "=(){}[];"
_SENTENCE_END = re.compile(r"[.!?]\s|\n")


class Emphasis:
    def __init__(self, task: Task) -> None:
        written, pasted = _written_and_pasted(task.prose)
        in_written, in_pasted = _mass(written), _mass(pasted)
        in_title = _mass(task.title)
        joined = dict.fromkeys(task.compounds, 1.0)
        whole = {t: in_written.get(t, 0) + min(in_pasted.get(t, 0) * _PASTED_SHARE, 1) for t in task.terms} | joined
        self.whole = _weights(whole)
        self.written = {term: weight for term, weight in self.whole.items() if term in in_written or term in joined}
        self.title = _weights({term: in_title.get(term, 1.0) for term in task.title_terms})
        sentences = (_mass(sentence).keys() - _FILLER_TERMS for sentence in _SENTENCE_END.split(written))
        self.sentences = [terms for terms in sentences if len(terms) > 1][:_MAX_SENTENCES]


def _written_and_pasted(text: str) -> tuple[str, str]:
    title, *lines = text.split("\n")
    written, pasted, is_fenced = [title], list[str](), title.count("```") % 2 == 1
    for line in lines:
        is_fenced ^= line.count("```") % 2 == 1
        (pasted if is_fenced or _is_code(line) else written).append(line)
    return "\n".join(written), "\n".join(pasted)


def _is_code(line: str) -> bool:
    ends_as_code = line.rstrip().endswith(tuple(_CODE_MARKS)) and sum(map(line.count, _CODE_MARKS)) > 1
    return ends_as_code or bool(_PASTED_LINE.match(line))


def _mass(text: str) -> Weights:
    """An identifier's pieces count for little, or a long one would outweigh several words."""
    mass: Weights = defaultdict(float)
    for word in WORD.findall(text):
        terms = terms_of_word(word)
        for term in terms:
            mass[term] += 1 if term == terms[-1] else 1 / len(terms) ** 2
    return mass


def _weights(mass: Weights) -> Weights:
    return {term: math.sqrt(value * (_FILLER_SHARE if term in _FILLER_TERMS else 1)) for term, value in mass.items()}
