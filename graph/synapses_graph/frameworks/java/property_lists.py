"""Annotations and calls that list a class's properties by name: Jackson's, Lombok's and Spring's."""

from synapses_graph.frameworks.java._properties import annotated, declared_type, owner_of, use_path
from synapses_graph.resolve.values import ExternalValue
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.written_names import NameUse


def _read_listed(use: NameUse) -> None:
    """On a field or a getter, the names are those of its value's properties."""
    if on := annotated(use, "com.fasterxml.jackson", "tools.jackson", "lombok"):
        use_path(use, declared_type(use, on) if on.declaration.members is None else owner_of(on), use.text)


def _read_not_copied(use: NameUse) -> None:
    if any(isinstance(value, ExternalValue) and value.name.startswith("BeanUtil") for value in use.subject(0)):
        use_path(use, use.subject(1), use.text)


FRAMEWORK = Framework(
    name="Lists of properties",
    name_readers={
        "@{JsonIgnoreProperties,JsonIncludeProperties,JsonPropertyOrder}.value": _read_listed,
        "@{ToString,EqualsAndHashCode}.{of,exclude}": _read_listed,
        "copyProperties(string)": _read_not_copied,
    },
)
