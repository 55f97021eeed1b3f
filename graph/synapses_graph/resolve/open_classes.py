"""Compute the ancestors of a class that any file can reopen, and the order in which its methods are looked up.

An instance's methods come from the modules that are prepended, the class's openings, the modules that are included, and
then the superclass. The class's own methods come from its openings, the modules that extend it, and the superclass.
"""

from collections.abc import Callable, Iterable

from synapses_graph.languages.facts import STATIC_PREFIX
from synapses_graph.languages.open_classes import EXTENDED, EXTENDS_INCLUDERS, PREPENDED, SUPERCLASS
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.classes import MAX_ANCESTORS, Ancestry, ClassLookup, MemberHits
from synapses_graph.resolve.constants import ConstantLookup
from synapses_graph.resolve.memo import ResolverCache
from synapses_graph.resolve.modules import ModuleLookup, RowEvaluator
from synapses_graph.resolve.outline_loader import DeclarationRef
from synapses_graph.resolve.packages import PackageLookup
from synapses_graph.resolve.values import (
    OPAQUE,
    ExternalValue,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    has_known_value,
)

LookupOrder = tuple[tuple[TypeOrInstance, str], ...]  # Each item is an opening, and the prefix of its members' keys.


class OpenClassLookup(ClassLookup):
    """It leaves the classes of other languages to its base."""

    def __init__(
        self,
        memo: ResolverCache,
        packages: PackageLookup,
        referents_of: RowEvaluator,
        evaluate: RowEvaluator,
        complete_base: Callable[[DeclarationRef, TypeOrInstance], TypeOrInstance],
        constants: ConstantLookup,
        modules: ModuleLookup,
    ) -> None:
        super().__init__(memo, packages, referents_of, evaluate, complete_base)
        self._constants = constants
        self._modules = modules

    def declaring_type(self, member: DeclarationRef) -> DeclarationRef:
        if member.file.language.has_open_classes:
            return self._constants.class_of(member.parent)
        return super().declaring_type(member)

    def _compute_ancestry(self, entity: DeclarationRef) -> Ancestry:
        if not entity.file.language.has_open_classes:
            return super()._compute_ancestry(entity)
        if (opened := self._constants.class_of(entity)) is not entity:
            return self.ancestry(opened)
        parameters = entity.declaration.type_parameters
        own = TypeOrInstance(entity, tuple((TypeVariable(name),) for name in parameters))
        group = [own, *map(TypeOrInstance, self._constants.other_openings(entity))]
        named = [value for opening in group for value in self.written_bases(opening.entity)]
        named += self._constants.reopened_dependency(entity)
        bases = [self._complete_base(entity, base) for base in _classes_among(named) if base.entity is not entity]
        bases.sort(key=lambda base: base.entity.declaration.kind is not SymbolKind.MODULE)
        external_bases = tuple(value.name for value in named if isinstance(value, ExternalValue))
        external = list(external_bases)
        has_external = bool(external or entity.file.access_paths)
        # A module that the superclass already includes stays behind the superclass, so its last position counts.
        inherited: dict[DeclarationRef, list[TypeOrInstance]] = {}
        for base in bases:
            ancestry = self.ancestry(base.entity)
            has_external = has_external or ancestry.has_external_ancestor
            external += ancestry.external_ancestors
            for openings in ancestry.lookup_groups:
                inherited.pop(openings[0].entity, None)
                inherited[openings[0].entity] = [self._apply_type_arguments(opening, base) for opening in openings]
        inherited.pop(entity, None)
        groups = [group, *inherited.values()][:MAX_ANCESTORS]
        ancestors = tuple(opening for openings in groups for opening in openings)
        names = tuple(dict.fromkeys(external))
        return Ancestry(tuple(bases), ancestors, parameters, has_external, names, groups, external_bases)

    def written_bases(self, opening: DeclarationRef) -> list[Value]:
        """Return the modules that one opening includes, and its superclass."""
        file, rows = opening.file, opening.declaration.bases
        bases = (self._modules.with_stubs(file.language, self._evaluate(file, row)) for row in rows)
        return [value for values in bases for value in values[:1]]

    def superclass(self, opening: DeclarationRef) -> list[TypeOrInstance]:
        row = opening.member_row(SUPERCLASS)
        if not row:
            return []
        return self._memo.cached((opening, SUPERCLASS), lambda: _classes_among(self._evaluate(opening.file, row)), [])

    def mixins(self, opening: DeclarationRef, kind: str) -> list[TypeOrInstance]:
        row = opening.member_row(kind)
        if not row:
            return []
        return self._memo.cached((opening, kind), lambda: _classes_among(self._evaluate(opening.file, row)), [])

    def lookup_order(self, entity: DeclarationRef, *, is_static: bool) -> LookupOrder:
        compute = self._static_order if is_static else self._instance_order
        return self._memo.cached((entity, "lookup order", is_static), lambda: compute(entity), ())

    def _instance_order(self, entity: DeclarationRef) -> LookupOrder:
        order: list[tuple[TypeOrInstance, str]] = []
        for group in self.ancestry(entity).lookup_groups:
            is_test = entity.file.language.is_test
            # What a test prepends to the product's class is not what the product calls.
            shared = [o for o in group if o is group[0] or is_test(o.entity.file.path) <= is_test(entity.file.path)]
            order += self._methods_of(shared, PREPENDED)
            order += [(opening, "") for opening in group]
        return tuple(order)

    def _static_order(self, entity: DeclarationRef) -> LookupOrder:
        order: list[tuple[TypeOrInstance, str]] = []
        for position, group in enumerate(self.ancestry(entity).lookup_groups):
            ancestor = group[0].entity  # A group of tests is a module that has a superclass.
            if position == 0 or ancestor.declaration.kind is not SymbolKind.MODULE or ancestor.member_row(SUPERCLASS):
                order += [(opening, STATIC_PREFIX) for opening in group]
                order += self._methods_of(group, EXTENDED)
            order += self._methods_of(group, EXTENDS_INCLUDERS)
        return tuple(order)

    def _methods_of(self, openings: list[TypeOrInstance], kind: str) -> list[tuple[TypeOrInstance, str]]:
        modules = [module for opening in openings for module in self.mixins(opening.entity, kind)]
        return [item for module in modules for item in self.lookup_order(module.entity, is_static=False)]

    def _find_in_ancestors(self, entity: DeclarationRef, name: str, skip_own: bool) -> tuple[MemberHits, ValueSet]:
        if not entity.file.language.has_open_classes:
            return super()._find_in_ancestors(entity, name, skip_own)
        is_static, own = name.startswith(STATIC_PREFIX), self._constants.class_of(entity)
        order = self.lookup_order(own, is_static=is_static)
        if skip_own:
            order = self.order_after(order, own, STATIC_PREFIX if is_static else "")
        hits = self.first_hit(order, name.removeprefix(STATIC_PREFIX))
        return hits, OPAQUE if self.ancestry(entity).has_external_ancestor else ()

    def order_after(self, order: LookupOrder, entity: DeclarationRef, prefix: str) -> LookupOrder:
        """Return where `super` looks from a method of a class or module."""
        own = [(opening.entity, prefix) for group in self.ancestry(entity).lookup_groups[:1] for opening in group]
        start = next((index for index, (opening, key) in enumerate(order) if (opening.entity, key) in own), len(order))
        return tuple((opening, key) for opening, key in order[start:] if (opening.entity, key) not in own)

    def first_hit(self, order: LookupOrder, name: str) -> MemberHits:
        for opening, prefix in order:
            row = opening.entity.member_row(prefix + name)
            if row and has_known_value(values := self._referents_of(opening.entity.file, row)):
                return ((opening, values),)
        return ()


def _classes_among(values: Iterable[Value]) -> list[TypeOrInstance]:
    return [value for value in values if isinstance(value, TypeOrInstance) and value.type_level == 1]
