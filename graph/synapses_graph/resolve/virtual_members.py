"""Find the members that a class answers for without declaring them, as by PHP's `@property`, `@mixin` and `__call`."""

from typing import TYPE_CHECKING

from synapses_graph.languages.facts import DELEGATES, VIRTUAL_PREFIX
from synapses_graph.resolve.values import (
    TypeOrInstance,
    ValueSet,
    Variable,
    as_inferred,
    function_values,
    has_known_value,
)

if TYPE_CHECKING:
    from synapses_graph.resolve.evaluator import Resolver


def with_virtual_members(resolver: "Resolver", receiver: TypeOrInstance, name: str, generated: ValueSet) -> ValueSet:
    """A framework's method comes first, because it is the code that runs. A field is both generated and documented."""
    documented = resolver.classes.member(receiver, VIRTUAL_PREFIX + name, receiver)
    if has_known_value(documented):
        return generated if generated and function_values(documented) else (*documented, *generated)
    return generated or _delegated(resolver, receiver, name) or _catch_all(resolver, receiver, name)


def awaits_implementation(receiver: TypeOrInstance, name: str) -> bool:
    """A method that the project's interface inherits from an external one is probably implemented in the project."""
    entity = receiver.entity
    is_own_interface = entity.is_interface and not entity.is_library
    return is_own_interface and entity.file.language.has_virtual_members and name.endswith("()")


def _delegated(resolver: "Resolver", receiver: TypeOrInstance, name: str) -> ValueSet:
    def find() -> ValueSet:
        for delegate in resolver.members.variables_to_values(delegates):
            if has_known_value(members := resolver.members.lookup(delegate, name, receiver.entity.file)):
                return as_inferred(members)
        return ()

    delegates = resolver.classes.member(receiver, DELEGATES, receiver)
    return resolver.memo.cached((receiver, DELEGATES, name), find, ()) if has_known_value(delegates) else ()


def _catch_all(resolver: "Resolver", receiver: TypeOrInstance, name: str) -> ValueSet:
    """An external ancestor may declare the member, and then the method for missing members is not called."""
    key = receiver.entity.file.language.catch_all_method(name, is_static=bool(receiver.type_level))
    if not key or resolver.classes.member(receiver, name, receiver):
        return ()
    return tuple(
        Variable(method.entity, generated_values=resolver.members.result_of(method), is_catch_all=True, inferred=True)
        for method in function_values(resolver.classes.member(receiver, key, receiver))
    )
