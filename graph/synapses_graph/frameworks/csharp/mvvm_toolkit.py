"""The MVVM Toolkit generates a property `Name` for a field `_name`, and a `SaveCommand` for a method `SaveAsync`."""

from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import TypeOrInstance, ValueSet, Variable, function_values
from synapses_graph.wiring.models import Framework

_BASES = frozenset({"ObservableObject", "ObservableRecipient", "ObservableValidator"})


def _generated_member(resolver: Resolver, receiver: TypeOrInstance, name: str) -> ValueSet:
    """The attributes are not read: code that compiles can only mean the generated member."""
    classes = resolver.classes
    if not name[:1].isupper() or _BASES.isdisjoint(classes.ancestry(receiver.entity).external_ancestors):
        return ()
    lowered, action = name[0].lower() + name[1:], name.removesuffix("Command")
    for field in (f"_{lowered}", lowered, f"m_{lowered}"):
        if fields := [value for value in classes.member(receiver, field, receiver) if isinstance(value, Variable)]:
            return (fields[0],)
    for method in (action, f"{action}Async", f"On{action}", f"On{action}Async") if action != name else ():
        if methods := function_values(classes.member(receiver, method, receiver)):
            return (Variable(methods[0].entity, generated_values=()),)
    return ()


FRAMEWORK = Framework(name="MVVM Toolkit", generate_member=_generated_member)
