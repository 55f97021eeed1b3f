"""AutoMapper and Mapster: the types in a map's configuration, and the properties that it matches by name."""

from synapses_graph.frameworks.csharp import _names
from synapses_graph.languages.csharp.written_names import Subject
from synapses_graph.model import Confidence
from synapses_graph.resolve.values import TypeOrInstance, has_known_value
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse


def _sides(use: NameUse, subject: int) -> list[TypeOrInstance | None]:
    types = _names.type_arguments(use.resolver, use.subject(subject), "IMappingExpression")
    return [*map(_names.project_class, types), None, None][:2]


def _matched_properties(use: NameUse) -> None:
    """Renaming one of two properties that share a name silently stops it from being mapped."""
    source, destination = _sides(use, Subject.RESULT)
    for target in _names.properties(use.resolver, destination) if destination else ():
        if (origin := _names.members_named(use, source, target.entity.declaration.name)) and has_known_value(origin):
            use.use_all((target, *origin), Confidence.LIKELY)


FRAMEWORK = Framework(
    name="AutoMapper",
    stub=_names.stub(
        "automapper",
        "IMappingExpression",
        "{,**.}{CreateMap,CreateProjection,NewConfig}=CreateMap",
        "**.{Map,Adapt}=Map",
        "**.{ProjectTo,ProjectToType}=ProjectTo",
    ),
    name_readers={
        "call {CreateMap,CreateProjection}": _matched_properties,
        "call {ForMember,ForCtorParam}": lambda use: _names.use_members(
            use, _sides(use, Subject.RECEIVER)[1], _names.strings(use, "0")
        ),
    },
)
