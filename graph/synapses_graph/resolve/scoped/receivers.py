"""Work out which single type a receiver has, and which objects are implicit receivers inside a class."""

import re

from msgspec.structs import replace

from synapses_graph.languages.facts import COMPANION, NULL_TYPE, SINGLETON_SPECIFIER
from synapses_graph.resolve.classes import ClassLookup
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import (
    UNKNOWN_EXTERNAL,
    ExternalValue,
    TypeOrInstance,
    TypeVariable,
    UnknownValue,
    Value,
    ValueSet,
)

_TOP_LEVEL_TYPE = re.compile(r"(?:[a-z]\w*\.)*[A-Z]+[a-z]\w*")
UNKNOWN_RECEIVER = UnknownValue()
POSSIBLE_RECEIVER = UnknownValue(inferred=True)  # A lambda that an external function takes may have a receiver.


class Receivers:
    def __init__(self, memo: ResolverCache, classes: ClassLookup) -> None:
        self._memo = memo
        self._classes = classes

    def single(self, values: ValueSet) -> Value:
        """Return the static type of an expression that has these alternatives: the nearest type that all share."""
        if len(values) == 1:
            return values[0]
        known = [self.as_object(v) for v in values if not (type(v) is ExternalValue and v.name in (NULL_TYPE, ""))]
        instances = [value for value in known if type(value) is TypeOrInstance]
        if len(instances) < 2:
            first = next(iter(instances or known or values), UNKNOWN_RECEIVER)
            return replace(first, inferred=True) if len(known) > 1 else first
        for ancestor in self._classes.ancestry(instances[0].entity).ancestors:
            upcast = [base for value in instances if (base := self._classes.upcast(value, ancestor.entity))]
            if len(upcast) == len(instances):
                return max(upcast, key=lambda base: sum(map(bool, base.type_arguments)))
        return UNKNOWN_RECEIVER

    def as_object(self, value: Value) -> Value:
        """The name of a type, used as a value, means the singleton or the type's companion."""
        if type(value) is TypeOrInstance and value.type_level:
            return self._object_of(value.entity) or value
        if type(value) is not ExternalValue or not value.type_level:
            return value
        # `Modifier` may be an object of that type, but nothing says the types of `Color.Red` and `R.id.title`.
        return replace(value, type_level=0) if _TOP_LEVEL_TYPE.fullmatch(value.access_path) else UNKNOWN_EXTERNAL[0]

    def _object_of(self, entity: DeclarationRef) -> TypeOrInstance | None:
        if SINGLETON_SPECIFIER in entity.declaration.specifiers:
            return TypeOrInstance(entity)
        row = entity.member_row(COMPANION)
        return TypeOrInstance(entity.file.entity(entity.file.outline.expressions[row][2])) if row else None

    def objects_inside(self, entity: DeclarationRef) -> ValueSet:
        """Return the objects whose members need no receiver inside a class: its own companion and its ancestors'."""

        def find() -> ValueSet:
            ancestors = self._classes.ancestry(entity).ancestors
            return tuple(
                filter(
                    None,
                    (self._object_of(a.entity) for a in ancestors if not a.entity.is_interface or a is ancestors[0]),
                )
            )

        return self._memo.cached((entity, "objects"), find, ())

    def narrowed(self, cast: ValueSet, declared: ValueSet) -> ValueSet:
        """After a type test a value has both types. A variable with two bounds stands for that."""
        if not cast or not declared:
            return cast or declared
        new, old = cast[0], self.single(declared)
        if type(old) is TypeOrInstance and self._classes.upcast(new, old.entity):
            if type(new) is TypeOrInstance and not any(new.type_arguments) and old.type_arguments:
                same_count = len(new.entity.declaration.type_parameters) == len(old.type_arguments)
                return (replace(new, type_arguments=old.type_arguments),) if same_count else cast
            return cast
        if type(new) is TypeOrInstance and self._classes.upcast(old, new.entity):
            return (old,)
        has_members = type(old) is TypeVariable or (type(old) is TypeOrInstance and not old.entity.is_library)
        return (TypeVariable("", (new, old)),) if has_members else cast
