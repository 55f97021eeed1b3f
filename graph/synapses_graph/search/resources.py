"""Rank templates, settings, stylesheets and SQL beside the code, as far as a task is about them.

The signals' weights are fitted on edits to functions, and put every other file far below. So the best parts of these
files get a score of their own, in log-odds relative to the best hit. Its weights are rounded from a fit on the commits
of four applications, and `benchmarks/fit_ranking.py` does not change them.
"""

import math
import re
from typing import NamedTuple

import numpy as np

from synapses_graph.index.graph import Graph
from synapses_graph.model import EdgeKind, Symbol, SymbolKind, symbol_key
from synapses_graph.search.broad_signals import file_named, file_repeated
from synapses_graph.search.documents import BoolArray, Scores
from synapses_graph.search.evidence import TaskEvidence
from synapses_graph.search.file_roles import FileRole
from synapses_graph.search.task import TaskQuery


class _Cues(NamedTuple):
    """The words by which a task says that it is about a kind of file, and those which only suggest so."""

    clear: re.Pattern[str]
    slight: re.Pattern[str]


def _cues(clear: str, slight: str) -> _Cues:
    return _Cues(*(re.compile(rf"(?i)\b(?:{'|'.join(words.split())})(?:e?s)?\b") for words in (clear, slight)))


_CUES = {
    FileRole.TEMPLATE: _cues(
        r"""template partial markup twig blade erb razor cshtml jinja button label heading tooltip placeholder footer
        navbar sidebar breadcrumb banner icon logo favicon wording reword typo caption aria a11y accessibility checkbox
        dropdown modal div span meta\stag alt\stext screen\sreader help\stext subject layout""",
        r"""page view html form link text title show display shown hide ui menu tab table column dialog email mail
        header badge screen message copy image input field list navigation nav style css class align\w* mobile""",
    ),
    FileRole.SETTINGS: _cues(
        r"""config configuration configured? appsettings yaml yml toml ini env dotenv environment\svariable docker
        dockerfile compose nginx helm ci workflow""",
        r"""setting default timeout limit port enable disable production development staging build image container
        level increase decrease lower raise deploy\w* properties option""",
    ),
    FileRole.STYLESHEET: _cues(
        r"""css scss sass stylesheet style styling colou?r font margin padding spacing contrast z-index border
        (?:mis)?align\w* dark\s(?:mode|theme) hover""",
        r"theme layout width height overflow\w* overlap\w* wrap\w* mobile responsive background ui scroll\w* size",
    ),
    FileRole.SQL: _cues(r"sql migration schema ddl stored\sprocedure", r"index column table constraint trigger query"),
}
RESOURCE_ROLES = tuple(_CUES)

_BASE_SCORES = {FileRole.TEMPLATE: -5.0, FileRole.SETTINGS: -4.3, FileRole.STYLESHEET: -4.0, FileRole.SQL: -5.0}
_CLEAR_CUE, _SLIGHT_CUE, _MAX_SLIGHT_CUES = 2.0, 0.5, 2
# These are relative to the odds of all the leading hits together.
_LIKELY_SCORE, _LIKELY_IF_ASKED, _MIN_SCORE = -1.5, -3.0, -4.0
_MAX_BEHIND_BEST, _MAX_BEHIND_BEST_IN_FILE = 2.5, 0.7
# The code stays in the packet however well a template matches, and stays first unless the task asks for the template.
_MAX_LEAD, _MAX_LEAD_UNASKED, _SURE_SCORE = 0.5, -0.3, 2.0
_MAX_PARTS, _MAX_PARTS_PER_FILE, _PARTS_CONSIDERED = 4, 2, 20
_LEADING_HITS = 10


def is_word_for_a_resource(word: str) -> bool:
    return any(cues.clear.fullmatch(word) for cues in _CUES.values())


def renderers_of(graph: Graph, part: Symbol) -> list[tuple[Symbol, int, str]]:
    """Return what renders or includes the template that has this part, with the line and the reason."""
    file = graph.symbol(symbol_key(part.file_id))
    users = {(graph.symbol(edge.source), edge.line) for edge in graph.edges_to(file.key, EdgeKind.RENDERS)}
    ordered = sorted(users, key=lambda user: (user[0].id, user[1]))
    return [(user, line, f"renders {file.name}") for user, line in ordered if not user.is_test]


def lift_resources(e: TaskEvidence, scores: Scores, candidates: BoolArray) -> None:
    """Raise the scores of the best few parts, in place. One that is not likely costs no function its leading place."""
    is_product = candidates & ~e.documents.is_test & (e.documents.body_term_count > 0)
    is_resource = is_product & e.has_role(*RESOURCE_ROLES) & ~e.documents.is_auxiliary
    is_code = is_product & e.has_role(FileRole.CODE)
    if not is_resource.any() or not is_code.any():
        return
    leading = e.top_documents(scores, _LEADING_HITS, candidates)
    best = scores[leading[0]]
    own = _resource_scores(e, is_resource, is_code, dict(zip(leading.tolist(), scores[leading] - best, strict=True)))
    share = own - np.log(np.exp(scores[leading] - best).sum())
    is_eligible = is_resource & (share > _MIN_SCORE)
    # A module of settings adds nothing to a definition of its own that is already leading.
    is_definition = e.documents.is_callable | e.documents.has_kind(SymbolKind.VARIABLE)
    is_eligible[e.documents.file_document[leading[is_definition[leading]]]] = False
    parts = _best_parts(e, own, is_eligible)
    is_asked_for = e.has_role(*(role for role in _CUES if _is_asked_for(e.task, role)))
    lead = np.where(is_asked_for | (own > _SURE_SCORE), _MAX_LEAD, _MAX_LEAD_UNASKED)
    placed = best + np.minimum(own - max(own[parts].max(initial=0.0) - _MAX_LEAD, 0.0), lead + own / 1000)
    cutoff = scores[leading[-1]] if len(leading) == _LEADING_HITS else -np.inf
    is_function = e.documents.is_callable & ~e.documents.is_test
    spare = [i for i in leading[1:].tolist() if not is_function[i] and i not in parts]
    for part in parts:
        if part not in leading and placed[part] > cutoff > -np.inf:
            is_likely = share[part] >= (_LIKELY_IF_ASKED if is_asked_for[part] and part == parts[0] else _LIKELY_SCORE)
            if spare and scores[spare[-1]] < (best - 1 if is_likely else placed[part]):
                scores[spare.pop()] = cutoff - 0.01
            elif not is_likely:
                placed[part] = cutoff - 0.005 / (1 + share[part] - _MIN_SCORE)
        scores[part] = max(scores[part], placed[part])


def _is_asked_for(task: TaskQuery, role: FileRole) -> bool:
    return bool(_CUES[role].clear.search(task.title)) or (role is FileRole.SETTINGS and task.asks_for_a_value)


def _best_parts(e: TaskEvidence, own: Scores, is_eligible: BoolArray) -> list[int]:
    ids = e.top_documents(own, _PARTS_CONSIDERED, is_eligible).tolist()
    by_file: dict[int, list[int]] = {}
    for part in ids:
        group = by_file.setdefault(e.documents.file_document[part], [])
        floor = own[group[0]] - _MAX_BEHIND_BEST_IN_FILE if group else own[ids[0]] - _MAX_BEHIND_BEST
        if own[part] >= floor and len(group) < _MAX_PARTS_PER_FILE:
            group.append(part)
    groups = by_file.values()
    return [group[rank] for rank in range(_MAX_PARTS_PER_FILE) for group in groups if rank < len(group)][:_MAX_PARTS]


def _resource_scores(e: TaskEvidence, is_resource: BoolArray, is_code: BoolArray, leading: dict[int, float]) -> Scores:
    documents, weights = e.documents, e.term_weights

    def scaled(values: Scores) -> Scores:
        return values / (values[is_resource | is_code].max() or 1.0)

    title, body = scaled(e.title_coverage[1]), scaled(e.body_field.score(weights.all_text))
    of_file = scaled(e.path_field.score(weights.title)) + 2 * scaled(e.file_field.score(weights.written_text))
    scores: Scores = 3.5 * title + 2.5 * body + of_file[documents.file_document]
    scores += 2 * file_repeated(e) + 2.7 * file_named(e) + 2 * _rendered_by(e, leading)
    scores += 0.4 * np.log1p(documents.body_term_count)
    # The better that some code matches, the less a match elsewhere means.
    scores -= 3.5 * title[is_code].max() + 1.7 * body[is_code].max() + 1.7 * title[next(iter(leading))]
    for role, cues in _CUES.items():
        slight = min(len({word.lower() for word in cues.slight.findall(e.task.title)}), _MAX_SLIGHT_CUES)
        scores[e.has_role(role)] += _BASE_SCORES[role] + _CLEAR_CUE * _is_asked_for(e.task, role) + _SLIGHT_CUE * slight
    return scores


def _rendered_by(e: TaskEvidence, leading: dict[int, float]) -> Scores:
    """A page's name is often in its handler, and not in its template."""
    odds: dict[int, float] = {}
    for symbol, score in zip(e.graph.symbols(e.documents.keys[list(leading)].tolist()), leading.values(), strict=True):
        for edge in e.graph.edges_leaving_body(symbol):
            if edge.kind is EdgeKind.RENDERS:
                odds.setdefault(edge.target, math.exp(score / 2))
    return e.scores_by_file(odds)
