"""Classes whose constructor is generated from their fields: dataclasses, attrs, pydantic, NamedTuple and TypedDict."""

from pathlib import Path

from synapses_graph.frameworks.python import _classes as classes
from synapses_graph.languages.python.initializers import IS_DATACLASS
from synapses_graph.languages.python.written_names import Place
from synapses_graph.model import Confidence
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import CallableType, TypeOrInstance, ValueSet
from synapses_graph.wiring.models import Framework, Stub
from synapses_graph.wiring.written_names import NameUse

_PYDANTIC = ("pydantic", "sqlmodel.", "ninja.Schema", "ninja.ModelSchema", "beanie.")
_NAMED_TUPLES = ("typing.NamedTuple", "typing_extensions.NamedTuple")
_TYPED_DICTS = ("typing.TypedDict", "typing_extensions.TypedDict", "mypy_extensions.TypedDict")
_RECORD_BASES = (*_PYDANTIC, *_NAMED_TUPLES, *_TYPED_DICTS, "msgspec.Struct")
_BASES_BY_METHOD_GIVING_A_RECORD = {
    **dict.fromkeys(("model_validate", "model_validate_json", "model_validate_strings", "model_construct"), _PYDANTIC),
    **dict.fromkeys(("model_copy", "parse_obj", "parse_raw", "parse_file", "from_orm", "construct", "copy"), _PYDANTIC),
    **dict.fromkeys(("_replace", "_make"), _NAMED_TUPLES),
}


def _is_record(resolver: Resolver, entity: DeclarationRef) -> bool:
    is_decorated = any(classes.literal(ancestor, IS_DATACLASS) for ancestor in classes.ancestors(resolver, entity))
    return is_decorated or classes.inherits_from(resolver, entity, *_RECORD_BASES)


def _generate_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    bases = _BASES_BY_METHOD_GIVING_A_RECORD.get(name)
    if bases and classes.inherits_from(resolver, receiver.entity, *bases):
        return (CallableType(tuple(classes.instances((receiver,)))),)
    return ()


def _use_field(use: NameUse, record: TypeOrInstance, confidence: Confidence = Confidence.EXACT) -> None:
    if field := classes.field_named(use.resolver, record.entity, use.text):
        use.use(field, max(confidence, classes.confidence_of(record)))


def _read_keyword(use: NameUse) -> None:
    resolver = use.resolver
    for record in classes.instances(value for value in use.subject() if value.type_level):
        if record.entity.is_library or not classes.field_named(resolver, record.entity, use.text):
            continue
        has_constructor = any(classes.member_named(resolver, record.entity, n) for n in classes.PYTHON.constructors)
        if _is_record(resolver, record.entity):
            _use_field(use, record, Confidence.LIKELY if has_constructor else Confidence.EXACT)
        elif not has_constructor and not classes.outside_bases(resolver, record.entity):
            _use_field(use, record, Confidence.LIKELY)  # Only a decorator or a metaclass can have made a constructor.


def _read_field(use: NameUse) -> None:
    for record in classes.instances(use.subject()):
        if _is_record(use.resolver, record.entity) and classes.is_given_to(use, "copy", "attr", "msgspec."):
            _use_field(use, record)


def _read_key(use: NameUse) -> None:
    for record in classes.instances(use.subject()):
        if classes.inherits_from(use.resolver, record.entity, *_TYPED_DICTS):
            _use_field(use, record)


FRAMEWORK = Framework(
    name="Dataclasses, attrs and pydantic",
    stub=Stub(
        Path(__file__).with_name("records_stub.pyi"),
        exports=("{attrs,attr}.evolve", "pydantic.{TypeAdapter,parse_obj_as}"),
    ),
    generate_member=_generate_member,
    name_readers={Place.KEYWORD: _read_keyword, Place.FIELD: _read_field, Place.KEY: _read_key},
)
