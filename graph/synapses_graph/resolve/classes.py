"""Inheritance: a class's ancestors in lookup order, and the members that it gets from them."""

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.facts import SELF
from synapses_graph.resolve.generics import parameters_in, substitute
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.names import Evaluate
from synapses_graph.resolve.values import (
    OPAQUE,
    Bindings,
    Foreign,
    Member,
    Object,
    Parameter,
    Value,
    Values,
    as_inferred,
    is_informative,
    union,
)
from synapses_graph.resolve.workspace import Entity

MAX_ANCESTORS = 64


class Lineage(Struct, frozen=True):
    bases: tuple[Object, ...] = ()
    ancestors: tuple[Object, ...] = ()  # The class first. Type arguments are in terms of its own parameters.
    parameters: tuple[str, ...] = ()
    leaves_project: bool = False  # Some ancestor is from outside, and may have any member.


class Classes:
    def __init__(self, memo: Memo, meaning: Evaluate, value: Evaluate) -> None:
        self._memo = memo
        self._meaning = meaning
        self._value = value

    def lineage(self, entity: Entity) -> Lineage:
        return self._memo.get(entity, lambda: self._trace(entity), _NO_LINEAGE)

    def _trace(self, entity: Entity) -> Lineage:
        written = [value for row in entity.declaration.bases for value in self._value(entity.unit, row)]
        bases = tuple(v for v in written if isinstance(v, Object) and v.level == 1 and v.entity is not entity)
        parameters = entity.declaration.type_parameters or tuple(dict.fromkeys(parameters_in(bases)))
        leaves_project = entity.key is None or any(isinstance(value, Foreign) for value in written)
        # A shared ancestor goes after all that inherit from it, so its last place is the one that counts.
        order: dict[Entity, Object] = {}
        for base in bases:
            inherited = self.lineage(base.entity)
            leaves_project = leaves_project or (inherited.leaves_project and not _is_marker(base.entity))
            for ancestor in inherited.ancestors:
                order.pop(ancestor.entity, None)
                order[ancestor.entity] = self._specialise(ancestor, base)
        order.pop(entity, None)
        itself = Object(entity, tuple((Parameter(name),) for name in parameters))
        return Lineage(bases, (itself, *order.values())[:MAX_ANCESTORS], parameters, leaves_project)

    def bindings(self, instance: Object) -> Bindings:
        parameters, arguments = self.lineage(instance.entity).parameters, instance.arguments
        if len(arguments) > 1 and is_tuple(instance):
            arguments = (union(arguments),)
        return {name: arguments[index] if index < len(arguments) else () for index, name in enumerate(parameters)}

    def _specialise(self, ancestor: Object, descendant: Object) -> Object:
        if ancestor.arguments:
            bindings = self.bindings(descendant)
            ancestor = replace(ancestor, arguments=tuple([substitute(a, bindings) for a in ancestor.arguments]))
        return replace(ancestor, inferred=True) if descendant.inferred else ancestor

    def view_as(self, value: Value, ancestor: Entity) -> Object | None:
        if isinstance(value, Parameter) and value.bound:
            value = value.bound[0]
        if isinstance(value, Object):
            for candidate in self.lineage(value.entity).ancestors:
                if candidate.entity is ancestor:
                    return self._specialise(candidate, value)
        return None

    def member(self, instance: Object, name: str, receiver: Value, *, skip_own: bool = False) -> Values:
        entity = instance.entity
        owner, found = self._memo.get((entity, name, skip_own), lambda: self._find(entity, name, skip_own), _NO_MEMBER)
        if owner is None:
            return found
        if owner.arguments:
            owner = self._specialise(owner, instance)
        bound: list[Values] = []
        for value in found:
            if isinstance(value, Member) and value.entity.parent is owner.entity:
                bound.append((type(value)(value.entity, receiver, owner, inferred=value.inferred),))
            else:
                bound.append(substitute((value,), self.receiver_bindings(owner, receiver)))
        members = bound[0] if len(bound) == 1 else union(bound)
        return as_inferred(members) if owner.inferred else members

    def receiver_bindings(self, owner: Object | None, receiver: Value | None) -> Bindings:
        if owner is None or receiver is None:
            return {}
        itself = replace(receiver, level=0) if receiver.level else receiver
        return {SELF: (itself,), **(self.bindings(owner) if owner.arguments else {})}

    def _find(self, entity: Entity, name: str, skip_own: bool) -> tuple[Object | None, Values]:
        lineage = self.lineage(entity)
        exists = lineage.leaves_project
        for ancestor in lineage.ancestors[skip_own:]:
            row = ancestor.entity.member_row(name)
            if row is not None:
                # A field of unknown type may be declared further up.
                if is_informative(found := self._meaning(ancestor.entity.unit, row)):
                    return ancestor, found
                exists = True
        return None, OPAQUE if exists else ()

    def overridden(self, method: Entity) -> list[tuple[Entity, bool]]:
        """Return the nearest method of the same name along each base, and whether that base is inferred."""
        name, found = method.declaration.name, {}
        if not method.unit.language.is_private(name):
            for base in self.lineage(method.parent).bases:
                for value in self.member(base, name, base):
                    if isinstance(value, Member) and value.entity.declaration.kind is method.declaration.kind:
                        found[value.entity] = base.inferred or value.inferred
        return list(found.items())


def is_tuple(instance: Object) -> bool:
    entity = instance.entity
    return entity.key is None and entity.declaration.name == entity.unit.language.tuple_type


def _is_marker(entity: Entity) -> bool:
    """A library base such as `object` or `Generic`, which brings no members."""
    return entity.key is None and not entity.declaration.members


_NO_LINEAGE = Lineage()
_NO_MEMBER: tuple[Object | None, Values] = (None, ())
