"""Judge how well a family suits the kind of thing that a task adds. The figures are judged, not fitted."""

from collections.abc import Collection

from synapses_graph.context.registrations.addition import Addition, Kind
from synapses_graph.context.registrations.family import Family, Shape
from synapses_graph.context.registrations.names import words_of
from synapses_graph.index.fulltext.words import count_terms, stem
from synapses_graph.wiring.tables import without_role

_SETTINGS_TERMS = frozenset(
    map(stem, ["setting", "config", "configuration", "conf", "option", "preference", "prefs", "env"])
)
_COMMAND_LINE_TERMS = frozenset(map(stem, ["cli", "arg", "argument", "flag", "opt", "option", "command"]))
_FIT_OF_SHAPE = {
    Kind.FIELD: {Shape.FIELDS: 0.6, Shape.KEYS: 0.35},
    Kind.SETTING: {Shape.FIELDS: 0.6, Shape.SETTINGS: 0.6, Shape.KEYS: 0.5, Shape.CONSTANTS: 0.5, Shape.ENUM: 0.5},
    Kind.ENVIRONMENT: {Shape.SETTINGS: 0.8, Shape.FIELDS: 0.4, Shape.KEYS: 0.4, Shape.CONSTANTS: 0.4},
    Kind.FLAG: {Shape.FLAGS: 1.5, Shape.FIELDS: 0.6},
    Kind.ROUTE: {Shape.ROUTES: 1.0},
    Kind.LANGUAGE: {Shape.LANGUAGES: 1.0, Shape.KEYS: 0.2, Shape.ENUM: 0.2},
    Kind.OTHER: {
        Shape.FILES: 0.7,
        Shape.DECORATED: 0.7,
        Shape.ENUM: 0.5,
        Shape.TYPES: 0.45,
        Shape.CONSTANTS: 0.3,
        Shape.FUNCTIONS: 0.2,
        Shape.KEYS: 0.2,
    },
}
_LOOSE_SHAPES = (Shape.KEYS, Shape.CONSTANTS, Shape.FUNCTIONS)
_REGISTRY_WORDS = frozenset({"registry", "register", "factory", "map", "mapping", "types", "kinds", "choices"})
_OWNER_BONUS = 0.3
_CAPITALS_BONUS = 0.5
_GENERIC_OWNER_SHARE = 0.3
_FIT_OF_LIKE_FIELDS = 0.4


def owner_terms(addition: Addition) -> frozenset[str]:
    """Return the terms that the name of a holder of such things would have, as `config` for a setting."""
    if addition.kind in (Kind.OTHER, Kind.LANGUAGE):
        return frozenset({addition.noun})
    if addition.kind in (Kind.SETTING, Kind.ENVIRONMENT):
        return _SETTINGS_TERMS
    return _COMMAND_LINE_TERMS if addition.kind is Kind.FLAG else frozenset()


def is_clearly_of_kind(family: Family, addition: Addition) -> bool:
    """Any function has strings, and any word ends some names. They are a family only if their holder says so."""
    if addition.kind is not Kind.OTHER or addition.model or family.shape not in _LOOSE_SHAPES:
        return True
    words = words_of(f"{family.owner} {family.opening}")
    is_plural = any(stem(word) == addition.noun and word.endswith("s") for word in words)
    return is_plural or not _REGISTRY_WORDS.isdisjoint(words)


def fit_of(family: Family, addition: Addition, task_terms: Collection[str]) -> float:
    """Return 0 for a family of another kind, and about 1 for one whose holder the task names."""
    wanted, fit = owner_terms(addition), _FIT_OF_SHAPE[addition.kind].get(family.shape, 0.0)
    has_wanted_name = not wanted.isdisjoint(count_terms(f"{family.owner} {family.opening}"))
    if family.shape is Shape.FIELDS and addition.kind is Kind.OTHER:
        # "Add a view count" adds a field like `userCount`.
        is_alike = any(addition.noun == stem(word) for m in family.members for word in m.names[0].words[-1:])
        return _FIT_OF_LIKE_FIELDS if is_alike else 0.0
    if not fit or (family.shape is Shape.FIELDS and addition.kind is Kind.FLAG and not has_wanted_name):
        return 0.0
    if addition.kind is Kind.ENVIRONMENT and all(member.label.isupper() for member in family.members):
        fit += _CAPITALS_BONUS
    words = list(map(stem, words_of(without_role(family.owner))))
    explained = sum(word in wanted or word in task_terms for word in words) / max(len(words), 1)
    is_named = has_wanted_name or (addition.kind is not Kind.OTHER and explained == 1)
    is_in_path = not wanted.isdisjoint(count_terms(family.path))
    if addition.kind is Kind.OTHER and not (is_named or is_in_path):  # "Add a limit to the job" adds no job.
        return fit
    fit += _OWNER_BONUS * (1 if is_named else 0.5 if is_in_path else 0)
    # Many classes are called just `Options`, so such a name says less than one that the task has.
    is_generic = addition.kind is not Kind.OTHER and not any(word in task_terms for word in words)
    return fit + _OWNER_BONUS * explained * (_GENERIC_OWNER_SHARE if is_generic else 1)
