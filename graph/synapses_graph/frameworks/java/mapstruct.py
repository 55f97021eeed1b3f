"""MapStruct: the properties that `@Mapping` names, and the methods that it selects by name."""

from synapses_graph.frameworks.java._properties import (
    GETTERS,
    SETTERS,
    annotated,
    declared_type,
    named_parameters,
    use_path,
)
from synapses_graph.languages.java import MAPPING_TARGET
from synapses_graph.model import EdgeKind
from synapses_graph.wiring.models import Framework
from synapses_graph.wiring.rows import ProvidesRow, UsesRow
from synapses_graph.wiring.uses import EntryPoint
from synapses_graph.wiring.written_names import NameUse

_PACKAGE = "org.mapstruct"
_QUALIFIERS = "MapStruct qualifier"


def _read_target(use: NameUse) -> None:
    if method := annotated(use, _PACKAGE):
        use_path(
            use, named_parameters(use, method).get(MAPPING_TARGET) or declared_type(use, method), use.text, SETTERS
        )


def _read_source(use: NameUse) -> None:
    """A path starts with a parameter's name, which may be left out if there is only one."""
    if method := annotated(use, _PACKAGE):
        sources = {name: values for name, values in named_parameters(use, method).items() if name != MAPPING_TARGET}
        first, _, rest = use.text.partition(".")
        if len(sources) == 1 or first not in sources:
            use_path(use, next(iter(sources.values()), ()), use.text, GETTERS)
        if not use.rows and rest and first in sources:
            use_path(use, sources[first], rest, GETTERS)


def _provide_qualifier(use: NameUse) -> None:
    if (method := annotated(use, _PACKAGE)) and method.declaration.name.endswith("()"):
        use.emit(ProvidesRow(_QUALIFIERS, use.text))


def _use_qualifier(use: NameUse) -> None:
    if annotated(use, _PACKAGE):
        use.emit(UsesRow(_QUALIFIERS, use.text, EdgeKind.CALLS))


FRAMEWORK = Framework(
    name="MapStruct",
    rules=[EntryPoint(f"{_PACKAGE}.{{BeforeMapping,AfterMapping,ObjectFactory,Condition}}", caller="MapStruct")],
    name_readers={
        "@{Mapping,ValueMapping}.target": _read_target,
        "@{Mapping,ValueMapping}.source": _read_source,
        "@Named.value": _provide_qualifier,
        "@{Mapping,BeanMapping,IterableMapping}.qualifiedByName": _use_qualifier,
    },
)
