"""Find what a module or a base class calls but does not define, in the open classes that inherit from it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from synapses_graph.languages.facts import embedder_key
from synapses_graph.languages.open_classes import (
    EXTENDED,
    EXTENDS_INCLUDERS,
    PREPENDED,
)
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.values import (
    FunctionValue,
    TypeOrInstance,
    Value,
    ValueSet,
    has_known_value,
    union,
)

if TYPE_CHECKING:
    from synapses_graph.resolve.evaluator import Resolver

# Of the files that use a module or class, only this many are asked what it calls.
_MAX_HEIR_FILES = 40

_Heir = tuple[DeclarationRef, bool]  # It is a class or module, and whether the inherited methods become its own.
MethodFinder = Callable[[TypeOrInstance, str, Value, LoadedFile], ValueSet]  # It takes a class, a name and a receiver.


class HeirLookup:
    def __init__(self, resolver: "Resolver", method: MethodFinder) -> None:
        self._resolver = resolver
        self._classes = resolver.classes
        self._constants = resolver.constants
        self._method = method

    def members(self, entity: DeclarationRef, name: str, *, is_static: bool) -> ValueSet:
        found = self._in_heirs(entity, name, is_static=is_static)
        return tuple(member for member in found if not self._overrides_any(member, found))

    def _overrides_any(self, member: Value, others: ValueSet) -> bool:
        """Of a method and its overrides, the call means the method."""
        if type(member) is not FunctionValue or len(others) == 1:
            return False
        ancestry = self._classes.ancestry(member.entity.parent)
        inherited = {opening.entity for group in ancestry.lookup_groups[1:] for opening in group}
        return any(type(other) is FunctionValue and other.entity.parent in inherited for other in others)

    def next_after(self, module: DeclarationRef, name: str, *, is_static: bool) -> ValueSet:
        """Return what follows a module's method in each class that has the module among its ancestors."""
        found: list[Value] = []
        pending = [] if is_static else list(self.of(module))
        for heir, is_own in pending:
            order = self._classes.order_after(self._classes.lookup_order(heir, is_static=is_own), module, "")
            if hits := self._classes.first_hit(order, name):
                found += hits[0][1]
            elif heir.declaration.kind is SymbolKind.MODULE and len(pending) < _MAX_HEIR_FILES:
                pending += [(inner, is_own or own) for inner, own in self.of(heir)]
        return tuple(found)

    def _in_heirs(self, entity: DeclarationRef, name: str, *, is_static: bool) -> ValueSet:
        """Return the members of this name in the classes that inherit from a class or module."""

        def find() -> ValueSet:
            found: list[ValueSet] = []
            for heir, is_own in self.of(entity):
                receiver = TypeOrInstance(heir, type_level=int(is_static or is_own))
                members = self._method(receiver, name, receiver, heir.file)
                if not has_known_value(members):
                    members = self._in_heirs(heir, name, is_static=bool(receiver.type_level))
                found.append(tuple(_without_receiver(member) for member in members))
            return union(found)

        return self._resolver.memo.cached((entity, "in heirs", name, is_static), find, ())

    def of(self, entity: DeclarationRef) -> tuple[_Heir, ...]:
        return self._resolver.memo.cached((entity, "heirs"), lambda: self._find_heirs(entity), ())

    def _find_heirs(self, entity: DeclarationRef) -> tuple[_Heir, ...]:
        language, classes, heirs = entity.file.language, self._classes, []
        is_test = language.is_test(entity.file.path)
        for key in map(embedder_key, dict.fromkeys((entity.declaration.name, *entity.declaration.full_names))):
            paths = self._resolver.loader.lookup(f"{language.family}:{key}")
            paths = tuple(path for path in paths if is_test or not language.is_test(path))
            paths = paths[:: len(paths) // _MAX_HEIR_FILES + 1]
            for opening in self._resolver.packages.declarations_in(paths, key):
                inherited = [*classes.written_bases(opening), *classes.mixins(opening, PREPENDED)]
                extending = [*classes.mixins(opening, EXTENDED), *classes.mixins(opening, EXTENDS_INCLUDERS)]
                for is_own, bases in ((False, inherited), (True, extending)):
                    if any(isinstance(base, TypeOrInstance) and base.entity is entity for base in bases):
                        heirs.append((self._constants.class_of(opening), is_own))
        return tuple(dict.fromkeys(heirs))


def _without_receiver(member: Value) -> Value:
    """One method that several classes inherit is one candidate."""
    return FunctionValue(member.entity) if type(member) is FunctionValue else member
