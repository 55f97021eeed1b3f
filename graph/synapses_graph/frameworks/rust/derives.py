"""The members that derive macros add: clap's `parse`, the builders of bon and typed-builder, and Diesel's `query`."""

from pathlib import Path

from msgspec.structs import replace

from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import (
    CallableType,
    ExternalValue,
    TypeOrInstance,
    ValueSet,
    Variable,
    has_known_value,
)
from synapses_graph.wiring.models import Framework, Stub

# A type with one of these derives has the methods of the stub's type that it maps to.
_STUB_BY_DERIVE = {
    "Parser": "Parser",
    "StructOpt": "Parser",
    "Builder": "HasBuilder",
    "TypedBuilder": "HasBuilder",
    "HasQuery": "HasQuery",
}
_STUB_PATH = "derive"  # No code can reach the stub's types by this path.


def _generate(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    entity, classes = receiver.entity, resolver.classes
    if entity.file.access_paths and entity.declaration.name == "Builder":
        built = [value for values in receiver.type_arguments for value in values if isinstance(value, TypeOrInstance)]
        fields = [field for value in built for field in classes.member(value, f".{name.removeprefix('maybe_')}", value)]
        setter = (CallableType((receiver,)),)
        return tuple(Variable(field.entity, generated_values=setter) for field in fields if isinstance(field, Variable))
    for derive in entity.declaration.specifiers if receiver.type_level else ():
        path = ExternalValue(f"{_STUB_PATH} {_STUB_BY_DERIVE.get(derive)}")
        for stub in resolver.modules.with_stubs(entity.file.language, (path,)):
            if isinstance(stub, TypeOrInstance):
                applied = replace(stub, type_arguments=((replace(receiver, type_level=0),),))
                if has_known_value(members := classes.member(applied, name, receiver)):
                    return members
    return ()


FRAMEWORK = Framework(
    name="Derive macros",
    stub=Stub(Path(__file__).with_name("derives.rs"), (f"{_STUB_PATH} {{Parser,HasBuilder,HasQuery}}",)),
    generate_member=_generate,
)
