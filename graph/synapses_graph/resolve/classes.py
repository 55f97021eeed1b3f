"""Compute a class's ancestors in lookup order, and look up the members that it inherits from them.

An extension, such as an `impl` block or a method defined outside its class, counts as an ancestor just after the class.
"""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from synapses_graph.languages.facts import SELF_TYPE, Op, extension_key
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.generics import substitute, type_variables_in
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.modules import RowEvaluator
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.packages import PackageLookup, declarations_under_key
from synapses_graph.resolve.values import (
    OPAQUE,
    ExternalValue,
    Member,
    Overloads,
    TypeBindings,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    Variable,
    as_ambiguous,
    function_values,
    has_known_value,
    merge_same_name,
    union,
    with_confidence_of,
)

MAX_ANCESTORS = 128


class Ancestry(Struct, frozen=True):
    bases: tuple[TypeOrInstance, ...] = ()  # The bases of the class's extensions are included.
    ancestors: tuple[TypeOrInstance, ...] = ()  # The class is first. Type arguments use its own type parameters.
    type_parameters: tuple[str, ...] = ()
    has_external_ancestor: bool = False  # An external ancestor may have any member.
    external_ancestors: tuple[str, ...] = ()  # These name the external ancestors that the library stub lacks.
    lookup_groups: list[list[TypeOrInstance]] = []  # Each group is one ancestor class and its extensions.
    external_bases: tuple[str, ...] = ()  # These name the external classes that it inherits from directly.


_MemberHit = tuple[TypeOrInstance, ValueSet]  # It pairs an ancestor that has a member with that member's values.
MemberHits = tuple[_MemberHit, ...]
_NO_ANCESTRY = Ancestry()
_NO_MEMBER: tuple[MemberHits, ValueSet] = ((), ())


class ClassLookup:
    def __init__(
        self,
        memo: ResolverCache,
        packages: PackageLookup,
        referents_of: RowEvaluator,
        evaluate: RowEvaluator,
        complete_base: Callable[[DeclarationRef, TypeOrInstance], TypeOrInstance],
    ) -> None:
        self._complete_base = complete_base
        self._memo = memo
        self._packages = packages
        self._referents_of = referents_of
        self._evaluate = evaluate

    def ancestry(self, entity: DeclarationRef) -> Ancestry:
        return self._memo.cached(entity, lambda: self._compute_ancestry(entity), _NO_ANCESTRY)

    def _compute_ancestry(self, entity: DeclarationRef) -> Ancestry:
        base_values = [value for row in entity.declaration.bases for value in self._evaluate(entity.file, row)]
        types = [value for value in base_values if isinstance(value, TypeOrInstance) and value.type_level == 1]
        bases = [self._complete_base(entity, base) for base in types if base.entity is not entity]
        parameters = entity.declaration.type_parameters
        if not parameters and not entity.file.language.is_statically_typed:
            parameters = tuple(dict.fromkeys(type_variables_in(tuple(bases))))
        own_type = TypeOrInstance(entity, tuple((TypeVariable(name),) for name in parameters))
        external_bases = tuple(value.name for value in base_values if isinstance(value, ExternalValue))
        external = list(external_bases)
        is_extensible = entity.file.language.has_type_extensions and not entity.declaration.is_extension
        extensions = self._find_extensions(own_type) if is_extensible else []
        for extension in extensions:
            added = self.ancestry(extension.entity)
            bases += [self._apply_type_arguments(base, extension) for base in added.bases if base.entity is not entity]
            external += added.external_ancestors
        outside = {*external, entity.declaration.name} if entity.is_library else set(external)
        has_external = not outside <= entity.file.language.plain_interfaces
        # A shared ancestor must come after all classes that inherit from it, so its last position counts.
        order: dict[DeclarationRef, TypeOrInstance] = {extension.entity: extension for extension in extensions}
        for base in bases:
            inherited = self.ancestry(base.entity)
            has_external = has_external or (inherited.has_external_ancestor and not _is_marker_base(base.entity))
            external += inherited.external_ancestors
            for ancestor in inherited.ancestors:
                order.pop(ancestor.entity, None)
                order[ancestor.entity] = self._apply_type_arguments(ancestor, base)
        order.pop(entity, None)
        ancestors = (own_type, *order.values())[:MAX_ANCESTORS]
        external_names, groups = tuple(dict.fromkeys(external)), _group_with_extensions(ancestors)
        return Ancestry(tuple(bases), ancestors, parameters, has_external, external_names, groups, external_bases)

    def _find_extensions(self, own_type: TypeOrInstance) -> list[TypeOrInstance]:
        entity, file = own_type.entity, own_type.entity.file
        key = extension_key(file.language.extension_owner(file.path, entity.declaration.name))
        in_stub = declarations_under_key(file, key) if entity.is_library else []
        extensions = []
        for extension in (*in_stub, *self._packages.declarations_for_key(file.language, key)):
            for target in self.types_extended_by(extension):
                if isinstance(target, TypeOrInstance) and target.entity is entity and extension is not entity:
                    extensions.append(TypeOrInstance(extension, _extension_type_arguments(extension, target, own_type)))
        return extensions

    def types_extended_by(self, extension: DeclarationRef) -> ValueSet:
        row = extension.declaration.value
        return self._memo.cached((extension, "extends"), lambda: self._evaluate(extension.file, row), ())

    def base_names(self, entity: DeclarationRef) -> set[str]:
        ancestry = self.ancestry(entity)
        return {*ancestry.external_ancestors, *(base.entity.declaration.name for base in ancestry.bases)}

    def declaring_type(self, member: DeclarationRef) -> DeclarationRef:
        """Return the type that a member belongs to, even if the member is declared in an extension."""
        container = member.parent
        extended = self.types_extended_by(container) if container.declaration.is_extension else ()
        return next((value.entity for value in extended if isinstance(value, TypeOrInstance)), container)

    def type_bindings(self, instance: TypeOrInstance) -> TypeBindings:
        parameters, arguments = self.ancestry(instance.entity).type_parameters, instance.type_arguments
        if len(arguments) > 1 and instance.is_tuple():
            arguments = (union(arguments),)
        return {name: arguments[index] if index < len(arguments) else () for index, name in enumerate(parameters)}

    def _apply_type_arguments(self, ancestor: TypeOrInstance, descendant: TypeOrInstance) -> TypeOrInstance:
        if ancestor.type_arguments:
            bindings, arguments = self.type_bindings(descendant), ancestor.type_arguments
            ancestor = replace(ancestor, type_arguments=tuple([substitute(a, bindings) for a in arguments]))
        return replace(ancestor, inferred=True) if descendant.inferred else ancestor

    def upcast(self, value: Value, ancestor: DeclarationRef) -> TypeOrInstance | None:
        if isinstance(value, TypeVariable):
            return next(filter(None, (self.upcast(bound, ancestor) for bound in value.bound)), None)
        if isinstance(value, TypeOrInstance):
            for candidate in self.ancestry(value.entity).ancestors:
                if candidate.entity is ancestor:
                    return self._apply_type_arguments(candidate, value)
        return None

    def member(self, instance: TypeOrInstance, name: str, receiver: Value, *, skip_own: bool = False) -> ValueSet:
        entity = instance.entity
        key = (entity, name, skip_own)
        hits, missing = self._memo.cached(key, lambda: self._find_in_ancestors(*key), _NO_MEMBER)
        if not hits:
            return missing
        language = entity.file.language
        if len(hits) == 1 and not language.is_statically_typed:
            return self._bind_to_receiver(*hits[0], instance, receiver)
        inherits = language.inherits_overloads and name not in language.constructors
        members = [value for hit in hits for value in self._bind_to_receiver(*hit, instance, receiver)]
        return merge_same_name(members, may_be_external=inherits and self.ancestry(entity).has_external_ancestor)

    def _bind_to_receiver(
        self, owner: TypeOrInstance, values: ValueSet, instance: TypeOrInstance, receiver: Value
    ) -> ValueSet:
        if owner.type_arguments:
            owner = self._apply_type_arguments(owner, instance)
        bound: list[ValueSet] = []
        for value in values:
            if isinstance(value, Member) and value.entity.parent is owner.entity:
                member = type(value)(value.entity, receiver, owner, inferred=value.inferred)
                bound.append(as_ambiguous((member,)) if value.ambiguous else (member,))
            elif isinstance(value, Overloads):
                candidates = tuple([replace(f, receiver=receiver, declaring_class=owner) for f in value.candidates])
                bound.append((replace(value, candidates=candidates),))
            else:
                bound.append(substitute((value,), self.receiver_bindings(owner, receiver)))
        return with_confidence_of(owner, bound[0] if len(bound) == 1 else union(bound))

    def receiver_bindings(self, owner: TypeOrInstance | None, receiver: Value | None) -> TypeBindings:
        if owner is None or receiver is None:
            return {}
        instance = replace(receiver, type_level=0) if receiver.type_level else receiver
        return {SELF_TYPE: (instance,), **(self.type_bindings(owner) if owner.type_arguments else {})}

    def _find_in_ancestors(self, entity: DeclarationRef, name: str, skip_own: bool) -> tuple[MemberHits, ValueSet]:
        """Return the hits, and the result to use if there are none: OPAQUE if the member may exist, or else nothing."""
        ancestry, language = self.ancestry(entity), entity.file.language
        if language.has_embedding and len(ancestry.lookup_groups) > 1:
            return self._find_promoted_member(entity, name), OPAQUE if ancestry.has_external_ancestor else ()
        may_exist = ancestry.has_external_ancestor
        hits: list[_MemberHit] = []
        # The ancestry is not known yet if a base names one of the class's own members, as in `A : List<A.Item>`.
        groups = ancestry.lookup_groups or [[TypeOrInstance(entity)]]
        for group in groups[1:] if skip_own else groups:
            group_hits = []
            for ancestor in group:
                row = ancestor.entity.member_row(name)
                if row is None and language.ignores_case and name.endswith("()"):
                    row = ancestor.entity.member_row_in_any_case(name)
                # A field of unknown type may have a declared type in a base class.
                if row is not None and has_known_value(values := self._referents_of(ancestor.entity.file, row)):
                    group_hits.append((ancestor, values))
                may_exist = may_exist or row is not None
            if not group_hits:
                continue
            # A type's own method takes precedence over one in an extension that implements an interface.
            own = [(a, v) for a, v in group_hits if not (a.entity.declaration.is_extension and a.entity.is_interface)]
            preferred = own or group_hits
            hits += _drop_overridden_methods(preferred, hits) if hits else preferred
            if not language.inherits_overloads or name in language.constructors or not function_values(hits[0][1]):
                break
        if len(hits) == 1 and not language.is_statically_typed:
            hits[0] = self._with_declared_field(hits[0], ancestry, name)
        return tuple(hits), OPAQUE if may_exist else ()

    def _with_declared_field(self, hit: _MemberHit, ancestry: Ancestry, name: str) -> _MemberHit:
        """What a method assigns, as in `self.size = 0`, is still the field if another ancestor declares that."""
        owner, values = hit
        for ancestor in () if _declares(owner.entity, name) else ancestry.ancestors[1:]:
            if _declares(ancestor.entity, name):
                declared = self._referents_of(ancestor.entity.file, ancestor.entity.member_row(name) or 0)
                return owner, (*values, *(replace(v, generated_values=()) for v in declared if type(v) is Variable))
        return hit

    def _find_promoted_member(self, entity: DeclarationRef, name: str) -> MemberHits:
        """Find the least deeply embedded member. It is ambiguous if a shallower external type could have one too."""
        language, ancestors = entity.file.language, {a.entity: a for a in self.ancestry(entity).ancestors}
        embedded, seen, is_ambiguous, may_be_external = [entity], {entity}, False, False
        while embedded:
            containers, deeper, external = self._expand_embedding_level(embedded)
            hits = [
                (replace(ancestors[container], ambiguous=is_ambiguous), values)
                for container in containers
                if container in ancestors
                and (row := container.member_row(name)) is not None
                and has_known_value(values := self._referents_of(container.file, row))
            ]
            if hits:  # Interfaces may repeat a method, and different builds may each define it.
                first = hits[0][0].entity
                return tuple(hit for hit in hits if hit[0].entity is first or hit[0].entity.declaration.is_extension)
            is_ambiguous = is_ambiguous or may_be_external
            may_be_external = any(language.external_type_may_have(type_name, name) for type_name in external)
            embedded = [base for base in dict.fromkeys(deeper) if base not in seen]
            seen.update(embedded)
        return ()

    def _expand_embedding_level(
        self, types: list[DeclarationRef]
    ) -> tuple[list[DeclarationRef], list[DeclarationRef], list[str]]:
        """Return the containers of these types' own members, their embedded types, and the external embedded types."""
        containers: list[DeclarationRef] = []
        deeper: list[DeclarationRef] = []
        external: list[str] = []
        has_methods = dict.fromkeys(types, True)
        queue = list(has_methods)
        for entity in queue:
            ancestry = self.ancestry(entity)
            containers += [a.entity for g in ancestry.lookup_groups[:1] for a in (g if has_methods[entity] else g[:1])]
            bases = [base.entity for base in ancestry.bases]
            if entity.declaration.kind is SymbolKind.CLASS:
                deeper += bases
                external += ancestry.external_bases
            else:  # An interface has its embedded interfaces' methods. `type A B` has B's fields, not its methods.
                queue += [base for base in bases if base not in has_methods]
                has_methods = dict.fromkeys(bases, False) | has_methods
        return containers, deeper, external


def _declares(container: DeclarationRef, name: str) -> bool:
    return container.file.outline.expressions[container.member_row(name) or 0][0] in (Op.SYMBOL, Op.EITHER)


def _group_with_extensions(ancestors: tuple[TypeOrInstance, ...]) -> list[list[TypeOrInstance]]:
    groups: list[list[TypeOrInstance]] = []
    for ancestor in ancestors:
        if groups and ancestor.entity.declaration.is_extension:
            groups[-1].append(ancestor)
        else:
            groups.append([ancestor])
    return groups


def _drop_overridden_methods(inherited: list[_MemberHit], own: list[_MemberHit]) -> MemberHits:
    nearer = [function.entity for _, values in own for function in function_values(values)]
    return tuple(
        (ancestor, (function,))
        for ancestor, values in inherited
        for function in function_values(values)
        if not any(same_signature(entity, function.entity) for entity in nearer)
    )


def same_signature(method: DeclarationRef, other: DeclarationRef) -> bool:
    """Return whether two methods have the same parameter types. A type parameter in `other` matches any type."""
    types, other_types = method.declaration.parameter_types, other.declaration.parameter_types
    if len(types) != len(other_types):
        return False
    type_variables = other.parent.declaration.type_parameters + other.declaration.type_parameters
    return all(a == b or b.rstrip("[]*&") in type_variables for a, b in zip(types, other_types, strict=True))


def _extension_type_arguments(
    extension: DeclarationRef, target: TypeOrInstance, own_type: TypeOrInstance
) -> tuple[ValueSet, ...]:
    """Express an extension's type parameters in terms of those of the type that it extends."""
    if not any(target.type_arguments):
        return own_type.type_arguments
    pairs = zip(target.type_arguments, own_type.type_arguments, strict=False)
    by_name = {value.name: actual for formal, actual in pairs for value in formal if isinstance(value, TypeVariable)}
    return tuple(by_name.get(name, ()) for name in extension.declaration.type_parameters)


def _is_marker_base(entity: DeclarationRef) -> bool:
    """Recognize a library base class, such as `object` or `Generic`, that adds no members."""
    is_standard = entity.is_library and not entity.file.access_paths
    return is_standard and not entity.declaration.members and not entity.file.language.is_statically_typed
