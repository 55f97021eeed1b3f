"""The edges that follow from declarations alone: inheritance, overriding, and membership of a type."""

from collections.abc import Iterator

from synapses_graph.languages.facts import interface_key
from synapses_graph.model import CLASS_KINDS, Confidence, EdgeKind, Kind
from synapses_graph.resolve.classes import same_signature
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.values import Member, Object, Overloads, Value, functions_in
from synapses_graph.resolve.workspace import Entity

Target = tuple[EdgeKind, Entity, Confidence]
_EXACT, _LIKELY = Confidence.EXACT, Confidence.LIKELY
_NO_INTERFACES: tuple[Object, ...] = ()


def confidence_of(inferred: bool) -> Confidence:
    return _LIKELY if inferred else _EXACT


class Hierarchy:
    def __init__(self, resolver: Resolver) -> None:
        self._memo = resolver.memo
        self._areas = resolver.areas
        self._classes = resolver.classes

    def targets(self, entity: Entity) -> Iterator[Target]:
        declaration = entity.declaration
        if declaration.parent < 0 and (owner := self._classes.class_of(entity)) not in (
            entity.parent,
            entity.parent.parent,
        ):
            yield EdgeKind.CONTAINS, owner, Confidence.EXACT
        if declaration.kind in CLASS_KINDS or declaration.is_nominal:
            for base in (*self._classes.lineage(entity).bases, *self._satisfied(entity)):
                implements = declaration.kind is not Kind.INTERFACE and base.entity.declaration.kind is Kind.INTERFACE
                yield (
                    EdgeKind.IMPLEMENTS if implements else EdgeKind.INHERITS,
                    base.entity,
                    confidence_of(base.inferred),
                )
        elif declaration.kind is Kind.METHOD:
            yield from self._method_targets(entity)

    def _method_targets(self, method: Entity) -> Iterator[Target]:
        language, name, owner = method.unit.language, method.declaration.name, self._classes.class_of(method)
        twins = self._namesakes(method, Object(owner)) if language.has_includes else []
        if method.declaration.is_prototype and any(not twin.entity.declaration.is_prototype for twin in twins):
            return  # Its definition is the one that is called and overridden.
        for twin in twins:
            if twin.entity.declaration.is_prototype and twin.entity is not method:
                yield EdgeKind.IMPLEMENTS, twin.entity, Confidence.EXACT
        if language.is_private(name) or (language.is_typed and name in language.constructors):
            return
        for base in self._bases_for(method, owner):
            found = self._namesakes(method, base)
            for value in [value for value in found if not value.entity.declaration.is_prototype] or found:
                yield EdgeKind.OVERRIDES, value.entity, confidence_of(base.inferred or value.inferred)

    def _bases_for(self, method: Entity, owner: Entity) -> list[Object]:
        holder = method.parent
        if method.unit.language.has_implicit_interfaces:  # Embedding a struct hides its methods, and overrides none.
            return [*(self._classes.lineage(owner).bases if holder is owner else ()), *self._satisfied(owner)]
        if holder.declaration.is_part and not method.unit.language.parts_share_bases:
            return list(self._classes.lineage(holder).bases)
        return list(self._classes.lineage(owner).bases)

    def _namesakes(self, method: Entity, base: Object) -> list[Member]:
        """Return the members of `base` that have this method's name, kind and, if that matters, parameters."""
        found: list[Value] = []
        for value in self._classes.member(base, method.declaration.name, base):
            found += functions_in([value]) if isinstance(value, Overloads) else [value]
        members = [v for v in found if isinstance(v, Member) and v.entity.declaration.kind is method.declaration.kind]
        if not method.unit.language.has_overloads or not method.unit.language.parts_share_bases:
            return members
        exact = [m for m in members if m.entity.declaration.signature == method.declaration.signature]
        return exact or [member for member in members if same_signature(method, member.entity)]

    def _satisfied(self, entity: Entity) -> tuple[Object, ...]:
        """Return the interfaces whose every method this type has, in a language where that is enough."""
        if not entity.unit.language.has_implicit_interfaces or entity.declaration.kind is Kind.INTERFACE:
            return ()
        return self._memo.get((entity, "satisfies"), lambda: self._find_satisfied(entity), _NO_INTERFACES)

    def _find_satisfied(self, entity: Entity) -> tuple[Object, ...]:
        own, language = self._methods(entity), entity.unit.language
        found: dict[Entity, Object | None] = {}
        keys = sorted(own)
        for key in keys:
            for interface in self._areas.published(language, interface_key(key)):
                if interface not in found:
                    wanted = self._methods(interface)
                    fits = all(name in own and _alike(own[name], wanted[name]) for name in wanted)
                    is_unsure = bool(self._classes.lineage(interface).foreign)
                    found[interface] = Object(interface, inferred=is_unsure) if fits and wanted else None
                    if fits:  # One that only embeds others is published under the name of one of those.
                        keys.append(interface.declaration.name)
        return tuple(filter(None, found.values()))

    def _methods(self, entity: Entity) -> dict[str, Entity]:
        def collect() -> dict[str, Entity]:
            itself = Object(entity)
            ancestors = self._classes.lineage(entity).ancestors
            names = {name for ancestor in ancestors for name in ancestor.entity.declaration.members or ()}
            members = {name: functions_in(self._classes.member(itself, name, itself)) for name in sorted(names)}
            return {name: functions[0].entity for name, functions in members.items() if functions}

        return self._memo.get((entity, "methods"), collect, {})


def _alike(method: Entity, wanted: Entity) -> bool:
    """A method with a lower-case name can only satisfy an interface of its own package."""
    language, name = method.unit.language, method.declaration.name
    owners = (language.part_owner(entity.unit.path, "") for entity in (method, wanted))
    return same_signature(method, wanted) and (name[:1].isupper() or len(set(owners)) == 1)
