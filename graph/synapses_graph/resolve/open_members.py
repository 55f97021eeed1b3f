"""Look up a constant or a method in a language whose classes are open, and whose modules call their includers."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from synapses_graph.languages.facts import SELF_TYPE, STATIC_PREFIX, embedder_key
from synapses_graph.languages.open_classes import (
    EXTENDED,
    EXTENDS_INCLUDERS,
    OWN_CLASS,
    PREPENDED,
    ROOT_CLASS,
    function_key,
)
from synapses_graph.model import SymbolKind
from synapses_graph.resolve.outline_loader import DeclarationRef, LoadedFile
from synapses_graph.resolve.values import (
    OPAQUE,
    CallableType,
    ExternalValue,
    FunctionValue,
    Member,
    SuperValue,
    TypeOrInstance,
    TypeVariable,
    Value,
    ValueSet,
    as_ambiguous,
    as_inferred,
    function_values,
    has_known_value,
    union,
)

if TYPE_CHECKING:
    from synapses_graph.resolve.evaluator import Resolver

# Of the files that use a module or class, only this many are asked what it calls.
_MAX_HEIR_FILES = 40
_CLASS_OF_CLASSES = "Class"

_Heir = tuple[DeclarationRef, bool]  # It is a class or module, and whether the inherited methods become its own.


class OpenMemberLookup:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._classes = resolver.classes
        self._constants = resolver.constants

    def constant(self, nesting: ValueSet, name: str, file: LoadedFile) -> ValueSet:
        """Look in the openings around a use, then in the innermost one's ancestors, and then at the top level."""
        openings = [value.entity for value in nesting if isinstance(value, TypeOrInstance)]
        if file.file_id is None:
            return self._resolver.modules.lookup_free_name(file, name)
        if any("." in full_name for full_name in self._constants.full_names(file.language, name)):
            for opening in openings:
                if found := self._own_constant(opening, name, file):
                    return found
            if openings and (found := self._inherited_constant(openings[0], name, file)):
                return found
        return self._constants.in_namespace("", name, file) or self._constants.external(name, file.language)

    def _own_constant(self, opening: DeclarationRef, name: str, file: LoadedFile) -> ValueSet:
        found = (self._constants.in_namespace(namespace, name, file) for namespace in opening.declaration.full_names)
        return next(filter(None, found), ())

    def _inherited_constant(self, opening: DeclarationRef, name: str, file: LoadedFile) -> ValueSet:
        groups = self._classes.ancestry(opening).lookup_groups
        # The ancestors are still unknown while an `include` is being resolved, but the superclass's are known.
        for superclass in () if groups else self._classes.superclass(opening):
            groups = self._classes.ancestry(superclass.entity).lookup_groups
        return next(filter(None, (self._own_constant(group[0].entity, name, file) for group in groups)), ())

    def member(self, receiver: Value, name: str, file: LoadedFile) -> ValueSet | None:
        """Return None if the receiver is looked into as in any other language."""
        is_constant = receiver.type_level and name[:1].isupper()
        if isinstance(receiver, TypeOrInstance):
            if name == OWN_CLASS:
                return (replace(receiver, entity=self._constants.class_of(receiver.entity)),)
            if is_constant and (found := self._nested_constant(receiver.entity, name, file)):
                return found
            members = self._method(receiver, name, receiver, file)
            if is_constant and not has_known_value(members):
                return self._constants.external(f"{_access_path(receiver.entity)}.{name}", file.language)
            return members
        if isinstance(receiver, TypeVariable):
            bounds = [bound for bound in receiver.bound if isinstance(bound, TypeOrInstance)]
            if is_constant and bounds and (found := self._nested_constant(bounds[0].entity, name, file)):
                return found
            return union([self._method_of_self(bound, name, receiver, file) for bound in bounds])
        if isinstance(receiver, SuperValue):
            return self._overridden(receiver, name, file)
        if isinstance(receiver, CallableType | FunctionValue):
            return self._member_of_function(receiver, name, file)
        if isinstance(receiver, ExternalValue) and receiver.type_level:
            if name == file.language.allocator:
                return (receiver,)
            return (is_constant and self._constants.in_namespace(receiver.access_path, name, file)) or None
        return None

    def _member_of_function(self, function: CallableType | FunctionValue, name: str, file: LoadedFile) -> ValueSet:
        if name in file.language.call_methods:
            return (function,)
        signature = self._constants.signature_of(function.entity) if isinstance(function, FunctionValue) else None
        return self._resolver.members.declared_value(signature, signature.member_row(name) or 0) if signature else ()

    def with_signature(self, function: FunctionValue) -> FunctionValue:
        """Replace a method by its declaration in a signature file, if that says more."""
        signature = self._constants.signature_of(function.entity)
        is_typed = signature and (signature.declaration.value or signature.declaration.parameters)
        return replace(function, entity=signature) if signature and is_typed else function

    def _declared_field(self, owner: DeclarationRef, key: str) -> ValueSet:
        for group in self._classes.ancestry(owner).lookup_groups:
            for declared in self._constants.signatures(group[0].entity):
                if row := declared.member_row(key):
                    return self._resolver.members.declared_value(declared, row)
        return ()

    def _nested_constant(self, entity: DeclarationRef, name: str, file: LoadedFile) -> ValueSet:
        if not self._constants.full_names(file.language, name):
            return ()
        if entity.file.access_paths:
            return self._constants.in_namespace(entity.access_path, name, file)
        return self._inherited_constant(entity, name, file)

    def _method(self, owner: TypeOrInstance, name: str, receiver: Value, file: LoadedFile) -> ValueSet:
        key = STATIC_PREFIX + name if receiver.type_level else name
        if name.startswith("@") and (declared := self._declared_field(owner.entity, key)):
            return declared
        members = self._classes.member(owner, key, receiver)
        if has_known_value(members) and not _is_hidden_from(file, members[0]):
            return members
        missing = members if members == OPAQUE or not owner.entity.is_library else OPAQUE
        found = self._unwritten_method(owner, name, receiver, file)
        return found or (() if has_known_value(missing) else missing)

    def _unwritten_method(self, owner: TypeOrInstance, name: str, receiver: Value, file: LoadedFile) -> ValueSet:
        """Return a method that a framework generates, or that every object or every class has."""
        if receiver.type_level and name == file.language.allocator:
            return () if owner.entity.declaration.kind is SymbolKind.MODULE else (receiver,)
        if name.startswith("@"):
            return ()
        if generated := self._resolver.members.generated_for(owner, receiver, name):
            return generated
        for root in self._constants.in_namespace("", _CLASS_OF_CLASSES if receiver.type_level else ROOT_CLASS, file):
            if isinstance(root, TypeOrInstance):
                members = self._classes.member(root, name, receiver)
                if has_known_value(members) and not _is_hidden_from(file, members[0]):
                    return members
        return ()

    def _method_of_self(self, bound: TypeOrInstance, name: str, receiver: TypeVariable, file: LoadedFile) -> ValueSet:
        members = self._method(bound, name, receiver, file)
        if has_known_value(members) or receiver.name != SELF_TYPE:
            return members
        if receiver.inferred:  # A block in a class's body may run on an instance, or on the class.
            other = replace(receiver, type_level=1 - min(receiver.type_level, 1))
            if has_known_value(found := self._method(bound, name, other, file)):
                return found
        if found := self._function(name, file):
            return found
        is_module = bound.entity.declaration.kind is SymbolKind.MODULE
        if bound.entity.is_library or (members == OPAQUE and not is_module):
            return members
        found = self._in_heirs(bound.entity, name, is_static=bool(receiver.type_level))
        return _agreed(tuple(member for member in found if not self._overrides_any(member, found))) or members

    def _overrides_any(self, member: Value, others: ValueSet) -> bool:
        """Of a method and its overrides, the call means the method."""
        if type(member) is not FunctionValue or len(others) == 1:
            return False
        ancestry = self._classes.ancestry(member.entity.parent)
        inherited = {opening.entity for group in ancestry.lookup_groups[1:] for opening in group}
        return any(type(other) is FunctionValue and other.entity.parent in inherited for other in others)

    def _function(self, name: str, file: LoadedFile) -> ValueSet:
        """Find a function at the top level of this file, of one that it requires, or of the tests' helpers."""
        language = file.language
        paths = self._resolver.loader.lookup(f"{language.family}:{function_key(name)}")
        if not paths:
            return ()
        if found := self._resolver.modules.lookup_in_file(file, name):
            return found
        # A script's functions are its own, but some other file loads those of a library or of the tests' helpers.
        shared = [path for path in paths if language.shares_functions(path, file.path)]
        functions = self._resolver.packages.declarations_for_key(language, function_key(name)) if shared else ()
        return _agreed(tuple(FunctionValue(function) for function in functions if function.file.path in shared))

    def _overridden(self, receiver: SuperValue, name: str, file: LoadedFile) -> ValueSet:
        owner, value = TypeOrInstance(receiver.subclass), receiver.receiver
        key = STATIC_PREFIX + name if value.type_level else name
        members = self._classes.member(owner, key, value, skip_own=True)
        if has_known_value(members):
            return members
        if owner.entity.declaration.kind is SymbolKind.MODULE:
            return _agreed(self._next_in_heirs(owner.entity, name, is_static=bool(value.type_level))) or OPAQUE
        return self._unwritten_method(owner, name, value, file) or OPAQUE

    def _next_in_heirs(self, module: DeclarationRef, name: str, *, is_static: bool) -> ValueSet:
        """Return what follows a module's method in each class that has the module among its ancestors."""
        found: list[Value] = []
        pending = [] if is_static else list(self.heirs(module))
        for heir, is_own in pending:
            order = self._classes.order_after(self._classes.lookup_order(heir, is_static=is_own), module, "")
            if hits := self._classes.first_hit(order, name):
                found += hits[0][1]
            elif heir.declaration.kind is SymbolKind.MODULE and len(pending) < _MAX_HEIR_FILES:
                pending += [(inner, is_own or own) for inner, own in self.heirs(heir)]
        return tuple(found)

    def _in_heirs(self, entity: DeclarationRef, name: str, *, is_static: bool) -> ValueSet:
        """Return the members of this name in the classes that inherit from a class or module."""

        def find() -> ValueSet:
            found: list[ValueSet] = []
            for heir, is_own in self.heirs(entity):
                receiver = TypeOrInstance(heir, type_level=int(is_static or is_own))
                members = self._method(receiver, name, receiver, heir.file)
                if not has_known_value(members):
                    members = self._in_heirs(heir, name, is_static=bool(receiver.type_level))
                found.append(tuple(_without_receiver(member) for member in members))
            return union(found)

        return self._resolver.memo.cached((entity, "in heirs", name, is_static), find, ())

    def heirs(self, entity: DeclarationRef) -> tuple[_Heir, ...]:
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


def _access_path(entity: DeclarationRef) -> str:
    return entity.access_path if entity.is_library else next(iter(entity.declaration.full_names), "")


def _is_hidden_from(file: LoadedFile, member: Value) -> bool:
    """The product does not call a method that a test adds to its class."""
    if not isinstance(member, Member) or member.entity.file is file:
        return False
    return file.language.is_test(member.entity.file.path) and not file.language.is_test(file.path)


def _without_receiver(member: Value) -> Value:
    """One method that several classes inherit is one candidate."""
    return FunctionValue(member.entity) if type(member) is FunctionValue else member


def _agreed(members: ValueSet) -> ValueSet:
    """A member is likely meant if it is the only candidate."""
    members = union([members])
    return as_inferred(members) if len(members) == 1 else as_ambiguous(function_values(members))
