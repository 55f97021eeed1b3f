"""Add to a draft the nearest sibling of what its task adds, and the places that name that sibling."""

from collections.abc import Iterator, Sequence

from synapses_graph.context.draft import HITS_SECTION, PacketDraft
from synapses_graph.context.registrations.addition import Addition, Kind
from synapses_graph.context.registrations.candidates import FamilyFinder
from synapses_graph.context.registrations.choice import Choice, SiblingChooser, normalised
from synapses_graph.context.registrations.examples import add_example
from synapses_graph.context.registrations.family import Shape
from synapses_graph.context.registrations.fit import is_clearly_of_kind
from synapses_graph.context.registrations.footprints import Footprints
from synapses_graph.context.registrations.notes import REGISTRATIONS_SECTION, NoteWriter
from synapses_graph.context.registrations.places import Place, PlaceFinder
from synapses_graph.context.reply import bytes_allowed, count_noun
from synapses_graph.context.request import PacketRequest
from synapses_graph.context.sent_lines import SentLines
from synapses_graph.index.fulltext.words import count_terms
from synapses_graph.index.graph import Graph
from synapses_graph.sources.selection import PathPredicate

# These are the shares of the budget for the nearest sibling, and for one of another family that is nearly as likely.
_BUDGET_SHARES = (0.4, 0.1)
_MAX_GAP_TO_RUNNER_UP = 0.35
_MAX_FAMILIES_TRIED = 3
# A family must fit this well. The bar is higher unless both the intent and the task's verb are `add`.
_MIN_FIT, _MIN_CLEAR_FIT = 0.4, 0.6
# The words of a task that adds a route imply these terms of a like route.
_IMPLIED_IN_ROUTE = {
    "api": "endpoint",
    "get": "list export show return fetch search download",
    "post": "create import upload send",
    "put": "update edit change",
    "delet": "remove",
}
_IMPLIED_WEIGHT = 0.25


def add_nearest_sibling(draft: PacketDraft, graph: Graph, request: PacketRequest, addition: Addition) -> None:
    is_asked = request.intent.name == "add"
    footprints, weights = Footprints(graph), _weights(addition, draft)
    hits = {hit.symbol: hit.score for hit in draft.in_sections(HITS_SECTION)}
    families = FamilyFinder(footprints, addition, weights).find(list(hits))
    if not is_asked:
        families = (family for family in families if is_clearly_of_kind(family, addition))
    min_fit = _MIN_FIT if is_asked and addition.is_explicit else _MIN_CLEAR_FIT
    choices = SiblingChooser(footprints, addition, weights, hits).rank(families, min_fit)
    found = _with_places(footprints, choices, draft.in_scope)
    for share, (choice, places, unread) in zip(_BUDGET_SHARES, found, strict=False):
        is_nearest = draft.leading_section != REGISTRATIONS_SECTION
        if not is_asked and sum(place.sibling_count > 1 for place in places) < 2:
            break
        writer = NoteWriter(graph, choice, SentLines(graph, request.handles), is_nearest)
        notes, cut = writer.write(places, int(bytes_allowed(request.budget) * share))
        draft.leading_section = REGISTRATIONS_SECTION
        draft.notes += notes
        draft.overflow_counts[REGISTRATIONS_SECTION] += cut
        if is_nearest:
            add_example(draft, graph, choice, places)
            # The new thing's name is not in the code, and that is no sign of a poor answer.
            draft.remarks = [remark for remark in draft.remarks if not remark.startswith("Weak match")]
        if unread:
            draft.remark(f"`{choice.sibling.label}` may be in {count_noun(unread, 'more file')}: too many to search.")


def _weights(addition: Addition, draft: PacketDraft) -> dict[str, float]:
    weights = normalised({term: weight for term, weight in draft.term_weights.items() if term in addition.terms})
    for term, words in _IMPLIED_IN_ROUTE.items() if addition.kind is Kind.ROUTE else ():
        if not count_terms(words).keys().isdisjoint({addition.noun, *addition.terms}):
            weights[term] = max(weights.get(term, 0.0), _IMPLIED_WEIGHT)
    return weights


def _with_places(
    footprints: Footprints, choices: Sequence[Choice], in_scope: PathPredicate | None
) -> Iterator[tuple[Choice, list[Place], int]]:
    """Yield the best choice that is named anywhere. A close runner-up follows with the registrations that it adds."""
    best, listed = None, set[str]()
    for choice in choices[:_MAX_FAMILIES_TRIED]:
        if best and (choice.score < best.score - _MAX_GAP_TO_RUNNER_UP or best.family.shape is Shape.LANGUAGES):
            return
        if best and choice.sibling.member.path in listed and choice.family.shape is not Shape.ROUTES:
            continue
        places, unread = PlaceFinder(footprints, choice).find(in_scope)
        if best:
            places = [place for place in places if place.path not in listed and place.sibling_count > 1]
        if places:
            yield choice, places, 0 if best else unread
            best, listed = best or choice, listed | {place.path for place in places}
