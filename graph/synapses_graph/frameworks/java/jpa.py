"""JPA: the fields that annotations, criteria and the metamodel name, and the methods that it calls back."""

import re

from synapses_graph.frameworks.java._properties import (
    annotated,
    as_instances,
    declared_type,
    elements,
    owner_of,
    property_members,
    qualified,
    type_argument,
    use_path,
    value_at,
)
from synapses_graph.model import EdgeKind
from synapses_graph.resolve.values import ExternalValue, instances
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, UsesRow
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.written_names import NameUse

_PACKAGES = ("jakarta.persistence", "javax.persistence", "org.hibernate")
_NAMED_QUERIES = "named query"
_SORTED_PATH = re.compile(r"(?:^|,)\s*([\w.]+)")


def _read_related_fields(use: NameUse) -> None:
    """These strings name fields of the class at the other end of the annotated relation."""
    if field := annotated(use, *_PACKAGES):
        for path in _SORTED_PATH.findall(use.text):
            use_path(use, elements(declared_type(use, field)), path)


def _read_own_field(use: NameUse) -> None:
    if entity := annotated(use, *_PACKAGES):
        use_path(use, owner_of(entity), use.text)


def _read_criteria_path(use: NameUse) -> None:
    *outer, name = use.text.split(".")
    if root := type_argument(use, use.subject(), "Path"):
        use_path(use, value_at(use, root, outer), name)


def _read_metamodel(use: NameUse) -> None:
    """The build generates `Owner_`, with `lastName` and `LAST_NAME` for each field."""
    generated = next(iter(use.subject(0)), None)
    if isinstance(generated, ExternalValue):
        classes = qualified(use, generated.path[:-1]) if generated.path else use.subject(1)
        entity = as_instances(tuple(instances(classes)))
        name = use.text
        if name.isupper():
            name = re.sub(r"_(.)", lambda letter: letter[1].upper(), name.lower())
        if members := property_members(use, entity, name):
            use.use_all((*classes, *members))


def _provide_named_query(use: NameUse) -> None:
    if annotated(use, *_PACKAGES):
        use.emit(ProvidesRow(_NAMED_QUERIES, use.text))


def _use_named_query(use: NameUse) -> None:
    use.emit(UsesRow(_NAMED_QUERIES, use.text, EdgeKind.REFERENCES))


FRAMEWORK = Framework(
    name="JPA",
    rules=[EntryPoint("{jakarta,javax}.persistence.{{Pre,Post}{Persist,Update,Remove},PostLoad}", caller="JPA")],
    name_readers={
        "{@{OneToOne,OneToMany,ManyToMany}.mappedBy,@OrderBy.value,@MapKey.name}": _read_related_fields,
        "@NamedAttributeNode.value": _read_own_field,
        "{get,join,fetch,joinList,joinSet,joinCollection}(path)": _read_criteria_path,
        "metamodel": _read_metamodel,
        "@Named{,Native}Query.name": _provide_named_query,
        "{createNamedQuery,getNamedQuery,namedQuery,namedTypedQuery}(string)": _use_named_query,
    },
)
