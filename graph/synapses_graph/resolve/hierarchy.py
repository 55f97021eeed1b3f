"""Find the edges that follow from declarations alone: inheritance, overriding, and membership of a type."""

from collections.abc import Iterator

from msgspec.structs import replace

from synapses_graph.languages.facts import (
    OVERRIDE_SPECIFIER,
    STATIC_PREFIX,
    VIRTUAL_PREFIX,
    embedder_key,
    implicit_interface_key,
)
from synapses_graph.languages.open_classes import EXTENDED, PREPENDED
from synapses_graph.model import CLASS_KINDS, Confidence, EdgeKind, SymbolKind
from synapses_graph.resolve.classes import same_signature
from synapses_graph.resolve.evaluator import Resolver
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.values import Member, Overloads, TypeOrInstance, Value, function_values, has_known_value

EdgeTarget = tuple[EdgeKind, DeclarationRef, Confidence]


def confidence_of(inferred: bool) -> Confidence:
    return Confidence.LIKELY if inferred else Confidence.EXACT


class HierarchyEdges:
    def __init__(self, resolver: Resolver) -> None:
        self._memo = resolver.memo
        self._packages = resolver.packages
        self._classes = resolver.classes

    def edges_from(self, entity: DeclarationRef) -> Iterator[EdgeTarget]:
        declaration = entity.declaration
        owner = self._classes.declaring_type(entity) if declaration.parent < 0 else None
        if owner and owner not in (entity.parent, entity.parent.parent):
            yield EdgeKind.CONTAINS, owner, Confidence.EXACT
        if entity.file.language.has_open_classes:
            yield from self._open_class_edges(entity)
        elif declaration.kind in CLASS_KINDS or declaration.is_instantiable:
            for base in (*self._classes.ancestry(entity).bases, *self._satisfied_interfaces(entity)):
                implements = base.entity.is_interface and not entity.is_interface
                kind = EdgeKind.IMPLEMENTS if implements else EdgeKind.INHERITS
                yield kind, base.entity, confidence_of(base.inferred)
        elif declaration.kind is SymbolKind.METHOD or (declaration.is_property and entity.file.language.has_overloads):
            yield from self._method_edges(entity)

    def _open_class_edges(self, entity: DeclarationRef) -> Iterator[EdgeTarget]:
        """Each opening inherits from what it names itself, and a method overrides what `super` would call."""
        declaration, classes = entity.declaration, self._classes
        if declaration.is_instantiable:
            mixins = [module for kind in (PREPENDED, EXTENDED) for module in classes.mixins(entity, kind)]
            for base in (*classes.written_bases(entity), *mixins):
                if isinstance(base, TypeOrInstance) and base.entity not in (entity, entity.parent):
                    yield EdgeKind.INHERITS, base.entity, confidence_of(base.inferred)
        elif declaration.kind is SymbolKind.METHOD and entity.parent.declaration.is_instantiable:
            owner = TypeOrInstance(classes.declaring_type(entity))
            key = STATIC_PREFIX + declaration.name if declaration.is_singleton else declaration.name
            for overridden in function_values(classes.member(owner, key, owner, skip_own=True)):
                yield EdgeKind.OVERRIDES, overridden.entity, confidence_of(overridden.inferred)

    def _method_edges(self, method: DeclarationRef) -> Iterator[EdgeTarget]:
        language, name, owner = method.file.language, method.declaration.name, self._classes.declaring_type(method)
        same_name = self._matching_members(method, TypeOrInstance(owner)) if language.has_includes else []
        if method.declaration.is_prototype and any(not other.entity.declaration.is_prototype for other in same_name):
            return  # Calls and overrides go to the definition, and not to its prototype.
        for other in same_name:
            if other.entity.declaration.is_prototype and other.entity is not method:
                yield EdgeKind.IMPLEMENTS, other.entity, Confidence.EXACT
        if language.is_never_overridden(name) or (language.is_statically_typed and name in language.constructors):
            return
        for base in self._bases_to_override(method, owner):
            members = self._matching_members(method, base)
            for value in [value for value in members if not value.entity.declaration.is_prototype] or members:
                yield EdgeKind.OVERRIDES, value.entity, confidence_of(base.inferred or value.inferred)

    def _bases_to_override(self, method: DeclarationRef, owner: DeclarationRef) -> list[TypeOrInstance]:
        container = method.parent
        if method.file.language.has_implicit_interfaces:  # An embedded struct's method is hidden, not overridden.
            embedded = self._classes.ancestry(owner).bases if container is owner else ()
            name = method.declaration.name
            heirs = [heir for heir in self._embedders(owner) if self._method_set(heir).get(name) is method]
            satisfied = [base for entity in (owner, *heirs) for base in self._satisfied_interfaces(entity)]
            return list(dict.fromkeys([*embedded, *satisfied]))
        if container.declaration.is_extension and not method.file.language.extensions_share_bases:
            return list(self._classes.ancestry(container).bases)
        return list(self._classes.ancestry(owner).bases)

    def _embedders(self, entity: DeclarationRef) -> tuple[DeclarationRef, ...]:
        """Return the types that embed this one, directly or not. They may satisfy interfaces with its methods."""

        def find() -> tuple[DeclarationRef, ...]:
            found = [entity]
            for inner in found:
                key = embedder_key(inner.declaration.name)
                for outer in self._packages.declarations_for_key(entity.file.language, key):
                    if outer not in found and any(b.entity is inner for b in self._classes.ancestry(outer).bases):
                        found.append(outer)
            return tuple(found[1:])

        return () if entity.is_interface else self._memo.cached((entity, "embedders"), find, ())

    def _matching_members(self, method: DeclarationRef, base: TypeOrInstance) -> list[Member]:
        """Return the members of `base` with this method's name and kind, and its parameter types if those matter."""
        values: list[Value] = []
        found = self._classes.member(base, method.declaration.name, base)
        if method.file.language.has_virtual_members and not has_known_value(found):
            found = self._classes.member(base, VIRTUAL_PREFIX + method.declaration.name, base)
        for value in found:
            values += function_values([value]) if isinstance(value, Overloads) else [value]
        members = [v for v in values if isinstance(v, Member) and _is_same_kind(v.entity, method)]
        if not method.file.language.has_overloads or not method.file.language.extensions_share_bases:
            return members
        exact = [m for m in members if m.entity.declaration.parameter_types == method.declaration.parameter_types]
        similar = exact or [member for member in members if same_signature(method, member.entity)]
        if similar or OVERRIDE_SPECIFIER not in method.declaration.specifiers:
            return similar
        # It says that it overrides, so it may only spell a type differently, as with an alias.
        count = len(method.declaration.parameter_types)
        similar = [replace(m, inferred=True) for m in members if len(m.entity.declaration.parameter_types) == count]
        return similar if len(similar) == 1 else []

    def _satisfied_interfaces(self, entity: DeclarationRef) -> tuple[TypeOrInstance, ...]:
        """Return the interfaces that a type implements just by having all their methods, as in Go."""
        if not entity.file.language.has_implicit_interfaces or entity.is_interface:
            return ()
        return self._memo.cached((entity, "satisfies"), lambda: self._find_satisfied_interfaces(entity), ())

    def _find_satisfied_interfaces(self, entity: DeclarationRef) -> tuple[TypeOrInstance, ...]:
        own, language = self._method_set(entity), entity.file.language
        satisfied: dict[DeclarationRef, TypeOrInstance | None] = {}
        keys = sorted(own)
        for key in keys:
            for interface in self._packages.declarations_for_key(language, implicit_interface_key(key)):
                if interface not in satisfied:
                    required = self._method_set(interface)
                    fits = all(name in own and _satisfies_method(own[name], required[name]) for name in required)
                    embeds_external = bool(self._classes.ancestry(interface).external_ancestors)
                    base = TypeOrInstance(interface, inferred=embeds_external)
                    satisfied[interface] = base if fits and required else None
                    if fits:  # An interface that only embeds others is published under the name of one of them.
                        keys.append(interface.declaration.name)
        return tuple(filter(None, satisfied.values()))

    def _method_set(self, entity: DeclarationRef) -> dict[str, DeclarationRef]:
        def collect() -> dict[str, DeclarationRef]:
            instance = TypeOrInstance(entity)
            ancestors = self._classes.ancestry(entity).ancestors
            names = {name for ancestor in ancestors for name in ancestor.entity.declaration.members or ()}
            members = {name: function_values(self._classes.member(instance, name, instance)) for name in sorted(names)}
            return {name: functions[0].entity for name, functions in members.items() if functions}

        return self._memo.cached((entity, "methods"), collect, {})


def _is_same_kind(member: DeclarationRef, other: DeclarationRef) -> bool:
    """A property with a body is a method, and one without is a variable, but either can override the other."""
    are_properties = member.declaration.is_property and other.declaration.is_property
    return member.declaration.kind is other.declaration.kind or (are_properties and other.file.language.has_overloads)


def _satisfies_method(method: DeclarationRef, required: DeclarationRef) -> bool:
    """A method with a lower-case name can only satisfy an interface of its own package."""
    language, name = method.file.language, method.declaration.name
    packages = (language.extension_owner(entity.file.path, "") for entity in (method, required))
    return same_signature(method, required) and (name[:1].isupper() or len(set(packages)) == 1)
