"""Inheritance: a class's ancestors in lookup order, and the members that it gets from them.

A part, such as an `impl` block or a method defined outside its class, counts as an ancestor just after the class.
"""

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.facts import SELF, part_key
from synapses_graph.languages.language import Language
from synapses_graph.model import Kind
from synapses_graph.resolve.generics import parameters_in, substitute
from synapses_graph.resolve.memo import Memo
from synapses_graph.resolve.names import Evaluate
from synapses_graph.resolve.packages import Packages, published_by
from synapses_graph.resolve.values import (
    OPAQUE,
    Bindings,
    Foreign,
    Member,
    Object,
    Overloads,
    Parameter,
    Value,
    Values,
    as_doubtful,
    as_inferred,
    functions_in,
    gathered,
    is_builtin,
    is_informative,
    union,
)
from synapses_graph.resolve.workspace import Entity

MAX_ANCESTORS = 128


class Lineage(Struct, frozen=True):
    bases: tuple[Object, ...] = ()  # Those of its parts too.
    ancestors: tuple[Object, ...] = ()  # The class first. Type arguments are in terms of its own parameters.
    parameters: tuple[str, ...] = ()
    leaves_project: bool = False  # Some ancestor is from outside, and may have any member.
    foreign: tuple[str, ...] = ()  # The names of such ancestors, where the library does not describe them.
    levels: list[list[Object]] = []  # The ancestors, each class with its parts.
    foreign_bases: tuple[str, ...] = ()  # Those of `foreign` that it names itself.


_Hits = tuple[tuple[Object, Values], ...]  # The ancestors that have a member, each with what it is there.


class Classes:
    def __init__(self, memo: Memo, areas: Packages, meaning: Evaluate, value: Evaluate) -> None:
        self._memo = memo
        self._areas = areas
        self._meaning = meaning
        self._value = value

    def lineage(self, entity: Entity) -> Lineage:
        return self._memo.get(entity, lambda: self._trace(entity), _NO_LINEAGE)

    def _trace(self, entity: Entity) -> Lineage:
        written = [value for row in entity.declaration.bases for value in self._value(entity.unit, row)]
        bases = [v for v in written if isinstance(v, Object) and v.level == 1 and v.entity is not entity]
        parameters = entity.declaration.type_parameters
        if not parameters and not entity.unit.language.is_typed:
            parameters = tuple(dict.fromkeys(parameters_in(tuple(bases))))
        itself = Object(entity, tuple((Parameter(name),) for name in parameters))
        foreign_bases = tuple(value.name for value in written if isinstance(value, Foreign))
        foreign = list(foreign_bases)
        parts = self._parts(itself) if entity.unit.language.has_parts and not entity.declaration.is_part else []
        for part in parts:
            added = self.lineage(part.entity)
            bases += [self._specialise(base, part) for base in added.bases if base.entity is not entity]
            foreign += added.foreign
        leaves_project = entity.is_library or bool(foreign)
        # A shared ancestor goes after all that inherit from it, so its last place is the one that counts.
        order: dict[Entity, Object] = {part.entity: part for part in parts}
        for base in bases:
            inherited = self.lineage(base.entity)
            leaves_project = leaves_project or (inherited.leaves_project and not _is_marker(base.entity))
            foreign += inherited.foreign
            for ancestor in inherited.ancestors:
                order.pop(ancestor.entity, None)
                order[ancestor.entity] = self._specialise(ancestor, base)
        order.pop(entity, None)
        ancestors = (itself, *order.values())[:MAX_ANCESTORS]
        return Lineage(
            tuple(bases),
            ancestors,
            parameters,
            leaves_project,
            tuple(dict.fromkeys(foreign)),
            _levels(ancestors),
            foreign_bases,
        )

    def _parts(self, itself: Object) -> list[Object]:
        entity, unit = itself.entity, itself.entity.unit
        key = part_key(unit.language.part_owner(unit.path, entity.declaration.name))
        candidates = [
            *(published_by(unit, key) if entity.is_library else ()),
            *self._areas.published(unit.language, key),
        ]
        parts = []
        for part in candidates:
            for target in self.extended_by(part):
                if isinstance(target, Object) and target.entity is entity and part is not entity:
                    parts.append(Object(part, _part_arguments(part, target, itself)))
        return parts

    def extended_by(self, part: Entity) -> Values:
        return self._memo.get((part, "extends"), lambda: self._value(part.unit, part.declaration.value), ())

    def base_names(self, entity: Entity) -> set[str]:
        lineage = self.lineage(entity)
        return {*lineage.foreign, *(base.entity.declaration.name for base in lineage.bases)}

    def class_of(self, member: Entity) -> Entity:
        """Return the type that a member belongs to, through the part that holds it if need be."""
        holder = member.parent
        extended = self.extended_by(holder) if holder.declaration.is_part else ()
        return next((value.entity for value in extended if isinstance(value, Object)), holder)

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
        if isinstance(value, Parameter):
            return next(filter(None, (self.view_as(bound, ancestor) for bound in value.bound)), None)
        if isinstance(value, Object):
            for candidate in self.lineage(value.entity).ancestors:
                if candidate.entity is ancestor:
                    return self._specialise(candidate, value)
        return None

    def member(self, instance: Object, name: str, receiver: Value, *, skip_own: bool = False) -> Values:
        entity = instance.entity
        hits, missing = self._memo.get((entity, name, skip_own), lambda: self._find(entity, name, skip_own), _NO_MEMBER)
        if not hits:
            return missing
        language = entity.unit.language
        if len(hits) == 1 and not language.is_typed:
            return self._bind(*hits[0], instance, receiver)
        is_open = language.inherits_overloads and name not in language.constructors
        is_open = is_open and self.lineage(entity).leaves_project
        return gathered([value for hit in hits for value in self._bind(*hit, instance, receiver)], is_open=is_open)

    def _bind(self, owner: Object, found: Values, instance: Object, receiver: Value) -> Values:
        if owner.arguments:
            owner = self._specialise(owner, instance)
        bound: list[Values] = []
        for value in found:
            if isinstance(value, Member) and value.entity.parent is owner.entity:
                bound.append((type(value)(value.entity, receiver, owner, inferred=value.inferred),))
            elif isinstance(value, Overloads):
                candidates = tuple([replace(f, receiver=receiver, owner=owner) for f in value.candidates])
                bound.append((replace(value, candidates=candidates),))
            else:
                bound.append(substitute((value,), self.receiver_bindings(owner, receiver)))
        members = bound[0] if len(bound) == 1 else union(bound)
        if owner.doubtful:
            return as_doubtful(functions_in(members) or members)
        return as_inferred(members) if owner.inferred else members

    def receiver_bindings(self, owner: Object | None, receiver: Value | None) -> Bindings:
        if owner is None or receiver is None:
            return {}
        itself = replace(receiver, level=0) if receiver.level else receiver
        return {SELF: (itself,), **(self.bindings(owner) if owner.arguments else {})}

    def _find(self, entity: Entity, name: str, skip_own: bool) -> tuple[_Hits, Values]:
        """Also return what a miss means."""
        lineage, language = self.lineage(entity), entity.unit.language
        if language.has_embedding and len(lineage.levels) > 1:
            return self._promoted(entity, name), OPAQUE if lineage.leaves_project else ()
        exists = lineage.leaves_project
        hits: list[tuple[Object, Values]] = []
        for level in lineage.levels[skip_own:]:
            here = []
            for ancestor in level:
                row = ancestor.entity.member_row(name)
                # A field of unknown type may be declared further up.
                if row is not None and is_informative(found := self._meaning(ancestor.entity.unit, row)):
                    here.append((ancestor, found))
                exists = exists or row is not None
            if not here:
                continue
            # A type's own method wins over that of an interface which a part implements for it.
            here = [hit for hit in here if not _implements(hit[0].entity)] or here
            hits += _not_overridden(here, hits) if hits else here
            if not _seeks_overloads(language, name, hits):
                break
        return tuple(hits), OPAQUE if exists else ()

    def _promoted(self, entity: Entity, name: str) -> _Hits:
        """Find the shallowest member. It is in doubt if an outside type at a lesser depth could have one too."""
        language, ancestors = entity.unit.language, {a.entity: a for a in self.lineage(entity).ancestors}
        embedded, seen, is_doubtful, may_be_outside = [entity], {entity}, False, False
        while embedded:
            holders, deeper, outside = self._at_one_depth(embedded)
            hits = [
                (replace(ancestors[holder], doubtful=is_doubtful), found)
                for holder in holders
                if holder in ancestors
                and (row := holder.member_row(name)) is not None
                and is_informative(found := self._meaning(holder.unit, row))
            ]
            if hits:  # Interfaces may repeat a method, and builds may each have one.
                first = hits[0][0].entity
                return tuple(hit for hit in hits if hit[0].entity is first or hit[0].entity.declaration.is_part)
            is_doubtful = is_doubtful or may_be_outside
            may_be_outside = any(language.outside_type_may_have(type_name, name) for type_name in outside)
            embedded = [base for base in dict.fromkeys(deeper) if base not in seen]
            seen.update(embedded)
        return ()

    def _at_one_depth(self, types: list[Entity]) -> tuple[list[Entity], list[Entity], list[str]]:
        """Return what holds these types' own members, the types that they embed, and the outside ones by name."""
        holders: list[Entity] = []
        deeper: list[Entity] = []
        outside: list[str] = []
        pending = dict.fromkeys(types, True)  # With whether its methods count.
        queue = list(pending)
        for entity in queue:
            lineage = self.lineage(entity)
            holders += [a.entity for level in lineage.levels[:1] for a in (level if pending[entity] else level[:1])]
            bases = [base.entity for base in lineage.bases]
            if entity.declaration.kind is Kind.CLASS:
                deeper += bases
                outside += lineage.foreign_bases
            else:  # An interface has the methods of those in it. `type A B` has the fields of `B`, without its methods.
                queue += [base for base in bases if base not in pending]
                pending = dict.fromkeys(bases, False) | pending
        return holders, deeper, outside


def _levels(ancestors: tuple[Object, ...]) -> list[list[Object]]:
    levels: list[list[Object]] = []
    for ancestor in ancestors:
        if levels and ancestor.entity.declaration.is_part:
            levels[-1].append(ancestor)
        else:
            levels.append([ancestor])
    return levels


def _implements(entity: Entity) -> bool:
    return entity.declaration.is_part and entity.declaration.kind is Kind.INTERFACE


def _seeks_overloads(language: Language, name: str, hits: list[tuple[Object, Values]]) -> bool:
    return language.inherits_overloads and name not in language.constructors and bool(functions_in(hits[0][1]))


def _not_overridden(inherited: list[tuple[Object, Values]], own: list[tuple[Object, Values]]) -> _Hits:
    nearer = [function.entity for _, found in own for function in functions_in(found)]
    return tuple(
        (ancestor, (function,))
        for ancestor, found in inherited
        for function in functions_in(found)
        if not any(same_signature(entity, function.entity) for entity in nearer)
    )


def same_signature(method: Entity, other: Entity) -> bool:
    """Whether `method` takes what `other` does. A type parameter of the other's class stands for any type."""
    mine, theirs = method.declaration.signature, other.declaration.signature
    if len(mine) != len(theirs):
        return False
    free = other.parent.declaration.type_parameters + other.declaration.type_parameters
    return all(a == b or b.rstrip("[]*&") in free for a, b in zip(mine, theirs, strict=True))


def _part_arguments(part: Entity, target: Object, itself: Object) -> tuple[Values, ...]:
    """Say what a part's own type parameters are in terms of the type's."""
    if not any(target.arguments):
        return itself.arguments
    pairs = zip(target.arguments, itself.arguments, strict=False)
    named = {value.name: actual for written, actual in pairs for value in written if isinstance(value, Parameter)}
    return tuple(named.get(name, ()) for name in part.declaration.type_parameters)


def is_tuple(instance: Object) -> bool:
    return is_builtin(instance, instance.entity.unit.language.tuple_type)


def _is_marker(entity: Entity) -> bool:
    """A library base such as `object` or `Generic`, which brings no members."""
    return entity.is_library and not entity.declaration.members and not entity.unit.language.is_typed


_NO_LINEAGE = Lineage()
_NO_MEMBER: tuple[_Hits, Values] = ((), ())
