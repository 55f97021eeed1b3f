"""Spring Data: the types of repositories, and the fields that derived queries, entity graphs and sorts name."""

import re
from pathlib import Path

from synapses_graph.frameworks.java._properties import (
    annotated,
    elements,
    owner_of,
    property_members,
    property_value,
    type_argument,
    use_path,
)
from synapses_graph.resolve.values import FunctionValue, Member, ValueSet, instances
from synapses_graph.wiring.models import Framework, Stub, expand
from synapses_graph.wiring.written_names import NameUse

_DATA = "org.springframework.data"
_SUBJECT = re.compile(r"(?:find|read|get|query|search|stream|count|exists|delete|remove)(?:[A-Z].*?)??By(?=[A-Z_])")
_CONNECTIVE = re.compile(r"(?:And|Or)(?=[A-Z])")
_ORDER = re.compile(r"(.+?)(?:(?:Asc|Desc)(?=[A-Z]|$)|$)")
_IGNORE_CASE = re.compile(r"(?:All)?Ignor(?:ing|e)Case")
_OPERATOR = re.compile(
    r"(?:Is)?(?:Not)?(?:Null|Empty|Like|In|Contain(?:ing|s)|Between|(?:Less|Greater)Than(?:Equal)?|Before|After|Near"
    r"|Within|(?:Start|End)(?:ing|s)With|True|False|Exists|Equals|(?:Matches)?Regex|Matches)?$"
)
_WORD_START = re.compile(r"(?<!^)(?=[A-Z])")
_MAX_PATH_DEPTH = 8


def _entity_of(use: NameUse, repository: ValueSet) -> ValueSet:
    return type_argument(use, repository, "Repository") or type_argument(use, repository, "JpaSpecificationExecutor")


def _property_path(use: NameUse, owners: ValueSet, text: str, depth: int = 0) -> list[Member]:
    """Split `OwnerLastName` as Spring Data does: the longest first name wins, and `_` forces a split."""
    head, _, forced = text.partition("_")
    ends = [len(head), *reversed([found.start() for found in _WORD_START.finditer(head)])]
    for end in ends if depth < _MAX_PATH_DEPTH else ():
        name, rest = head[:end], "_".join(filter(None, (head[end:], forced)))
        members = property_members(use, owners, name[:1].lower() + name[1:]) or property_members(use, owners, name)
        if members and not rest:
            return members
        if members and (inner := _property_path(use, elements(property_value(use, members)), rest, depth + 1)):
            return members + inner
    return []


def _read_derived_query(use: NameUse) -> None:
    method, subject = next(iter(use.referents()), None), _SUBJECT.match(use.text)
    if subject is None or not isinstance(method, FunctionValue):
        return
    entity = _entity_of(use, owner_of(method.entity))
    predicate, _, order = _IGNORE_CASE.sub("", use.text[subject.end() :]).partition("OrderBy")
    for part in filter(None, _CONNECTIVE.split(predicate)) if entity else ():
        use.use_all(tuple(_property_path(use, entity, _OPERATOR.sub("", part)) or _property_path(use, entity, part)))
    for part in _ORDER.findall(order):
        use.use_all(tuple(_property_path(use, entity, part)))


def _read_entity_graph(use: NameUse) -> None:
    if method := annotated(use, _DATA):
        use_path(use, _entity_of(use, owner_of(method)), use.text)


def _read_sort(use: NameUse) -> None:
    """A sort names the fields of the entity whose repository it is passed to."""
    makers = [value.entity for value in instances(use.subject())]
    if any(maker.file.access_paths and maker.declaration.name in ("Sort", "Order", "PageRequest") for maker in makers):
        for position in range(1, use.subject_count):
            use_path(use, _entity_of(use, use.subject(position)), use.text)


_EXPORTS = (
    f"{_DATA}.repository.{{Repository,{{,List}}{{Crud,PagingAndSorting}}Repository}}",
    f"{_DATA}.jpa.repository.{{JpaRepository,JpaSpecificationExecutor}}",
    f"{_DATA}.{{mongodb.repository.Mongo,elasticsearch.repository.Elasticsearch,neo4j.repository.Neo4j}}Repository",
    f"{_DATA}.repository.reactive.Reactive{{Crud,Sorting}}Repository",
    f"{_DATA}.{{r2dbc.repository.R2dbc,mongodb.repository.ReactiveMongo}}Repository",
    f"{_DATA}.domain.{{Page,PageImpl,Slice,Pageable,PageRequest,Sort}}",
    f"{_DATA}.jpa.domain.Specification",
    "{jakarta,javax}.persistence.{EntityManager,TypedQuery}",
    "{jakarta,javax}.persistence.criteria.{CriteriaBuilder,Criteria{Query,Update,Delete},Subquery,Root,From,Join,Path}",
    "org.hibernate.Session",
)
# After a wildcard import only the name is known. These names also mean other things.
_AMBIGUOUS = ("Repository", "Session", "Path", "From")
_BARE_NAMES = {path.rpartition(".")[2] for paths in _EXPORTS for path in expand(paths)}.difference(_AMBIGUOUS)

FRAMEWORK = Framework(
    name="Spring Data",
    stub=Stub(Path(__file__).with_name("spring_data.stub.java"), (*_EXPORTS, *sorted(_BARE_NAMES))),
    name_readers={
        "abstract method": _read_derived_query,
        "@EntityGraph.attributePaths": _read_entity_graph,
        "{by,asc,desc,of}(passed)": _read_sort,
    },
)
