"""The strings by which reflection, validation and MVC name a class's members."""

from synapses_graph.frameworks.csharp import _names
from synapses_graph.frameworks.csharp._names import project_class, strings, use_members
from synapses_graph.languages.csharp.written_names import Subject
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse


def _of_receiver(use: NameUse) -> None:
    if names := strings(use, "0"):
        use_members(use, project_class(use.subject(Subject.RECEIVER)), names)


def _select_list(use: NameUse) -> None:
    if names := strings(use, "1", "2", "dataValueField", "dataTextField"):
        use_members(use, _names.first_type_argument(use, _names.argument(use, 0), "IEnumerable"), names)


def _bound_properties(use: NameUse) -> None:
    """`[Bind]` is on a parameter, whose attributes count as the method's. A name is taken only from its one model."""
    names = [name for listed in strings(use) + strings(use, "Include") for name in listed.split(",")]
    if (method := _names.decorated(use)) is not None:
        values = (use.resolver.members.declared_value(method, row) for row in method.declaration.parameters)
        models = [model for model in map(project_class, values) if model and not model.entity.is_interface]
        use_members(use, models[0] if len(models) == 1 else None, names)


FRAMEWORK = Framework(
    name="Members named in strings",
    name_readers={
        "call {GetProperty,GetMethod,GetField,OnPropertyChanged,RaisePropertyChanged}": _of_receiver,
        "call {SelectList,MultiSelectList}": _select_list,
        "attribute Compare": lambda use: use_members(use, _names.class_of_attribute(use), strings(use, "0")),
        "attribute Bind": _bound_properties,
    },
)
