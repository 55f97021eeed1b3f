"""Choose the sibling: the member of some family that is nearest to the task and is registered as its peers are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TypeVar

from msgspec import Struct

from synapses_graph.context.registrations.addition import Addition
from synapses_graph.context.registrations.family import Family, Member, Shape, Sibling
from synapses_graph.context.registrations.fit import fit_of
from synapses_graph.context.registrations.footprints import Footprints
from synapses_graph.context.registrations.names import Name, squash
from synapses_graph.index.fulltext.words import count_terms, stem
from synapses_graph.model import CALLABLE_KINDS, Symbol
from synapses_graph.search.documents import SCORE_DIGITS

T = TypeVar("T")

_MAX_FAMILIES_COMPARED = 12
_MAX_MEMBERS_COMPARED = 24
_MAX_PEERS = 6
# Halving or doubling any one weight changes little on benchmarks/additions/development.jsonl.
_FIT_WEIGHT, _OWNER_WEIGHT, _PATH_WEIGHT, _HITS_WEIGHT = 1.2, 1.5, 0.3, 0.5
_MODEL_NEARNESS, _MODEL_FIT = 10.0, 0.6  # The sibling that the task names beats any other.
_ENOUGH_REGISTRATIONS = 4
_ENOUGH_WITNESSES = 4  # A file that names this many other members is surely a registration.
_PLAIN_WORD_TRUST = 0.6  # A name such as `status` may mean something else wherever it is found.
_ROUTE_TRUST = 0.3  # All routes are registered alike, so the one that does the most similar job is the best.


class Choice(Struct, frozen=True):
    family: Family
    sibling: Sibling
    peers: list[Sibling]  # These are the next nearest members, by which a registration is told from a mere use.
    score: float
    fit: float


class SiblingChooser:
    def __init__(
        self, footprints: Footprints, addition: Addition, weights: Mapping[str, float], hits: Mapping[Symbol, float]
    ) -> None:
        """The weights of the task's terms add up to about 1, and the hits have their scores, best first."""
        self._footprints, self._addition, self._weights, self._hits = footprints, addition, weights, hits
        self._hit_files = normalised({hit.path: score**0.5 for hit, score in reversed(list(hits.items()))})
        self._model = squash(addition.model.rpartition(".")[2])
        self._nearness = cache(self._measure_nearness)

    def rank(self, families: Iterable[Family], min_fit: float) -> list[Choice]:
        """Return the best sibling of each of the likeliest families, best first."""
        fits = {family: fit for family in families if (fit := self._fit(family)) >= min_fit}
        nearest = {family: self._nearest_members(family) for family in fits}
        bases = {family: _FIT_WEIGHT * fit + min(fit, 1) * self._owner_score(family) for family, fit in fits.items()}
        likeliest = _best_first(list(fits), lambda family: bases[family] + self._nearness(family, nearest[family][0]))
        del likeliest[_MAX_FAMILIES_COMPARED:]
        names = [name for family in likeliest for member in nearest[family] for name in member.names]
        self._footprints.load(name.term for name in names + [Name(family.owner) for family in likeliest])
        choices = [
            Choice(family, sibling, peers, bases[family] + score, fits[family])
            for family in likeliest
            for sibling, peers, score in self._choose(family, nearest[family])
        ]
        return _best_first(choices, lambda choice: choice.score)

    def _fit(self, family: Family) -> float:
        has_model = any(map(self._is_model, family.members))
        return max(fit_of(family, self._addition, self._weights), _MODEL_FIT if has_model else 0.0)

    def _is_model(self, member: Member) -> bool:
        spellings = (*member.names, *member.aliases)
        return bool(self._model) and self._model in (squash(member.label), *(name.squashed for name in spellings))

    def _overlap(self, text: str, known: str = "") -> float:
        """Return the weight of the task's terms that are in the text, and not in the known text."""
        terms = self._weights.keys() & count_terms(text).keys()
        return sum(self._weights[term] for term in sorted(terms - count_terms(known).keys())) if terms else 0.0

    def _owner_score(self, family: Family) -> float:
        return _OWNER_WEIGHT * self._overlap(family.owner) + _PATH_WEIGHT * self._overlap(family.path, family.owner)

    def _measure_nearness(self, family: Family, member: Member) -> float:
        handler = member.symbol.qualified_name if family.shape is Shape.ROUTES and member.symbol else ""
        # A field that is a hit only repeats the task's words, but a function that is one does a similar job.
        as_hit = self._hits.get(member.symbol, 0.0) if member.symbol and member.symbol.kind in CALLABLE_KINDS else 0.0
        overlap = self._overlap(f"{member.label} {handler}", family.owner)
        return _MODEL_NEARNESS if self._is_model(member) else overlap + _HITS_WEIGHT * as_hit

    def _nearest_members(self, family: Family) -> list[Member]:
        """Among equals the later ones come first, as they are usually the newer."""
        members = family.members if family.shape in (Shape.LANGUAGES, Shape.ROUTES) else family.members[::-1]
        nearest = _best_first(members, lambda member: self._nearness(family, member))
        return _take_turns(nearest, self._witness, per_turn=2)[:_MAX_MEMBERS_COMPARED]

    def _choose(self, family: Family, members: list[Member]) -> Iterator[tuple[Sibling, list[Sibling], float]]:
        if family.shape is Shape.LANGUAGES:  # Their codes are too short for the postings to tell them apart.
            first, *others = (Sibling(member, member.names[0]) for member in members)
            yield first, others[:_MAX_PEERS], 1 + _HITS_WEIGHT + self._nearness(family, first.member)
            return
        places = self._places_of(family, members)
        witnesses = defaultdict[str, set[str]](set)
        for sibling, found in places.items():
            for place in found:
                witnesses[place].add(self._witness(sibling.member))
        others_count = len({self._witness(sibling.member) for sibling in places}) - 1
        enough = min(max(others_count / 2, 1), _ENOUGH_WITNESSES)
        scores = {}
        for sibling, found in places.items():
            elsewhere = sorted(found - {sibling.member.path})
            shared = sum(min((len(witnesses[place]) - 1) / enough, 1) for place in elsewhere)
            evidence = min(shared / _ENOUGH_REGISTRATIONS, 1) * (shared / max(len(elsewhere), 1)) ** 0.5
            evidence += _HITS_WEIGHT * sum(weight for path, weight in self._hit_files.items() if path in found)
            is_telling = len(sibling.name.words) > 1 or family.shape in (Shape.FILES, Shape.TYPES, Shape.ENUM)
            trust = 1 if is_telling and not sibling.beside else _PLAIN_WORD_TRUST
            trust *= _ROUTE_TRUST if family.shape is Shape.ROUTES else 1
            scores[sibling] = self._nearness(family, sibling.member) + evidence * trust
        if scores:
            first, *others = _take_turns(
                _best_first(list(scores), scores.__getitem__), lambda s: self._witness(s.member)
            )
            yield first, others[:_MAX_PEERS], scores[first]

    def _places_of(self, family: Family, members: list[Member]) -> dict[Sibling, frozenset[str]]:
        """Give each member its first rare name. A field with a common name counts only beside its type's name."""
        owners = [None, Name(family.owner)] if family.shape is Shape.FIELDS else [None]
        by_term: dict[str, tuple[Sibling, frozenset[str]]] = {}
        for member in members:
            options = (Sibling(member, name, beside) for beside in owners for name in member.names)
            rare = next(((s, found) for s in options if (found := self._footprints.places(s.name, s.beside))), None)
            if rare:
                by_term.setdefault(rare[0].name.term, rare)
            elif family.shape in (Shape.ROUTES, Shape.FLAGS) or (member.path and self._is_model(member)):
                by_term[member.label] = Sibling(member, member.names[-1], owners[-1]), frozenset()
        return dict(by_term.values())

    def _witness(self, member: Member) -> str:
        """`SMTP_HOST` and `SMTP_PORT` are used together, so they are one witness, unless the task is about SMTP."""
        words = member.names[0].words
        return words[0] if words and stem(words[0]) not in self._weights and not member.aliases else member.label


def normalised(weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(sorted(weights.values())) or 1.0
    return {key: weights[key] / total for key in sorted(weights)}


def _best_first(items: Sequence[T], score_of: Callable[[T], float]) -> list[T]:
    return sorted(items, key=lambda item: -round(score_of(item), SCORE_DIGITS))


def _take_turns(items: Sequence[T], group_of: Callable[[T], str], per_turn: int = 1) -> list[T]:
    """Keep the order, but put the first few items of every group before the further items of any."""
    seen, turns = Counter[str](), []
    for group in map(group_of, items):
        turns.append(seen[group] // per_turn)
        seen[group] += 1
    return [items[index] for index in sorted(range(len(items)), key=turns.__getitem__)]
